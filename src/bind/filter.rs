//! Which operations an `[[expose]]` takes.

use std::collections::{HashMap, HashSet};

use globset::{Glob, GlobMatcher};
use indexmap::IndexMap;
use mcpgen_runtime::plan::Access;

use super::access::is_read_method;
use super::operations::Operations;
use crate::diagnostic::Diagnostic;
use crate::intents::{Expose, Text};
use crate::spec;

/// The index of an API, and of an operation in that API's `all()`.
pub type Found = (usize, usize);

pub struct Filters<'a, 's> {
    operations: &'a Operations<'s>,
    /// By API and field, the operations that have each text. Made on first use.
    indexes: HashMap<(usize, Field), IndexMap<String, Vec<usize>>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Field {
    Tag,
    Name,
    Path,
}

impl<'a, 's> Filters<'a, 's> {
    pub fn new(operations: &'a Operations<'s>) -> Self {
        Self { operations, indexes: HashMap::new() }
    }

    pub fn choose(&mut self, expose: &Expose, diagnostics: &mut Vec<Diagnostic>) -> Vec<Found> {
        let operations = self.operations;
        let Some(api) = operations.position(expose.api.as_ref().map(|api| api.value.as_str())) else {
            if let Some(api) = expose.api.as_ref().filter(|api| !operations.is_lost(Some(&api.value))) {
                let names = operations.services.iter().filter_map(|service| service.name.as_deref());
                let diagnostic = Diagnostic::error("unknown-api", format!("there is no [apis.{}]", api.value));
                diagnostics.push(diagnostic.at(&api.span).suggest(&api.value, names));
            }
            return Vec::new();
        };
        let is_allowed = |&(api, index): &Found| {
            expose.access == Access::Write || is_read_method(&operations.services[api].operation(index).method)
        };
        let known = diagnostics.len();
        let mut taken = Vec::new();
        if !expose.filtered {
            taken.extend((0..operations.services[api].all().count()).map(|index| (api, index)));
        }
        for (patterns, field) in
            [(&expose.tags, Field::Tag), (&expose.operations, Field::Name), (&expose.paths, Field::Path)]
        {
            for pattern in patterns {
                let found = self.matches(pattern, api, &[field], diagnostics);
                if !found.is_empty() && !found.iter().any(is_allowed) {
                    let diagnostic =
                        Diagnostic::warning("unmatched-filter", format!("`{}` matches only writes", pattern.value));
                    diagnostics.push(diagnostic.at(&pattern.span).fix("add `access = \"write\"`, or remove this"));
                }
                taken.extend(found);
            }
        }
        let any_field = [Field::Name, Field::Path, Field::Tag];
        let excluded: HashSet<_> =
            expose.exclude.iter().flat_map(|pattern| self.matches(pattern, api, &any_field, diagnostics)).collect();
        taken.retain(|found| is_allowed(found) && !excluded.contains(found));
        if taken.is_empty() && diagnostics.len() == known {
            let diagnostic = Diagnostic::warning("no-tools", "this [[expose]] takes no operation").at(&expose.span);
            diagnostics.push(
                diagnostic.fix("widen its filters; methods other than GET, HEAD and QUERY need `access = \"write\"`"),
            );
        }
        taken
    }

    fn matches(
        &mut self,
        pattern: &Text,
        api: usize,
        fields: &[Field],
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Vec<Found> {
        let (prefix, bare) = self.operations.split(&pattern.value);
        let Some(api) = prefix.map_or(Some(api), |_| self.operations.position(prefix)) else { return Vec::new() };
        for &field in fields {
            self.indexes.entry((api, field)).or_insert_with(|| index(self.operations.services[api].all(), field));
        }
        let indexes = || fields.iter().map(|&field| &self.indexes[&(api, field)]);
        let glob = glob(bare);
        let lists: Vec<_> = match &glob {
            Some(glob) => indexes().flatten().filter(|(text, _)| glob.is_match(text)).map(|(_, list)| list).collect(),
            None => indexes().filter_map(|index| index.get(bare)).collect(),
        };
        if lists.is_empty() {
            // A misspelt name would hide an operation or expose one. A wildcard may well match nothing today.
            let report = if glob.is_some() { Diagnostic::warning } else { Diagnostic::error };
            let diagnostic = report("unmatched-filter", format!("`{}` matches no operation", pattern.value));
            let diagnostic = diagnostic.at(&pattern.span).fix("correct it, or remove it");
            diagnostics.push(diagnostic.suggest(bare, indexes().flat_map(IndexMap::keys).map(String::as_str)));
        }
        lists.into_iter().flatten().map(|&index| (api, index)).collect()
    }
}

fn index<'o>(operations: impl Iterator<Item = &'o spec::Operation>, field: Field) -> IndexMap<String, Vec<usize>> {
    let mut index = IndexMap::<_, Vec<_>>::new();
    for (number, operation) in operations.enumerate() {
        let texts = match field {
            Field::Tag => operation.tags.clone(),
            Field::Name => operation.id.iter().cloned().chain([operation.route()]).collect(),
            Field::Path => vec![operation.path.clone()],
        };
        texts.into_iter().for_each(|text| index.entry(text).or_default().push(number));
    }
    index
}

/// `None` for a plain name. Only `*` and `?` are special, since paths hold braces and ids hold brackets.
fn glob(pattern: &str) -> Option<GlobMatcher> {
    if !pattern.contains(['*', '?']) {
        return None;
    }
    let mut escaped = globset::escape(pattern).replace("[*]", "*").replace("[?]", "?");
    while escaped.contains("**") {
        escaped = escaped.replace("**", "*");
    }
    Some(Glob::new(&escaped).ok()?.compile_matcher())
}
