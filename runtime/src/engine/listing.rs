//! A tool as clients see it.

use std::borrow::Cow;

use rmcp::model::{Tool as Listed, ToolAnnotations};
use serde_json::{Value, json};

use crate::answer::{NOTES, WRAPPER};
use crate::plan::{Access, Plan, Tool};
use crate::schema::portable;

pub(super) const IDEMPOTENCY_KEY: &str = "idempotency_key";
pub(super) const CONFIRM_TOKEN: &str = "confirm_token";

/// Every tool of the Plan as in `tools/list`, writes included.
pub fn listing(plan: &Plan) -> Vec<Value> {
    let fronts = catalog_tools(plan);
    plan.tools.iter().chain(&fronts).map(|tool| json!(describe(tool, plan.definitions.value(), true))).collect()
}

#[cfg(feature = "catalog")]
pub(super) use super::catalog::fronts as catalog_tools;

#[cfg(not(feature = "catalog"))]
pub(super) fn catalog_tools(_plan: &Plan) -> Vec<Tool> {
    Vec::new()
}

pub(super) fn describe(tool: &Tool, definitions: &Value, confirm_by_token: bool) -> Listed {
    let input = portable(&input_schema(tool, confirm_by_token), definitions);
    let mut listed = Listed::new(tool.name.clone(), tool.description.clone(), input);
    listed.title.clone_from(&tool.title);
    let output = match tool.handler.as_ref().and_then(|handler| handler.code.as_ref()) {
        Some(code) => Some(output_schema(&(code.output)())),
        None => tool.output.as_ref().map(|output| output_schema(output.value())),
    };
    listed.output_schema = output.map(|output| rmcp::model::object(output).into());
    listed.annotations = Some(match tool.access {
        Access::Read => ToolAnnotations::new().read_only(true),
        Access::Write => ToolAnnotations::new()
            .read_only(false)
            .destructive(tool.destructive)
            .idempotent(!tool.is_guarded() && !tool.steps.is_empty()),
    });
    listed
}

/// The enforced schema, with the arguments that the server itself takes.
pub(super) fn input_schema(tool: &Tool, confirm_by_token: bool) -> Cow<'_, Value> {
    let mut schema = Cow::Borrowed(tool.input.value());
    // An operation's own `idempotency_key` serves as both.
    if tool.is_guarded() && !has_argument(tool, IDEMPOTENCY_KEY) {
        schema.to_mut()["properties"][IDEMPOTENCY_KEY] = idempotency_key_schema();
    }
    if tool.may_ask() && confirm_by_token {
        schema.to_mut()["properties"][CONFIRM_TOKEN] = confirm_token_schema();
    }
    schema
}

pub(super) fn has_argument(tool: &Tool, name: &str) -> bool {
    tool.input.value()["properties"].get(name).is_some()
}

pub(super) fn idempotency_key_schema() -> Value {
    let description = "Any unique text. Retry with the same key and nothing is written twice.";
    json!({ "type": "string", "minLength": 1, "maxLength": 255, "description": description })
}

fn confirm_token_schema() -> Value {
    json!({ "type": "string", "description": "Only from this tool's request for confirmation, once the user agrees." })
}

/// Without a `type`, the result's schema is only a hint, and the result may turn out wrapped or not.
fn output_schema(result: &Value) -> Value {
    let mut schema = match (result["type"].as_str(), result.get("properties")) {
        (_, Some(fields)) if fields.get(NOTES).is_some() => json!({ "type": "object" }),
        (Some("object"), _) => result.clone(),
        (Some(_), _) => json!({ "type": "object", "properties": { WRAPPER: result }, "required": [WRAPPER] }),
        (None, Some(fields)) if fields.get(WRAPPER).is_none() => json!({ "type": "object", "properties": fields }),
        (None, None) if result.get("items").is_some() && result.get("type").is_none() => {
            json!({ "type": "object", "properties": { WRAPPER: result } })
        }
        (None, _) => json!({ "type": "object" }),
    };
    schema["properties"][NOTES] = json!({ "type": "array", "items": { "type": "string" } });
    crate::schema::output::make_portable(&mut schema);
    schema
}
