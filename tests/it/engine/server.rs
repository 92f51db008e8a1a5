use serde_json::json;

use super::*;

const TWO_TOOLS: &str = "call = 'getThing'\n[tools.order]\ndescription = 'Orders.'\naccess = 'write'\ncall = 'order'";

#[test]
fn both_eras_list_and_call() {
    let upstream = Upstream::always(json!({ "a": 1 }));
    let project = shop(&upstream, TWO_TOOLS);
    for era in Era::BOTH {
        let mut client = project.serve_to(era, &[]);
        assert_eq!(client.tools()[0]["annotations"]["readOnlyHint"], true);
        let result = client.result("tools/call", json!({ "name": "t", "arguments": { "id": "x" } }));
        assert_eq!(result["structuredContent"], json!({ "a": 1 }));
        assert_eq!(result["resultType"] == "complete", era == Era::Modern);
        assert_eq!(result["_meta"]["io.modelcontextprotocol/serverInfo"]["name"] == "shop", era == Era::Modern);
        assert_eq!(client.request("tools/call", json!({ "name": "nope" }))["error"]["code"], -32602);
        assert_eq!(client.request("tools/list", json!({ "cursor": "x" }))["error"]["code"], -32602);
        assert!(client.close().success());
    }
}

#[test]
fn flags_and_their_variables_choose_the_tools() {
    let upstream = Upstream::always(json!(1));
    let project = shop(&upstream, TWO_TOOLS);
    let mut client = project.serve(&[]);
    assert_eq!(client.tool_names(), ["t"]);
    assert_eq!(
        client.request("tools/call", json!({ "name": "order", "arguments": { "id": "a" } }))["error"]["code"],
        -32602
    );
    assert!(upstream.lines().is_empty());
    assert_eq!(project.serve(&["--allow-writes", "--tools", "order"]).tool_names(), ["order"]);
    assert!(project.run("serve", &["--tools", "ordre"]).exits(2).stderr.contains("`order`"));

    for (value, names) in
        [("1", &["t", "order"][..]), ("true", &["t", "order"]), ("false", &["t"]), ("0", &["t"]), ("", &["t"])]
    {
        assert_eq!(shop(&upstream, TWO_TOOLS).env("SHOP_MCP_ALLOW_WRITES", value).serve(&[]).tool_names(), names);
    }
    let wrong = shop(&upstream, TWO_TOOLS).env("SHOP_MCP_RATE", "fast");
    assert!(wrong.run("serve", &[]).exits(2).stderr.contains("SHOP_MCP_RATE"));
}

#[test]
fn a_tool_with_scopes_is_not_offered_without_a_token() {
    let upstream = Upstream::always(json!(1));
    assert!(shop(&upstream, "call = 'getThing'\nscopes = ['things']").serve(&[]).tools().is_empty());
}

#[test]
fn every_call_is_audited_with_its_secrets_masked() {
    let upstream = Upstream::always(json!({ "id": 1 }));
    let project = shop(
        &upstream,
        "access = 'write'\ncall = 'order'\nargs = { id = {}, password = {}, note = { sensitive = true } }",
    );
    let mut client = project.serve(WRITES);
    client.call("t", json!({ "id": "a", "password": "hunter2", "note": "private" })).ok();
    client.call("t", json!({ "id": "a", "password": "hunter2", "notes": "private" })).error();
    client.request("tools/call", json!({ "name": "u", "arguments": { "note": "private" } }));
    let lines = client.audit(3);
    let outcomes: Vec<_> = lines.iter().map(|line| line["outcome"].as_str().unwrap()).collect();
    assert_eq!(outcomes, ["ok", "invalid_arguments", "unknown_tool"]);
    assert_eq!(
        (&lines[0]["tool"], &lines[0]["statuses"], &lines[0]["arguments"]["id"]),
        (&json!("t"), &json!([200]), &json!("a"))
    );
    for key in ["time", "call_id", "caller", "duration_ms", "result_bytes"] {
        assert!(!lines[0][key].is_null(), "{key}");
    }
    assert!(!client.stderr().contains("hunter2") && !client.stderr().contains("private"));
}

#[test]
fn the_audit_log_can_be_a_file() {
    let upstream = Upstream::always(json!(1));
    let project = shop(&upstream, "call = 'getThing'");
    let output = project.call("t", json!({ "id": "a" }), &["--audit-log", "logs/audit.jsonl", "--trace"]).exits(0);
    assert!(project.read("logs/audit.jsonl").contains(r#""outcome":"ok""#));
    assert_eq!(output.stderr, format!("t: GET {}/things/a\nt: HTTP 200\nt: = 1\n", upstream.url()));
}

#[test]
fn rate_limits_say_how_long_to_wait() {
    let upstream = Upstream::always(json!(1));
    for (keys, flags) in [("", &["--rate", "2/h"][..]), ("rate = '2/h'", &[])] {
        let project = shop(&upstream, &format!("call = 'getThing'\n{keys}"));
        let mut client = project.serve(flags);
        client.call("t", json!({ "id": "a" })).ok();
        client.call("t", json!({ "id": "a" })).ok();
        client.call("t", json!({ "id": "a" })).error().says("2/h").says("Wait 1");
        assert_eq!(upstream.take_requests().len(), 2);
    }
}

#[test]
fn cancelling_stops_a_read_at_once() {
    let upstream = Upstream::in_turn([Reply::hang()]);
    let project = shop(&upstream, "call = 'getThing'\ntimeout = '1h'");
    let mut client = project.serve(&[]);
    let pending = client.begin("t", json!({ "id": "a" }));
    upstream.wait_for_requests(1);
    client.cancel(&pending);
    assert_eq!(client.audit(1)[0]["outcome"], "cancelled");
    client.tools();
    assert!(!client.was_answered(&pending));
}

#[test]
fn a_line_that_is_not_a_request_does_not_end_the_server() {
    let upstream = Upstream::always(json!(1));
    let project = shop(&upstream, "call = 'getThing'");
    let mut client = project.serve(&[]);
    for line in ["", "not json", "[]", r#"{"jsonrpc":"2.0"}"#] {
        client.write_line(line);
    }
    client.call("t", json!({ "id": "a" })).ok();
}

/// A progress token sends a call through the SDK; without one, the server answers a read itself.
#[test]
fn a_plain_read_is_answered_as_the_sdk_would() {
    let upstream = Upstream::start(|request| match request.line().ends_with("gone") {
        true => Reply::empty(404),
        false => Reply::json(json!([{ "price": 1.10, "name": "é\n\"", "big": 12345678901234567890_u64 }])),
    });
    let project = shop(&upstream, TWO_TOOLS);
    for era in Era::BOTH {
        let mut client = project.serve_to(era, &[]);
        client.tools();
        for arguments in [json!({ "id": "x" }), json!({ "id": "gone" }), json!({ "other": "x".repeat(200_000) })] {
            assert_eq!(client.call("t", arguments.clone()).raw, client.call_with_progress("t", arguments).raw);
        }
    }
}

#[test]
fn a_modern_client_must_state_its_version_on_every_call() {
    let upstream = Upstream::always(json!({ "a": 1 }));
    let project = shop(&upstream, TWO_TOOLS);
    let mut client = project.serve_to(Era::Modern, &[]);
    client.tools();
    client.write_line(
        r#"{"jsonrpc":"2.0","id":"bare","method":"tools/call","params":{"name":"t","arguments":{"id":"x"}}}"#,
    );
    assert_eq!(client.response_to(&json!("bare"))["error"]["code"], -32602);
    assert_eq!(upstream.lines(), [""; 0]);
}

#[test]
fn a_read_in_flight_is_answered_after_the_input_ends() {
    let upstream = Upstream::start(|_| Reply::json(json!({ "a": 1 })).after(std::time::Duration::from_millis(200)));
    let project = shop(&upstream, TWO_TOOLS);
    let mut client = project.serve(&[]);
    let pending = client.begin("t", json!({ "id": "x" }));
    assert!(client.close().success());
    assert_eq!(client.finish(pending).ok().structured, json!({ "a": 1 }));
}

#[test]
fn a_long_expression_stalls_no_other_call() {
    let upstream = Upstream::always(json!({ "a": 1 }));
    let spin = "[tools.spin]\ndescription = 'Never ends.'\ncall = 'getThing'\nresult = '0 | until(false; . + 1)'";
    let project = shop(&upstream, &format!("call = 'getThing'\n{spin}"));
    let mut client = project.serve(&[]);
    let spinning = client.begin("spin", json!({ "id": "x" }));
    upstream.wait_for_requests(1);
    for _ in 0..3 {
        client.call("t", json!({ "id": "x" })).ok();
    }
    assert!(!client.was_answered(&spinning));
}
