//! `mcpgen bundle`: packs a compiled server for desktop clients.

use std::env::consts::EXE_SUFFIX;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::ValueHint;

use super::inputs::Inputs;
use super::{output, report};
use crate::diagnostic::Diagnostic;
use crate::{bundle, emit, printable};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    inputs: Inputs,
    /// The compiled server, for any system [default: generated/NAME/target/release/NAME-mcp]
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    binary: Option<PathBuf>,
    /// The bundle to write [default: NAME.mcpb]
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    out: Option<PathBuf>,
    /// Who clients say it is from [default: the server's name]
    #[arg(long, value_name = "NAME", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    author: Option<String>,
}

pub fn run(arguments: Arguments) -> ExitCode {
    match pack(arguments) {
        Ok(summary) => output::finish(&summary, true),
        Err(diagnostics) => report::fail(&diagnostics),
    }
}

fn pack(Arguments { inputs, binary, out, author }: Arguments) -> Result<String, Vec<Diagnostic>> {
    let plan = inputs.plan()?;
    let compiled = || emit::default_folder(&plan).join(format!("target/release/{}-mcp{EXE_SUFFIX}", plan.name));
    let bundle = bundle::pack(&plan, &binary.unwrap_or_else(compiled), author.as_ref().unwrap_or(&plan.name));
    let bundle = bundle.map_err(|fault| vec![fault])?;
    let out = out.unwrap_or_else(|| format!("{}.mcpb", plan.name).into());
    emit::create(&out, &bundle.bytes).map_err(|error| vec![emit::unwritable(&out, &error)])?;
    let megabytes = bundle.bytes.len() as f64 / 1e6;
    Ok(format!("Packed {} for {}: {megabytes:.1} MB.\n", printable::line(&out.to_string_lossy()), bundle.platform))
}
