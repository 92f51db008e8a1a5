//! Takes two specs and gives each old operation with the new one that it became, and how the two differ.

use std::collections::HashMap;

use indexmap::IndexMap;
use mcpgen_runtime::plan::Location;
use mcpgen_runtime::suggest::nearest;
use serde_json::Value;

use super::Side;
use crate::contract::{Comparison, Difference, Kind};
use crate::spec::{Api, Operation};

/// Guessing a name takes time in proportion to the operations removed times those added.
const MAX_GUESSES: usize = 250_000;

pub struct Operations<'p> {
    pub pairs: Vec<Pair<'p>>,
    pub added: usize,
}

pub struct Pair<'p> {
    pub old: &'p Operation,
    pub new: Option<&'p Operation>,
    /// The new operation at its route. Generated ids such as `delete_2` move between routes, so this may be another.
    pub at_route: Option<&'p Operation>,
    /// Its name, route, server or credentials: each a code and a sentence.
    pub moves: Vec<(&'static str, String)>,
    /// A parameter's path is its name; the body's fields stand beside them.
    pub request: Vec<Difference>,
    pub reply: Vec<Difference>,
}

impl<'p> Operations<'p> {
    pub fn compare(old: Side<'p>, new: Side<'p>) -> Self {
        let (in_old, in_new) = (|name: &str| old.api.schemas.get(name), |name: &str| new.api.schemas.get(name));
        let mut comparison = Comparison::new(&in_old, &in_new);
        let (successors, added) = successors(&old.api.operations, &new.api.operations);
        let by_route: HashMap<_, _> =
            new.api.operations.iter().map(|operation| (operation.route(), operation)).collect();
        let pair = |(before, after): (&'p Operation, Option<&'p Operation>)| {
            let at_route = by_route.get(&before.route()).copied();
            let mut pair = Pair { old: before, new: after, at_route, moves: vec![], request: vec![], reply: vec![] };
            if let Some(after) = after {
                pair.moves = moves((old.api, before), (new.api, after));
                pair.request = request(&mut comparison, before, after);
                pair.reply = reply(&mut comparison, before, after);
            }
            pair
        };
        Self { pairs: old.api.operations.iter().zip(successors).map(pair).collect(), added }
    }
}

impl<'p> Pair<'p> {
    /// What to call in the old one's place.
    pub fn successor(&self) -> Option<&'p Operation> {
        self.at_route.or(self.new)
    }
}

/// For each old operation, the new one that it became; and how many new ones are left over.
fn successors<'p>(old: &[Operation], new: &'p [Operation]) -> (Vec<Option<&'p Operation>>, usize) {
    let keys: [fn(&Operation) -> Option<String>; 4] = [
        |operation| Some(format!("{} {}", operation.name(), operation.route())),
        |operation| operation.id.clone(),
        |operation| Some(route_shape(operation)),
        |operation| Some(format!("{} {}", operation.method, operation.summary.as_ref()?)),
    ];
    let mut found = vec![None; old.len()];
    let mut free: IndexMap<usize, &Operation> = new.iter().enumerate().collect();
    for key in keys {
        let mut by_key: HashMap<String, Vec<usize>> = HashMap::new();
        for (key, index) in free.iter().filter_map(|(index, operation)| Some((key(operation)?, *index))) {
            by_key.entry(key).or_default().push(index);
        }
        for (operation, found) in old.iter().zip(&mut found).filter(|(_, found)| found.is_none()) {
            if let Some([only]) = key(operation).and_then(|key| by_key.get(&key)).map(Vec::as_slice) {
                *found = free.swap_remove(only);
            }
        }
    }
    let guesses = MAX_GUESSES / free.len().max(1);
    for (operation, found) in old.iter().zip(&mut found).filter(|(_, found)| found.is_none()).take(guesses) {
        let alike = free.iter().filter(|(_, other)| other.method == operation.method);
        let names: IndexMap<&str, usize> = alike.filter_map(|(at, other)| Some((other.id.as_deref()?, *at))).collect();
        let name = operation.id.as_deref().and_then(|id| nearest(id, names.keys().copied()));
        *found = name.and_then(|name| free.swap_remove(&names[name]));
    }
    (found, free.len())
}

/// The route without the names of its variables.
fn route_shape(operation: &Operation) -> String {
    operation.route().split(['{', '}']).step_by(2).collect::<Vec<_>>().join("{}")
}

fn moves(old: (&Api, &Operation), new: (&Api, &Operation)) -> Vec<(&'static str, String)> {
    type Aspect = (&'static str, &'static str, fn(&Api, &Operation) -> String);
    let aspects: [Aspect; 5] = [
        ("operation-renamed", "id", |_, operation| operation.id.clone().unwrap_or_default()),
        ("route-changed", "route", |_, operation| operation.route()),
        ("server-changed", "server", |api, operation| {
            operation.base_url.clone().or(api.base_url.clone()).unwrap_or_default()
        }),
        ("credentials-changed", "security", |_, operation| {
            let mut alternatives: Vec<_> = operation.security.iter().map(|schemes| schemes.join(" and ")).collect();
            alternatives.sort();
            alternatives.join(" or ")
        }),
        ("deprecation-changed", "status", |_, operation| {
            if operation.deprecated { "deprecated" } else { "current" }.into()
        }),
    ];
    let show = |value: String| if value.is_empty() { "none".to_owned() } else { format!("`{value}`") };
    let changed = aspects.into_iter().filter_map(|(code, aspect, read)| {
        let (old, new) = (read(old.0, old.1), read(new.0, new.1));
        (old != new).then(|| (code, format!("its {aspect} was {} and is now {}", show(old), show(new))))
    });
    changed.chain(moved_parameters(old.1, new.1)).collect()
}

/// A tool keeps such an argument, so nothing else tells that its requests change.
fn moved_parameters(old: &Operation, new: &Operation) -> Vec<(&'static str, String)> {
    let [before, after] = [old, new].map(|operation| -> IndexMap<_, _> {
        operation.parameters.iter().map(|parameter| (&parameter.name, parameter.location)).collect()
    });
    let stays = |name: &str, location| new.parameters.iter().any(|it| it.name == name && it.location == location);
    let moved = before.into_iter().filter_map(|(name, was)| {
        let is = after.get(name).filter(|is| **is != was && !stays(name, was))?;
        let [was, is] = [was, *is].map(|location| format!("{location:?}").to_lowercase());
        Some(("parameter-moved", format!("parameter `{name}` has moved from the {was} to the {is}")))
    });
    moved.collect()
}

fn request<'p>(comparison: &mut Comparison<'_, 'p>, old: &'p Operation, new: &'p Operation) -> Vec<Difference> {
    let [mut before, mut after] = [old, new].map(|operation| -> IndexMap<(Location, &str), _> {
        operation.parameters.iter().map(|parameter| ((parameter.location, &*parameter.name), parameter)).collect()
    });
    let mut differences = Vec::new();
    before.retain(|key, was| {
        let Some(is) = after.swap_remove(key) else { return true };
        differences
            .extend(comparison.differences(&was.schema, &is.schema).into_iter().map(|found| found.inside(key.1)));
        if is.required && !was.required {
            differences.push(Difference::new(Kind::FieldRequired, key.1, "is now required"));
        }
        false
    });
    for &(location, name) in before.keys() {
        let candidates: Vec<_> = after.keys().filter(|key| key.0 == location).map(|key| key.1).collect();
        let swapped = (before.len() == 1 && candidates.len() == 1).then(|| candidates[0]);
        let renamed_to = nearest(name, candidates).or(swapped).map(str::to_owned);
        differences.push(Difference { renamed_to, ..Difference::new(Kind::FieldRemoved, name, "is gone") });
    }
    differences.extend(after.values().map(|parameter| match parameter.required {
        true => Difference::new(Kind::FieldRequired, &parameter.name, "is new and required"),
        false => Difference::new(Kind::FieldAdded, &parameter.name, "is new"),
    }));
    let [before, after] = [old, new].map(|operation| operation.body.as_ref().map_or(&[][..], |body| &body.content));
    let same_type = before.iter().find_map(|was| Some((was, after.iter().find(|is| is.media_type == was.media_type)?)));
    match (same_type.or(before.first().zip(after.first())), before.len(), after.len()) {
        (Some((was, is)), ..) => differences.extend(comparison.differences(&was.schema, &is.schema)),
        (None, 0, 0) => {}
        (None, 0, _) => differences.push(Difference::new(Kind::FieldAdded, "", "now has a body")),
        (None, ..) => differences.push(Difference::new(Kind::FieldRemoved, "", "no longer has a body")),
    }
    differences
}

fn reply<'p>(comparison: &mut Comparison<'_, 'p>, old: &'p Operation, new: &'p Operation) -> Vec<Difference> {
    match (success(old), success(new)) {
        (Some(old), Some(new)) => comparison.differences(old, new),
        (Some(_), None) => vec![Difference::new(Kind::FieldRemoved, "", "no longer has a JSON body")],
        (None, Some(_)) => vec![Difference::new(Kind::FieldAdded, "", "now has a JSON body")],
        (None, None) => Vec::new(),
    }
}

fn success(operation: &Operation) -> Option<&Value> {
    let mut content = operation.successes().flat_map(|reply| &reply.content);
    content.find(|media| media.may_be_json()).map(|media| &media.schema)
}
