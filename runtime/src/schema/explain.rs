//! Finds what is wrong with a refused value, entering only the variant of each `anyOf` that was meant.
//!
//! Asked for the errors of a union, the library explains every variant, which in a recursive schema takes exponential
//! time and memory. So this compiles a copy in which each union only says no, and each variant can be tried alone.

use std::collections::{HashSet, VecDeque};

use serde_json::{Map, Value, json};

use super::findings::{self, Finding, Problem};
use super::variants;

/// The name of the whole schema among the variants. Definitions' names have no `+`.
const ROOT: &str = "+";

pub(super) struct Explainer {
    /// Takes `{ NAME: VALUE }` and checks the value against the variant of that name.
    compiled: jsonschema::Validator,
    document: Value,
}

impl Explainer {
    pub fn new(document: &Value) -> Result<Self, String> {
        let mut root = document.clone();
        let mut variants = Map::new();
        seal_unions(&mut root, &mut variants);
        let mut definitions = root.as_object_mut().and_then(|root| root.remove("$defs")).unwrap_or_default();
        variants.insert(ROOT.to_owned(), root);
        let mut document = json!({});
        for (name, variant) in variants {
            document["properties"][&name] = reference(&name);
            definitions[name] = variant;
        }
        document["$defs"] = definitions;
        Ok(Self { compiled: super::compile(&document)?, document })
    }

    pub fn findings(&self, arguments: &Value) -> Vec<Finding<'_>> {
        let mut found = Vec::new();
        let mut entered = HashSet::new();
        let mut waiting = self.attempt(ROOT, "", &mut arguments.clone());
        waiting.reverse();
        while let Some(Finding { pointer, problem }) = waiting.pop() {
            match (problem, arguments.pointer(&pointer)) {
                (Problem::Union(names), Some(value)) if entered.insert((pointer.clone(), names.clone())) => {
                    let closest = variants::closest(&pointer, self.attempt_each(names, &pointer, value.clone()));
                    waiting.extend(closest.into_iter().rev());
                }
                (problem, _) => found.push(Finding { pointer, problem }),
            }
        }
        found
    }

    /// A variant that is only another union gives way to that one's variants.
    fn attempt_each(&self, names: Vec<String>, pointer: &str, mut value: Value) -> Vec<Vec<Finding<'_>>> {
        let mut attempts = Vec::new();
        let mut tried = HashSet::new();
        let mut waiting = VecDeque::from(names);
        while let Some(name) = waiting.pop_front() {
            if !tried.insert(name.clone()) {
                continue;
            }
            let findings = self.attempt(&name, pointer, &mut value);
            match findings.as_slice() {
                [Finding { pointer: own, problem: Problem::Union(inner) }] if own == pointer => {
                    waiting.extend(inner.clone())
                }
                _ => attempts.push(findings),
            }
        }
        attempts
    }

    /// Borrows `value`, which stands at `pointer` in the arguments, and puts it back.
    fn attempt(&self, name: &str, pointer: &str, value: &mut Value) -> Vec<Finding<'_>> {
        let mut wrapped = Value::from_iter([(name, value.take())]);
        let errors: Vec<_> = self.compiled.iter_errors(&wrapped).collect();
        let mut findings = findings::of(&errors, &self.document);
        findings.iter_mut().for_each(|finding| finding.pointer.replace_range(..=name.len(), pointer));
        drop(errors);
        *value = wrapped[name].take();
        findings
    }
}

/// Moves each `anyOf`'s variants out, and puts the union under two `not`s, through which no errors come.
fn seal_unions(schema: &mut Value, variants: &mut Map<String, Value>) {
    let Some(node) = schema.as_object_mut() else { return };
    for (keyword, value) in node.iter_mut() {
        match (keyword.as_str(), value) {
            ("const" | "default" | "enum" | "examples", _) => {}
            ("$defs" | "properties" | "patternProperties" | "dependentSchemas", Value::Object(table)) => {
                table.values_mut().for_each(|schema| seal_unions(schema, variants));
            }
            (_, Value::Array(list)) => list.iter_mut().for_each(|schema| seal_unions(schema, variants)),
            (_, schema) => seal_unions(schema, variants),
        }
    }
    let Some(Value::Array(mut branches)) = node.shift_remove("anyOf") else { return };
    for branch in &mut branches {
        let name = format!("+{}", variants.len());
        let variant = std::mem::replace(branch, reference(&name));
        variants.insert(name, variant);
    }
    if let Value::Array(members) = node.entry("allOf").or_insert_with(|| json!([])) {
        members.push(json!({ "not": { "not": { "anyOf": branches } } }));
    }
}

fn reference(name: &str) -> Value {
    json!({ "$ref": format!("#/$defs/{name}") })
}
