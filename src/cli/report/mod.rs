//! Takes diagnostics and skipped operations, and gives them to people as text or to programs as JSON.

mod excerpt;

use std::collections::BTreeMap;
use std::fmt;
use std::process::ExitCode;

use miette::{LabeledSpan, MietteDiagnostic, MietteHandlerOpts, NamedSource, ReportHandler};
use serde_json::{Value, json};

use super::output::{self, counted};
use crate::diagnostic::{Diagnostic, Severity};
use crate::printable;
use crate::project::Skipped;
use excerpt::Excerpts;

/// A vendor's spec can repeat one flaw a thousand times, which would bury the rest. Errors are never left out.
const MAX_ALIKE: usize = 10;
/// What the line number and the frame take of a terminal's width.
const GUTTER: usize = 12;
/// The width of an excerpt that goes to a pipe or into JSON.
const PLAIN_WIDTH: usize = 160;

/// Prints to stderr, errors last, where they stay in sight.
pub fn print(diagnostics: &[Diagnostic]) {
    if diagnostics.is_empty() {
        return;
    }
    let columns = terminal_size::terminal_size_of(std::io::stderr()).map(|(width, _)| usize::from(width.0).max(40));
    let mut options = MietteHandlerOpts::new().context_lines(1).break_words(false);
    // In a log a message stays on one line, so that it can be searched for.
    options = options.wrap_lines(columns.is_some()).width(columns.unwrap_or(PLAIN_WIDTH));
    let handler = options.build();
    let mut excerpts = Excerpts::new(columns.map_or(PLAIN_WIDTH, |columns| columns - GUTTER));
    let mut show = |diagnostic| {
        let report = report(diagnostic, &mut excerpts);
        output::say(&format!("{}\n", fmt::from_fn(|formatter| handler.debug(report.as_ref(), formatter))));
    };

    let (errors, warnings): (Vec<_>, Vec<_>) = diagnostics.iter().partition(|diagnostic| diagnostic.is_error());
    let mut alike = BTreeMap::<_, usize>::new();
    for warning in &warnings {
        let count = alike.entry(warning.code).or_default();
        *count += 1;
        if *count <= MAX_ALIKE {
            show(warning);
        }
    }
    for (code, count) in alike.into_iter().filter(|(_, count)| *count > MAX_ALIKE) {
        output::say(&format!("warning[{code}]: {} more, which --json lists\n\n", count - MAX_ALIKE));
    }
    errors.iter().copied().for_each(show);
    output::say(&format!("{}, {}\n", counted(errors.len(), "error"), counted(warnings.len(), "warning")));
}

pub fn fail(diagnostics: &[Diagnostic]) -> ExitCode {
    print(diagnostics);
    ExitCode::FAILURE
}

/// Prints a line per operation to stderr.
pub fn print_skipped(skipped: &[Skipped]) {
    for Skipped { operation, reason } in skipped {
        output::say(&format!("skipped {}: {}\n", printable::line(operation), printable::line(reason)));
    }
}

pub fn data(diagnostics: &[Diagnostic]) -> Value {
    let mut excerpts = Excerpts::new(PLAIN_WIDTH);
    let entries = diagnostics.iter().map(|Diagnostic { code, severity, message, fix, span, tool }| {
        let excerpt = span.as_ref().map(|span| excerpts.of(span));
        json!({
            "code": code,
            "severity": label(*severity),
            "message": message,
            "fix": fix,
            "tool": tool,
            "file": span.as_ref().map(|span| &span.source.name),
            "line": excerpt.as_ref().map(|excerpt| excerpt.line),
            "column": excerpt.as_ref().map(|excerpt| excerpt.column),
            "excerpt": excerpt.as_ref().map(|excerpt| excerpt.marked_line()),
        })
    });
    entries.collect()
}

pub fn skipped_data(skipped: &[Skipped]) -> Value {
    skipped.iter().map(|Skipped { operation, reason }| json!({ "operation": operation, "reason": reason })).collect()
}

fn report(diagnostic: &Diagnostic, excerpts: &mut Excerpts) -> miette::Report {
    let Diagnostic { code, severity, message, fix, span, .. } = diagnostic;
    let mut shown = MietteDiagnostic::new(printable::lines(message))
        .with_code(format!("{}[{code}]", label(*severity)))
        .with_severity(if diagnostic.is_error() { miette::Severity::Error } else { miette::Severity::Warning });
    shown.help = fix.as_deref().map(printable::lines);
    let Some(span) = span else { return shown.into() };
    let excerpt = excerpts.of(span);
    let shown = shown.with_label(LabeledSpan::underline(excerpt.mark.clone()));
    miette::Report::from(shown).with_source_code(NamedSource::new(printable::line(&span.source.name), excerpt))
}

fn label(severity: Severity) -> &'static str {
    match severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
    }
}
