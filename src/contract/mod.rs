//! What callers may rely on in a server's tools, as data, and what changed between two such contracts.
//!
//! `mcpgen.lock` stores one for the major-version rule, and `mcpgen diff` compares two. Wording is no part of it.

mod bare;
mod compare;
mod conditionals;
mod constraints;
mod difference;
mod form;
mod place;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

pub use compare::Comparison;
pub use difference::{Difference, Kind};
use mcpgen_runtime::plan::{Access, Plan, Tool};
use mcpgen_runtime::uri::UriTemplate;
use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Contract {
    tools: BTreeMap<String, Terms>,
    /// What the schemas' `#/$defs/NAME` point to.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    definitions: BTreeMap<String, Value>,
}

/// One tool's part of a contract.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Terms {
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    writes: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    in_catalog: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    scopes: Vec<String>,
    /// For a resource.
    #[serde(skip_serializing_if = "String::is_empty")]
    uri: String,
    /// The enforced schema.
    input: Value,
    #[serde(skip_serializing_if = "Value::is_null")]
    output: Value,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Change {
    pub tool: String,
    /// Stable, in kebab case: `field-required`.
    pub code: &'static str,
    /// A call that was valid no longer is, or a result no longer has what it promised.
    pub breaking: bool,
    pub message: String,
}

impl std::fmt::Display for Change {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{}: {}", self.tool, self.message)
    }
}

impl Contract {
    pub fn of(plan: &Plan) -> Self {
        let terms = |tool: &Tool, in_catalog| {
            let terms = Terms {
                writes: tool.access == Access::Write,
                in_catalog,
                uri: String::new(),
                scopes: tool.scopes.clone(),
                input: bare::schema(tool.input.value()),
                output: tool.output.as_ref().map(|output| bare::schema(output.value())).unwrap_or_default(),
            };
            (tool.name.clone(), terms)
        };
        let resources = plan.resources.iter().map(|resource| {
            let (name, terms) = terms(&resource.read, false);
            (name, Terms { uri: resource.uri.clone(), ..terms })
        });
        let listed = plan.tools.iter().chain(&plan.prompts).map(|tool| terms(tool, false)).chain(resources);
        let definitions = plan.definitions.value().as_object().into_iter().flatten();
        Self {
            tools: plan.catalog.iter().map(|tool| terms(tool, true)).chain(listed).collect(),
            definitions: definitions.map(|(name, schema)| (name.clone(), bare::schema(schema))).collect(),
        }
    }

    /// By tool, in the order of their names.
    pub fn changes(old: &Self, new: &Self) -> Vec<Change> {
        if old == new {
            return Vec::new();
        }
        let (in_old, in_new) = (|name: &str| old.definitions.get(name), |name: &str| new.definitions.get(name));
        let mut comparison = Comparison::new(&in_old, &in_new);
        let mut changes = Vec::new();
        for (tool, before) in &old.tools {
            let mut note =
                |code, breaking, message| changes.push(Change { tool: tool.clone(), code, breaking, message });
            let Some(after) = new.tools.get(tool) else {
                note("tool-removed", true, format!("the {} is gone", noun(tool)));
                continue;
            };
            for (code, breaking, message) in access_changes(before, after) {
                note(code, breaking, message);
            }
            for difference in comparison.differences(&before.input, &after.input) {
                note(
                    difference.kind.code(),
                    difference.kind.breaks_input(),
                    difference.of("the arguments", "argument"),
                );
            }
            // With no schema, nothing was promised, and promising more breaks nobody.
            if before.output.is_null() {
                continue;
            }
            for difference in comparison.differences(&before.output, &after.output) {
                let message = difference.of("the result", "result field");
                note(difference.kind.code(), difference.kind.breaks_output(), message);
            }
        }
        for tool in new.tools.keys().filter(|tool| !old.tools.contains_key(*tool)) {
            let message = format!("the {} is new", noun(tool));
            changes.push(Change { tool: tool.clone(), code: "tool-added", breaking: false, message });
        }
        changes.sort_by(|left, right| (&left.tool, !left.breaking).cmp(&(&right.tool, !right.breaking)));
        changes
    }
}

fn noun(name: &str) -> &str {
    name.split_once("s.").map_or("tool", |(noun, _)| noun)
}

fn access_changes(before: &Terms, after: &Terms) -> Vec<(&'static str, bool, String)> {
    let mut changes = Vec::new();
    if before.writes != after.writes {
        let message = if after.writes { "it now writes, so it needs `--allow-writes`" } else { "it now only reads" };
        changes.push(("access-changed", after.writes, message.to_owned()));
    }
    if before.uri != after.uri {
        // Optional variables come and go as arguments do.
        let pattern = |uri| UriTemplate::new(uri).map(|template| template.pattern());
        let message = format!("its URI was `{}` and is now `{}`", before.uri, after.uri);
        changes.push(("uri-changed", pattern(&before.uri) != pattern(&after.uri), message));
    }
    if before.in_catalog != after.in_catalog {
        let message = if after.in_catalog { "it moved into the catalog" } else { "it moved out of the catalog" };
        changes.push(("tool-moved", true, message.to_owned()));
    }
    for scope in after.scopes.iter().filter(|scope| !before.scopes.contains(scope)) {
        changes.push(("scope-added", true, format!("callers now need the scope `{scope}`")));
    }
    for scope in before.scopes.iter().filter(|scope| !after.scopes.contains(scope)) {
        changes.push(("scope-removed", false, format!("callers no longer need the scope `{scope}`")));
    }
    changes
}
