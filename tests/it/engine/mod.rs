//! The engine's promises, through `mcpgen serve`. The upstream's record of requests is the judge.

mod answers;
mod catalog;
mod confirmation;
mod crashes;
mod errors;
mod faults;
mod paging;
mod provided;
mod server;
mod steps;
mod writes;

use crate::support::*;

const WRITES: &[&str] = &["--allow-writes"];

/// `intents` may begin with keys of the tool `t`, and go on with tables.
fn shop(upstream: &Upstream, intents: &str) -> Project {
    let intents = format!("[server]\nname = \"shop\"\n\n[tools.t]\ndescription = \"The tool under test.\"\n{intents}");
    project(include_str!("shop.yaml"), &intents).env("SHOP_BASE_URL", upstream.url())
}

/// A step of the tool `t` that calls an operation on a fixed id.
fn step(name: &str, operation: &str, more: &str) -> String {
    format!("\n[tools.t.steps.{name}]\ncall = \"{operation}\"\nwith = {{ id = \"{name}\" }}\n{more}\n")
}

fn writes(upstream: &Upstream) -> Vec<String> {
    upstream.lines().into_iter().filter(|line| !line.starts_with("GET")).collect()
}
