//! The schemas of a spec that all hold of one value, with `$ref` and `allOf` followed.

use indexmap::IndexSet;
use mcpgen_runtime::schema::definition_name;
use serde_json::Value;

use super::Node;
use super::discriminator::Tag;
use crate::spec::Schemas;

/// Keywords that leave the set of valid values as it is, or that are followed here.
const NEUTRAL: [&str; 9] =
    ["$ref", "allOf", "default", "deprecated", "description", "examples", "readOnly", "title", "writeOnly"];

#[derive(Clone)]
pub(super) struct Conjunction<'a> {
    /// A base comes before what extends it, so the last description is the most particular.
    pub nodes: Vec<&'a Node>,
    /// How many of the nodes belong to an enclosing union, which keeps their descriptions.
    pub inherited: usize,
    /// Nodes at the place of use that only annotate. They stay apart so that all uses share one result.
    pub wrappers: Vec<&'a Node>,
    /// The named schemas among the nodes.
    pub names: IndexSet<&'a str>,
    /// Whether the latest addition led to a named schema.
    pub is_named: bool,
    pub is_false: bool,
    /// The name for a definition, should one be needed.
    pub label: &'a str,
    /// The addresses of the unions of which a branch is among the nodes.
    pub decided: Vec<usize>,
    pub tags: Vec<Tag<'a>>,
    /// False inside `if`, `not` and the like, which speak of only some of an object's fields.
    pub closes: bool,
}

/// Equal for conjunctions with the same result. The spec outlives every key, so an address identifies a node.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Key<'a> {
    nodes: Vec<usize>,
    inherited: usize,
    decided: Vec<usize>,
    tags: Vec<Tag<'a>>,
    closes: bool,
}

impl<'a> Conjunction<'a> {
    pub fn new(label: &'a str, closes: bool) -> Self {
        Self {
            nodes: Vec::new(),
            inherited: 0,
            wrappers: Vec::new(),
            names: IndexSet::new(),
            is_named: false,
            is_false: false,
            label,
            decided: Vec::new(),
            tags: Vec::new(),
            closes,
        }
    }

    pub fn and(mut self, added: &[&'a Value], schemas: &'a Schemas) -> Self {
        self.inherited = self.nodes.len();
        self.is_named = false;
        self.wrappers.clear();
        let mut waiting: Vec<_> = added.iter().map(|schema| (*schema, false)).collect();
        while let Some((schema, is_in_named)) = waiting.pop() {
            self.is_false |= *schema == false;
            let Some(node) = schema.as_object() else { continue };
            let is_wrapper = !is_in_named && node.keys().all(|keyword| NEUTRAL.contains(&keyword.as_str()));
            (if is_wrapper { &mut self.wrappers } else { &mut self.nodes }).push(node);
            if let Some(name) = node.get("$ref").and_then(definition_name)
                && let Some(named) = schemas.get(name)
                && self.names.insert(name)
            {
                if !self.is_named {
                    (self.is_named, self.label) = (true, name);
                }
                waiting.push((named, true));
            }
            let members = node.get("allOf").and_then(Value::as_array).into_iter().flatten();
            waiting.extend(members.map(|member| (member, is_in_named)));
        }
        self.nodes[self.inherited..].reverse();
        self.wrappers.reverse();
        self
    }

    pub fn and_named(mut self, name: &'a str, schemas: &'a Schemas) -> Self {
        self.names.insert(name);
        Self { is_named: true, label: name, ..self.and(schemas.get(name).as_slice(), schemas) }
    }

    /// The keyword's value in each node that has it.
    pub fn all(&self, keyword: &'static str) -> impl DoubleEndedIterator<Item = &'a Value> {
        self.nodes.iter().filter_map(move |node| node.get(keyword))
    }

    pub fn has(&self, keyword: &'static str) -> bool {
        self.all(keyword).next().is_some()
    }

    pub fn has_subschemas(&self) -> bool {
        let is_nested = |(keyword, value): (&String, &Value)| {
            value.is_object() || matches!(keyword.as_str(), "anyOf" | "oneOf" | "prefixItems")
        };
        self.nodes.iter().copied().flatten().any(is_nested)
    }

    pub fn is_read_only(&self) -> bool {
        let stated = self.nodes.iter().chain(&self.wrappers).rev().find_map(|node| node.get("readOnly"));
        stated.is_some_and(|value| *value == true)
    }

    pub fn key(&self) -> Key<'a> {
        Key {
            nodes: self.nodes.iter().map(|node| address(*node)).collect(),
            inherited: self.inherited,
            decided: self.decided.clone(),
            tags: self.tags.clone(),
            closes: self.closes,
        }
    }
}

pub(super) fn address<T>(item: &T) -> usize {
    std::ptr::from_ref(item).addr()
}
