//! Merges the fields of an object and the items of a list, and closes the object.

use indexmap::{IndexMap, IndexSet};
use serde_json::{Value, json};

use super::conjunction::Conjunction;
use super::{Enforcer, Node, either, rules};

pub fn required_names(schema: &Value) -> impl Iterator<Item = &str> {
    schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str)
}

impl<'a> Enforcer<'a> {
    /// `None` if no object can satisfy the conjunction.
    pub(super) fn object_keywords(&mut self, conjunction: &Conjunction<'a>) -> Option<Node> {
        let declared = by_name(conjunction.all("properties"));
        let others: Vec<_> =
            conjunction.all("additionalProperties").chain(conjunction.all("unevaluatedProperties")).collect();
        let is_closed = match others.as_slice() {
            [] => conjunction.closes && !declared.is_empty(),
            stated => stated.iter().any(|other| **other == false),
        };
        let required = conjunction.all("required").filter_map(Value::as_array).flatten().filter_map(Value::as_str);
        let mut required: IndexSet<_> = required.collect();

        let mut properties = Node::new();
        for (name, schemas) in &declared {
            let field = Conjunction::new(name, conjunction.closes).and(schemas, self.schemas);
            if field.is_read_only() {
                required.shift_remove(name);
                properties.extend((!is_closed).then(|| ((*name).to_owned(), false.into())));
                continue;
            }
            let mut schema = self.schema(field);
            // Specs use `allOf` to override a field, which taken strictly leaves it no value.
            if schema == false && conjunction.decided.is_empty() && schemas.iter().all(|schema| **schema != false) {
                schema = self.inner(conjunction, &schemas[schemas.len() - 1..]);
            }
            properties.insert((*name).to_owned(), schema);
        }
        if is_closed {
            // Closing must not rule out a field that the schema asks for elsewhere.
            let mut mentioned = rules::mentioned_fields(conjunction, self.schemas);
            required.iter().for_each(|name| _ = mentioned.entry(name).or_default());
            for (name, schemas) in mentioned.into_iter().filter(|(name, _)| !declared.contains_key(name)) {
                let variants: Vec<_> = schemas.iter().map(|schema| self.inner(conjunction, &[schema])).collect();
                properties.insert(name.to_owned(), if variants.is_empty() { json!({}) } else { either(variants) });
            }
        }
        for tag in conjunction.tags.iter().filter(|_| !declared.is_empty()) {
            let narrowed = tag.narrow(self.resolve(properties.get(tag.property).unwrap_or(&json!({}))));
            properties.insert(tag.property.to_owned(), Some(narrowed).filter(|schema| *schema != false)?);
        }
        if required.iter().any(|name| properties.get(*name).is_some_and(|schema| *schema == false)) {
            return None;
        }

        let mut keywords = Node::new();
        let patterns = self.pattern_properties(conjunction);
        if !properties.is_empty() || is_closed && patterns.is_empty() {
            keywords.insert("properties".to_owned(), properties.into());
        }
        if !required.is_empty() {
            keywords.insert("required".to_owned(), required.into_iter().collect());
        }
        // The fields under a pattern that cannot be compiled must still get through.
        let is_exact = patterns.len() == by_name(conjunction.all("patternProperties")).len();
        if !patterns.is_empty() {
            keywords.insert("patternProperties".to_owned(), patterns.into());
        }
        if is_exact && (is_closed || !others.is_empty()) {
            let others = if is_closed { false.into() } else { self.inner(conjunction, &others) };
            keywords.insert("additionalProperties".to_owned(), others);
        }
        Some(keywords)
    }

    pub(super) fn list_keywords(&mut self, conjunction: &Conjunction<'a>) -> Node {
        let mut keywords = Node::new();
        let first = conjunction.all("prefixItems").rev().find_map(Value::as_array).filter(|first| !first.is_empty());
        if let Some(first) = first {
            keywords
                .insert("prefixItems".to_owned(), first.iter().map(|item| self.inner(conjunction, &[item])).collect());
        }
        let items: Vec<_> = conjunction.all("items").collect();
        if !items.is_empty() {
            keywords.insert("items".to_owned(), self.inner(conjunction, &items));
        }
        keywords
    }

    fn pattern_properties(&mut self, conjunction: &Conjunction<'a>) -> Node {
        let mut patterns = Node::new();
        for (pattern, schemas) in by_name(conjunction.all("patternProperties")) {
            if self.compiles(pattern) {
                patterns.insert(pattern.to_owned(), self.inner(conjunction, &schemas));
            }
        }
        patterns
    }
}

pub(super) fn by_name<'a>(tables: impl Iterator<Item = &'a Value>) -> IndexMap<&'a str, Vec<&'a Value>> {
    let mut schemas: IndexMap<_, Vec<_>> = IndexMap::new();
    for (name, schema) in tables.filter_map(Value::as_object).flatten() {
        schemas.entry(name.as_str()).or_default().push(schema);
    }
    schemas
}
