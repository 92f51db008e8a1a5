//! A temporary folder with a spec and intents, and commands that run in it and see nothing of the user's own settings.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use serde_json::Value;
use tempfile::TempDir;

use super::{Client, Era, Options, Output, run};

const SPEC: &str = "openapi.yaml";
const INTENTS: &str = "intents.toml";

/// The folder is removed on drop, so keep the project for as long as its servers.
pub struct Project {
    mcpgen: PathBuf,
    folder: TempDir,
    variables: Vec<(String, String)>,
}

impl Project {
    /// Writes `openapi.yaml`, and `intents.toml` unless `intents` is empty. `mcpgen` is the generator's binary.
    pub fn new(mcpgen: impl Into<PathBuf>, spec: &str, intents: &str) -> Project {
        let folder = TempDir::new().expect("a temporary folder");
        let project = Project { mcpgen: mcpgen.into(), folder, variables: Vec::new() };
        project.write(SPEC, spec);
        if !intents.is_empty() {
            project.write(INTENTS, intents);
        }
        project
    }

    /// Sets a variable for every command.
    pub fn env(mut self, name: &str, value: impl Into<String>) -> Project {
        self.variables.push((name.to_owned(), value.into()));
        self
    }

    pub fn mcpgen(&self) -> &Path {
        &self.mcpgen
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.folder().join(relative)
    }

    pub fn write(&self, relative: &str, contents: impl AsRef<[u8]>) {
        let path = self.path(relative);
        fs::create_dir_all(path.parent().expect("a file's folder")).expect("a new folder");
        fs::write(path, contents).expect("a writable file");
    }

    #[track_caller]
    pub fn read(&self, relative: &str) -> String {
        fs::read_to_string(self.path(relative)).unwrap_or_else(|error| panic!("cannot read {relative}: {error}"))
    }

    /// Runs `mcpgen SUBCOMMAND openapi.yaml --intents intents.toml ARGUMENTS…`.
    #[track_caller]
    pub fn run(&self, subcommand: &str, arguments: &[&str]) -> Output {
        run(&mut self.command(subcommand, arguments))
    }

    /// Runs `mcpgen` with these arguments and no others.
    #[track_caller]
    pub fn run_bare(&self, arguments: &[&str]) -> Output {
        run(self.program(&self.mcpgen).args(arguments))
    }

    /// Runs `mcpgen call`.
    #[track_caller]
    pub fn call(&self, tool: &str, arguments: Value, flags: &[&str]) -> Output {
        run(self.command("call", &[tool, &arguments.to_string()]).args(flags))
    }

    /// Starts `mcpgen serve` for a legacy client without elicitation.
    #[track_caller]
    pub fn serve(&self, flags: &[&str]) -> Client {
        self.serve_to(Era::Legacy, flags)
    }

    #[track_caller]
    pub fn serve_to(&self, client: impl Into<Options>, flags: &[&str]) -> Client {
        Client::start(self.command("serve", flags), client)
    }

    /// What `run` runs, for a test that has more to set.
    pub fn command(&self, subcommand: &str, arguments: &[&str]) -> Command {
        let mut command = self.program(&self.mcpgen);
        command.args([subcommand, SPEC]);
        if self.path(INTENTS).exists() {
            command.args(["--intents", INTENTS]);
        }
        command.args(arguments);
        command
    }

    /// Any program, such as a compiled server. Its home is `home` in the folder, so the default store is there too.
    pub fn program(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.folder()).env_clear().envs(env::var_os("PATH").map(|path| ("PATH", path)));
        command.env("HOME", self.path("home")).env("NO_COLOR", "1").envs(self.variables.iter().cloned());
        command
    }
}
