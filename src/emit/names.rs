//! Takes any name from a spec or intents and gives one that Rust, Cargo and every file system accept.

use std::collections::HashMap;

use heck::{ToSnakeCase, ToUpperCamelCase};

const MAX_LENGTH: usize = 64;

/// Beside what `syn` refuses: a keyword of edition 2024, and modules that the generated code itself names.
const TAKEN: [&str; 5] = ["gen", "std", "mcpgen_runtime", "operations", "tools"];

/// One scope's identifiers, each of which can also name a file.
#[derive(Default)]
pub struct Scope {
    /// For each identifier, the last number given to a name that clashed with it.
    given: HashMap<String, usize>,
}

impl Scope {
    /// A new identifier for `name`. `kind` goes before a name that starts with no letter.
    pub fn declare(&mut self, name: &str, kind: &str) -> String {
        let base = identifier(name, kind);
        let mut name = if is_reserved(&base) { format!("{base}_") } else { base.clone() };
        let first = name.clone();
        while self.given.contains_key(&name) {
            let number = self.given.entry(first.clone()).or_default();
            *number += 1;
            name = format!("{base}_{number}");
        }
        self.given.insert(name.clone(), 1);
        name
    }
}

/// In snake case and ASCII, starting with a letter.
pub fn identifier(name: &str, kind: &str) -> String {
    let mut name = name.replace(|character: char| !character.is_ascii(), " ").to_snake_case();
    if !name.starts_with(|character: char| character.is_ascii_alphabetic()) {
        name = format!("{kind}_{name}");
    }
    name.truncate(MAX_LENGTH);
    name.trim_end_matches('_').into()
}

/// For a type or a variant.
pub fn type_name(name: &str) -> String {
    identifier(name, "value").to_upper_camel_case()
}

fn is_reserved(name: &str) -> bool {
    let is_windows_device = matches!(
        name.as_bytes(),
        b"con" | b"prn" | b"aux" | b"nul" | [b'c', b'o', b'm', b'0'..=b'9'] | [b'l', b'p', b't', b'0'..=b'9']
    );
    is_windows_device || TAKEN.contains(&name) || syn::parse_str::<syn::Ident>(name).is_err()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_name_gets_an_identifier_of_its_own() {
        let cases = [
            ("listEmployees", "list_employees"),
            ("list-employees", "list_employees_2"),
            ("list_employees_2", "list_employees_2_2"),
            ("LIST EMPLOYEES", "list_employees_3"),
            ("GET /a/{id}", "get_a_id"),
            ("type", "type_"),
            ("Type", "type_2"),
            ("self", "self_"),
            ("mod", "mod_"),
            ("try", "try_"),
            ("gen", "gen_"),
            ("AUX", "aux_"),
            ("com1", "com1_"),
            ("2fa", "tool_2fa"),
            ("注文", "tool"),
            ("../..", "tool_2"),
        ];
        let mut scope = Scope::default();
        for (name, expected) in cases {
            assert_eq!(scope.declare(name, "tool"), expected);
        }
        assert_eq!(scope.declare(&"x".repeat(300), "tool").len(), MAX_LENGTH);
    }
}
