//! Takes a bound Plan without errors, and warns of designs that work but serve a model badly. A file per lint.
//!
//! Exposed operations count towards the number of tools, and are otherwise left alone: their author is the vendor.

mod cut_by_hosts;
mod missing_description;
mod similar_tools;
mod too_many_tools;
mod unbounded_list;

use crate::bind::Bound;
use crate::diagnostic::Diagnostic;
use crate::intents::Intents;

pub fn check(intents: &Intents, bound: &Bound) -> Vec<Diagnostic> {
    let mut warnings = similar_tools::check(&intents.tools);
    warnings.extend(too_many_tools::check(intents, &bound.plan));
    warnings.extend(cut_by_hosts::check_server(&intents.server));
    for (source, tool) in bound.tools.iter().zip(&bound.plan.tools) {
        warnings.extend(missing_description::check(source.intents));
        warnings.extend(unbounded_list::check(source, tool));
        warnings.extend(cut_by_hosts::check(source.intents, tool, &bound.plan));
    }
    warnings
}
