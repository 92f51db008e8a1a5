//! Upstreams that fail: what is retried, what is bounded, and what is said to have arrived.

use std::io::Write;
use std::time::Duration;

use super::*;
use crate::support::{ClosedPort, Reply as Scripted, Upstream};

const KEYED: Sending = Sending { idempotency_key: Some("key-1"), ..WRITE };

fn honouring_keys(method: &str) -> Operation {
    Operation { idempotency_header: Some("Idempotency-Key".into()), ..operation(method, "/") }
}

fn ok() -> Scripted {
    Scripted::json(json!({ "id": 1 }))
}

#[tokio::test]
async fn a_read_is_tried_three_times() {
    for fault in [Scripted::dropped(), Scripted::raw("garbage\r\n\r\n"), ok().cut_at(3), Scripted::empty(503)] {
        let upstream = Upstream::in_turn([fault, ok()]);
        assert_eq!(json_of(&Shop::at(&upstream.url()).read(&secured(&[])).await.unwrap()), json!({ "id": 1 }));
    }
    let upstream = Upstream::in_turn([Scripted::empty(429), Scripted::empty(502)]);
    let reply = Shop::at(&upstream.url()).read(&secured(&[])).await.unwrap();
    assert_eq!((reply.status, reply.earlier_statuses), (502, vec![429, 502]));
}

#[tokio::test]
async fn a_refusal_or_a_long_retry_after_is_the_reply() {
    let waits = ["3600", "18446744073709549000"].map(|seconds| Scripted::empty(429).header("retry-after", seconds));
    for reply in waits.into_iter().chain([Scripted::empty(404), Scripted::empty(401)]) {
        let upstream = Upstream::in_turn([reply, ok()]);
        assert!(Shop::at(&upstream.url()).read(&secured(&[])).await.unwrap().status >= 400);
    }
}

#[tokio::test]
async fn a_write_is_resent_only_when_that_is_safe() {
    let table = [
        (operation("POST", "/"), KEYED, 1),
        (operation("GET", "/"), WRITE, 1),
        (honouring_keys("PATCH"), WRITE, 1),
        (honouring_keys("POST"), KEYED, 2),
        (operation("PUT", "/"), WRITE, 2),
        (operation("DELETE", "/"), WRITE, 2),
    ];
    for (operation, sending, count) in table {
        for fault in [Scripted::dropped(), Scripted::empty(503)] {
            let upstream = Upstream::in_turn([fault, ok()]);
            match Shop::at(&upstream.url()).send(&operation, sending).await {
                Ok(reply) => assert_eq!((reply.status, reply.follows_unknown), [(503, false), (200, true)][count - 1]),
                Err(failure) => assert!(failure.may_have_arrived),
            }
            let keys: Vec<_> =
                upstream.requests().iter().map(|it| it.header("idempotency-key").map(str::to_owned)).collect();
            let key = operation.idempotency_header.as_ref().and(sending.idempotency_key).map(str::to_owned);
            assert_eq!(keys, vec![key; count], "{}", operation.method);
        }
    }
}

#[tokio::test]
async fn a_write_dropped_on_a_reused_connection_is_not_resent() {
    let upstream = Upstream::in_turn([ok(), Scripted::dropped(), ok()]);
    let shop = Shop::at(&upstream.url());
    shop.read(&secured(&[])).await.unwrap();
    assert!(shop.send(&operation("POST", "/"), WRITE).await.unwrap_err().may_have_arrived);
    assert_eq!(upstream.lines(), ["GET /orders", "POST /"]);
    assert_eq!(upstream.requests()[1].header("content-length"), Some("0"));
}

#[tokio::test]
async fn a_refusal_after_an_unknown_outcome_is_still_unknown() {
    let delete = async |first| {
        let upstream = Upstream::in_turn([first, Scripted::text("No such order").status(404)]);
        Shop::at(&upstream.url()).send(&operation("DELETE", "/"), WRITE).await
    };
    for first in [Scripted::dropped(), Scripted::empty(504)] {
        let failure = delete(first).await.unwrap_err();
        assert!(failure.may_have_arrived && failure.statuses.ends_with(&[404]));
        assert_says(&failure.prose, "No such order");
    }
    assert_eq!(delete(Scripted::empty(429)).await.unwrap().status, 404);
}

#[tokio::test]
async fn a_write_that_cannot_connect_has_not_arrived_and_shows_no_query() {
    let port = ClosedPort::reserve();
    let failure = Shop::at(&port.url()).send(&operation("POST", "/?private=1"), WRITE).await.unwrap_err();
    assert!(!failure.may_have_arrived && !failure.prose.contains("private"), "{failure:?}");
    assert_says(&failure.prose, "could not be reached");
}

#[tokio::test]
async fn a_writes_status_stands_when_its_body_is_cut() {
    let upstream = Upstream::in_turn([ok().status(201).cut_at(3)]);
    let reply = Shop::at(&upstream.url()).send(&operation("POST", "/"), WRITE).await.unwrap();
    assert!(matches!((reply.status, reply.body), (201, Body::Unreadable(why)) if why.contains("cut short")));
}

#[tokio::test]
async fn a_hanging_upstream_times_out() {
    let upstream = Upstream::in_turn([Scripted::hang()]);
    let sending = Sending { timeout: Some(Duration::from_millis(300)), ..WRITE };
    let failure = Shop::at(&upstream.url()).send(&operation("POST", "/"), sending).await.unwrap_err();
    assert!(failure.may_have_arrived);
    assert_says(&failure.prose, "timed out after 300ms");
}

/// A gibibyte of zeros in about a mebibyte. Blocks after a flush refer only to zeros, so they can be repeated.
fn gzip_bomb() -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    let [first, block] = [(); 2].map(|()| {
        encoder.write_all(&vec![0; 1 << 20]).and_then(|()| encoder.flush()).unwrap();
        std::mem::take(encoder.get_mut())
    });
    [first, block.repeat(1023)].concat()
}

#[tokio::test]
async fn a_body_is_capped_after_decompression() {
    let bomb = Scripted::bytes("application/json", gzip_bomb()).header("content-encoding", "gzip");
    let announced = Scripted::raw("HTTP/1.1 200 OK\r\ncontent-length: 99999999999999\r\n\r\n");
    for reply in [Scripted::endless(), bomb, announced] {
        let upstream = Upstream::in_turn([reply]);
        let reply = Shop::at(&upstream.url()).read(&secured(&[])).await.unwrap();
        assert_eq!(reply.body, Body::Unreadable("it is larger than the limit of 32 MiB".into()));
    }
}

#[tokio::test]
async fn the_rate_limit_waits_briefly_or_says_how_long() {
    let upstream = Upstream::always(json!({}));
    let limited = |rate: &str| Shop::new(Api { rate: rate.parse().ok(), ..api(&upstream.url(), []) }, &[]);
    let (paced, spent) = (limited("20/s"), limited("2/h"));
    for shop in [&paced, &paced, &paced, &spent, &spent] {
        shop.read(&secured(&[])).await.unwrap();
    }
    let failure = spent.send(&operation("POST", "/"), WRITE).await.unwrap_err();
    assert!(!failure.may_have_arrived && upstream.requests().len() == 5);
    assert_says(&failure.prose, "rate limit of 2/h for the API is reached. Wait 1");
}

#[tokio::test(flavor = "multi_thread")]
async fn requests_past_the_cap_wait_until_others_are_cancelled() {
    let upstream = Upstream::start(|request| if request.method == "GET" { Scripted::hang() } else { ok() });
    let shop = Arc::new(Shop::at(&upstream.url()));
    let mut reads = tokio::task::JoinSet::new();
    for shop in std::iter::repeat_n(shop.clone(), 64) {
        reads.spawn(async move { shop.read(&secured(&[])).await });
    }
    upstream.wait_for_requests(64);
    let impatient = Sending { timeout: Some(Duration::from_millis(50)), ..WRITE };
    assert!(!shop.send(&operation("POST", "/"), impatient).await.unwrap_err().may_have_arrived);
    reads.shutdown().await;
    assert_eq!(shop.send(&operation("POST", "/"), WRITE).await.unwrap().status, 200);
}
