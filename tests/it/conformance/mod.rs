//! The official conformance suite, against fixtures that are written as intents.

use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::json;

use crate::http::listen;
use crate::support::clients::{installed, node};
use crate::support::*;

/// The suite would take an error's text for the answer of these, so the audit log is asked.
const MUST_WORK: [&str; 2] = ["test_simple_text", "test_tool_with_progress"];

#[test]
#[ignore = "needs the clients from .ci/install-clients"]
fn the_suite_passes_for_2026_07_28() {
    run_suite("2026-07-28", "test_input_required_result_multi_round");
}

#[test]
#[ignore = "needs the clients from .ci/install-clients"]
fn the_suite_passes_for_2025_11_25() {
    run_suite("2025-11-25", "test_elicitation");
}

/// The suite also fails when something that is listed as an expected failure passes.
fn run_suite(revision: &str, asking_tool: &str) {
    let polls = AtomicUsize::new(0);
    let upstream = Upstream::start(move |request| match request.path() {
        "/text" => Reply::text("Some text."),
        "/job" => Reply::json(json!({ "done": polls.fetch_add(1, Ordering::SeqCst) >= 6 })),
        "/image" => Reply::bytes("image/png", *b"\x89PNG\r\n\x1a\n"),
        "/audio" => Reply::bytes("audio/wav", *b"RIFF\xff\0\0\0WAVE"),
        "/document" => Reply::bytes("application/pdf", *b"%PDF-1.7\n\xff"),
        _ => Reply::empty(404),
    });
    let project = project(include_str!("openapi.yaml"), include_str!("intents.toml"));
    let project = project.env("FIXTURES_BASE_URL", upstream.url());
    let server = listen(&project, &[]);
    let expected = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/it/conformance/{revision}.yaml"));
    let mut suite = node(&project);
    suite.arg(installed().join("node_modules/.bin/conformance"));
    suite
        .args(["server", "--url", &server.url("/mcp"), "--requirements", revision, "--expected-failures"])
        .arg(expected);
    println!("{}", run(&mut suite).exits(0).stdout);

    let audit = server.audit(1);
    for tool in MUST_WORK.into_iter().chain([asking_tool]) {
        assert!(audit.iter().any(|line| line["tool"] == tool && line["outcome"] == "ok"), "{tool}: {audit:#?}");
    }
}
