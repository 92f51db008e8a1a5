//! Which steps and tools write, and the keys that suit only reads or only writes.

use mcpgen_runtime::plan::{Access, Optional};

use super::{BoundStep, BoundTool, Target, conflict, names};
use crate::diagnostic::Diagnostic;
use crate::intents::{self, Confirm};

pub fn is_read_method(method: &str) -> bool {
    matches!(method, "GET" | "HEAD" | "QUERY")
}

pub fn of_method(method: &str) -> Access {
    if is_read_method(method) { Access::Read } else { Access::Write }
}

pub fn of_step(step: &intents::Step, target: Option<&Target>) -> Access {
    let implied = target.map(|target| of_method(&target.operation.method));
    step.access.as_ref().map(|access| access.value).or(implied).unwrap_or_default()
}

impl BoundTool<'_> {
    pub(super) fn first_write(&self) -> Option<usize> {
        self.steps.iter().position(|step| step.access == Access::Write)
    }

    pub(super) fn access(&self) -> Access {
        let implied = if self.first_write().is_some() { Access::Write } else { Access::Read };
        self.intents.access.as_ref().map_or(implied, |access| access.value)
    }

    pub(super) fn deletes(&self) -> bool {
        let is_delete = |target: &Target| target.operation.method == "DELETE";
        self.steps.iter().any(|step| step.access == Access::Write && step.target.as_ref().is_some_and(is_delete))
    }
}

pub fn check(tool: &BoundTool, diagnostics: &mut Vec<Diagnostic>) {
    let intents = tool.intents;
    let is_hidden = |step: &BoundStep| step.intents.keys.has("access") && step.intents.access.is_none();
    if (intents.keys.has("access") && intents.access.is_none()) || tool.steps.iter().any(is_hidden) {
        return;
    }
    let mut writes = tool.steps.iter().filter(|step| step.access == Access::Write);
    let write = match intents.access.as_ref().map(|access| access.value) {
        None => writes.find(|step| step.intents.access.is_none()),
        Some(Access::Read) => writes.next(),
        Some(Access::Write) => None,
    };
    if let Some(step) = write {
        return diagnostics.extend(unstated_write(tool, step));
    }
    diagnostics.extend(tool.steps.iter().filter(|step| step.target.is_some()).flat_map(check_step));
    let is_known = |step: &BoundStep| step.target.is_some() || !step.intents.keys.has("call");
    match tool.access() {
        Access::Write => check_write_tool(tool, diagnostics),
        Access::Read if tool.steps.iter().all(is_known) => check_read_tool(tool, diagnostics),
        Access::Read => {}
    }
}

fn unstated_write(tool: &BoundTool, step: &BoundStep) -> Option<Diagnostic> {
    let (name, call) = (&tool.intents.name.value, step.intents.call.as_ref()?);
    let cure = match tool.intents.role {
        intents::Role::Tool => "give the tool `access = \"write\"`",
        _ => "only a tool may write",
    };
    let fix = format!("{cure}; if the request changes nothing, put `access = \"read\"` beside `call`");
    let diagnostic = if tool.intents.access.is_some() {
        Diagnostic::error("write-in-read-tool", format!("`{name}` is a read tool, but `{}` writes", call.value))
    } else {
        let method = &step.target.as_ref()?.operation.method;
        Diagnostic::error("access-not-stated", format!("`{name}` sends a {method} and does not state its `access`"))
    };
    Some(diagnostic.at(&call.span).fix(fix))
}

fn check_step(step: &BoundStep) -> Vec<Diagnostic> {
    let intents = step.intents;
    let (keys, kind): (&[_], _) = match step.access {
        Access::Read => (&[("expect", true, "check the reply with a `require` step")], "a read"),
        Access::Write => (
            &[
                ("optional", intents.optional != Optional::No, "remove it: a write that failed must be reported"),
                ("until", true, "poll with a read step after the write"),
                ("paginate", intents.paginate.is_some(), "if the request changes nothing, give it `access = \"read\"`"),
            ],
            "a write",
        ),
    };
    let fault = |&(key, applies, fix): &(&str, bool, &str)| {
        let written = intents.keys.get(key).filter(|_| applies)?;
        Some(conflict(&written.span, format!("`{key}` makes no sense on {kind}"), fix))
    };
    keys.iter().filter_map(fault).collect()
}

fn check_read_tool(tool: &BoundTool, diagnostics: &mut Vec<Diagnostic>) {
    let intents = tool.intents;
    let asks = intents.keys.get("confirm").filter(|_| matches!(intents.confirm, Some(Confirm::Ask(_))));
    let destroys =
        intents.keys.get("destructive").filter(|_| intents.destructive.as_ref().is_some_and(|flag| flag.value));
    let steps = tool
        .steps
        .iter()
        .filter(|step| step.intents.call.is_none())
        .filter_map(|step| step.intents.keys.get("confirm"));
    if let Some(key) = asks.into_iter().chain(destroys).chain(steps).next() {
        let message = format!("`{}` makes no sense in a read tool", key.value);
        diagnostics.push(conflict(&key.span, message, "remove it, or give the tool `access = \"write\"`"));
    }
}

fn check_write_tool(tool: &BoundTool, diagnostics: &mut Vec<Diagnostic>) {
    let arguments = tool.intents.arguments.iter().map(|argument| &argument.name);
    for name in arguments.filter(|name| names::WRITE_ARGUMENTS.contains(&name.value.as_str())) {
        let message = format!("the server itself gives write tools the argument `{}`", name.value);
        diagnostics.push(Diagnostic::error("name-clash", message).at(&name.span).fix("rename this one"));
    }
    if let Some(flag) = tool.intents.destructive.as_ref().filter(|flag| !flag.value && tool.deletes()) {
        let diagnostic =
            Diagnostic::warning("delete-is-destructive", "a tool with a DELETE is destructive all the same");
        diagnostics.push(diagnostic.at(&flag.span).fix("remove this; `confirm = false` drops the question"));
    }
}
