//! A crate outside the checkout, with its own copy of the runtime and its own lock file.

use std::env;
use std::path::PathBuf;

use mcpgen_demo::checkout;
use serde_json::json;

use crate::handlers::{INTENTS, SPEC};
use crate::support::*;

const RESTOCK: &str = include_str!("../cases/handlers/crate/src/handlers/restock.rs");

#[test]
#[ignore = "compiles the runtime's dependencies again, for minutes"]
fn it_builds_locked_passes_the_linters_and_breaks_only_on_changes_that_concern_a_handler() {
    let project = project(SPEC, &format!("{INTENTS}\n[[expose]]\naccess = 'write'\ncatalog = true"));
    // Where a former run's dependencies are.
    let target = env::var_os("MCPGEN_STANDALONE_TARGET");
    let target = target.map_or(PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join("standalone"), PathBuf::from);
    let cargo = |arguments: &str| {
        let mut command = checkout::cargo();
        command.current_dir(project.path("out")).args(arguments.split(' '));
        let output = command.env("CARGO_TARGET_DIR", &target).env("CARGO_PROFILE_DEV_DEBUG", "false").output().unwrap();
        let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        if output.status.success() { Ok(()) } else { Err(said) }
    };
    let clippy = "clippy --locked --all-targets -- --deny warnings";
    let lean = "clippy --locked --no-default-features -- --deny warnings";
    project.run("build", &["--out", "out"]).exits(0);
    project.write("out/src/handlers/restock.rs", RESTOCK);
    for command in ["fmt --check", clippy, lean, "build --locked"] {
        cargo(command).unwrap_or_else(|said| panic!("cargo {command}:\n{said}"));
    }

    let upstream = Upstream::always(json!({ "stock": 1, "tags": [], "number": 7 }));
    let mut server = project.program(target.join("debug/depot-mcp"));
    server.arg("--allow-writes").env("DEPOT_BASE_URL", upstream.url()).env("DEPOT_KEY", "key");
    let mut client = Client::start(server, Era::Modern);
    assert_eq!(client.call("restock", json!({ "ids": ["a"] })).ok().structured["result"], json!([7]));
    client.call("survey", json!({})).error().says("not been written yet");

    let changes = [
        ("unitPrice", "price", None),
        ("at: { type: string }", "at: { type: string }\n                by: { type: string }", None),
        ("stock", "level", Some("no field `stock`")),
        ("number: { type: integer }", "number: { type: string }", Some("mismatched types")),
        ("required: [count]", "required: [count, at]", Some("missing field `at`")),
    ];
    for (old, new, error) in changes {
        assert!(SPEC.contains(old));
        project.write("openapi.yaml", SPEC.replace(old, new));
        project.run("build", &["--out", "out"]).exits(0);
        match (cargo(clippy), error) {
            (Ok(()), None) => {}
            (Err(said), Some(error)) if said.contains(error) && said.contains("restock.rs") => {}
            (compiled, _) => panic!("with {new}: {compiled:?}"),
        }
    }
}
