//! One tool of the intents, as a tool of the Plan.

use mcpgen_runtime::plan::{Action, Confirm, Handler, PROMPTS, RESOURCES, Tool};

use super::api::{errors, jq, template};
use super::operations::Operations;
use super::with::Passed;
use super::{BoundStep, BoundTool, Context, access, conflict, handler, input, invalid_value, missing_key};
use super::{names, order, scope, step, usage};
use crate::diagnostic::Diagnostic;
use crate::intents::{self, Role, keys};

/// Finds the operations that the tool calls.
pub fn resolve<'a>(
    tool: &'a intents::Tool,
    operations: &mut Operations<'a>,
    diagnostics: &mut Vec<Diagnostic>,
) -> BoundTool<'a> {
    let resolve = |step: &'a intents::Step| {
        let target = step.call.as_ref().and_then(|call| operations.resolve(call, diagnostics));
        BoundStep { intents: step, access: access::of_step(step, target.as_ref()), target, paginate: None }
    };
    BoundTool { intents: tool, steps: tool.steps.iter().map(resolve).collect() }
}

pub fn plan(bound: &mut BoundTool, context: &Context, diagnostics: &mut Vec<Diagnostic>) -> Tool {
    let intents = bound.intents;
    let is_whole = check_form(intents, diagnostics) & order::place_added_steps(bound, context.language, diagnostics);
    check_names(intents, diagnostics);
    access::check(bound, diagnostics);

    let mut passed = Passed::default();
    let steps = bound.steps.iter_mut().map(|step| step::plan(step, intents, &mut passed, context, diagnostics));
    let mut tool = Tool {
        steps: steps.collect(),
        name: intents.name.value.clone(),
        title: intents.title.as_ref().map(|title| title.value.clone()),
        description: intents
            .description
            .as_ref()
            .map_or_else(|| borrowed_description(bound), |text| text.value.clone()),
        access: bound.access(),
        destructive: bound.deletes() || intents.destructive.as_ref().is_some_and(|flag| flag.value),
        confirm: match &intents.confirm {
            None => Confirm::IfDestructive,
            Some(intents::Confirm::Ask(question)) => Confirm::Ask(template(question)),
            Some(intents::Confirm::Never) => Confirm::Never,
        },
        handler: intents.has_handler.then(Handler::default),
        result: intents.result.as_ref().map(jq),
        text: intents.text.as_ref().map(template),
        empty: intents.empty.as_ref().map(template),
        embeds: intents.embeds().iter().map(template).collect(),
        errors: errors(&intents.errors, diagnostics),
        untrusted: intents.untrusted,
        scopes: intents.scopes.iter().map(|scope| scope.value.clone()).collect(),
        rate: intents.rate,
        timeout: intents.timeout,
        max_tokens: intents.max_tokens,
        ..Tool::default()
    };
    if intents.has_handler {
        handler::pass_namesakes(bound, &mut passed, diagnostics);
    }
    if intents.offers_operation() {
        input::offer_unbound(&mut tool);
    } else {
        input::declare(&mut tool, &intents.arguments, &passed, context.definitions, diagnostics);
    }
    check_variables(bound, &tool, is_whole, context, diagnostics);
    if intents.short_form || intents.has_handler {
        step::name_apart_from_arguments(&mut tool);
    }
    tool
}

fn check_variables(
    bound: &BoundTool,
    tool: &Tool,
    is_whole: bool,
    context: &Context,
    diagnostics: &mut Vec<Diagnostic>,
) {
    let intents = bound.intents;
    let has_lost_call = bound.steps.iter().any(|step| step.target.is_none() && step.intents.keys.has("call"));
    let has_lost = |key: &str, is_empty: bool| intents.damaged && is_empty && intents.keys.has(key);
    let are_hidden = !is_whole
        || (intents.offers_operation() && has_lost_call)
        || has_lost("args", intents.arguments.is_empty())
        || has_lost("steps", intents.steps.is_empty());
    let arguments = input::properties(tool.input.value()).map(|(name, _)| name.clone()).collect();
    let mut uses = scope::check_tool(bound, Some(&arguments).filter(|_| !are_hidden), context.language, diagnostics);
    let offered: Vec<_> = match tool.steps.first().map(|step| &step.action) {
        Some(Action::Call(call)) if call.forward => input::unbound(call).collect(),
        _ => Vec::new(),
    };
    uses.record(None, Some(offered.iter().map(|&name| name.to_owned()).collect()));
    uses.complete &= !are_hidden && !intents.damaged && !has_lost_call && !intents.has_handler;
    usage::check(bound, &uses, &offered, diagnostics);
}

/// Gives false if it is unclear what the tool's steps are.
fn check_form(tool: &intents::Tool, diagnostics: &mut Vec<Diagnostic>) -> bool {
    if tool.has_handler || tool.keys.has("uses") {
        return handler::check_form(tool, diagnostics);
    }
    let stray = tool.keys.0.iter().find(|key| keys::CALL.iter().any(|known| known.name == key.value));
    let is_empty = tool.steps.is_empty() && tool.result.is_none() && !is_only_text(tool);
    let fault = match stray.filter(|_| !tool.short_form) {
        Some(key) if !tool.steps.is_empty() || tool.keys.has("call") => conflict(
            &key.span,
            format!("a tool with `steps` cannot have `{}` itself", key.value),
            "move it into a step",
        ),
        None if !is_empty => return true,
        _ if tool.damaged => return false,
        _ => missing_key(
            &tool.name.span,
            format!("the tool `{}` calls nothing", tool.name.value),
            "add `call` or `steps`",
        ),
    };
    diagnostics.push(fault);
    false
}

/// A prompt that lacks `text` is told so elsewhere.
fn is_only_text(tool: &intents::Tool) -> bool {
    matches!(tool.role, Role::Prompt { .. }) || (matches!(tool.role, Role::Resource { .. }) && tool.text.is_some())
}

fn check_names(tool: &intents::Tool, diagnostics: &mut Vec<Diagnostic>) {
    let own = |prefix: &str| intents::Text { value: tool.name.value[prefix.len()..].into(), ..tool.name.clone() };
    diagnostics.extend(match tool.role {
        Role::Tool => names::check(&tool.name, "a tool"),
        Role::Resource { .. } => names::check(&own(RESOURCES), "a resource"),
        Role::Prompt { .. } => names::check(&own(PROMPTS), "a prompt"),
        Role::List { .. } => None,
    });
    diagnostics.extend(tool.arguments.iter().filter_map(|argument| names::check_argument(&argument.name)));
    for name in tool.steps.iter().filter(|_| tool.names_steps()).map(|step| &step.name) {
        diagnostics.extend(names::check_step(name));
        if tool.arguments.iter().any(|argument| argument.name.value == name.value) {
            let message = format!("`{}` is both an argument and a step", name.value);
            diagnostics.push(Diagnostic::error("name-clash", message).at(&name.span).fix("rename one"));
        }
    }
    // RFC 6749, section 3.3. Scopes are listed in a quoted header value, with spaces between them.
    let is_scope =
        |scope: &str| !scope.is_empty() && scope.chars().all(|next| next.is_ascii_graphic() && !"\"\\".contains(next));
    for scope in tool.scopes.iter().filter(|scope| !is_scope(&scope.value)) {
        let message = format!("`{}` is not an OAuth scope", scope.value);
        diagnostics.push(invalid_value(&scope.span, message, "give each scope its own string, with no space or quote"));
    }
}

/// A short form with no description takes its operation's.
fn borrowed_description(tool: &BoundTool) -> String {
    let target = tool.steps.first().filter(|_| tool.intents.short_form).and_then(|step| step.target.as_ref());
    target.map(|target| super::expose::description(target.operation)).unwrap_or_default()
}
