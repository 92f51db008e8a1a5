//! `mcpgen diff`: reports what a new spec does to the intents and to the tools' contract.

mod prose;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::ValueHint;
use serde_json::{Value, json};

use super::{output, report};
use crate::diff::{self, Report};
use crate::{printable, project};

/// As much as a main thread has.
const STACK_BYTES: usize = 8 << 20;

#[derive(clap::Args)]
pub struct Arguments {
    /// The spec that the server was built from: a path or a URL
    #[arg(value_hint = ValueHint::FilePath)]
    old: String,
    /// The spec that is to replace it
    #[arg(value_hint = ValueHint::FilePath)]
    new: String,
    /// The intents file. Without one, every GET is exposed
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    intents: Option<PathBuf>,
    /// Let the specs' `$ref`s fetch from this origin; may be repeated
    #[arg(long, value_name = "ORIGIN", value_hint = ValueHint::Url)]
    allow_origin: Vec<String>,
    /// Print the findings as JSON
    #[arg(long)]
    json: bool,
    /// Print the findings as Markdown, for a pull request
    #[arg(long, conflicts_with = "json")]
    markdown: bool,
}

pub fn run(arguments: Arguments) -> ExitCode {
    let load = |spec: &String| {
        let (intents, allowed_origins) = (arguments.intents.clone(), arguments.allow_origin.clone());
        project::load(&project::Inputs { spec: spec.clone(), intents, allowed_origins })
    };
    let (old, new) = std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, || load(&arguments.old));
        let new = super::progress::showing("Reading the specs", || load(&arguments.new));
        match thread {
            Ok(thread) => (thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), new),
            Err(_) => (load(&arguments.old), new),
        }
    });
    let found = diff::compare(&old, &new);
    let shown = if arguments.json {
        printable::json(&data(&found))
    } else {
        report::print(&found.errors);
        if arguments.markdown { prose::markdown(&found) } else { prose::text(&found) }
    };
    output::finish(&shown, found.errors.is_empty() && !found.is_breaking())
}

fn data(found: &Report) -> Value {
    json!({
        "breaking": found.is_breaking(),
        "breaks": breaks(found),
        "contract": found.contract,
        "upstream": found.upstream,
        "unrelated": found.unrelated,
        "diagnostics": report::data(&found.errors),
    })
}

/// Each break as a diagnostic's data, with its tool and cause.
fn breaks(found: &Report) -> Vec<Value> {
    let diagnostics: Vec<_> = found.breaks.iter().map(|each| each.diagnostic.clone()).collect();
    let Value::Array(mut entries) = report::data(&diagnostics) else { return Vec::new() };
    for (entry, each) in entries.iter_mut().zip(&found.breaks) {
        entry["tool"] = json!(each.diagnostic.tool);
        entry["cause"] = json!(each.cause);
        entry["renamed_to"] = json!(each.renamed_to);
    }
    entries
}
