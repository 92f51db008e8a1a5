//! Three replicas that share a real Valkey, behind a real nginx that deals requests out in turn.

use std::collections::HashMap;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, Barrier, RwLock};
use std::thread;
use std::time::Duration;

use serde_json::{Value, json};

use crate::http::{Remote, id, last_message, listen, messages, remote, shop};
use crate::support::*;

const PASSWORD: &str = "the-stores-password";
const DURABLE: &[&str] = &["--appendonly", "yes", "--appendfsync", "always"];
const WRITERS: usize = 9;

struct Cluster {
    client: Remote,
    replicas: Vec<HttpServer>,
    valkey: Option<Daemon>,
    valkey_port: u16,
    _proxy: Daemon,
    project: Project,
}

impl Cluster {
    fn start(project: Project, rate: &str) -> Self {
        let valkey_port = free_port();
        let valkey = Some(valkey(&project, valkey_port, DURABLE));
        let project = project.env("SHOP_MCP_STORE", store(PASSWORD, valkey_port));
        let replicas = Vec::from([(); 3].map(|()| listen(&project, &["--rate", rate])));
        let servers: String =
            replicas.iter().map(|replica| format!("server {} max_fails=0;", replica.address)).collect();
        let port = free_port();
        let configuration = include_str!("nginx.conf").replace("SERVERS", &servers).replace("PORT", &port.to_string());
        project.write("nginx.conf", configuration);
        let mut nginx = project.program("nginx");
        nginx.args(["-e", "stderr", "-c", "nginx.conf", "-p"]).arg(project.folder());
        let client = Remote::new(format!("http://127.0.0.1:{port}/mcp"), Era::Modern);
        Self { client, replicas, valkey, valkey_port, _proxy: Daemon::start(nginx, port), project }
    }

    fn restart_valkey(&mut self) {
        self.valkey = Some(valkey(&self.project, self.valkey_port, DURABLE));
    }

    /// How many calls each replica has audited, once there are `total`.
    fn shares(&self, total: usize) -> Vec<usize> {
        let shares = || self.replicas.iter().map(|replica| replica.audit(0).len()).collect::<Vec<_>>();
        wait_for("the audit lines", || Some(shares()).filter(|shares| shares.iter().sum::<usize>() >= total))
    }
}

fn valkey(project: &Project, port: u16, settings: &[&str]) -> Daemon {
    let mut command = project.program("valkey-server");
    command.args(["--bind", "127.0.0.1", "--port", &port.to_string(), "--requirepass", PASSWORD]).args(settings);
    Daemon::start(command, port)
}

fn store(password: &str, port: u16) -> String {
    format!("redis://:{password}@127.0.0.1:{port}")
}

fn order(key: &str) -> Value {
    json!({ "id": key, "idempotency_key": key })
}

#[test]
#[ignore = "needs valkey-server and nginx on PATH"]
fn racing_calls_with_one_key_write_once() {
    let upstream = Upstream::in_turn([Reply::json(json!({ "order": 7 })).after(Duration::from_millis(20))]);
    let cluster = Cluster::start(shop(&upstream, ""), "off");
    for key in (0..10).map(|round| round.to_string()) {
        let start = Barrier::new(12);
        let race = || (start.wait(), cluster.client.call("order", order(&key))).1;
        let answers = thread::scope(|scope| [(); 12].map(|()| scope.spawn(race)).map(|racer| racer.join().unwrap()));
        assert!(answers.iter().all(|it| it.structured["order"] == 7 || it.text.contains("in flight")), "{answers:#?}");
        cluster.client.call("order", order(&key)).ok();
        assert_eq!(upstream.take_requests().len(), 1);
    }
    assert!(cluster.shares(130).iter().all(|share| *share > 40));
}

#[test]
#[ignore = "needs valkey-server and nginx on PATH"]
fn a_confirmation_begun_on_one_replica_ends_on_another_and_no_third() {
    let upstream = Upstream::always(json!(1));
    let cluster = Cluster::start(shop(&upstream, ""), "off");
    let (client, mut call) = (cluster.client.eliciting(), json!({ "name": "delete", "arguments": id("a") }));
    call["requestState"] = client.result("tools/call", call.clone())["requestState"].take();
    call["inputResponses"] = json!({ "confirm": { "action": "accept" } });
    assert_eq!(client.result("tools/call", call.clone())["isError"], false);
    assert_eq!(last_message(client.send("tools/call", call))["error"]["code"], -32602);
    assert_eq!(cluster.shares(3), [1, 1, 1]);

    let legacy = Remote::new(client.url, Era::Legacy);
    let confirmed = json!({ "id": "b", "confirm_token": legacy.call("delete", id("b")).confirm_token() });
    legacy.call("delete", confirmed.clone()).ok();
    legacy.call("delete", confirmed).error().says("not valid");
    assert_eq!(upstream.lines(), ["DELETE /things/a", "DELETE /things/b"]);
}

#[test]
#[ignore = "needs valkey-server and nginx on PATH"]
fn each_rate_limit_holds_across_replicas() {
    let scarce = "[tools.scarce]\ndescription = 'Limited.'\ncall = 'getThing'\nrate = '4/h'";
    for (flag, intents, tool) in [("4/h", "", "get"), ("off", scarce, "scarce"), ("off", "[api]\nrate = '4/h'", "get")]
    {
        let upstream = Upstream::always(json!(1));
        let cluster = Cluster::start(shop(&upstream, intents), flag);
        for call in 0..9 {
            let answer = cluster.client.call(tool, id("a"));
            if call < 4 {
                answer.ok()
            } else {
                answer.error().says("rate limit of 4/h")
            };
        }
        assert_eq!((upstream.lines().len(), cluster.shares(9)), (4, vec![3, 3, 3]));
    }
}

#[test]
#[ignore = "needs valkey-server and nginx on PATH"]
fn while_the_store_is_down_writes_are_refused_and_reads_go_on() {
    let upstream = Upstream::always(json!(1));
    let mut cluster = Cluster::start(shop(&upstream, ""), "600/min");
    cluster.client.call("order", order("before")).ok();
    cluster.valkey = None;
    for _ in &cluster.replicas {
        cluster.client.call("order", order("during")).error().says("Nothing was sent").never_says(PASSWORD);
        cluster.client.call("delete", id("a")).error().says("write ledger");
    }
    for _ in &cluster.replicas {
        cluster.client.call("get", id("a")).ok();
    }
    cluster.restart_valkey();
    wait_for("the store to be back", || Some(cluster.client.call("order", order("before"))).filter(|it| !it.is_error));
    assert_eq!(upstream.lines(), ["POST /orders/before", "GET /things/a", "GET /things/a", "GET /things/a"]);
}

#[test]
#[ignore = "needs valkey-server and nginx on PATH"]
fn killing_a_replica_under_load_repeats_no_write() {
    under_load(|cluster| cluster.replicas.truncate(1), |_| {});
}

#[test]
#[ignore = "needs valkey-server and nginx on PATH"]
fn killing_valkey_under_load_repeats_no_write() {
    let restart = |cluster: &mut Cluster| {
        // By now each write's outcome has failed to be recorded.
        thread::sleep(Duration::from_millis(300));
        cluster.restart_valkey();
    };
    under_load(|cluster| cluster.valkey = None, restart);
}

/// Writers order and retry without pause. `kill` comes when each has a write at the upstream, and then `mend`.
fn under_load(kill: impl FnOnce(&mut Cluster), mend: impl FnOnce(&mut Cluster)) {
    let (gate, held) = (Arc::new(RwLock::new(())), Arc::new(AtomicUsize::new(0)));
    let shared = (gate.clone(), held.clone());
    let upstream = Upstream::start(move |_| {
        shared.1.fetch_add(1, SeqCst);
        drop(shared.0.read());
        shared.1.fetch_sub(1, SeqCst);
        Reply::json(json!(1))
    });
    let mut cluster = Cluster::start(shop(&upstream, ""), "off");
    let (client, is_over) = (cluster.client.clone(), AtomicBool::new(false));
    let write = |writer| {
        let keys = (0..10_000).map(|turn| format!("{writer}-{turn}")).take_while(|_| !is_over.load(SeqCst));
        keys.map(|key| (format!("POST /orders/{key}"), insist(&client, &key))).collect::<Vec<_>>()
    };
    let answers: Vec<_> = thread::scope(|scope| {
        let writers: Vec<_> = (0..WRITERS).map(|writer| scope.spawn(move || write(writer))).collect();
        upstream.wait_for_requests(100);
        let closed = gate.write().unwrap();
        wait_for("every writer to be held", || (held.load(SeqCst) == WRITERS).then_some(()));
        kill(&mut cluster);
        drop(closed);
        mend(&mut cluster);
        upstream.wait_for_requests(upstream.requests().len() + 100);
        is_over.store(true, SeqCst);
        writers.into_iter().flat_map(|writer| writer.join().unwrap()).collect()
    });

    let mut counts = HashMap::<_, usize>::new();
    upstream.lines().into_iter().for_each(|line| *counts.entry(line).or_default() += 1);
    assert!(counts.values().all(|count| *count == 1), "{counts:?}");
    assert!(answers.iter().all(|(line, answer)| answer.is_error || counts.contains_key(line)));
    assert!(answers.iter().any(|(_, answer)| answer.is_error), "the kill caught no write in flight");
}

/// Retries as an agent would, until the order is known to be placed or its outcome is said to be unknown.
fn insist(client: &Remote, key: &str) -> Answer {
    let attempt = || {
        let response = client.request("tools/call", json!({ "name": "order", "arguments": order(key) })).send().ok()?;
        Some(Answer::from(messages(response).last()?.get("result")?.clone()))
    };
    wait_for("an order to be settled", || {
        // The second call is the one that would repeat the write.
        let answer = attempt().and(attempt())?;
        (!answer.is_error || answer.text.contains("It will not be resent")).then_some(answer)
    })
}

#[test]
#[ignore = "needs valkey-server on PATH"]
fn a_store_that_could_forget_or_that_refuses_the_password_is_reported() {
    let (upstream, port) = (Upstream::always(json!(1)), free_port());
    let project = shop(&upstream, "");
    let _valkey = valkey(&project, port, &[]);
    listen(&project, &["--store", &store(PASSWORD, port)])
        .wait_for_stderr("set `appendonly yes`, `appendfsync always`");

    let server = listen(&project, &["--store", &store("a-wrong-password", port)]);
    server.wait_for_stderr("cannot be used");
    remote(&server, Era::Modern).call("order", id("a")).error().says("Nothing was sent").never_says("a-wrong-password");
    assert!(!server.stderr().contains("a-wrong-password"));
}
