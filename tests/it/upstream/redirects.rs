//! Redirects and next-page links, and what they may carry.

use super::*;
use crate::support::{self, Upstream};

const KEY: &str = "query+key/0001";

fn shop(upstream: &Upstream) -> Shop {
    let header = SchemeKind::Header { name: "X-Key".into(), prefix: String::new() };
    let api = api(&upstream.url(), [("header", header), ("query", SchemeKind::Query { name: "key".into() })]);
    Shop::new(api, &[("SHOP_HEADER", "header-key-0002"), ("SHOP_QUERY", KEY)])
}

fn redirect(status: u16, location: &str) -> support::Reply {
    support::Reply::empty(status).header("location", location)
}

#[tokio::test]
async fn a_read_keeps_its_credentials_on_the_same_origin() {
    let upstream = Upstream::in_turn([redirect(301, "/moved?key=stale&a=%7e"), support::Reply::empty(204)]);
    let reply = shop(&upstream).read(&secured(&[&["header", "query"]])).await.unwrap();
    assert_eq!((reply.status, reply.earlier_statuses), (204, vec![301]));
    let second = &upstream.requests()[1];
    assert_eq!(second.target, "/moved?a=%7e&key=query%2Bkey%2F0001");
    assert_eq!((second.header("x-key"), second.header("referer")), (Some("header-key-0002"), None));
}

#[tokio::test]
async fn a_read_leaves_the_origin_with_nothing_and_gets_nothing_back() {
    let other = Upstream::start(|request| redirect(302, &request.query("back").unwrap()));
    let other_url = other.url();
    let upstream = Upstream::start(move |request| match request.path() {
        "/orders" => {
            let host = request.header("host").unwrap();
            redirect(307, &format!("{other_url}{}&back=http://{host}/admin", request.target))
        }
        _ => support::Reply::empty(204),
    });
    let (shop, operation) = (shop(&upstream), secured(&[&["header", "query"]]));
    let request =
        shop.0.prepare(&operation, &value::from_json(&json!({})), &[("X-Tenant".into(), "7".into())]).unwrap();
    assert_eq!(shop.0.send(&operation, &request, &Sending::default()).await.unwrap().status, 204);

    for sent in [&other.only_request(), &upstream.requests()[1]] {
        let mut names: Vec<_> = sent.headers.iter().map(|(name, _)| name.as_str()).collect();
        names.sort();
        assert_eq!(names, ["accept", "accept-encoding", "host", "user-agent"]);
        assert_eq!(sent.query("key"), None);
    }
}

#[tokio::test]
async fn a_credential_in_another_origins_path_or_a_loop_ends_the_read() {
    let other = Upstream::always(json!({}));
    let leaking = Upstream::in_turn([redirect(302, &format!("{}/header-key-0002", other.url()))]);
    assert_says(&shop(&leaking).read(&secured(&[])).await.unwrap_err().prose, "holds a credential");
    assert_eq!(other.requests(), []);
    let looping = Upstream::in_turn([redirect(302, "/orders")]);
    assert_says(&shop(&looping).read(&secured(&[])).await.unwrap_err().prose, "more than 10 times");
}

#[tokio::test]
async fn a_write_follows_only_307_and_308_on_its_own_origin() {
    let other = Upstream::always(json!({}));
    for (status, location, expected) in [
        (307, "/b", 201),
        (308, "/b", 201),
        (301, "/b", 301),
        (302, "/b", 302),
        (303, "/b", 303),
        (307, &other.url(), 307),
    ] {
        let upstream = Upstream::in_turn([redirect(status, location), support::Reply::empty(201)]);
        let reply = shop(&upstream).send(&operation("POST", "/a"), WRITE).await.unwrap();
        assert_eq!((reply.status, reply.follows_unknown), (expected, false));
        assert_eq!(upstream.lines(), ["POST /a", "POST /b"][..if expected == 201 { 2 } else { 1 }]);
    }
    assert_eq!(other.requests(), []);
}

#[tokio::test]
async fn a_next_page_link_gets_its_credential_put_back() {
    for (scheme, pair) in [("query", "key=query%2Bkey%2F0001"), ("header", "access_token=header-key-0002")] {
        let upstream =
            Upstream::in_turn([support::Reply::empty(204).header("link", &format!("<?{pair}&page=2>; rel=next"))]);
        let (shop, operation) = (shop(&upstream), secured(&[&[scheme]]));
        let link = shop.read(&operation).await.unwrap().next_link().unwrap();
        assert_says(&link, "=[redacted]&page=2");
        let next = shop.prepare(&operation, json!({})).unwrap().next_page(&link).unwrap();
        shop.0.send(&operation, &next, &Sending::default()).await.unwrap();
        assert_eq!(upstream.lines()[1], format!("GET /orders?page=2&{pair}"));
    }
}

#[test]
fn a_next_page_link_stays_on_the_origin() {
    let first = Shop::at(UNUSED_URL).prepare(&secured(&[]), json!({})).unwrap();
    for link in ["http://127.0.0.1:2/v1", "https://127.0.0.1:1/v1", "//shop.example", "http://127.0.0.1:1@shop.example"]
    {
        assert_says(&first.next_page(link).unwrap_err(), "another origin");
    }
    assert_says(&first.next_page("file:///orders").unwrap_err(), "not an HTTP URL");
    assert_says(&first.next_page("?cursor=a[redacted]").unwrap_err(), "cannot be put back");
}
