use serde_json::{Value, json};

use super::*;

fn all_things(upstream: &Upstream, paginate: &str) -> Answer {
    let project = shop(upstream, &format!("[tools.t.steps.things]\ncall = 'listThings'\npaginate = {paginate}"));
    project.serve(&[]).call("t", json!({}))
}

fn pages<const N: usize>(bodies: [Value; N]) -> Upstream {
    Upstream::in_turn(bodies.map(Reply::json))
}

#[test]
fn pages_end_on_no_items_and_not_on_a_short_page() {
    let upstream = pages([json!([1, 2]), json!([3]), json!([4, 5]), json!([])]);
    assert_eq!(all_things(&upstream, "{ page = 'page' }").ok().structured["result"], json!([1, 2, 3, 4, 5]));
    assert_eq!(upstream.lines(), [1, 2, 3, 4].map(|page| format!("GET /things?page={page}")));
}

#[test]
fn offsets_advance_by_what_came() {
    let upstream = pages([json!({ "rows": [1, 2], "more": true }), json!({ "rows": [3], "more": false })]);
    let answer = all_things(&upstream, "{ offset = 'offset', items = '.rows', more = '.more' }").ok();
    assert_eq!(answer.structured["result"], json!([1, 2, 3]));
    assert_eq!(upstream.lines(), ["GET /things?offset=0", "GET /things?offset=2"]);
}

#[test]
fn a_cursor_goes_on_through_an_empty_page() {
    let upstream = pages([
        json!({ "rows": [1], "next": "a" }),
        json!({ "rows": [], "next": "b" }),
        json!({ "rows": [2], "next": "" }),
    ]);
    let answer = all_things(&upstream, "{ cursor = 'cursor', items = '.rows', next = '.next' }").ok();
    assert_eq!(answer.structured["result"], json!([1, 2]));
    assert_eq!(upstream.lines(), ["GET /things", "GET /things?cursor=a", "GET /things?cursor=b"]);
}

#[test]
fn links_come_from_the_header_or_the_body() {
    let first = Reply::json(json!([1])).header("Link", r#"</things?page=9>; rel="last", </things?page=2>; rel="next""#);
    let upstream = Upstream::in_turn([first, Reply::json(json!([2]))]);
    assert_eq!(all_things(&upstream, "{ link = true }").ok().structured["result"], json!([1, 2]));
    assert_eq!(upstream.lines(), ["GET /things", "GET /things?page=2"]);

    let upstream = pages([json!({ "rows": [1], "next": "/things?page=2" }), json!({ "rows": [2] })]);
    assert_eq!(all_things(&upstream, "{ link = '.next', items = '.rows' }").ok().structured["result"], json!([1, 2]));
}

#[test]
fn a_link_to_another_origin_is_not_followed() {
    let other = Upstream::always(json!([]));
    let upstream = pages([json!({ "rows": [1], "next": format!("{}/things", other.url()) })]);
    all_things(&upstream, "{ link = '.next', items = '.rows' }").error();
    assert!(other.lines().is_empty());
}

#[test]
fn a_page_or_a_next_that_repeats_fails() {
    all_things(&Upstream::always(json!([1])), "{ page = 'page' }").error().says("the same page");
    let upstream = pages([json!({ "rows": [1], "next": "a" }), json!({ "rows": [2], "next": "a" })]);
    all_things(&upstream, "{ cursor = 'cursor', items = '.rows', next = '.next' }").error().says("the same next page");
}

#[test]
fn max_items_fails_only_with_more_to_come() {
    let limited = "{ page = 'page', max_items = 2 }";
    assert_eq!(all_things(&pages([json!([1, 2]), json!([])]), limited).ok().structured, json!({ "result": [1, 2] }));
    all_things(&pages([json!([1, 2]), json!([3])]), limited).error().says("more than 2 items");
    let partial = all_things(&pages([json!([1, 2]), json!([3])]), &format!("{limited}\npartial = true")).ok();
    assert_eq!(partial.says("Only the first 2").structured["result"], json!([1, 2]));
}

#[test]
fn a_page_that_fails_is_no_total() {
    all_things(&Upstream::in_turn([Reply::json(json!([1])), Reply::empty(403)]), "{ page = 'page' }").error();
}
