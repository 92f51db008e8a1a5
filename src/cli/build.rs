//! `mcpgen build`: writes the crate, or says whether it is stale.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::ValueHint;
use mcpgen_runtime::plan::Plan;
use serde_json::json;

use super::inputs::Inputs;
use super::output::{self, counted};
use super::report;
use crate::diagnostic::Diagnostic;
use crate::emit::{self, Changes, Mode, Templates};
use crate::interface::Interface;
use crate::printable;
use crate::project::Project;
use crate::testing::Case;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    inputs: Inputs,
    /// The crate's folder [default: generated/NAME]
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    out: Option<PathBuf>,
    /// Templates that override the built-in ones by name, or add files
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    templates: Option<PathBuf>,
    /// Write nothing, and fail if the crate is stale
    #[arg(long)]
    check: bool,
    /// Overwrite generated files that were edited
    #[arg(long, conflicts_with = "check")]
    force: bool,
    /// Depend on this checkout of the runtime, rather than carry a copy
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    runtime_path: Option<PathBuf>,
    /// Print the changed files, the skipped operations and the diagnostics as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: Arguments) -> ExitCode {
    let Project { plan, interfaces, skipped, mut diagnostics, tests, .. } = arguments.inputs.load();
    diagnostics.extend(tests.diagnostics);
    let plan = plan.filter(|_| !diagnostics.iter().any(Diagnostic::is_error));
    let templates = Templates::load(arguments.templates.as_deref()).map_err(|faults| diagnostics.extend(faults));
    let built = plan.as_ref().zip(templates.ok()).and_then(|(plan, templates)| {
        let folder = arguments.out.clone().unwrap_or_else(|| emit::default_folder(plan));
        let changes = build(&arguments, plan, interfaces, tests.cases, &templates, &folder)
            .map_err(|faults| diagnostics.extend(faults));
        Some((folder, changes.ok()?))
    });
    if arguments.json {
        let changes = built.as_ref().map(|(_, changes)| changes);
        let result = json!({
            "written": changes.map_or(&[][..], |changes| &changes.written),
            "removed": changes.map_or(&[][..], |changes| &changes.removed),
            "skipped": report::skipped_data(&skipped),
            "diagnostics": report::data(&diagnostics),
        });
        return output::finish(&printable::json(&result), built.is_some());
    }
    report::print(&diagnostics);
    report::print_skipped(&skipped);
    match plan.zip(built) {
        Some((plan, (folder, changes))) => output::finish(&summary(&plan, &folder, &changes), true),
        None => ExitCode::FAILURE,
    }
}

fn build(
    arguments: &Arguments,
    plan: &Plan,
    interfaces: Vec<Interface>,
    tests: Vec<Case>,
    templates: &Templates,
    folder: &Path,
) -> Result<Changes, Vec<Diagnostic>> {
    let runtime_path = arguments.runtime_path.as_deref().map(|checkout| emit::runtime_path(checkout, folder));
    let runtime_path = runtime_path.transpose().map_err(|fault| vec![fault])?;
    let files = emit::files(
        plan,
        templates,
        &emit::Options { sources: arguments.inputs.file_names(), runtime_path, interfaces, tests },
    )?;
    let mode = match (arguments.check, arguments.force) {
        (true, _) => Mode::Check,
        (_, true) => Mode::Force,
        _ => Mode::Write,
    };
    emit::write(plan, &files, folder, mode)
}

fn summary(plan: &Plan, folder: &Path, changes: &Changes) -> String {
    let folder = printable::line(&folder.to_string_lossy()).into_owned();
    if changes.is_empty() {
        return format!("{folder} is up to date.\n");
    }
    let tools = counted(plan.tools.len() + plan.catalog.len(), "tool");
    let written = counted(changes.written.len(), "file");
    let removed =
        if changes.removed.is_empty() { String::new() } else { format!(", {} removed", changes.removed.len()) };
    let drafts = changes.written.iter().filter(|path| emit::is_handler(path));
    let drafts: String = drafts.map(|path| format!("Yours to write: {folder}/{}\n", printable::line(path))).collect();
    format!(
        "Generated {folder}: {tools}, {written} written{removed}.\n{drafts}Compile it there with: cargo build --release\n"
    )
}
