//! `mcpgen serve`: hands the Plan to the runtime.

use std::process::ExitCode;

use mcpgen_runtime::cli::{self, Flags};

use super::inputs::Inputs;
use super::{output, report};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    flags: Flags,
}

pub fn run(Arguments { inputs, flags }: Arguments) -> ExitCode {
    match inputs.plan() {
        Ok(plan) => {
            for tool in plan.tools.iter().filter(|tool| tool.lacks_code()) {
                output::say(&format!("warning: {}\n", tool.needs_compiling()));
            }
            cli::serve(plan, flags)
        }
        Err(diagnostics) => report::fail(&diagnostics),
    }
}
