//! A tool made ready to run: its schemas and expressions compiled once, and the order among its steps worked out.

use std::collections::HashMap;
use std::time::Duration;

use super::{Engine, describe, listing};
use crate::jq::{self, Library};
use crate::plan::{Action, Api, Binding, Call, Confirm, Errors, Jq, Paging, Step, Template, Tool};
use crate::schema::Validator;

/// What a tool gets beyond the time-outs that its steps and APIs state.
const BASE_TIMEOUT: Duration = Duration::from_secs(120);

pub(super) struct Program {
    pub validator: Validator,
    /// One per step of the tool.
    pub steps: Vec<StepProgram>,
    /// The step whose value is the result when the tool has no `result`.
    pub last_value: Option<usize>,
    pub timeout: Duration,
    expressions: HashMap<String, jq::Expression>,
    templates: HashMap<String, jq::Template>,
}

#[derive(Default)]
pub(super) struct StepProgram {
    /// The steps above whose values it needs to run. Those that only its prose needs are not among them.
    pub inputs: Vec<usize>,
    /// Whether it runs in every call, or only when some prose needs it.
    pub eager: bool,
    /// The index of its API in the Plan.
    pub api: usize,
    /// `None` when the tool's own check has covered all that is sent.
    pub validator: Option<Validator>,
}

impl Program {
    pub fn compile(engine: &Engine, tool: &Tool) -> Result<Self, String> {
        let (apis, definitions) = (&engine.plan.apis, engine.plan.definitions.value());
        let mut compiler =
            Compiler { engine, tool, expressions: HashMap::new(), templates: HashMap::new(), used: Vec::new() };
        let mut steps = Vec::new();
        let mut timeout = BASE_TIMEOUT;
        for (index, step) in tool.steps.iter().enumerate() {
            let mut compiled = StepProgram { eager: step.is_barrier(), ..StepProgram::default() };
            if let Some(call) = step.as_call() {
                let operation = &call.operation;
                compiled.api =
                    apis.iter().position(|api| api.name == operation.api).ok_or("its API is not in the Plan")?;
                compiler.api(&apis[compiled.api])?;
                timeout += call.timeout.or(apis[compiled.api].timeout).unwrap_or_default();
                if !(call.forward && call.with.is_empty() && operation.input == tool.input) {
                    compiled.validator = Some(Validator::new(operation.input.value(), definitions)?);
                }
            }
            compiler.step(step)?;
            compiled.inputs = compiler.take_used(index);
            steps.push(compiled);
        }

        compiler.expressions(&tool.result)?;
        compiler.templates(tool.text.iter().chain(&tool.embeds))?;
        if let Confirm::Ask(question) = &tool.confirm {
            compiler.templates([question])?;
        }
        let last_value = tool.steps.iter().rposition(|step| matches!(step.action, Action::Call(_) | Action::Value(_)));
        for needed in compiler.take_used(steps.len()).into_iter().chain(last_value.filter(|_| tool.result.is_none())) {
            steps[needed].eager = true;
        }
        for index in (0..steps.len()).rev() {
            let (above, [step, ..]) = steps.split_at_mut(index) else { continue };
            step.inputs.iter().for_each(|input| above[*input].eager |= step.eager);
        }
        compiler.prose(tool.arguments.iter().filter_map(|argument| argument.invalid.as_ref()).chain(&tool.empty))?;
        compiler.errors(&tool.errors)?;

        Ok(Self {
            validator: Validator::new(&listing::input_schema(tool, engine.confirm_by_token), definitions)?,
            steps,
            last_value,
            timeout: tool.timeout.unwrap_or(timeout),
            expressions: compiler.expressions,
            templates: compiler.templates,
        })
    }

    pub fn uses(&self, variable: &str) -> bool {
        let of_templates = self.templates.values().flat_map(jq::Template::variables);
        self.expressions.values().flat_map(jq::Expression::variables).chain(of_templates).any(|name| name == variable)
    }

    pub fn expression(&self, source: &Jq) -> &jq::Expression {
        &self.expressions[&source.0]
    }

    pub fn template(&self, source: &Template) -> &jq::Template {
        &self.templates[&source.0]
    }
}

struct Compiler<'a> {
    engine: &'a Engine,
    tool: &'a Tool,
    expressions: HashMap<String, jq::Expression>,
    templates: HashMap<String, jq::Template>,
    /// The steps named by what was compiled since the last `take_used`.
    used: Vec<usize>,
}

type Compiled = Result<(), String>;

impl<'a> Compiler<'a> {
    fn step(&mut self, step: &Step) -> Compiled {
        self.expressions(&step.when)?;
        match &step.action {
            Action::Call(call) => self.call(call),
            Action::Value(value) => self.expressions([value]),
            Action::Require { condition, otherwise } => self.expressions([condition]).and(self.prose(otherwise)),
            Action::Confirm(question) => self.templates([question]),
        }
    }

    fn call(&mut self, call: &Call) -> Compiled {
        call.with.iter().try_for_each(|(_, binding)| self.binding(binding))?;
        self.expressions([&call.for_each, &call.result, &call.expect].into_iter().flatten())?;
        self.expressions(call.until.iter().map(|until| &until.condition))?;
        if let Some(pages) = &call.pages {
            self.expressions(pages.items.iter().chain(&pages.more))?;
            if let Paging::Cursor { next, .. } | Paging::Link(next) = &pages.paging {
                self.expressions([next])?;
            }
        }
        self.errors(&call.errors)
    }

    fn api(&mut self, api: &Api) -> Compiled {
        self.templates(api.headers.iter().map(|(_, value)| value))?;
        self.expressions(api.redact.iter().chain(&api.fail_when))?;
        self.errors(&api.errors)
    }

    fn binding(&mut self, binding: &Binding) -> Compiled {
        match binding {
            Binding::Literal(_) => Ok(()),
            Binding::Template(template) => self.templates([template]),
            Binding::List(items) => items.iter().try_for_each(|item| self.binding(item)),
            Binding::Table(fields) => fields.iter().try_for_each(|(_, field)| self.binding(field)),
        }
    }

    fn errors(&mut self, errors: &Errors) -> Compiled {
        self.prose(errors.iter().map(|(_, prose)| prose))
    }

    /// Compiles text that is said only sometimes, so the steps that it names are not counted as used.
    fn prose<'t>(&mut self, sources: impl IntoIterator<Item = &'t Template>) -> Compiled {
        let before = self.used.len();
        self.templates(sources)?;
        self.used.truncate(before);
        Ok(())
    }

    fn expressions<'t>(&mut self, sources: impl IntoIterator<Item = &'t Jq>) -> Compiled {
        for Jq(source) in sources {
            let expression = self.library()?.expression(source).map_err(|errors| describe(&errors))?;
            self.used.extend(self.tool.steps_named(expression.variables()));
            self.expressions.insert(source.clone(), expression);
        }
        Ok(())
    }

    fn templates<'t>(&mut self, sources: impl IntoIterator<Item = &'t Template>) -> Compiled {
        for Template(source) in sources {
            let template = self.library()?.template(source).map_err(|errors| describe(&errors))?;
            self.used.extend(self.tool.steps_named(template.variables()));
            self.templates.insert(source.clone(), template);
        }
        Ok(())
    }

    fn library(&self) -> Result<&'a Library, String> {
        self.engine.library()
    }

    fn take_used(&mut self, above: usize) -> Vec<usize> {
        let mut used = std::mem::take(&mut self.used);
        used.retain(|index| *index < above);
        used.sort_unstable();
        used.dedup();
        used
    }
}
