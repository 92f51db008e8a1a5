//! Takes a source in JSON or YAML, whatever its name says, and gives its value or the place of the fault.

use std::sync::Arc;

use serde_json::Value;

use super::limits::MAX_DEPTH;
use super::yaml;
use crate::diagnostic::{Diagnostic, Source, Span};

/// What a parser refuses, and at which byte.
pub struct Fault {
    pub offset: usize,
    pub cause: Cause,
}

pub enum Cause {
    Syntax(String),
    Depth,
    Aliases,
}

pub fn parse(source: &Arc<Source>) -> Result<Value, Diagnostic> {
    let text = &source.text;
    if !text.trim_start().starts_with(['{', '[']) {
        return yaml::parse(text).map_err(|fault| report(source, "YAML", fault));
    }
    serde_json::from_str(text).or_else(|error| {
        let line_start: usize = text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
        let fault = Fault { offset: line_start + error.column().saturating_sub(1), cause: Cause::of(&error) };
        match fault.cause {
            // YAML may open with a brace too, and it takes the trailing commas of JSON that was edited by hand.
            Cause::Syntax(_) if !error.is_eof() => yaml::parse(text).map_err(|_| report(source, "JSON", fault)),
            _ => Err(report(source, "JSON", fault)),
        }
    })
}

impl Cause {
    /// Neither parser tells its limits from other errors, except in words.
    pub fn of(error: &impl ToString) -> Self {
        let message = error.to_string();
        if message.starts_with("recursion limit exceeded") {
            Self::Depth
        } else if message.starts_with("repetition limit exceeded") {
            Self::Aliases
        } else {
            Self::Syntax(message)
        }
    }
}

fn report(source: &Arc<Source>, language: &str, fault: Fault) -> Diagnostic {
    let name = &source.name;
    let diagnostic = match fault.cause {
        Cause::Syntax(message) => {
            Diagnostic::error("invalid-syntax", format!("{name} is not valid {language}: {message}"))
        }
        Cause::Depth => Diagnostic::error(
            "nested-too-deep",
            format!("{name} is nested deeper than the limit of {MAX_DEPTH} levels"),
        ),
        Cause::Aliases => {
            let message = format!("the YAML aliases in {name} expand {}", super::limits::Spent);
            Diagnostic::error("expands-too-far", message).fix("share large parts with `$ref`, which is not expanded")
        }
    };
    let start = source.text.floor_char_boundary(fault.offset);
    diagnostic.at(&Span { source: source.clone(), range: start..source.text.ceil_char_boundary(start + 1) })
}

/// The first place at or after `from` where the source spells out `needle`. Parsed values keep no positions.
pub fn find(source: &Arc<Source>, needle: &str, from: usize) -> Option<Span> {
    let start = from + source.text.get(from..)?.find(needle)?;
    Some(Span { source: source.clone(), range: start..start + needle.len() })
}
