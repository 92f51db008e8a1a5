//! A step's `with`: resolves its names, checks what is known of its values, and notes the arguments passed whole.

use std::collections::{HashMap, HashSet};

use mcpgen_runtime::plan::{Binding, BodyArguments, Call, Operation};
use mcpgen_runtime::suggest::nearest;
use serde_json::Value;

use super::api::template;
use super::language::Syntax;
use super::{Context, conflict, input, schemas};
use crate::diagnostic::{Diagnostic, Span};
use crate::intents::{self, Given, Spanned, Text};

/// By variable, the schemas of the parameters to which it is passed whole.
#[derive(Default)]
pub struct Passed(pub HashMap<String, Vec<Value>>);

/// The operation's arguments that a step gives a value.
pub struct Supplied {
    pub names: HashSet<String>,
    /// No fault hides one.
    pub complete: bool,
}

pub fn bind(
    call: &mut Call,
    step: &intents::Step,
    tool: &intents::Tool,
    passed: &mut Passed,
    context: &Context,
    diagnostics: &mut Vec<Diagnostic>,
) -> Supplied {
    let operation = call.operation.clone();
    let input = operation.input.value();
    let mut supplied = Supplied { names: HashSet::new(), complete: !step.damaged };
    let mut values = Values { context, passed, diagnostics };
    for (name, given) in &step.with {
        let Some((argument, schema)) = argument(&operation, &name.value) else {
            let (fault, meant) = unknown(name, &format!("`{}` has no argument", operation.id), input);
            values.diagnostics.push(fault);
            supplied.complete &= meant.is_some();
            supplied.names.extend(meant.map(str::to_owned));
            continue;
        };
        if call.with.iter().any(|(bound, _)| bound == argument) {
            values.diagnostics.push(conflict(&name.span, format!("`{argument}` is given twice"), "keep one spelling"));
        }
        supplied.names.insert(argument.to_owned());
        values.check(given, argument, schema);
        if let Given::Template(text) = &given.value
            && let Some(variable) = &context.language.analyse(text, Syntax::Template).whole_variable
        {
            values.diagnostics.extend(may_be_absent(variable, argument, input, step, tool));
        }
        call.with.push((argument.to_owned(), binding(given)));
    }
    for name in tool.arguments.iter().filter(|_| tool.short_form).map(|argument| &argument.name.value) {
        match input::property(input, name) {
            Some(schema) if supplied.names.insert(name.clone()) => {
                values.pass(name, schema);
                values.diagnostics.extend(may_be_absent(name, name, input, step, tool));
            }
            Some(_) => {}
            // If it is misspelt, it is reported as unused.
            None if step.with.is_empty() => {
                supplied.names.extend(nearest(name, input::names(input)).map(str::to_owned))
            }
            None => {}
        }
    }
    supplied
}

impl Supplied {
    pub fn check_required(
        &self,
        call: &Call,
        step: &intents::Step,
        tool: &intents::Tool,
        diagnostics: &mut Vec<Diagnostic>,
    ) {
        let Some(called) = step.call.as_ref().filter(|_| self.complete && !tool.offers_operation()) else { return };
        let span = step.keys.get("with").map_or(&called.span, |with| &with.span);
        let fix = if tool.short_form { "add it to `args` or `with`" } else { "add it to `with`" };
        let fault = missing(call.operation.input.value(), |name| self.names.contains(name), &call.operation.id, span);
        diagnostics.extend(fault.map(|fault| fault.fix(fix)));
    }
}

/// Warns of an optional argument that is all that a required parameter gets, with nothing to guard the step.
fn may_be_absent(
    name: &str,
    parameter: &str,
    input: &Value,
    step: &intents::Step,
    tool: &intents::Tool,
) -> Option<Diagnostic> {
    let is_optional = |argument: &&intents::Argument| argument.optional && argument.default.is_none();
    let argument = tool.arguments.iter().find(|argument| argument.name.value == name).filter(is_optional)?;
    let is_guarded = step.when.is_some() || tool.steps.iter().any(|step| step.require.is_some());
    (!is_guarded && input::required(input).any(|required| required == parameter)).then(|| {
        let message = format!("`{name}` is optional, but a call without it fails: `{parameter}` is required");
        Diagnostic::warning("optional-but-required", message)
            .at(&argument.name.span)
            .fix(format!("give it a `default`, or give the step `when = \"${name} != null\"`"))
    })
}

/// Takes an argument's name or its spelling in the spec.
pub fn argument<'o>(operation: &'o Operation, name: &'o str) -> Option<(&'o str, &'o Value)> {
    let with_schema = |name: &'o str| Some((name, input::property(operation.input.value(), name)?));
    with_schema(name).or_else(|| {
        let parameters = operation.parameters.iter().map(|parameter| (&parameter.argument, &parameter.name));
        let fields = match operation.body.as_ref().map(|body| &body.arguments) {
            Some(BodyArguments::Fields(fields)) => &fields[..],
            _ => &[],
        };
        let mut spellings = parameters.chain(fields.iter().map(|(argument, field)| (argument, field)));
        with_schema(spellings.find(|(_, spelling)| *spelling == name)?.0)
    })
}

/// Also gives the property of `object` that was probably meant.
pub fn unknown<'s>(name: &Text, has_no: &str, object: &'s Value) -> (Diagnostic, Option<&'s str>) {
    let diagnostic = Diagnostic::error("unknown-argument", format!("{has_no} `{}`", name.value)).at(&name.span);
    (diagnostic.suggest(&name.value, input::names(object)), nearest(&name.value, input::names(object)))
}

fn missing(object: &Value, is_given: impl Fn(&str) -> bool, owner: &str, span: &Span) -> Option<Diagnostic> {
    let missing: Vec<_> = input::required(object).filter(|name| !is_given(name)).collect();
    let message = || format!("`{owner}` requires `{}`", missing.join("`, `"));
    (!missing.is_empty()).then(|| Diagnostic::error("missing-argument", message()).at(span).fix("add it"))
}

fn binding(given: &Spanned<Given>) -> Binding {
    match (literal(given), &given.value) {
        (_, Given::Template(text)) => Binding::Template(template(text)),
        (None, Given::List(items)) => Binding::List(items.iter().map(binding).collect()),
        (None, Given::Table(entries)) => {
            Binding::Table(entries.iter().map(|(name, value)| (name.value.clone(), binding(value))).collect())
        }
        (value, _) => Binding::Literal(value.unwrap_or_default().into()),
    }
}

/// The value, if it holds no expression at any depth.
fn literal(given: &Spanned<Given>) -> Option<Value> {
    match &given.value {
        Given::Template(_) => None,
        Given::Scalar(value) => Some(value.clone()),
        Given::List(items) => items.iter().map(literal).collect(),
        Given::Table(entries) => {
            entries.iter().map(|(name, value)| Some((name.value.clone(), literal(value)?))).collect()
        }
    }
}

struct Values<'a> {
    context: &'a Context<'a>,
    passed: &'a mut Passed,
    diagnostics: &'a mut Vec<Diagnostic>,
}

impl Values<'_> {
    fn pass(&mut self, variable: &str, schema: &Value) {
        self.passed.0.entry(variable.to_owned()).or_default().push(schema.clone());
    }

    fn check(&mut self, given: &Spanned<Given>, name: &str, schema: &Value) {
        let definitions = self.context.definitions;
        if let Some(value) = literal(given) {
            let refusal = schemas::refusal(name, schema, &value, definitions).ok().flatten();
            return self.diagnostics.extend(refusal.map(|why| mismatch(&given.span, &why)));
        }
        let plain = schemas::plain(schema, definitions);
        let must_be = |found: &str, written: &str| {
            let wanted = schemas::types(&plain).filter(|types| !types.contains(&found))?.join(" or ");
            Some(mismatch(&given.span, &format!("`{name}` takes {wanted}, but {written}")))
        };
        match &given.value {
            Given::Template(text) => match &self.context.language.analyse(text, Syntax::Template).whole_variable {
                Some(variable) => self.pass(variable, schema),
                None if text.value.starts_with("{{") && text.value.ends_with("}}") => {}
                None => self.diagnostics.extend(must_be("string", "text around `{{ }}` makes a string")),
            },
            Given::List(items) => {
                self.diagnostics.extend(must_be("array", "this is a list"));
                if let (Some(schema), None) = (plain.get("items"), plain.get("prefixItems")) {
                    items.iter().for_each(|item| self.check(item, name, schema));
                }
            }
            Given::Table(entries) => {
                self.diagnostics.extend(must_be("object", "this is a table"));
                self.check_table(entries, name, &plain, &given.span);
            }
            Given::Scalar(_) => {}
        }
    }

    fn check_table(&mut self, entries: &[(Text, Spanned<Given>)], name: &str, object: &Value, span: &Span) {
        let others = object.get("additionalProperties").filter(|_| object.get("patternProperties").is_none());
        let mut complete = true;
        for (field, given) in entries {
            match input::property(object, &field.value).or(others) {
                Some(Value::Bool(false)) => {
                    complete = false;
                    self.diagnostics.push(unknown(field, &format!("`{name}` has no field"), object).0);
                }
                Some(schema) => self.check(given, &field.value, schema),
                None => {}
            }
        }
        let is_given = |name: &str| entries.iter().any(|(field, _)| field.value == name);
        self.diagnostics.extend(missing(object, is_given, name, span).filter(|_| complete));
    }
}

fn mismatch(span: &Span, why: &str) -> Diagnostic {
    Diagnostic::error("value-breaks-schema", format!("the operation would refuse this value: {why}"))
        .at(span)
        .fix("change the value; if the spec is wrong, mend it with an overlay")
}
