//! Servers against real services, which `.ci/install-services` installs. Each test starts its own from `PATH`.

mod alertmanager;
mod gitea;
mod oidc;

use std::net::{Ipv4Addr, TcpListener};
use std::process::{Child, Command, Stdio};

use reqwest::blocking::{Client, RequestBuilder};
use serde_json::Value;

use crate::support::wait_for;

/// A process that serves HTTP on loopback, and is killed on drop.
struct Service {
    child: Child,
    url: String,
    client: Client,
}

impl Service {
    /// Returns once `ready_path` answers, with any status.
    fn start(mut command: Command, port: u16, ready_path: &str) -> Self {
        mcpgen_runtime::upstream::install_tls_provider();
        let client = Client::builder().no_proxy().build().unwrap();
        let program = command.get_program().to_owned();
        let child = command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn();
        let child = child.unwrap_or_else(|error| panic!("cannot start {program:?}: {error}"));
        let mut service = Self { child, url: format!("http://127.0.0.1:{port}"), client };
        wait_for(&format!("{program:?} to listen"), || {
            assert_eq!(service.child.try_wait().unwrap(), None, "{command:?} has ended");
            service.get(ready_path).send().ok()
        });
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

impl Drop for Service {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn free_port() -> u16 {
    TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).and_then(|listener| listener.local_addr()).unwrap().port()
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
