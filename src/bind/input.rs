//! A tool's input schema: from its `args` and the parameters that they are passed to, or from its operation.

use mcpgen_runtime::plan::{Access, Action, Argument, Binding, Call, Paging, Template, Tool};
use serde_json::{Map, Value, json};

use super::api::template;
use super::with::Passed;
use super::{names, schemas};
use crate::diagnostic::Diagnostic;
use crate::intents;

pub fn declare(
    tool: &mut Tool,
    arguments: &[intents::Argument],
    passed: &Passed,
    definitions: &Value,
    diagnostics: &mut Vec<Diagnostic>,
) {
    let (mut properties, mut required) = (Map::new(), Vec::new());
    for argument in arguments {
        let name = &argument.name.value;
        let inherited = passed.0.get(name).map_or(&[][..], Vec::as_slice);
        let schema = schema(argument, inherited, definitions).map_err(|fault| diagnostics.push(fault));
        properties.insert(name.clone(), schema.unwrap_or_else(|()| json!({})));
        if argument.default.is_none() && !argument.optional {
            required.push(name.clone());
        }
        if argument.default.is_some() || argument.invalid.is_some() || argument.sensitive {
            tool.arguments.push(Argument {
                name: name.clone(),
                default: argument.default.as_ref().map(|default| default.value.clone().into()),
                invalid: argument.invalid.as_ref().map(template),
                sensitive: argument.sensitive,
            });
        }
    }
    tool.input = closed_object(properties, required).into();
}

fn schema(argument: &intents::Argument, inherited: &[Value], definitions: &Value) -> Result<Value, Diagnostic> {
    let name = &argument.name.value;
    let invalid = |why: String, fix: &str| {
        Diagnostic::error("invalid-schema", format!("the schema of `{name}` {why}")).at(&argument.name.span).fix(fix)
    };
    let mut own = Value::Object(argument.schema.clone());
    if inherited.is_empty() {
        schemas::close_objects(&mut own);
    }
    let parts: Vec<_> = [&own].into_iter().chain(inherited).collect();
    let fix = if inherited.is_empty() {
        "correct its keywords"
    } else {
        "keywords here only narrow the schemas of the parameters that take it; to convert it, write for instance `{{ $x | tostring }}`"
    };
    let mut schema =
        schemas::intersection(&parts, definitions).map_err(|why| invalid(format!("admits no value: {why}"), fix))?;
    // A parameter's default tells what the API does without it, which cannot happen to a required argument.
    if !argument.optional || argument.schema.keys().any(|keyword| !schemas::is_annotation(keyword)) {
        schema.shift_remove("default");
    }
    schema.extend(argument.default.as_ref().map(|default| ("default".to_owned(), default.value.clone())));
    schema.extend(argument.sensitive.then(|| ("writeOnly".to_owned(), true.into())));
    let schema = Value::Object(schema);

    let refusal = |value: &Value| {
        schemas::refusal(name, &schema, value, definitions)
            .map_err(|why| invalid(format!("is not valid: {why}"), "correct its keywords"))
    };
    if argument.schema.keys().any(|keyword| !schemas::is_annotation(keyword)) {
        refusal(&Value::Null)?;
    }
    for value in own.get("enum").and_then(Value::as_array).into_iter().flatten().chain(own.get("const")) {
        if let Some(why) = refusal(value)? {
            return Err(invalid(format!("lists {value}, which it also refuses: {why}"), fix));
        }
    }
    if let Some(default) = &argument.default
        && let Some(why) = refusal(&default.value)?
    {
        let diagnostic = Diagnostic::error("value-breaks-schema", format!("this default would be refused: {why}"));
        return Err(diagnostic.at(&default.span).fix("change the default or the schema"));
    }
    Ok(schema)
}

/// Gives a tool of one forwarding call all of the operation's arguments that the call does not set.
pub fn offer_unbound(tool: &mut Tool) {
    let Some(Action::Call(call)) = tool.steps.first_mut().map(|step| &mut step.action) else { return };
    let operation = call.operation.clone();
    let input = operation.input.value();
    let is_reserved = |name: &str| tool.access == Access::Write && names::WRITE_ARGUMENTS.contains(&name);
    let offered: Vec<_> = unbound(call).map(str::to_owned).collect();
    if offered.len() == properties(input).count() && !offered.iter().any(|name| is_reserved(name)) {
        tool.input = operation.input.clone();
        return;
    }
    let (mut properties, mut needed) = (Map::new(), Vec::new());
    for name in offered {
        let mut shown = name.clone();
        if is_reserved(&name) {
            while property(input, &shown).is_some() {
                shown.insert_str(0, "upstream_");
            }
            call.with.push((name.clone(), Binding::Template(Template(format!("{{{{ ${shown} }}}}")))));
        }
        needed.extend(required(input).any(|required| required == name).then(|| shown.clone()));
        properties.extend(property(input, &name).map(|schema| (shown, schema.clone())));
    }
    tool.input = closed_object(properties, needed).into();
}

/// The operation's arguments that neither `with` nor `paginate` sets.
pub fn unbound(call: &Call) -> impl Iterator<Item = &str> {
    let paged = call.pages.as_ref().and_then(|pages| match &pages.paging {
        Paging::Page { argument, .. } | Paging::Offset { argument, .. } | Paging::Cursor { argument, .. } => {
            Some(argument.as_str())
        }
        Paging::LinkHeader | Paging::Link(_) => None,
    });
    names(call.operation.input.value())
        .filter(move |name| paged != Some(name) && call.with.iter().all(|(bound, _)| bound != name))
}

fn closed_object(properties: Map<String, Value>, required: Vec<String>) -> Value {
    let mut object = json!({ "type": "object", "properties": properties });
    if !required.is_empty() {
        object["required"] = required.into();
    }
    object["additionalProperties"] = false.into();
    object
}

pub fn properties(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.get("properties").and_then(Value::as_object).into_iter().flatten()
}

pub fn names(object: &Value) -> impl Iterator<Item = &str> {
    properties(object).map(|(name, _)| name.as_str())
}

pub fn property<'s>(object: &'s Value, name: &str) -> Option<&'s Value> {
    object.get("properties")?.get(name)
}

pub fn required(object: &Value) -> impl Iterator<Item = &str> {
    object.get("required").and_then(Value::as_array).into_iter().flatten().filter_map(Value::as_str)
}
