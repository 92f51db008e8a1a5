//! What an operation's replies mean for its requests and results: the `Accept` header, and the fields to mask.

use std::cell::OnceCell;
use std::collections::{BTreeSet, HashMap, HashSet};

use indexmap::IndexSet;
use mcpgen_runtime::schema::{definition_name, is_marked_secret, references};
use serde_json::Value;

use super::media::Kind;
use crate::spec::{self, Schemas};

/// JSON alone where it is on offer, since expressions read nothing else.
pub(super) fn accept(operation: &spec::Operation) -> Option<String> {
    let offered: IndexSet<_> =
        operation.successes().flat_map(|reply| &reply.content).map(|media| media.media_type.trim()).collect();
    let is_header_text = |name: &&str| name.contains('/') && name.bytes().all(|byte| (b' '..=b'~').contains(&byte));
    let offered: Vec<_> = offered.into_iter().filter(is_header_text).collect();
    let json = offered.iter().filter(|name| Kind::of(name).is_json()).min_by_key(|name| Kind::of(name));
    json.map(|name| (*name).to_owned()).or_else(|| (!offered.is_empty()).then(|| offered.join(", ")))
}

/// Finds the fields of replies that are `format: password` or `writeOnly`.
pub(super) struct Secrets<'a> {
    schemas: &'a Schemas,
    /// Only the named schemas from which a secret field can be reached; most specs have few or none.
    holders: OnceCell<HashMap<&'a str, Contents<'a>>>,
}

struct Contents<'a> {
    fields: Vec<&'a str>,
    references: Vec<&'a str>,
}

impl<'a> Secrets<'a> {
    pub fn new(schemas: &'a Schemas) -> Self {
        Self { schemas, holders: OnceCell::new() }
    }

    pub fn of(&self, operation: &'a spec::Operation) -> Vec<String> {
        let holders = self.holders.get_or_init(|| self.find_holders());
        let (mut fields, mut waiting) = (BTreeSet::new(), Vec::new());
        for media in operation.replies.iter().flat_map(|reply| &reply.content) {
            let contents = self.contents(&media.schema);
            fields.extend(contents.fields);
            waiting.extend(contents.references);
        }
        let mut seen = HashSet::new();
        while let Some(name) = waiting.pop() {
            if let Some(contents) = holders.get(name).filter(|_| seen.insert(name)) {
                fields.extend(&contents.fields);
                waiting.extend(&contents.references);
            }
        }
        fields.into_iter().map(str::to_owned).collect()
    }

    fn find_holders(&self) -> HashMap<&'a str, Contents<'a>> {
        let mut all: HashMap<_, _> =
            self.schemas.iter().map(|(name, schema)| (name.as_str(), self.contents(schema))).collect();
        let mut users: HashMap<&str, Vec<&str>> = HashMap::new();
        for (user, contents) in &all {
            contents.references.iter().for_each(|name| users.entry(name).or_default().push(user));
        }
        let mut waiting: Vec<_> = all.iter().filter(|(_, own)| !own.fields.is_empty()).map(|(name, _)| *name).collect();
        let mut holders = HashMap::new();
        while let Some(name) = waiting.pop() {
            holders.extend(all.remove_entry(name));
            waiting.extend(users.remove(name).unwrap_or_default());
        }
        holders
    }

    fn contents(&self, schema: &'a Value) -> Contents<'a> {
        let mut fields = Vec::new();
        let mut waiting = vec![schema];
        while let Some(value) = waiting.pop() {
            let properties = value.get("properties").and_then(Value::as_object).into_iter().flatten();
            fields.extend(properties.filter(|(_, schema)| self.is_secret(schema)).map(|(name, _)| name.as_str()));
            waiting.extend(value.as_object().into_iter().flat_map(|node| node.values()));
            waiting.extend(value.as_array().into_iter().flatten());
        }
        Contents { fields, references: references(schema) }
    }

    /// Also true of a list or map of secrets, and where only one variant is secret.
    fn is_secret(&self, schema: &'a Value) -> bool {
        let mut followed = HashSet::new();
        let mut waiting = vec![schema];
        while let Some(schema) = waiting.pop() {
            let Some(node) = schema.as_object() else { continue };
            if is_marked_secret(node) {
                return true;
            }
            for (keyword, value) in node {
                match keyword.as_str() {
                    "$ref" => {
                        let name = definition_name(value).filter(|name| followed.insert(*name));
                        waiting.extend(name.and_then(|name| self.schemas.get(name)));
                    }
                    "allOf" | "anyOf" | "oneOf" => waiting.extend(value.as_array().into_iter().flatten()),
                    "items" | "additionalProperties" => waiting.push(value),
                    _ => {}
                }
            }
        }
        false
    }
}
