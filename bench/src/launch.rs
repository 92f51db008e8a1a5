//! Starts a server under the driver.

use std::fs::File;
use std::process::Command;

use anyhow::Result;
use mcpgen_demo::harness::{Era, Project, free_port};

use crate::driver::Driver;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Transport {
    Stdio,
    Http,
}

impl Transport {
    pub fn label(self) -> &'static str {
        match self {
            Self::Stdio => "stdio",
            Self::Http => "HTTP",
        }
    }

    pub fn port(self) -> Option<u16> {
        (self == Self::Http).then(free_port)
    }
}

/// One of ours, with every default but the rate limit.
pub fn ours(project: &Project, mut command: Command, transport: Transport, era: Era) -> Result<Driver> {
    let port = transport.port();
    command
        .args(["--rate", "off"])
        .args(port.iter().flat_map(|port| ["--http".to_owned(), format!("127.0.0.1:{port}")]));
    any(project, command, port, era)
}

/// Its standard error, which for ours is the audit log, goes to a file.
pub fn any(project: &Project, mut command: Command, port: Option<u16>, era: Era) -> Result<Driver> {
    Driver::start(command.stderr(File::create(project.path("stderr.log"))?), port, era)
}
