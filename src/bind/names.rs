//! The rules for names that an author gives, and tool names for exposed operations.

use std::collections::{HashMap, HashSet};

use heck::ToSnakeCase;
use sha2::{Digest, Sha256};

use crate::diagnostic::Diagnostic;
use crate::intents::Text;
use crate::spec;

pub const CATALOG_TOOLS: [&str; 4] = ["search_operations", "describe_operation", "call_read", "call_write"];
/// The engine adds these arguments to write tools.
pub const WRITE_ARGUMENTS: [&str; 2] = ["confirm_token", "idempotency_key"];

const LONGEST: usize = 64;
const LONGEST_EXPOSED: usize = 60;

/// For a name that also becomes part of a path, an identifier or an environment variable.
pub fn check(name: &Text, what: &str) -> Option<Diagnostic> {
    let valid = name.value.starts_with(|first: char| first.is_ascii_alphabetic()) && is_made_of(&name.value, "_-");
    (!valid).then(|| invalid(name, what, "letters, digits, `_` and `-`, starting with a letter"))
}

pub fn check_argument(name: &Text) -> Option<Diagnostic> {
    (!is_made_of(&name.value, "_.-")).then(|| invalid(name, "an argument", "letters, digits, `_`, `.` and `-`"))
}

pub fn check_step(name: &Text) -> Option<Diagnostic> {
    (!is_made_of(&name.value, "_-")).then(|| invalid(name, "a step", "letters, digits and `_`"))
}

/// Whether jq can spell `$name`.
pub fn is_variable(name: &str) -> bool {
    is_made_of(name, "_") && !name.starts_with(|first: char| first.is_ascii_digit())
}

fn is_made_of(name: &str, marks: &str) -> bool {
    (1..=LONGEST).contains(&name.len()) && name.chars().all(|next| next.is_ascii_alphanumeric() || marks.contains(next))
}

fn invalid(name: &Text, what: &str, rule: &str) -> Diagnostic {
    Diagnostic::error("invalid-name", format!("`{}` cannot name {what}", name.value))
        .at(&name.span)
        .fix(format!("use at most {LONGEST} {rule}"))
}

/// A name for each operation, not yet in `taken`. It depends neither on their order nor on which are exposed.
pub fn for_operations(api: Option<&str>, operations: &[spec::Operation], taken: &mut HashSet<String>) -> Vec<String> {
    let plain: Vec<_> = operations.iter().map(|operation| plain_name(api, operation)).collect();
    let mut uses = HashMap::<&str, usize>::new();
    for name in &plain {
        *uses.entry(name).or_default() += 1;
    }
    let name = |(plain, operation): (&String, &spec::Operation)| {
        if uses[plain.as_str()] == 1 && plain.len() <= LONGEST_EXPOSED && taken.insert(plain.clone()) {
            return plain.clone();
        }
        let mut digest = Sha256::digest(format!("{} {}", operation.method, operation.path));
        loop {
            let suffix = format!("_{:02x}{:02x}{:02x}", digest[0], digest[1], digest[2]);
            let stem = plain[..plain.len().min(LONGEST_EXPOSED - suffix.len())].trim_end_matches('_');
            let name = format!("{stem}{suffix}");
            if taken.insert(name.clone()) {
                return name;
            }
            digest = Sha256::digest(digest);
        }
    };
    plain.iter().zip(operations).map(name).collect()
}

fn plain_name(api: Option<&str>, operation: &spec::Operation) -> String {
    let words = |text: &str| text.replace(|character: char| !character.is_ascii(), " ").to_snake_case();
    let id = operation.id.as_deref().map(words).filter(|id| !id.is_empty());
    let name = match id {
        Some(id) if id.starts_with(|first: char| first.is_ascii_alphabetic()) => id,
        Some(id) => format!("{} {id}", operation.method),
        None => format!("{} {}", operation.method, operation.path.replace('{', " by ")),
    };
    let name = words(&format!("{} {name}", api.unwrap_or_default()));
    if name.starts_with(|first: char| first.is_ascii_alphabetic()) { name } else { format!("call_{name}") }
}
