use std::sync::{Arc, Barrier};

use serde_json::json;

use super::*;

#[test]
fn independent_reads_are_in_flight_together() {
    // Neither reply leaves before both requests have arrived.
    let both = Barrier::new(2);
    let upstream = Upstream::start(move |request| {
        both.wait();
        Reply::json(json!(request.path()))
    });
    let project =
        shop(&upstream, &format!("result = '[$a, $b]'{}{}", step("a", "getThing", ""), step("b", "getThing", "")));
    let answer = project.serve(&[]).call("t", json!({})).ok();
    assert_eq!(answer.structured, json!({ "result": ["/things/a", "/things/b"] }));
}

const EACH: &str = r#"
args.ids = { type = "array", items = { type = "string" } }
[tools.t.steps.things]
for_each = "$ids"
call = "getThing"
with = { id = "{{ $item }}" }
"#;

#[test]
fn for_each_reads_together_and_keeps_the_order() {
    let all = Arc::new(Barrier::new(8));
    let upstream = Upstream::start(move |request| {
        all.wait();
        Reply::json(json!(request.path().trim_start_matches("/things/")))
    });
    let ids: Vec<_> = (0..8).map(|id| id.to_string()).collect();
    let answer = shop(&upstream, EACH).serve(&[]).call("t", json!({ "ids": ids })).ok();
    assert_eq!(answer.structured, json!({ "result": ids }));
}

#[test]
fn a_fan_out_past_the_limit_sends_nothing() {
    let upstream = Upstream::always(json!(1));
    shop(&upstream, EACH).serve(&[]).call("t", json!({ "ids": vec!["a"; 1001] })).error().says("the limit is 1000");
    assert!(upstream.lines().is_empty());
}

#[test]
fn nothing_below_a_failed_require_starts() {
    let upstream = Upstream::always(json!({ "stock": 0 }));
    let check = "[tools.t.steps.check]\nrequire = '$a.stock > 0'\notherwise = 'Only {{ $a.stock }} left.'";
    let project = shop(&upstream, &format!("{}{check}{}", step("a", "getThing", ""), step("b", "getThing", "")));
    project.serve(&[]).call("t", json!({})).error().says("Only 0 left.");
    assert_eq!(upstream.lines(), ["GET /things/a"]);
}

#[test]
fn a_read_that_only_prose_needs_runs_only_when_it_is_said() {
    let found = Reply::json(json!("x"));
    let upstream = Upstream::in_turn([found, Reply::empty(404), Reply::json(json!("k-1"))]);
    let steps = step("known", "getThing", "") + &step("a", "getThing", "errors.404 = 'Try {{ $known }}.'");
    let project = shop(&upstream, &steps);
    let mut client = project.serve(&[]);
    client.call("t", json!({})).ok();
    client.call("t", json!({})).error().says("Try k-1.");
    assert_eq!(upstream.lines(), ["GET /things/a", "GET /things/a", "GET /things/known"]);
}

#[test]
fn prose_whose_own_read_fails_gives_way_to_the_default() {
    let upstream = Upstream::start(|_| Reply::empty(404));
    let steps = step("known", "getThing", "") + &step("a", "getThing", "errors.404 = 'Try {{ $known }}.'");
    shop(&upstream, &steps).serve(&[]).call("t", json!({})).error().says("not found").never_says("Try null");
}

#[test]
fn a_skipped_step_is_null() {
    let upstream = Upstream::always(json!(1));
    let project = shop(
        &upstream,
        &format!("args.full = {{ type = 'boolean' }}\nresult = '{{ $a }}'{}", step("a", "getThing", "when = '$full'")),
    );
    assert_eq!(project.serve(&[]).call("t", json!({ "full": false })).ok().structured, json!({ "a": null }));
    assert!(upstream.lines().is_empty());
}

#[test]
fn an_optional_failure_is_null_with_a_note_and_never_reads_as_empty() {
    let upstream = Upstream::start(|request| match request.path() {
        "/things/down" => Reply::json(json!({ "message": "closed for lunch" })).status(403),
        _ => Reply::json(json!(1)),
    });
    let project =
        shop(&upstream, &format!("result = '$things | map(values)'\nempty = 'No things.'{EACH}optional = true"));
    let mut client = project.serve(&[]);
    let answer = client.call("t", json!({ "ids": ["up", "down"] })).ok().says("\"down\"").says("closed for lunch");
    assert_eq!(answer.structured["result"], json!([1]));
    assert_eq!(answer.structured["_notes"].as_array().unwrap().len(), 1);
    client.call("t", json!({ "ids": ["down"] })).ok().says("closed for lunch").never_says("No things.");
}

#[test]
fn optional_statuses_are_silent_and_others_fail() {
    let upstream = Upstream::in_turn([Reply::empty(404), Reply::empty(403)]);
    let project = shop(&upstream, &format!("result = '{{ $a }}'{}", step("a", "getThing", "optional = [404]")));
    let mut client = project.serve(&[]);
    assert_eq!(client.call("t", json!({})).ok().structured, json!({ "a": null }));
    client.call("t", json!({})).error().says("not permitted");
}

#[test]
fn an_absent_argument_is_left_out_at_any_depth_and_a_given_null_is_sent() {
    let upstream = Upstream::always(json!({ "id": 1 }));
    let project = shop(
        &upstream,
        r#"access = "write"
        args = { city = { optional = true }, note = { optional = true } }
        call = "order"
        with = { id = "a", note = "{{ $note }}", address = { city = "{{ $city }}", zip = "44000" } }"#,
    );
    let mut client = project.serve(WRITES);
    client.call("t", json!({})).ok();
    client.call("t", json!({ "note": null, "city": "Nantes" })).ok();
    let bodies: Vec<_> = upstream.requests().iter().map(Request::json).collect();
    assert_eq!(
        bodies,
        [
            json!({ "address": { "zip": "44000" } }),
            json!({ "note": null, "address": { "city": "Nantes", "zip": "44000" } })
        ]
    );
}

#[test]
fn a_computed_value_is_checked_before_it_is_sent() {
    let upstream = Upstream::always(json!({ "colour": null }));
    let second = "[tools.t.steps.b]\ncall = 'getThing'\nwith = { id = 'b', colour = '{{ $a.colour }}' }";
    shop(&upstream, &(step("a", "getThing", "") + second)).serve(&[]).call("t", json!({})).error().says("colour");
    assert_eq!(upstream.lines(), ["GET /things/a"]);
}

#[test]
fn status_and_headers_are_in_scope() {
    let upstream = Upstream::start(|_| Reply::json(json!(1)).status(203).header("X-Total", "7"));
    let project = shop(&upstream, &step("a", "getThing", r#"result = '[$status, $headers["x-total"]]'"#));
    assert_eq!(project.serve(&[]).call("t", json!({})).ok().structured, json!({ "result": [203, "7"] }));
}

#[test]
fn until_polls_and_sends_rising_progress() {
    let waiting = Reply::json(json!({ "done": false }));
    let upstream = Upstream::in_turn([waiting.clone(), waiting, Reply::json(json!({ "done": true }))]);
    let project = shop(&upstream, &step("a", "getThing", "until = '.done'\nevery = '100ms'"));
    let mut client = project.serve(&[]);
    assert_eq!(client.call_with_progress("t", json!({})).ok().structured, json!({ "done": true }));
    let progress: Vec<_> =
        client.notifications.iter().map(|note| note["params"]["progress"].as_f64().unwrap()).collect();
    assert!(!progress.is_empty() && progress.is_sorted_by(|a, b| a < b), "{progress:?}");
    assert_eq!(upstream.lines().len(), 3);
}

#[test]
fn the_end_of_an_until_fails_unless_a_part_is_allowed() {
    let upstream = Upstream::always(json!({ "done": false }));
    let polling = "until = '.done'\nevery = '1h'\ntimeout = '30s'\n";
    shop(&upstream, &step("a", "getThing", polling)).serve(&[]).call("t", json!({})).error().says("still not ready");
    let partial = step("a", "getThing", &format!("{polling}partial = true"));
    shop(&upstream, &partial).serve(&[]).call("t", json!({})).ok().says("latest state");
}
