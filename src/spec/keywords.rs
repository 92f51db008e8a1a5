//! The keywords of a schema that hold no other schema: takes them as real specs write them, gives them as in 2020-12.

use indexmap::IndexSet;
use serde_json::{Map, Value};

use super::lenient;

type Fields = Map<String, Value>;

/// The keyword's value, or `None` where the keyword is unknown or its value means nothing.
pub fn plain(keyword: &str, value: &Value) -> Option<Value> {
    match keyword {
        "type" => types(value),
        "title" | "description" | "format" | "pattern" | "contentMediaType" | "contentEncoding" => {
            lenient::prose(value).map(Value::String)
        }
        "readOnly" | "writeOnly" | "deprecated" | "uniqueItems" => lenient::flag(value).map(Value::Bool),
        "minimum" | "maximum" | "exclusiveMinimum" | "exclusiveMaximum" => lenient::number(value).map(Value::Number),
        "multipleOf" => lenient::number(value).filter(|step| step.as_f64() > Some(0.0)).map(Value::Number),
        "minLength" | "maxLength" | "minItems" | "maxItems" | "minProperties" | "maxProperties" | "minContains"
        | "maxContains" => count(value),
        "enum" | "examples" => value.as_array().filter(|values| !values.is_empty()).map(|_| value.clone()),
        "const" | "default" => Some(value.clone()),
        _ => None,
    }
}

pub fn is_annotation(keyword: &str) -> bool {
    matches!(keyword, "title" | "description" | "default" | "examples" | "readOnly" | "writeOnly" | "deprecated")
}

/// The schema that a lone type name, as in `name: string`, stands for.
pub fn bare_type(value: &Value) -> Option<Value> {
    Some(lenient::object([("type", type_name(value.as_str()?)?.into())]))
}

/// Settles the keywords whose meaning depends on another.
pub fn mend(source: &Fields, schema: &mut Fields) {
    for (exclusive, inclusive) in [("exclusiveMinimum", "minimum"), ("exclusiveMaximum", "maximum")] {
        if source.get(exclusive).is_some_and(lenient::is_set)
            && let Some(bound) = schema.shift_remove(inclusive)
        {
            schema.insert(exclusive.into(), bound);
        }
    }
    if source.get("type").is_some_and(|name| name == "file") {
        schema.insert("format".into(), "binary".into());
    }
    if source.get("x-kubernetes-preserve-unknown-fields").is_some_and(lenient::is_set) {
        schema.entry("additionalProperties").or_insert(true.into());
    }
    if source.get("format").is_some_and(|name| name == "int-or-string") {
        schema.insert("type".into(), vec!["integer", "string"].into());
    }
    if let Some(example) = source.get("example") {
        schema.entry("examples").or_insert_with(|| vec![example.clone()].into());
    }
    if schema.contains_key("enum") {
        mend_enum(schema);
    }
    if let (Some(name), Some(default)) = (sole_type(schema), schema.get_mut("default")) {
        retype(default, name);
    }
}

/// The schema's one type, apart from null.
fn sole_type(schema: &Fields) -> Option<&'static str> {
    let mut names = lenient::list(schema.get("type")?).iter().filter(|name| **name != "null");
    type_name(names.next()?.as_str()?).filter(|_| names.next().is_none())
}

fn retype(value: &mut Value, type_name: &str) {
    let typed = match type_name {
        "string" => lenient::text(value).map(Value::String),
        "integer" | "number" => lenient::number(value).map(Value::Number),
        "boolean" => lenient::flag(value).map(Value::Bool),
        _ => None,
    };
    if let Some(typed) = typed {
        *value = typed;
    }
}

/// An enum whose values cannot have the schema's type would admit nothing, which no author means.
fn mend_enum(schema: &mut Fields) {
    let Some(name) = sole_type(schema) else { return };
    let Some(Value::Array(values)) = schema.get_mut("enum") else { return };
    if name == "array" && !values.iter().any(Value::is_array) {
        let values = schema.shift_remove("enum").unwrap_or_default();
        if let Value::Object(items) = schema.entry("items").or_insert_with(|| lenient::object([])) {
            items.entry("enum").or_insert(values);
            mend_enum(items);
        }
        return;
    }
    values.iter_mut().for_each(|value| retype(value, name));
}

/// Lets `null` through where the source says `nullable` or `x-nullable`.
pub fn with_nullable(source: &Fields, mut schema: Fields) -> Value {
    if !["nullable", "x-nullable"].iter().any(|key| source.get(*key).is_some_and(lenient::is_set)) {
        return schema.into();
    }
    if ["$ref", "allOf", "anyOf", "oneOf", "not", "const"].iter().any(|keyword| schema.contains_key(*keyword)) {
        let (mut outer, inner): (Fields, Fields) = schema.into_iter().partition(|(keyword, _)| is_annotation(keyword));
        outer.insert("anyOf".into(), vec![inner.into(), lenient::object([("type", "null".into())])].into());
        return outer.into();
    }
    for (keyword, null) in [("type", Value::from("null")), ("enum", Value::Null)] {
        if let Some(allowed) = schema.get_mut(keyword)
            && !lenient::list(allowed).contains(&null)
        {
            *allowed = lenient::list(allowed).iter().cloned().chain([null]).collect();
        }
    }
    schema.into()
}

fn types(value: &Value) -> Option<Value> {
    let Value::Array(names) = value else { return type_name(value.as_str()?).map(Value::from) };
    // In YAML, an unquoted `null` in the list is not text.
    let name = |name: &Value| if name.is_null() { Some("null") } else { type_name(name.as_str()?) };
    let names: IndexSet<_> = names.iter().map(name).collect::<Option<_>>()?;
    match names.len() {
        0 | 1 => names.first().map(|name| Value::from(*name)),
        _ => Some(names.into_iter().collect()),
    }
}

/// Specs that were generated from code leak their language's names for types.
fn type_name(name: &str) -> Option<&'static str> {
    const NAMES: [&[&str]; 7] = [
        &["string", "str", "text", "file", "date", "datetime", "date-time", "uuid"],
        &["object", "dict", "map"],
        &["integer", "int", "int32", "int64", "long"],
        &["array", "list"],
        &["boolean", "bool"],
        &["number", "float", "double", "decimal"],
        &["null"],
    ];
    NAMES.iter().find(|names| names.iter().any(|known| known.eq_ignore_ascii_case(name))).map(|names| names[0])
}

fn count(value: &Value) -> Option<Value> {
    let number = lenient::number(value)?;
    // A count may be written `1.0`. One too large for `u64` bounds nothing.
    number.as_u64().or_else(|| number.as_f64()?.to_string().parse().ok()).map(Value::from)
}
