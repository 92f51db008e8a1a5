//! Checks one file's tree against the key definitions, and leaves [`Value::Invalid`] where a value cannot be used.

use std::time::Duration;

use mcpgen_runtime::plan::Rate;
use mcpgen_runtime::suggest::nearest;

use super::document::{Node, Table, Value};
use super::keys::{FILE, Kind, Section};
use crate::diagnostic::{Diagnostic, Span};

pub fn file(table: &mut Table, diagnostics: &mut Vec<Diagnostic>) {
    section(table, &FILE, diagnostics);
}

fn section(table: &mut Table, section: &Section, diagnostics: &mut Vec<Diagnostic>) {
    let absent: Vec<_> = section.keys().map(|key| key.name).filter(|name| !table.0.contains_key(*name)).collect();
    for (mut name, mut entry) in std::mem::take(&mut table.0) {
        if let Some(key) = section.key(&name) {
            value(&mut entry.node, &key.kind, &name, diagnostics);
        } else {
            diagnostics.push(unknown_key(section, &name, &entry.key));
            // Reading a misspelt key as the one that was meant keeps the faults that would follow from being reported.
            let meant = nearest(&name, absent.iter().copied()).and_then(|meant| section.key(meant));
            match meant.filter(|key| alternative(&entry.node.value, &key.kind).is_some()) {
                Some(key) if !table.0.contains_key(key.name) => {
                    value(&mut entry.node, &key.kind, key.name, diagnostics);
                    name = key.name.to_owned();
                }
                _ => entry.node.value = Value::Invalid,
            }
        }
        table.0.insert(name, entry);
    }
}

fn unknown_key(section: &Section, name: &str, span: &Span) -> Diagnostic {
    let diagnostic = Diagnostic::error("unknown-key", format!("`{name}` is not a key of {}", section.place)).at(span);
    // TOML puts a key under the last header above it, which catches those that belong at the top.
    if ["include", "vars", "defs"].contains(&name) {
        return diagnostic.fix(format!("move `{name}` above the file's first [table] header"));
    }
    diagnostic.suggest(name, section.keys().map(|key| key.name))
}

fn value(node: &mut Node, kind: &Kind, name: &str, diagnostics: &mut Vec<Diagnostic>) {
    let fault = match (&mut node.value, kind) {
        (Value::Invalid, _) => None,
        (found, _) => match (alternative(found, kind), found) {
            (None, found) => Some(wrong_type(found, kind, name)),
            (Some(Kind::Table(keys)), Value::Table(table)) => return section(table, keys, diagnostics),
            (Some(Kind::Map(kind)), Value::Table(table)) => {
                return table.0.iter_mut().for_each(|(name, entry)| value(&mut entry.node, kind, name, diagnostics));
            }
            (Some(Kind::List(kind)), Value::List(items)) => {
                return items.iter_mut().for_each(|item| value(item, kind, &format!("{name}[]"), diagnostics));
            }
            (Some(kind), found) => scalar(found, kind, name),
        },
    };
    if let Some(fault) = fault {
        diagnostics.push(fault.at(&node.span));
        node.value = Value::Invalid;
    }
}

/// The kind, or the one of its alternatives, that is written the way this value is.
fn alternative<'k>(value: &Value, kind: &'k Kind) -> Option<&'k Kind> {
    match (kind, value) {
        (Kind::Either(kinds), _) => kinds.iter().find_map(|kind| alternative(value, kind)),
        (Kind::Exactly(wanted), Value::Bool(found)) if wanted == found => Some(kind),
        (Kind::Any, _)
        | (Kind::Text | Kind::Template | Kind::Jq | Kind::Duration | Kind::Rate | Kind::Word(_), Value::Text(_))
        | (Kind::Bool, Value::Bool(_))
        | (Kind::Number | Kind::Integer(..), Value::Number(_))
        | (Kind::List(_), Value::List(_))
        | (Kind::Map(_) | Kind::Table(_), Value::Table(_)) => Some(kind),
        _ => None,
    }
}

fn wrong_type(value: &Value, kind: &Kind, name: &str) -> Diagnostic {
    let found = match value {
        Value::Text(_) => "a string".to_owned(),
        Value::Bool(value) => format!("`{value}`"),
        Value::Number(_) => "a number".to_owned(),
        Value::List(_) => "a list".to_owned(),
        Value::Table(_) | Value::Invalid => "a table".to_owned(),
    };
    let fix = match (kind, value) {
        (Kind::List(Kind::Table(_)), Value::Table(_)) => format!("write the header as [[{name}]]"),
        (Kind::List(_), _) => format!("put it in square brackets; it takes: {kind}"),
        _ => format!("it takes: {kind}"),
    };
    Diagnostic::error("wrong-type", format!("`{name}` cannot be {found}")).fix(fix)
}

fn scalar(value: &Value, kind: &Kind, name: &str) -> Option<Diagnostic> {
    let invalid = |found: &str| Diagnostic::error("invalid-value", format!("`{name}` cannot be `{found}`"));
    match (kind, value) {
        (Kind::Word(words), Value::Text(text)) if !words.contains(&text.as_str()) => {
            Some(invalid(text).suggest(text, words.iter().copied()))
        }
        (Kind::Duration, Value::Text(text)) if duration(text).is_none() => {
            Some(invalid(text).fix("write a duration above zero and up to a day, such as 500ms, 10s or 2m"))
        }
        (Kind::Rate, Value::Text(text)) => text
            .parse::<Rate>()
            .err()
            .map(|_| invalid(text).fix("write a rate such as 20/s, 600/min, 1000/h or 5000/day")),
        (Kind::Integer(least, most), Value::Number(number))
            if !number.as_i64().is_some_and(|number| (*least..=*most).contains(&number)) =>
        {
            Some(invalid(&number.to_string()).fix(format!("write a whole number from {least} to {most}")))
        }
        _ => None,
    }
}

pub fn duration(text: &str) -> Option<Duration> {
    let duration = Duration::try_from(text.parse::<jiff::SignedDuration>().ok()?).ok()?;
    (Duration::from_millis(1)..=Duration::from_hours(24)).contains(&duration).then_some(duration)
}
