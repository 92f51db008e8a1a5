//! One call from the command line.

use std::process::ExitCode;

use tokio_util::sync::CancellationToken;

use super::{FAILED, Flags, WRONG_USAGE, fail, print, print_error, termination, with_engine};
use crate::engine::{Caller, Consent, FailureKind, Invocation, Outcome};
use crate::plan::Plan;
use crate::server::{ConfirmMode, tool_result};

#[derive(clap::Args, Clone, Debug, Default)]
#[command(next_help_heading = "Call options")]
pub struct CallFlags {
    /// Show each step's request and value on standard error
    #[arg(long)]
    pub trace: bool,
    /// Print the whole MCP result as JSON
    #[arg(long)]
    pub json: bool,
}

/// Prints the answer, or the error that an agent would read. Exits 1 on an error.
pub fn call(plan: Plan, flags: Flags, tool: &str, arguments: &str, call_flags: CallFlags) -> ExitCode {
    let arguments = match serde_json::from_str(arguments) {
        Ok(arguments) => arguments,
        Err(error) => {
            return fail(
                WRONG_USAGE,
                &format!(r#"the arguments must be a JSON object, like '{{"id": "a-1"}}': {error}"#),
            );
        }
    };
    with_engine(plan, flags, async |engine, flags| {
        let (caller, cancel) = (Caller::local(), CancellationToken::new());
        let on_signal = cancel.clone();
        tokio::spawn(async move {
            termination().await;
            on_signal.cancel();
        });
        let trace = |line: &str| print_error(&printable(line));
        let invocation = Invocation {
            tool,
            arguments,
            caller: &caller,
            consent: if flags.confirm == Some(ConfirmMode::Human) { Consent::Unavailable } else { Consent::Token },
            cancel: &cancel,
            progress: None,
            trace: call_flags.trace.then_some(&trace),
        };
        let outcome = engine.call(invocation).await;
        let succeeded = matches!(outcome, Outcome::Answered(_) | Outcome::Replayed(_));
        match outcome {
            Outcome::Failed(failure) if failure.kind == FailureKind::UnknownTool => return Err(failure.prose),
            outcome if call_flags.json => print(&format!("{:#}", serde_json::json!(tool_result(outcome)))),
            Outcome::Answered(answer) | Outcome::Replayed(answer) => print(&printable(&answer.text)),
            Outcome::Failed(failure) => print(&printable(&failure.prose)),
            Outcome::Ask { question, .. } => print(&printable(&question)),
        }
        Ok(if succeeded { ExitCode::SUCCESS } else { ExitCode::from(FAILED) })
    })
}

/// A reply's escape sequences must not drive the terminal.
pub(super) fn printable(text: &str) -> String {
    text.replace("\r\n", "\n")
        .replace(|character: char| character.is_control() && !matches!(character, '\n' | '\t'), "\u{fffd}")
}
