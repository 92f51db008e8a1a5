//! Walks a tool's keys in the order in which they run, giving each expression the shapes that are in its scope.

use mcpgen_runtime::jq::syntax;
use mcpgen_runtime::plan::{self, FieldPath, Optional};
use serde_json::Value;

use super::declared::{self, Definitions, Origin};
use super::findings::Mode;
use super::infer::{Inference, mismatch};
use super::kinds::{ARRAY, BOOLEAN, Kinds, NONE, NULL, NUMBER, OBJECT, STRING};
use super::model::Shape;
use super::{FieldRead, fit, output, replies};
use crate::bind::{self, Bound, BoundStep, BoundTool, Target};
use crate::diagnostic::Diagnostic;
use crate::intents::{self, Confirm, Given, Intents, Paginate, Paging, Role, Spanned, Text};

/// Gives each tool's output schema, the fields that the tools read, in their order, and the faults.
pub fn check_all(intents: &Intents, bound: &Bound) -> (Vec<Option<Value>>, Vec<FieldRead>, Vec<Diagnostic>) {
    let parsed = intents.defs.iter().filter_map(|text| syntax::definitions(&text.value).ok());
    let functions: Vec<_> = parsed.flatten().collect();
    let mut walk = Walk {
        inference: Inference::new(&intents.defs, &functions),
        definitions: Definitions::Plan(bound.plan.definitions.value()),
        vars: if intents.damaged { Shape::unknown() } else { Shape::of_value(bound.plan.vars.value()) },
        arguments: Vec::new(),
    };
    for api in &intents.apis {
        let name = api.name.as_ref().map(|name| &name.value);
        let targets = bound.tools.iter().flat_map(|tool| &tool.steps).filter_map(|step| step.target.as_ref());
        walk.api(
            api,
            &targets.filter(|target| target.plan.api.as_ref() == name).collect::<Vec<_>>(),
            intents.exposes.is_empty(),
        );
    }
    let (mut outputs, mut reads) = (Vec::new(), Vec::new());
    for (tool, planned) in bound.tools.iter().zip(&bound.plan.tools) {
        outputs.push(output::schema(&walk.tool(tool, planned)));
        let named = std::mem::take(&mut walk.inference.findings.reads).into_iter().filter(|(_, read)| read.is_named);
        reads.extend(named.map(|(Origin { step, path }, read)| FieldRead {
            tool: planned.name.clone(),
            step,
            operation: walk.inference.operations[step].to_owned(),
            path,
            kinds: read.kinds,
            is_required: read.is_required,
            span: read.span,
        }));
    }
    (outputs, reads, walk.inference.findings.into_diagnostics())
}

struct Walk<'d, 'a> {
    inference: Inference<'d, 'a>,
    definitions: Definitions<'a>,
    vars: Shape<'a>,
    /// The names of the tool's arguments.
    arguments: Vec<&'a str>,
}

impl<'a> Walk<'_, 'a> {
    /// Exposed operations are not followed, so with any of those, an API's replies are not all known.
    fn api(&mut self, api: &'a intents::Api, targets: &[&Target<'a>], are_all: bool) {
        self.inference.variables = [("vars", self.vars.clone())].into();
        for (_, value) in &api.headers {
            self.inference.template(value, &Shape::unknown());
        }
        let rest = if are_all { Shape::never() } else { Shape::unknown() };
        if let Some(text) = &api.fail_when {
            let body = Shape::any_of(targets.iter().map(|target| replies::success(target, None))).or(rest.clone());
            let shape = self.inference.in_mode(Mode::Doubting, |inference| inference.expression(text, &body));
            self.expect("fail_when", text, &shape, BOOLEAN);
        }
        self.errors(&api.errors, targets, &rest);
    }

    /// Gives the shape of its result.
    fn tool(&mut self, tool: &'a BoundTool<'a>, planned: &'a plan::Tool) -> Shape<'a> {
        let (intents, unknown) = (tool.intents, Shape::unknown());
        self.inference.findings.tool = Some(&planned.name);
        self.inference.operations = planned.steps.iter().map(operation_name).collect();
        self.inference.variables = [("vars", self.vars.clone())].into();
        for prose in intents.arguments.iter().filter_map(|argument| argument.invalid.as_ref()) {
            self.inference.template(prose, &unknown);
        }
        self.declare_arguments(planned);

        let mut result = Shape::unknown();
        for (index, (step, planned)) in tool.steps.iter().zip(&planned.steps).enumerate() {
            let value = self.step(index, step);
            self.inference.variables.insert(&planned.name, value.clone().unwrap_or_else(Shape::unknown));
            result = value.filter(|_| !intents.has_handler).unwrap_or(result);
        }
        if let Some(text) = &intents.result {
            result = self.inference.expression(text, &unknown);
        }
        for text in intents.text.iter().chain(intents.embeds()) {
            self.inference.template(text, &result);
        }
        if let Role::List { variables } = &intents.role {
            self.list(intents, variables, &result);
        }
        let question = if let Some(Confirm::Ask(question)) = &intents.confirm { Some(question) } else { None };
        for prose in intents.empty.iter().chain(question) {
            self.inference.template(prose, &unknown);
        }
        let targets: Vec<_> = tool.steps.iter().filter_map(|step| step.target.as_ref()).collect();
        self.errors(&intents.errors, &targets, &Shape::never());
        result
    }

    /// A resource's list is read as if by `.[].NAME`, for each variable of its URI.
    fn list(&mut self, list: &'a intents::Tool, variables: &'a [String], result: &Shape<'a>) {
        let last = list.steps.last().and_then(|step| step.result.as_ref());
        let text = list.result.as_ref().or(last).unwrap_or(&list.name);
        if !self.expect("list", text, result, ARRAY) {
            return;
        }
        let item = result.items();
        let lacks = |name: &&String| !item.is_unknown && item.objects.iter().all(|object| object.find(name).lacks());
        if let Some(name) = variables.iter().find(lacks) {
            let message = format!("the items of this list have no `{name}`, which the resource's URI needs");
            let fix = format!("give it in `result`, as in `map({{ {name}: .id, name }})`");
            self.inference.findings.report(Diagnostic::error("unknown-field", message).fix(fix), &text.span);
        }
    }

    fn declare_arguments(&mut self, tool: &'a plan::Tool) {
        let input = tool.input.value();
        let required = input["required"].as_array().map_or(&[][..], Vec::as_slice);
        self.arguments.clear();
        for (name, schema) in input["properties"].as_object().into_iter().flatten() {
            let mut shape = declared::shape(vec![schema], self.definitions, None);
            // Arguments are validated, so a scalar is what its schema says.
            shape.is_sure = !shape.is_unknown && !shape.kinds.meets(ARRAY | OBJECT);
            let has_default =
                tool.arguments.iter().any(|argument| argument.name == *name && argument.default.is_some());
            let is_given = has_default || required.iter().any(|required| required == name);
            self.inference.variables.entry(name).or_insert(if is_given { shape } else { shape.or_null() });
            self.arguments.push(name);
        }
    }

    /// Gives its value, if it has one.
    fn step(&mut self, index: usize, bound: &'a BoundStep<'a>) -> Option<Shape<'a>> {
        let (step, unknown) = (bound.intents, Shape::unknown());
        self.condition("when", &step.when, &unknown);
        self.condition("require", &step.require, &unknown);
        for prose in step.otherwise.iter().chain(&step.confirm) {
            self.inference.template(prose, &unknown);
        }
        let value = match &step.value {
            Some(text) => self.inference.expression(text, &unknown),
            None if step.keys.has("call") => self.call(index, bound),
            None => return step.damaged.then_some(unknown),
        };
        Some(if step.damaged {
            unknown
        } else if step.when.is_some() {
            value.or_null()
        } else {
            value
        })
    }

    fn call(&mut self, index: usize, bound: &'a BoundStep<'a>) -> Shape<'a> {
        let step = bound.intents;
        let outer = self.inference.variables.clone();
        if let Some(text) = &step.for_each {
            let list = self.inference.expression(text, &Shape::unknown());
            let item = if self.expect("for_each", text, &list, ARRAY) { list.items() } else { Shape::unknown() };
            self.inference.variables.insert("item", item);
        }
        for (name, given) in &step.with {
            let schema = bound.target.as_ref().and_then(|target| bind::argument(&target.plan, &name.value));
            let wanted = declared::shape(Vec::from_iter(schema.map(|(_, schema)| schema)), self.definitions, None);
            self.binding(&name.value, given, &wanted);
        }
        self.errors(&step.errors, &Vec::from_iter(&bound.target), &Shape::never());

        self.inference.variables.extend([("status", Shape::small_number()), ("headers", Shape::unknown())]);
        let origin = Origin { step: index, path: FieldPath(Vec::new()) };
        let target = bound.target.as_ref().filter(|_| !step.damaged);
        let body = target.map_or_else(Shape::unknown, |target| replies::success(target, Some(origin)));
        self.condition("until", &step.until, &body);
        self.condition("expect", &step.expect, &body);
        let mut value = match bound.paginate {
            Some(paginate) => self.pages(paginate, &body),
            // Paging that `bind` has refused.
            None if step.paginate.is_some() => Shape::unknown(),
            None => body,
        };
        if let Some(text) = &step.result {
            value = self.inference.expression(text, &value);
        }
        self.inference.variables = outer;

        let value = if step.optional == Optional::No { value } else { value.or_null() };
        if step.for_each.is_some() { Shape::array(value) } else { value }
    }

    /// Gives the joined items.
    fn pages(&mut self, paginate: &'a Paginate, body: &Shape<'a>) -> Shape<'a> {
        self.condition("more", &paginate.more, body);
        let link = if let Some(Paging::Link(link)) = &paginate.paging { Some(link) } else { None };
        for (key, text, kinds) in [("next", paginate.next.as_ref(), STRING | NUMBER), ("link", link, STRING)] {
            if let Some(text) = text {
                let shape = self.inference.expression(text, body);
                self.expect(key, text, &shape, kinds);
            }
        }
        let list = paginate.items.as_ref().map_or_else(|| body.clone(), |text| self.inference.expression(text, body));
        if let Some(text) = &paginate.items {
            self.expect("items", text, &list, ARRAY);
        }
        Shape::array(if list.kinds.meets(ARRAY) { list.items() } else { Shape::unknown() })
    }

    /// `bind` checks what is written out, and arguments that are passed whole.
    fn binding(&mut self, name: &str, given: &'a Spanned<Given>, wanted: &Shape<'a>) {
        match &given.value {
            Given::Scalar(_) => {}
            Given::List(items) => items.iter().for_each(|item| self.binding(name, item, &wanted.items())),
            Given::Table(entries) => {
                entries
                    .iter()
                    .for_each(|(field, value)| self.binding(&field.value, value, &wanted.field(&field.value)));
            }
            Given::Template(text) => {
                let value = self.inference.template(text, &Shape::unknown());
                let whole = text.value.strip_prefix("{{").and_then(|rest| rest.strip_suffix("}}")).map(str::trim);
                let is_argument = |jq: &str| jq.strip_prefix('$').is_some_and(|name| self.arguments.contains(&name));
                if whole.is_some_and(|jq| !is_argument(jq))
                    && wanted.kinds != NONE
                    && let Some(refusal) = fit::refusal(name, &value, wanted, 0)
                {
                    self.inference.findings.report(refusal, &text.span);
                }
            }
        }
    }

    fn errors(&mut self, errors: &'a [(Text, Text)], targets: &[&Target<'a>], rest: &Shape<'a>) {
        for (status, prose) in errors {
            let bodies = targets.iter().map(|target| replies::failure(target, &status.value));
            self.inference.template(prose, &Shape::any_of(bodies).or(rest.clone()).narrowed());
        }
    }

    fn condition(&mut self, key: &str, text: &'a Option<Text>, input: &Shape<'a>) {
        let Some(text) = text else { return };
        let shape = self.inference.expression(text, input);
        self.expect(key, text, &shape, BOOLEAN);
        // It may have told which variant a step's value is.
        for (name, shape) in &mut self.inference.variables {
            shape.is_narrowed |= text.value.contains(&format!("${name}"));
        }
    }

    fn expect(&mut self, key: &str, text: &Text, shape: &Shape<'a>, kinds: Kinds) -> bool {
        let fits = !shape.is_never(kinds);
        if !fits {
            let message = format!("`{key}` must give {kinds}, but this is {}", shape.kinds - NULL);
            self.inference.findings.report(mismatch(message, shape.kinds, kinds), &text.span);
        }
        fits
    }
}

fn operation_name(step: &plan::Step) -> &str {
    if let plan::Action::Call(call) = &step.action { &call.operation.id } else { "" }
}
