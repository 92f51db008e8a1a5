//! `mcpgen init`: drafts an intents file.

use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::ValueHint;

use super::output::{self, counted};
use super::report;
use crate::bind::Survey;
use crate::diagnostic::Diagnostic;
use crate::project::{self, Inputs, Project};
use crate::{draft, printable};

#[derive(clap::Args)]
pub struct Arguments {
    /// The OpenAPI document: a path or a URL
    #[arg(value_hint = ValueHint::FilePath)]
    spec: String,
    /// The file to write. One that exists is never overwritten
    #[arg(long, value_name = "FILE", default_value = "intents.toml", value_hint = ValueHint::FilePath)]
    intents: PathBuf,
    /// Let the spec's `$ref`s fetch from this origin; may be repeated
    #[arg(long, value_name = "ORIGIN", value_hint = ValueHint::Url)]
    allow_origin: Vec<String>,
}

pub fn run(Arguments { spec, intents, allow_origin }: Arguments) -> ExitCode {
    match init(Inputs { spec, intents: None, allowed_origins: allow_origin }, &intents) {
        Ok(summary) => output::finish(&summary, true),
        Err(diagnostics) => report::fail(&diagnostics),
    }
}

fn init(inputs: Inputs, path: &Path) -> Result<String, Vec<Diagnostic>> {
    let unwritable = |error: std::io::Error| vec![refusal(path, &error)];
    if path.symlink_metadata().is_ok() {
        return Err(unwritable(ErrorKind::AlreadyExists.into()));
    }
    let Project { plan, api, diagnostics, .. } = super::inputs::load(&inputs);
    let (plan, api) = plan.zip(api).ok_or(diagnostics)?;
    let survey = Survey::of(&api, &plan.apis[0]);
    if survey.operations.is_empty() {
        report::print_skipped(&survey.skipped);
        let nothing = Diagnostic::error("no-tools", "the spec has no usable operation to draft a tool from");
        return Err(vec![nothing.fix("give a spec that has `paths`")]);
    }

    // A guess that the checker refuses is left out, so that what is written builds.
    let mut tools = draft::tools(&survey);
    let faults = faults(&draft::file(&plan, &survey, &tools), inputs).map_err(unwritable)?;
    tools.retain(|tool| faults.iter().all(|fault| fault.tool.as_ref() != Some(&tool.name)));

    let folders = path.parent().map_or(Ok(()), std::fs::create_dir_all);
    let file = folders.and_then(|()| std::fs::File::create_new(path));
    file.and_then(|mut file| file.write_all(draft::file(&plan, &survey, &tools).as_bytes())).map_err(unwritable)?;

    let shown = printable::line(&path.to_string_lossy()).into_owned();
    let names: String = tools.iter().map(|tool| format!("  {}\n", tool.name)).collect();
    let what = match tools.len() {
        0 => format!(", which exposes {} as they are.", counted(survey.operations.len(), "operation")),
        count => format!(" with {}:", counted(count, "tool")),
    };
    let secrets = mcpgen_runtime::upstream::variables(&plan).into_iter().filter(|variable| variable.secret);
    let credentials = match Vec::from_iter(secrets.map(|variable| variable.name)).join(", ") {
        none if none.is_empty() => none,
        variables => format!("Credentials come from the environment: {variables}\n"),
    };
    Ok(format!(
        "Wrote {shown}{what}\n{names}{credentials}Edit it, then give it to `mcpgen check` or `call` as --intents {shown}\n"
    ))
}

fn faults(intents: &str, inputs: Inputs) -> std::io::Result<Vec<Diagnostic>> {
    let file = tempfile::NamedTempFile::new()?;
    std::fs::write(file.path(), intents)?;
    let project = project::load(&Inputs { intents: Some(file.path().into()), ..inputs });
    Ok(project.diagnostics.into_iter().filter(Diagnostic::is_error).collect())
}

fn refusal(path: &Path, error: &std::io::Error) -> Diagnostic {
    match error.kind() {
        ErrorKind::AlreadyExists => Diagnostic::error("file-in-the-way", format!("{} exists", path.display()))
            .fix("move it away, or name another file with --intents"),
        _ => Diagnostic::error("unwritable-file", format!("cannot write {}: {error}", path.display())),
    }
}
