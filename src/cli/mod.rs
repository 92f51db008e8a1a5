//! The `mcpgen` command: reads the command line, runs stages, and prints what they give. A file per command.

mod build;
mod bundle;
mod call;
mod check;
mod completions;
mod diff;
mod init;
mod inputs;
mod inspect;
mod output;
mod progress;
mod report;
mod schema;
mod serve;
mod templates;
mod test;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

/// Runs the command that the process was started with.
pub fn main() -> ExitCode {
    match Cli::parse().command {
        Command::Build(arguments) => build::run(arguments),
        Command::Check(arguments) => check::run(arguments),
        Command::Serve(arguments) => serve::run(arguments),
        Command::Call(arguments) => call::run(arguments),
        Command::Test(arguments) => test::run(arguments),
        Command::Inspect(arguments) => inspect::run(arguments),
        Command::Init(arguments) => init::run(arguments),
        Command::Diff(arguments) => diff::run(arguments),
        Command::Bundle(arguments) => bundle::run(arguments),
        Command::Templates(arguments) => templates::run(arguments),
        Command::Schema => schema::run(),
        Command::Completions(arguments) => completions::run(arguments),
    }
}

/// The command line's grammar.
pub fn command() -> clap::Command {
    Cli::command()
}

/// Generates an MCP server in Rust from an OpenAPI spec and an intents file
#[derive(Parser)]
#[command(name = "mcpgen", version, max_term_width = 100)]
#[command(
    after_help = "Exit status: 0 done, 1 a fault in the inputs, a failed test, a stale crate or a breaking change, 2 wrong usage."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Write the server's crate
    Build(build::Arguments),
    /// Check the spec and intents, and show each tool's cost in tokens
    Check(check::Arguments),
    /// Run the server without compiling it
    Serve(serve::Arguments),
    /// Call one tool and print its answer
    Call(call::Arguments),
    /// Run the intents' tests on recorded replies, with no network
    Test(test::Arguments),
    /// Find operations, and show their arguments and reply fields
    Inspect(inspect::Arguments),
    /// Draft an intents file with a few read tools
    Init(init::Arguments),
    /// Show what a new spec does to the intents and to the tools' contract
    Diff(diff::Arguments),
    /// Pack a compiled server as a .mcpb bundle for desktop clients
    Bundle(bundle::Arguments),
    /// Export the built-in templates, to adapt them for `build --templates`
    Templates(templates::Arguments),
    /// Print the JSON Schema of intents files, for completion and help in an editor
    Schema,
    /// Print a shell's completion script
    Completions(completions::Arguments),
}
