//! Takes a schema and gives it without its annotations, which bind nobody and would make up most of a lock file.

use serde_json::Value;

pub fn schema(schema: &Value) -> Value {
    match schema {
        Value::Array(schemas) => schemas.iter().map(self::schema).collect(),
        Value::Object(keywords) => {
            keywords.iter().filter_map(|(name, value)| Some((name, keyword(name, value)?))).collect()
        }
        _ => schema.clone(),
    }
}

fn keyword(name: &str, value: &Value) -> Option<Value> {
    match (name, value) {
        ("title" | "description" | "examples" | "default" | "deprecated" | "$comment", _) => None,
        ("enum" | "const" | "dependentRequired" | "discriminator", _) => Some(value.clone()),
        ("properties" | "patternProperties" | "dependentSchemas" | "$defs", Value::Object(schemas)) => {
            Some(schemas.iter().map(|(name, value)| (name, schema(value))).collect())
        }
        _ => Some(schema(value)),
    }
}
