//! Takes a handler's result type and gives a schema that no answer can break, since clients reject those that do.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::{Map, Value};

use crate::schema::types;

/// The formats of integers that may be past 2^53, which an answer carries as strings.
const WIDE: [&str; 6] = ["int", "uint", "int64", "uint64", "int128", "uint128"];

pub(super) fn schema<T: JsonSchema>() -> Value {
    let settings = SchemaSettings::draft2020_12().for_serialize().with(|settings| settings.inline_subschemas = true);
    loosened(settings.into_generator().into_root_schema_for::<T>().as_value())
}

/// A long answer is cut, so nothing is required or bounded. A recursive type's `$ref` becomes any value.
fn loosened(schema: &Value) -> Value {
    let mut loose = Map::new();
    for (keyword, value) in schema.as_object().into_iter().flatten() {
        let (keyword, value) = match (keyword.as_str(), value) {
            ("type", _) => ("type", carried_types(schema)),
            (keyword @ ("description" | "enum" | "const"), _) => (keyword, value.clone()),
            ("items", _) if schema.get("prefixItems").is_none() => ("items", loosened(value)),
            ("properties", Value::Object(fields)) => {
                ("properties", fields.iter().map(|(name, field)| (name.clone(), loosened(field))).collect())
            }
            ("anyOf" | "oneOf", Value::Array(branches)) => ("anyOf", branches.iter().map(loosened).collect()),
            _ => continue,
        };
        loose.insert(keyword.into(), value);
    }
    loose.into()
}

fn carried_types(schema: &Value) -> Value {
    let mut names = schema.as_object().and_then(types).unwrap_or_default();
    if names.contains(&"integer") && schema["format"].as_str().is_none_or(|format| WIDE.contains(&format)) {
        names.push("string");
    }
    // JSON has no NaN or infinity, and serde writes them as `null`.
    if names.contains(&"number") && !names.contains(&"null") {
        names.push("null");
    }
    if let [only] = names[..] { only.into() } else { names.into() }
}
