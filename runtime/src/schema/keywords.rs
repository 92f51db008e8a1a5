//! Combines the keywords of several schemas that all hold of one value. Subschemas are the caller's business.

use std::cmp::Ordering;

use serde_json::{Map, Value};

const LOWER_BOUNDS: [&str; 5] = ["minimum", "exclusiveMinimum", "minLength", "minItems", "minProperties"];
const UPPER_BOUNDS: [&str; 5] = ["maximum", "exclusiveMaximum", "maxLength", "maxItems", "maxProperties"];

/// What a value must satisfy, apart from its fields and items.
#[derive(Clone, Debug, Default)]
pub struct Constraints<'s> {
    /// `None` allows all.
    pub types: Option<Vec<&'s str>>,
    values: Option<Vec<Value>>,
    pub keywords: Map<String, Value>,
    /// A second `pattern` and the like, which one schema cannot hold.
    pub surplus: Vec<(String, Value)>,
}

impl<'s> Constraints<'s> {
    pub fn allow_types(&mut self, allowed: Vec<&'s str>) {
        let Some(known) = self.types.take() else {
            self.types = Some(allowed);
            return;
        };
        let covers = |list: &[&str], name: &str| list.contains(&name) || name == "integer" && list.contains(&"number");
        let mut both = Vec::new();
        for name in known.iter().chain(&allowed) {
            if covers(&known, name) && covers(&allowed, name) && !both.contains(name) {
                both.push(*name);
            }
        }
        self.types = Some(both);
    }

    pub fn allow_values(&mut self, allowed: Vec<Value>) {
        match &mut self.values {
            Some(known) => known.retain(|value| allowed.iter().any(|other| is_same(value, other))),
            None => self.values = Some(allowed),
        }
    }

    /// Of two bounds the tighter stays.
    pub fn add(&mut self, keyword: &str, value: &Value) {
        let replaces = match self.keywords.get(keyword) {
            None => true,
            Some(known) if known == value => false,
            Some(known) if LOWER_BOUNDS.contains(&keyword) => compare(value, known) == Some(Ordering::Greater),
            Some(known) if UPPER_BOUNDS.contains(&keyword) => compare(value, known) == Some(Ordering::Less),
            Some(_) => return self.surplus.push((keyword.to_owned(), value.clone())),
        };
        if replaces {
            self.keywords.insert(keyword.to_owned(), value.clone());
        }
    }

    pub fn allows_type(&self, name: &str) -> bool {
        self.types.as_ref().is_none_or(|types| types.contains(&name))
    }

    /// The only values allowed, if they are listed.
    pub fn values(&self) -> Option<Vec<&Value>> {
        let fits =
            |value: &&Value| self.types.as_ref().is_none_or(|types| types.iter().any(|name| has_type(value, name)));
        Some(self.values.as_ref()?.iter().filter(fits).collect())
    }

    pub fn allows_nothing(&self) -> bool {
        self.types.as_ref().is_some_and(Vec::is_empty) || self.values().is_some_and(|values| values.is_empty())
    }
}

/// The names in a schema's `type`.
pub fn types(schema: &Map<String, Value>) -> Option<Vec<&str>> {
    match schema.get("type")? {
        Value::Array(names) => Some(names.iter().filter_map(Value::as_str).collect()),
        name => Some(vec![name.as_str()?]),
    }
}

/// A schema's `const` or `enum`.
pub fn allowed_values(schema: &Map<String, Value>) -> Option<&[Value]> {
    schema.get("const").map(std::slice::from_ref).or_else(|| Some(schema.get("enum")?.as_array()?))
}

pub fn has_type(value: &Value, name: &str) -> bool {
    match value {
        Value::Null => name == "null",
        Value::Bool(_) => name == "boolean",
        Value::Number(number) => {
            name == "number" || name == "integer" && number.as_f64().is_none_or(|n| n.fract() == 0.0)
        }
        Value::String(_) => name == "string",
        Value::Array(_) => name == "array",
        Value::Object(_) => name == "object",
    }
}

/// Whether `keyword` is one that [`Constraints::add`] takes, and says something of values of the type `name`.
pub fn constrains(keyword: &str, name: &str) -> bool {
    match keyword {
        "minimum" | "maximum" | "exclusiveMinimum" | "exclusiveMaximum" | "multipleOf" => {
            matches!(name, "integer" | "number")
        }
        "minLength" | "maxLength" | "pattern" | "format" => name == "string",
        "minItems" | "maxItems" | "uniqueItems" => name == "array",
        "minProperties" | "maxProperties" => name == "object",
        _ => false,
    }
}

fn is_same(left: &Value, right: &Value) -> bool {
    left == right || compare(left, right) == Some(Ordering::Equal)
}

fn compare(left: &Value, right: &Value) -> Option<Ordering> {
    let (left, right) = (left.as_number()?, right.as_number()?);
    match (left.as_i128(), right.as_i128()) {
        (Some(left), Some(right)) => Some(left.cmp(&right)),
        _ => left.as_f64()?.partial_cmp(&right.as_f64()?),
    }
}
