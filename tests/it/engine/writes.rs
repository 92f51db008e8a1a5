use std::sync::Mutex;
use std::sync::mpsc::channel;

use serde_json::json;

use super::*;

const ORDER: &str = "access = 'write'\ncall = 'order'";

fn created(id: &str) -> Reply {
    Reply::json(json!({ "id": id })).status(201)
}

fn order_then_ship() -> String {
    format!("access = 'write'\nresult = '[$a.id, $b.id]'{}{}", step("a", "order", ""), step("b", "ship", ""))
}

#[test]
fn a_key_replays_the_first_result_and_refuses_other_arguments() {
    let upstream = Upstream::in_turn([created("o-1"), created("o-2")]);
    let project = shop(&upstream, ORDER);
    let first = project.serve(WRITES).call("t", json!({ "id": "a", "count": 1, "idempotency_key": "k" })).ok();
    let mut client = project.serve(WRITES);
    let again = client.call("t", json!({ "idempotency_key": "k", "count": 1, "id": "a" })).ok();
    assert_eq!((again.text, again.structured), (first.text, first.structured));
    client.call("t", json!({ "id": "a", "count": 2, "idempotency_key": "k" })).error().says("other arguments");
    client.call("t", json!({ "id": "a", "count": 1 })).error().says("o-1");
    assert_eq!(upstream.only_request().json(), json!({ "count": 1 }));
}

#[test]
fn an_identical_call_is_a_retry_until_a_new_key_says_otherwise() {
    let upstream = Upstream::in_turn([created("o-1"), created("o-2")]);
    let project = shop(&upstream, ORDER);
    let mut client = project.serve(WRITES);
    client.call("t", json!({ "id": "a" })).ok();
    client.call("t", json!({ "id": "a" })).error().says("o-1").says("new idempotency_key");
    client.call("t", json!({ "id": "a", "idempotency_key": "again" })).ok().says("o-2");
    assert_eq!(upstream.lines().len(), 2);
}

#[test]
fn entries_belong_to_one_upstream() {
    let (staging, production) = (Upstream::always(json!(1)), Upstream::always(json!(2)));
    let project = shop(&staging, ORDER);
    project.call("t", json!({ "id": "a" }), WRITES).exits(0);
    project.env("SHOP_BASE_URL", production.url()).call("t", json!({ "id": "a" }), WRITES).exits(0);
    assert_eq!((staging.lines().len(), production.lines().len()), (1, 1));
}

#[test]
fn a_refused_write_leaves_nothing_to_guard() {
    let upstream = Upstream::in_turn([Reply::empty(422), created("o-1")]);
    let project = shop(&upstream, ORDER);
    let mut client = project.serve(WRITES);
    client.call("t", json!({ "id": "a", "idempotency_key": "k" })).error().says("Nothing was changed");
    client.call("t", json!({ "id": "b", "idempotency_key": "k" })).ok();
}

#[test]
fn a_write_that_never_left_is_refused() {
    let closed = ClosedPort::reserve();
    let project = shop(&Upstream::always(json!(1)), ORDER).env("SHOP_BASE_URL", closed.url());
    project.serve(WRITES).call("t", json!({ "id": "a" })).error().says("Nothing was changed");
}

#[test]
fn an_unknown_outcome_is_never_resent() {
    let moved = Reply::empty(302).header("Location", "/orders/b");
    for fault in [Reply::dropped(), Reply::empty(503), Reply::hang(), moved] {
        let upstream = Upstream::in_turn([fault, created("o-1")]);
        let project = shop(&upstream, &format!("{ORDER}\n[api]\ntimeout = '1s'"));
        let mut client = project.serve(WRITES);
        for arguments in [
            json!({ "id": "a", "idempotency_key": "k" }),
            json!({ "id": "a", "idempotency_key": "k" }),
            json!({ "id": "a" }),
        ] {
            client.call("t", arguments).error().says("may have happened").never_says("Nothing was changed");
        }
        assert_eq!(upstream.lines(), ["POST /orders/a"]);
    }
}

#[test]
fn a_see_other_means_done() {
    let upstream = Upstream::in_turn([Reply::empty(303).header("Location", "/orders/1")]);
    shop(&upstream, ORDER).serve(WRITES).call("t", json!({ "id": "a" })).ok().says("Done");
    assert_eq!(upstream.lines(), ["POST /orders/a"]);
}

#[test]
fn an_upstreams_idempotency_header_makes_a_resend_safe() {
    let upstream =
        Upstream::in_turn([created("p-1"), Reply::dropped(), Reply::dropped(), Reply::dropped(), created("p-2")]);
    let project = shop(
        &upstream,
        "access = 'write'\n[tools.t.steps.a]\nfor_each = '[1, 2]'\ncall = 'pay'\nwith = { id = 'p{{ $item }}' }",
    );
    project.serve(WRITES).call("t", json!({ "idempotency_key": "k" })).error().says("safe to make the same call again");
    project.serve(WRITES).call("t", json!({ "idempotency_key": "k" })).ok().says("p-1").says("p-2");
    let mut keys: Vec<_> = upstream
        .requests()
        .iter()
        .map(|sent| (sent.line(), sent.header("idempotency-key").unwrap().to_owned()))
        .collect();
    keys.dedup();
    assert!(keys.len() == 2 && keys[0].1 != keys[1].1, "one key per element: {keys:?}");
}

#[test]
fn a_retry_resumes_at_the_failed_step_with_the_values_of_the_first_run() {
    let upstream = Upstream::in_turn([Reply::json(json!(5)), created("o-1"), Reply::empty(409), created("s-1")]);
    let check = "[tools.t.steps.check]\nrequire = '$stock > 0'\notherwise = 'Sold out.'";
    let steps = [step("stock", "getThing", check), step("a", "order", ""), step("b", "ship", "")].concat();
    let project = shop(&upstream, &format!("access = 'write'\nresult = '[$stock, $a.id, $b.id]'{steps}"));
    project.serve(WRITES).call("t", json!({})).error().says(r#"order: HTTP 201 {"id":"o-1"}"#);
    assert_eq!(project.serve(WRITES).call("t", json!({})).ok().structured["result"], json!([5, "o-1", "s-1"]));
    assert_eq!(upstream.lines(), ["GET /things/stock", "POST /orders/a", "POST /shipments/b", "POST /shipments/b"]);
}

#[test]
fn a_failed_expect_stops_the_later_writes_on_a_retry_too() {
    let upstream = Upstream::always(json!({ "id": "o-1", "paid": false }));
    let project = shop(
        &upstream,
        &format!("access = 'write'{}{}", step("a", "order", "expect = '.paid'"), step("b", "ship", "")),
    );
    let mut client = project.serve(WRITES);
    for _ in 0..2 {
        client.call("t", json!({})).error().says("did not do what was asked").says("o-1");
    }
    assert_eq!(upstream.lines(), ["POST /orders/a"]);
}

#[test]
fn a_failing_result_still_lists_the_writes() {
    let upstream = Upstream::always(json!({ "text": "x".repeat(5000), "id": "o-1" }));
    let project = shop(&upstream, &format!("access = 'write'\nresult = 'error(\"oops\")'{}", step("a", "order", "")));
    project.serve(WRITES).call("t", json!({})).error().says("oops").says("o-1");
}

#[test]
fn every_element_is_checked_before_the_first_is_sent() {
    let upstream = Upstream::always(json!(1));
    let each = "[tools.t.steps.a]\nfor_each = '$counts'\ncall = 'order'\nwith = { id = 'a', count = '{{ $item }}' }";
    let project = shop(
        &upstream,
        &format!("access = 'write'\nargs.counts = {{ type = 'array', items = {{ type = 'integer' }} }}\n{each}"),
    );
    project.serve(WRITES).call("t", json!({ "counts": [1, 101] })).error().says("Nothing was changed");
    assert!(upstream.lines().is_empty());
}

#[test]
fn a_put_is_repeated_freely_and_needs_no_ledger() {
    let upstream = Upstream::always(json!(1));
    let project = shop(&upstream, "access = 'write'\ncall = 'putThing'");
    let mut client = project.serve(&["--allow-writes", "--store", "state/ledger.db"]);
    client.call("t", json!({ "id": "a" })).ok();
    client.call("t", json!({ "id": "a" })).ok();
    assert_eq!(upstream.lines().len(), 2);
    assert!(!project.path("state").exists());
}

#[test]
fn a_tool_with_no_ledger_promises_no_resumption() {
    let upstream = Upstream::in_turn([Reply::empty(204), Reply::empty(409)]);
    let project =
        shop(&upstream, &format!("access = 'write'{}{}", step("a", "putThing", ""), step("b", "putThing", "")));
    project.serve(WRITES).call("t", json!({})).error().says("were done").says("starts over").never_says("repeats none");
}

#[test]
fn a_store_that_is_neither_a_file_nor_a_url_is_refused() {
    let upstream = Upstream::always(json!(1));
    let project = shop(&upstream, ORDER);
    for store in ["valkey.internal:6379", "redis:6379", "redis:/host", ":hunter2@host:6379/0", ":memory:", "file:x"] {
        let stderr = project.call("t", json!({ "id": "a" }), &["--allow-writes", "--store", store]).exits(2).stderr;
        assert!(stderr.contains("--store takes") && !stderr.contains("hunter2"), "{store}: {stderr}");
    }
    assert!(upstream.lines().is_empty());
}

/// An upstream whose first reply waits until the function is called.
fn held() -> (Upstream, impl FnOnce()) {
    let (release, released) = channel::<()>();
    let released = Mutex::new(released);
    let upstream = Upstream::start(move |_| {
        let _ = released.lock().unwrap().recv();
        created("x-1")
    });
    (upstream, move || drop(release))
}

#[test]
fn a_call_in_flight_is_not_sent_again() {
    let (upstream, release) = held();
    let project = shop(&upstream, ORDER);
    let mut client = project.serve(WRITES);
    let first = client.begin("t", json!({ "id": "a" }));
    upstream.wait_for_requests(1);
    client.call("t", json!({ "id": "a" })).error().says("in flight");
    project.serve(WRITES).call("t", json!({ "id": "a" })).error().says("in flight");
    release();
    client.finish(first).ok();
    assert_eq!(upstream.lines().len(), 1);
}

#[test]
fn cancelling_waits_for_the_write_in_flight_and_stops_before_the_next() {
    let (upstream, release) = held();
    let project = shop(&upstream, &order_then_ship());
    let mut client = project.serve(WRITES);
    let pending = client.begin("t", json!({}));
    upstream.wait_for_requests(1);
    client.cancel(&pending);
    client.tools();
    release();
    assert_eq!(client.audit(1)[0]["outcome"], "cancelled");
    assert_eq!(upstream.lines(), ["POST /orders/a"]);
    client.call("t", json!({})).ok();
    assert_eq!(upstream.lines(), ["POST /orders/a", "POST /shipments/b"]);
}

#[cfg(unix)]
#[test]
fn stopping_finishes_and_records_the_write_in_flight() {
    // Longer than the five seconds that the SDK leaves running calls at the end of the input.
    for (by_signal, seconds) in [(true, 1), (false, 6)] {
        let upstream = Upstream::in_turn([created("o-1").after(std::time::Duration::from_secs(seconds))]);
        let project = shop(&upstream, ORDER);
        let mut client = project.serve(WRITES);
        client.begin("t", json!({ "id": "a", "idempotency_key": "k" }));
        upstream.wait_for_requests(1);
        if by_signal {
            client.signal("TERM")
        } else {
            client.close_stdin()
        }
        assert!(client.wait().success());
        project.serve(WRITES).call("t", json!({ "id": "a", "idempotency_key": "k" })).ok().says("o-1");
        assert_eq!(upstream.lines().len(), 1);
    }
}

#[test]
fn a_call_under_other_credentials_is_neither_replayed_nor_resent() {
    let upstream = Upstream::always(json!({ "order": "o-1" }));
    let call = |project: &Project, key| project.call("t", json!({ "id": "a", "idempotency_key": key }), WRITES);
    let project =
        shop(&upstream, &format!("{ORDER}\n[api.auth.token]\ntype = 'bearer'")).env("SHOP_TOKEN", "test-key-1");
    call(&project, "k").exits(0);
    let project = project.env("SHOP_TOKEN", "live-key-2");
    assert!(call(&project, "k").exits(1).stdout.contains("other API credentials"));
    assert_eq!(upstream.lines().len(), 1);
    call(&project, "new").exits(0);
    assert_eq!(upstream.lines().len(), 2);
}

#[test]
fn a_replay_carries_the_first_results_file() {
    let upstream = Upstream::in_turn([Reply::bytes("image/png", [0x89, 0, 0xff])]);
    let project = shop(&upstream, ORDER);
    let mut client = project.serve(WRITES);
    let [first, again] = [(); 2].map(|()| client.call("t", json!({ "id": "a", "idempotency_key": "k" })).ok().raw);
    assert_eq!((&again["content"][1]["data"], upstream.lines().len()), (&json!("iQD/"), 1));
    assert_eq!(first, again);
}
