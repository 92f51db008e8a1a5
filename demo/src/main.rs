//! `cargo run -p mcpgen-demo`: the tour from a spec to an answer, or one example's API alone.

mod tour;

use std::thread;

use anyhow::{Context, Result};
use clap::{Parser, Subcommand, ValueEnum};
use mcpgen_demo::apis::contacts::Contacts;
use mcpgen_demo::apis::deploys::Deploys;
use mcpgen_demo::apis::flights::Flights;
use mcpgen_demo::apis::staffing::Staffing;
use mcpgen_demo::apis::{Api, Example};

/// Generates the staffing server, compiles it, and asks it about a mission through an MCP client
#[derive(Parser)]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Run an example's in-memory API until interrupted
    Api {
        example: Name,
        /// The port on 127.0.0.1, or 0 for any free one [default: the one in the example's spec]
        #[arg(long)]
        port: Option<u16>,
    },
}

#[derive(Clone, ValueEnum)]
enum Name {
    Staffing,
    Flights,
    Deploys,
    Contacts,
}

fn main() -> Result<()> {
    let Some(Command::Api { example, port }) = Arguments::parse().command else {
        return tour::run();
    };
    match example {
        Name::Staffing => serve::<Staffing>(port),
        Name::Flights => serve::<Flights>(port),
        Name::Deploys => serve::<Deploys>(port),
        Name::Contacts => serve::<Contacts>(port),
    }
}

fn serve<E: Example>(port: Option<u16>) -> Result<()> {
    let port = port.unwrap_or(E::PORT);
    let api = Api::<E>::start(port).with_context(|| format!("cannot listen on port {port}; --port sets another"))?;
    eprintln!("The {} API is running; Ctrl-C stops it. Give its server these variables:", E::NAME);
    for (name, value) in api.variables() {
        println!("export {name}={value}");
    }
    loop {
        thread::park();
    }
}
