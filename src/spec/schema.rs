//! Takes a schema in any OpenAPI dialect and gives valid JSON Schema 2020-12 whose references are `#/$defs/NAME`.
//!
//! It goes by keyword, so a property named `type` or a `$ref` inside an example is left alone.

use indexmap::IndexSet;
use serde_json::{Map, Value};

use super::definitions::Definitions;
use super::documents::Node;
use super::identify::Version;
use super::{discriminator, keywords, lenient};

pub fn upgrade<'a>(definitions: &mut Definitions<'a>, mut node: Node<'a>) -> Value {
    let fields = match node.value {
        Value::Object(fields) => fields,
        Value::Null | Value::Bool(true) => return lenient::object([]),
        Value::Bool(false) => return false.into(),
        Value::Array(only) if only.len() == 1 => return upgrade(definitions, node.with(&only[0])),
        other => {
            return keywords::bare_type(other).unwrap_or_else(|| {
                definitions.broken(format!("there is {} where a schema belongs", lenient::kind(other)))
            });
        }
    };
    if ["$id", "$defs", "definitions"].iter().any(|key| fields.contains_key(*key)) {
        node.resource = node.value;
    }
    // Before 3.1, a `$ref` voids its siblings. Authors still write annotations there, and mean them.
    let only_annotations = definitions.version < Version::OpenApi31 && fields.contains_key("$ref");
    let mut schema = Map::with_capacity(fields.len());
    for (keyword, value) in fields {
        if !only_annotations || keyword == "$ref" || keywords::is_annotation(keyword) {
            add_keyword(definitions, node, keyword, value, &mut schema);
        }
    }
    if only_annotations {
        return keywords::with_nullable(fields, schema);
    }
    add_required(node.value, &mut schema);
    keywords::mend(fields, &mut schema);
    keywords::with_nullable(fields, schema)
}

fn add_keyword<'a>(
    definitions: &mut Definitions<'a>,
    node: Node<'a>,
    keyword: &str,
    value: &'a Value,
    schema: &mut Map<String, Value>,
) {
    let child = node.with(value);
    let upgraded = match keyword {
        "$ref" | "$dynamicRef" => {
            let reference = value.as_str().ok_or_else(|| format!("`{keyword}` is {}", lenient::kind(value)));
            match reference.and_then(|reference| Ok((definitions.documents.resolve(node, reference)?, reference))) {
                Ok((target, reference)) => schema.insert("$ref".into(), definitions.refer(target, reference).into()),
                Err(reason) => Some(definitions.broken(reason)),
            };
            return;
        }
        "properties" | "patternProperties" | "dependentSchemas" => Some(upgrade_map(definitions, child)),
        "allOf" | "anyOf" | "oneOf" | "prefixItems" => upgrade_list(definitions, child),
        "items" if is_tuple(definitions, value) => {
            schema.extend(upgrade_list(definitions, child).map(|items| ("prefixItems".to_owned(), items)));
            if let Some(rest) = node.value.get("additionalItems") {
                schema.insert("items".into(), upgrade(definitions, node.with(rest)));
            }
            return;
        }
        "items" if value.as_array().is_some_and(Vec::is_empty) => None,
        "additionalProperties" | "unevaluatedProperties" | "unevaluatedItems" => {
            Some(lenient::flag(value).map_or_else(|| upgrade(definitions, child), Value::Bool))
        }
        "items" | "contains" | "propertyNames" | "contentSchema" | "not" | "if" | "then" | "else" => {
            (!value.is_null()).then(|| upgrade(definitions, child))
        }
        "dependencies" | "dependentRequired" => {
            for (name, needs) in lenient::entries(value) {
                let (keyword, needs) = match needs {
                    Value::Array(_) => {
                        ("dependentRequired", IndexSet::<_>::from_iter(lenient::texts(needs)).into_iter().collect())
                    }
                    _ => ("dependentSchemas", upgrade(definitions, node.with(needs))),
                };
                schema.entry(keyword).or_insert(Value::Null)[name] = needs;
            }
            return;
        }
        "discriminator" => discriminator::upgrade(definitions, node),
        "enum" if child.reference().is_some() => match definitions.documents.follow(child) {
            Ok(values) => keywords::plain(keyword, values.value),
            Err(reason) => return drop(definitions.broken(reason)),
        },
        _ => keywords::plain(keyword, value),
    };
    if let Some(upgraded) = upgraded {
        schema.insert(keyword.to_owned(), upgraded);
    }
}

/// Before 3.1 there are no tuples, and `items: [X]` is a slip for `items: X`.
fn is_tuple(definitions: &Definitions<'_>, items: &Value) -> bool {
    let least = if definitions.version < Version::OpenApi31 { 2 } else { 1 };
    items.as_array().is_some_and(|items| items.len() >= least)
}

fn upgrade_list<'a>(definitions: &mut Definitions<'a>, node: Node<'a>) -> Option<Value> {
    let schemas: Vec<_> = lenient::list(node.value).iter().map(|item| upgrade(definitions, node.with(item))).collect();
    (!schemas.is_empty()).then(|| schemas.into())
}

fn upgrade_map<'a>(definitions: &mut Definitions<'a>, node: Node<'a>) -> Value {
    let map = match definitions.documents.follow(node) {
        Ok(map) => map,
        Err(reason) => return definitions.broken(reason),
    };
    let upgrade_entry = |(name, value): (&str, &'a Value)| {
        let schema = match (node.reference(), value) {
            // A map from elsewhere may hold the schema that holds it, so its entries are referred to, not copied.
            (Some(_), Value::Object(_)) => {
                lenient::object([("$ref", definitions.refer(map.with(value), &format!("#/{name}")).into())])
            }
            (_, Value::Object(_) | Value::Bool(_) | Value::Null) => upgrade(definitions, map.with(value)),
            // Anything else is a keyword or an extension, indented one level too far.
            _ => keywords::bare_type(value).filter(|_| name != "type" || value != "object")?,
        };
        Some((name.to_owned(), schema))
    };
    lenient::entries(map.value).filter_map(upgrade_entry).collect()
}

/// Draft 3 put `required: true` on the property, and many specs still do.
fn add_required(source: &Value, schema: &mut Map<String, Value>) {
    let listed = source["required"].as_array().into_iter().flatten().filter_map(lenient::text);
    let marked = lenient::entries(&source["properties"]).filter(|(_, property)| lenient::is_set(&property["required"]));
    let required: IndexSet<String> = listed.chain(marked.map(|(name, _)| name.to_owned())).collect();
    if !required.is_empty() {
        schema.insert("required".into(), required.into_iter().collect());
    }
}
