//! One step of the intents, as a step of the Plan.

use mcpgen_runtime::plan::{Action, Call, Step, Tool, Until};

use super::api::{errors, jq, template};
use super::with::{self, Passed};
use super::{BoundStep, Context, conflict, input, missing_key, paging};
use crate::diagnostic::Diagnostic;
use crate::intents;

const ACTIONS: [&str; 4] = ["call", "value", "require", "confirm"];

pub fn plan(
    bound: &mut BoundStep,
    tool: &intents::Tool,
    passed: &mut Passed,
    context: &Context,
    diagnostics: &mut Vec<Diagnostic>,
) -> Step {
    let step = bound.intents;
    if !step.damaged && !tool.has_handler {
        diagnostics.extend(check_keys(step));
    }
    let action = match (&step.call, &step.value, &step.require, &step.confirm) {
        (None, Some(value), ..) => Action::Value(jq(value)),
        (None, _, Some(condition), _) => {
            Action::Require { condition: jq(condition), otherwise: step.otherwise.as_ref().map(template) }
        }
        (None, _, _, Some(question)) => Action::Confirm(template(question)),
        _ => Action::Call(Box::new(call(bound, tool, passed, context, diagnostics))),
    };
    Step { name: step.name.value.clone(), when: step.when.as_ref().map(jq), action }
}

/// A tool's only step bears the tool's name, and a handler's its operation's, which an argument may have too.
pub fn name_apart_from_arguments(tool: &mut Tool) {
    for step in &mut tool.steps {
        while input::property(tool.input.value(), &step.name).is_some() {
            step.name.push('_');
        }
    }
}

fn call(
    bound: &mut BoundStep,
    tool: &intents::Tool,
    passed: &mut Passed,
    context: &Context,
    diagnostics: &mut Vec<Diagnostic>,
) -> Call {
    let step = bound.intents;
    let mut call = Call {
        access: bound.access,
        forward: tool.short_form,
        for_each: step.for_each.as_ref().map(jq),
        until: step.until.as_ref().map(|condition| Until { condition: jq(condition), every: step.every }),
        result: step.result.as_ref().map(jq),
        expect: step.expect.as_ref().map(jq),
        optional: step.optional.clone(),
        partial: step.partial,
        errors: errors(&step.errors, diagnostics),
        timeout: step.timeout,
        ..Call::default()
    };
    let Some(target) = bound.target.clone() else { return call };
    call.operation = target.plan.clone();
    let mut arguments = with::bind(&mut call, step, tool, passed, context, diagnostics);
    (bound.paginate, call.pages) = paging::plan(bound, &target, tool, &mut arguments, diagnostics).unzip();
    if !tool.has_handler {
        arguments.check_required(&call, step, tool, diagnostics);
    }
    call
}

fn check_keys(step: &intents::Step) -> Option<Diagnostic> {
    let Some(action) = ACTIONS.into_iter().find(|action| step.keys.has(action)) else {
        let message = format!("the step `{}` does nothing", step.name.value);
        return Some(missing_key(&step.name.span, message, "add one of `call`, `value`, `require` and `confirm`"));
    };
    let suits = |key: &str| match key {
        "when" | "before" => true,
        "otherwise" => action == "require",
        _ if ACTIONS.contains(&key) => key == action,
        _ => action == "call",
    };
    if let Some(key) = step.keys.0.iter().find(|key| !suits(&key.value)) {
        let message = format!("a step with `{action}` cannot have `{}`", key.value);
        return Some(conflict(&key.span, message, "remove it, or give it a step of its own"));
    }
    if let (Some(every), None) = (step.keys.get("every"), &step.until) {
        return Some(conflict(&every.span, "`every` has no meaning without `until`", "add `until`, or remove `every`"));
    }
    let until = step.keys.get("until").filter(|_| step.paginate.is_some())?;
    Some(conflict(&until.span, "a step cannot both poll and page", "poll in one step, and page in the next"))
}
