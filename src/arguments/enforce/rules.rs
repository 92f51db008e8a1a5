//! Carries over the keywords that only add conditions: `not`, `if`, `contains`, dependencies, and unions of `required`.

use indexmap::IndexMap;
use serde_json::Value;

use super::conjunction::Conjunction;
use super::objects::by_name;
use super::{Enforcer, Node};
use crate::spec::Schemas;

/// Whether a union only says which of the fields beside it must be given. It then keeps its exact meaning.
pub(super) fn is_rule(branches: &[Value], conjunction: &Conjunction) -> bool {
    let is_condition = |(keyword, value): (&String, &Value)| match keyword.as_str() {
        "type" => value == "object",
        other => matches!(other, "required" | "not" | "description" | "title"),
    };
    let is_rule = |branch: &Node| {
        branch.iter().all(is_condition) && (branch.contains_key("required") || branch.contains_key("not"))
    };
    !branches.is_empty()
        && branches.iter().all(|branch| branch.as_object().is_some_and(is_rule))
        && conjunction.has("properties")
}

/// The fields that an object's rules can ask for, with the schemas that they give them.
pub(super) fn mentioned_fields<'a>(
    conjunction: &Conjunction<'a>,
    schemas: &'a Schemas,
) -> IndexMap<&'a str, Vec<&'a Value>> {
    let values = |keyword| conjunction.all(keyword).filter_map(Value::as_object).flat_map(Node::values);
    let unions = conjunction.all("oneOf").chain(conjunction.all("anyOf")).filter_map(Value::as_array);
    let rules: Vec<_> = (conjunction.all("then").chain(conjunction.all("else")).chain(values("dependentSchemas")))
        .chain(unions.filter(|branches| is_rule(branches, conjunction)).flatten())
        .collect();
    let rules = Conjunction::new("", false).and(&rules, schemas);
    let mut fields = by_name(rules.all("properties"));
    let lists = rules.all("required").chain(values("dependentRequired")).filter_map(Value::as_array);
    lists.flatten().filter_map(Value::as_str).for_each(|name| _ = fields.entry(name).or_default());
    fields
}

impl<'a> Enforcer<'a> {
    /// A schema for each node that has rules.
    pub(super) fn rules(&mut self, conjunction: &Conjunction<'a>) -> Vec<Node> {
        let mut rules = Vec::new();
        for node in &conjunction.nodes {
            let converted = node
                .iter()
                .filter_map(|(keyword, value)| Some((keyword.clone(), self.rule(keyword, value, conjunction)?)));
            rules.extend(Some(converted.collect::<Node>()).filter(|rule| !rule.is_empty()));
        }
        rules
    }

    fn rule(&mut self, keyword: &str, value: &'a Value, conjunction: &Conjunction<'a>) -> Option<Value> {
        let mut open = |schema| self.schema(Conjunction::new(conjunction.label, false).and(&[schema], self.schemas));
        match keyword {
            "not" | "if" | "then" | "else" | "contains" | "propertyNames" => {
                // A condition of which nothing is understood must not turn into "never".
                Some(open(value)).filter(|schema| keyword != "not" || *schema == *value || !says_nothing(schema))
            }
            "oneOf" | "anyOf" => {
                Some(value.as_array().filter(|branches| is_rule(branches, conjunction))?.iter().map(open).collect())
            }
            "dependentSchemas" => {
                Some(value.as_object()?.iter().map(|(name, schema)| (name.clone(), open(schema))).collect())
            }
            "dependentRequired" | "minContains" | "maxContains" => Some(value.clone()),
            _ => None,
        }
    }
}

fn says_nothing(schema: &Value) -> bool {
    schema
        .as_object()
        .is_some_and(|node| node.keys().all(|keyword| matches!(keyword.as_str(), "description" | "$comment")))
}
