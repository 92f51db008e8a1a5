//! Getting, caching and renewing access tokens.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;

use mcpgen_runtime::plan::OAuth;

use super::*;
use crate::support::{Reply as Scripted, Upstream};

const CLIENT: [(&str, &str); 2] = [("SHOP_OAUTH_CLIENT_ID", "shop"), ("SHOP_OAUTH_CLIENT_SECRET", "s+cret:0001")];

fn oauth_api(upstream: &Upstream, issuer: &Upstream) -> Api {
    let oauth = OAuth { token_url: Some(issuer.url()), scopes: vec!["a".into(), "b".into()], ..OAuth::default() };
    api(&upstream.url(), [("oauth", SchemeKind::OAuth2(oauth))])
}

fn orders() -> Operation {
    secured(&[&["oauth"]])
}

/// Issues `access-token-1`, `refresh-token-1` and so on.
fn issuer(expires_in: Value) -> Upstream {
    let count = AtomicUsize::new(1);
    Upstream::start(move |_| {
        let number = count.fetch_add(1, SeqCst);
        let (access, refresh) = (format!("access-token-{number}"), format!("refresh-token-{number}"));
        Scripted::json(json!({ "access_token": access, "refresh_token": refresh, "expires_in": expires_in }))
    })
}

/// Echoes every token but this one, which gets a 401.
fn rejecting(rejected: &'static str) -> Upstream {
    Upstream::start(move |request| match request.header("authorization").unwrap() {
        token if token.contains(rejected) => Scripted::empty(401),
        token => Scripted::json(json!(token)),
    })
}

#[tokio::test]
async fn many_calls_share_one_token_and_one_renewal() {
    let (upstream, issuer) = (rejecting("access-token-1"), issuer(json!("3600")));
    let shop = Arc::new(Shop::new(oauth_api(&upstream, &issuer), &CLIENT));
    let calls = std::iter::repeat_n(shop, 20).map(|shop| async move { shop.read(&orders()).await.unwrap() });
    for reply in calls.collect::<tokio::task::JoinSet<_>>().join_all().await {
        assert_eq!(json_of(&reply), "Bearer [redacted]");
    }
    let asked = issuer.requests();
    assert_eq!(asked.len(), 2);
    assert_eq!(asked[0].text(), "grant_type=client_credentials&scope=a+b");
    assert_eq!(asked[0].header("authorization"), Some("Basic c2hvcDpzJTJCY3JldCUzQTAwMDE="));
}

#[tokio::test]
async fn a_second_401_is_the_reply_and_a_ready_token_is_never_renewed() {
    let (upstream, issuer) = (rejecting("token"), issuer(json!(null)));
    let fetching = Shop::new(oauth_api(&upstream, &issuer), &CLIENT);
    let reply = fetching.send(&Operation { method: "POST".into(), ..orders() }, WRITE).await.unwrap();
    assert_eq!((reply.status, reply.earlier_statuses, reply.follows_unknown), (401, vec![401], false));
    assert_eq!(fetching.0.credential_variables(&orders()), CLIENT.map(|(name, _)| name));

    let ready = Shop::new(oauth_api(&upstream, &issuer), &[CLIENT[0], CLIENT[1], ("SHOP_OAUTH", "ready-token")]);
    assert_eq!(ready.read(&orders()).await.unwrap().status, 401);
    assert_eq!((issuer.requests().len(), upstream.requests().len()), (2, 3));
}

#[tokio::test]
async fn a_rotated_refresh_token_survives_a_restart() {
    let (upstream, issuer, state) = (rejecting("none"), issuer(json!(0)), tempfile::tempdir().unwrap());
    let start = |token| {
        let variables = [CLIENT[0], ("SHOP_OAUTH_REFRESH_TOKEN", token)];
        Shop::with_state(oauth_api(&upstream, &issuer), &variables, Some(state.path()))
    };
    let (first, restarted, reconfigured) = (start("given"), start("given"), start("another"));
    for shop in [&first, &first, &restarted, &first, &reconfigured] {
        shop.read(&orders()).await.unwrap();
    }
    let spent = ["given", "refresh-token-1", "refresh-token-2", "refresh-token-3", "another"];
    let forms: Vec<_> = issuer.requests().iter().map(|request| request.text()).collect();
    assert_eq!(forms, spent.map(|token| format!("grant_type=refresh_token&refresh_token={token}&client_id=shop")));
    assert_eq!(first.0.scrub("refresh-token-4"), "[redacted]");
    #[cfg(unix)]
    for file in std::fs::read_dir(state.path().join("refresh-tokens")).unwrap() {
        assert_eq!(std::os::unix::fs::MetadataExt::mode(&file.unwrap().metadata().unwrap()) & 0o777, 0o600);
    }
}

#[tokio::test]
async fn the_secret_goes_in_the_form_where_basic_is_refused() {
    let upstream = rejecting("none");
    let issuer = Upstream::start(|request| match request.text().ends_with("&client_secret=s%2Bcret%3A0001") {
        true => Scripted::json(json!({ "access_token": "access-token", "expires_in": 0 })),
        false => Scripted::json(json!({ "error": "invalid_client" })).status(401),
    });
    let shop = Shop::new(oauth_api(&upstream, &issuer), &CLIENT);
    for _ in 0..2 {
        shop.read(&orders()).await.unwrap();
    }
    assert_eq!(issuer.requests().len(), 3);
}

#[tokio::test]
async fn a_refused_grant_names_the_variables_and_not_the_secret() {
    let upstream = rejecting("none");
    let words = json!({ "error": "invalid_client", "error_description": "s+cret:0001 has lapsed" });
    let issuer = Upstream::in_turn([Scripted::json(words).status(401)]);
    let failure = Shop::new(oauth_api(&upstream, &issuer), &CLIENT).read(&orders()).await.unwrap_err();
    assert!(!failure.may_have_arrived && upstream.requests().is_empty());
    assert_says(&failure.prose, "invalid_client: [redacted] has lapsed");
    assert_says(&failure.prose, "SHOP_OAUTH_CLIENT_SECRET");
    let unset = Shop::new(oauth_api(&upstream, &issuer), &CLIENT[..1]).read(&orders()).await.unwrap_err();
    assert_says(&unset.prose, "SHOP_OAUTH (or SHOP_OAUTH_CLIENT_ID and SHOP_OAUTH_CLIENT_SECRET)");
}
