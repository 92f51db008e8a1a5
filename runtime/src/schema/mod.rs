//! Enforces an input schema, and gives the form of it that hosts accept.
//!
//! Takes JSON Schema 2020-12 whose every `$ref` is `#/$defs/NAME`. Knows nothing of OpenAPI.

mod explain;
mod findings;
mod keywords;
pub(crate) mod output;
mod portable;
mod prose;
mod secrets;
#[cfg(test)]
mod tests;
mod variants;
mod walk;

use std::sync::OnceLock;

use base64::Engine;
use base64::alphabet;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use serde_json::{Map, Number, Value, json};

use explain::Explainer;
use findings::{Finding, Problem};
pub use keywords::{Constraints, allowed_values, constrains, has_type, types};
pub use portable::{is_abridged, portable};
pub use secrets::is_marked_secret;
pub(crate) use secrets::is_secret_name;
pub use walk::{definition_name, references};

/// More faults than this are counted, not listed.
const MOST_FAULTS: usize = 20;

/// JavaScript holds every integer up to this one exactly.
const LARGEST_EXACT_INTEGER: u64 = 1 << 53;

/// One reason to refuse a call.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    /// The top-level argument that it concerns.
    pub argument: Option<String>,
    /// Names the place. Holds no sensitive value and no long one.
    pub prose: String,
}

/// A compiled schema.
pub struct Validator {
    compiled: jsonschema::Validator,
    /// The schema, with the definitions that it reaches under `$defs`.
    document: Value,
    marks_secrets: bool,
    /// Compiled at the first refusal.
    explainer: OnceLock<Result<Explainer, String>>,
}

impl Validator {
    /// `definitions` is an object of schemas by name; only those that `schema` reaches are compiled.
    pub fn new(schema: &Value, definitions: &Value) -> Result<Self, String> {
        let document = with_definitions(schema, definitions);
        let (compiled, marks_secrets) = (compile(&document)?, secrets::marks_any(&document));
        Ok(Self { compiled, document, marks_secrets, explainer: OnceLock::new() })
    }

    /// Coerces nothing, except that an integer beyond 2^53 may come as a string, and is then made a number.
    pub fn check(&self, arguments: &mut Value) -> Result<(), Vec<Fault>> {
        if self.compiled.is_valid(arguments) {
            return Ok(());
        }
        let explainer = self.explainer.get_or_init(|| Explainer::new(&self.document)).as_ref();
        let explainer = explainer
            .map_err(|why| vec![Fault { argument: None, prose: format!("The arguments are not valid: {why}.") }])?;
        let mut findings = explainer.findings(arguments);
        if restore_big_integers(&findings, arguments) {
            if self.compiled.is_valid(arguments) {
                return Ok(());
            }
            findings = explainer.findings(arguments);
        }
        let mut faults = Vec::new();
        for finding in findings.iter().take(MOST_FAULTS) {
            let fault = prose::fault(finding, arguments, &self.document);
            if !faults.contains(&fault) {
                faults.push(fault);
            }
        }
        if findings.len() > MOST_FAULTS {
            let prose = format!("Further faults are not listed: {} in all.", findings.len());
            faults.push(Fault { argument: None, prose });
        }
        Err(faults)
    }

    /// A copy for logs, without passwords, `writeOnly` values and values under names such as `token`.
    pub fn masked(&self, arguments: &Value) -> Value {
        let schemas = if self.marks_secrets { vec![&self.document] } else { Vec::new() };
        secrets::masked(arguments, &schemas, &self.document["$defs"])
    }
}

/// Whether a [`Validator`] can enforce this ECMA-262 pattern.
pub fn pattern_compiles(pattern: &str) -> bool {
    compile(&json!({ "pattern": pattern })).is_ok()
}

fn compile(document: &Value) -> Result<jsonschema::Validator, String> {
    let options = jsonschema::draft202012::options().should_validate_formats(true).with_format("byte", is_base64);
    options.build(document).map_err(|error| match error.instance_path().as_str() {
        "" => error.to_string(),
        place => format!("{error} (at {place})"),
    })
}

fn with_definitions(schema: &Value, definitions: &Value) -> Value {
    let mut reached = Map::new();
    let mut waiting = references(schema);
    while let Some(name) = waiting.pop() {
        if let Some(definition) = definitions.get(name).filter(|_| !reached.contains_key(name)) {
            waiting.extend(references(definition));
            reached.insert(name.to_owned(), definition.clone());
        }
    }
    let mut document = schema.clone();
    if let Some(root) = document.as_object_mut().filter(|_| !reached.is_empty()) {
        root.insert("$defs".to_owned(), reached.into());
    }
    document
}

/// APIs differ on the alphabet and on padding, so any of the four forms passes.
fn is_base64(text: &str) -> bool {
    const CONFIG: GeneralPurposeConfig =
        GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent);
    [alphabet::STANDARD, alphabet::URL_SAFE]
        .iter()
        .any(|letters| GeneralPurpose::new(letters, CONFIG).decode(text).is_ok())
}

/// Tells whether any was restored.
fn restore_big_integers(findings: &[Finding], arguments: &mut Value) -> bool {
    let mut restored = false;
    for finding in findings {
        if let Problem::Type(wanted) = &finding.problem
            && wanted.iter().any(|name| matches!(*name, "integer" | "number"))
            && let Some(value) = arguments.pointer_mut(&finding.pointer)
            && let Some(number) = value.as_str().and_then(big_integer)
        {
            *value = number.into();
            restored = true;
        }
    }
    restored
}

fn big_integer(text: &str) -> Option<Number> {
    let digits = text.strip_prefix('-').unwrap_or(text);
    let is_big = digits.bytes().all(|byte| byte.is_ascii_digit())
        && !digits.parse::<u64>().is_ok_and(|magnitude| magnitude <= LARGEST_EXACT_INTEGER);
    is_big.then(|| text.parse().ok())?
}
