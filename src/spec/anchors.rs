//! Takes YAML that defines an anchor more than once, and gives YAML in which each definition has a name of its own.
//!
//! An alias means the last definition above it, but `yaml_serde` 0.10 confuses a second definition with the next
//! anchor, and silently gives the wrong value.

use std::collections::HashMap;

/// Stands on both sides of the number that sets a definition apart.
const MARK: &str = "--mcpgen-again--";

/// `None` when no anchor is defined twice.
pub fn made_unique(text: &str) -> Option<String> {
    let mut definitions: HashMap<&str, usize> = HashMap::new();
    let mut renamed = String::new();
    let mut copied = 0;
    for (at, sigil) in text.match_indices(['&', '*']) {
        let Some(name) = name_at(text, at) else { continue };
        let count = definitions.entry(name).or_default();
        *count += usize::from(sigil == "&");
        if *count > 1 {
            let end = at + 1 + name.len();
            renamed += &text[copied..end];
            renamed += &format!("{MARK}{count}{MARK}");
            copied = end;
        }
    }
    (copied > 0).then(|| renamed + &text[copied..])
}

/// Undoes the renaming in a string, where what looked like an anchor was text, as in `/orders[&limit]`.
pub fn as_written(text: &str) -> String {
    text.split(MARK).step_by(2).collect()
}

/// The name after a `&` or `*` that stands where a value starts.
fn name_at(text: &str, at: usize) -> Option<&str> {
    let (before, after) = (&text[..at], &text[at + 1..]);
    let starts_value = before.ends_with(['[', ','])
        || (before.ends_with([' ', '\n']) && before.trim_end().ends_with([':', '-', '[', ',']));
    let is_name = |character: char| character.is_ascii_alphanumeric() || matches!(character, '-' | '_');
    let (name, rest) = after.split_at(after.find(|character| !is_name(character)).unwrap_or(after.len()));
    let ends = rest.is_empty() || rest.starts_with([' ', '\n', ',', ']', '}']);
    (starts_value && ends && !name.is_empty()).then_some(name)
}
