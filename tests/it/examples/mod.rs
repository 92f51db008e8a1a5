//! The examples under `specs/`, each through its compiled server and against its in-memory API.

mod contacts;
mod deploys;
mod flights;
mod official_clients;
mod staffing;
mod straying;

use std::collections::HashMap;
use std::path::PathBuf;
use std::process::Command;
use std::sync::{LazyLock, Mutex};

use mcpgen_demo::apis::{Api, Example};
use mcpgen_demo::checkout::{self, PROFILE};
use serde_json::Value;

use crate::support::*;

/// An example's API with fresh data, and what it takes to start the compiled server against it.
struct Deployment<E> {
    api: Api<E>,
    project: Project,
    binary: PathBuf,
}

impl<E: Example> Deployment<E> {
    fn start() -> Deployment<E> {
        let api = Api::<E>::start(0).unwrap();
        let project =
            api.variables().into_iter().fold(project("", ""), |project, (name, value)| project.env(&name, value));
        Deployment { api, project, binary: compiled(E::NAME) }
    }

    fn command(&self, flags: &[&str]) -> Command {
        let mut command = self.project.program(&self.binary);
        command.args(flags);
        command
    }

    fn reader(&self) -> Client {
        Client::start(self.command(&[]), Era::Legacy)
    }

    fn writer(&self, client: impl Into<Options>) -> Client {
        Client::start(self.command(&["--allow-writes"]), client)
    }

    /// A reader whose server has one variable changed.
    fn reader_with(&self, variable: &str, value: &str) -> Client {
        let mut command = self.command(&[]);
        command.env(variable, value);
        Client::start(command, Era::Legacy)
    }

    fn writes(&self) -> Vec<String> {
        self.api.requests().into_iter().filter(|request| !request.starts_with("GET ")).collect()
    }
}

/// `cargo test` builds only the binaries of packages that have integration tests, so the first test to need one does.
pub fn compiled(name: &'static str) -> PathBuf {
    static BINARIES: LazyLock<Mutex<HashMap<&str, PathBuf>>> = LazyLock::new(Mutex::default);
    let mut binaries = BINARIES.lock().unwrap();
    binaries.entry(name).or_insert_with(|| checkout::compile(&format!("{name}-mcp"), PROFILE).unwrap()).clone()
}

/// One field of each row of a result that is a list.
fn column(answer: &Answer, field: &str) -> Value {
    let rows = answer.structured["result"].as_array().unwrap_or_else(|| panic!("not a list: {}", answer.raw));
    rows.iter().map(|row| row[field].clone()).collect()
}
