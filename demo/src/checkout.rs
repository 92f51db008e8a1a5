//! The checkout that this crate was compiled in, and its binaries.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

/// The cargo profile that this program was compiled in.
pub const PROFILE: &str = if cfg!(debug_assertions) { "dev" } else { "release" };

/// What `cargo run` and `cargo test` tell a program about its package. Some build scripts watch these, so a nested
/// cargo that inherited them would recompile dependencies.
const PACKAGE_VARIABLES: [&str; 4] = ["CARGO_BIN_", "CARGO_MANIFEST_", "CARGO_PKG_", "OUT_DIR"];

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("the workspace's folder")
}

/// The examples' names, in order.
pub fn examples() -> Result<Vec<String>> {
    let folders = fs::read_dir(root().join("specs"))?.flatten();
    let mut names: Vec<String> = folders.filter_map(|folder| folder.file_name().into_string().ok()).collect();
    names.retain(|name| root().join(example(name).0).is_file());
    names.sort();
    Ok(names)
}

/// An example's spec and intents, from the root.
pub fn example(name: &str) -> (String, String) {
    (format!("specs/{name}/{name}.yaml"), format!("specs/{name}/intents.toml"))
}

/// Brings one of the workspace's binaries up to date in a cargo profile, and gives its path.
pub fn compile(binary: &str, profile: &str) -> Result<PathBuf> {
    compile_target("--bin", binary, profile)
}

/// `kind` is cargo's flag for it, such as `--example`.
pub fn compile_target(kind: &str, binary: &str, profile: &str) -> Result<PathBuf> {
    let mut cargo = cargo();
    // `--workspace` gives dependencies the features that they have under `cargo test`, so they compile once.
    cargo.args(["build", "--workspace", kind, binary, "--profile", profile]);
    cargo.arg("--message-format=json-render-diagnostics").current_dir(root()).stderr(Stdio::inherit());
    let output = cargo.output().context("cannot run cargo")?;
    ensure!(output.status.success(), "cargo could not compile {binary}");
    let mut messages = serde_json::Deserializer::from_slice(&output.stdout).into_iter::<Value>().map_while(Result::ok);
    let path = messages.find_map(|message| message["executable"].as_str().map(PathBuf::from));
    path.with_context(|| format!("cargo named no executable for {binary}"))
}

/// The cargo that started this program.
pub fn cargo() -> Command {
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    for (name, _) in env::vars_os() {
        if PACKAGE_VARIABLES.iter().any(|prefix| name.to_string_lossy().starts_with(prefix)) {
            cargo.env_remove(name);
        }
    }
    cargo
}
