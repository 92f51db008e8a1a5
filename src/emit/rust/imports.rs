//! Takes a module's code and gives the `use` lines that it needs, no more, so that it compiles without warnings.

use std::collections::BTreeSet;
use std::fmt;

use proc_macro2::{TokenStream, TokenTree};

#[derive(Default)]
pub struct Imports {
    types: BTreeSet<String>,
    /// Modules of `crate::operations`.
    pub(super) resources: BTreeSet<String>,
}

impl Imports {
    /// A type is a capitalised name that starts a path.
    pub(super) fn add_types(&mut self, code: TokenStream) {
        let (mut in_path, mut first) = (false, None);
        for token in code {
            let is_colon = matches!(&token, TokenTree::Punct(punct) if punct.as_char() == ':');
            let name = first.take().filter(|_| is_colon).map(|name: proc_macro2::Ident| name.to_string());
            self.types.extend(name.filter(|name| name.starts_with(char::is_uppercase)));
            match token {
                TokenTree::Group(group) => self.add_types(group.stream()),
                TokenTree::Ident(name) if !in_path => first = Some(name),
                _ => {}
            }
            in_path = is_colon;
        }
    }
}

impl fmt::Display for Imports {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (standard, runtime) = self.types.iter().map(String::as_str).partition(|name| *name == "Duration");
        let resources: Vec<&str> = self.resources.iter().map(String::as_str).collect();
        let groups = [("std::time", standard), ("mcpgen_runtime::plan", runtime), ("crate::operations", resources)];
        let lines = groups.iter().filter_map(|(module, names)| line(module, names));
        formatter.write_str(&lines.collect::<Vec<_>>().join("\n\n"))
    }
}

pub(super) fn line(module: &str, names: &[&str]) -> Option<String> {
    match names {
        [] => None,
        [name] => Some(format!("use {module}::{name};")),
        names => Some(format!("use {module}::{{{}}};", names.join(", "))),
    }
}
