//! Takes an enforced schema and gives the one that clients see: never narrower, small, and in words that all hosts know.

mod detail;
mod leaf;
#[cfg(test)]
mod tests;

use indexmap::IndexSet;
use serde_json::{Map, Value, json};

use super::keywords::{Constraints, allowed_values};
use super::walk::{self, Node};
use detail::{DETAILS, Detail, LEAST_DETAIL};

/// Some hosts mangle a schema of over 5,000 bytes, and the server may add two arguments of its own.
const BUDGET: usize = 4_500;

/// Lists of lists and unions of unions are cut here, whatever the detail.
const DEEPEST_NESTING: usize = 24;

/// A floor under what each visited schema costs, so that those which yield nothing use up the budget too.
const NODE_COST: usize = 4;

/// The root is one object with no combinators; below it, each schema has one `type` or is an `anyOf` of such.
pub fn portable(schema: &Value, definitions: &Value) -> Map<String, Value> {
    let fitting = DETAILS.iter().find_map(|detail| draw_within_budget(schema, definitions, detail));
    fitting.unwrap_or_else(|| draw(schema, definitions, &LEAST_DETAIL, true).1)
}

/// Whether [`portable`] has to give up detail to be small enough.
pub fn is_abridged(schema: &Value, definitions: &Value) -> bool {
    draw_within_budget(schema, definitions, &DETAILS[0]).is_none()
}

fn draw_within_budget(schema: &Value, definitions: &Value, detail: &Detail) -> Option<Node> {
    let (is_whole, root) = draw(schema, definitions, detail, false);
    (is_whole && serde_json::to_vec(&root).is_ok_and(|text| text.len() <= BUDGET)).then_some(root)
}

fn draw(schema: &Value, definitions: &Value, detail: &Detail, is_last: bool) -> (bool, Node) {
    let mut drawing = Drawing { definitions, detail, is_last, left: BUDGET, around: Vec::new(), nesting: 0 };
    let mut root = Map::from_iter([("type".to_owned(), "object".into()), ("properties".to_owned(), json!({}))]);
    drawing.fields(&walk::expand(&[schema], &["allOf"], definitions), 0, &mut root);
    (drawing.left > 0, root)
}

/// One attempt, at one level of detail.
struct Drawing<'s> {
    definitions: &'s Value,
    detail: &'s Detail,
    /// The last attempt must list every argument, so each has a budget of its own.
    is_last: bool,
    /// Roughly the bytes that may still be spent. At zero the attempt has failed, and winds down quickly.
    left: usize,
    /// The schemas of the enclosing objects and lists.
    around: Vec<&'s Node>,
    nesting: usize,
}

impl<'s> Drawing<'s> {
    /// A schema for the values that satisfy all of `schemas`; `None` if there are none. Arguments have depth 1.
    fn schema(&mut self, schemas: &[&'s Value], depth: usize) -> Option<Value> {
        if schemas.contains(&&Value::Bool(false)) {
            return None;
        }
        let nodes = walk::expand(schemas, &["allOf"], self.definitions);
        let mut variants = self.variants(&nodes, 0, depth);
        variants.sort_by_key(|variant| variant["type"] == "null");
        let mut schema = match <[Node; 1]>::try_from(variants) {
            Ok([only]) => only,
            Err(variants) if variants.is_empty() => return None,
            Err(variants) => Map::from_iter([("anyOf".to_owned(), variants.into())]),
        };
        self.describe(&nodes, depth, &mut schema);
        leaf::add_default(&nodes, &mut schema);
        Some(schema.into())
    }

    /// Schemas of one type each. Of the unions in `nodes[fresh..]` the first is followed: ignoring one only widens.
    fn variants(&mut self, nodes: &[&'s Node], fresh: usize, depth: usize) -> Vec<Node> {
        self.spend(NODE_COST);
        if self.left == 0 || self.nesting > DEEPEST_NESTING {
            return leaf::anything();
        }
        self.nesting += 1;
        let union = nodes[fresh..].iter().find_map(|node| node.get("anyOf").or(node.get("oneOf"))?.as_array());
        // Beside `properties`, a union only says which of them go together.
        let variants = match union.filter(|_| !nodes.iter().any(|node| node.contains_key("properties"))) {
            Some(branches) => self.branches(nodes, branches, depth),
            None => self.typed(nodes, depth),
        };
        self.nesting -= 1;
        variants
    }

    fn branches(&mut self, nodes: &[&'s Node], branches: &'s [Value], depth: usize) -> Vec<Node> {
        let mut all = IndexSet::new();
        for branch in branches.iter().filter(|branch| **branch != Value::Bool(false)) {
            let own = walk::expand(&[branch], &["allOf"], self.definitions);
            let mut variants = self.variants(&[nodes, &own].concat(), nodes.len(), depth);
            if let Some(first) = variants.first_mut().filter(|_| depth < self.detail.depth) {
                self.describe(&own, depth + 1, first);
            }
            all.extend(variants);
        }
        all.into_iter().collect()
    }

    fn typed(&mut self, nodes: &[&'s Node], depth: usize) -> Vec<Node> {
        let constraints = leaf::constraints(nodes);
        let is_recursive = nodes.iter().any(|node| self.around.iter().any(|outer| std::ptr::eq(*outer, *node)));
        let outer = self.around.len();
        self.around.extend(nodes.iter().filter(|node| has_children(node)));
        let names = leaf::type_names(&constraints);
        let variants =
            names.into_iter().map(|name| self.of_type(name, &constraints, nodes, is_recursive, depth)).collect();
        self.around.truncate(outer);
        variants
    }

    fn of_type(
        &mut self,
        name: &str,
        constraints: &Constraints,
        nodes: &[&'s Node],
        is_recursive: bool,
        depth: usize,
    ) -> Node {
        let (mut schema, mut notes) = leaf::of_type(name, constraints, self.detail);
        match name {
            "object" if !is_recursive && depth < self.detail.depth => {
                self.fields(nodes, depth, &mut schema);
            }
            "object" => notes.extend(self.outline(nodes)),
            "array" => {
                let is_uniform = |node: &&&Node| !node.contains_key("prefixItems");
                let items: Vec<_> = nodes.iter().filter(is_uniform).filter_map(|node| node.get("items")).collect();
                // A recursive list still shows its items once more, where they are objects and so are cut.
                let drawn = (!items.is_empty() && self.times_around(nodes) <= 2).then(|| self.schema(&items, depth));
                schema.insert("items".to_owned(), drawn.flatten().unwrap_or_else(leaf::any_item));
            }
            _ => {}
        }
        if !notes.is_empty() {
            schema.insert("description".to_owned(), notes.join(" ").into());
        }
        self.spend(leaf::least_size(&schema));
        schema
    }

    fn times_around(&self, nodes: &[&Node]) -> usize {
        let times = |node: &&Node| self.around.iter().filter(|outer| std::ptr::eq(**outer, *node)).count();
        nodes.iter().map(times).max().unwrap_or(0)
    }

    fn fields(&mut self, nodes: &[&'s Node], depth: usize, object: &mut Node) {
        let mut properties = Map::new();
        for name in field_names(nodes) {
            if self.is_last {
                self.left = BUDGET;
            } else if self.left == 0 {
                return;
            }
            let schemas: Vec<_> = nodes.iter().rev().filter_map(|node| walk::field(node, name)).collect();
            self.spend(name.len());
            properties.extend(self.schema(&schemas, depth + 1).map(|schema| (name.to_owned(), schema)));
        }
        let required = nodes.iter().filter_map(|node| node.get("required")?.as_array()).flatten();
        let required: IndexSet<_> =
            required.filter_map(Value::as_str).filter(|name| properties.contains_key(*name)).collect();
        if !properties.is_empty() {
            object.insert("properties".to_owned(), properties.into());
        }
        if !required.is_empty() {
            object.insert("required".to_owned(), required.into_iter().collect());
        }
        let others: Vec<_> = nodes.iter().filter_map(|node| walk::other_fields(node)).collect();
        if others.iter().any(|other| **other != Value::Bool(true) && **other != json!({})) {
            object.insert("additionalProperties".to_owned(), self.schema(&others, depth + 1).unwrap_or(false.into()));
        }
    }

    /// An object that is cut still names its fields, and the value of a tag.
    fn outline(&self, nodes: &[&Node]) -> Option<String> {
        let room = Some(self.detail.outline).filter(|room| *room > 0)?;
        let entry = |name| {
            let mut schemas = nodes.iter().filter_map(|node| walk::field(node, name)?.as_object());
            match schemas.find_map(allowed_values) {
                Some([tag]) => format!("{name} = {tag}"),
                _ => name.to_owned(),
            }
        };
        let entries: Vec<_> = field_names(nodes).into_iter().map(entry).collect();
        (!entries.is_empty()).then(|| detail::shorten(&format!("Fields: {}.", entries.join(", ")), room))
    }

    /// The description, then the generator's notes in `$comment`, then the notes that `schema` has already.
    fn describe(&mut self, nodes: &[&Node], depth: usize, schema: &mut Node) {
        let room = self.detail.description(depth);
        let text = |keyword| nodes.iter().find_map(|node| node.get(keyword)?.as_str()).map(str::trim);
        let texts = [text("description"), text("$comment")].into_iter().flatten().filter(|text| !text.is_empty());
        let mut parts: Vec<_> = texts.filter(|_| room > 0).map(|text| detail::shorten(text, room)).collect();
        if !parts.is_empty() {
            self.spend(parts.iter().map(String::len).sum());
            parts.extend(schema.get("description").and_then(Value::as_str).map(str::to_owned));
            schema.insert("description".to_owned(), parts.join(" ").into());
        }
    }

    fn spend(&mut self, bytes: usize) {
        self.left = self.left.saturating_sub(bytes);
    }
}

fn has_children(node: &Node) -> bool {
    ["properties", "additionalProperties", "items"].iter().any(|keyword| node.contains_key(*keyword))
}

fn field_names<'s>(nodes: &[&'s Node]) -> IndexSet<&'s str> {
    let properties = nodes.iter().rev().filter_map(|node| node.get("properties")?.as_object());
    properties.flat_map(Map::keys).map(String::as_str).collect()
}
