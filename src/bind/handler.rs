//! What is particular to a tool whose body is Rust: the keys that it may have, and where its arguments get their types.

use super::with::Passed;
use super::{BoundTool, conflict, input, missing_key};
use crate::diagnostic::Diagnostic;
use crate::intents::{self, keys};

/// The keywords by which an argument says what it is.
const TYPING: [&str; 5] = ["type", "enum", "const", "anyOf", "oneOf"];

/// Gives false if it is unclear what the tool's steps are.
pub fn check_form(tool: &intents::Tool, diagnostics: &mut Vec<Diagnostic>) -> bool {
    let known = diagnostics.len();
    if let Some(uses) = tool.keys.get("uses").filter(|_| !tool.has_handler) {
        diagnostics.push(missing_key(&uses.span, "`uses` is for a tool with a handler", "add `handler = \"rust\"`"));
        return false;
    }
    let is_body = |key: &str| matches!(key, "steps" | "result") || keys::CALL.iter().any(|known| known.name == key);
    if let Some(key) = tool.keys.0.iter().find(|key| is_body(&key.value)) {
        let message = format!("a tool with a handler cannot have `{}`", key.value);
        diagnostics.push(conflict(&key.span, message, "list its operations in `uses`, and do the rest in Rust"));
    }
    for (index, step) in tool.steps.iter().enumerate().filter(|(_, step)| !step.damaged) {
        let name = &step.name;
        if step.call.is_none() {
            diagnostics.push(missing_key(&name.span, "this entry of `uses` names no operation", "add `call`"));
        } else if tool.steps[..index].iter().any(|earlier| earlier.name.value == name.value) {
            diagnostics.push(conflict(&name.span, format!("`uses` lists `{}` twice", name.value), "remove one"));
        }
    }
    diagnostics.len() == known
}

/// No expression shows where a handler passes an argument, so one that states no type takes its namesakes' schemas.
pub fn pass_namesakes(tool: &BoundTool, passed: &mut Passed, diagnostics: &mut Vec<Diagnostic>) {
    let is_sound = !tool.intents.damaged && tool.steps.iter().all(|step| step.target.is_some());
    let is_untyped = |argument: &&intents::Argument| !TYPING.iter().any(|key| argument.schema.contains_key(*key));
    for name in tool.intents.arguments.iter().filter(is_untyped).map(|argument| &argument.name) {
        let inputs = tool.steps.iter().filter_map(|step| Some(step.target.as_ref()?.plan.input.value()));
        let namesakes = Vec::from_iter(inputs.filter_map(|input| input::property(input, &name.value).cloned()));
        if namesakes.is_empty() && is_sound {
            let message = format!("`{}` has no type, and no operation in `uses` has such an argument", name.value);
            diagnostics.push(missing_key(&name.span, message, "add one, such as `type = \"string\"`"));
        }
        passed.0.insert(name.value.clone(), namesakes);
    }
}
