//! `call` with a resource's URI or a prompt in place of a tool.

use std::process::ExitCode;

use serde_json::{Map, Value, json};

use super::call::printable;
use super::{FAILED, print};
use crate::engine::{Asking, Engine};
use crate::plan::PROMPTS;
use crate::server::provided;

/// No tool's name has a colon or a dot.
pub(super) fn is_resource_or_prompt(name: &str) -> bool {
    name.contains(':') || name.starts_with(PROMPTS)
}

pub(super) async fn run(
    engine: &Engine,
    name: &str,
    arguments: Map<String, Value>,
    asking: Asking<'_>,
    as_json: bool,
) -> ExitCode {
    let result = match name.strip_prefix(PROMPTS).filter(|_| !name.contains(':')) {
        Some(prompt) => engine.get_prompt(prompt, arguments, asking).await.map(|it| json!(provided::prompt(it))),
        None => {
            let contents = engine.read_resource(name, asking).await;
            contents.map(|contents| json!({ "contents": [provided::contents(name.into(), contents)] }))
        }
    };
    let succeeded = result.is_ok();
    match result {
        Ok(result) if as_json => print(&format!("{result:#}")),
        Err(failure) if as_json => print(&format!("{:#}", json!({ "error": failure.prose }))),
        Ok(result) => {
            let parts = result.get("contents").unwrap_or(&result["messages"]).as_array().into_iter().flatten();
            print(&printable(&parts.map(shown).collect::<Vec<_>>().join("\n\n")));
        }
        Err(failure) => print(&printable(&failure.prose)),
    }
    if succeeded { ExitCode::SUCCESS } else { ExitCode::from(FAILED) }
}

/// A resource's contents, or a prompt's message.
fn shown(part: &Value) -> String {
    let part = part.get("content").unwrap_or(part);
    let part = part.get("resource").unwrap_or(part);
    let file = || format!("[a file of type {}; --json has its bytes]", part["mimeType"].as_str().unwrap_or_default());
    part["text"].as_str().map_or_else(file, str::to_owned)
}
