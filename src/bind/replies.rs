//! What an operation's successful replies say about lists and pages.

use std::collections::HashSet;

use super::{Target, input, schemas};

/// Envelopes go as deep as `.data.items`. A list below that belongs to some record.
const DEEPEST_LIST: usize = 2;

impl Target<'_> {
    pub(crate) fn declares_link(&self) -> bool {
        self.operation.successes().any(|reply| reply.headers.iter().any(|name| name == "link"))
    }

    /// The jq path of the shallowest list in a reply. Empty when the reply is a list.
    pub(crate) fn list_path(&self) -> Option<String> {
        let content = self.operation.successes().flat_map(|reply| &reply.content);
        let mut level: Vec<_> = content.map(|media| (String::new(), &media.schema)).collect();
        let mut seen = HashSet::new();
        for _ in 0..=DEEPEST_LIST {
            let mut fields = Vec::new();
            level.reverse();
            while let Some((path, schema)) = level.pop() {
                if schemas::types(schema).map_or(schema.get("items").is_some(), |types| types.contains(&"array")) {
                    return Some(path);
                }
                let name = schemas::reference(schema).filter(|name| seen.insert(*name));
                let branches = ["allOf", "anyOf", "oneOf"].into_iter().filter_map(|key| schema.get(key)?.as_array());
                let parts = branches.flatten().chain(name.and_then(|name| self.api.schemas.get(name)));
                level.extend(parts.map(|part| (path.clone(), part)));
                fields.extend(input::properties(schema).map(|(name, field)| (format!("{path}.{name}"), field)));
            }
            level = fields;
        }
        None
    }
}
