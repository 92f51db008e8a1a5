//! Both sides of a server under test: a scripted upstream, a stdio MCP client, and a project in a temporary folder.
//!
//! Everything here blocks, and panics with an explanation rather than wait for ever.

mod answer;
mod client;
mod daemon;
mod era;
#[cfg(unix)]
pub mod gitea;
mod http_server;
mod issuer;
mod process;
mod project;
mod reply;
mod request;
mod upstream;

use std::thread::sleep;
use std::time::{Duration, Instant};

pub use answer::Answer;
pub use client::{Client, Pending};
pub use daemon::{Daemon, free_port};
pub use era::{Era, Options};
pub use http_server::HttpServer;
pub use issuer::Issuer;
pub use process::{Output, run};
pub use project::Project;
pub use reply::Reply;
pub use request::Request;
pub use upstream::{ClosedPort, Upstream};

/// How long anything is waited for. Only a hang reaches it, even on a loaded machine.
const PATIENCE: Duration = Duration::from_secs(120);

/// Polls until `probe` gives a value. `what` completes "gave up waiting for …".
#[track_caller]
pub fn wait_for<T>(what: &str, mut probe: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + PATIENCE;
    loop {
        if let Some(value) = probe() {
            return value;
        }
        assert!(Instant::now() < deadline, "gave up waiting for {what}");
        sleep(Duration::from_millis(2));
    }
}
