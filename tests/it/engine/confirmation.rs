use std::sync::{Arc, Mutex};

use serde_json::json;

use super::*;

const DELETE: &str = "access = 'write'\ncall = 'deleteThing'";

/// Reads a count, asks, and orders that many.
const PRICED: &str = r#"access = "write"
[tools.t.steps.quote]
call = "getThing"
with = { id = "a" }
[tools.t.steps.approval]
confirm = "Pay {{ $quote.price }}?"
[tools.t.steps.count]
value = "$quote.count"
[tools.t.steps.order]
call = "order"
with = { id = "a", count = "{{ $count }}", note = "{{ now | tostring }}" }
"#;

fn quotes(quotes: &[(u32, u32)]) -> Upstream {
    Upstream::in_turn(
        quotes.iter().map(|(price, count)| Reply::json(json!({ "price": price, "count": count }))).collect::<Vec<_>>(),
    )
}

#[test]
fn a_token_works_once_and_only_for_its_own_arguments() {
    let upstream = Upstream::in_turn([Reply::empty(204)]);
    let project = shop(&upstream, DELETE);
    let mut client = project.serve(WRITES);
    let asked = client.call("t", json!({ "id": "a" })).error().says("DELETE /things/a");
    let token = asked.confirm_token();
    client.call("t", json!({ "id": "b", "confirm_token": token })).error().says("not valid");
    client.call("t", json!({ "id": "a", "confirm_token": "guess" })).error().says("not valid");
    assert!(upstream.lines().is_empty());
    project.serve(WRITES).call("t", json!({ "id": "a", "confirm_token": token })).ok();
    client.call("t", json!({ "id": "a", "confirm_token": token })).error().says("not valid");
    assert_eq!(upstream.lines(), ["DELETE /things/a"]);
    client.close();
    assert!(!client.stderr().contains(token));
}

#[test]
fn a_token_expires() {
    let upstream = Upstream::in_turn([Reply::empty(204)]);
    let project = shop(&upstream, DELETE).env("SHOP_MCP_STORE", "ledger.db");
    let mut client = project.serve(WRITES);
    let asked = client.call("t", json!({ "id": "a" })).error();
    age_ledger(&project, 5);
    client.call("t", json!({ "id": "a", "confirm_token": asked.confirm_token() })).error().says("not valid");
    assert!(upstream.lines().is_empty());
}

#[test]
fn the_guard_lasts_ten_minutes_and_a_key_longer() {
    let upstream = Upstream::always(json!(1));
    let project = shop(&upstream, "access = 'write'\ncall = 'order'").env("SHOP_MCP_STORE", "ledger.db");
    let mut client = project.serve(WRITES);
    client.call("t", json!({ "id": "a" })).ok();
    client.call("t", json!({ "id": "b", "idempotency_key": "k" })).ok();
    age_ledger(&project, 8);
    client.call("t", json!({ "id": "a" })).error();
    age_ledger(&project, 2);
    client.call("t", json!({ "id": "a" })).ok();
    client.call("t", json!({ "id": "b", "idempotency_key": "k" })).ok();
    assert_eq!(upstream.lines(), ["POST /orders/a", "POST /orders/b", "POST /orders/a"]);
}

fn age_ledger(project: &Project, minutes: i64) {
    let ledger = rusqlite::Connection::open(project.path("ledger.db")).unwrap();
    assert!(ledger.execute("UPDATE logs SET expires = expires - ?", [minutes * 60_000]).unwrap() > 0);
}

#[test]
fn a_yes_covers_one_question_and_its_writes() {
    let upstream = quotes(&[(10, 1), (12, 1), (12, 2), (12, 2)]);
    let project = shop(&upstream, PRICED);
    let mut client = project.serve(WRITES);
    let first = client.call("t", json!({})).error().says("Pay 10?");
    let new_price = client.call("t", json!({ "confirm_token": first.confirm_token() })).error().says("Pay 12?");
    let new_count = client.call("t", json!({ "confirm_token": new_price.confirm_token() })).error().says("Pay 12?");
    assert!(writes(&upstream).is_empty());
    client.call("t", json!({ "confirm_token": new_count.confirm_token() })).ok();
    assert_eq!(upstream.requests().last().unwrap().json()["count"], 2);
}

#[test]
fn elicitation_asks_again_when_the_price_moves() {
    for era in Era::BOTH {
        let upstream = quotes(&[(10, 1), (12, 1)]);
        let project = shop(&upstream, PRICED);
        let questions = Arc::new(Mutex::new(Vec::new()));
        let asked = questions.clone();
        let user = era.eliciting(move |form| {
            asked.lock().unwrap().push(form["message"].clone());
            json!({ "action": "accept", "content": {} })
        });
        project.serve_to(user, WRITES).call("t", json!({})).ok();
        assert_eq!(*questions.lock().unwrap(), ["Pay 10?", "Pay 12?"]);
        assert_eq!(writes(&upstream), ["POST /orders/a"]);
    }
}

#[test]
fn a_decline_writes_nothing() {
    for era in Era::BOTH {
        let upstream = quotes(&[(10, 1)]);
        let project = shop(&upstream, PRICED);
        project
            .serve_to(era.declining(), WRITES)
            .call("t", json!({}))
            .error()
            .says("declined")
            .says("Nothing was changed");
        assert!(writes(&upstream).is_empty());
    }
}

#[test]
fn a_forged_answer_is_refused() {
    let upstream = Upstream::always(json!(1));
    let project = shop(&upstream, DELETE);
    let forged = json!({
        "name": "t",
        "arguments": { "id": "a" },
        "requestState": "made-up",
        "inputResponses": { "confirm": { "action": "accept" } },
    });
    assert_eq!(
        project.serve_to(Era::Modern.declining(), WRITES).request("tools/call", forged)["error"]["code"],
        -32602
    );
    assert!(upstream.lines().is_empty());
}

#[test]
fn the_operator_chooses_the_route() {
    let upstream = Upstream::always(json!(1));
    let project = shop(&upstream, DELETE);
    let asked = project
        .serve_to(Era::Legacy.declining(), &["--allow-writes", "--confirm", "token"])
        .call("t", json!({ "id": "a" }));
    let mut human_only = project.serve(&["--allow-writes", "--confirm", "human"]);
    human_only.call("t", json!({ "id": "a" })).error().says("elicitation").never_says("confirm_token");
    human_only.call("t", json!({ "id": "a", "confirm_token": asked.confirm_token() })).error();
    assert!(upstream.lines().is_empty());
}

#[test]
fn the_author_words_or_drops_the_question() {
    let upstream = Upstream::always(json!(1));
    let worded = shop(&upstream, &format!("{DELETE}\nconfirm = 'Scrap {{{{ $id }}}}?'"));
    worded.serve(WRITES).call("t", json!({ "id": "a" })).error().says("Scrap a?");
    shop(&upstream, &format!("{DELETE}\nconfirm = false")).serve(WRITES).call("t", json!({ "id": "a" })).ok();
    assert_eq!(upstream.lines().len(), 1);
}

#[test]
fn a_question_between_two_writes_repeats_neither() {
    let upstream = Upstream::always(json!({ "id": "o-1" }));
    let ask = "[tools.t.steps.approval]\nconfirm = 'Ship {{ $a.id }}?'";
    let project = shop(&upstream, &format!("access = 'write'{}{}", step("a", "order", ask), step("b", "ship", "")));
    let mut client = project.serve(WRITES);
    let asked = client.call("t", json!({})).error().says("Ship o-1?").says("were done");
    client.call("t", json!({ "confirm_token": asked.confirm_token() })).ok();
    assert_eq!(upstream.lines(), ["POST /orders/a", "POST /shipments/b"]);
}

#[test]
fn a_question_after_a_delete_neither_repeats_nor_denies_it() {
    let ask = "[tools.t.steps.approval]\nconfirm = 'Go on?'";
    let tool =
        format!("access = 'write'\nconfirm = false{}{}", step("a", "deleteThing", ask), step("b", "putThing", ""));
    for era in Era::BOTH {
        let upstream = Upstream::always(json!(1));
        let project = shop(&upstream, &tool);
        project.serve_to(era.declining(), WRITES).call("t", json!({})).error().says("- deleteThing: HTTP 200");
        let user = era.eliciting(|_| json!({ "action": "accept", "content": {} }));
        project.serve_to(user, WRITES).call("t", json!({})).ok();
        assert_eq!(upstream.lines(), ["DELETE /things/a", "PUT /things/b"]);
    }
}

#[test]
fn a_question_that_never_settles_still_lists_the_writes() {
    let upstream = quotes(&Vec::from_iter((0..20).map(|price| (price, 1))));
    let ask = "[tools.t.steps.approval]\nconfirm = 'Pay {{ $quote.price }}?'";
    let steps = [step("a", "order", ""), step("quote", "getThing", ask), step("b", "ship", "")].concat();
    let project = shop(&upstream, &format!("access = 'write'{steps}"));
    let user = Era::Legacy.eliciting(|_| json!({ "action": "accept", "content": {} }));
    project.serve_to(user, WRITES).call("t", json!({})).error().says("kept changing").says("- order: HTTP 200");
    assert_eq!(writes(&upstream), ["POST /orders/a"]);
}
