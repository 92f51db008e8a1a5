//! Merges a conjunction that has no choice left into one schema.

use mcpgen_runtime::schema::{Constraints, allowed_values, constrains, pattern_compiles, types};
use serde_json::{Value, json};

use super::conjunction::Conjunction;
use super::{Enforcer, Node};

const TYPES: [&str; 7] = ["null", "boolean", "integer", "number", "string", "array", "object"];

const INTEGER_FORMATS: [(&str, i64, u64); 8] = [
    ("int8", i8::MIN as i64, i8::MAX as u64),
    ("int16", i16::MIN as i64, i16::MAX as u64),
    ("int32", i32::MIN as i64, i32::MAX as u64),
    ("int64", i64::MIN, i64::MAX as u64),
    ("uint8", 0, u8::MAX as u64),
    ("uint16", 0, u16::MAX as u64),
    ("uint32", 0, u32::MAX as u64),
    ("uint64", 0, u64::MAX),
];

impl<'a> Enforcer<'a> {
    pub(super) fn plain(&mut self, conjunction: &Conjunction<'a>) -> Value {
        let (mut constraints, unchecked) = self.constraints(conjunction);
        let mut children = Node::new();
        if constraints.allows_type("object") {
            match self.object_keywords(conjunction) {
                Some(keywords) => children = keywords,
                None => constraints.allow_types(TYPES.into_iter().filter(|name| *name != "object").collect()),
            }
        }
        if constraints.allows_type("array") {
            children.extend(self.list_keywords(conjunction));
        }
        if constraints.allows_nothing() {
            return false.into();
        }

        let mut schema = Node::new();
        match constraints.types.as_deref() {
            Some([name]) => schema.insert("type".to_owned(), (*name).into()),
            Some(names) => schema.insert("type".to_owned(), names.into()),
            None => None,
        };
        schema.extend(constraints.values().map(|values| ("enum".to_owned(), values.into_iter().cloned().collect())));
        let applies = |keyword: &str| TYPES.iter().any(|name| constraints.allows_type(name) && is_kept(keyword, name));
        schema.extend(constraints.keywords.clone().into_iter().filter(|(keyword, _)| applies(keyword)));
        schema.extend(children);

        let surplus = constraints
            .surplus
            .iter()
            .filter(|(keyword, _)| applies(keyword))
            .map(|pair| Node::from_iter([pair.clone()]));
        let mut rules: Vec<_> = surplus.collect();
        if constraints.types.as_deref() != Some(&["null"]) || !conjunction.has("properties") {
            rules.extend(self.rules(conjunction));
        }
        if !rules.is_empty() {
            schema.insert("allOf".to_owned(), rules.into());
        }
        let mut schema = schema.into();
        unchecked.iter().for_each(|pattern| add_note(&mut schema, &format!("Should match `{pattern}`.")));
        schema
    }

    /// Also gives the patterns that cannot be compiled, and so are left to the upstream.
    fn constraints(&mut self, conjunction: &Conjunction<'a>) -> (Constraints<'a>, Vec<&'a str>) {
        let mut constraints = Constraints::default();
        let mut unchecked = Vec::new();
        for node in &conjunction.nodes {
            if let Some(names) = types(node) {
                constraints.allow_types(names);
            }
            if let Some(values) = allowed_values(node) {
                constraints.allow_values(values.to_vec());
            }
            for (keyword, value) in node.iter().filter(|(keyword, _)| TYPES.iter().any(|name| is_kept(keyword, name))) {
                match (keyword.as_str(), value.as_str()) {
                    ("pattern", Some(pattern)) => match without_slashes(pattern) {
                        // A literal with flags, such as `/^a$/i`, which a pattern cannot state.
                        pattern if pattern.starts_with("/^") => unchecked.push(pattern),
                        pattern if self.compiles(pattern) => constraints.add(keyword, &pattern.into()),
                        pattern => unchecked.push(pattern),
                    },
                    _ => constraints.add(keyword, value),
                }
            }
        }
        let is_listed = constraints.values().is_some();
        for format in conjunction.all("format").filter(|_| !is_listed) {
            if let Some((_, least, most)) = INTEGER_FORMATS.iter().find(|(name, ..)| format == name) {
                constraints.add("minimum", &json!(least));
                constraints.add("maximum", &json!(most));
            }
        }
        // An author who lists fields or items and no type means an object or a list.
        if constraints.types.is_none() && conjunction.closes && !is_listed {
            match (conjunction.has("properties"), conjunction.has("items")) {
                (true, false) => constraints.allow_types(vec!["object"]),
                (false, true) => constraints.allow_types(vec!["array"]),
                _ => {}
            }
        }
        (constraints, unchecked)
    }

    pub(super) fn compiles(&mut self, pattern: &'a str) -> bool {
        *self.patterns.entry(pattern).or_insert_with(|| pattern_compiles(pattern))
    }
}

/// Copies descriptions and the like from `nodes`, of which the last wins.
pub(super) fn annotate(schema: &mut Value, nodes: &[&Node]) {
    let Some(schema) = schema.as_object_mut() else { return };
    let last = |keyword| nodes.iter().rev().find_map(|node| node.get(keyword));
    // A constant's title is its meaning; other titles repeat the field's name.
    let title = || last("title").filter(|_| last("const").is_some());
    if let Some(text) =
        last("description").or_else(title).and_then(Value::as_str).map(str::trim).filter(|text| !text.is_empty())
    {
        schema.insert("description".to_owned(), text.into());
    }
    schema.extend(last("default").map(|default| ("default".to_owned(), default.clone())));
    if nodes.iter().any(|node| node.get("writeOnly").is_some_and(|value| *value == true)) {
        schema.insert("writeOnly".to_owned(), true.into());
    }
}

/// Adds a sentence of our own, apart from the description, which a place of use may replace. Clients see both.
pub fn add_note(schema: &mut Value, note: &str) {
    if let Some(schema) = schema.as_object_mut().filter(|_| !note.is_empty()) {
        let known = schema.get("$comment").and_then(Value::as_str);
        let notes = known.map_or_else(|| note.to_owned(), |known| format!("{known} {note}"));
        schema.insert("$comment".to_owned(), notes.into());
    }
}

/// The content keywords assert nothing, but they tell a file from a string.
fn is_kept(keyword: &str, type_name: &str) -> bool {
    constrains(keyword, type_name) || type_name == "string" && matches!(keyword, "contentMediaType" | "contentEncoding")
}

/// `/^…$/` is a literal copied from source code. As a pattern it could match nothing.
fn without_slashes(pattern: &str) -> &str {
    let inner = pattern.strip_prefix('/').and_then(|rest| rest.strip_suffix('/'));
    inner.filter(|inner| inner.starts_with('^')).unwrap_or(pattern)
}
