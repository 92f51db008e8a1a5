//! Streamable HTTP in both eras: answers, streams, sessions, cancellation and the stop.

use std::thread;
use std::time::Duration;

use reqwest::Method;

use super::*;

/// A progress token leaves the call to the SDK.
#[test]
fn a_plain_read_gets_the_very_answer_that_the_sdk_would_give() {
    let upstream = Upstream::start(|request| match request.path() {
        "/things/json" => Reply::json(json!({ "big": 9007199254740993u64, "text": "é\"\n", "list": [1.50, null] })),
        "/things/image" => Reply::bytes("image/png", [137, 80, 78, 71]),
        _ => Reply::empty(404),
    });
    let project = shop(&upstream, "");
    let server = listen(&project, &[]);
    for era in Era::BOTH {
        for arguments in [id("json"), id("image"), id("missing"), json!({ "wrong": 1 })] {
            let (client, mut call) = (remote(&server, era), json!({ "name": "get", "arguments": arguments }));
            let plain = client.send("tools/call", call.clone());
            assert_eq!(plain.headers()["content-type"], "application/json");
            call["_meta"] = json!({ "progressToken": 1 });
            assert_eq!(last_message(plain), last_message(client.send("tools/call", call)), "{era:?}");
        }
    }
}

#[test]
fn a_fault_in_the_envelope_is_refused_before_any_request() {
    let upstream = Upstream::always(json!(1));
    let project = shop(&upstream, "");
    let server = listen(&project, &[]);
    let client = remote(&server, Era::Modern);
    for (name, value, status) in [
        ("mcp-name", "order", 400),
        ("mcp-method", "tools/list", 400),
        ("mcp-protocol-version", "2025-11-25", 400),
        ("mcp-protocol-version", "2099-01-01", 400),
        ("accept", "application/json", 406),
        ("content-type", "text/plain", 415),
    ] {
        assert_eq!(client.with(name, value).attempt("get", id("a")).status(), status, "{name}: {value}");
    }
    assert!(client.bare(Method::POST).body("{").send().unwrap().status().is_client_error());
    assert_eq!(client.send("no/such", json!({})).status(), 404);
    assert_eq!(last_message(client.attempt("gte", id("a")))["error"]["code"], -32602);
    assert_eq!(client.bare(Method::GET).send().unwrap().status(), 405);
    assert_eq!(upstream.lines(), [""; 0]);
}

#[test]
fn a_modern_client_confirms_by_repeating_the_call() {
    let upstream = Upstream::always(json!(1));
    let project = shop(&upstream, "");
    let server = listen(&project, &[]);
    let (client, mut call) =
        (remote(&server, Era::Modern).eliciting(), json!({ "name": "delete", "arguments": id("a") }));
    let asked = client.result("tools/call", call.clone());
    assert_eq!((&asked["resultType"], upstream.lines().len()), (&json!("input_required"), 0));
    call["requestState"] = asked["requestState"].clone();
    call["inputResponses"] = json!({ "confirm": { "action": "accept", "content": {} } });
    Answer::from(client.result("tools/call", call)).ok();
    assert_eq!(upstream.lines(), ["DELETE /things/a"]);
}

#[test]
fn a_modern_client_that_cannot_ask_a_person_is_told_the_capability() {
    let upstream = Upstream::always(json!(1));
    let project = shop(&upstream, "");
    let server = listen(&project, &["--confirm", "human"]);
    let response = remote(&server, Era::Modern).attempt("delete", id("a"));
    assert_eq!(response.status(), 400);
    let error = last_message(response)["error"].take();
    assert_eq!(
        [&error["code"], &error["data"]["requiredCapabilities"]],
        [&json!(-32021), &json!({ "elicitation": {} })]
    );
    assert_eq!(upstream.lines(), [""; 0]);
}

#[test]
fn only_a_legacy_client_that_may_be_asked_gets_a_session() {
    let upstream = Upstream::always(json!(1));
    let project = shop(&upstream, "");
    for flags in [["--confirm", "token"], ["--tools", "get,order"]] {
        assert!(!remote(&listen(&project, &flags), Era::Legacy).eliciting().initialize().has_session());
    }
    let server = listen(&project, &[]);
    let plain = remote(&server, Era::Legacy).initialize();
    assert!(!plain.has_session());
    plain.call("delete", id("a")).error().says("confirm_token");

    let client = plain.eliciting().initialize();
    client.call("get", id("a")).ok();
    let mut stream = messages(client.attempt("delete", id("a")));
    let question = stream.find(|message| message["method"] == "elicitation/create").unwrap();
    let yes = json!({ "id": question["id"], "result": { "action": "accept", "content": {} } });
    assert_eq!(client.post(yes).send().unwrap().status(), 202);
    Answer::from(stream.last().unwrap()["result"].clone()).ok();
    assert_eq!(upstream.lines(), ["GET /things/a", "DELETE /things/a"]);

    assert!(client.bare(Method::DELETE).send().unwrap().status().is_success());
    refused(client.attempt("get", id("a")), 404, "`initialize`");
}

#[test]
fn a_modern_client_cancels_by_leaving_and_a_legacy_one_by_saying_so() {
    for meta in [json!({}), json!({ "progressToken": 1 })] {
        let upstream = Upstream::in_turn([Reply::hang()]);
        let project = shop(&upstream, "[api]\ntimeout = '10m'");
        let server = listen(&project, &[]);
        let call = json!({ "name": "get", "arguments": id("a"), "_meta": meta });
        let leave = |era| {
            let request = remote(&server, era).request("tools/call", call.clone()).timeout(Duration::from_secs(1));
            assert!(request.send().and_then(|response| response.text()).is_err());
        };
        leave(Era::Legacy);
        upstream.wait_for_requests(1);
        leave(Era::Modern);
        assert_eq!(audited(&server, 1, "outcome"), json!(["cancelled"]), "{meta}");

        let cancel = json!({ "method": "notifications/cancelled", "params": { "requestId": 1 } });
        assert_eq!(remote(&server, Era::Legacy).post(cancel).send().unwrap().status(), 202);
        assert_eq!(audited(&server, 2, "outcome"), json!(["cancelled", "cancelled"]), "{meta}");
    }
}

#[cfg(unix)]
#[test]
fn a_stop_lets_a_write_finish_and_be_answered() {
    let upstream = Upstream::in_turn([Reply::json(json!({ "order": 7 })).after(Duration::from_millis(500))]);
    let project = shop(&upstream, "");
    let mut server = listen(&project, &[]);
    let client = remote(&server, Era::Modern);
    let session = remote(&server, Era::Legacy).eliciting().initialize();
    let endless = session.bare(Method::GET).send().unwrap();
    assert_eq!(endless.status(), 200);

    let writing = thread::spawn(move || client.call("order", id("a")));
    upstream.wait_for_requests(1);
    server.signal("TERM");
    writing.join().unwrap().ok().says("7");
    assert!(server.wait().success());
    remote(&listen(&project, &[]), Era::Modern).call("order", id("a")).error().says("already succeeded");
}
