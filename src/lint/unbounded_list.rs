//! An answer that grows with the API's data gets cut at `max_tokens`, wherever that happens to fall.

use mcpgen_runtime::plan::{Action, Call, Tool};

use crate::bind::{BoundStep, BoundTool};
use crate::diagnostic::Diagnostic;

/// Endings of the names under which APIs take the length of a list, in lower case.
const LIMITS: [&str; 8] = ["limit", "size", "count", "top", "max", "results", "per_page", "perpage"];

pub fn check(source: &BoundTool, tool: &Tool) -> Option<Diagnostic> {
    let calls = source.steps.iter().zip(&tool.steps).filter_map(|(source, step)| match &step.action {
        Action::Call(call) => Some((source, call)),
        _ => None,
    });
    let open: Vec<_> =
        calls.filter(|(step, call)| reads_without_limit(step, call, tool)).map(|(step, _)| step).collect();
    let last = source.steps.last().filter(|_| tool.handler.is_none())?.intents;
    let is_raw =
        tool.result.is_none() && last.result.is_none() && open.iter().any(|step| std::ptr::eq(step.intents, last));
    let is_list = is_raw
        || tool
            .output
            .as_ref()
            .is_some_and(|output| output.value()["type"] == "array" || output.value().get("items").is_some());
    let of_steps =
        source.steps.iter().flat_map(|step| [&step.intents.result, &step.intents.value, &step.intents.for_each]);
    let is_cut = of_steps.chain([&source.intents.result]).flatten().any(|expression| takes_part(&expression.value));
    (is_list && !open.is_empty() && !is_cut && tool.max_tokens.is_none()).then(|| {
        Diagnostic::warning("unbounded-list", format!("nothing limits the list that `{}` gives", tool.name))
            .at(&source.intents.name.span)
            .fix("sort it and end `result` with `.[:$limit]`, or state `max_tokens` to accept the cut")
    })
}

fn reads_without_limit(step: &BoundStep, call: &Call, tool: &Tool) -> bool {
    if let Some(pages) = &call.pages {
        return pages.max_items.is_none();
    }
    let forwarded = tool.input.value()["properties"].as_object().filter(|_| call.forward).into_iter().flatten();
    let mut names = call.with.iter().map(|(name, _)| name).chain(forwarded.map(|(name, _)| name));
    let has_limit = names.any(|name| LIMITS.iter().any(|limit| name.to_lowercase().ends_with(limit)));
    let is_list = step.target.as_ref().is_some_and(|target| target.list_path().is_some_and(|path| path.is_empty()));
    is_list && !has_limit && !step.intents.keys.has("paginate")
}

/// Whether the source has `limit(…)` or a slice.
fn takes_part(source: &str) -> bool {
    let is_slice = |inside: &str| inside.contains(':') && !inside.contains(['{', '"']);
    source.contains("limit(") || source.split('[').skip(1).filter_map(|rest| rest.split(']').next()).any(is_slice)
}
