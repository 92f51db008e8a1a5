//! Takes a schema and gives all that speak of the same value: those behind its `$ref`s, `allOf`s and unions.

use std::collections::BTreeSet;

use indexmap::IndexSet;
use mcpgen_runtime::schema::{allowed_values, definition_name, has_type, types};
use serde_json::{Map, Value};

use crate::shape::{Definitions, list};

type Node = Map<String, Value>;

/// The narrower comes first.
const KINDS: [&str; 7] = ["null", "boolean", "integer", "number", "string", "array", "object"];

pub struct Parts<'a> {
    /// These hold of every value.
    pub certain: Vec<&'a Node>,
    /// These come from the branches of unions.
    possible: Vec<&'a Node>,
    /// The definition that says all there is to say of the value's fields.
    pub name: Option<&'a str>,
    pub is_nullable: bool,
    definitions: Definitions<'a>,
}

impl<'a> Parts<'a> {
    pub fn of(schema: &'a Value, definitions: Definitions<'a>) -> Self {
        Self::either(vec![schema], definitions)
    }

    pub fn either(branches: Vec<&'a Value>, definitions: Definitions<'a>) -> Self {
        Self::gather(Vec::new(), branches, definitions)
    }

    fn gather(all: Vec<&'a Value>, branches: Vec<&'a Value>, definitions: Definitions<'a>) -> Self {
        let mut parts = Self { certain: Vec::new(), possible: Vec::new(), name: None, is_nullable: false, definitions };
        let mut waiting = Vec::from_iter(all.into_iter().rev().map(|schema| (schema, true)));
        waiting.splice(..0, parts.branches(branches, true));
        while let Some((schema, is_certain)) = waiting.pop() {
            let Some(node) = schema.as_object().filter(|node| !parts.nodes().any(|it| std::ptr::eq(it, *node))) else {
                continue;
            };
            parts.is_nullable |= kinds(node).contains("null");
            (if is_certain { &mut parts.certain } else { &mut parts.possible }).push(node);
            let name = node.get("$ref").and_then(definition_name);
            if waiting.is_empty() && list(node, "allOf").is_empty() && parts.holders().next().is_none() {
                parts.name = parts.name.or(name);
            }
            for union in ["oneOf", "anyOf"] {
                waiting.extend(parts.branches(list(node, union).iter().collect(), is_certain));
            }
            let leads = list(node, "allOf").iter().rev().chain(name.and_then(|name| definitions.get(name)));
            waiting.extend(leads.map(|schema| (schema, is_certain)));
        }
        parts
    }

    /// In reverse. The only branch beside `null` is as certain as its union.
    fn branches(&mut self, mut branches: Vec<&'a Value>, is_certain: bool) -> Vec<(&'a Value, bool)> {
        let is_null = |branch: &mut &Value| branch.as_object().is_some_and(|node| kinds(node).iter().eq(&["null"]));
        self.is_nullable |= branches.extract_if(.., is_null).count() > 0;
        let is_certain = is_certain && branches.iter().all(|branch| *branch == branches[0]);
        branches.into_iter().rev().map(|branch| (branch, is_certain)).collect()
    }

    pub fn nodes(&self) -> impl Iterator<Item = &'a Node> {
        self.certain.iter().chain(&self.possible).copied()
    }

    /// The nodes that name fields.
    pub fn holders(&self) -> impl Iterator<Item = &'a Node> {
        self.nodes().filter(|node| node.get("properties").and_then(Value::as_object).is_some_and(|it| !it.is_empty()))
    }

    /// The one JSON type that it has beside `null`, if there is such.
    pub fn kind(&self) -> Option<&'a str> {
        let stated = |node: &&'a Node| Some(kinds(node)).filter(|kinds| !kinds.is_empty());
        let leads_on = |node: &Node| ["$ref", "allOf", "oneOf", "anyOf"].iter().any(|key| node.contains_key(*key));
        let mut kinds = match self.certain.iter().filter_map(stated).min_by_key(BTreeSet::len) {
            Some(kinds) => kinds,
            None if self.possible.iter().any(|node| stated(node).is_none() && !leads_on(node)) => return None,
            None => self.possible.iter().filter_map(stated).flatten().collect(),
        };
        kinds.remove("null");
        if kinds.contains("number") {
            kinds.remove("integer");
        }
        kinds.pop_first().filter(|_| kinds.is_empty())
    }

    pub fn keyword(&self, keyword: &str) -> Option<&'a Value> {
        self.certain.iter().find_map(|node| node.get(keyword))
    }

    pub fn names(&self) -> IndexSet<&'a str> {
        self.nodes()
            .filter_map(|node| node.get("properties")?.as_object())
            .flat_map(Map::keys)
            .map(|it| &**it)
            .collect()
    }

    pub fn requires(&self, name: &str) -> bool {
        self.certain.iter().flat_map(|node| list(node, "required")).any(|required| required == name)
    }

    pub fn field(&self, name: &str) -> Self {
        self.within(|node| node.get("properties")?.get(name))
    }

    pub fn items(&self) -> Self {
        self.within(|node| node.get("items").filter(|_| !node.contains_key("prefixItems")))
    }

    pub fn other_fields(&self) -> Self {
        self.within(|node| node.get("additionalProperties"))
    }

    fn within(&self, pick: impl Fn(&'a Node) -> Option<&'a Value>) -> Self {
        let picked = |nodes: &[&'a Node]| Vec::from_iter(nodes.iter().filter_map(|node| pick(node)));
        Self::gather(picked(&self.certain), picked(&self.possible), self.definitions)
    }
}

/// Empty when the node does not say.
fn kinds(node: &Node) -> BTreeSet<&str> {
    let has = |keyword: &str| node.contains_key(keyword);
    match (types(node), allowed_values(node)) {
        // Specs often write `type: object` on a list.
        (Some(names), _) if names == ["object"] && has("items") => BTreeSet::from(["array", "object"]),
        (Some(names), _) => names.into_iter().collect(),
        (_, Some(values)) => values.iter().filter_map(|it| KINDS.into_iter().find(|kind| has_type(it, kind))).collect(),
        _ if has("properties") || has("additionalProperties") => BTreeSet::from(["object"]),
        _ if has("items") => BTreeSet::from(["array"]),
        _ => BTreeSet::new(),
    }
}
