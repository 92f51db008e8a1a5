//! One call from the command line.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use serde_json::Map;
use tokio_util::sync::CancellationToken;

use super::{FAILED, Flags, WRONG_USAGE, fail, print, print_error, read, termination, with_engine};
use crate::engine::{Asking, Caller, Consent, Failure, FailureKind, Invocation, Outcome};
use crate::plan::Plan;
use crate::server::{ConfirmMode, tool_result};
use crate::testing::Tape;

#[derive(clap::Args, Clone, Debug, Default)]
#[command(next_help_heading = "Call options")]
pub struct CallFlags {
    /// Show each step's request and value on standard error
    #[arg(long)]
    pub trace: bool,
    /// Print the whole MCP result as JSON
    #[arg(long)]
    pub json: bool,
    /// Keep the requests and replies in this file, for a test of the intents
    #[arg(long, value_name = "FILE")]
    pub record: Option<PathBuf>,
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
    let is_tool = !read::is_resource_or_prompt(tool);
    if !is_tool && call_flags.record.is_some() {
        return fail(WRONG_USAGE, "--record takes a tool, since only tools have tests");
    }
    if tool.contains(':') && !Map::is_empty(&arguments) {
        return fail(WRONG_USAGE, "a resource takes its arguments in its URI");
    }
    if let Some(path) = call_flags.record.as_ref().filter(|path| !is_free_for_fixture(path)) {
        return fail(
            WRONG_USAGE,
            &format!("--record: {} exists and is not a fixture; name another file", path.display()),
        );
    }
    with_engine(plan, flags, async |mut engine, flags| {
        let recording = call_flags.record.map(|path| (path, Arc::new(Tape::recording())));
        recording.iter().for_each(|(_, tape)| engine.use_tape(tape.clone()));
        let (caller, cancel) = (Caller::local(), CancellationToken::new());
        let on_signal = cancel.clone();
        tokio::spawn(async move {
            termination().await;
            on_signal.cancel();
        });
        let trace = |line: &str| print_error(&printable(line));
        let trace = call_flags.trace.then_some::<&(dyn Fn(&str) + Sync)>(&trace);
        if !is_tool {
            let asking = Asking { caller: &caller, cancel: &cancel, trace };
            return Ok(read::run(&engine, tool, arguments, asking, call_flags.json).await);
        }
        let invocation = Invocation {
            tool,
            arguments,
            caller: &caller,
            consent: if flags.confirm == Some(ConfirmMode::Human) { Consent::Unavailable } else { Consent::Token },
            cancel: &cancel,
            progress: None,
            trace,
        };
        let outcome = engine.call(invocation).await;
        let succeeded = matches!(outcome, Outcome::Answered(_) | Outcome::Replayed(_));
        // A call that stopped before its work must not replace a good recording.
        let has_run = !matches!(
            &outcome,
            Outcome::Replayed(_)
                | Outcome::Failed(Failure {
                    kind: FailureKind::InvalidArguments
                        | FailureKind::NeedsConfirmation
                        | FailureKind::CannotAsk
                        | FailureKind::Duplicate
                        | FailureKind::Cancelled,
                    ..
                })
        );
        match outcome {
            Outcome::Failed(failure) if failure.kind == FailureKind::UnknownTool => return Err(failure.prose),
            outcome if call_flags.json => print(&format!("{:#}", serde_json::json!(tool_result(outcome)))),
            Outcome::Answered(answer) | Outcome::Replayed(answer) => print(&printable(&answer.text)),
            Outcome::Failed(failure) => print(&printable(&failure.prose)),
            Outcome::Ask { question, .. } => print(&printable(&question)),
        }
        if let Some((path, tape)) = recording {
            match tape.spoiled.get().copied().or((!has_run).then_some("it did not run to its end")) {
                Some(why) => print_error(&format!("The call was not recorded, since {why}.")),
                None => save(&tape, &path)?,
            }
        }
        Ok(if succeeded { ExitCode::SUCCESS } else { ExitCode::from(FAILED) })
    })
}

fn save(tape: &Tape, path: &Path) -> Result<(), String> {
    let written =
        path.parent().map_or(Ok(()), std::fs::create_dir_all).and_then(|()| std::fs::write(path, tape.text()));
    written.map_err(|error| format!("the call was made, but {} cannot be written: {error}", path.display()))?;
    print_error(&format!("Recorded in {}. Read it before you commit it.", path.display()));
    Ok(())
}

/// A stale or damaged fixture may be replaced too.
fn is_free_for_fixture(path: &Path) -> bool {
    !path.exists() || std::fs::read_to_string(path).is_ok_and(|text| text.is_empty() || text.contains("\"exchanges\":"))
}

/// A reply's escape sequences must not drive the terminal.
pub(super) fn printable(text: &str) -> String {
    text.replace("\r\n", "\n")
        .replace(|character: char| character.is_control() && !matches!(character, '\n' | '\t'), "\u{fffd}")
}
