//! Compares the old and new forms of one place, and gives what differs there and the places below it.

use indexmap::{IndexMap, IndexSet};
use serde_json::Value;

use super::difference::{Difference, Kind, listed};
use super::form::{Form, TYPES};
use super::{conditionals, constraints};

/// The schemas that all hold at a place: the old ones, then the new.
pub type Place<'s> = [Vec<&'s Value>; 2];

#[derive(Default)]
pub struct Findings<'s> {
    /// With paths from this place.
    pub differences: Vec<Difference>,
    pub children: Vec<(String, Place<'s>)>,
}

type Fields<'s> = IndexMap<&'s str, Vec<&'s Value>>;

pub fn compare<'s>(old: &[Form<'s>], new: &[Form<'s>]) -> Findings<'s> {
    let mut findings = Findings::default();
    findings.differences.extend(constraints::types(old, new));
    for name in TYPES.into_iter().filter(|name| *name != "null") {
        let [old, new] = [old, new].map(|forms| forms.iter().filter(|form| form.admits(name)).collect::<Vec<_>>());
        if old.is_empty() || new.is_empty() {
            continue;
        }
        match (constraints::values(&old, name), constraints::values(&new, name)) {
            (Some(old), Some(new)) => findings.differences.extend(constraints::of_values(&old, &new)),
            (None, Some(new)) => findings.note(Kind::Tightened, "", format!("can now only be {}", listed(new))),
            (Some(_), None) => findings.note(Kind::Loosened, "", "is no longer limited to listed values"),
            (None, None) => {
                let [old, new] = [old, new].map(|mut forms| {
                    forms.retain(|form| form.values(name).is_none());
                    forms
                });
                findings.variants(name, &old, &new);
            }
        }
    }
    findings
}

impl<'s> Findings<'s> {
    fn note(&mut self, kind: Kind, path: &str, text: impl Into<String>) {
        self.differences.push(Difference::new(kind, path, text));
    }

    /// Pairs each old form with the new one that is most like it, since a union's order means nothing.
    fn variants(&mut self, name: &str, old: &[&Form<'s>], new: &[&Form<'s>]) {
        if let ([old], [new]) = (old, new) {
            return self.form(name, old, new);
        }
        let new_outlines: Vec<_> = new.iter().map(|form| Outline::of(form)).collect();
        let mut matched = vec![false; new.len()];
        for (position, form) in old.iter().enumerate() {
            let outline = Outline::of(form);
            let likeness = |index: usize| {
                let likeness = outline.likeness(&new_outlines[index])?;
                let tighter =
                    constraints::of_type(name, form, new[index]).iter().any(|found| found.kind.breaks_input());
                let tighter = tighter || !new[index].required().is_subset(&form.required());
                Some(((*form == new[index], likeness, !tighter, !matched[index], index == position), index))
            };
            let unmoved = (new.get(position) == Some(form)).then_some(position);
            match unmoved.or_else(|| Some((0..new.len()).filter_map(likeness).max()?.1)) {
                Some(index) => {
                    matched[index] = true;
                    self.form(name, form, new[index]);
                }
                None => self.note(Kind::VariantRemoved, "", format!("can no longer be {}", outline.show(name))),
            }
        }
        for (outline, _) in new_outlines.iter().zip(matched).filter(|(_, matched)| !matched) {
            self.note(Kind::VariantAdded, "", format!("can now also be {}", outline.show(name)));
        }
    }

    fn form(&mut self, name: &str, old: &Form<'s>, new: &Form<'s>) {
        self.differences.extend(constraints::of_type(name, old, new));
        let below = |keyword| [old, new].map(|form| form.all(keyword).collect::<Vec<_>>());
        let mut places = Vec::new();
        match name {
            "array" => {
                places.extend([("[]", below("items")), ("[]", below("contains"))]);
                let tuples = below("prefixItems");
                let length = tuples.iter().flatten().filter_map(|tuple| tuple.as_array()).map(Vec::len).max();
                for index in 0..length.unwrap_or(0) {
                    let at =
                        tuples.each_ref().map(|tuples| tuples.iter().filter_map(|tuple| tuple.get(index)).collect());
                    self.children.push((format!("[{index}]"), at));
                }
            }
            "object" => {
                self.fields(old, new);
                self.children.extend(conditionals::places(old, new).into_iter().map(|place| (String::new(), place)));
                places.push((".(key)", below("propertyNames")));
                match (old.is_closed(), new.is_closed()) {
                    (false, false) => places.push((".*", [old.others(), new.others()])),
                    (false, true) => self.note(Kind::Tightened, "", "no longer takes fields that are not listed"),
                    (true, false) => self.note(Kind::Loosened, "", "now takes fields that are not listed"),
                    (true, true) => {}
                }
                for (keyword, step) in [("patternProperties", ".*"), ("dependentSchemas", "")] {
                    let named = [old, new].map(|form| form.named(keyword));
                    for key in named.iter().flat_map(IndexMap::keys).collect::<IndexSet<_>>() {
                        places.push((step, named.each_ref().map(|named| named.get(key).cloned().unwrap_or_default())));
                    }
                }
            }
            _ => {}
        }
        let stated = places.into_iter().filter(|(_, place)| place.iter().any(|schemas| !schemas.is_empty()));
        self.children.extend(stated.map(|(step, place)| (step.to_owned(), place)));
    }

    fn fields(&mut self, old: &Form<'s>, new: &Form<'s>) {
        let (before, after) = (old.named("properties"), new.named("properties"));
        let (was_required, is_required) = (old.required(), new.required());
        let only_in = |fields: &Fields<'s>, others: &Fields<'s>| -> Fields<'s> {
            let only = fields.iter().filter(|(name, _)| !others.contains_key(*name));
            only.map(|(name, schemas)| (*name, schemas.clone())).collect()
        };
        let (removed, added) = (only_in(&before, &after), only_in(&after, &before));
        let kind = if new.is_closed() { Kind::FieldRemoved } else { Kind::FieldUndeclared };
        for name in removed.keys() {
            let renamed_to = successor(name, &removed, &added).map(str::to_owned);
            self.differences.push(Difference { renamed_to, ..Difference::new(kind, &format!(".{name}"), "is gone") });
        }
        for name in added.keys().filter(|name| !is_required.contains(*name)) {
            self.note(Kind::FieldAdded, &format!(".{name}"), "is new");
        }
        for name in is_required.difference(&was_required) {
            let text = if added.contains_key(name) { "is new and required" } else { "is now required" };
            self.note(Kind::FieldRequired, &format!(".{name}"), text);
        }
        for name in was_required.difference(&is_required).filter(|name| !removed.contains_key(*name)) {
            self.note(Kind::FieldOptional, &format!(".{name}"), "is no longer required");
        }
        for (name, schemas) in before {
            if let Some(now) = after.get(name) {
                self.children.push((format!(".{name}"), [schemas, now.clone()]));
            }
        }
    }
}

/// A new field with a name like the old one's; else, where one field left and one came, that one if its type is the same.
fn successor<'s>(name: &str, removed: &Fields<'s>, added: &Fields<'s>) -> Option<&'s str> {
    const MAX_CANDIDATES: usize = 200;
    let kind = |schemas: &[&'s Value]| schemas.first().map(|schema| (&schema["type"], &schema["$ref"]));
    let swapped = || (removed.len() == 1 && added.len() == 1 && kind(&removed[0]) == kind(&added[0])).then_some(0);
    mcpgen_runtime::suggest::nearest(name, added.keys().copied().take(MAX_CANDIDATES))
        .or_else(|| Some(*added.get_index(swapped()?)?.0))
}

/// What tells one variant of a union from the others.
struct Outline<'s> {
    fields: IndexSet<&'s str>,
    /// Fields that can have one value only.
    tags: IndexMap<&'s str, &'s Value>,
}

impl<'s> Outline<'s> {
    fn of(form: &Form<'s>) -> Self {
        let fields = form.named("properties");
        let only = |schema: &&'s Value| conditionals::listed(schema).filter(|values| values.len() == 1)?.first();
        let tags = fields.iter().filter_map(|(name, schemas)| Some((*name, schemas.iter().find_map(only)?))).collect();
        Self { fields: fields.into_keys().collect(), tags }
    }

    /// Shared tags, then shared fields in thousandths. `None` where the two cannot be the same variant.
    fn likeness(&self, other: &Self) -> Option<(usize, usize)> {
        let tags = self.tags.iter().filter_map(|(name, value)| Some(other.tags.get(name)? == value));
        let shared = self.fields.intersection(&other.fields).count();
        let all = self.fields.len() + other.fields.len() - shared;
        let unrelated = shared == 0 && !self.fields.is_empty() && !other.fields.is_empty();
        (tags.clone().all(|same| same) && !unrelated).then(|| (tags.count(), shared * 1000 / all.max(1)))
    }

    fn show(&self, name: &str) -> String {
        match self.tags.first() {
            Some((field, value)) => format!("the variant whose `{field}` is `{value}`"),
            None if self.fields.is_empty() => format!("another kind of {name}"),
            None => format!("the variant with {}", listed(&self.fields)),
        }
    }
}
