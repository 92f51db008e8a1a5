//! Puts a file argument wherever a body takes raw bytes. A file is always given by value, never as a path.

use indexmap::IndexSet;
use mcpgen_runtime::plan::Encoding;
use serde_json::{Value, json};

use super::describe;
use super::enforce::{Enforcer, either};
use super::media::Kind;

pub(super) fn schema() -> Value {
    json!({
        "type": "object",
        "properties": {
            "filename": { "type": "string" },
            "content": { "type": "string", "description": "The file's text. Give this or content_base64." },
            "content_base64": { "type": "string", "description": "The file's bytes, in base64." },
            "media_type": { "type": "string" },
        },
        "additionalProperties": false,
        "oneOf": [{ "required": ["content"] }, { "required": ["content_base64"] }],
    })
}

/// OpenAPI 3.0 says `format: binary`; 3.1 gives a `contentMediaType` and no `contentEncoding`.
pub(super) fn is_binary(schema: &Value) -> bool {
    let is_raw = |media_type| !Kind::of(media_type).is_json() && schema.get("contentEncoding").is_none();
    matches!(schema["format"].as_str(), Some("binary" | "file"))
        || schema["contentMediaType"].as_str().is_some_and(is_raw)
}

/// Whether an object cannot do without a field of raw bytes.
pub(super) fn requires_file(body: &Value, enforcer: &Enforcer) -> bool {
    let body = enforcer.resolve(body);
    let mut fields = super::enforce::required_names(body).map(|name| enforcer.resolve(&body["properties"][name]));
    fields.any(|field| is_binary(field) || is_binary(enforcer.resolve(&field["items"])))
}

/// Rewrites the file fields of a multipart body, in each of its variants, and gives their names.
pub(super) fn replace_fields(body: &mut Value, encodings: &[Encoding], enforcer: &Enforcer) -> IndexSet<String> {
    let mut names = IndexSet::new();
    let mut variants: Vec<_> = enforcer.variants(body).into_iter().cloned().collect();
    let objects = variants.iter_mut().filter_map(|variant| variant.get_mut("properties")?.as_object_mut());
    for (name, field) in objects.flatten() {
        let stated =
            encodings.iter().find(|encoding| encoding.field == *name).and_then(|own| own.media_type.as_deref());
        let is_json = stated.is_some_and(|media_type| Kind::of(media_type).is_json());
        if let Some(mut files) = as_files(field, is_json, true, enforcer) {
            describe(&mut files, field["description"].as_str());
            *field = files;
            names.insert(name.clone());
        }
    }
    if !names.is_empty() {
        *body = either(variants);
    }
    names
}

fn as_files(field: &Value, is_json: bool, may_be_list: bool, enforcer: &Enforcer) -> Option<Value> {
    let convert = |variant: &Value| {
        if variant["type"] == "array" {
            let items = as_files(variant.get("items").filter(|_| may_be_list)?, is_json, false, enforcer)?;
            let mut list = variant.clone();
            list["items"] = items;
            return Some(list);
        }
        // A part whose schema says nothing of its value is `application/octet-stream`.
        let is_untyped = variant.as_object().is_some_and(|node| node.keys().all(|keyword| keyword == "description"));
        (is_binary(variant) || is_untyped && !is_json).then(schema)
    };
    let files: Vec<_> = enforcer.variants(field).into_iter().filter_map(convert).collect();
    (!files.is_empty()).then(|| either(files))
}
