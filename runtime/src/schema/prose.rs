//! Words a finding for the agent that must mend its call.

use jsonschema::error::ValidationErrorKind as Kind;
use serde_json::Value;

use super::findings::{Finding, Problem};
use super::{Fault, secrets};
use crate::suggest::nearest;

/// In characters. A longer value is described, and a longer name is cut.
const LONGEST_QUOTE: usize = 64;

const MOST_LISTED: usize = 50;

pub(super) fn fault(finding: &Finding, arguments: &Value, document: &Value) -> Fault {
    let mut path: Vec<String> =
        finding.pointer.split('/').skip(1).map(|key| key.replace("~1", "/").replace("~0", "~")).collect();
    let value = arguments.pointer(&finding.pointer).unwrap_or(&Value::Null);
    let is_secret = secrets::is_secret_at(&path, document);
    let given = describe(value, is_secret);
    let noun = if path.is_empty() { "argument" } else { "field" };
    if let Problem::Unknown(name, _) | Problem::Missing(name) = &finding.problem {
        path.push(name.clone());
    }
    let place = place(&path, arguments);
    let prose = match &finding.problem {
        Problem::Unknown(name, known) => format!("{place} is not a known {noun}. {}", advice(name, known, value, noun)),
        Problem::Missing(_) => format!("{place} is required."),
        Problem::MissingOneOf(sets) => {
            format!("{place} must have {}.", list(sets.iter().map(|names| together(names)), " or "))
        }
        Problem::Type(names) => {
            format!("{place} must be {}; got {given}.", list(names.iter().map(|name| a_type(name)), " or "))
        }
        Problem::Values(values) => {
            let meant = value.as_str().and_then(|text| nearest(text, values.iter().filter_map(Value::as_str)));
            let hint = meant.filter(|_| !is_secret && values.len() > 1);
            let hint = hint.map(|meant| format!(" Did you mean {}?", Value::from(meant))).unwrap_or_default();
            let choice = if values.len() > 1 { "one of " } else { "" };
            format!("{place} must be {choice}{}; got {given}.{hint}", list(values.iter(), ", "))
        }
        Problem::Forbidden | Problem::Union(_) => format!("{place} cannot be {given} here."),
        Problem::Must(requirement) if value.is_object() => format!("{place} must {requirement}."),
        Problem::Must(requirement) => format!("{place} must {requirement}; got {given}."),
    };
    Fault { argument: path.into_iter().next(), prose }
}

/// Completes "It must …".
pub(super) fn requirement(kind: &Kind) -> String {
    match kind {
        Kind::Minimum { limit } => format!("be at least {limit}"),
        Kind::Maximum { limit } => format!("be at most {limit}"),
        Kind::ExclusiveMinimum { limit } => format!("be more than {limit}"),
        Kind::ExclusiveMaximum { limit } => format!("be less than {limit}"),
        Kind::MultipleOf { multiple_of } => format!("be a multiple of {multiple_of}"),
        Kind::MinLength { limit } => format!("have at least {}", count(*limit, "character")),
        Kind::MaxLength { limit } => format!("have at most {}", count(*limit, "character")),
        Kind::MinItems { limit } => format!("have at least {}", count(*limit, "item")),
        Kind::MaxItems { limit } => format!("have at most {}", count(*limit, "item")),
        Kind::AdditionalItems { limit } => format!("have at most {}", count(*limit as u64, "item")),
        Kind::MinProperties { limit } => format!("have at least {}", count(*limit, "field")),
        Kind::MaxProperties { limit } => format!("have at most {}", count(*limit, "field")),
        Kind::UniqueItems => "hold no item twice".to_owned(),
        Kind::Pattern { pattern } => format!("match the pattern `{pattern}`"),
        Kind::BacktrackLimitExceeded { .. } => "be short enough to check against its pattern".to_owned(),
        Kind::Format { format } => match example(format) {
            Some(example) => format!("be in the format {format}, such as \"{example}\""),
            None if format == "byte" => "be base64".to_owned(),
            None => format!("be in the format {format}"),
        },
        other => format!("satisfy its schema's `{}`", other.keyword()),
    }
}

pub(super) fn name_requirement(name: &str, kind: &Kind) -> String {
    format!("not have the key `{}`, since keys must {}", shortened(name), requirement(kind))
}

pub(super) fn only_one_of(variants: &Value) -> String {
    match variants.as_array().filter(|variants| variants.iter().all(|variant| variant.get("required").is_some())) {
        Some(variants) => format!("have only one of {}", list(variants.iter().map(required_names), " or ")),
        None => "fit only one of its variants".to_owned(),
    }
}

pub(super) fn required_names(schema: &Value) -> String {
    together(&schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str).collect::<Vec<_>>())
}

fn together(names: &[impl AsRef<str>]) -> String {
    list(names.iter().map(|name| format!("`{}`", name.as_ref())), " with ")
}

fn advice(name: &str, known: &[&str], object: &Value, noun: &str) -> String {
    let unused = known.iter().copied().filter(|known| object.get(known).is_none());
    match nearest(name, unused).or_else(|| nearest(name, known.iter().copied())) {
        Some(meant) => format!("Did you mean `{meant}`?"),
        None if known.is_empty() => format!("No {noun}s are taken."),
        None => format!("Known {noun}s: {}.", list(known.iter(), ", ")),
    }
}

/// As in `order.lines[2].sku`.
fn place(path: &[String], arguments: &Value) -> String {
    if path.is_empty() {
        return "The arguments".to_owned();
    }
    let mut place = String::new();
    let mut value = arguments;
    for key in path {
        if let (Some(items), Ok(index)) = (value.as_array(), key.parse::<usize>()) {
            place += &format!("[{index}]");
            value = items.get(index).unwrap_or(&Value::Null);
            continue;
        }
        let is_plain =
            !key.is_empty() && key.chars().all(|letter| letter.is_alphanumeric() || "_-.$@".contains(letter));
        match (is_plain, place.is_empty()) {
            (true, true) => place += &shortened(key),
            (true, false) => place += &format!(".{}", shortened(key)),
            (false, _) => place += &format!("[{}]", Value::from(shortened(key))),
        }
        value = &value[key];
    }
    format!("`{place}`")
}

fn describe(value: &Value, is_secret: bool) -> String {
    match value {
        Value::Null => "null".to_owned(),
        Value::Object(_) => "an object".to_owned(),
        Value::Array(items) => format!("a list of {}", count(items.len() as u64, "item")),
        Value::String(_) if is_secret => "a string that is not shown".to_owned(),
        _ if is_secret => "a value that is not shown".to_owned(),
        Value::String(text) => match text.chars().count() {
            length if length > LONGEST_QUOTE => format!("a string of {length} characters"),
            _ => format!("the string {value}"),
        },
        Value::Number(number) if number.as_str().len() > LONGEST_QUOTE => "a very long number".to_owned(),
        Value::Number(_) | Value::Bool(_) => value.to_string(),
    }
}

fn shortened(name: &str) -> String {
    match name.char_indices().nth(LONGEST_QUOTE) {
        Some((end, _)) => format!("{}…", &name[..end]),
        None => name.to_owned(),
    }
}

fn list(items: impl ExactSizeIterator<Item = impl ToString>, separator: &str) -> String {
    let left_out = items.len().saturating_sub(MOST_LISTED);
    let listed = items.take(MOST_LISTED).map(|item| item.to_string()).collect::<Vec<_>>().join(separator);
    if left_out == 0 { listed } else { format!("{listed} and {left_out} more") }
}

fn count(number: u64, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

fn a_type(name: &str) -> String {
    match name {
        "null" => "null".to_owned(),
        "array" => "a list".to_owned(),
        "integer" | "object" => format!("an {name}"),
        _ => format!("a {name}"),
    }
}

fn example(format: &str) -> Option<&'static str> {
    Some(match format {
        "date" => "2030-12-31",
        "date-time" => "2030-12-31T09:30:00Z",
        "time" => "09:30:00Z",
        "duration" => "P1DT2H",
        "email" => "name@example.com",
        "uri" => "https://example.com/page",
        "uuid" => "3f2c8a10-7b1e-4c55-9d02-6a4e1b7c9f30",
        _ => return None,
    })
}
