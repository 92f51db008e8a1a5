//! Turns the validator's errors into a flat list. Of a union's variants, only the one that was meant is reported.

use jsonschema::ValidationError;
use jsonschema::error::{TypeKind, ValidationErrorKind as Kind};
use serde_json::Value;

use super::prose;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Finding<'s> {
    /// A JSON pointer into the arguments.
    pub pointer: String,
    pub problem: Problem<'s>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Problem<'s> {
    /// The object has a field of this name; the others are those that it may have.
    Unknown(String, Vec<&'s str>),
    /// The object lacks this field.
    Missing(String),
    /// The object needs any one of these sets of fields.
    MissingOneOf(Vec<Vec<String>>),
    Type(Vec<&'static str>),
    Values(Vec<Value>),
    /// The value is one that `not` or `false` rules out.
    Forbidden,
    /// What the value must do, as in "be at least 3".
    Must(String),
}

pub(super) fn of<'s>(errors: &[ValidationError], document: &'s Value) -> Vec<Finding<'s>> {
    let mut findings = Vec::new();
    for error in errors {
        add(error, document, &mut findings);
    }
    // A value of the wrong type is outside its enum too, and saying both helps nobody.
    findings.dedup_by(|later, earlier| match (&earlier.problem, &later.problem) {
        _ if earlier.pointer != later.pointer => false,
        (Problem::Type(_), Problem::Values(values)) if !values.iter().any(Value::is_number) => {
            std::mem::swap(earlier, later);
            true
        }
        (Problem::Values(values), Problem::Type(_)) => !values.iter().any(Value::is_number),
        (earlier, later) => earlier == later,
    });
    findings
}

fn add<'s>(error: &ValidationError, document: &'s Value, findings: &mut Vec<Finding<'s>>) {
    let pointer = error.instance_path().as_str();
    let keyword = error.schema_path().as_str();
    let schema_at = |place: &str| document.pointer(place).unwrap_or(&Value::Null);
    let holder = schema_at(keyword.rsplit_once('/').map_or("", |(holder, _)| holder));
    let mut found = |problem| findings.push(Finding { pointer: pointer.to_owned(), problem });
    match error.kind() {
        Kind::AdditionalProperties { unexpected } | Kind::UnevaluatedProperties { unexpected } => {
            let known = holder["properties"].as_object().into_iter().flatten().map(|(name, _)| name.as_str());
            let known: Vec<_> = known.collect();
            unexpected.iter().for_each(|name| found(Problem::Unknown(name.clone(), known.clone())));
        }
        Kind::PropertyNames { error } => {
            let known = schema_at(error.schema_path().as_str()).as_array();
            let name = error.instance().as_str().unwrap_or_default().to_owned();
            found(match known {
                Some(known) => Problem::Unknown(name, known.iter().filter_map(Value::as_str).collect()),
                None => Problem::Must(prose::name_requirement(&name, error.kind())),
            });
        }
        Kind::Required { property } => found(Problem::Missing(property.as_str().unwrap_or_default().to_owned())),
        Kind::Type { kind: TypeKind::Single(name) } => found(Problem::Type(vec![name.as_str()])),
        Kind::Type { kind: TypeKind::Multiple(names) } => {
            found(Problem::Type(names.iter().map(|name| name.as_str()).collect()));
        }
        Kind::Enum { options } => found(Problem::Values(options.as_array().cloned().unwrap_or_default())),
        Kind::Constant { expected_value } => found(Problem::Values(vec![Value::clone(expected_value)])),
        Kind::Not { schema } if schema.get("required").is_some() => {
            found(Problem::Must(format!("not have {}", prose::required_names(schema))));
        }
        Kind::Not { .. } | Kind::FalseSchema => found(Problem::Forbidden),
        Kind::OneOfMultipleValid { .. } => found(Problem::Must(prose::only_one_of(schema_at(keyword)))),
        Kind::AnyOf { context } | Kind::OneOfNotValid { context } => {
            findings.extend(of_union(pointer, context.iter().map(|errors| of(errors, document)).collect()));
        }
        other => found(Problem::Must(prose::requirement(other))),
    }
}

/// `variants` holds what each variant finds wrong with the value at `pointer`.
fn of_union<'s>(pointer: &str, variants: Vec<Vec<Finding<'s>>>) -> Vec<Finding<'s>> {
    let here = |problem| Finding { pointer: pointer.to_owned(), problem };
    let (mistyped, mut variants): (Vec<_>, Vec<_>) =
        variants.into_iter().partition(|findings| wanted_types(pointer, findings).is_some());
    if variants.is_empty() {
        let names = mistyped.iter().filter_map(|findings| wanted_types(pointer, findings)).flatten().copied();
        return vec![here(Problem::Type(distinct(names)))];
    }
    variants.sort_by_cached_key(|findings| distance(pointer, findings));
    if let Some(tag) = unknown_tag(&variants) {
        return vec![tag];
    }
    let closest = distance(pointer, &variants[0]);
    let tied = variants.iter().take_while(|findings| distance(pointer, findings) == closest);
    match tied.map(|findings| only_missing(pointer, findings)).collect::<Option<Vec<_>>>().map(distinct) {
        Some(sets) if sets.len() > 1 => vec![here(Problem::MissingOneOf(sets))],
        _ => variants.swap_remove(0),
    }
}

fn wanted_types<'f>(pointer: &str, findings: &'f [Finding]) -> Option<&'f [&'static str]> {
    findings.iter().find_map(|finding| match &finding.problem {
        Problem::Type(names) if finding.pointer == pointer => Some(names.as_slice()),
        _ => None,
    })
}

/// How far a value is from a variant. A wrong tag counts for most, and faults further down for least.
fn distance(pointer: &str, findings: &[Finding]) -> (usize, usize) {
    let weight = |finding: &Finding| {
        let levels_down = finding.pointer[pointer.len()..].matches('/').count();
        match (levels_down, &finding.problem) {
            (1, Problem::Values(values)) if values.len() == 1 => 100,
            (1, Problem::Forbidden) => 100,
            (0, Problem::Unknown(..)) | (0 | 1, Problem::Values(_)) => 3,
            (0, _) => 2,
            (1, Problem::Type(_)) => 1,
            _ => 0,
        }
    };
    (findings.iter().map(weight).sum(), findings.len())
}

/// A place at which every variant wants other values, with all of those.
fn unknown_tag<'s>(variants: &[Vec<Finding<'s>>]) -> Option<Finding<'s>> {
    let [closest, _, ..] = variants else { return None };
    closest.iter().find_map(|candidate| {
        let lists = variants.iter().map(|findings| {
            findings.iter().find_map(|finding| match &finding.problem {
                Problem::Values(values) if finding.pointer == candidate.pointer => Some(values),
                _ => None,
            })
        });
        let values = distinct(lists.collect::<Option<Vec<_>>>()?).into_iter().flatten().cloned();
        Some(Finding { pointer: candidate.pointer.clone(), problem: Problem::Values(distinct(values)) })
    })
}

fn only_missing(pointer: &str, findings: &[Finding]) -> Option<Vec<String>> {
    let name = |finding: &Finding| match &finding.problem {
        Problem::Missing(name) if finding.pointer == pointer => Some(name.clone()),
        _ => None,
    };
    findings.iter().map(name).collect()
}

fn distinct<T: Eq + std::hash::Hash>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    indexmap::IndexSet::<T>::from_iter(items).into_iter().collect()
}
