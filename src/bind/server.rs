//! The server's name, version, instructions and variables.

use heck::ToKebabCase;
use mcpgen_runtime::plan::Plan;
use serde_json::Value;

use super::{invalid_value, missing_key, names};
use crate::diagnostic::Diagnostic;
use crate::intents::Intents;
use crate::spec;

const DEFAULT_VERSION: &str = "0.1.0";
/// Hosts count the server's name into the length of each tool's.
const LONGEST_DERIVED_NAME: usize = 32;

pub fn plan(intents: &Intents, diagnostics: &mut Vec<Diagnostic>) -> Plan {
    let server = &intents.server;
    match &server.name {
        Some(name) => diagnostics.extend(names::check(name, "the server")),
        None if server.damaged => {}
        None => {
            diagnostics.push(missing_key(&server.span, "the server has no name", "add `name = \"…\"` under [server]"))
        }
    }
    if let Some(version) = server.version.as_ref().filter(|version| semver::Version::parse(&version.value).is_err()) {
        let message = format!("`{}` is not a semantic version", version.value);
        diagnostics.push(invalid_value(&version.span, message, "write three numbers, such as 1.0.0"));
    }
    Plan {
        name: server.name.as_ref().map(|name| name.value.clone()).unwrap_or_default(),
        version: server.version.as_ref().map_or(DEFAULT_VERSION, |version| &version.value).to_owned(),
        instructions: server.instructions.as_ref().map(|text| text.value.clone()),
        vars: Value::Object(intents.vars.clone()).into(),
        ..Plan::default()
    }
}

pub fn named_after(spec: &spec::Api) -> Plan {
    let words = spec.title.replace(|character: char| !character.is_ascii(), " ").to_kebab_case();
    let words = words.trim_start_matches(|character: char| !character.is_ascii_alphabetic());
    let name = words[..words.len().min(LONGEST_DERIVED_NAME)].trim_end_matches('-');
    let name = if name.is_empty() { "api" } else { name };
    Plan { name: name.to_owned(), version: DEFAULT_VERSION.to_owned(), ..Plan::default() }
}
