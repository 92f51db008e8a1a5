//! Each caller acts upstream as themselves, and nothing of theirs passes to another.

use std::collections::HashMap;
use std::thread;

use base64::prelude::{BASE64_STANDARD, Engine};

use super::*;

const FROM_HEADER: &str = "[api.auth.key]\ntype = 'header'\nname = 'X-Key'\nfrom_header = 'X-Upstream-Key'";

/// Says which credential it got, in two spellings.
fn echo(header: &'static str) -> Upstream {
    Upstream::start(move |request| {
        let credential = request.header(header).unwrap_or_default();
        Reply::json(json!({ "raw": credential, "encoded": BASE64_STANDARD.encode(credential) }))
    })
}

fn exchanging(upstream: &Upstream, endpoint: &Upstream) -> Project {
    let url = endpoint.url();
    shop(
        upstream,
        &format!("[api.auth.user]\ntype = 'oauth2'\ngrant = 'token_exchange'\nscopes = ['a']\ntoken_url = '{url}'"),
    )
    .env("SHOP_USER_CLIENT_ID", "shop")
    .env("SHOP_USER_CLIENT_SECRET", "the-clients-secret")
    .env("SHOP_USER_AUDIENCE", "things")
    .env("SHOP_USER", "the-operators-token")
}

fn form(request: &Request) -> HashMap<String, String> {
    url::form_urlencoded::parse(&request.body).into_owned().collect()
}

#[test]
fn no_ledger_entry_confirmation_limit_or_session_passes_between_callers() {
    let (issuer, upstream) = (Issuer::start(), Upstream::always(json!(1)));
    let project = shop(&upstream, "[tools.scarce]\ndescription = 'Once a day.'\ncall = 'getThing'\nrate = '1/day'");
    let server = listen_behind(&issuer, &project, &[]);
    let as_caller = |name| remote(&server, Era::Legacy).bearing(&issuer.token(name, ""));
    let (ann, bob, ann_again) = (as_caller("ann"), as_caller("bob"), as_caller("ann"));

    for caller in [&ann, &bob, &ann_again] {
        caller.call("order", json!({ "id": "a", "idempotency_key": "k" })).ok();
    }
    assert_eq!(audited(&server, 3, "outcome"), json!(["ok", "ok", "replayed"]));

    let confirmed = json!({ "id": "a", "confirm_token": ann.call("delete", id("a")).confirm_token() });
    bob.call("delete", confirmed.clone()).error().says("not valid");
    ann_again.call("delete", confirmed).ok();

    ann.call("scarce", id("a")).ok();
    ann_again.call("scarce", id("a")).error().says("rate limit");
    bob.call("scarce", id("a")).ok();

    let session = ann.eliciting().initialize();
    refused(session.bearing(&issuer.token("bob", "")).attempt("delete", id("a")), 404, "another caller's");
}

#[test]
fn each_caller_brings_their_own_key_and_never_borrows_the_operators() {
    let upstream = echo("x-key");
    let project = shop(&upstream, FROM_HEADER).env("SHOP_KEY", "the-operators-key");
    let server = listen(&project, &[]);
    let client = remote(&server, Era::Modern);
    client.call("get", id("a")).error().says("the MCP client's X-Upstream-Key header");

    for key in ["the-key-of-ann", "the-key-of-bob"] {
        let caller = client.with("x-upstream-key", key);
        let answer = caller.call("order", json!({ "id": "a", "note": key })).ok();
        assert_eq!(answer.structured, json!({ "raw": "[redacted]", "encoded": "[redacted]" }));
        caller.call("order", json!({ "id": "a", "note": key })).error().says("already succeeded");
    }
    project.call("get", id("a"), &[]).exits(0);
    let sent: Vec<_> = upstream.requests().iter().map(|request| request.header("x-key").unwrap().to_owned()).collect();
    assert_eq!(sent, ["the-key-of-ann", "the-key-of-bob", "the-operators-key"]);
    let callers = audited(&server, 5, "caller");
    assert!(
        callers[1] == callers[2] && callers[2] != callers[3] && !server.stderr().contains("the-key-of"),
        "{callers}"
    );
}

#[test]
fn callers_at_once_each_get_their_own_exchanged_token_once() {
    let (issuer, upstream) = (Issuer::start(), echo("authorization"));
    let names: HashMap<_, _> = (0..8).map(|n| (issuer.token(&format!("user{n}"), ""), format!("user{n}"))).collect();
    let known = names.clone();
    let endpoint = Upstream::start(move |request| {
        Reply::json(json!({ "access_token": format!("exchanged-{}", known[&form(request)["subject_token"]]) }))
    });
    let project = exchanging(&upstream, &endpoint);
    let server = listen_behind(&issuer, &project, &[]);
    thread::scope(|scope| {
        for (token, name) in names.iter().cycle().take(3 * names.len()) {
            let caller = remote(&server, Era::Modern).bearing(token);
            scope.spawn(move || assert_eq!(caller.call("get", id(name)).structured["raw"], "Bearer [redacted]"));
        }
    });
    assert_eq!((upstream.requests().len(), endpoint.requests().len()), (24, 8));
    for request in upstream.requests() {
        let name = request.path().trim_start_matches("/things/");
        assert_eq!(request.header("authorization"), Some(&*format!("Bearer exchanged-{name}")));
    }
    let asked = form(&endpoint.requests()[0]);
    assert_eq!(asked["grant_type"], "urn:ietf:params:oauth:grant-type:token-exchange");
    assert_eq!(asked["subject_token_type"], "urn:ietf:params:oauth:token-type:access_token");
    assert_eq!([&asked["scope"], &asked["audience"]], ["a", "things"]);
}

#[test]
fn a_failed_exchange_sends_nothing_and_shows_no_token() {
    let (issuer, upstream) = (Issuer::start(), Upstream::always(json!(1)));
    let (ann, bob) = (issuer.token("ann", ""), issuer.token("bob", ""));
    let refusal = Reply::json(json!({ "error": "invalid_grant", "error_description": format!("no: {ann}") }));
    let endpoint = Upstream::in_turn([refusal.status(400), Reply::json(json!({ "access_token": bob }))]);
    let project = exchanging(&upstream, &endpoint);
    let server = listen_behind(&issuer, &project, &[]);
    let client = remote(&server, Era::Modern);
    client.bearing(&ann).call("get", id("a")).error().says("invalid_grant").never_says(&ann[..40]);
    client.bearing(&bob).call("get", id("a")).error().says("the caller's own token");
    assert_eq!(upstream.lines(), [""; 0]);

    let unset = project.env("SHOP_USER", "");
    unset.serve(&[]).call("get", id("a")).error().says("SHOP_USER (or --http and --issuer");
}

#[test]
fn a_token_that_the_upstream_rejects_is_exchanged_anew() {
    let (issuer, upstream) = (Issuer::start(), Upstream::in_turn([Reply::empty(401), Reply::json(json!(1))]));
    let endpoint =
        Upstream::in_turn(["first-token", "second-token"].map(|it| Reply::json(json!({ "access_token": it }))));
    let project = exchanging(&upstream, &endpoint);
    let server = listen_behind(&issuer, &project, &[]);
    remote(&server, Era::Modern).bearing(&issuer.token("ann", "")).call("get", id("a")).ok();
    assert_eq!(upstream.requests()[1].header("authorization"), Some("Bearer second-token"));
}

#[test]
fn no_other_security_alternative_lends_a_caller_the_operators_rights() {
    let (issuer, endpoint) = (Issuer::start(), Upstream::always(json!({ "access_token": "the-own-of-ann" })));
    let spec = format!(
        "{}security: [{{ admin: [] }}, {{ user: [] }}]\ncomponents:\n  securitySchemes:\n    \
         admin: {{ type: apiKey, in: header, name: X-Admin }}\n    user: {{ type: http, scheme: bearer }}\n",
        include_str!("../engine/shop.yaml")
    );
    let exchange = format!("type = 'oauth2'\ngrant = 'token_exchange'\ntoken_url = '{}'", endpoint.url());
    for (auth, client_id) in [("from_header = 'X-Upstream-Key'", ""), (&*exchange, "shop"), (&*exchange, "")] {
        let upstream = Upstream::in_turn([Reply::empty(401), Reply::empty(401), Reply::empty(403)]);
        let project = project(&spec, &format!("{TOOLS}\n[api.auth.user]\n{auth}"))
            .env("SHOP_BASE_URL", upstream.url())
            .env("SHOP_ADMIN", "the-operators-key")
            .env("SHOP_USER_CLIENT_ID", client_id);
        let server = listen_behind(&issuer, &project, &[]);
        let mut ann = remote(&server, Era::Modern).bearing(&issuer.token("ann", ""));
        if client_id.is_empty() {
            ann.call("get", id("a")).error().says("A credential is missing").never_says("SHOP_ADMIN");
            ann = ann.with("x-upstream-key", "the-own-of-ann");
        }
        if auth != exchange || !client_id.is_empty() {
            ann.call("get", id("a")).error().says("did not accept the user's credential");
            ann.call("get", id("a")).error();
            ann.call("get", id("a")).error().says("The user's account lacks the right");
        }
        for request in upstream.take_requests() {
            let sent = (request.header("authorization"), request.header("x-admin"));
            assert_eq!(sent, (Some("Bearer the-own-of-ann"), None));
        }
        project.call("get", id("a"), &[]).exits(1);
        assert_eq!(upstream.requests()[0].header("x-admin"), Some("the-operators-key"));
    }
}
