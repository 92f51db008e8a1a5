//! Writes a spec's names and words as TOML and jq, in which they stay text.

use heck::ToSnakeCase;

use crate::printable;

/// A TOML string on one line.
pub fn quoted(text: &str) -> String {
    let text = printable::line(text);
    if text.contains(['"', '\\']) && !text.contains('\'') {
        return format!("'{text}'");
    }
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}

pub fn key(name: &str) -> String {
    if name.chars().all(|next| next.is_ascii_alphanumeric() || "_-".contains(next)) {
        name.into()
    } else {
        quoted(name)
    }
}

/// Whether jq can write it after a dot.
pub fn is_identifier(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
        && name.chars().all(|next| next.is_ascii_alphanumeric() || next == '_')
}

/// Its words in snake case, which compares equal across styles.
pub fn words(name: &str) -> String {
    name.replace(|next: char| !next.is_ascii(), " ").to_snake_case()
}

/// `.a.b`, or `.` for no names.
pub fn path(names: &[&str]) -> String {
    format!(".{}", names.join("."))
}
