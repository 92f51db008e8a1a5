use serde_json::json;

use super::*;

fn catalog(upstream: &Upstream) -> Project {
    let intents = "[server]\nname = 'shop'\n[[expose]]\naccess = 'write'\ncatalog = true";
    project(include_str!("shop.yaml"), intents).env("SHOP_BASE_URL", upstream.url())
}

#[test]
fn an_operation_is_found_described_and_called() {
    let upstream = Upstream::always(json!({ "name": "Lamp", "price": 30 }));
    let project = catalog(&upstream);
    let mut client = project.serve(&[]);
    assert_eq!(client.tool_names(), ["search_operations", "describe_operation", "call_read"]);
    client.call("search_operations", json!({ "query": "thing" })).ok().says("get_thing").never_says("delete_thing");
    let described = client.call("describe_operation", json!({ "operation": "get_thing" })).ok();
    assert_eq!(described.structured["arguments"]["required"], json!(["id"]));
    let read = json!({ "operation": "get_thing", "arguments": { "id": "a" }, "select": "{ name }" });
    assert_eq!(client.call("call_read", read).ok().structured, json!({ "name": "Lamp" }));
}

#[test]
fn the_catalog_is_as_strict_as_any_tool() {
    let upstream = Upstream::always(json!(1));
    let project = catalog(&upstream);
    let mut client = project.serve(WRITES);
    let thing = json!({ "id": "a" });
    client
        .call("call_read", json!({ "operation": "get_thing", "arguments": { "id": "a", "color": "red" } }))
        .error()
        .says("colour");
    client.call("call_read", json!({ "operation": "get_thign" })).error().says("get_thing");
    client.call("call_read", json!({ "operation": "delete_thing", "arguments": thing })).error().says("call_write");
    for select in ["$vars", "env", ".["] {
        client.call("call_read", json!({ "operation": "get_thing", "arguments": thing, "select": select })).error();
    }
    let asked = client.call("call_write", json!({ "operation": "delete_thing", "arguments": thing })).error();
    assert!(upstream.lines().is_empty());
    client
        .call(
            "call_write",
            json!({ "operation": "delete_thing", "arguments": thing, "confirm_token": asked.confirm_token() }),
        )
        .ok();
    let order =
        json!({ "operation": "order", "arguments": { "id": "a", "password": "hunter2" }, "idempotency_key": "k" });
    client.call("call_write", order.clone()).ok();
    client.call("call_write", order).ok();
    assert_eq!(upstream.lines(), ["DELETE /things/a", "POST /orders/a"]);
    client.close();
    assert!(!client.stderr().contains("hunter2"));
}
