//! Joins enforced schemas into the plainest one that takes what any of them takes.

use indexmap::IndexSet;
use serde_json::{Value, json};

use crate::arguments::describe;

pub fn either(schemas: Vec<Value>) -> Value {
    let mut variants = IndexSet::new();
    for mut schema in schemas.into_iter().filter(|schema| *schema != false) {
        let is_bare = schema.as_object().is_some_and(|node| node.len() == 1);
        match schema.get_mut("anyOf").and_then(Value::as_array_mut).filter(|_| is_bare) {
            Some(branches) => variants.extend(branches.drain(..)),
            None => drop(variants.insert(schema)),
        }
    }
    let mut variants = Vec::from_iter(variants);
    match variants.len() {
        0 => false.into(),
        1 => variants.remove(0),
        _ => as_enum(&variants).unwrap_or_else(|| [("anyOf", Value::from(variants))].into_iter().collect()),
    }
}

/// The variants of what [`either`] gave. Beside `properties`, an `anyOf` is a rule about them.
pub(super) fn branches(schema: &Value) -> Option<&Vec<Value>> {
    schema.get("anyOf").filter(|_| schema.get("properties").is_none())?.as_array()
}

/// Specs name an enum's values by writing a union of constants.
fn as_enum(variants: &[Value]) -> Option<Value> {
    let name = &variants[0]["type"];
    let mut values = IndexSet::new();
    let mut legend = Vec::new();
    for variant in variants {
        let is_plain =
            variant.as_object()?.keys().all(|keyword| matches!(keyword.as_str(), "type" | "enum" | "description"));
        let own = variant["enum"].as_array().filter(|_| is_plain && variant["type"] == *name)?;
        values.extend(own);
        legend.push((own, variant["description"].as_str()));
    }
    let mut schema = if name.is_null() { json!({}) } else { json!({ "type": name }) };
    schema["enum"] = values.into_iter().cloned().collect();
    if legend.iter().all(|(_, meaning)| *meaning == legend[0].1) {
        describe(&mut schema, legend[0].1);
        return Some(schema);
    }
    let entry = |(values, meaning): (&Vec<Value>, Option<&str>)| {
        let values: Vec<_> = values.iter().map(Value::to_string).collect();
        Some(format!("{}: {}.", values.join(", "), meaning?.trim_end_matches('.')))
    };
    super::add_note(&mut schema, &legend.into_iter().filter_map(entry).collect::<Vec<_>>().join(" "));
    Some(schema)
}
