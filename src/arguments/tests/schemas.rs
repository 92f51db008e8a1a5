use serde_json::{Map, Value, json};

use super::{Planned, api, named, plan, with_body};
use crate::arguments::Operations;

/// An operation whose one argument is `x`.
fn argument(schema: Value, schemas: Value) -> Planned {
    plan(with_body("application/json", json!({ "properties": { "x": schema } })), schemas)
}

fn x(value: Value) -> Value {
    json!({ "x": value })
}

fn object(field: &str) -> Value {
    json!({ "type": "object", "properties": { field: { "type": "integer" } } })
}

#[test]
fn objects_are_closed_unless_they_are_maps_or_have_no_properties() {
    let map = json!({ "properties": { "id": { "readOnly": true } }, "additionalProperties": object("a") });
    let properties = json!({ "map": map, "free": { "type": "object" }, "list": { "items": object("size") } });
    argument(json!({ "properties": properties, "required": ["unlisted"] }), json!({}))
        .accepts(x(json!({ "map": { "any key": { "a": 1 } }, "free": { "b": 1 }, "unlisted": 1 })))
        .refuses(x(json!({ "map": { "key": { "b": 1 } } })), "`x.map.key.b` is not a known field")
        .refuses(x(json!({ "map": { "id": 1 } })), "`x.map.id` cannot be")
        .refuses(x(json!({ "list": [{ "szie": 1 }] })), "Did you mean `size`?");
}

#[test]
fn all_of_is_merged_at_every_depth() {
    let schemas = json!({ "Base": {
        "properties": { "inner": object("a"), "code": { "pattern": "^a", "maxLength": 5 }, "size": { "type": "string" } },
        "additionalProperties": false,
    } });
    let own =
        json!({ "inner": object("b"), "code": { "pattern": "z$", "maxLength": 3 }, "size": { "type": "integer" } });
    argument(json!({ "allOf": [named("Base"), { "properties": own }] }), schemas)
        .accepts(x(json!({ "inner": { "a": 1, "b": 2 }, "code": "abz", "size": 1 })))
        .refuses(x(json!({ "inner": { "c": 1 } })), "not a known field")
        .refuses(x(json!({ "code": "ab" })), "`z$`")
        .refuses(x(json!({ "code": "abcz" })), "at most 3");
}

#[test]
fn variants_take_in_their_siblings_and_may_overlap() {
    argument(json!({ "properties": { "id": {} }, "oneOf": [object("a"), object("b")] }), json!({}))
        .accepts(x(json!({ "id": 1, "b": 1 })))
        .accepts(x(json!({ "id": 1 })))
        .refuses(x(json!({ "a": 1, "b": 1 })), "not a known field");
    argument(json!({ "oneOf": [{ "type": "integer" }, { "type": "number" }] }), json!({})).accepts(x(json!(1)));
    argument(json!({ "anyOf": [object("a"), object("b"), object("c")] }), json!({}))
        .accepts(x(json!({ "a": 1, "c": 1 })))
        .refuses(x(json!({ "a": 1, "d": 1 })), "`x.d` is not a known field");
    argument(json!({ "type": "object", "oneOf": [{ "type": "string" }, { "type": "array" }] }), json!({}))
        .accepts(x(json!("a")));
}

#[test]
fn a_discriminator_ties_each_variant_to_its_tag() {
    let subtype = |base: &str, field: &str| json!({ "allOf": [named(base), object(field)] });
    let mapping = json!({ "cat": "Cat", "dog": "Dog" });
    let base = json!({ "properties": { "kind": { "type": "string" } }, "discriminator": { "propertyName": "kind", "mapping": mapping } });
    let mut listing = base.clone();
    listing["oneOf"] = json!([named("Cat"), named("Dog")]);
    for pet in [base, listing] {
        let schemas = json!({ "Pet": pet, "Cat": subtype("Pet", "lives"), "Dog": subtype("Pet", "tricks") });
        argument(named("Pet"), schemas.clone())
            .accepts(x(json!({ "kind": "dog", "tricks": 2 })))
            .refuses(x(json!({ "kind": "cat", "tricks": 2 })), "`x.tricks` is not a known field")
            .refuses(x(json!({ "kind": "eel" })), r#"one of "cat", "dog";"#);
        argument(named("Cat"), schemas)
            .accepts(x(json!({ "lives": 9 })))
            .refuses(x(json!({ "tricks": 2 })), "not a known");
    }
}

#[test]
fn conditions_keep_their_meaning_and_their_fields() {
    let condition = json!({ "properties": { "paid": { "const": true } }, "required": ["paid"] });
    let then = json!({ "properties": { "price": { "type": "number" } }, "required": ["price"] });
    argument(json!({ "properties": { "paid": {}, "note": {} }, "if": condition, "then": then }), json!({}))
        .accepts(x(json!({ "paid": true, "price": 2, "note": "" })))
        .refuses(x(json!({ "paid": true, "note": "" })), "`x.price` is required");
}

#[test]
fn formats_become_bounds_and_a_broken_pattern_becomes_words() {
    argument(json!({ "type": "integer", "format": "int32", "minimum": 0 }), json!({}))
        .accepts(x(json!(i32::MAX)))
        .refuses(x(json!(1_u64 << 31)), "at most 2147483647")
        .refuses(x(json!(-1)), "at least 0");
    let planned = argument(json!({ "type": "string", "pattern": "(a", "examples": ["a"], "x-more": 1 }), json!({}));
    assert_eq!(
        planned.operation.input.value()["properties"]["x"],
        json!({ "type": "string", "$comment": "Should match `(a`." })
    );
}

#[test]
fn a_union_of_constants_is_an_enum_with_a_legend() {
    let constants = json!([{ "const": 1, "title": "LOW" }, { "const": 2, "description": "Urgent." }]);
    let planned = argument(json!({ "type": "integer", "format": "int32", "oneOf": constants }), json!({}));
    let expected = json!({ "type": "integer", "enum": [1, 2], "$comment": "1: LOW. 2: Urgent." });
    assert_eq!(planned.operation.input.value()["properties"]["x"], expected);
}

#[test]
fn small_schemas_are_copied_and_recursive_ones_shared_under_the_apis_name() {
    let node = json!({ "properties": { "id": named("Id"), "next": { "allOf": [named("Node"), object("weight")] } } });
    let schemas = json!({ "Id": { "type": "string" }, "Node": node, "Unused": object("a") });
    let api = api(with_body("application/json", named("Node")), json!({ "schemas": schemas }));
    let planned = super::plan_with(&api, &plan::Api { name: Some("crm".to_owned()), ..plan::Api::default() });
    assert_eq!(planned.operation.input.value()["properties"]["id"], json!({ "type": "string" }));
    assert_eq!(Vec::from_iter(planned.definitions.as_object().unwrap().keys()), ["crm.Node"]);
    planned
        .accepts(json!({ "next": { "next": { "next": { "weight": 1, "id": "a" } } } }))
        .refuses(json!({ "next": { "next": { "next": { "wieght": 1 } } } }), "Did you mean `weight`?");
}

#[test]
fn long_chains_and_shared_parts_cost_no_more_than_their_size() {
    let link = |number: usize| {
        let next = named(&format!("S{}", number + 1));
        json!({ "properties": { "left": { "allOf": [next, object("a")] }, "right": next } })
    };
    let mut schemas: Map<_, _> = (0..1000).map(|number| (format!("S{number}"), link(number))).collect();
    schemas.insert("S1000".to_owned(), json!({ "allOf": [named("S1000"), object("end")] }));
    let planned = argument(named("S0"), schemas.into());
    planned.accepts(x(json!({ "left": { "a": 1, "right": {} } })));
    assert!(planned.definitions.to_string().len() < 1_000_000);
}

#[test]
fn unions_that_multiply_past_the_limit_are_refused() {
    let union = |number| json!({ "oneOf": [object(&format!("a{number}")), object(&format!("b{number}"))] });
    let api = api(with_body("application/json", json!({ "allOf": Vec::from_iter((0..40).map(union)) })), json!({}));
    let mut operations = Operations::new(&api, &plan::Api::default());
    assert!(operations.plan(&api.operations[0]).unwrap_err().contains("too large"));
    assert!(operations.definitions().is_empty());
}
