//! `mcpgen templates`: exports the built-in templates.

use std::path::PathBuf;
use std::process::ExitCode;

use super::{output, report};
use crate::{emit, printable};

#[derive(clap::Args)]
pub struct Arguments {
    /// The folder to write them to. No file in it is overwritten
    #[arg(value_name = "DIR", value_hint = clap::ValueHint::DirPath)]
    folder: PathBuf,
}

pub fn run(Arguments { folder }: Arguments) -> ExitCode {
    match emit::export_templates(&folder) {
        Ok(count) => {
            let folder = printable::line(&folder.to_string_lossy()).into_owned();
            let advice = format!("Keep those that you change, and build with --templates {folder}");
            output::finish(&format!("Exported {count} templates to {folder}.\n{advice}\n"), true)
        }
        Err(diagnostics) => report::fail(&diagnostics),
    }
}
