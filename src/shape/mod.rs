//! Follows values from reply schemas and arguments through every expression of the bound tools.
//!
//! Reports what cannot work, and gives each tool its output schema and the required fields that it depends on. What it
//! cannot follow is unknown, and nothing is said of what is unknown: a false alarm is worse than a miss.

mod declared;
mod findings;
mod fit;
mod infer;
mod kinds;
mod model;
mod object;
mod outline;
mod output;
mod read;
mod replies;
mod tool;

use mcpgen_runtime::jq::syntax;
use mcpgen_runtime::plan::Action;

pub(crate) use self::declared::{Definitions, list};
pub use self::outline::Outline;
pub use self::read::FieldRead;
use crate::bind::Bound;
use crate::diagnostic::Diagnostic;
use crate::intents::Intents;

/// Completes `bound.plan` with `Tool::output` and `Call::required_fields`.
pub fn check(intents: &Intents, bound: &mut Bound, diagnostics: &mut Vec<Diagnostic>) -> Vec<FieldRead> {
    if bound.tools.is_empty() {
        return Vec::new();
    }
    let (outputs, reads, found) = syntax::with_stack_for(syntax::MAX_SOURCE, || tool::check_all(intents, bound));
    diagnostics.extend(found);

    let mut remaining = reads.as_slice();
    for (tool, output) in bound.plan.tools.iter_mut().zip(outputs) {
        tool.output = output.map(Into::into);
        let own;
        (own, remaining) = remaining.split_at(remaining.iter().take_while(|read| read.tool == tool.name).count());
        for read in own.iter().filter(|read| read.is_required) {
            if let Action::Call(call) = &mut tool.steps[read.step].action {
                call.required_fields.push(read.path.clone());
            }
        }
    }
    reads
}
