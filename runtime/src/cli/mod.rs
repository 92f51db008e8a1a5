//! The server's command line, shared by generated binaries and `mcpgen serve`.

mod call;
mod config;
mod doctor;
mod flags;
mod http_flags;
mod read;

use std::process::ExitCode;
use std::sync::Arc;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

pub use call::{CallFlags, call};
pub use flags::Flags;
pub(crate) use flags::variable;
pub use http_flags::HttpFlags;

use crate::engine::{Caller, Engine};
use crate::plan::Plan;
use crate::server::{Server, stdio};
use crate::telemetry;

const FAILED: u8 = 1;
pub(crate) const WRONG_USAGE: u8 = 2;

#[derive(Parser)]
struct Cli {
    #[command(flatten)]
    flags: Flags,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Print the tools that a client is offered, as JSON
    Tools,
    /// Call one tool and print its answer
    Call {
        /// The tool's name; or a resource's URI, or `prompts.NAME`
        tool: String,
        /// The arguments, as a JSON object
        #[arg(default_value = "{}", value_name = "JSON")]
        arguments: String,
        #[command(flatten)]
        flags: CallFlags,
    },
    /// Check the settings, the credentials, the way to each API, and the store
    Doctor,
    /// Print the entry for a client's configuration, with no secret in it
    Config(config::ConfigFlags),
}

/// A generated binary's whole `main`.
pub fn main(plan: Plan) -> ExitCode {
    run(plan, serve)
}

pub(crate) fn run(plan: Plan, serve: impl FnOnce(Plan, Flags) -> ExitCode) -> ExitCode {
    let command = Cli::command()
        .name(format!("{}-mcp", plan.name))
        .version(plan.version.clone())
        .about(format!("The {} MCP server. With no command it speaks MCP on standard input and output.", plan.name))
        .after_help(format!("Each option also has a variable, such as {}.", variable(&plan, "allow-writes")))
        .mut_args(|argument| argument.global(true));
    let matches = command.get_matches();
    let Cli { flags, command } = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    match command {
        None => serve(plan, flags),
        Some(Command::Call { tool, arguments, flags: call_flags }) => call(plan, flags, &tool, &arguments, call_flags),
        Some(Command::Doctor) => doctor::doctor(plan, flags),
        Some(Command::Config(config_flags)) => config::config(&plan, &config_flags, &matches),
        Some(Command::Tools) => with_engine(plan, flags, async |engine, _| {
            print(&format!("{:#}", serde_json::json!({ "tools": engine.list(&Caller::local()) })));
            Ok(ExitCode::SUCCESS)
        }),
    }
}

pub fn serve(plan: Plan, flags: Flags) -> ExitCode {
    #[cfg(feature = "http")]
    let over_http =
        async |server, address: &str, flags: &Flags| crate::http::serve(server, address, flags, |it| it).await;
    #[cfg(not(feature = "http"))]
    let over_http = async |_, _: &str, _: &Flags| Ok(fail(WRONG_USAGE, "--http needs a build with the `http` feature"));
    serve_with(plan, flags, over_http)
}

pub(crate) fn serve_with(
    plan: Plan,
    flags: Flags,
    over_http: impl AsyncFnOnce(Server, &str, &Flags) -> Result<ExitCode, String>,
) -> ExitCode {
    with_engine(plan, flags, async |engine, flags| {
        let server = Server::new(Arc::new(engine), flags.confirm.unwrap_or_default());
        match &flags.http.http {
            Some(address) => over_http(server, address, &flags).await,
            None if flags.http.issuer.is_some() => Ok(fail(WRONG_USAGE, "--issuer needs --http")),
            None => stdio::serve(server, termination()).await.map(|()| ExitCode::SUCCESS),
        }
    })
}

fn with_engine(
    plan: Plan,
    flags: Flags,
    work: impl AsyncFnOnce(Engine, Flags) -> Result<ExitCode, String>,
) -> ExitCode {
    let flags = match flags.or_environment(&plan) {
        Ok(flags) => flags,
        Err(error) => return fail(WRONG_USAGE, &error),
    };
    let runtime = match crate::threads::single_worker().build() {
        Ok(runtime) => runtime,
        Err(error) => return fail(FAILED, &error.to_string()),
    };
    let options = flags.engine_options(&plan);
    let code = runtime.block_on(async {
        telemetry::start(&plan);
        let code = match Engine::new(plan, options) {
            Ok(engine) => work(engine, flags).await.unwrap_or_else(|error| fail(FAILED, &error)),
            Err(error) => fail(WRONG_USAGE, &error),
        };
        telemetry::flush().await;
        code
    });
    // A blocking read of standard input would never end.
    runtime.shutdown_background();
    code
}

/// Completes on Ctrl-C or SIGTERM.
pub(crate) async fn termination() {
    let interrupt = async {
        if tokio::signal::ctrl_c().await.is_err() {
            std::future::pending().await
        }
    };
    #[cfg(unix)]
    if let Ok(mut terminate) = tokio::signal::unix::signal(tokio::signal::unix::SignalKind::terminate()) {
        return tokio::select! {
            () = interrupt => {}
            _ = terminate.recv() => {}
        };
    }
    interrupt.await
}

pub(crate) fn fail(code: u8, error: &str) -> ExitCode {
    print_error(&format!("error: {error}"));
    ExitCode::from(code)
}

/// Unlike `println!`, these do not panic when the reader has gone.
fn print(text: &str) {
    let _ = std::io::Write::write_all(&mut std::io::stdout(), format!("{text}\n").as_bytes());
}

pub(crate) fn print_error(text: &str) {
    let _ = std::io::Write::write_all(&mut std::io::stderr(), format!("{text}\n").as_bytes());
}
