//! Makes a base schema with a discriminator a union of its subtypes, and ties each variant to its tag.

use indexmap::IndexMap;
use mcpgen_runtime::schema::{definition_name, types};
use serde_json::{Value, json};

use super::conjunction::Conjunction;
use super::{Enforcer, Node};
use crate::arguments::describe;

pub(super) struct Discriminator<'a> {
    property: &'a str,
    /// The tag's values, by the name of the schema that they choose.
    targets: IndexMap<&'a str, Vec<&'a str>>,
}

/// The values of a discriminator's property that choose one variant.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Tag<'a> {
    pub property: &'a str,
    values: Vec<&'a str>,
    /// For a base: its subtypes' values, which it cannot have.
    excluded: Vec<&'a str>,
}

impl<'a> Discriminator<'a> {
    pub fn of(node: &'a Node) -> Option<Self> {
        let discriminator = node.get("discriminator")?;
        let mut targets: IndexMap<_, Vec<_>> = IndexMap::new();
        for (value, reference) in discriminator["mapping"].as_object().into_iter().flatten() {
            let Some(name) = definition_name(reference) else { continue };
            targets.entry(name).or_default().push(value.as_str());
        }
        Some(Self { property: discriminator["propertyName"].as_str()?, targets })
    }

    /// A variant that the mapping does not list keeps its own schema for the property.
    pub fn tag(&self, name: Option<&str>) -> Tag<'a> {
        let values = name.and_then(|name| self.targets.get(name)).cloned();
        Tag { property: self.property, values: values.unwrap_or_default(), excluded: Vec::new() }
    }
}

impl<'a> Conjunction<'a> {
    pub fn set_tag(&mut self, tag: Tag<'a>) {
        self.tags.retain(|known| known.property != tag.property);
        self.tags.push(tag);
    }
}

impl Tag<'_> {
    /// Narrows the property's enforced schema. Where the mapping and the property's own `enum` disagree, the latter wins.
    pub fn narrow(&self, schema: &Value) -> Value {
        let is_text = |node: &&Node| types(node).is_none_or(|names| names.contains(&"string"));
        let Some(node) = schema.as_object().filter(is_text) else { return schema.clone() };
        let is_among = |values: &[&str], value: &Value| value.as_str().is_some_and(|text| values.contains(&text));
        let values: Vec<Value> = match node.get("enum").and_then(Value::as_array) {
            Some(own) if own.iter().any(|value| is_among(&self.values, value)) => {
                own.iter().filter(|value| is_among(&self.values, value)).cloned().collect()
            }
            Some(own) => own.iter().filter(|value| !is_among(&self.excluded, value)).cloned().collect(),
            None if node.contains_key("anyOf") || self.values.is_empty() && self.excluded.is_empty() => {
                return schema.clone();
            }
            None => self.values.iter().map(|value| Value::from(*value)).collect(),
        };
        if values.is_empty() {
            return false.into();
        }
        let mut narrowed = json!({ "type": "string", "enum": values });
        describe(&mut narrowed, schema["description"].as_str());
        narrowed
    }
}

impl<'a> Enforcer<'a> {
    /// The discriminator's property, if `schema` is a base with subtypes and no union.
    pub fn subtype_tag(&mut self, schema: &'a Value) -> Option<&'a str> {
        let conjunction = Conjunction::new("", true).and(&[schema], self.schemas);
        let (discriminator, _) = self.hierarchy(&conjunction).filter(|_| conjunction.open_union().is_none())?;
        Some(discriminator.property)
    }

    /// A variant for each subtype, and one for the base itself.
    pub(super) fn subtypes(&mut self, conjunction: &Conjunction<'a>) -> Option<Vec<Value>> {
        let (discriminator, subtypes) = self.hierarchy(conjunction)?;
        let mut variants = Vec::new();
        for name in &subtypes {
            let mut variant = conjunction.clone().and_named(name, self.schemas);
            variant.set_tag(discriminator.tag(Some(name)));
            variants.push(self.schema(variant));
        }
        let mut tag =
            discriminator.tag(conjunction.names.iter().copied().find(|name| discriminator.targets.contains_key(name)));
        tag.excluded = subtypes.iter().flat_map(|name| discriminator.targets[name].clone()).collect();
        // Where tags are the schemas' names, the base has one too. A mapping that is spelt out lists all that exist.
        if tag.values.is_empty() && discriminator.targets.iter().all(|(name, values)| *values == [*name]) {
            tag.values.extend(conjunction.names.first());
        }
        let mut base = conjunction.clone().and(&[], self.schemas);
        base.set_tag(tag);
        variants.push(self.schema(base));
        Some(variants)
    }

    /// The first discriminator that still has a choice to make, with the subtypes that extend all that was chosen.
    fn hierarchy(&mut self, conjunction: &Conjunction<'a>) -> Option<(Discriminator<'a>, Vec<&'a str>)> {
        let schemas = self.schemas;
        conjunction.nodes.iter().filter(|node| !node.contains_key("oneOf") && !node.contains_key("anyOf")).find_map(
            |node| {
                let is_open = |found: &Discriminator| conjunction.tags.iter().all(|tag| tag.property != found.property);
                let discriminator = Discriminator::of(node).filter(is_open)?;
                let is_base = |name: &str| {
                    schemas.get(name).and_then(Value::as_object).is_some_and(|own| std::ptr::eq(own, *node))
                };
                let (mut chosen, mut subtypes): (Vec<&str>, Vec<&str>) =
                    discriminator.targets.keys().copied().partition(|name| conjunction.names.contains(name));
                chosen.retain(|name| !is_base(name));
                subtypes.retain(|name| {
                    let find = || Conjunction::new("", true).and_named(name, schemas).names;
                    let ancestors = self.ancestors.entry(name).or_insert_with(find);
                    chosen.iter().all(|name| ancestors.contains(name))
                });
                (!subtypes.is_empty()).then_some((discriminator, subtypes))
            },
        )
    }
}
