use mcpgen_runtime::plan::BodyArguments;
use serde_json::{Value, json};

use super::{named, plan, with_body};

const JSON: &str = "application/json";

#[test]
fn the_best_media_type_is_chosen() {
    let cases: [(&[&str], &str); 5] = [
        (&["multipart/form-data", "application/x-www-form-urlencoded", JSON], JSON),
        (
            &["text/xml", "multipart/form-data", "application/x-www-form-urlencoded"],
            "application/x-www-form-urlencoded",
        ),
        (&["application/json-patch+json", "application/merge-patch+json"], "application/merge-patch+json"),
        (&["*/*"], JSON),
        (&["image/*"], "application/octet-stream"),
    ];
    for (offered, chosen) in cases {
        let content: Value = offered.iter().map(|name| (*name, json!({ "schema": { "type": "object" } }))).collect();
        let operation = plan(json!({ "requestBody": { "content": content } }), json!({})).operation;
        assert_eq!(operation.body.unwrap().media_type, chosen);
    }
}

#[test]
fn only_an_object_with_named_properties_is_taken_apart() {
    let object = |name: &str| json!({ "properties": { name: { "type": "string" } } });
    let cases: [(Value, &[&str]); 7] = [
        (json!({ "allOf": [object("a"), object("b")] }), &["a", "b"]),
        (json!({ "anyOf": [object("a"), { "type": "null" }] }), &["a"]),
        (json!({ "properties": { "id": { "readOnly": true } } }), &[]),
        (json!({ "oneOf": [object("a"), object("b")] }), &["body"]),
        (json!({ "type": "array", "items": object("a") }), &["body"]),
        (json!({ "properties": {}, "additionalProperties": { "type": "string" } }), &["body"]),
        (json!({ "type": "object" }), &["body"]),
    ];
    for (schema, names) in cases {
        assert_eq!(plan(with_body(JSON, schema), json!({})).names(), names);
    }
}

#[test]
fn an_optional_body_needs_its_required_fields_once_it_has_any() {
    let mut operation = with_body(JSON, json!({ "properties": { "@name": {}, "note": {} }, "required": ["@name"] }));
    operation["requestBody"]["required"] = false.into();
    operation["parameters"] = json!([{ "in": "query", "name": "name", "schema": {} }]);
    plan(operation, json!({}))
        .accepts(json!({ "name": 1 }))
        .accepts(json!({ "name_body": 1, "note": 1 }))
        .refuses(json!({ "name": 1, "note": 1 }), "`name_body` is required");
}

#[test]
fn rules_between_fields_follow_them_to_their_new_names() {
    let one_of = json!([{ "required": ["$a"] }, { "required": ["b"] }]);
    plan(with_body(JSON, json!({ "properties": { "$a": {}, "b": {} }, "oneOf": one_of })), json!({}))
        .accepts(json!({ "a": 1 }))
        .refuses(json!({}), "must have `a` or `b`")
        .refuses(json!({ "a": 1, "b": 1 }), "only one of");
}

#[test]
fn a_base_with_a_discriminator_offers_its_subtypes_fields() {
    let subtype =
        |field: &str| json!({ "allOf": [named("Pet"), { "properties": { field: {} }, "required": [field] }] });
    let pet = json!({ "properties": { "kind": { "type": "string" } }, "required": ["kind"], "discriminator": { "propertyName": "kind" } });
    let schemas = json!({ "Pet": pet, "Cat": subtype("lives"), "Dog": subtype("breed") });
    plan(with_body(JSON, named("Pet")), schemas.clone())
        .accepts(json!({ "kind": "Cat", "lives": 9 }))
        .accepts(json!({ "kind": "Pet" }))
        .refuses(json!({ "kind": "Cat" }), "`lives` is required")
        .refuses(json!({ "kind": "Cat", "lives": 9, "breed": "pug" }), "`breed` is not a known")
        .refuses(json!({ "kind": "Eel" }), r#"one of "Cat", "Dog", "Pet""#);
    assert_eq!(plan(with_body(JSON, named("Cat")), schemas).names(), ["kind", "lives"]);
}

#[test]
fn files_are_given_by_value() {
    let file = json!({ "filename": "a.txt", "content": "hello" });
    let properties = json!({
        "scan": named("Bytes"),
        "pages": { "type": "array", "items": { "type": "string", "contentMediaType": "image/png" } },
        "thumb": { "type": "string", "contentMediaType": "image/png", "contentEncoding": "base64" },
    });
    let schemas = json!({ "Bytes": { "type": "string", "format": "binary" } });
    let form = plan(with_body("multipart/form-data", json!({ "properties": properties })), schemas.clone());
    form.accepts(json!({ "scan": file, "pages": [file], "thumb": "aGk=" }))
        .refuses(json!({ "scan": "/tmp/a.txt" }), "must be an object")
        .refuses(json!({ "scan": { "filename": "a.txt" } }), "`content` or `content_base64`");
    let encodings = form.operation.body.unwrap().encodings;
    assert_eq!(
        Vec::from_iter(encodings.iter().map(|it| (it.field.as_str(), it.file))),
        [("scan", true), ("pages", true)]
    );

    let raw = plan(with_body("text/csv", named("Bytes")), schemas);
    raw.accepts(json!({ "body": file }));
    assert_eq!(raw.operation.body.unwrap().arguments, BodyArguments::File("body".to_owned()));
}

#[test]
fn a_body_in_another_notation_is_text() {
    let planned = plan(with_body("application/xml", json!({ "properties": { "a": {} } })), json!({}));
    planned.accepts(json!({ "body": "<a/>" })).refuses(json!({ "body": { "a": 1 } }), "must be a string");
}

#[test]
fn multipart_comes_first_only_for_a_file_that_is_required() {
    for (required, media_type) in [("photo", "multipart/form-data"), ("title", "application/json")] {
        let properties = json!({ "title": { "type": "string" }, "photo": { "type": "string", "format": "binary" } });
        let media = json!({ "schema": { "properties": properties, "required": [required] } });
        let content = json!({ "application/json": media, "multipart/form-data": media });
        let planned = plan(json!({ "requestBody": { "content": content } }), json!({}));
        assert_eq!(planned.operation.body.unwrap().media_type, media_type);
    }
}
