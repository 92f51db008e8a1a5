//! `mcpgen test`: runs the intents' tests against their fixtures.

use std::fmt::Write as _;
use std::process::ExitCode;

use mcpgen_runtime::plan::Plan;
use serde_json::json;

use super::inputs::Inputs;
use super::output::{self, counted};
use super::report;
use crate::diagnostic::Diagnostic;
use crate::printable;
use crate::project::Project;
use crate::testing::Case;

const INDENT: &str = "         ";

type Outcome = (&'static str, Option<String>);

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    inputs: Inputs,
    /// Run only the tests whose tool or name holds this text
    filter: Option<String>,
    /// Print each test's outcome and the diagnostics as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(Arguments { inputs, filter, json }: Arguments) -> ExitCode {
    let Project { plan, tests, mut diagnostics, .. } = inputs.load();
    diagnostics.extend(tests.diagnostics);
    let is_chosen = |case: &&Case| filter.as_ref().is_none_or(|text| label(case).contains(text));
    let chosen: Vec<_> = tests.cases.iter().filter(is_chosen).collect();
    if let (Some(text), true) = (&filter, chosen.is_empty() && plan.is_some()) {
        let nothing = Diagnostic::error("unmatched-filter", format!("no test matches `{text}`"));
        diagnostics.push(nothing.suggest(text, tests.cases.iter().map(|case| case.test.tool.as_str())));
    }
    let plan = plan.filter(|_| !diagnostics.iter().any(Diagnostic::is_error));
    let outcomes = Vec::from_iter(plan.iter().flat_map(|plan| chosen.iter().map(|case| (*case, outcome(case, plan)))));
    let count = |word: &str| outcomes.iter().filter(|(_, (outcome, _))| *outcome == word).count();
    let succeeded = plan.is_some() && count("failed") == 0;
    if json {
        let row = |(case, (outcome, reason)): &(&Case, Outcome)| json!({ "tool": case.test.tool, "name": case.name, "outcome": outcome, "reason": reason });
        let rows = Vec::from_iter(outcomes.iter().map(row));
        return output::finish(
            &printable::json(&json!({ "tests": rows, "diagnostics": report::data(&diagnostics) })),
            succeeded,
        );
    }
    report::print(&diagnostics);
    let mut text = String::new();
    for (case, (outcome, reason)) in &outcomes {
        let _ = write!(text, "{outcome:<8} {}", printable::line(&label(case)));
        if let Some(reason) = reason {
            let _ = write!(
                text,
                " ({:?})\n{INDENT}{}",
                case.span,
                printable::lines(reason).replace('\n', &format!("\n{INDENT}"))
            );
        }
        text.push('\n');
    }
    let counts = ["passed", "failed", "skipped"].into_iter().filter(|word| count(word) > 0);
    let counts = Vec::from_iter(counts.map(|word| format!("{} {word}", count(word)))).join(", ");
    text += &match outcomes.len() {
        _ if plan.is_none() => String::new(),
        0 => "The intents have no tests. Add one under [[tools.NAME.tests]].\n".into(),
        all => format!("{}: {counts}.\n", counted(all, "test")),
    };
    output::finish(&text, succeeded)
}

/// With the reason, unless it passed.
fn outcome(case: &Case, plan: &Plan) -> Outcome {
    if plan.tools.iter().any(|tool| tool.name == case.test.tool && tool.lacks_code()) {
        return ("skipped", Some("its body is Rust: run `cargo test` in the generated crate".into()));
    }
    case.test.run(plan.clone()).map_or_else(|why| ("failed", Some(why)), |()| ("passed", None))
}

fn label(case: &Case) -> String {
    format!("{}: {}", case.test.tool, case.name)
}
