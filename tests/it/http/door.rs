//! What is checked before a request reaches a tool, and the settings that decide it.

use reqwest::Method;

use super::*;

#[test]
fn a_wrong_setting_is_named() {
    let upstream = Upstream::always(json!(1));
    let project = shop(&upstream, "");
    let issuer = ["--http", "0", "--issuer", "https://id.example.com"];
    for (flags, part) in [
        (&["--http", "0.0.0.0:0"][..], "or set SHOP_MCP_TOKEN"),
        (&["--http", "[::]:0"], "beyond loopback"),
        (&["--http", "127.0.0.1"], "--http takes an address and a port"),
        (&["--issuer", "https://id.example.com"], "--issuer needs --http"),
        (&issuer, "--issuer needs --public-url"),
        (&["--http", "0", "--issuer", "http://id.example.com"], "--allow-http"),
        (&["--http", "0", "--public-url", "mcp.example.com"], "--public-url takes a URL"),
        (&["--http", "0", "--audience", "a"], "need --issuer"),
        (&["--http", "0", "--http-origin", "*"], "--http-origin takes a whole origin"),
        (&["--http", "0", "--http-host", "*.example.com"], "--http-host takes a whole host name"),
        (&["--store", "memcached://:hunter2@127.0.0.1"], "--store takes"),
    ] {
        let stderr = project.run("serve", flags).exits(2).stderr;
        assert!(stderr.contains(part) && !stderr.contains("hunter2"), "{flags:?}: {stderr}");
    }
    let taken = project.run("serve", &["--http", upstream.url().trim_start_matches("http://")]).exits(1);
    assert!(taken.stderr.contains("Change --http"), "{}", taken.stderr);
    let both = project.env("SHOP_MCP_TOKEN", "t").run("serve", &issuer).exits(2);
    assert!(both.stderr.contains("keep one of them"), "{}", both.stderr);
}

#[test]
fn only_known_hosts_and_origins_get_in() {
    let upstream = Upstream::always(json!(1));
    let project = shop(&upstream, "").env("SHOP_MCP_HTTP_ORIGIN", "https://app.example.com/");
    let server = listen(&project, &["--public-url", "https://mcp.example.com", "--http-host", "MCP.internal"]);
    let client = remote(&server, Era::Modern);
    for host in ["other.example", "localhost.other.example", "192.0.2.1"] {
        refused(client.with("host", host).attempt("get", id("a")), 403, "--http-host");
    }
    for origin in ["https://other.example", "http://app.example.com", "https://app.example.com.other.example", "null"] {
        refused(client.with("origin", origin).attempt("get", id("a")), 403, "--http-origin");
    }
    assert_eq!(upstream.lines(), [""; 0]);

    for host in ["mcp.example.com", "mcp.internal:8080", "localhost:1"] {
        client.with("host", host).call("get", id("a")).ok();
    }
    let page = client.with("origin", "https://app.example.com");
    let preflight = page.with("access-control-request-headers", "authorization").bare(Method::OPTIONS).send().unwrap();
    assert_eq!(preflight.headers()["access-control-allow-headers"], "authorization");
    assert_eq!(page.attempt("get", id("a")).headers()["access-control-allow-origin"], "https://app.example.com");
}

#[test]
fn the_shared_token_is_required_but_not_by_the_probes() {
    const TOKEN: &str = "correct-horse-battery";
    let upstream = Upstream::always(json!(1));
    let project = shop(&upstream, "").env("SHOP_MCP_TOKEN_FILE", "token");
    project.write("token", format!("{TOKEN}\r\n"));
    let server = listen(&project, &[]);
    let client = remote(&server, Era::Legacy);
    assert_eq!(refused(client.attempt("get", id("a")), 401, "SHOP_MCP_TOKEN"), r#"Bearer realm="mcp""#);
    for wrong in [&TOKEN[1..], &TOKEN[..8], &format!("{TOKEN}x"), ""] {
        refused(client.bearing(wrong).attempt("get", id("a")), 401, "SHOP_MCP_TOKEN");
    }
    client.bearing(TOKEN).call("get", json!({ "id": "a", "colour": TOKEN })).ok();
    assert_eq!(upstream.only_request().header("authorization"), None);
    assert_eq!(server.audit(6)[5]["arguments"]["colour"], "[redacted]");
    assert_eq!(["/healthz", "/readyz", "/"].map(|path| get(&server, path).status()), [200, 200, 404]);
}

#[test]
fn a_request_past_the_size_limit_is_refused() {
    let upstream = Upstream::always(json!(1));
    let project = shop(&upstream, "");
    let server = listen(&project, &["--max-request-mib", "1"]);
    let client = remote(&server, Era::Modern);
    let order = |bytes| json!({ "id": "a", "note": "x".repeat(bytes) });
    refused(client.attempt("order", order(1 << 20)), 413, "--max-request-mib");
    let unannounced = reqwest::blocking::Body::new(std::io::Cursor::new(vec![b' '; (1 << 20) + 1]));
    refused(client.bare(Method::POST).body(unannounced).send().unwrap(), 413, "--max-request-mib");
    assert_eq!(upstream.lines(), [""; 0]);
    client.call("order", order(1_000_000)).ok();
}

/// The scripted upstream accepts the store's connection, and waits for ever for HTTP.
#[test]
fn a_store_that_never_answers_stops_writes_and_not_reads() {
    let (upstream, mute) = (Upstream::always(json!(1)), Upstream::always(json!(1)));
    let project = shop(&upstream, "");
    let server = listen(&project, &["--store", &mute.url().replace("http", "redis"), "--rate", "2/h"]);
    let client = remote(&server, Era::Modern);
    client.call("order", id("a")).error().says("Nothing was sent").says("write ledger");
    client.call("get", id("a")).ok();
    client.call("get", id("a")).error().says("rate limit");
    assert_eq!(upstream.lines(), ["GET /things/a"]);
    assert_eq!(get(&server, "/readyz").status(), 200);
}
