//! The committed crates, and what every crate carries so that it builds anywhere.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use expect_test::expect_file;
use mcpgen::project::{self, Inputs};
use mcpgen_runtime::plan::Plan;

use crate::support::*;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const SPEC: &str = include_str!("../cases/emit/shop.yaml");

struct Committed {
    spec: String,
    intents: String,
    out: String,
    plan: fn() -> Plan,
}

fn committed() -> Vec<Committed> {
    let example = |name: &str, plan| Committed {
        spec: format!("specs/{name}/{name}.yaml"),
        intents: format!("specs/{name}/intents.toml"),
        out: format!("generated/{name}"),
        plan,
    };
    let case = |folder: &str, plan| Committed {
        spec: format!("tests/cases/{folder}/openapi.yaml"),
        intents: format!("tests/cases/{folder}/intents.toml"),
        out: format!("tests/cases/{folder}/crate"),
        plan,
    };
    vec![
        example("contacts", contacts_mcp::plan),
        example("deploys", deploys_mcp::plan),
        example("flights", flights_mcp::plan),
        example("staffing", staffing_mcp::plan),
        case("emit/every_key", every_key_mcp::plan),
        case("handlers", depot_mcp::plan),
    ]
}

/// What is refreshed reaches the binaries only with the next run.
fn is_refreshing() -> bool {
    env::var_os("UPDATE_EXPECT").is_some()
}

fn in_root(path: impl AsRef<Path>) -> PathBuf {
    Path::new(ROOT).join(path)
}

fn cargo(folder: &Path, arguments: &[&str]) {
    let output = Command::new(env!("CARGO")).current_dir(folder).args(arguments).output().unwrap();
    let said = [output.stdout, output.stderr].concat();
    assert!(output.status.success(), "cargo {arguments:?}:\n{}", String::from_utf8_lossy(&said));
}

/// Resolves the crate's dependencies, which brings its lock up to date unless `--locked` forbids that.
fn resolve(folder: &Path, flags: &[&str]) {
    cargo(folder, &[&["metadata", "--format-version=1", "--offline", "--filter-platform=host-tuple"], flags].concat());
}

#[test]
fn every_example_has_a_crate() {
    let known = BTreeSet::from_iter(committed().into_iter().map(|it| it.out));
    for name in mcpgen_demo::checkout::examples().unwrap() {
        assert!(known.contains(&format!("generated/{name}")), "{name} has no committed crate");
    }
}

#[test]
fn committed_crates_are_fresh() {
    let mode = if is_refreshing() { "--force" } else { "--check" };
    for Committed { spec, intents, out, .. } in committed() {
        let mut command = Command::new(env!("CARGO_BIN_EXE_mcpgen"));
        command.current_dir(ROOT).args(["build", &spec, "--intents", &intents, "--runtime-path", "runtime"]);
        let output = command.args(["--out", &out, mode]).output().unwrap();
        assert!(output.status.success(), "{}UPDATE_EXPECT=1 refreshes it.", String::from_utf8_lossy(&output.stderr));
    }
}

#[test]
fn a_crate_states_the_plan_that_was_bound() {
    if is_refreshing() {
        return;
    }
    for Committed { spec, intents, plan, .. } in committed() {
        let spec = in_root(spec).display().to_string();
        let bound = project::load(&Inputs { spec, intents: Some(in_root(intents)), allowed_origins: Vec::new() }).plan;
        // Unlike `==`, the debug form also shows the order of JSON keys.
        assert_eq!(format!("{:#?}", plan()), format!("{:#?}", bound.unwrap()));
    }
}

#[test]
fn the_carried_lock_is_the_workspaces_own() {
    let project = project(SPEC, "[server]\nname = 'server'\nversion = '0.1.0'\n[[expose]]");
    project.run("build", &["--out", "out"]).exits(0);
    project.write("out/Cargo.lock", fs::read(in_root("Cargo.lock")).unwrap());
    resolve(&project.path("out"), &[]);
    expect_file!["../../src/emit/pruned.lock"].assert_eq(&project.read("out/Cargo.lock"));
}

#[test]
fn cargo_accepts_a_crate_as_it_is_even_inside_another_workspace() {
    if is_refreshing() {
        return;
    }
    let long = "long".repeat(15);
    for (name, expose) in [
        ("a_shop", "[tools.own]\nhandler = 'rust'"),
        ("zoo", "access = 'write'\ncatalog = true"),
        (&long, "access = 'write'"),
    ] {
        let project =
            project(SPEC, &format!("[server]\nname = '{name}'\nversion = '2.0.0-rc.1'\n[[expose]]\n{expose}"));
        project.write("Cargo.toml", "[workspace]\n");
        project.run("build", &["--out", "out"]).exits(0);
        let (out, lock) = (project.path("out"), project.read("out/Cargo.lock"));
        resolve(&out, &["--locked"]);
        resolve(&out, &[]);
        assert_eq!(project.read("out/Cargo.lock"), lock);
    }
}

#[test]
fn a_crate_carries_the_whole_runtime_and_is_formatted() {
    let project = project(SPEC, "");
    project.run("build", &["--out", "out"]).exits(0);
    for entry in walkdir::WalkDir::new(in_root("runtime/src")) {
        let path = entry.unwrap().into_path();
        let copy = project.path("out").join(path.strip_prefix(ROOT).unwrap());
        assert_eq!(fs::read(&copy).ok(), fs::read(&path).ok(), "{}", path.display());
    }
    assert!(project.read("out/runtime/LICENSE-MIT").contains("Permission"));
    cargo(&project.path("out"), &["fmt", "--check"]);
}

#[test]
fn a_crate_turns_on_only_the_features_that_it_needs() {
    let dependency = |expose: &str| {
        let project = project(SPEC, &format!("[server]\nname = 'shop'\n[[expose]]\n{expose}"));
        project.run("build", &[]).exits(0);
        let manifest: toml::Table = project.read("generated/shop/Cargo.toml").parse().unwrap();
        manifest["dependencies"]["mcpgen-runtime"].get("features").map(ToString::to_string).unwrap_or_default()
    };
    assert_eq!(dependency(""), "");
    assert_eq!(dependency("access = 'write'"), r#"["writes"]"#);
    assert_eq!(dependency("catalog = true"), r#"["catalog"]"#);
}
