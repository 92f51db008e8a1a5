//! The portable keywords of one type, apart from fields and items. What hosts trip on is said in words.

use serde_json::{Map, Value, json};

use super::detail::Detail;
use crate::schema::keywords::{self, Constraints};
use crate::schema::walk::Node;

const TYPES: [&str; 6] = ["string", "number", "boolean", "object", "array", "null"];

const FORMATS: [&str; 10] =
    ["date", "date-time", "time", "duration", "email", "hostname", "ipv4", "ipv6", "uri", "uuid"];

/// A bound this far out is the width of a machine's integer, which tells a model nothing.
const FAR_BOUND: f64 = i32::MAX as f64;

const LONGEST_DEFAULT: usize = 200;

pub(super) fn constraints<'s>(nodes: &[&'s Node]) -> Constraints<'s> {
    let mut constraints = Constraints::default();
    for node in nodes {
        if let Some(names) = keywords::types(node) {
            constraints.allow_types(names);
        }
        if let Some(values) = keywords::allowed_values(node) {
            constraints.allow_values(values.to_vec());
        }
        for (keyword, value) in *node {
            if TYPES.iter().any(|name| keywords::constrains(keyword, name)) {
                constraints.add(keyword, value);
            }
        }
    }
    constraints
}

pub(super) fn type_names<'s>(constraints: &Constraints<'s>) -> Vec<&'s str> {
    let mut names = constraints.types.clone().unwrap_or_else(|| TYPES.to_vec());
    if let Some(values) = constraints.values() {
        names.retain(|name| values.iter().any(|value| keywords::has_type(value, name)));
    }
    names
}

/// Also gives sentences for the description.
pub(super) fn of_type(name: &str, constraints: &Constraints, detail: &Detail) -> (Node, Vec<String>) {
    let mut schema = Map::from_iter([("type".to_owned(), name.into())]);
    let mut notes = Vec::new();
    if let Some(mut values) = constraints.values().filter(|_| name != "null") {
        values.retain(|value| keywords::has_type(value, name));
        if name == "string" && values.len() <= detail.values {
            schema.insert("enum".to_owned(), values.into_iter().cloned().collect());
        } else {
            let listed: Vec<_> = values.iter().take(detail.values).map(ToString::to_string).collect();
            let more = if listed.len() < values.len() { " and others" } else { "" };
            notes.push(format!("One of {}{more}.", listed.join(", ")));
        }
        return (schema, notes);
    }
    for (keyword, value) in constraints.keywords.iter().filter(|(keyword, _)| keywords::constrains(keyword, name)) {
        match (keyword.as_str(), value.as_str()) {
            ("format", Some("byte")) => notes.push("Base64.".to_owned()),
            ("format", Some(format)) if !FORMATS.contains(&format) => {}
            ("pattern", Some(pattern)) if !is_plain(pattern) => notes.push(format!("Matches `{pattern}`.")),
            // Validators that work in floating point refuse 0.3 as a multiple of 0.1.
            ("multipleOf", _) => notes.push(format!("A multiple of {value}.")),
            _ if value.as_f64().is_some_and(|bound| bound.abs() >= FAR_BOUND) => {}
            _ => drop(schema.insert(keyword.clone(), value.clone())),
        }
    }
    (schema, notes)
}

pub(super) fn add_default(nodes: &[&Node], schema: &mut Node) {
    let default = nodes.iter().find_map(|node| node.get("default"));
    if let Some(default) = default.filter(|default| !default.is_null() && default.to_string().len() <= LONGEST_DEFAULT)
    {
        schema.insert("default".to_owned(), default.clone());
    }
}

/// Variants that together take every value.
pub(super) fn anything() -> Vec<Node> {
    let variant = |name: &&str| {
        let items = (*name == "array").then(|| ("items".to_owned(), any_item()));
        [("type".to_owned(), Value::from(*name))].into_iter().chain(items).collect()
    };
    TYPES.iter().map(variant).collect()
}

/// Takes every value. Hosts insist on `items` and object to `{}` and `true`, and no finite list of types will do.
pub(super) fn any_item() -> Value {
    json!({ "minItems": 0 })
}

/// A little under the bytes that the keywords of this level take.
pub(super) fn least_size(schema: &Node) -> usize {
    let notes = schema.get("description").and_then(Value::as_str).map_or(0, str::len);
    let values = schema.get("enum").and_then(Value::as_array).map_or(0, Vec::len);
    schema.keys().map(|keyword| keyword.len() + 4).sum::<usize>() + values * 4 + notes
}

/// Whether every host's engine reads a pattern alike: no look-around, back-reference or Unicode class.
fn is_plain(pattern: &str) -> bool {
    let mut escapes = pattern.split('\\').skip(1).filter_map(|rest| rest.chars().next());
    pattern.matches("(?").count() == pattern.matches("(?:").count()
        && !escapes.any(|letter| letter.is_ascii_alphanumeric() && !"dDwWsSnrt".contains(letter))
}
