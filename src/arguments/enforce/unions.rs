//! Multiplies out `oneOf` and `anyOf`: each variant takes in the keywords beside the union.
//!
//! Both become `anyOf`. Real specs write `oneOf` over variants that overlap, and mean a value that fits two to pass.

use mcpgen_runtime::schema::{allowed_values, definition_name};
use serde_json::{Value, json};

use super::conjunction::{Conjunction, address};
use super::{Enforcer, Node, discriminator, either, required_names, rules};

/// Up to this many objects in an `anyOf`, every combination of them is a variant; beyond it, only all together.
const MOST_COMBINED: usize = 3;

/// A `oneOf` or `anyOf` of which no branch has been chosen.
pub(super) struct Union<'a> {
    node: &'a Node,
    branches: &'a Vec<Value>,
    is_any_of: bool,
}

impl<'a> Conjunction<'a> {
    pub fn open_union(&self) -> Option<Union<'a>> {
        // A subtype may extend the very schema that lists it.
        let is_chosen = |branch: &Value| definition_name(&branch["$ref"]).is_some_and(|name| self.names.contains(name));
        self.nodes.iter().flat_map(|node| [(*node, "oneOf"), (*node, "anyOf")]).find_map(|(node, keyword)| {
            let branches = node.get(keyword)?.as_array()?;
            let is_open = !self.decided.contains(&address(branches))
                && !branches.is_empty()
                && !branches.iter().any(is_chosen)
                && !rules::is_rule(branches, self);
            is_open.then_some(Union { node, branches, is_any_of: keyword == "anyOf" })
        })
    }
}

impl<'a> Enforcer<'a> {
    /// The variants of the first open union.
    pub(super) fn union(&mut self, conjunction: &Conjunction<'a>) -> Option<Vec<Value>> {
        let Union { node, branches, is_any_of } = conjunction.open_union()?;
        let discriminator = discriminator::Discriminator::of(node);
        let mut variants = Vec::new();
        let mut combinable = Vec::new();
        for branch in branches {
            let mut variant = conjunction.clone().and(&[branch], self.schemas);
            variant.decided.push(address(branches));
            if let Some(discriminator) = &discriminator {
                variant.set_tag(discriminator.tag(definition_name(&branch["$ref"])));
            }
            let is_closed_by_spec = variant.nodes[variant.inherited..].iter().any(|node| {
                node.get("additionalProperties")
                    .or(node.get("unevaluatedProperties"))
                    .is_some_and(|other| *other == false)
            });
            if is_any_of && discriminator.is_none() && !is_closed_by_spec {
                combinable.push(variants.len());
            }
            variants.push(self.schema(variant));
        }
        // `type: object` beside a union of strings is a slip that would leave nothing to send.
        if conjunction.decided.is_empty() && variants.iter().all(|variant| *variant == false) {
            return Some(branches.iter().map(|branch| self.inner(conjunction, &[branch])).collect());
        }
        let objects = combinable.into_iter().map(|index| self.resolve(&variants[index]));
        let combinations =
            combinations(&objects.filter(|object| object["additionalProperties"] == false).collect::<Vec<_>>());
        variants.extend(combinations);
        Some(variants)
    }
}

/// Under `anyOf`, a value may have the fields of several variants at once, though each of them is closed.
fn combinations(objects: &[&Value]) -> Vec<Value> {
    if objects.len() > MOST_COMBINED {
        return Vec::from_iter(combined(objects));
    }
    let subset = |members: usize| {
        let chosen = objects.iter().enumerate().filter(|(index, _)| members >> index & 1 == 1);
        combined(&chosen.map(|(_, object)| *object).collect::<Vec<_>>())
    };
    (1..1_usize << objects.len()).filter(|members| members.count_ones() > 1).filter_map(subset).collect()
}

/// `None` if the objects exclude each other, or one of them has all the fields already.
fn combined(objects: &[&Value]) -> Option<Value> {
    let mut properties = Node::new();
    let mut most_fields = 0;
    for object in objects {
        let own = object["properties"].as_object()?;
        most_fields = most_fields.max(own.len());
        for (name, schema) in own {
            match properties.get_mut(name) {
                Some(known) if are_disjoint(known, schema) => return None,
                Some(known) => *known = either(vec![known.take(), schema.clone()]),
                None => drop(properties.insert(name.clone(), schema.clone())),
            }
        }
    }
    let required: indexmap::IndexSet<_> = objects.iter().flat_map(|object| required_names(object)).collect();
    (properties.len() > most_fields).then(|| {
        let required = Vec::from_iter(required);
        json!({ "type": "object", "properties": properties, "required": required, "additionalProperties": false })
    })
}

fn are_disjoint(left: &Value, right: &Value) -> bool {
    match [left, right].map(|schema| allowed_values(schema.as_object()?)) {
        [Some(left), Some(right)] => !left.iter().any(|value| right.contains(value)),
        _ => false,
    }
}
