//! The helpdesk pack gives the same tools over two APIs of different shapes.

use serde_json::{Value, json};

use crate::support::*;

const HELPDESK: &str = include_str!("../../specs/packs/helpdesk.toml");
const DESKLINE: &str = include_str!("../../specs/packs/deskline/intents.toml");

fn fitted(spec: &str, intents: &str, variable: &str, upstream: &Upstream) -> Project {
    let project = project(spec, &intents.replace("../helpdesk.toml", "helpdesk.toml")).env(variable, upstream.url());
    project.write("helpdesk.toml", HELPDESK);
    assert_eq!(project.run("check", &["--json"]).exits(0).json()["diagnostics"], json!([]));
    project
}

fn ids(triage: &Value) -> Value {
    triage["next"].as_array().unwrap().iter().map(|ticket| ticket["id"].clone()).collect()
}

#[test]
fn the_pack_fits_flat_records_in_numbered_pages() {
    let upstream = Upstream::start(|request| {
        let ticket = |id: u8, priority: &str, status: &str| json!({ "id": id, "subject": "Printer", "status": status, "priority": priority, "created_at": format!("2026-01-0{id}") });
        Reply::json(match (request.path(), request.query("page").as_deref()) {
            ("/tickets", Some("1")) => json!([ticket(1, "low", "open"), ticket(3, "urgent", "open")]),
            ("/tickets", Some("2")) => json!([ticket(2, "urgent", "open")]),
            ("/tickets", _) => json!([]),
            ("/tickets/2", _) => ticket(2, "urgent", "open"),
            _ => ticket(4, "low", "closed"),
        })
    });
    let spec = include_str!("../../specs/packs/deskline/deskline.yaml");
    let project = fitted(spec, DESKLINE, "DESKLINE_BASE_URL", &upstream);
    let mut client = project.serve(&["--allow-writes"]);

    let triage = client.call("triage", json!({ "limit": 2 })).ok().structured;
    assert_eq!((&triage["open"], ids(&triage)), (&json!(3), json!([2, 3])));

    upstream.take_requests();
    client.call("close_ticket", json!({ "id": "CB-2", "reason": "Fixed" })).error().says("integer");
    client.call("close_ticket", json!({ "id": 4, "reason": "Fixed" })).error().says("already closed");
    client.call("close_ticket", json!({ "id": 2, "reason": "Fixed" })).ok().says("Printer");
    assert_eq!(upstream.lines(), ["GET /tickets/4", "GET /tickets/2", "PATCH /tickets/2"]);
    assert_eq!(upstream.requests()[2].json(), json!({ "status": "closed", "note": "Fixed" }));
}

#[test]
fn the_pack_fits_nested_records_behind_a_search_with_cursors() {
    let upstream = Upstream::start(|request| {
        let case = |key: &str, severity: &str| json!({ "key": key, "fields": { "title": "Printer", "severity": severity, "reportedAt": "2026-01-01", "resolved": false } });
        match request.path() {
            "/cases/search" if request.json()["pageToken"] == "more" => {
                Reply::json(json!({ "cases": [case("CB-2", "S1")] }))
            }
            "/cases/search" => Reply::json(json!({ "cases": [case("CB-1", "S3")], "nextPageToken": "more" })),
            "/cases/CB-2" => Reply::json(case("CB-2", "S1")),
            "/cases/CB-2/resolution" => Reply::empty(204),
            _ => Reply::empty(404),
        }
    });
    let spec = include_str!("../../specs/packs/casebook/casebook.yaml");
    let intents = include_str!("../../specs/packs/casebook/intents.toml");
    let project = fitted(spec, intents, "CASEBOOK_BASE_URL", &upstream);
    let mut client = project.serve(&["--allow-writes"]);

    assert_eq!(ids(&client.call("triage", json!({})).ok().structured), json!(["CB-2", "CB-1"]));

    upstream.take_requests();
    client.call("close_ticket", json!({ "id": "CB-9", "reason": "Fixed" })).error().says("no ticket CB-9");
    client.call("close_ticket", json!({ "id": "CB-2", "reason": "Fixed" })).ok().says("Printer");
    assert_eq!(upstream.lines(), ["GET /cases/CB-9", "GET /cases/CB-2", "POST /cases/CB-2/resolution"]);
    assert_eq!(upstream.requests()[2].json(), json!({ "comment": { "text": "Fixed" } }));
}

#[test]
fn the_manual_shows_the_fitting_that_is_tested() {
    assert!(include_str!("../../docs/how-to/reuse.md").contains(DESKLINE));
}
