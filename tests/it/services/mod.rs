//! Servers against real services, which `.ci/install-services` installs. Each test starts its own from `PATH`.

mod alertmanager;
mod gitea;
mod oidc;
mod replicas;

use std::process::Command;

use mcpgen_demo::harness::{Daemon, free_port};
use reqwest::blocking::{Client, RequestBuilder};
use serde_json::Value;

use crate::support::wait_for;

/// A process that serves HTTP on loopback, and is killed on drop.
struct Service {
    _daemon: Daemon,
    url: String,
    client: Client,
}

impl Service {
    /// Returns once `ready_path` answers, with any status.
    fn start(command: Command, port: u16, ready_path: &str) -> Self {
        mcpgen_runtime::upstream::install_tls_provider();
        let client = Client::builder().no_proxy().build().unwrap();
        let service = Self { _daemon: Daemon::start(command, port), url: format!("http://127.0.0.1:{port}"), client };
        wait_for(&format!("an answer from {}", service.url), || service.get(ready_path).send().ok());
        service
    }

    fn get(&self, path: &str) -> RequestBuilder {
        self.client.get(format!("{}{path}", self.url))
    }

    fn post(&self, path: &str, body: Value) -> RequestBuilder {
        self.client
            .post(format!("{}{path}", self.url))
            .header("content-type", "application/json")
            .body(body.to_string())
    }
}

#[track_caller]
fn text_of(request: RequestBuilder) -> String {
    let response = request.send().unwrap();
    let (status, text) = (response.status(), response.text().unwrap());
    assert!(status.is_success(), "{status}: {text}");
    text
}

#[track_caller]
fn json_of(request: RequestBuilder) -> Value {
    serde_json::from_str(&text_of(request)).unwrap()
}
