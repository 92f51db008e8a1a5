//! Takes an object body's enforced schema apart, so that its fields can stand beside the parameters.

use std::collections::HashMap;

use indexmap::IndexMap;
use serde_json::{Map, Value, json};

use super::Input;
use super::enforce::{Enforcer, either, required_names};
use super::names::Place;

/// Keywords of an object that say which fields go together.
const RULES: [&str; 9] =
    ["allOf", "anyOf", "oneOf", "not", "if", "then", "else", "dependentRequired", "dependentSchemas"];

pub(super) struct Fields {
    properties: Map<String, Value>,
    required: Vec<String>,
    rules: Rules,
}

/// What the body's schema asks beyond each field's own schema, in the spec's names.
#[derive(Default)]
pub(super) struct Rules {
    schemas: Vec<Value>,
    subtypes: Vec<Subtype>,
    /// The rules hold only once a field is given.
    is_optional: bool,
    needs_a_field: bool,
}

struct Subtype {
    /// True of a body that has this subtype's tag.
    condition: Value,
    fields: Vec<String>,
    required: Vec<String>,
}

impl Fields {
    /// `None` unless `schema` is an object with named properties. With a `tag`, its variants are one object's subtypes.
    pub fn of(schema: &Value, tag: Option<&str>, enforcer: &Enforcer) -> Option<Self> {
        let mut variants = enforcer.variants(schema);
        variants.retain(|variant| variant["type"] != "null");
        match (variants.as_slice(), tag) {
            ([object], _) => Self::of_object(object),
            ([_, ..], Some(tag)) => Self::of_subtypes(&variants, tag),
            _ => None,
        }
    }

    fn of_object(object: &Value) -> Option<Self> {
        let properties = object.get("properties")?.as_object()?.clone();
        let rule: Map<_, _> =
            RULES.iter().filter_map(|keyword| Some(((*keyword).to_owned(), object.get(keyword)?.clone()))).collect();
        let rules = Rules {
            schemas: Vec::from_iter((!rule.is_empty()).then(|| rule.into())),
            needs_a_field: object["minProperties"].as_u64().is_some_and(|least| least > 0),
            ..Rules::default()
        };
        Some(Self { properties, required: required_names(object).map(str::to_owned).collect(), rules })
    }

    fn of_subtypes(variants: &[&Value], tag: &str) -> Option<Self> {
        let mut schemas: IndexMap<&String, Vec<Value>> = IndexMap::new();
        let mut subtypes = Vec::new();
        for variant in variants {
            let properties = variant.get("properties")?.as_object()?;
            properties.iter().for_each(|(name, schema)| schemas.entry(name).or_default().push(schema.clone()));
            subtypes.push(Subtype {
                condition: json!({ "properties": { tag: properties.get(tag)? }, "required": [tag] }),
                fields: properties.keys().cloned().collect(),
                required: required_names(variant).map(str::to_owned).collect(),
            });
        }
        let mut required = subtypes[0].required.clone();
        required.retain(|name| subtypes.iter().all(|subtype| subtype.required.contains(name)));
        // Where the spec leaves two subtypes with one tag, either one's fields may come.
        let is_shared =
            |subtype: &Subtype| subtypes.iter().filter(|other| other.condition == subtype.condition).count() > 1;
        if subtypes.iter().any(is_shared) {
            subtypes.clear();
        }
        let properties = schemas.into_iter().map(|(name, schemas)| (name.clone(), either(schemas))).collect();
        Some(Self { properties, required, rules: Rules { subtypes, ..Rules::default() } })
    }

    pub fn into_inputs(mut self, is_body_required: bool) -> (Vec<Input>, Rules) {
        self.rules.is_optional = !is_body_required;
        if !is_body_required && !self.required.is_empty() {
            self.rules.schemas.push(json!({ "required": self.required }));
        }
        let input = |(name, mut schema): (String, Value)| {
            let is_needed = self.required.contains(&name);
            if is_needed && !is_body_required {
                super::enforce::add_note(&mut schema, "Required once any field of the body is given.");
            }
            Input { name, place: Place::Body, schema, required: is_needed && is_body_required }
        };
        let inputs = self.properties.into_iter().filter(|(_, schema)| *schema != false).map(input).collect();
        (inputs, self.rules)
    }
}

impl Rules {
    /// The rules as schemas for all the arguments. `fields` pairs an argument's name with its field's.
    pub fn between(self, fields: &[(String, String)], parameters: &[String]) -> Vec<Value> {
        let names: Names = fields.iter().map(|(argument, field)| (field.as_str(), argument.as_str())).collect();
        let any_field = || -> Value {
            json!({ "anyOf": fields.iter().map(|(argument, _)| json!({ "required": [argument] })).collect::<Value>() })
        };
        let mut rules: Vec<_> = self.schemas.iter().map(|schema| renamed(schema, &names)).collect();
        for subtype in self.subtypes {
            let own = subtype.fields.iter().filter_map(|field| names.get(field.as_str()).copied());
            let allowed: Vec<_> = parameters.iter().map(String::as_str).chain(own).collect();
            let mut rule =
                renamed(&json!({ "if": subtype.condition, "then": { "required": subtype.required } }), &names);
            rule["then"]["propertyNames"] = json!({ "enum": allowed });
            rules.push(rule);
        }
        match self.is_optional {
            _ if fields.is_empty() => Vec::new(),
            true if !rules.is_empty() => vec![json!({ "if": any_field(), "then": { "allOf": rules } })],
            false if self.needs_a_field => [rules, vec![any_field()]].concat(),
            _ => rules,
        }
    }
}

/// Arguments by field.
type Names<'n> = HashMap<&'n str, &'n str>;

/// A rule about a body as a rule about arguments. What would count the parameters in is left out.
fn renamed(schema: &Value, names: &Names) -> Value {
    let Some(node) = schema.as_object() else { return schema.clone() };
    let name = |field: &str| names.get(field).copied().unwrap_or(field).to_owned();
    let list = |fields: &Value| fields.as_array().into_iter().flatten().filter_map(Value::as_str).map(name).collect();
    let by_name = |table: &Value, convert: &dyn Fn(&Value) -> Value| {
        table.as_object().into_iter().flatten().map(|(field, value)| (name(field), convert(value))).collect()
    };
    let convert = |(keyword, value): (&String, &Value)| {
        let value: Value = match keyword.as_str() {
            "required" => list(value),
            "properties" => by_name(value, &Value::clone),
            "dependentRequired" => by_name(value, &list),
            "dependentSchemas" => by_name(value, &|schema| renamed(schema, names)),
            "allOf" | "anyOf" | "oneOf" => value.as_array()?.iter().map(|schema| renamed(schema, names)).collect(),
            "not" | "if" | "then" | "else" => renamed(value, names),
            "$ref" | "type" => value.clone(),
            _ => return None,
        };
        Some((keyword.clone(), value))
    };
    node.iter().filter_map(convert).collect()
}
