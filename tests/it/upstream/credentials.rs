//! Which credential is sent, in what form, and what is said when there is none.

use mcpgen_runtime::upstream::variables;

use super::*;
use crate::support::Upstream;

fn schemes(url: &str) -> Api {
    api(
        url,
        [
            ("token", SchemeKind::Bearer),
            ("login", SchemeKind::Basic),
            ("APIKey", SchemeKind::Header { name: "X-Key".into(), prefix: "token ".into() }),
            ("queryKey", SchemeKind::Query { name: "key".into() }),
            ("session", SchemeKind::Cookie { name: "sid".into() }),
        ],
    )
}

/// The `Authorization` header that arrives, or the prose.
async fn authorization(alternatives: &[&[&str]], variables: &[(&str, &str)]) -> Result<Option<String>, String> {
    let upstream = Upstream::always(json!({}));
    match Shop::new(schemes(&upstream.url()), variables).read(&secured(alternatives)).await {
        Ok(_) => Ok(upstream.only_request().header("authorization").map(str::to_owned)),
        Err(failure) => {
            assert!(!failure.may_have_arrived && upstream.requests().is_empty());
            Err(failure.prose)
        }
    }
}

#[tokio::test]
async fn each_scheme_goes_in_its_place_beside_the_arguments() {
    let upstream = Upstream::always(json!({}));
    let variables = [("SHOP_LOGIN", "ada:é"), ("SHOP_APIKEY", "k"), ("SHOP_QUERY_KEY", "a+b"), ("SHOP_SESSION", "s=")];
    let shop = Shop::new(schemes(&upstream.url()), &variables);
    let parameters =
        vec![parameter("q", Location::Query, Style::Form, true), parameter("c", Location::Cookie, Style::Form, true)];
    let operation = Operation { parameters, ..secured(&[&["login", "APIKey", "queryKey", "session"]]) };
    let request = shop.prepare(&operation, json!({ "q": 1, "c": 2 })).unwrap();
    assert_eq!((request.url.query(), request.headers.len()), (Some("q=1"), 1));
    shop.0.send(&operation, &request, &Sending::default()).await.unwrap();

    let sent = upstream.only_request();
    assert_eq!(sent.target, "/orders?q=1&key=a%2Bb");
    let headers = ["authorization", "x-key", "cookie"].map(|name| sent.header(name).unwrap());
    assert_eq!(headers, ["Basic YWRhOsOp", "token k", "c=2; sid=s="]);
}

#[tokio::test]
async fn the_first_alternative_that_is_fully_set_is_used() {
    let alternatives: &[&[&str]] = &[&[], &["undefined"], &["login", "session"], &["token"]];
    let (token, login, session) = (("SHOP_TOKEN", "t"), ("SHOP_LOGIN", "a:b"), ("SHOP_SESSION", "s"));
    assert_eq!(authorization(alternatives, &[token, login, session]).await, Ok(Some("Basic YTpi".into())));
    assert_eq!(authorization(alternatives, &[token, login, ("SHOP_SESSION", "")]).await, Ok(Some("Bearer t".into())));
    assert_eq!(authorization(alternatives, &[login]).await, Ok(None));
    assert_eq!(authorization(&[], &[token]).await, Ok(None));
    let missing = authorization(&alternatives[2..], &[login]).await.unwrap_err();
    assert_says(&missing, "must set SHOP_SESSION, or SHOP_TOKEN,");
}

#[tokio::test]
async fn a_file_is_read_as_people_save_it() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let read = async |bytes: &[u8]| {
        std::fs::write(&file, bytes).unwrap();
        authorization(&[&["token"]], &[("SHOP_TOKEN", ""), ("SHOP_TOKEN_FILE", file.path().to_str().unwrap())]).await
    };
    for bytes in [&b"ab"[..], b"ab\n", b"\xef\xbb\xbfab \r\n\r\n", b"\xff\xfea\0b\0\r\0\n\0", b"bearer ab\n"] {
        assert_eq!(read(bytes).await, Ok(Some("Bearer ab".into())), "{bytes:?}");
    }
    assert_says(&read(b"\n").await.unwrap_err(), "SHOP_TOKEN_FILE is empty");
    assert_says(&read(b"one\ntwo").await.unwrap_err(), "SHOP_TOKEN holds a line break");
    assert_says(&read(&[b'a'; 70_000]).await.unwrap_err(), "too large");
    let mistaken = authorization(&[&["token"]], &[("SHOP_TOKEN_FILE", "the-secret-itself")]).await.unwrap_err();
    assert!(mistaken.contains("SHOP_TOKEN_FILE cannot be read") && !mistaken.contains("itself"), "{mistaken}");
}

#[test]
fn plain_http_carries_credentials_to_loopback_only() {
    let check =
        |url, alternatives| Shop::new(schemes(url), &[("SHOP_TOKEN", "t")]).0.check_credentials(&secured(alternatives));
    for url in ["https://shop.example", "http://localhost:1", "http://127.8.0.1", "http://[::1]"] {
        assert_eq!(check(url, &[&["token"]]), Ok(()));
    }
    for url in ["http://shop.example", "http://localhost.example", "http://127.0.0.1.example"] {
        assert_says(&check(url, &[&["token"]]).unwrap_err(), "--allow-http");
        assert_eq!(check(url, &[]), Ok(()));
    }
}

#[test]
fn further_apis_have_their_name_in_their_variables() {
    let crm = Api { name: Some("crm".into()), ..api(UNUSED_URL, [("apiKey", SchemeKind::Bearer)]) };
    let plan = Plan { name: "my-shop".into(), apis: vec![Api::default(), crm], ..Plan::default() };
    let names: Vec<_> = variables(&plan).into_iter().map(|variable| variable.name).collect();
    assert_eq!(names, ["MY_SHOP_BASE_URL", "MY_SHOP_CRM_BASE_URL", "MY_SHOP_CRM_API_KEY"]);
}
