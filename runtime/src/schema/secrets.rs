//! Tells which arguments must not be shown, by their schema or by their name.

use heck::ToSnakeCase;
use serde_json::Value;

use super::walk::{self, Node};
use crate::upstream::MASK;

/// A name is secret when one of its words, or the whole of it, ends in one of these.
const SECRET_WORDS: [&str; 14] = [
    "password",
    "passwords",
    "passwd",
    "pwd",
    "passphrase",
    "secret",
    "secrets",
    "token",
    "credential",
    "credentials",
    "authorization",
    "apikey",
    "accesskey",
    "privatekey",
];

/// `format: password` or `writeOnly`.
pub fn is_marked_secret(schema: &Node) -> bool {
    schema.get("writeOnly") == Some(&Value::Bool(true)) || schema.get("format").is_some_and(|name| name == "password")
}

pub(super) fn marks_any(document: &Value) -> bool {
    walk::descendants(document).filter_map(Value::as_object).any(is_marked_secret)
}

pub(super) fn masked(value: &Value, schemas: &[&Value], definitions: &Value) -> Value {
    let nodes = applicable(schemas, definitions);
    if nodes.iter().copied().any(is_marked_secret) {
        return MASK.into();
    }
    let within = |key: &str, value| masked(value, &children(&nodes, key), definitions);
    match value {
        Value::Object(fields) => fields
            .iter()
            .map(|(name, value)| (name.clone(), if is_secret_name(name) { MASK.into() } else { within(name, value) }))
            .collect(),
        Value::Array(items) => items.iter().map(|item| within("", item)).collect(),
        other => other.clone(),
    }
}

/// Whether the value at `path`, or one around it, is secret.
pub(super) fn is_secret_at(path: &[String], document: &Value) -> bool {
    let definitions = &document["$defs"];
    let mut nodes = applicable(&[document], definitions);
    for key in path {
        if nodes.iter().copied().any(is_marked_secret) || is_secret_name(key) {
            return true;
        }
        nodes = applicable(&children(&nodes, key), definitions);
    }
    nodes.into_iter().any(is_marked_secret)
}

/// Every variant counts, since a refused value matches none.
fn applicable<'s>(schemas: &[&'s Value], definitions: &'s Value) -> Vec<&'s Node> {
    walk::expand(schemas, &["allOf", "anyOf", "oneOf"], definitions)
}

/// All that may apply to a field of this name or to an item.
fn children<'s>(nodes: &[&'s Node], key: &str) -> Vec<&'s Value> {
    let mut found = Vec::new();
    for node in nodes {
        let named = node.get("properties").and_then(|properties| properties.get(key));
        found.extend(named.or_else(|| node.get("additionalProperties")));
        found.extend(node.get("patternProperties").and_then(Value::as_object).into_iter().flat_map(Node::values));
        found.extend(node.get("prefixItems").and_then(Value::as_array).into_iter().flatten());
        found.extend(node.get("items"));
    }
    found
}

pub(crate) fn is_secret_name(name: &str) -> bool {
    let words = name.to_snake_case();
    let whole = words.replace('_', "");
    words.split('_').chain([whole.as_str()]).any(|word| SECRET_WORDS.iter().any(|secret| word.ends_with(secret)))
}
