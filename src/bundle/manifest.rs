//! A bundle's manifest, in which each of the server's variables is a field of the client's settings form.

use mcpgen_runtime::plan::Plan;
use mcpgen_runtime::upstream::{self, Variable};
use serde_json::{Map, Value, json};

use crate::emit;

pub fn of(plan: &Plan, author: &str, platform: &str, entry_point: &str) -> Value {
    let mut fields = Vec::from_iter(upstream::variables(plan).into_iter().map(field));
    if emit::has_writes(plan) {
        let description = "Offer the tools that change data";
        let switch =
            json!({ "type": "boolean", "title": "Allow writes", "description": description, "default": false });
        fields.push((format!("{}_MCP_ALLOW_WRITES", upstream::prefix(&plan.name)), switch));
    }
    let reference = |name: &String| (name.clone(), format!("${{user_config.{}}}", name.to_lowercase()));
    let env: Value = fields.iter().map(|(name, _)| reference(name)).collect();
    let user_config: Map<_, _> = fields.into_iter().map(|(name, field)| (name.to_lowercase(), field)).collect();

    let tool = |tool: &Value| json!({ "name": tool["name"], "description": tool["description"] });
    json!({
        "manifest_version": "0.3",
        "name": plan.name,
        "version": plan.version,
        "description": plan.instructions.as_deref().map_or(format!("The {} MCP server", plan.name), crate::bind::summary),
        "author": { "name": author },
        "server": {
            "type": "binary",
            "entry_point": entry_point,
            "mcp_config": { "command": format!("${{__dirname}}/{entry_point}"), "args": [], "env": env },
        },
        "tools": Value::from_iter(mcpgen_runtime::listing(plan).iter().map(tool)),
        "compatibility": { "platforms": [platform] },
        "user_config": user_config,
    })
}

fn field(Variable { name, purpose, secret, required }: Variable) -> (String, Value) {
    let mut field = json!({ "type": "string", "title": name, "description": purpose, "sensitive": secret });
    // Without a default, a client passes the reference itself for a field that was left blank.
    if required {
        field["required"] = true.into();
    } else {
        field["default"] = "".into();
    }
    (name, field)
}
