//! Each listed tool takes context in every conversation, and hosts cap their number.

use mcpgen_runtime::plan::Plan;

use crate::bind::{CATALOG_TOOLS, MOST_LISTED};
use crate::diagnostic::Diagnostic;
use crate::intents::Intents;

pub fn check(intents: &Intents, plan: &Plan) -> Option<Diagnostic> {
    let listed = plan.tools.len() + if plan.catalog.is_empty() { 0 } else { CATALOG_TOOLS.len() };
    let (span, fix) = match intents.exposes.iter().find(|expose| !expose.catalog) {
        Some(expose) => (&expose.span, "narrow its filters, or add `catalog = true`"),
        None => (&intents.server.span, "merge tools that serve one task, or split the server"),
    };
    let message = format!("the server lists {listed} tools, and some hosts take only {MOST_LISTED}");
    (listed > MOST_LISTED).then(|| Diagnostic::warning("too-many-tools", message).at(span).fix(fix))
}
