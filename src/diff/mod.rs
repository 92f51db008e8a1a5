//! Takes one intents file, loaded against an old and a new spec, and gives what the new spec does to it, as data.

mod breaks;
mod calls;
mod operations;
mod reads;

use std::collections::{BTreeSet, HashMap, HashSet};

pub use breaks::Break;
use mcpgen_runtime::plan::Plan;
use serde::Serialize;

use crate::contract::{Change, Contract};
use crate::diagnostic::{Diagnostic, Severity};
use crate::project::Project;
use calls::Calls;
use operations::Operations;

#[derive(Debug, Default)]
pub struct Report {
    /// Errors that the new spec is not the cause of, or that keep it from being compared.
    pub errors: Vec<Diagnostic>,
    /// Places in the intents that the new spec breaks, by tool.
    pub breaks: Vec<Break>,
    /// Of the tools that build against both specs.
    pub contract: Vec<Change>,
    /// Changes to the operations that tools call, which break neither the build nor the contract.
    pub upstream: Vec<Change>,
    pub unrelated: Unrelated,
}

/// How many changes do not concern the intents.
#[derive(Debug, Default, Serialize)]
pub struct Unrelated {
    pub operations_added: usize,
    pub operations_removed: usize,
    pub operations_changed: usize,
    /// In operations that tools call: the reply fields and the parameters that they leave alone.
    pub unused_fields: usize,
}

impl Report {
    pub fn is_breaking(&self) -> bool {
        !self.breaks.is_empty() || self.contract.iter().any(|change| change.breaking)
    }
}

/// A project whose spec loaded.
#[derive(Clone, Copy)]
struct Side<'p> {
    project: &'p Project,
    plan: &'p Plan,
    api: &'p crate::spec::Api,
}

impl<'p> Side<'p> {
    fn of(project: &'p Project) -> Option<Self> {
        Some(Self { project, plan: project.plan.as_ref().or(project.partial.as_ref())?, api: project.api.as_ref()? })
    }
}

pub fn compare(old: &Project, new: &Project) -> Report {
    let known: HashSet<_> = errors(old).map(identity).collect();
    let (standing, fresh): (Vec<_>, Vec<_>) = errors(new).cloned().partition(|error| known.contains(&identity(error)));
    let (Some(old), Some(new)) = (Side::of(old), Side::of(new)) else {
        return Report { errors: errors(old).cloned().chain(fresh).collect(), ..Report::default() };
    };
    let operations = Operations::compare(old, new);
    let calls = Calls::of(old, new, &operations);
    let mut breaks = breaks::explain(&calls, fresh.into_iter().chain(lost_names(old, new)).collect());
    breaks.extend(reads::retyped(&old.project.reads, &new.project.reads));
    breaks.sort_by(|left, right| left.diagnostic.tool.cmp(&right.diagnostic.tool));

    // What is left of a tool that does not build says nothing about its contract.
    let [unbuilt_before, unbuilt_now] =
        [old, new].map(|side| errors(side.project).filter_map(|error| error.tool.as_deref()).collect::<BTreeSet<_>>());
    let mut contract = Contract::changes(&Contract::of(old.plan), &Contract::of(new.plan));
    contract.extend(calls.redirected());
    contract.sort_by(|left, right| (&left.tool, !left.breaking).cmp(&(&right.tool, !right.breaking)));
    contract.retain(|change| !unbuilt_before.contains(&*change.tool) && !unbuilt_now.contains(&*change.tool));
    explain_removals(&mut contract, new, &calls);

    let broken = breaks.iter().filter_map(|found| found.diagnostic.tool.as_deref());
    let broken = broken.chain(contract.iter().filter(|change| change.breaking).map(|change| &*change.tool)).collect();
    let (mut upstream, unrelated) = calls.sort_out(&operations, &broken);
    upstream.extend(unbuilt_before.difference(&unbuilt_now).map(|tool| Change {
        tool: (*tool).to_owned(),
        code: "not-compared",
        breaking: false,
        message: "it builds only against the new spec, so its contract is not compared".to_owned(),
    }));
    Report { errors: standing, breaks, contract, upstream, unrelated }
}

fn errors(project: &Project) -> impl Iterator<Item = &Diagnostic> {
    project.diagnostics.iter().filter(|diagnostic| diagnostic.is_error())
}

/// A build only warns of a field or a value that the spec lacks. Where the old spec had it, the tool now gets null or false.
fn lost_names(old: Side<'_>, new: Side<'_>) -> Vec<Diagnostic> {
    let known: HashSet<_> = old.project.diagnostics.iter().map(identity).collect();
    let is_lost = |found: &&Diagnostic| {
        matches!(found.code, "unknown-enum-value" | "undeclared-field") && !known.contains(&identity(found))
    };
    let lost = new.project.diagnostics.iter().filter(is_lost);
    lost.map(|found| Diagnostic { severity: Severity::Error, ..found.clone() }).collect()
}

/// Leaves out the message, which may list what the spec offers.
fn identity(diagnostic: &Diagnostic) -> (&'static str, Result<(&str, usize), &str>) {
    let place = diagnostic.span.as_ref().map(|span| (span.source.name.as_str(), span.range.start));
    (diagnostic.code, place.ok_or(&diagnostic.message))
}

/// An exposed tool is named after its operation, so it goes when that is renamed or can no longer be used.
fn explain_removals(contract: &mut [Change], new: Side<'_>, calls: &Calls<'_>) {
    let reasons: HashMap<_, _> = new.project.skipped.iter().map(|lost| (&*lost.operation, &lost.reason)).collect();
    let new_tools = new.plan.all_tools().filter(|tool| tool.steps.len() == 1 && tool.result.is_none());
    let by_operation: HashMap<_, _> =
        new_tools.filter_map(|tool| Some((&*calls::made_by(tool).next()?.operation.id, &tool.name))).collect();
    for change in contract.iter_mut().filter(|change| change.code == "tool-removed") {
        let Some(call) = calls.of_tool(&change.tool).first() else { continue };
        let name = call.pair.successor().unwrap_or(call.pair.old).name();
        change.message += &match (by_operation.get(&*name), reasons.get(&*name)) {
            (Some(tool), _) => format!(", probably renamed to `{tool}`"),
            (_, Some(reason)) => format!(", as `{name}` can no longer be used: {reason}"),
            _ if call.pair.successor().is_none() => format!(", as the spec no longer has `{name}`"),
            _ => format!(", as the intents no longer expose `{name}`"),
        };
    }
}
