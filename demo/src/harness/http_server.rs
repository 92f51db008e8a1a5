//! A server that listens for HTTP.

use std::process::{Command, ExitStatus, Stdio};

use serde_json::Value;

use super::process::Process;
use super::wait_for;

/// Kills the server when dropped.
pub struct HttpServer {
    /// For example `127.0.0.1:40123`.
    pub address: String,
    process: Process,
}

impl HttpServer {
    /// The command must have `--http`. Returns once the server says where it listens.
    #[track_caller]
    pub fn start(mut command: Command) -> HttpServer {
        let mut process = Process::spawn(command.stdin(Stdio::null()));
        let address = wait_for("the server to listen", || {
            if let Ok(Some(_)) = process.child.try_wait() {
                panic!("the server ended ({}); stderr:\n{}", process.wait(), process.stderr.text());
            }
            let stderr = process.stderr.text();
            let announced = stderr.lines().find_map(|line| line.strip_prefix("listening on http://"));
            Some(announced?.strip_suffix("/mcp")?.to_owned())
        });
        HttpServer { address, process }
    }

    pub fn url(&self, path: &str) -> String {
        format!("http://{}{path}", self.address)
    }

    pub fn process_id(&self) -> u32 {
        self.process.child.id()
    }

    pub fn stderr(&self) -> String {
        self.process.stderr.text()
    }

    #[track_caller]
    pub fn wait_for_stderr(&self, part: &str) {
        wait_for(&format!("{part:?} on stderr"), || self.stderr().contains(part).then_some(()));
    }

    /// Waits for at least `count` audit lines on stderr, and gives them all.
    #[track_caller]
    pub fn audit(&self, count: usize) -> Vec<Value> {
        self.process.audit(count)
    }

    /// Sends a signal by name, such as `TERM`.
    #[track_caller]
    pub fn signal(&self, name: &str) {
        self.process.signal(name);
    }

    #[track_caller]
    pub fn wait(&mut self) -> ExitStatus {
        self.process.wait()
    }
}
