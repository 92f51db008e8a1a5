//! Combines and tries the JSON Schemas of arguments.

use std::borrow::Cow;

use mcpgen_runtime::schema::{self, Constraints, Validator};
use serde_json::{Map, Value, json};

type Schema = Map<String, Value>;

/// Enforced schemas have no cycle of bare references, so this only bounds the work.
const MOST_REFERENCES: usize = 16;

const BOUNDS: [(&str, &str); 4] =
    [("minimum", "maximum"), ("minLength", "maxLength"), ("minItems", "maxItems"), ("minProperties", "maxProperties")];

pub fn is_annotation(keyword: &str) -> bool {
    matches!(keyword, "description" | "title" | "default" | "examples" | "deprecated" | "writeOnly")
}

pub fn types(schema: &Value) -> Option<Vec<&str>> {
    schema::types(schema.as_object()?)
}

pub fn reference(schema: &Value) -> Option<&str> {
    schema::definition_name(schema.get("$ref")?)
}

/// The schema with a `$ref` at its root written out, where only annotations stand beside it.
pub fn plain<'s>(schema: &'s Value, definitions: &Value) -> Cow<'s, Value> {
    let mut schema = Cow::Borrowed(schema);
    for _ in 0..MOST_REFERENCES {
        let target = reference(&schema).and_then(|name| definitions.get(name)?.as_object());
        let (Some(target), Some(outer)) = (target, schema.as_object()) else { break };
        let beside = || outer.iter().filter(|(keyword, _)| *keyword != "$ref");
        if !beside().all(|(keyword, _)| is_annotation(keyword)) {
            break;
        }
        schema = Cow::Owned(
            target.iter().chain(beside()).map(|(keyword, value)| (keyword.clone(), value.clone())).collect(),
        );
    }
    schema
}

/// One schema for the values that meet all `parts`, with an `allOf` only for what cannot be merged exactly.
///
/// The first part's annotations win. Fails with the reason if it is plain that no value could pass.
pub fn intersection(parts: &[&Value], definitions: &Value) -> Result<Schema, String> {
    let parts: Vec<_> = parts.iter().map(|part| plain(part, definitions)).collect();
    if parts.iter().any(|part| **part == false) {
        return Err("a parameter that takes it allows none".to_owned());
    }
    let (mut annotations, mut constraints, mut structures) = (Map::new(), Constraints::default(), Vec::new());
    for part in parts.iter().filter_map(|part| part.as_object()) {
        if let Some(types) = schema::types(part) {
            let (known, added) = (constraints.types.clone().unwrap_or_default(), types.join(" or "));
            constraints.allow_types(types);
            if constraints.types.as_ref().is_some_and(Vec::is_empty) {
                return Err(format!("it would have to be both {} and {added}", known.join(" or ")));
            }
        }
        // These keywords depend on each other, as `additionalProperties` does on `properties`, so they stay together.
        let mut structure = Map::new();
        for (keyword, value) in part {
            match keyword.as_str() {
                "type" => {}
                "const" => constraints.allow_values(vec![value.clone()]),
                "enum" => constraints.allow_values(value.as_array().cloned().unwrap_or_default()),
                _ if is_annotation(keyword) => _ = annotations.entry(keyword).or_insert_with(|| value.clone()),
                _ if ["number", "string", "array", "object"].iter().any(|name| schema::constrains(keyword, name)) => {
                    constraints.add(keyword, value);
                }
                _ => _ = structure.insert(keyword.clone(), value.clone()),
            }
        }
        if !structure.is_empty() && !structures.contains(&structure) {
            structures.push(structure);
        }
    }
    contradiction(&constraints).map_or_else(|| Ok(assemble(annotations, constraints, structures)), Err)
}

fn contradiction(constraints: &Constraints) -> Option<String> {
    if constraints.allows_nothing() {
        return Some("none of the listed values meets all of its schemas".to_owned());
    }
    BOUNDS.into_iter().find_map(|(lower, upper)| {
        let (least, most) = (constraints.keywords.get(lower)?, constraints.keywords.get(upper)?);
        (least.as_f64()? > most.as_f64()?).then(|| format!("its {lower}, {least}, is above its {upper}, {most}"))
    })
}

fn assemble(annotations: Schema, constraints: Constraints, structures: Vec<Schema>) -> Schema {
    let mut schema = Map::new();
    match constraints.types.as_deref() {
        Some(&[only]) => _ = schema.insert("type".to_owned(), only.into()),
        several => schema.extend(several.map(|types| ("type".to_owned(), types.into()))),
    }
    schema.extend(annotations);
    schema.extend(constraints.values().map(|values| ("enum".to_owned(), values.into_iter().cloned().collect())));
    schema.extend(constraints.keywords);
    let surplus = constraints.surplus.into_iter().map(|keyword| Map::from_iter([keyword]));
    let mut rest: Vec<_> = structures.into_iter().chain(surplus).collect();
    let is_alone = rest.len() == 1;
    let merges =
        |part: &Schema| part.keys().all(|keyword| !schema.contains_key(keyword) && (is_alone || keyword != "allOf"));
    if rest.first().is_some_and(merges) {
        schema.extend(rest.remove(0));
    }
    if !rest.is_empty() {
        schema.insert("allOf".to_owned(), rest.into());
    }
    schema
}

/// Closes each object that has `properties` and does not say what else it takes.
pub fn close_objects(schema: &mut Value) {
    let Some(schema) = schema.as_object_mut() else { return };
    // Beside these, the fields that the object may have are spread over several schemas.
    let spreads =
        ["allOf", "anyOf", "oneOf", "if", "dependentSchemas"].iter().any(|keyword| schema.contains_key(*keyword));
    let has_properties = schema.get("properties").and_then(Value::as_object).is_some_and(|fields| !fields.is_empty());
    if has_properties && !spreads {
        schema.entry("additionalProperties").or_insert(false.into());
    }
    for (keyword, value) in schema {
        match (keyword.as_str(), value) {
            ("properties" | "patternProperties", Value::Object(fields)) => fields.values_mut().for_each(close_objects),
            ("anyOf" | "oneOf", _) if has_properties => {}
            ("anyOf" | "oneOf" | "prefixItems", Value::Array(schemas)) => schemas.iter_mut().for_each(close_objects),
            ("items" | "additionalProperties", value) => close_objects(value),
            _ => {}
        }
    }
}

/// Why an argument `name` of this schema cannot be `value`. Fails if the schema itself is not valid.
pub fn refusal(name: &str, schema: &Value, value: &Value, definitions: &Value) -> Result<Option<String>, String> {
    let validator = Validator::new(&json!({ "type": "object", "properties": { name: schema } }), definitions)?;
    let faults = validator.check(&mut json!({ name: value })).err();
    Ok(faults.map(|faults| faults.into_iter().map(|fault| fault.prose).collect::<Vec<_>>().join(" ")))
}
