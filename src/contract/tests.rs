use expect_test::expect;
use mcpgen_runtime::plan::{Access, Plan, Tool};
use serde_json::{Value, json};

use super::Contract;

fn contract(tool: Tool, definitions: Value) -> Contract {
    let tool = Tool { name: "tool".into(), ..tool };
    Contract::of(&Plan { tools: vec![tool], definitions: definitions.into(), ..Plan::default() })
}

fn closed(properties: Value) -> Value {
    json!({ "type": "object", "properties": properties, "additionalProperties": false })
}

/// A tool whose one argument, `a`, has this schema.
fn taking(schema: &Value, definitions: Value) -> Contract {
    contract(Tool { input: closed(json!({ "a": schema })).into(), ..Tool::default() }, definitions)
}

fn shown(old: &Contract, new: &Contract) -> String {
    let changes = Contract::changes(old, new).into_iter();
    changes
        .map(|change| format!("{} {}\n", if change.breaking { "BREAKS" } else { "fine  " }, change.message))
        .collect()
}

#[test]
fn a_narrower_argument_breaks_and_the_way_back_does_not() {
    let variant = |kind: &str| closed(json!({ "kind": { "const": kind } }));
    let narrowings = [
        (json!({ "enum": ["x", "y"] }), json!({ "enum": ["x"] })),
        (json!({ "type": "string" }), json!({ "type": "string", "enum": ["x"] })),
        (json!({ "type": "number" }), json!({ "type": "integer" })),
        (json!({ "type": ["string", "null"] }), json!({ "type": "string" })),
        (json!({ "type": "integer", "maximum": 100 }), json!({ "type": "integer", "maximum": 50 })),
        (json!({ "type": "number", "minimum": 0 }), json!({ "type": "number", "exclusiveMinimum": 0 })),
        (json!({ "type": "integer", "multipleOf": 5 }), json!({ "type": "integer", "multipleOf": 10 })),
        (json!({ "type": "string" }), json!({ "type": "string", "pattern": "^x" })),
        (json!({ "items": { "type": "string" } }), json!({ "items": { "type": "string", "minLength": 1 } })),
        (closed(json!({ "b": {}, "c": {} })), closed(json!({ "b": {} }))),
        (json!({ "properties": { "b": {} } }), json!({ "properties": { "b": {} }, "required": ["b"] })),
        (json!({ "properties": { "b": {} } }), closed(json!({ "b": {} }))),
        (json!({ "oneOf": [variant("cat"), variant("dog")] }), json!({ "oneOf": [variant("dog")] })),
    ];
    let mut messages = String::new();
    for (wide, narrow) in &narrowings {
        let (wide, narrow) = (taking(wide, json!({})), taking(narrow, json!({})));
        messages += &shown(&wide, &narrow);
        let back = Contract::changes(&narrow, &wide);
        assert!(!back.is_empty() && back.iter().all(|change| !change.breaking), "{back:?}");
    }
    expect![[r#"
        BREAKS argument `a` can no longer be `"y"`
        BREAKS argument `a` can now only be `"x"`
        BREAKS argument `a` was number and is now integer
        BREAKS argument `a` was string or null and is now string
        BREAKS argument `a` now has maximum 50, where it had maximum 100
        BREAKS argument `a` now has exclusiveMinimum 0, where it had minimum 0
        BREAKS argument `a` now has multipleOf `10`, where it had multipleOf `5`
        BREAKS argument `a` now has pattern `"^x"`
        BREAKS argument `a[]` now has minLength 1
        BREAKS argument `a.c` is gone
        BREAKS argument `a.b` is now required
        BREAKS argument `a` no longer takes fields that are not listed
        BREAKS argument `a` can no longer be the variant whose `kind` is `"cat"`
    "#]]
    .assert_eq(&messages);
}

#[test]
fn another_spelling_of_the_same_schema_is_no_change() {
    let spellings = [
        (json!({ "type": ["string", "null"] }), json!({ "anyOf": [{ "type": "null" }, { "type": "string" }] })),
        (json!({ "enum": ["x", "y"] }), json!({ "oneOf": [{ "const": "y" }, { "const": "x" }] })),
        (json!({ "type": "integer", "minimum": 1 }), json!({ "type": "integer", "exclusiveMinimum": 0 })),
        (json!({ "type": "string", "description": "Old" }), json!({ "type": "string", "minLength": 0 })),
        (
            json!({ "properties": { "b": {}, "c": {} } }),
            json!({ "allOf": [{ "properties": { "c": {} } }, { "type": "object", "properties": { "b": {} } }] }),
        ),
    ];
    for (old, new) in &spellings {
        assert_eq!(shown(&taking(old, json!({})), &taking(new, json!({}))), "");
    }
}

#[test]
fn recursive_definitions_are_compared_by_what_they_hold() {
    let tree = |name: &str, longest: u32| {
        let reference = json!({ "$ref": format!("#/$defs/{name}") });
        let fields =
            json!({ "description": { "type": "string", "maxLength": longest }, "kids": { "items": reference } });
        taking(&reference, json!({ name: closed(fields) }))
    };
    assert_eq!(shown(&tree("Node", 9), &tree("Branch", 9)), "");
    expect![[r#"
        BREAKS argument `a.description` now has maxLength 8, where it had maxLength 9
    "#]]
    .assert_eq(&shown(&tree("Node", 9), &tree("Node", 8)));
}

#[test]
fn a_rule_breaks_only_the_calls_that_it_can_reach() {
    let pets = |kinds: &[&str], needed: &str| {
        let rule =
            |kind| json!({ "if": { "properties": { "kind": { "const": kind } } }, "then": { "required": [needed] } });
        let rules: Vec<_> = kinds.iter().map(rule).collect();
        taking(&json!({ "properties": { "kind": { "enum": kinds } }, "allOf": rules }), json!({}))
    };
    let added = shown(&pets(&["cat"], "name"), &pets(&["cat", "dog"], "name"));
    assert_eq!(added, "fine   argument `a.kind` can now also be `\"dog\"`\n");
    assert!(shown(&pets(&["cat"], "name"), &pets(&["cat"], "age")).contains("BREAKS argument `a.age` is now required"));
}

#[test]
fn a_result_breaks_when_it_promises_less() {
    let giving = |properties: Value| {
        contract(Tool { output: Some(json!({ "properties": properties }).into()), ..Tool::default() }, json!({}))
    };
    let old = giving(json!({ "day_rate": {}, "id": { "type": "integer" }, "state": { "enum": ["on"] } }));
    let new = giving(json!({ "dayRate": {}, "id": { "type": "string" }, "state": { "enum": ["on", "off"] } }));
    expect![[r#"
        BREAKS result field `day_rate` is gone, probably renamed to `dayRate`
        BREAKS result field `id` was integer and is now string
        fine   result field `dayRate` is new
        fine   result field `state` can now also be `"off"`
    "#]]
    .assert_eq(&shown(&old, &new));
}

#[test]
fn access_and_presence_are_part_of_the_contract() {
    let read = contract(Tool::default(), json!({}));
    let write = contract(Tool { access: Access::Write, scopes: vec!["admin".into()], ..Tool::default() }, json!({}));
    let none = Contract::default();
    let pairs = [(&read, &write), (&write, &read), (&read, &none), (&none, &read)];
    expect![[r#"
        BREAKS it now writes, so it needs `--allow-writes`
        BREAKS callers now need the scope `admin`
        fine   it now only reads
        fine   callers no longer need the scope `admin`
        BREAKS the tool is gone
        fine   the tool is new
    "#]]
    .assert_eq(&pairs.map(|(old, new)| shown(old, new)).concat());
}

#[test]
fn a_stored_contract_reads_back_equal() {
    let stored =
        taking(&json!({ "$ref": "#/$defs/Id" }), json!({ "Id": { "maximum": 18_446_744_073_709_551_615_u64 } }));
    assert_eq!(serde_json::from_str::<Contract>(&serde_json::to_string(&stored).unwrap()).unwrap(), stored);
}
