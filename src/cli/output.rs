//! Printing that survives a closed pipe, where `println!` would panic.

use std::io::{self, ErrorKind, Write};
use std::process::ExitCode;

/// Prints a command's result, and gives its exit code. A reader that has left, as `head` does, is no failure.
pub fn finish(result: &str, succeeded: bool) -> ExitCode {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(result.as_bytes()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            say(&format!("error: cannot write the output: {error}\n"));
            ExitCode::FAILURE
        }
        _ if succeeded => ExitCode::SUCCESS,
        _ => ExitCode::FAILURE,
    }
}

/// Writes to stderr.
pub fn say(text: &str) {
    let _ = io::stderr().write_all(text.as_bytes());
}

/// `1 tool`, `2 tools`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
