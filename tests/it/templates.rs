//! `mcpgen templates` and `build --templates`.

use serde_json::{Value, json};

use crate::support::*;

const SPEC: &str = include_str!("../cases/emit/shop.yaml");
const INTENTS: &str = "[server]\nname = 'shop'\n[[expose]]\naccess = 'write'";

fn with_templates(files: &[(&str, &str)]) -> Project {
    let project = project(SPEC, INTENTS);
    files.iter().for_each(|(name, text)| project.write(&format!("firm/{name}"), text));
    project
}

fn build(project: &Project) -> Output {
    project.run("build", &["--out", "out", "--templates", "firm", "--json"])
}

/// The file and line of each error of a build that must fail and write nothing.
#[track_caller]
fn faults(project: &Project) -> Value {
    let report = build(project).exits(1).json();
    assert!(!project.path("out").exists());
    let errors = report["diagnostics"].as_array().unwrap().iter().filter(|it| it["severity"] == "error");
    errors.map(|error| json!([error["file"].as_str().map(|file| file.replace('\\', "/")), error["line"]])).collect()
}

#[test]
fn exported_templates_give_the_same_crate_and_are_never_overwritten() {
    let project = with_templates(&[]);
    project.run("build", &["--out", "out"]).exits(0);
    project.run_bare(&["templates", "firm"]).exits(0);
    assert_eq!(build(&project).exits(0).json()["written"], json!([]));

    project.write("firm/README.md.tera", "mine");
    project.run_bare(&["templates", "firm"]).exits(1);
    assert_eq!(project.read("firm/README.md.tera"), "mine");
}

#[test]
fn templates_override_add_copy_and_drop_files() {
    let project = with_templates(&[
        ("_header.tera", "Ours.\n\nAll of it."),
        ("README.md", "{{ as it is }}"),
        ("Dockerfile.tera", ""),
        ("docs/_row.tera", "{{ tool.name }} {{ tool.access }};"),
        (
            "docs/tools.html.tera",
            "<{% for tool in tools %}{% include 'docs/_row.tera' %}{% endfor %}{{ 'a\"' | quoted }}",
        ),
    ]);
    build(&project).exits(0);
    assert!(project.read("out/src/tools/get_order.rs").starts_with("// Ours.\n//\n// All of it.\n"));
    assert_eq!(project.read("out/README.md"), "{{ as it is }}");
    assert_eq!(project.read("out/docs/tools.html"), "<get_order read;reopen_order write;get_stock read;\"a\\\"\"\n");
    assert!(!project.path("out/Dockerfile").exists() && !project.path("out/docs/_row").exists());
}

#[test]
fn a_fault_in_a_template_has_its_line() {
    let both = json!([["firm/a.tera", 2], ["firm/b.tera", 3]]);
    for fault in ["{{ 1 + }}", "{{ server.nmae }}", "{{ 1 | shout }}", "{% include '../secret' %}"] {
        let project = with_templates(&[("a.tera", &format!("é\n{fault}")), ("b.tera", &format!("\n\n{fault}\n"))]);
        assert_eq!(faults(&project), both, "{fault}");
    }
    let looping = with_templates(&[("a.tera", "\n{% include 'a.tera' %}")]);
    assert_eq!(faults(&looping), json!([["firm/a.tera", 2]]));
    let per_tool = with_templates(&[("src/tools/_tool.rs.tera", "{{ nothing }}")]);
    assert_eq!(faults(&per_tool), json!([["firm/src/tools/_tool.rs.tera", 1]]));
}

#[cfg(unix)]
#[test]
fn no_template_reaches_outside_the_crate_or_into_the_lock() {
    for name in ["...tera", ".tera", "..\\up.tera", "mcpgen.lock.tera", ".mcpgen-work/journal"] {
        assert_eq!(faults(&with_templates(&[(name, "text")])), json!([[null, null]]), "{name}");
    }
    let project = with_templates(&[("NOTICE", "")]);
    std::os::unix::fs::symlink(project.path("intents.toml"), project.path("firm/link")).unwrap();
    assert_eq!(faults(&project), json!([[null, null]]));
}

#[test]
fn the_firms_example_renders() {
    let project = with_templates(&[]);
    project.run("build", &["--templates", concat!(env!("CARGO_MANIFEST_DIR"), "/specs/firm-templates")]).exits(0);
    let read = |path: &str| project.read(&format!("generated/shop/{path}"));
    assert!(read("src/main.rs").starts_with("// Copyright Example Consulting."));
    assert!(read("README.md").contains("- **reopen_order** (write): Reopens an order."));
    assert!(read(".github/workflows/ci.yaml").contains("${{ github.ref }}"));
    for document in read("deploy/kubernetes.yaml").split("---") {
        let document: serde_yaml::Value = serde_yaml::from_str(document).unwrap();
        assert_eq!(document["metadata"]["name"].as_str(), Some("shop-mcp"));
    }
}

#[test]
fn every_name_that_the_manual_documents_is_in_the_context() {
    let manual = include_str!("../../docs/reference/templates.md");
    let table = manual.split("## Context").nth(1).unwrap().split("\n## ").next().unwrap();
    let cells = table.lines().filter(|row| row.starts_with("| `")).filter_map(|row| row.split('|').nth(1));
    let names = Vec::from_iter(cells.flat_map(|cell| cell.split('`').skip(1).step_by(2)));
    let template = String::from_iter(names.iter().map(|name| {
        let name = name.replace("[]", "[0]");
        format!("{{% if {name} is undefined %}}{name} {{% endif %}}")
    }));
    let project = with_templates(&[("missing.tera", &format!("missing: {template}"))]);
    let tested = "[tools.one]\nresult = '1'\ntests = [{ result = 1 }]";
    project.write("intents.toml", format!("{INTENTS}\n{tested}"));
    build(&project).exits(0);
    assert!(names.len() > 20);
    assert_eq!(project.read("out/missing"), "missing:\n");
}
