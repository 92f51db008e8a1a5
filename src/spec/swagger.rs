//! Takes what Swagger 2.0 says in its own way (bodies, forms, media types, lists) and gives it as OpenAPI 3.0 JSON.

use serde_json::{Map, Value};

use super::documents::Node;
use super::lenient::{self, object};
use super::limits::weight;
use super::parameters::{self, Declared};
use super::upgrade::{Upgrade, request_body};

const FORM: &str = "application/x-www-form-urlencoded";
const MULTIPART: &str = "multipart/form-data";

pub fn is_payload(parameter: &Declared<'_>) -> bool {
    matches!(parameter.location.as_str(), "body" | "formdata")
}

/// The request body that `body` or `formData` parameters make; null if there are none.
pub fn body<'a>(upgrade: &mut Upgrade<'_, 'a>, payload: &[Declared<'a>]) -> Value {
    match payload.iter().find(|parameter| parameter.location == "body") {
        Some(Declared { node, .. }) => {
            let schema = node.with(node.value.get("schema").unwrap_or(node.value));
            request_body(node.value, content(upgrade, schema, "consumes"))
        }
        None if payload.is_empty() => Value::Null,
        None => form(upgrade, payload),
    }
}

/// One schema under each media type that `key`, `consumes` or `produces`, lists.
pub fn content<'a>(upgrade: &mut Upgrade<'_, 'a>, schema: Node<'a>, key: &str) -> Map<String, Value> {
    let schema = upgrade.schema(schema);
    let mut media_types = upgrade.media_types(key);
    if media_types.is_empty() {
        media_types
            .push(if schema["format"] == "binary" { "application/octet-stream" } else { "application/json" }.into());
    }
    // The list may be long and the schema large. Once the budget is spent, the load fails as this operation ends.
    let copies = weight(&schema).saturating_mul(media_types.len() - 1);
    if upgrade.definitions.documents.budget.spend(copies).is_err() {
        return Map::new();
    }
    let schemas = std::iter::repeat_n(schema, media_types.len());
    let media = schemas.map(|schema| object([("schema", upgrade.set_aside(schema))]));
    media_types.into_iter().zip(media).collect()
}

/// The `style` and `explode` that a parameter's `collectionFormat` stands for.
pub fn style(parameter: &Value) -> (Option<&'static str>, Option<bool>) {
    if parameter["type"] != "array" && parameter["schema"]["type"] != "array" {
        return (None, None);
    }
    match parameter["collectionFormat"].as_str() {
        Some("multi") => (None, Some(true)),
        Some("ssv") => (Some("spaceDelimited"), Some(false)),
        Some("tsv") => (Some("tabDelimited"), Some(false)),
        Some("pipes") => (Some("pipeDelimited"), Some(false)),
        _ => (None, Some(false)),
    }
}

fn form<'a>(upgrade: &mut Upgrade<'_, 'a>, fields: &[Declared<'a>]) -> Value {
    let (mut properties, mut encodings, mut required) = (Map::new(), Map::new(), Vec::new());
    let mut has_file = false;
    for field in fields {
        let mut schema = parameters::schema(upgrade, field);
        let is_file = schema["format"] == "binary" || schema["items"]["format"] == "binary";
        has_file |= is_file;
        if let (Value::Object(keywords), Some(description)) = (&mut schema, &field.description) {
            keywords.insert("description".into(), description.as_str().into());
        }
        // A value per item is what both kinds of form do unless told otherwise.
        if let (style, Some(false)) = style(field.node.value)
            && !is_file
        {
            encodings.insert(field.name.clone(), object([(parameters::STYLE, style.unwrap_or("form").into())]));
        }
        required.extend(lenient::is_set(&field.node.value["required"]).then(|| field.name.clone()));
        properties.insert(field.name.clone(), schema);
    }
    let consumes = upgrade.media_types("consumes");
    let consumes = |wanted: &str| consumes.iter().any(|media_type| media_type.starts_with(wanted));
    let media_type = if has_file || (consumes(MULTIPART) && !consumes(FORM)) { MULTIPART } else { FORM };
    let is_required = !required.is_empty();
    let required = is_required.then_some(required);
    let schema = object([("type", "object".into()), ("properties", properties.into()), ("required", required.into())]);
    let media = object([("schema", upgrade.set_aside(schema)), ("encoding", encodings.into())]);
    object([("required", is_required.into()), ("content", object([(media_type, media)]))])
}
