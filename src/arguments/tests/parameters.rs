use mcpgen_runtime::plan::{Scheme, SchemeKind, Template};
use serde_json::{Value, json};

use super::{api, named, plan, plan_with, with_body};
use crate::arguments::argument_name;

fn parameters(places_and_names: &[(&str, &str)]) -> Value {
    let parameter = |(place, name): &(&str, &str)| json!({ "in": place, "name": name, "required": true, "schema": {} });
    json!({ "parameters": places_and_names.iter().map(parameter).collect::<Value>() })
}

#[test]
fn odd_names_get_a_safe_spelling() {
    let cases = [
        ("$top", "top"),
        ("page[size]", "page_size"),
        ("at<=", "at_lt"),
        ("_id", "_id"),
        ("né", "n"),
        ("名", "argument"),
    ];
    for (name, expected) in cases {
        assert_eq!(argument_name(name), expected);
    }
}

#[test]
fn clashes_are_settled_by_place_then_by_order() {
    let long = ["x".repeat(64) + "1", "x".repeat(64) + "2"];
    let mut operation = parameters(&[
        ("cookie", "id"),
        ("query", "id"),
        ("query", "$id"),
        ("path", "id"),
        ("header", "id"),
        ("query", "id_header"),
        ("query", &long[0]),
        ("query", &long[1]),
    ]);
    operation["requestBody"] =
        with_body("application/json", json!({ "properties": { "id": {} } }))["requestBody"].take();
    let long = ["x".repeat(64), "x".repeat(62) + "_2"];
    let expected =
        ["id_cookie", "id_query", "id_query_2", "id", "id_header_2", "id_header", &long[0], &long[1], "id_body"];
    assert_eq!(plan(operation, json!({})).names(), expected);
}

#[test]
fn what_the_server_supplies_is_no_argument() {
    let operation = parameters(&[
        ("header", "authorization"),
        ("header", "Content-Type"),
        ("header", "x-version"),
        ("header", "X-Idempotency-Key"),
        ("query", "key"),
        ("header", "key"),
    ]);
    let api =
        api(operation, json!({ "securitySchemes": { "key": { "type": "apiKey", "in": "query", "name": "key" } } }));
    let headers = vec![("X-Version".to_owned(), Template("2".to_owned()))];
    let planned = plan_with(&api, &plan::Api { schemes: api.schemes.clone(), headers, ..plan::Api::default() });
    assert_eq!(planned.names(), ["key"]);
    assert_eq!(planned.operation.parameters[0].location, plan::Location::Header);
    assert_eq!(planned.operation.idempotency_header.as_deref(), Some("X-Idempotency-Key"));
    assert_eq!(planned.operation.security, [["key"]]);
}

#[test]
fn a_scheme_that_the_intents_add_goes_beside_the_specs_or_in_their_place() {
    let security = |operation, components| {
        let api = api(operation, components);
        let kind = SchemeKind::Query { name: "gate".to_owned() };
        let schemes = [api.schemes.clone(), vec![Scheme { name: "gate".to_owned(), kind, from_header: None }]].concat();
        json!(plan_with(&api, &plan::Api { schemes, ..plan::Api::default() }).operation.security)
    };
    let own = json!({ "securitySchemes": { "own": { "type": "http", "scheme": "bearer" } } });
    assert_eq!(security(json!({}), json!({})), json!([["gate"]]));
    assert_eq!(
        security(json!({ "security": [{ "own": [] }] }), own.clone()),
        json!([["own", "gate"], ["gate"], ["own"]])
    );
    assert_eq!(security(json!({ "security": [] }), own), json!([["gate"], []]));
}

#[test]
fn replies_give_the_accept_header_and_the_secret_fields() {
    let reply = |content: Value| json!({ "responses": { "200": { "description": "", "content": content } } });
    let schemas = json!({
        "Pin": { "type": "string", "format": "password" },
        "User": { "properties": { "name": {}, "pins": { "items": named("Pin") }, "team": named("Team") } },
        "Team": { "properties": { "lead": named("User"), "motto": { "writeOnly": true } } },
        "Page": { "properties": { "users": { "items": named("User") } } },
    });
    let operation =
        plan(reply(json!({ "text/csv": {}, "application/json": { "schema": named("Page") } })), schemas).operation;
    assert_eq!(operation.accept.as_deref(), Some("application/json"));
    assert_eq!(operation.secret_fields, ["motto", "pins"]);

    let operation = plan(reply(json!({ "text/csv": {}, "image/png": {} })), json!({})).operation;
    assert_eq!(operation.accept.as_deref(), Some("text/csv, image/png"));
}
