//! Tells the dependencies that the user added to a generated `Cargo.toml` from the rest, so that they are kept.

use std::collections::BTreeSet;

use toml_edit::{DocumentMut, Item, Table};

pub const MANIFEST: &str = "Cargo.toml";

/// The tables that `cargo add` writes to, and that of overrides.
const TABLES: [&str; 5] = ["dependencies", "dev-dependencies", "build-dependencies", "target", "patch"];

/// What the user added, by table.
#[derive(Default)]
pub struct Added(Vec<(&'static str, Table)>);

/// The entries of those tables, as `TABLE.NAME`.
pub fn dependencies(manifest: &[u8]) -> BTreeSet<String> {
    let document = parse(manifest).unwrap_or_default();
    let entries = |name: &'static str| {
        let entries = document.get(name).and_then(Item::as_table).into_iter().flatten();
        entries.map(move |(entry, _)| format!("{name}.{entry}"))
    };
    TABLES.into_iter().flat_map(entries).collect()
}

/// Gives the manifest without the dependencies that are not among the `generated`, and those.
pub fn split(manifest: Vec<u8>, generated: &BTreeSet<String>) -> (Vec<u8>, Added) {
    let Some(mut document) = parse(&manifest) else { return (manifest, Added::default()) };
    let mut added = Added::default();
    for name in TABLES {
        let Some(table) = document.get_mut(name).and_then(Item::as_table_mut) else { continue };
        let is_generated = |entry: &str| generated.contains(&format!("{name}.{entry}"));
        let mut own = table.clone();
        own.retain(|entry, _| !is_generated(entry));
        if own.is_empty() {
            continue;
        }
        table.retain(|entry, _| is_generated(entry));
        if table.is_empty() {
            document.remove(name);
        }
        added.0.push((name, own));
    }
    (if added.is_empty() { manifest } else { document.to_string().into_bytes() }, added)
}

impl Added {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// `None` if a template has made the manifest something that cannot take them.
    pub fn put_into(&self, manifest: &[u8]) -> Option<Vec<u8>> {
        let mut document = parse(manifest)?;
        for (name, own) in &self.0 {
            let Some(table) = document.get_mut(name) else {
                document.insert(name, Item::Table(own.clone()));
                continue;
            };
            for (key, entry) in own.iter().filter_map(|(entry, _)| own.get_key_value(entry)) {
                table.as_table_mut()?.insert_formatted(key, entry.clone());
            }
        }
        Some(document.to_string().into_bytes())
    }
}

fn parse(manifest: &[u8]) -> Option<DocumentMut> {
    str::from_utf8(manifest).ok()?.parse().ok()
}
