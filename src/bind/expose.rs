//! `[[expose]]`: a tool for each operation that a filter takes.

use std::collections::{BTreeMap, HashSet};

use globset::{Glob, GlobMatcher};
use mcpgen_runtime::plan::{Access, Action, Call, Plan, Step, Tool};

use super::access::{is_read_method, of_method};
use super::operations::{Operations, Service, route};
use super::{Skipped, Target, input, names, step};
use crate::diagnostic::{Diagnostic, Span};
use crate::intents::{Expose, Text};
use crate::spec;

/// With no intents, more tools than this go into a catalog. Some hosts take no more.
const MOST_LISTED: usize = 40;
/// Hosts cut a description at about 2 KB.
const LONGEST_DESCRIPTION: usize = 2_000;

/// By API and then by index in [`all`], where an operation was exposed and whether in the catalog.
type Chosen<'e> = BTreeMap<usize, BTreeMap<usize, (Option<&'e Span>, bool)>>;

pub fn add(
    exposes: &[Expose],
    operations: &mut Operations,
    plan: &mut Plan,
    diagnostics: &mut Vec<Diagnostic>,
) -> Vec<Skipped> {
    let mut chosen = Chosen::new();
    for expose in exposes.iter().filter(|expose| !expose.damaged) {
        for (api, index) in choose(expose, operations, diagnostics) {
            chosen.entry(api).or_default().entry(index).or_insert((Some(&expose.span), expose.catalog));
        }
    }
    if let Some(expose) = exposes.iter().find(|expose| expose.catalog) {
        for tool in plan.tools.iter().filter(|tool| names::CATALOG_TOOLS.contains(&tool.name.as_str())) {
            let message = format!("the catalog has a tool `{}`, and so does [tools]", tool.name);
            diagnostics
                .push(Diagnostic::error("name-clash", message).at(&expose.span).fix("rename the one under [tools]"));
        }
    }
    add_chosen(chosen, operations, plan, diagnostics)
}

pub fn add_every_get(operations: &mut Operations, plan: &mut Plan, diagnostics: &mut Vec<Diagnostic>) -> Vec<Skipped> {
    let gets = |service: &Service| {
        all(service)
            .enumerate()
            .filter(|(_, operation)| operation.method == "GET")
            .map(|(index, _)| (index, (None, false)))
            .collect()
    };
    let chosen = operations.services.iter().map(gets).enumerate().collect();
    let skipped = add_chosen(chosen, operations, plan, diagnostics);
    if plan.tools.len() > MOST_LISTED {
        plan.catalog = std::mem::take(&mut plan.tools);
    } else if plan.tools.is_empty() {
        let diagnostic = Diagnostic::warning("no-tools", "the spec has no usable GET, so the server has no tools");
        diagnostics.push(diagnostic.fix("write an intents file, and pass it with --intents"));
    }
    skipped
}

/// The usable operations, then those that the spec's faults cost.
fn all<'a>(service: &Service<'a>) -> impl Iterator<Item = &'a spec::Operation> + use<'a> {
    service.spec.operations.iter().chain(service.spec.skipped.iter().map(|skipped| &skipped.operation))
}

fn add_chosen(
    chosen: Chosen,
    operations: &mut Operations,
    plan: &mut Plan,
    diagnostics: &mut Vec<Diagnostic>,
) -> Vec<Skipped> {
    let own = plan.tools.iter().map(|tool| tool.name.clone());
    let mut taken: HashSet<_> = own.chain(names::CATALOG_TOOLS.map(str::to_owned)).collect();
    let mut skipped = Vec::new();
    for (api, chosen) in chosen {
        let service = &mut operations.services[api];
        let spec = service.spec;
        let names = names::for_operations(service.name.as_deref(), &spec.operations, &mut taken);
        for (index, (span, in_catalog)) in chosen {
            let (operation, target) = match index.checked_sub(spec.operations.len()) {
                None => (&spec.operations[index], service.target(index, span, diagnostics)),
                Some(lost) => (&spec.skipped[lost].operation, Err(spec.skipped[lost].reason.clone())),
            };
            match target {
                Ok(target) if in_catalog => plan.catalog.push(tool(&names[index], target)),
                Ok(target) => plan.tools.push(tool(&names[index], target)),
                Err(reason) => skipped.push(Skipped { operation: service.qualified(&operation.name()), reason }),
            }
        }
    }
    skipped
}

fn tool(name: &str, target: Target) -> Tool {
    let operation = target.operation;
    let access = of_method(&operation.method);
    let call = Call { operation: target.plan, access, forward: true, ..Call::default() };
    let mut tool = Tool {
        name: name.to_owned(),
        description: description(operation),
        tags: operation.tags.clone(),
        access,
        destructive: operation.method == "DELETE",
        steps: vec![Step { name: name.to_owned(), when: None, action: Action::Call(Box::new(call)) }],
        ..Tool::default()
    };
    input::offer_unbound(&mut tool);
    step::name_apart_from_arguments(&mut tool);
    tool
}

pub fn description(operation: &spec::Operation) -> String {
    let [summary, details] =
        [&operation.summary, &operation.description].map(|text| text.as_deref().unwrap_or_default().trim());
    let mut text = match (summary, details) {
        ("", "") => route(operation),
        (_, "") => summary.to_owned(),
        _ if details.starts_with(summary.trim_end_matches('.')) => details.to_owned(),
        _ => format!("{summary}\n\n{details}"),
    };
    if operation.deprecated {
        text.insert_str(0, "Deprecated. ");
    }
    if text.len() > LONGEST_DESCRIPTION {
        text.truncate(text.floor_char_boundary(LONGEST_DESCRIPTION - '…'.len_utf8()));
        text.push('…');
    }
    text
}

/// Gives pairs of an API's index and an operation's.
fn choose(expose: &Expose, operations: &Operations, diagnostics: &mut Vec<Diagnostic>) -> Vec<(usize, usize)> {
    if let Some(api) = &expose.api
        && operations.position(Some(&api.value)).is_none()
        && !operations.is_lost(Some(&api.value))
    {
        let names = operations.services.iter().filter_map(|service| service.name.as_deref());
        let diagnostic = Diagnostic::error("unknown-api", format!("there is no [apis.{}]", api.value));
        diagnostics.push(diagnostic.at(&api.span).suggest(&api.value, names));
        return Vec::new();
    }
    let known = diagnostics.len();
    let mut filter = Filter { operations, api: expose.api.as_ref().map(|api| api.value.as_str()), diagnostics };
    let mut taken = Vec::new();
    if let (false, Some(api)) = (expose.filtered, operations.position(filter.api)) {
        taken.extend((0..all(&operations.services[api]).count()).map(|index| (api, index)));
    }
    for (patterns, field) in
        [(&expose.tags, Field::Tag), (&expose.operations, Field::Name), (&expose.paths, Field::Path)]
    {
        taken.extend(patterns.iter().flat_map(|pattern| filter.matches(pattern, &[field])));
    }
    let excluded: HashSet<_> = expose
        .exclude
        .iter()
        .flat_map(|pattern| filter.matches(pattern, &[Field::Name, Field::Path, Field::Tag]))
        .collect();
    taken.retain(|found| !excluded.contains(found));

    let methods: Vec<Vec<_>> =
        operations.services.iter().map(|service| all(service).map(|each| &each.method).collect()).collect();
    taken.retain(|&(api, index)| expose.access == Access::Write || is_read_method(methods[api][index]));
    if taken.is_empty()
        && diagnostics.len() == known
        && !operations.is_lost(expose.api.as_ref().map(|api| api.value.as_str()))
    {
        let diagnostic = Diagnostic::warning("no-tools", "this [[expose]] takes no operation").at(&expose.span);
        diagnostics.push(
            diagnostic.fix("widen its filters; methods other than GET, HEAD and QUERY need `access = \"write\"`"),
        );
    }
    taken
}

#[derive(Clone, Copy)]
enum Field {
    Tag,
    Name,
    Path,
}

impl Field {
    fn of(self, operation: &spec::Operation) -> Vec<String> {
        match self {
            Field::Tag => operation.tags.clone(),
            Field::Name => operation.id.iter().cloned().chain([route(operation)]).collect(),
            Field::Path => vec![operation.path.clone()],
        }
    }
}

struct Filter<'a, 's> {
    operations: &'a Operations<'s>,
    api: Option<&'a str>,
    diagnostics: &'a mut Vec<Diagnostic>,
}

impl Filter<'_, '_> {
    fn matches(&mut self, pattern: &Text, fields: &[Field]) -> Vec<(usize, usize)> {
        let (api, bare) = self.operations.split(&pattern.value);
        let Some(api) = self.operations.position(api.or(self.api)) else { return Vec::new() };
        let texts = all(&self.operations.services[api]).enumerate().flat_map(|(index, operation)| {
            fields.iter().flat_map(|field| field.of(operation)).map(move |text| (index, text))
        });
        let (texts, glob): (Vec<_>, _) = (texts.collect(), glob(bare));
        let is_match = |text: &str| text == bare || glob.as_ref().is_some_and(|glob| glob.is_match(text));
        let found: Vec<_> = texts.iter().filter(|(_, text)| is_match(text)).map(|(index, _)| (api, *index)).collect();
        if found.is_empty() {
            // A misspelt name would hide an operation or expose one. A wildcard may well match nothing today.
            let report = if glob.is_some() { Diagnostic::warning } else { Diagnostic::error };
            let names: indexmap::IndexSet<_> = texts.iter().map(|(_, text)| text.as_str()).collect();
            let diagnostic = report("unmatched-filter", format!("`{}` matches no operation", pattern.value));
            self.diagnostics.push(diagnostic.at(&pattern.span).suggest(bare, names));
        }
        found
    }
}

/// Only `*` and `?` are special, since paths hold braces and ids hold brackets.
fn glob(pattern: &str) -> Option<GlobMatcher> {
    let mut escaped = globset::escape(pattern).replace("[*]", "*").replace("[?]", "?");
    while escaped.contains("**") {
        escaped = escaped.replace("**", "*");
    }
    pattern.contains(['*', '?']).then(|| Glob::new(&escaped).ok().map(|glob| glob.compile_matcher()))?
}
