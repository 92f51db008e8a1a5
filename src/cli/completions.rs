//! `mcpgen completions`: prints a shell's completion script.

use std::process::ExitCode;

use clap_complete::Shell;

use super::output;

#[derive(clap::Args)]
pub struct Arguments {
    /// The shell to complete for
    shell: Shell,
}

pub fn run(Arguments { shell }: Arguments) -> ExitCode {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut super::command(), "mcpgen", &mut script);
    output::finish(&String::from_utf8_lossy(&script), true)
}
