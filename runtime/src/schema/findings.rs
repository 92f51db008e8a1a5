//! Turns the validator's errors into a flat list of plain data.

use jsonschema::ValidationError;
use jsonschema::error::{TypeKind, ValidationErrorKind as Kind};
use serde_json::Value;

use super::walk::definition_name;
use super::{prose, variants};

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
    /// The value fits none of the variants with these names, which have yet to be tried one by one.
    Union(Vec<String>),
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
        Kind::Not { schema } if let Some(branches) = schema["not"]["anyOf"].as_array() => {
            found(Problem::Union(
                branches.iter().filter_map(|branch| definition_name(&branch["$ref"])).map(str::to_owned).collect(),
            ));
        }
        Kind::Not { schema } if schema.get("required").is_some() => {
            found(Problem::Must(format!("not have {}", prose::required_names(schema))));
        }
        Kind::Not { .. } | Kind::FalseSchema => found(Problem::Forbidden),
        Kind::OneOfMultipleValid { .. } => found(Problem::Must(prose::only_one_of(schema_at(keyword)))),
        Kind::OneOfNotValid { context } => {
            findings.extend(variants::closest(pointer, context.iter().map(|errors| of(errors, document)).collect()));
        }
        other => found(Problem::Must(prose::requirement(other))),
    }
}
