//! Generated crates as a user has them: on their own, with their own features and release profile.

use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;
use mcpgen_demo::checkout;
use mcpgen_demo::harness::Project;

use crate::{Bench, usage, workload};

impl Bench {
    /// A scratch project with the workload's spec and intents, and its compiled server.
    pub fn workload(&self) -> Result<(Project, PathBuf)> {
        let project = Project::new(self.compile("mcpgen")?, workload::SPEC, workload::INTENTS);
        let server = self.server(&project, "workload")?;
        Ok((project, server))
    }

    /// Generates and compiles the project's server, which is called `name`.
    pub fn server(&self, project: &Project, name: &str) -> Result<PathBuf> {
        if !self.no_compile {
            self.generate(project, name)?;
            usage::succeed(&mut self.cargo_build(name))?;
        }
        Ok(self.binary(name))
    }

    pub fn generate(&self, project: &Project, name: &str) -> Result<()> {
        usage::succeed(project.command("build", &["--force", "--out"]).arg(self.folder().join("crates").join(name)))
    }

    /// The crates share their compiled dependencies.
    pub fn cargo_build(&self, name: &str) -> Command {
        let mut cargo = checkout::cargo();
        cargo
            .args(["build", "--locked", "--profile", &self.profile])
            .current_dir(self.folder().join("crates").join(name));
        cargo.env("CARGO_TARGET_DIR", self.target()).env("CARGO_BUILD_BUILD_DIR", self.target());
        cargo
    }

    pub fn target(&self) -> PathBuf {
        self.folder().join("target")
    }

    pub fn binary(&self, name: &str) -> PathBuf {
        self.target().join(if self.profile == "dev" { "debug" } else { &self.profile }).join(format!("{name}-mcp"))
    }
}
