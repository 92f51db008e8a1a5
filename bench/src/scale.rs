//! Makes a larger spec from a real one: copies of its paths, each with its own copy of what they refer to.

use serde_json::{Map, Value};

/// Where Swagger 2.0 and OpenAPI 3 keep what a `$ref` names. Security schemes stay shared.
const SECTIONS: [&str; 8] = [
    "/paths",
    "/definitions",
    "/parameters",
    "/responses",
    "/components/schemas",
    "/components/parameters",
    "/components/requestBodies",
    "/components/responses",
];

pub fn scaled(original: &Value, times: usize) -> Value {
    let mut spec = original.clone();
    for copy in 1..times {
        for section in SECTIONS {
            let (Some(Value::Object(entries)), Some(Value::Object(all))) =
                (original.pointer(section), spec.pointer_mut(section))
            else {
                continue;
            };
            let prefix = prefix(section, copy);
            all.extend(entries.iter().map(|(name, entry)| (format!("{prefix}{name}"), renamed(entry, copy))));
        }
    }
    spec
}

fn prefix(section: &str, copy: usize) -> String {
    if section == "/paths" { format!("/copy{copy}") } else { format!("Copy{copy}") }
}

fn renamed(value: &Value, copy: usize) -> Value {
    let field = |(key, value): (&String, &Value)| match (key.as_str(), value) {
        ("operationId", Value::String(id)) => (key.clone(), format!("copy{copy}_{id}").into()),
        ("$ref", Value::String(target)) => {
            (key.clone(), retargeted(target, copy).as_ref().unwrap_or(target).clone().into())
        }
        _ => (key.clone(), renamed(value, copy)),
    };
    match value {
        Value::Object(fields) => fields.iter().map(field).collect::<Map<_, _>>().into(),
        Value::Array(items) => items.iter().map(|item| renamed(item, copy)).collect(),
        scalar => scalar.clone(),
    }
}

fn retargeted(target: &str, copy: usize) -> Option<String> {
    SECTIONS.iter().find_map(|section| {
        let name = target.strip_prefix('#')?.strip_prefix(section)?.strip_prefix('/')?;
        Some(format!("#{section}/{}{name}", prefix(section, copy).replace('/', "~1")))
    })
}
