use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::json;

use super::*;

const ORDER: &str = "access = 'write'\ncall = 'order'";

fn five_requests() -> String {
    let steps = [("a", "getThing"), ("b", "order"), ("c", "getThing"), ("d", "ship"), ("e", "getThing")];
    format!(
        "access = 'write'\nresult = '[$a, $c, $e]'{}",
        steps.map(|(name, operation)| step(name, operation, "")).concat()
    )
}

#[test]
fn a_kill_during_any_request_repeats_no_write() {
    for fatal in 0..5 {
        for arguments in [json!({}), json!({ "idempotency_key": "k" })] {
            let count = AtomicUsize::new(0);
            let upstream = Upstream::start(move |_| match count.fetch_add(1, Ordering::SeqCst) == fatal {
                true => Reply::hang(),
                false => Reply::json(json!(1)),
            });
            let project = shop(&upstream, &five_requests());
            let mut doomed = project.serve(WRITES);
            doomed.begin("t", arguments.clone());
            let last = upstream.wait_for_requests(fatal + 1).pop().unwrap();
            doomed.kill();

            let retry = project.serve(WRITES).call("t", arguments);
            let both = ["POST /orders/b", "POST /shipments/d"];
            if last.method == "GET" {
                retry.ok();
                assert_eq!(writes(&upstream), both);
            } else {
                retry.error().says("may have happened");
                assert_eq!(writes(&upstream), both[..fatal.div_ceil(2)]);
            }
        }
    }
}

/// Kills between requests too, where the server is in the ledger.
#[test]
fn a_kill_at_any_moment_repeats_no_write() {
    let mut random = fastrand::Rng::with_seed(5);
    let upstream = Upstream::always(json!(1));
    let project = shop(&upstream, &five_requests());
    for round in 0..24 {
        let arguments = json!({ "idempotency_key": round.to_string() });
        let mut doomed = project.serve(WRITES);
        doomed.begin("t", arguments.clone());
        upstream.wait_for_requests(1 + round % 5);
        std::thread::sleep(std::time::Duration::from_micros(random.u64(..3000)));
        doomed.kill();
        let retry = project.serve(WRITES).call("t", arguments);
        let sent = writes(&upstream);
        assert!(
            ["POST /orders/b", "POST /shipments/d"].starts_with(&sent.iter().map(String::as_str).collect::<Vec<_>>()),
            "{sent:?}"
        );
        if retry.is_error {
            drop(retry.says("may have happened"))
        } else {
            assert_eq!(sent.len(), 2)
        }
        upstream.take_requests();
    }
}

#[test]
fn six_processes_on_a_new_ledger_send_once() {
    for _ in 0..3 {
        let upstream = Upstream::always(json!({ "id": "o-1" }));
        let project = shop(&upstream, ORDER);
        let mut clients: Vec<_> = (0..6).map(|_| project.serve(WRITES)).collect();
        let calls: Vec<_> =
            clients.iter_mut().map(|client| client.begin("t", json!({ "id": "a", "idempotency_key": "k" }))).collect();
        for (client, pending) in clients.iter_mut().zip(calls) {
            let answer = client.finish(pending);
            let words = if answer.is_error { "in flight" } else { "o-1" };
            answer.says(words);
        }
        assert_eq!(upstream.lines(), ["POST /orders/a"]);
    }
}

#[test]
fn a_damaged_ledger_is_reported_and_left_as_it_is() {
    let upstream = Upstream::always(json!(1));
    let project = shop(&upstream, &format!("{ORDER}\n[tools.read]\ndescription = 'Reads.'\ncall = 'getThing'"));
    let damage = "not a database ".repeat(500);
    project.write("ledger.db", &damage);
    let mut client = project.serve(&["--allow-writes", "--store", "ledger.db"]);
    client.call("t", json!({ "id": "a" })).error().says("Nothing was sent").says("ledger.db");
    client.call("read", json!({ "id": "a" })).ok();
    assert_eq!(upstream.lines(), ["GET /things/a"]);
    assert_eq!(project.read("ledger.db"), damage);
}

#[test]
fn a_ledger_that_cannot_be_created_sends_nothing() {
    let upstream = Upstream::always(json!(1));
    let project = shop(&upstream, ORDER);
    project.write("file", "");
    project
        .serve(&["--allow-writes", "--store", "file/ledger.db"])
        .call("t", json!({ "id": "a" }))
        .error()
        .says("file/ledger.db");
    assert!(upstream.lines().is_empty());
}

#[cfg(unix)]
#[test]
fn a_disk_that_takes_no_more_sends_nothing() {
    let upstream = Upstream::always(json!(1));
    let project = shop(&upstream, ORDER).env("SHOP_MCP_STORE", "ledger.db");
    project.call("t", json!({ "id": "a" }), WRITES).exits(0);
    let mut limited = project.program("sh");
    limited.args(["-c", r#"trap "" XFSZ; ulimit -f 1; exec "$@""#, "sh"]).arg(project.mcpgen());
    limited.args(project.command("serve", WRITES).get_args());
    Client::start(limited, Era::Legacy).call("t", json!({ "id": "b" })).error().says("ledger.db cannot be used");
    assert_eq!(upstream.lines(), ["POST /orders/a"]);
}

#[cfg(unix)]
#[test]
fn the_ledger_is_private() {
    use std::os::unix::fs::PermissionsExt;
    let upstream = Upstream::always(json!(1));
    let project = shop(&upstream, ORDER);
    let mut client = project.serve(&["--allow-writes", "--store", "state/ledger.db"]);
    client.call("t", json!({ "id": "a" })).ok();
    for file in ["state/ledger.db", "state/ledger.db-wal"] {
        assert_eq!(project.path(file).metadata().unwrap().permissions().mode() & 0o777, 0o600, "{file}");
    }
}
