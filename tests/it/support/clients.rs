//! What `.ci/install-clients` installs.

use std::env;
use std::path::{self, PathBuf};
use std::process::Command;

use super::Project;

pub fn node(project: &Project) -> Command {
    project.program(installed().join("node/bin/node"))
}

pub fn installed() -> PathBuf {
    let folder = env::var_os("MCPGEN_CLIENTS").expect("run .ci/install-clients FOLDER, then set MCPGEN_CLIENTS=FOLDER");
    path::absolute(folder).unwrap()
}
