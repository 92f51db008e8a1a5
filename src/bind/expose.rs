//! `[[expose]]`: a tool for each operation that a filter takes.

use std::collections::{BTreeMap, HashSet};

use mcpgen_runtime::plan::{Action, Call, Plan, Step, Tool};

use super::access::of_method;
use super::filter::Filters;
use super::operations::{Operations, Service};
use super::{Skipped, Target, input, names, step};
use crate::diagnostic::{Diagnostic, Span};
use crate::intents::Expose;
use crate::spec;

/// Some hosts take no more tools than this. With no intents, more go into a catalog.
pub const MOST_LISTED: usize = 40;
/// Hosts cut a description at about 2 KB.
const LONGEST_DESCRIPTION: usize = 2_000;
const LONGEST_SUMMARY: usize = 200;

/// By API and then by index in its `all()`, where an operation was exposed and whether in the catalog.
type Chosen<'e> = BTreeMap<usize, BTreeMap<usize, (Option<&'e Span>, bool)>>;

pub fn add(
    exposes: &[Expose],
    operations: &mut Operations,
    plan: &mut Plan,
    diagnostics: &mut Vec<Diagnostic>,
) -> Vec<Skipped> {
    let mut chosen = Chosen::new();
    let mut filters = Filters::new(operations);
    for expose in exposes.iter().filter(|expose| !expose.damaged) {
        for (api, index) in filters.choose(expose, diagnostics) {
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
        service
            .all()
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
        let names = names::for_operations(service.name.as_deref(), &service.spec.operations, &mut taken);
        for (index, (span, in_catalog)) in chosen {
            let target = service.target(index, span, diagnostics);
            match target {
                Ok(target) if in_catalog => plan.catalog.push(tool(&names[index], target)),
                Ok(target) => plan.tools.push(tool(&names[index], target)),
                Err(reason) => {
                    skipped.push(Skipped { operation: service.qualified(&service.operation(index).name()), reason })
                }
            }
        }
    }
    skipped
}

pub fn tool(name: &str, target: Target) -> Tool {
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
        ("", "") => operation.route(),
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

/// The first sentence of the first paragraph.
pub fn summary(description: &str) -> String {
    let paragraph = description.trim().split("\n\n").next().unwrap_or_default();
    let sentence = paragraph.split_inclusive(". ").next().unwrap_or_default().trim_end();
    match sentence.char_indices().nth(LONGEST_SUMMARY) {
        Some((end, _)) => format!("{}…", &sentence[..end]),
        None => sentence.into(),
    }
}
