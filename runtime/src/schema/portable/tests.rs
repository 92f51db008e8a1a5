use fastrand::Rng;
use serde_json::{Map, Value, json};

use super::portable;
use crate::schema::Validator;

fn root(properties: Value) -> Value {
    json!({ "type": "object", "properties": properties, "additionalProperties": false })
}

/// How `schema` is advertised as an argument.
fn advertised(schema: Value, definitions: &Value) -> Value {
    portable(&root(json!({ "x": schema })), definitions)["properties"]["x"].clone()
}

#[test]
fn what_hosts_trip_on_is_rewritten_or_described() {
    let cases = [
        (
            json!({ "type": ["string", "null"], "enum": ["a", null], "description": "Kind." }),
            json!({ "anyOf": [{ "type": "string", "enum": ["a"] }, { "type": "null" }], "description": "Kind." }),
        ),
        (json!({ "type": "integer", "enum": [1, 2] }), json!({ "type": "integer", "description": "One of 1, 2." })),
        (json!({ "const": "a" }), json!({ "type": "string", "enum": ["a"] })),
        (json!({ "type": "integer", "minimum": 0, "maximum": i64::MAX }), json!({ "type": "integer", "minimum": 0 })),
        (json!({ "type": "array" }), json!({ "type": "array", "items": { "minItems": 0 } })),
        (
            json!({ "type": "string", "pattern": "^(?!x)", "description": "Code.", "$comment": "A note." }),
            json!({ "type": "string", "description": "Code. A note. Matches `^(?!x)`." }),
        ),
        (
            json!({ "minimum": 1, "oneOf": [{ "type": "integer" }, { "type": "string" }] }),
            json!({ "anyOf": [{ "type": "integer", "minimum": 1 }, { "type": "string" }] }),
        ),
        (json!(false), Value::Null),
    ];
    for (schema, expected) in cases {
        assert_eq!(advertised(schema, &Value::Null), expected);
    }
}

#[test]
fn an_argument_bound_to_two_parameters_is_merged() {
    let definitions =
        json!({ "Level": { "type": "number", "minimum": 1, "maximum": 9, "description": "The spec's." } });
    let schema = json!({ "allOf": [
        { "$ref": "#/$defs/Level" },
        { "anyOf": [{ "type": "integer", "maximum": 5 }, { "type": "null" }] },
        { "minimum": 2, "default": 3, "description": "The author's." },
    ] });
    let expected =
        json!({ "type": "integer", "minimum": 2, "maximum": 5, "description": "The author's.", "default": 3 });
    assert_eq!(advertised(schema, &definitions), expected);
}

#[test]
fn recursion_is_cut_to_an_open_object() {
    let part = json!({ "$ref": "#/$defs/Part" });
    let definitions = json!({ "Part": root(json!({ "parts": { "type": "array", "items": part } })) });
    let cut = json!({ "type": "object", "description": "Fields: parts." });
    assert_eq!(advertised(part, &definitions), root(json!({ "parts": { "type": "array", "items": cut } })));
}

#[test]
fn a_schema_that_would_explode_stays_small() {
    let level =
        |number: usize| json!({ "$ref": format!("#/$defs/L{number}"), "description": "Some words. ".repeat(30) });
    let objects = |number| root((0..10).map(|field| (format!("field{field}"), level(number + 1))).collect());
    let unions = |number| json!({ "anyOf": vec![level(number + 1); 10] });
    let shapes: [&dyn Fn(usize) -> Value; 2] = [&objects, &unions];
    for shape in shapes {
        let definitions = (0..50).map(|number| (format!("L{number}"), shape(number))).collect();
        let schema = portable(&root(json!({ "first": level(0), "last": { "type": "string" } })), &definitions);
        assert_eq!(schema["properties"]["last"], json!({ "type": "string" }));
        assert!(Value::from(schema).to_string().len() < 5000);
    }
}

#[test]
fn every_argument_is_listed_however_many_there_are() {
    let properties = (0..2000).map(|number| (format!("a{number}"), json!({ "type": "string" }))).collect();
    let schema = root(properties);
    assert_eq!(Value::from(portable(&schema, &Value::Null)), schema);
}

#[test]
fn whatever_is_enforced_accepts_the_advertised_accepts() {
    let mut rng = Rng::with_seed(7);
    let mut accepted = 0;
    for _ in 0..250 {
        let definitions = json!({ "A": root(json!({ "a": any_schema(&mut rng, 2) })), "B": any_schema(&mut rng, 1) });
        let schema = root(json!({ "a": any_schema(&mut rng, 3) }));
        let advertised = Value::from(portable(&schema, &definitions));
        assert_portable(&advertised);
        let [strict, loose] = [&schema, &advertised].map(|schema| Validator::new(schema, &definitions).unwrap());
        for _ in 0..60 {
            let mut arguments = json!({ "a": any_value(&mut rng, 3) });
            if let Err(faults) = strict.check(&mut arguments) {
                assert!(faults[0].prose.starts_with('`'), "{faults:?}");
            } else {
                accepted += 1;
                assert_eq!(loose.check(&mut arguments), Ok(()), "{arguments}\n{schema}\n{definitions}\n{advertised}");
            }
        }
    }
    assert!(accepted > 2500, "{accepted}");
}

fn assert_portable(schema: &Value) {
    let node = schema.as_object().unwrap();
    assert!(["$ref", "allOf", "oneOf", "not", "const"].iter().all(|keyword| !node.contains_key(*keyword)), "{schema}");
    assert!(
        schema["type"].is_string() || schema["anyOf"].is_array() || *schema == json!({ "minItems": 0 }),
        "{schema}"
    );
    assert_eq!(schema["type"] == "array", node.contains_key("items"), "{schema}");
    assert!(schema["enum"].as_array().into_iter().flatten().all(Value::is_string), "{schema}");
    let fields = schema["properties"].as_object().into_iter().flat_map(Map::values);
    let others = node.get("additionalProperties").filter(|others| **others != false);
    fields
        .chain(schema["anyOf"].as_array().into_iter().flatten())
        .chain(node.get("items"))
        .chain(others)
        .for_each(assert_portable);
}

fn any_schema(rng: &mut Rng, depth: usize) -> Value {
    const TYPES: [&str; 7] = ["null", "boolean", "integer", "number", "string", "array", "object"];
    let inner = |rng: &mut Rng| if rng.usize(..12) == 0 { rng.bool().into() } else { any_schema(rng, depth - 1) };
    let keyword = |rng: &mut Rng| match rng.usize(..if depth == 0 { 8 } else { 20 }) {
        0 => ("type", json!(TYPES[rng.usize(..7)])),
        1 => ("type", json!([TYPES[rng.usize(..3)], TYPES[rng.usize(3..7)]])),
        2 => ("enum", json!([any_value(rng, 1), any_value(rng, 0), any_value(rng, 0)])),
        3 => (
            ["minimum", "exclusiveMaximum", "minLength", "maxItems", "maxProperties"][rng.usize(..5)],
            json!(rng.u8(..3)),
        ),
        4 => ("pattern", json!(["^a", "b$"][rng.usize(..2)])),
        5 => ("required", json!([any_name(rng)])),
        6 => ("$ref", json!(["#/$defs/A", "#/$defs/B"][rng.usize(..2)])),
        7 => ("description", json!("Long words. ".repeat(rng.usize(..300)))),
        8..=10 => ("properties", json!({ any_name(rng): inner(rng), any_name(rng): inner(rng) })),
        11 => ("additionalProperties", if rng.bool() { false.into() } else { inner(rng) }),
        12 => ("patternProperties", json!({ "^b": inner(rng) })),
        13 | 14 => ("items", inner(rng)),
        15 => ("prefixItems", json!([inner(rng)])),
        16 => ("not", inner(rng)),
        _ => (["allOf", "anyOf", "oneOf"][rng.usize(..3)], json!([inner(rng), inner(rng)])),
    };
    (0..rng.usize(1..4)).map(|_| keyword(rng)).collect()
}

fn any_name(rng: &mut Rng) -> &'static str {
    ["a", "b", "ab"][rng.usize(..3)]
}

fn any_value(rng: &mut Rng, depth: usize) -> Value {
    match rng.usize(..if depth == 0 { 5 } else { 10 }) {
        0 => Value::Null,
        1 => rng.bool().into(),
        2 => rng.u8(..4).into(),
        3 => (f64::from(rng.u8(..6)) / 2.0).into(),
        4 => any_name(rng).into(),
        5 | 6 => (0..rng.usize(..3)).map(|_| any_value(rng, depth - 1)).collect(),
        _ => (0..rng.usize(..3)).map(|_| (any_name(rng), any_value(rng, depth - 1))).collect(),
    }
}
