//! Expressions: takes jq source and values, and gives one value or a fault.
//!
//! jaq parses and runs. This module supplies jq 1.7's meaning for values (`operand`) and functions (`builtins`), bounds
//! each run (`budget`), and turns jq's silent answers into errors (`rewrite`, `program`). Source is checked at once and
//! compiled when it first runs.

mod budget;
mod builtins;
mod expression;
mod names;
mod operand;
mod program;
mod rewrite;
pub mod syntax;
mod template;
#[cfg(test)]
mod tests;

pub use expression::Expression;
pub use template::Template;

use crate::value::Val;
use std::fmt;
use std::ops::Range;
use std::sync::Arc;

/// jq's built-ins and the intents file's `defs`.
#[derive(Clone, Debug, Default)]
pub struct Library {
    source: Arc<str>,
    definitions: Arc<[names::Definition]>,
}

impl Library {
    pub fn new(defs: &str) -> Result<Library, Vec<SourceError>> {
        let definitions = syntax::with_stack_for(defs.len(), || names::definitions(defs))?;
        Ok(Library { source: defs.into(), definitions: definitions.into() })
    }

    pub fn expression(&self, source: &str) -> Result<Expression, Vec<SourceError>> {
        Expression::new(self, source)
    }

    /// Text with `{{ jq }}` in it.
    pub fn template(&self, source: &str) -> Result<Template, Vec<SourceError>> {
        Template::new(self, source)
    }
}

/// What an expression sees of its call. Names have no `$`.
pub trait Scope: Sync {
    fn variable(&self, name: &str) -> Val;
    /// Whether `name` is an optional argument that was not given.
    fn is_absent(&self, name: &str) -> bool;
    /// Seconds since 1970: one instant for the whole call.
    fn now(&self) -> f64;
}

/// A mistake in jq source. The range is in bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourceError {
    pub range: Range<usize>,
    pub message: String,
    pub fix: Option<String>,
}

/// Why an expression gave no value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fault {
    /// The author's own prose, from `error("…")`.
    Raised(String),
    /// Prose that names the expression.
    Broken(String),
}

impl fmt::Display for Fault {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let (Fault::Raised(prose) | Fault::Broken(prose)) = self;
        formatter.write_str(prose)
    }
}

impl std::error::Error for Fault {}

/// The first `length` characters, and an ellipsis if there were more.
fn shortened(text: &str, length: usize) -> String {
    match text.char_indices().nth(length) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}
