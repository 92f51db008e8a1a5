//! Tools that are written in Rust, through the compiled crate of `tests/cases/handlers`.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use mcpgen_runtime::schema::Validator;
use serde_json::{Value, json};

use crate::examples::compiled;
use crate::support::*;

pub const SPEC: &str = include_str!("../cases/handlers/openapi.yaml");
pub const INTENTS: &str = include_str!("../cases/handlers/intents.toml");
const KEY: &str = "a-secret-of-the-depot";

fn depot(upstream: &Upstream) -> Project {
    project(SPEC, INTENTS).env("DEPOT_BASE_URL", upstream.url()).env("DEPOT_KEY", KEY)
}

fn start(project: &Project) -> Client {
    let mut command = project.program(compiled("depot"));
    command.arg("--allow-writes");
    Client::start(command, Era::Legacy)
}

fn part(stock: impl Into<Value>) -> Value {
    json!({ "stock": stock.into(), "tags": null })
}

/// A depot whose parts have one more in stock each time that they are read, and whose orders `order` answers.
fn changing(order: impl Fn(&str) -> Option<Reply> + Send + Sync + 'static) -> Upstream {
    let (reads, orders) = (Mutex::new(Vec::new()), AtomicUsize::new(1));
    Upstream::start(move |request| match request.path().strip_prefix("/orders/") {
        Some(id) => {
            order(id).unwrap_or_else(|| Reply::json(json!({ "number": orders.fetch_add(1, Ordering::SeqCst) })))
        }
        None => {
            let mut reads = reads.lock().unwrap();
            reads.push(request.line());
            Reply::json(part(reads.iter().filter(|line| **line == request.line()).count()))
        }
    })
}

/// Each order that was sent, as `ID COUNT`.
fn orders(upstream: &Upstream) -> Vec<String> {
    let posts = upstream.requests().into_iter().filter(|request| request.method == "POST");
    posts.map(|request| format!("{} {}", &request.path()["/orders/".len()..], request.json()["count"])).collect()
}

#[test]
fn a_handler_reads_pages_files_and_refusals_and_its_answer_fits_its_schema() {
    let upstream = Upstream::start(|request| match (request.path(), request.query("page").as_deref()) {
        ("/parts", Some("1")) => Reply::json(json!({ "items": [{
            "stock": 2.0, "tags": [KEY], "type": "new kind", "unitPrice": 0.5, "unit_price": "50c", "unknown": 1,
            "replacedBy": part(1), "source": { "plant": 4 },
        }]})),
        ("/parts", Some("2")) => Reply::json(json!({ "items": [part(1_u64 << 60)] })),
        ("/parts", _) => Reply::json(json!({ "items": [] })),
        ("/parts/a/photo", _) => Reply::bytes("image/png", *b"\x89PNG"),
        _ => Reply::empty(404),
    });
    let project = depot(&upstream);
    let mut client = start(&project);
    let mut answer = client.call("survey", json!({ "kind": "3/8", "photo": "a", "spare": 1 })).ok().structured;
    let first = json!({
        "stock": 2, "tags": ["[redacted]"], "type": "new kind", "unitPrice": 0.5, "unit_price": "50c",
        "replacedBy": { "stock": 1, "tags": [] }, "source": { "plant": 4 },
    });
    let photo = json!({ "media_type": "image/png", "content_base64": "iVBORw==" });
    assert_eq!(answer, json!({ "stock": "1152921504606846979", "first": first, "photo": photo }));
    assert_eq!(upstream.take_requests()[0].query("kind").as_deref(), Some("3/8"));

    let schema = &client.tools()[0]["outputSchema"];
    assert_eq!(schema["properties"]["stock"]["description"], "Of all parts together.");
    let validator = Validator::new(schema, &json!({})).unwrap();
    assert_eq!(validator.check(&mut answer), Ok(()));
    assert!(validator.check(&mut json!({ "stock": true })).is_err());

    client.call("survey", json!({ "photo": "b" })).ok().says("It has no photo.");
    assert_eq!(upstream.take_requests()[0].query("kind"), None);
    client.call("survey", json!({ "kind": "nail" })).error().says("wing-nut");
    client.call("survey", json!({ "photo": ".." })).error();
    assert!(upstream.lines().iter().all(|line| line.starts_with("GET /parts?")), "{:?}", upstream.lines());
}

#[test]
fn failures_are_prose_and_values_are_checked_before_they_are_sent() {
    let upstream = Upstream::start(|request| match request.path() {
        "/parts/strays" => Reply::json(part("many")),
        "/parts/full" => Reply::json(part(10)),
        _ => Reply::empty(404),
    });
    let project = depot(&upstream);
    let mut client = start(&project);
    let mut restock = |id| client.call("restock", json!({ "ids": [id] })).error().says("Nothing was changed");
    restock("strays").says("getPart does not match the API's spec: at `stock`");
    restock("full").says("order was not called");
    restock("gone").says("There is no such part.");
    assert_eq!(orders(&upstream), [""; 0]);
}

#[test]
fn a_retry_resumes_with_the_old_reads_refusals_and_time() {
    let is_first = Arc::new(AtomicBool::new(true));
    let flag = is_first.clone();
    let upstream = changing(move |id| match (id, flag.load(Ordering::SeqCst)) {
        ("b", true) => Some(Reply::empty(409)),
        ("d", true) => Some(Reply::empty(403)),
        _ => None,
    });
    let project = depot(&upstream);
    let arguments = json!({ "ids": ["a", "b", "c", "d"] });
    start(&project).call("restock", arguments.clone()).error().says("These writes were done").says("not permitted");
    is_first.store(false, Ordering::SeqCst);

    let mut client = start(&project);
    assert_eq!(client.call("restock", arguments.clone()).ok().says("HTTP 409").structured["result"], json!([1, 2, 3]));
    client.call("restock", arguments).error().says("already succeeded");
    assert_eq!(orders(&upstream), ["a 9", "b 9", "c 9", "d 9", "d 9"]);
    assert_eq!(upstream.requests().len(), 4 + 5);
}

#[test]
fn a_write_of_unknown_outcome_cannot_be_caught_and_is_never_resent() {
    let upstream = changing(|id| match id {
        "fails" => Some(Reply::empty(500)),
        "hangs" => Some(Reply::hang()),
        _ => None,
    });
    let project = depot(&upstream);
    let mut doomed = start(&project);
    doomed.begin("restock", json!({ "ids": ["a", "hangs", "c"] }));
    upstream.wait_for_requests(3 + 2);
    doomed.kill();

    let mut client = start(&project);
    for id in ["hangs", "fails", "fails"] {
        client.call("restock", json!({ "ids": ["a", id, "c"] })).error().says("may have happened");
    }
    assert_eq!(orders(&upstream), ["a 9", "hangs 9", "a 8", "fails 9"]);
}

#[test]
fn a_handler_that_comes_to_other_writes_is_not_resumed() {
    let upstream = changing(|id| (id == "b").then(|| Reply::empty(403)));
    let project = depot(&upstream);
    let mut client = start(&project);
    let mut restock = || client.call("restock", json!({ "ids": ["a", "b"], "quirk": "reads_the_clock" })).error();
    restock().says("not permitted");
    restock().says("cannot be resumed").says("These writes were done");
    assert_eq!(orders(&upstream), ["a 9", "b 9"]);
}

#[test]
fn a_faulty_handler_fails_its_call_alone_and_its_writes_are_listed() {
    let upstream = changing(|_| None);
    let project = depot(&upstream);
    let mut client = start(&project);
    for (quirk, fault) in [("panics", "panicked"), ("asks_late", "after its first write")] {
        let answer = client.call("restock", json!({ "ids": ["a", "b"], "quirk": quirk }));
        answer.error().says(fault).says("- order: HTTP 200");
    }
    assert_eq!(orders(&upstream), ["a 9", "a 8"]);
}

#[test]
fn a_yes_covers_only_the_question_that_was_asked() {
    let stock = Arc::new(AtomicUsize::new(4));
    let level = stock.clone();
    let upstream = Upstream::start(move |request| match request.method.as_str() {
        "GET" => Reply::json(part(level.load(Ordering::SeqCst))),
        _ => Reply::json(json!({ "number": 1 })),
    });
    let project = depot(&upstream);
    let mut client = start(&project);
    let mut arguments = json!({ "ids": ["a", "b"], "quirk": "asks" });
    for question in ["Order 12 pieces?", "Order 2 pieces?"] {
        arguments["confirm_token"] =
            client.call("restock", arguments.clone()).error().says(question).confirm_token().into();
        stock.store(9, Ordering::SeqCst);
    }
    assert_eq!(orders(&upstream), [""; 0]);
    client.call("restock", arguments).ok();
    assert_eq!(orders(&upstream), ["a 1", "b 1"]);
}

#[test]
fn a_question_that_follows_a_refused_write_is_asked_too() {
    let upstream = Upstream::start(|request| match request.path() {
        "/orders/a" => Reply::empty(409),
        "/orders/b" => Reply::json(json!({ "number": 1 })),
        _ => Reply::json(part(4)),
    });
    let project = depot(&upstream);
    let mut client = start(&project);
    let mut arguments = json!({ "ids": ["a", "b"], "quirk": "asks" });
    for question in ["needed: Order 12 pieces?", "needed: Go on without the first?"] {
        arguments["confirm_token"] =
            client.call("restock", arguments.clone()).error().says(question).confirm_token().into();
    }
    assert_eq!(orders(&upstream), ["a 6"]);
    client.call("restock", arguments).ok();
    assert_eq!(orders(&upstream), ["a 6", "a 6", "b 6"]);
}

#[test]
fn a_write_that_follows_a_refusal_has_its_own_upstream_key_and_keeps_it() {
    let lost = [Reply::dropped(), Reply::dropped(), Reply::dropped()];
    let upstream =
        Upstream::in_turn([Reply::empty(409)].into_iter().chain(lost).chain([Reply::empty(204)]).collect::<Vec<_>>());
    let project = depot(&upstream);
    let mut client = start(&project);
    let mut arguments = json!({ "id": "a", "shelf": "full" });
    arguments["confirm_token"] = client.call("retire", arguments.clone()).error().confirm_token().into();
    client.call("retire", arguments.clone()).error().says("safe to make the same call again");
    client.call("retire", arguments).ok();
    let edits = upstream.requests().into_iter().filter(|request| request.method == "PATCH");
    let mut edits =
        Vec::from_iter(edits.map(|edit| (edit.body.clone(), edit.header("idempotency-key").unwrap().to_owned())));
    assert_eq!(edits.len(), 5);
    edits.dedup();
    assert!(edits.len() == 2 && edits[0].1 != edits[1].1, "{edits:?}");
}

#[test]
fn a_delete_asks_first_and_null_differs_from_absent() {
    let upstream = Upstream::start(|_| Reply::empty(204));
    let project = depot(&upstream);
    let mut client = start(&project);
    for (mut arguments, body) in
        [(json!({ "id": "a" }), ""), (json!({ "id": "a", "shelf": null }), r#"{"shelf":null}"#)]
    {
        let asked = client.call("retire", arguments.clone()).error().says("- PATCH /parts/a\n").says("perhaps DELETE");
        assert_eq!(upstream.lines(), [""; 0]);
        arguments["confirm_token"] = asked.confirm_token().into();
        client.call("retire", arguments).ok().says("Done.");
        assert_eq!(upstream.lines(), ["PATCH /parts/a", "DELETE /parts/a"]);
        assert_eq!(upstream.take_requests()[0].text(), body);
    }
}

#[test]
fn serve_says_that_a_handler_needs_the_compiled_crate() {
    let project = project(SPEC, INTENTS);
    let mut client = project.serve(&[]);
    let said = "survey has a Rust handler, so it runs only in the compiled crate";
    client.call("survey", json!({})).error().says(said);
    wait_for("the warning", || client.stderr().contains(said).then_some(()));
}

#[test]
fn a_handlers_file_and_its_dependencies_outlive_every_build() {
    let project = project(SPEC, INTENTS);
    let build = |flags: &[&str]| project.run("build", &[&["--out", "out"], flags].concat());
    assert!(build(&[]).exits(0).stdout.contains("Yours to write: out/src/handlers/survey.rs"));
    let (handler, lock) = ("out/src/handlers/survey.rs", "out/Cargo.lock");
    project.write(handler, "// Mine.\n");
    project.write(lock, "# Cargo's.\n");
    let additions = ["# For diffs.\nsimilar = \"3\"\n", "\n[dev-dependencies]\nfastrand = \"2\"\n"];
    let manifest = project.read("out/Cargo.toml").replace("schemars", &format!("{}schemars", additions[0]));
    project.write("out/Cargo.toml", (manifest + additions[1]).replace('\n', "\r\n"));
    build(&["--check"]).exits(0);

    let without_handlers = "[server]\nname = 'depot'\nversion = '0.3.0'\n[[expose]]";
    let newer = INTENTS.replace("[server]", "[server]\nversion = '0.2.0'");
    for (intents, flags) in [(&*newer, &[][..]), (without_handlers, &[]), (INTENTS, &["--force"])] {
        project.write("intents.toml", intents);
        build(flags).exits(0);
        build(&["--check"]).exits(0);
        let manifest = project.read("out/Cargo.toml");
        assert!(additions.iter().all(|addition| manifest.contains(addition)), "{manifest}");
        assert_eq!(manifest.contains("schemars"), intents != without_handlers);
        assert_eq!([project.read(handler), project.read(lock)], ["// Mine.\n", "# Cargo's.\n"]);
    }
    project.write("out/Cargo.toml", project.read("out/Cargo.toml").replace("schemars = \"1\"", "schemars = \"1.1\""));
    assert!(build(&[]).exits(1).stderr.contains("was edited"));
}
