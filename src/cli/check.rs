//! `mcpgen check`: reports what is wrong with the inputs, and what the tools cost.

use std::process::ExitCode;

use mcpgen_runtime::plan::Plan;
use serde_json::{Value, json};

use super::inputs::Inputs;
use super::output::{self, counted};
use super::report;
use crate::diagnostic::Diagnostic;
use crate::project::Project;
use crate::{emit, printable};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    inputs: Inputs,
    /// Print the tools, the skipped operations and the diagnostics as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(Arguments { inputs, json }: Arguments) -> ExitCode {
    let Project { plan, skipped, mut diagnostics, lints, tests, .. } = inputs.load();
    diagnostics.extend(tests.diagnostics.into_iter().chain(lints));
    diagnostics.extend(plan.as_ref().and_then(|plan| emit::check_version(plan, &emit::default_folder(plan))));
    let succeeded = plan.is_some() && !diagnostics.iter().any(Diagnostic::is_error);
    let tools = plan.as_ref().map(mcpgen_runtime::listing).unwrap_or_default();
    if json {
        let mut result = json!({ "tools": null });
        result["tools"] = tools.into();
        result["skipped"] = report::skipped_data(&skipped);
        result["diagnostics"] = report::data(&diagnostics);
        return output::finish(&printable::json(&result), succeeded);
    }
    report::print(&diagnostics);
    report::print_skipped(&skipped);
    output::finish(&plan.map(|plan| costs(&plan, &tools)).unwrap_or_default(), succeeded)
}

/// A table of what each tool adds to the model's context.
fn costs(plan: &Plan, tools: &[Value]) -> String {
    let tokenizer = tiktoken_rs::o200k_base_singleton();
    let mut table = String::from("tokens  access  tool\n");
    let mut total = 0;
    for tool in tools {
        let tokens = tokenizer.encode_ordinary(&tool.to_string()).len();
        let access = if tool["annotations"]["readOnlyHint"] == true { "read" } else { "write" };
        table += &format!("{tokens:>6}  {access:<6}  {}\n", printable::line(tool["name"].as_str().unwrap_or_default()));
        total += tokens;
    }
    table += &format!("{total:>6}  in all, for {} (o200k_base)\n", counted(tools.len(), "tool"));
    if !plan.catalog.is_empty() {
        table += &format!("The catalog holds {}.\n", counted(plan.catalog.len(), "operation"));
    }
    if !plan.resources.is_empty() || !plan.prompts.is_empty() {
        let (resources, prompts) = (counted(plan.resources.len(), "resource"), counted(plan.prompts.len(), "prompt"));
        table += &format!("It also offers {resources} and {prompts}.\n");
    }
    table
}
