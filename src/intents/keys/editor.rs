//! The key definitions as a JSON Schema, from which editors give completion and help.

use serde_json::{Map, Value, json};

use super::{FILE, Key, Kind, Section, sections};

/// No key is `required`, since a pack or the file that includes it may give any part of a table.
pub fn json_schema() -> Value {
    let inner = sections().into_iter().filter(|inner| inner.name != FILE.name);
    let mut schema = json!({ "$schema": "https://json-schema.org/draft/2020-12/schema", "title": "mcpgen intents" });
    extend(&mut schema, section(&FILE));
    schema["$defs"] = inner.map(|inner| (inner.name, section(inner))).collect();
    schema
}

fn section(section: &Section) -> Value {
    let property = |key: &Key| {
        let mut schema = json!({ "description": key.help });
        extend(&mut schema, kind(&key.kind));
        (key.name.to_owned(), schema)
    };
    let properties: Map<_, _> = section.keys().map(property).collect();
    json!({ "description": section.about, "type": "object", "properties": properties, "additionalProperties": false })
}

fn kind(of: &Kind) -> Value {
    match of {
        Kind::Text | Kind::Template | Kind::Jq => json!({ "type": "string" }),
        Kind::Duration => json!({ "type": "string", "examples": ["500ms", "10s", "2m"] }),
        Kind::Rate => json!({ "type": "string", "examples": ["20/s", "600/min"] }),
        Kind::Word(words) => json!({ "type": "string", "enum": words }),
        Kind::Bool => json!({ "type": "boolean" }),
        Kind::Exactly(value) => json!({ "const": value }),
        Kind::Number => json!({ "type": "number" }),
        Kind::Integer(least, most) => json!({ "type": "integer", "minimum": least, "maximum": most }),
        Kind::Any => json!({}),
        Kind::List(item) => json!({ "type": "array", "items": kind(item) }),
        Kind::Map(value) => json!({ "type": "object", "additionalProperties": kind(value) }),
        Kind::Table(section) => json!({ "$ref": format!("#/$defs/{}", section.name) }),
        Kind::Either(kinds) => json!({ "anyOf": kinds.iter().map(kind).collect::<Vec<_>>() }),
    }
}

fn extend(schema: &mut Value, more: Value) {
    if let (Value::Object(schema), Value::Object(more)) = (schema, more) {
        schema.extend(more);
    }
}
