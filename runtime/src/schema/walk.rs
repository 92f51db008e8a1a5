//! Finds the schemas that apply at one place in a value.

use std::collections::HashSet;

use serde_json::{Map, Value};

pub(super) type Node = Map<String, Value>;

/// The `NAME` in `#/$defs/NAME`.
pub fn definition_name(reference: &Value) -> Option<&str> {
    reference.as_str()?.strip_prefix("#/$defs/")
}

/// The definitions that a schema names itself, at any depth.
pub fn references(schema: &Value) -> Vec<&str> {
    descendants(schema).filter_map(|value| definition_name(value.get("$ref")?)).collect()
}

/// A value and all within it.
pub(super) fn descendants(root: &Value) -> impl Iterator<Item = &Value> {
    let mut waiting = vec![root];
    std::iter::from_fn(move || {
        let value = waiting.pop()?;
        match value {
            Value::Object(fields) => waiting.extend(fields.values()),
            Value::Array(items) => waiting.extend(items),
            _ => {}
        }
        Some(value)
    })
}

/// `schemas` and those behind their `$ref`s and the keywords in `through`, each once.
///
/// An outer schema precedes an inner one and a later one an earlier: the order in which descriptions win.
pub(super) fn expand<'s>(schemas: &[&'s Value], through: &[&str], definitions: &'s Value) -> Vec<&'s Node> {
    let mut nodes = Vec::new();
    let mut followed = HashSet::new();
    let mut waiting = schemas.to_vec();
    while let Some(schema) = waiting.pop() {
        let Some(node) = schema.as_object() else { continue };
        nodes.push(node);
        let name = node.get("$ref").and_then(definition_name).filter(|name| followed.insert(*name));
        waiting.extend(name.and_then(|name| definitions.get(name)));
        waiting.extend(through.iter().filter_map(|keyword| node.get(*keyword)?.as_array()).flatten());
    }
    nodes
}

/// What one schema says of an object's field, unless that depends on `patternProperties`.
pub(super) fn field<'s>(node: &'s Node, name: &str) -> Option<&'s Value> {
    node.get("properties").and_then(|properties| properties.get(name)).or_else(|| other_fields(node))
}

/// What one schema says of every field that it does not name.
pub(super) fn other_fields(node: &Node) -> Option<&Value> {
    node.get("additionalProperties").filter(|_| !node.contains_key("patternProperties"))
}
