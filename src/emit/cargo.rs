//! What Cargo needs to know of a crate: its names, its features, where the runtime is, and its lock file.

use std::path::{Path, PathBuf};

use mcpgen_runtime::plan::{Access, Plan};
use serde::Serialize;

use super::names;
use crate::diagnostic::Diagnostic;

pub const LOCK: &str = "Cargo.lock";

/// The workspace's lock as Cargo prunes it for a server named `server`; a test keeps it so. Cargo locks every feature
/// of a workspace's members, so one lock is exact for every crate.
const PRUNED_LOCK: &str = include_str!("pruned.lock");
const PLACEHOLDER: &str = "name = \"server-mcp\"\nversion = \"0.1.0\"\n";
/// No other package depends on the allocator, and the runtime has all that handlers add.
const LAST_DEPENDENCY: &str = " \"mimalloc\",\n";
const HANDLERS_DEPENDENCIES: &str = " \"schemars\",\n \"serde\",\n \"serde_json\",\n";
const SEPARATOR: &str = "\n[[package]]\n";

#[derive(Serialize)]
pub struct Cargo {
    package: String,
    library: String,
    binary: String,
    version: String,
    rust_version: &'static str,
    /// The runtime's features that the Plan cannot do without.
    features: Vec<&'static str>,
    runtime_path: Option<String>,
    #[serde(skip)]
    has_handlers: bool,
}

impl Cargo {
    pub fn new(plan: &Plan, runtime_path: Option<String>) -> Self {
        let binary = format!("{}-mcp", plan.name);
        let features = [("catalog", !plan.catalog.is_empty()), ("writes", has_writes(plan))];
        Self {
            package: binary.clone(),
            library: format!("{}_mcp", names::identifier(&plan.name, "server")),
            binary,
            version: plan.version.clone(),
            rust_version: env!("CARGO_PKG_RUST_VERSION"),
            features: features.into_iter().filter_map(|(feature, needed)| needed.then_some(feature)).collect(),
            runtime_path,
            has_handlers: plan.tools.iter().any(|tool| tool.handler.is_some()),
        }
    }

    /// In Cargo's own order, so that Cargo has nothing to rewrite.
    pub fn lock(&self) -> String {
        let own = format!("name = \"{}\"\nversion = \"{}\"\n", self.package, self.version);
        let mut lock = PRUNED_LOCK.replace("\r\n", "\n").replace(PLACEHOLDER, &own);
        if self.has_handlers {
            lock = lock.replace(LAST_DEPENDENCY, &format!("{LAST_DEPENDENCY}{HANDLERS_DEPENDENCIES}"));
        }
        let mut parts: Vec<&str> = lock.split(SEPARATOR).collect();
        parts[1..].sort_by_key(|package| package.split('"').nth(1));
        parts.join(SEPARATOR)
    }
}

pub fn has_writes(plan: &Plan) -> bool {
    plan.tools.iter().chain(&plan.catalog).any(|tool| tool.access == Access::Write)
}

/// How the manifest in `folder` names the runtime in `checkout`, which is the runtime's folder or the one above it.
/// A relative path stays relative, so that the crate and the checkout can move together.
pub fn runtime_path(checkout: &Path, folder: &Path) -> Result<String, Diagnostic> {
    let is_runtime = |path: &PathBuf| path.join("Cargo.toml").is_file() && path.join("src/plan").is_dir();
    let runtime = [checkout.into(), checkout.join("runtime")].into_iter().find(is_runtime).ok_or_else(|| {
        Diagnostic::error("runtime-not-found", format!("{} does not hold mcpgen-runtime", checkout.display()))
            .fix("give the `runtime` folder of a checkout of mcpgen, or leave out --runtime-path")
    })?;
    let relative = runtime.is_relative().then(|| pathdiff::diff_paths(real(&runtime), real(folder))).flatten();
    Ok(relative.unwrap_or(runtime).to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"))
}

/// Absolute and free of links, though its last parts may not exist yet.
fn real(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.into());
    let resolve = |base: &Path| Some(base.canonicalize().ok()?.join(path.strip_prefix(base).ok()?));
    path.ancestors().find_map(resolve).unwrap_or_else(|| path.clone())
}
