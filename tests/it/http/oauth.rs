//! The resource server: which tokens get in, and what the others are told.

use base64::prelude::{BASE64_URL_SAFE_NO_PAD as BASE64, Engine};

use super::*;

const METADATA_URL: &str = "https://mcp.example.com/.well-known/oauth-protected-resource/mcp";
const SCOPED: &str = r#"
[tools.scoped]
description = "Needs two scopes."
scopes = ["things:read", "things:list"]
call = "getThing"
with = { id = "{{ $caller.sub }}" }
"#;

#[test]
fn a_stranger_is_told_where_to_sign_in() {
    let (issuer, upstream) = (Issuer::start(), Upstream::always(json!(1)));
    let project = shop(&upstream, SCOPED);
    let server = listen_behind(&issuer, &project, &[]);
    let challenge = refused(remote(&server, Era::Modern).send("tools/list", json!({})), 401, &issuer.url());
    assert_eq!(challenge, format!(r#"Bearer resource_metadata="{METADATA_URL}", scope="things:list things:read""#));
    let metadata = json!({
        "resource": Issuer::AUDIENCE,
        "authorization_servers": [issuer.url()],
        "scopes_supported": ["things:list", "things:read"],
        "bearer_methods_supported": ["header"],
    });
    assert_eq!(last_message(get(&server, "/.well-known/oauth-protected-resource/mcp")), metadata);
}

#[test]
fn no_faulty_token_reaches_the_upstream_or_the_log() {
    let (issuer, upstream) = (Issuer::start(), Upstream::always(json!(1)));
    let project = shop(&upstream, "");
    let server = listen_behind(&issuer, &project, &[]);
    let now = jiff::Timestamp::now().as_second();
    let with = |name: &str, value: Value| {
        let mut claims = issuer.claims("ann", "");
        claims[name] = value;
        claims.as_object_mut().unwrap().retain(|_, value| !value.is_null());
        issuer.sign(&claims)
    };
    let good = issuer.token("ann", "");
    let [header, claims, signature] = good.split('.').collect::<Vec<_>>()[..] else { panic!("{good}") };
    let encoded = |json: Value| BASE64.encode(json.to_string());
    let faulty = [
        (with("exp", json!(now - 1)), "has expired"),
        (with("exp", json!(now - 3600)), "has expired"),
        (with("exp", Value::Null), "`exp`"),
        (with("exp", json!("never")), "`exp`"),
        (with("nbf", json!(now + 3600)), "not valid yet"),
        (with("aud", Value::Null), "`aud`"),
        (with("aud", json!([])), "aud"),
        (with("aud", json!(7)), "aud"),
        (with("aud", json!("https://other.example/mcp")), "not for the audience"),
        (with("iss", Value::Null), "`iss`"),
        (with("iss", json!("https://other.example")), "not from the issuer"),
        (with("sub", Value::Null), "`sub`"),
        (with("cnf", json!({ "jkt": "thumbprint" })), "bound to a key"),
        (format!("{}.{claims}.", encoded(json!({ "alg": "none" }))), "not a signed JWT"),
        (format!("{header}.{claims}."), "not signed by"),
        (format!("{}.{claims}.{signature}", encoded(json!({ "alg": "HS256" }))), "public-key"),
        (format!("{header}.{}.{signature}", encoded(issuer.claims("admin", ""))), "not signed by"),
        (Issuer::start().sign(&issuer.claims("ann", "")), "not signed by"),
        ("an-opaque-token".to_owned(), "not a signed JWT"),
    ];
    for era in Era::BOTH {
        let client = remote(&server, era);
        for (token, why) in &faulty {
            let challenge = refused(client.bearing(token).attempt("get", id("a")), 401, why);
            assert!(challenge.contains(METADATA_URL) && challenge.contains("invalid_token"), "{challenge}");
        }
        let in_query = Remote::new(format!("{}?access_token={good}", client.url), era);
        refused(in_query.attempt("get", id("a")), 401, "Sign in");
    }
    assert_eq!(upstream.lines(), [""; 0]);

    let client = remote(&server, Era::Modern);
    client.bearing(&good).call("get", json!({ "id": "a", "colour": good })).ok();
    assert_eq!(upstream.only_request().header("authorization"), None);
    client.bearing(&with("aud", json!(["another", Issuer::AUDIENCE]))).call("get", id("a")).ok();
    client.bearing(&with("exp", json!(now as f64 + 600.5))).call("get", id("a")).ok();
    let refusals = 2 * (faulty.len() + 1);
    let lines = server.audit(refusals + 1);
    assert!(lines[..refusals].iter().all(|line| line["outcome"] == "unauthenticated" && line["tool"] == "get"));
    assert_eq!(lines[refusals]["caller"], format!("{}#ann", issuer.url()));
    let log = server.stderr();
    assert!(faulty.iter().map(|(token, _)| token).chain([&good]).all(|token| !log.contains(token)), "{log}");
}

/// Another library, `jose`, signed these tokens. They have no claims, which is noticed only after a good signature.
#[test]
fn each_algorithms_signature_is_verified() {
    let signers: Vec<Value> = serde_json::from_str(include_str!("signed.json")).unwrap();
    let keys: Value = signers.iter().map(|signer| signer["key"].clone()).collect();
    let issuer = Upstream::start(move |request| {
        let url = format!("http://{}", request.header("host").unwrap());
        Reply::json(json!({ "issuer": url, "jwks_uri": url, "keys": keys }))
    });
    let project = shop(&issuer, "");
    let server = listen(&project, &["--issuer", &issuer.url(), "--public-url", Issuer::AUDIENCE]);
    let tokens: Vec<_> = signers.iter().flat_map(|signer| signer["tokens"].as_array().unwrap()).collect();
    assert_eq!(tokens.len(), 9);
    for token in tokens.into_iter().filter_map(Value::as_str) {
        let altered = token.replace(".e30.", &format!(".{}.", BASE64.encode("{ }")));
        for (token, why) in [(token, "has no valid"), (&altered, "not signed by")] {
            refused(remote(&server, Era::Modern).bearing(token).attempt("get", id("a")), 401, why);
        }
    }
}

#[test]
fn a_token_that_was_accepted_stops_at_its_expiry() {
    let (issuer, upstream) = (Issuer::start(), Upstream::always(json!(1)));
    let project = shop(&upstream, "");
    let server = listen_behind(&issuer, &project, &["--rate", "off"]);
    let (client, expires) = wait_for("a short-lived token to be accepted", || {
        let (mut claims, expires) = (issuer.claims("ann", ""), jiff::Timestamp::now().as_second() + 2);
        claims["exp"] = expires.into();
        let client = remote(&server, Era::Modern).bearing(&issuer.sign(&claims));
        (client.attempt("get", id("a")).status() == 200).then_some((client, expires))
    });
    wait_for("the expiry", || (jiff::Timestamp::now().as_second() >= expires).then_some(()));
    refused(client.attempt("get", id("a")), 401, "has expired");
}

#[test]
fn a_missing_scope_gets_403_and_a_broader_one_may_stand_in() {
    let (issuer, upstream) = (Issuer::start(), Upstream::always(json!(1)));
    let project = shop(&upstream, SCOPED);
    let server = listen_behind(&issuer, &project, &["--scope-implies", "admin=things:read,things:read=things:list"]);
    for era in Era::BOTH {
        let lacking = remote(&server, era).bearing(&issuer.token("ann", "things:list things:readers"));
        let challenge = refused(lacking.attempt("scoped", json!({})), 403, "things:read");
        assert!(challenge.ends_with(r#"scope="things:read things:list", error="insufficient_scope""#), "{challenge}");
    }
    assert_eq!(audited(&server, 2, "outcome"), json!(["forbidden", "forbidden"]));
    assert_eq!(server.audit(2)[0]["caller"], format!("{}#ann", issuer.url()));

    let mut listed = issuer.claims("cy", "");
    listed["scp"] = json!(["things:read"]);
    for token in [issuer.token("ann", "things:list things:read"), issuer.token("bob", "admin"), issuer.sign(&listed)] {
        remote(&server, Era::Modern).bearing(&token).call("scoped", json!({})).ok();
    }
    assert_eq!(upstream.lines(), ["GET /things/ann", "GET /things/bob", "GET /things/cy"]);
}

#[test]
fn resources_and_prompts_have_their_scopes_checked_too() {
    let (issuer, upstream) = (Issuer::start(), Upstream::always(json!(1)));
    let intents = "resources.thing = { uri = 'shop://things/{id}', call = 'getThing', scopes = ['r'] }\n\
                   prompts.greet = { text = 'Greet {{ $caller.sub }}.', scopes = ['p'] }";
    let project = project(include_str!("../engine/shop.yaml"), &format!("server.name = 'shop'\n{intents}"));
    let project = project.env("SHOP_BASE_URL", upstream.url());
    let server = listen_behind(&issuer, &project, &[]);
    let requests =
        [("resources/read", json!({ "uri": "shop://things/a" })), ("prompts/get", json!({ "name": "greet" }))];
    for era in Era::BOTH {
        let client = remote(&server, era);
        assert!(refused(client.send("prompts/list", json!({})), 401, "Sign in").ends_with(r#"scope="p r""#));
        for (method, params) in requests.clone() {
            refused(client.bearing(&issuer.token("ann", "")).send(method, params), 403, "needs the scopes");
        }
    }
    assert_eq!(audited(&server, 6, "tool").as_array().unwrap()[1..3], ["resources.thing", "prompts.greet"]);
    assert_eq!(upstream.lines(), [""; 0]);
    let client = remote(&server, Era::Modern).bearing(&issuer.token("ann", "p r"));
    let [thing, greeting] = requests.map(|(method, params)| client.result(method, params));
    assert_eq!([&thing["cacheScope"], &greeting["messages"][0]["content"]["text"]], ["private", "Greet ann."]);
}

#[test]
fn the_issuer_is_found_by_either_standard() {
    let upstream = Upstream::always(json!(1));
    let project = shop(&upstream, "");
    for (metadata, path) in [
        ("/.well-known/openid-configuration", ""),
        ("/.well-known/oauth-authorization-server/tenant", "/tenant"),
        ("/tenant/.well-known/openid-configuration", "/tenant"),
    ] {
        let issuer = Issuer::described_at(metadata);
        let (url, mut claims) = (format!("{}{path}", issuer.url()), issuer.claims("ann", ""));
        (claims["iss"], claims["aud"]) = (json!(url), json!("api://shop"));
        let server =
            listen(&project, &["--issuer", &url, "--public-url", Issuer::AUDIENCE, "--audience", "api://shop"]);
        remote(&server, Era::Modern).bearing(&issuer.sign(&claims)).call("get", id("a")).ok();
    }
}

#[test]
fn keys_are_cached_and_follow_a_rotation() {
    let (issuer, upstream) = (Issuer::start(), Upstream::always(json!(1)));
    let project = shop(&upstream, "");
    let server = listen_behind(&issuer, &project, &[]);
    let (client, old) = (remote(&server, Era::Modern), issuer.token("ann", ""));
    let fetches = || issuer.server.lines().iter().filter(|line| *line == "GET /keys").count();
    wait_for("readiness", || (get(&server, "/readyz").status() == 200).then_some(()));
    for token in [&old, &issuer.token("bob", "")] {
        client.bearing(token).call("get", id("a")).ok();
    }
    assert_eq!(fetches(), 1);

    issuer.rotate();
    client.bearing(&issuer.token("ann", "")).call("get", id("a")).ok();
    for _ in 0..30 {
        refused(client.bearing(&old).attempt("get", id("a")), 401, "not signed by");
    }
    assert!(fetches() < 10, "unknown keys made the server fetch {} times", fetches());
}

#[test]
fn an_issuer_that_cannot_be_reached_lets_nobody_new_in() {
    let (issuer, upstream) = (Issuer::start(), Upstream::always(json!(1)));
    let project = shop(&upstream, "");
    issuer.set_down(true);
    let server = listen_behind(&issuer, &project, &[]);
    let ann = remote(&server, Era::Modern).bearing(&issuer.token("ann", ""));
    refused(ann.attempt("get", id("a")), 503, "cannot reach its issuer");
    refused(get(&server, "/readyz"), 503, "keys");
    server.wait_for_stderr("cannot fetch the keys of --issuer");
    assert_eq!(upstream.lines(), [""; 0]);

    issuer.set_down(false);
    wait_for("readiness", || (get(&server, "/readyz").status() == 200).then_some(()));
    ann.call("get", id("a")).ok();
    issuer.set_down(true);
    issuer.rotate();
    refused(ann.bearing(&issuer.token("bob", "")).attempt("get", id("a")), 503, "cannot reach its issuer");
    ann.call("get", id("a")).ok();
}
