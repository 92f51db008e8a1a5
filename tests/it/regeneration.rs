//! What a second `build` does to a crate, and to the work of the people who keep it.

use std::collections::BTreeMap;
use std::fs;
use std::time::SystemTime;

use serde_json::{Value, json};

use crate::support::*;

const SPEC: &str = include_str!("../cases/emit/shop.yaml");
const TOOL: &str = "out/src/tools/order.rs";
const STOCK: &str = "[tools.stock]\ndescription = 'The stock.'\ncall = 'getStock'\n";

fn intents(version: &str, description: &str, more: &str) -> String {
    format!(
        "[server]\nname = 'shop'\nversion = '{version}'\n[tools.order]\ndescription = '{description}'\ncall = 'getOrder'\n{more}"
    )
}

/// A project with the tools `order` and `stock`, built into `out`.
fn built() -> Project {
    let project = project(SPEC, &intents("0.1.0", "An order.", STOCK));
    build(&project, &[]).exits(0);
    project
}

fn build(project: &Project, flags: &[&str]) -> Output {
    project.run("build", &[&["--out", "out", "--json"], flags].concat())
}

/// Builds, expecting a refusal that leaves every file alone, and gives its code.
#[track_caller]
fn refusal(project: &Project, flags: &[&str]) -> Value {
    let before = (contents(project), times(project));
    let report = build(project, flags).exits(1).json();
    assert!(before == (contents(project), times(project)), "a build that failed changed the folder");
    let mut diagnostics = report["diagnostics"].as_array().unwrap().iter();
    diagnostics.find(|diagnostic| diagnostic["severity"] == "error").unwrap()["code"].clone()
}

fn tree<T>(project: &Project, of: impl Fn(&walkdir::DirEntry) -> Option<T>) -> BTreeMap<String, Option<T>> {
    let out = project.path("out");
    let entries = walkdir::WalkDir::new(&out).into_iter().flatten();
    entries.map(|entry| (entry.path().strip_prefix(&out).unwrap().display().to_string(), of(&entry))).collect()
}

fn contents(project: &Project) -> BTreeMap<String, Option<Vec<u8>>> {
    tree(project, |entry| fs::read(entry.path()).ok())
}

fn times(project: &Project) -> BTreeMap<String, Option<SystemTime>> {
    tree(project, |entry| entry.path().symlink_metadata().ok().filter(fs::Metadata::is_file)?.modified().ok())
}

#[test]
fn the_same_inputs_give_the_same_bytes_whatever_the_folder() {
    let (here, there) = (built(), project("", ""));
    let path = |name| here.path(name).display().to_string();
    there.run_bare(&["build", &path("openapi.yaml"), "--intents", &path("intents.toml"), "--out", "out"]).exits(0);
    assert!(contents(&here) == contents(&there));
}

#[test]
fn only_files_that_change_are_touched() {
    let project = built();
    let before = times(&project);
    assert_eq!(build(&project, &[]).exits(0).json()["written"], json!([]));
    build(&project, &["--check"]).exits(0);
    project.write("intents.toml", intents("0.1.0", "One order.", STOCK));
    assert_eq!(refusal(&project, &["--check"]), "stale-crate");

    build(&project, &[]).exits(0);
    let touched = times(&project).into_iter().filter(|(path, time)| before[path] != *time).map(|(path, _)| path);
    assert_eq!(Vec::from_iter(touched), ["README.md", "mcpgen.lock", "src/tools/order.rs"]);
}

#[test]
fn a_check_or_a_faulty_input_creates_no_folder() {
    let project = project(SPEC, &intents("0.1.0", "An order.", ""));
    assert_eq!(refusal(&project, &["--check"]), "stale-crate");
    project.write("intents.toml", intents("0.1.0", "An order.", "reslut = '.'"));
    refusal(&project, &[]);
    assert!(!project.path("out").exists());
}

#[test]
fn an_edited_file_is_replaced_only_by_force() {
    let project = built();
    let fresh = contents(&project);
    project.write(TOOL, "// mine");
    assert_eq!(refusal(&project, &[]), "edited-file");
    assert_eq!(refusal(&project, &["--check"]), "edited-file");
    fs::remove_file(project.path("out/README.md")).unwrap();
    build(&project, &["--force"]).exits(0);
    assert!(contents(&project) == fresh);
}

#[test]
fn a_crlf_checkout_is_neither_edited_nor_stale() {
    let project = built();
    for (path, bytes) in contents(&project) {
        if let Some(bytes) = bytes {
            project.write(&format!("out/{path}"), String::from_utf8(bytes).unwrap().replace('\n', "\r\n"));
        }
    }
    build(&project, &["--check"]).exits(0);
    project.write("intents.toml", intents("0.1.0", "One order.", ""));
    build(&project, &[]).exits(0);
    assert!(project.read(TOOL).contains("One order."));
}

#[test]
fn stale_files_go_and_the_users_stay() {
    let project = built();
    project.write("out/src/tools/notes.txt", "mine");
    project.write("out/src/tools/stock.rs", "// edited");
    project.write("intents.toml", intents("0.1.0", "An order.", ""));
    assert_eq!(refusal(&project, &[]), "edited-file");
    build(&project, &["--force"]).exits(0);
    assert_eq!(contents(&project).keys().find(|path| path.contains("stock")), None);
    assert_eq!(project.read("out/src/tools/notes.txt"), "mine");
}

#[test]
fn a_file_that_mcpgen_did_not_write_is_never_replaced() {
    let project = project(SPEC, "");
    project.write("out/README.md", "mine");
    assert_eq!(refusal(&project, &[]), "file-in-the-way");
    assert_eq!(refusal(&project, &["--force"]), "file-in-the-way");
}

#[test]
fn cargo_may_update_its_lock() {
    let project = built();
    project.write("out/Cargo.lock", "# updated");
    project.write("intents.toml", intents("0.1.0", "One order.", ""));
    build(&project, &[]).exits(0);
    assert_eq!(project.read("out/Cargo.lock"), "# updated");
    project.write("intents.toml", intents("0.2.0", "One order.", ""));
    assert_eq!(refusal(&project, &[]), "edited-file");
}

#[test]
fn a_damaged_newer_or_lost_lock_takes_force() {
    for (lock, code) in [
        (Some("<<<<<<< HEAD"), "unreadable-lock"),
        (Some(r#"{"format": 2}"#), "unreadable-lock"),
        (None, "edited-file"),
    ] {
        let project = built();
        fs::remove_file(project.path("out/mcpgen.lock")).unwrap();
        lock.inspect(|text| project.write("out/mcpgen.lock", text));
        project.write("intents.toml", intents("0.1.0", "One order.", STOCK));
        assert_eq!(refusal(&project, &[]), code);
        build(&project, &["--force"]).exits(0);
        build(&project, &["--check"]).exits(0);
    }
}

#[test]
fn a_lock_cannot_name_a_file_outside_the_crate() {
    let project = built();
    let mut lock: Value = serde_json::from_str(&project.read("out/mcpgen.lock")).unwrap();
    project.write("neighbour", project.read(TOOL));
    for path in ["../neighbour".into(), project.path("neighbour").display().to_string()] {
        lock["files"][path] = lock["files"]["src/tools/order.rs"].clone();
    }
    project.write("out/mcpgen.lock", lock.to_string());
    build(&project, &["--force"]).exits(0);
    assert!(project.path("neighbour").exists());
}

#[cfg(unix)]
#[test]
fn nothing_is_written_through_a_link() {
    let project = built();
    project.write("elsewhere/file", "mine");
    fs::remove_file(project.path(TOOL)).unwrap();
    std::os::unix::fs::symlink(project.path("elsewhere/file"), project.path(TOOL)).unwrap();
    assert_eq!(refusal(&project, &[]), "edited-file");
    build(&project, &["--force"]).exits(0);

    fs::remove_dir_all(project.path("out/src/tools")).unwrap();
    std::os::unix::fs::symlink(project.path("elsewhere"), project.path("out/src/tools")).unwrap();
    assert_eq!(refusal(&project, &["--force"]), "file-in-the-way");
    assert_eq!(fs::read_dir(project.path("elsewhere")).unwrap().count(), 1);
    assert_eq!(project.read("elsewhere/file"), "mine");
}

#[test]
fn a_killed_build_is_mended_by_the_next_even_with_other_intents() {
    let project = built();
    let fresh = contents(&project);
    let tools = (0..150).map(|number| STOCK.replace("tools.stock", &format!("tools.stock_{number}")));
    project.write("intents.toml", intents("0.1.0", "Killed.", &String::from_iter(tools)));
    let mut command = project.command("build", &["--out", "out"]);
    let mut child = command.stdout(std::process::Stdio::null()).stderr(std::process::Stdio::null()).spawn().unwrap();
    while !project.path("out/src/tools/stock_0.rs").exists() && child.try_wait().unwrap().is_none() {}
    child.kill().unwrap();
    child.wait().unwrap();
    assert!(project.read(TOOL).contains("Killed."));

    project.write("intents.toml", intents("0.1.0", "An order.", STOCK));
    build(&project, &[]).exits(0);
    assert!(contents(&project) == fresh);
}

#[test]
fn from_1_0_on_a_breaking_change_needs_a_new_major_version() {
    let project = project(SPEC, "");
    let change = |version, tools| project.write("intents.toml", intents(version, "An order.", tools));
    let allowed = [("0.1.0", STOCK), ("0.1.0", ""), ("1.0.0-rc.1", STOCK), ("1.0.0", ""), ("1.0.0", STOCK)];
    for (version, tools) in allowed {
        change(version, tools);
        build(&project, &[]).exits(0);
    }
    for version in ["1.0.0", "1.9.0", "0.9.0"] {
        change(version, "");
        assert_eq!(refusal(&project, &["--force"]), "breaking-change");
    }
    project.write("generated/shop/mcpgen.lock", project.read("out/mcpgen.lock"));
    assert!(project.run("check", &[]).exits(1).stderr.contains("stock: the tool is gone"));
    change("2.0.0", "");
    build(&project, &[]).exits(0);
}
