//! How a reply's body and headers are read.

use std::time::Duration;

use super::*;
use crate::support::{self, Upstream};

async fn received(accept: &str, reply: support::Reply) -> Reply {
    let upstream = Upstream::in_turn([reply]);
    let operation = Operation { accept: Some(accept.into()), ..operation("POST", "/") };
    Shop::at(&upstream.url()).send(&operation, WRITE).await.unwrap()
}

#[tokio::test]
async fn a_body_is_read_by_its_label_and_by_what_was_promised() {
    let json = |value| Body::Json(value::from_json(&value));
    let text = |text: &str| Body::Text(text.into());
    let binary =
        |media_type: &str, bytes: &'static [u8]| Body::Binary { media_type: media_type.into(), bytes: bytes.into() };
    let table: [(&str, &str, &[u8], Body); 14] = [
        ("text/plain", "Application/Problem+JSON", b"[1]", json(json!([1]))),
        ("*/*", "application/json", b"\xef\xbb\xbf[1]", json(json!([1]))),
        ("*/*", "application/json; charset=\"ISO-8859-1\"", b"\"\xe9\"", json(json!("é"))),
        ("*/*", "application/json", b" \r\n", Body::Empty),
        ("application/json", "", b"7", json(json!(7))),
        ("application/json", "text/html", b" [1]", json(json!([1]))),
        ("application/json", "text/plain", b"007", text("007")),
        ("application/json", "", b"[oops", text("[oops")),
        ("application/json, text/plain", "text/plain", b"[1]", text("[1]")),
        ("text/csv", "", b"[1]", text("[1]")),
        ("*/*", "application/x-ndjson", b"1\n2", text("1\n2")),
        ("*/*", "application/atom+xml; charset=windows-1252", b"\x80", text("€")),
        ("*/*", "image/png; charset=utf-8", b"abc", binary("image/png", b"abc")),
        ("*/*", "", b"\xff\0", binary("application/octet-stream", b"\xff\0")),
    ];
    for (accept, label, bytes, expected) in table {
        assert_eq!(received(accept, support::Reply::bytes(label, bytes)).await.body, expected, "{label} {bytes:?}");
    }
}

#[tokio::test]
async fn invalid_json_is_unreadable_unless_it_is_an_errors_words() {
    let reply = support::Reply::bytes("application/json", "Bad gateway");
    assert!(matches!(received("*/*", reply.clone()).await.body, Body::Unreadable(why) if why.contains("JSON")));
    assert_eq!(received("*/*", reply.status(502)).await.body, Body::Text("Bad gateway".into()));
}

fn with_header(name: &'static str, values: &[&str]) -> Reply {
    let mut reply = Reply::default();
    for value in values {
        reply.headers.append(name, value.parse().unwrap());
    }
    reply
}

#[test]
fn the_next_link_is_found_among_others() {
    let next = |values| with_header("link", values).next_link();
    assert_eq!(next(&["</1>; rel=prev", "</a?b=1,2;c>; REL=\"last next\""]).unwrap(), "/a?b=1,2;c");
    assert_eq!(next(&[r#"</1>; title="a\", </2>; rel=next"; rel=prev,</3>;rel=next"#]).unwrap(), "/3");
    assert_eq!(next(&["</1>; rel=\"next-archive\"", "garbage <"]), None);
}

#[test]
fn retry_after_is_seconds_or_a_date() {
    let wait = |value| with_header("retry-after", &[value]).retry_after();
    assert_eq!(wait("120"), Some(Duration::from_secs(120)));
    assert_eq!(wait("Sun, 06 Nov 1994 08:49:37 GMT"), Some(Duration::ZERO));
    assert!(wait("Fri, 31 Dec 9999 23:59:59 GMT").unwrap() > Duration::from_secs(1 << 30));
    assert_eq!([wait("-1"), wait("soon"), wait("inf")], [None; 3]);
}
