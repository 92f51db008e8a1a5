//! Takes an object's old and new `if` rules, and pairs up what they demand.

use std::sync::LazyLock;

use serde_json::{Map, Value, json};

use super::form::Form;
use super::place::Place;

type Rule = Map<String, Value>;

/// A `then` leaves unsaid what its object has said already.
static OBJECT: LazyLock<Value> = LazyLock::new(|| json!({ "type": "object" }));

pub fn places<'s>(old: &Form<'s>, new: &Form<'s>) -> Vec<Place<'s>> {
    let mut unmatched = old.conditionals();
    let mut pairs = Vec::new();
    for rule in new.conditionals() {
        match unmatched.iter().position(|before| is_same_condition(&before["if"], &rule["if"])) {
            Some(index) => pairs.push([Some(unmatched.swap_remove(index)), Some(rule)]),
            None if could_hold(&rule["if"], old) || rule.contains_key("else") => pairs.push([None, Some(rule)]),
            None => {}
        }
    }
    pairs.extend(unmatched.into_iter().filter(|rule| could_hold(&rule["if"], new)).map(|rule| [Some(rule), None]));
    let place = |pair: [Option<&'s Rule>; 2], keyword: &str| {
        pair.map(|rule| rule.and_then(|rule| rule.get(keyword)).into_iter().chain([&*OBJECT]).collect())
    };
    pairs.into_iter().flat_map(|pair| [place(pair, "then"), place(pair, "else")]).collect()
}

/// An optional body's rules hold "if any of its fields is given", and that list changes with every new field.
fn is_same_condition(old: &Value, new: &Value) -> bool {
    let any_field = |condition: &Value| {
        condition["anyOf"].as_array().is_some_and(|fields| fields.iter().all(|field| field["required"].is_array()))
    };
    old == new || (any_field(old) && any_field(new))
}

/// False where the condition needs a field or a tag that the form refuses, as a new subtype's does.
fn could_hold(condition: &Value, form: &Form<'_>) -> bool {
    let fields = form.named("properties");
    let has_fields = |condition: &Value| {
        let mut needed = condition["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
        !form.is_closed() || needed.all(|name| fields.contains_key(name))
    };
    let takes_tag = |(name, tag): (&String, &Value)| {
        let mut lists = fields.get(name.as_str()).into_iter().flatten().filter_map(|schema| listed(schema));
        listed(tag).is_none_or(|tags| lists.all(|values| tags.iter().any(|tag| values.contains(tag))))
    };
    has_fields(condition)
        && condition["anyOf"].as_array().is_none_or(|branches| branches.iter().any(has_fields))
        && condition["properties"].as_object().into_iter().flatten().all(takes_tag)
}

/// The values that a schema's own `enum` or `const` allows.
pub fn listed(schema: &Value) -> Option<&[Value]> {
    schema["enum"].as_array().map(Vec::as_slice).or(schema.get("const").map(std::slice::from_ref))
}
