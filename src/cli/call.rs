//! `mcpgen call`: runs one tool of the Plan.

use std::process::ExitCode;

use mcpgen_runtime::cli::{self, CallFlags, Flags};
use serde_json::json;

use super::inputs::Inputs;
use super::{output, report};
use crate::printable;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    inputs: Inputs,
    /// The tool's name; or a resource's URI, or `prompts.NAME`
    tool: String,
    /// Its arguments, as a JSON object
    #[arg(value_name = "JSON", default_value = "{}")]
    arguments: String,
    #[command(flatten)]
    call_flags: CallFlags,
    #[command(flatten)]
    flags: Flags,
}

pub fn run(Arguments { inputs, tool, arguments, call_flags, flags }: Arguments) -> ExitCode {
    match inputs.plan() {
        Ok(plan) => cli::call(plan, flags, &tool, &arguments, call_flags),
        Err(diagnostics) if call_flags.json => {
            output::finish(&printable::json(&json!({ "diagnostics": report::data(&diagnostics) })), false)
        }
        Err(diagnostics) => report::fail(&diagnostics),
    }
}
