//! `doctor`: a line for each thing that calls depend on.

use std::io::{IsTerminal, stdout};
use std::process::ExitCode;

use super::{FAILED, Flags, print, with_engine};
use crate::engine::{Finding, Health};
use crate::plan::Plan;

const COLUMNS: usize = 80;

/// Exits 1 if a check fails.
pub fn doctor(plan: Plan, flags: Flags) -> ExitCode {
    with_engine(plan, flags, async |engine, flags| {
        let mut findings = engine.checkup(flags.http.http.is_some()).await;
        #[cfg(feature = "http")]
        let listening = crate::http::check(&flags, &engine).await;
        #[cfg(not(feature = "http"))]
        let listening = flags.http.http.as_ref().map(|_| Err::<String, _>("this build has no `http` feature".into()));
        findings.extend(listening.map(|verdict| {
            let health = if verdict.is_ok() { Health::Ok } else { Health::Failed };
            Finding { subject: "http".into(), health, detail: verdict.unwrap_or_else(|why| why) }
        }));
        let width = findings.iter().map(|finding| finding.subject.len()).max().unwrap_or_default();
        for Finding { subject, health, detail } in &findings {
            let word = match health {
                Health::Ok => "ok",
                Health::Unsure => "unsure",
                Health::Failed => "FAILED",
            };
            let (start, detail) = (format!("{word:6}  {subject:width$} "), super::call::printable(detail));
            print(&if stdout().is_terminal() { wrapped(start, &detail) } else { format!("{start} {detail}") });
        }
        let has_failed = findings.iter().any(|finding| finding.health == Health::Failed);
        Ok(if has_failed { ExitCode::from(FAILED) } else { ExitCode::SUCCESS })
    })
}

/// Further lines are indented as far as `start` is long.
fn wrapped(start: String, text: &str) -> String {
    let (indent, mut column, mut lines) = (start.len(), start.len(), start);
    for word in text.split_whitespace() {
        if column > indent && column + 1 + word.len() > COLUMNS {
            lines += &format!("\n{:indent$}", "");
            column = indent;
        }
        lines += &format!(" {word}");
        column += 1 + word.len();
    }
    lines
}
