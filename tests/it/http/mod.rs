//! The server over HTTP, through `mcpgen serve --http`.

pub mod client;
mod door;
mod identity;
mod oauth;
mod protocol;
mod telemetry;

use serde_json::{Value, json};

pub use self::client::*;
use crate::support::*;

const TOOLS: &str = r#"
[server]
name = "shop"

[tools.get]
description = "Reads."
call = "getThing"

[tools.order]
description = "Writes."
access = "write"
call = "order"

[tools.delete]
description = "Asks, then writes."
access = "write"
call = "deleteThing"
"#;

/// `more` holds further tables of the intents.
pub fn shop(upstream: &Upstream, more: &str) -> Project {
    project(include_str!("../engine/shop.yaml"), &format!("{TOOLS}\n{more}")).env("SHOP_BASE_URL", upstream.url())
}

/// On a free port, with writes.
pub fn listen(project: &Project, flags: &[&str]) -> HttpServer {
    HttpServer::start(project.command("serve", &[&["--http", "127.0.0.1:0", "--allow-writes"], flags].concat()))
}

fn listen_behind(issuer: &Issuer, project: &Project, flags: &[&str]) -> HttpServer {
    listen(project, &[&["--issuer", &issuer.url(), "--public-url", Issuer::AUDIENCE], flags].concat())
}

pub fn remote(server: &HttpServer, era: Era) -> Remote {
    Remote::new(server.url("/mcp"), era)
}

pub fn id(id: &str) -> Value {
    json!({ "id": id })
}

fn get(server: &HttpServer, path: &str) -> reqwest::blocking::Response {
    http_client().get(server.url(path)).send().unwrap()
}

/// One field of each audit line, once there are `count`.
fn audited(server: &HttpServer, count: usize, field: &str) -> Value {
    server.audit(count).iter().map(|line| line[field].clone()).collect()
}
