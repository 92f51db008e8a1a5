use std::time::Duration;

use super::{jq, rate, strings, template};
use crate::handler::{Code, Context, Error};
use crate::plan::{Access, Action, Argument, Call, Confirm, Handler, Step, Tool};

impl Tool {
    pub fn read(name: &str) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    pub fn write(name: &str) -> Self {
        Self { access: Access::Write, ..Self::read(name) }
    }

    pub fn title(self, title: &str) -> Self {
        Self { title: Some(title.into()), ..self }
    }

    pub fn description(self, description: &str) -> Self {
        Self { description: description.into(), ..self }
    }

    pub fn tags(self, tags: &[&str]) -> Self {
        Self { tags: strings(tags), ..self }
    }

    pub fn destructive(self) -> Self {
        Self { destructive: true, ..self }
    }

    pub fn confirm(self, question: &str) -> Self {
        Self { confirm: Confirm::Ask(template(question)), ..self }
    }

    pub fn never_confirm(self) -> Self {
        Self { confirm: Confirm::Never, ..self }
    }

    pub fn input(self, schema: &'static str) -> Self {
        Self { input: schema.into(), ..self }
    }

    /// Takes the very arguments of the operation that the first step calls.
    pub fn input_of_operation(mut self) -> Self {
        if let Some(call) = self.steps.first().and_then(Step::as_call) {
            self.input = call.operation.input.clone();
        }
        self
    }

    pub fn output(self, schema: &'static str) -> Self {
        Self { output: Some(schema.into()), ..self }
    }

    pub fn argument(mut self, argument: Argument) -> Self {
        self.arguments.push(argument);
        self
    }

    pub fn step(mut self, name: &str, action: impl Into<Action>) -> Self {
        self.steps.push(Step { name: name.into(), when: None, action: action.into() });
        self
    }

    pub fn step_when(mut self, name: &str, condition: &str, action: impl Into<Action>) -> Self {
        self.steps.push(Step { name: name.into(), when: Some(jq(condition)), action: action.into() });
        self
    }

    /// A call that the handler may make.
    pub fn uses(self, name: &str, call: Call) -> Self {
        self.step(name, call)
    }

    pub fn handler<Args, Api, Output, Running>(self, run: fn(Args, Api) -> Running) -> Self
    where
        Args: serde::de::DeserializeOwned + 'static,
        Api: From<Context> + 'static,
        Output: serde::Serialize + schemars::JsonSchema,
        Running: Future<Output = Result<Output, Error>> + Send + 'static,
    {
        Self { handler: Some(Handler { code: Some(Code::new(run)) }), ..self }
    }

    pub fn result(self, expression: &str) -> Self {
        Self { result: Some(jq(expression)), ..self }
    }

    pub fn text(self, prose: &str) -> Self {
        Self { text: Some(template(prose)), ..self }
    }

    pub fn empty(self, prose: &str) -> Self {
        Self { empty: Some(template(prose)), ..self }
    }

    pub fn embed(mut self, uri: &str) -> Self {
        self.embeds.push(template(uri));
        self
    }

    pub fn error(mut self, status: &str, prose: &str) -> Self {
        self.errors.push((status.into(), template(prose)));
        self
    }

    pub fn untrusted(self) -> Self {
        Self { untrusted: true, ..self }
    }

    pub fn scopes(self, scopes: &[&str]) -> Self {
        Self { scopes: strings(scopes), ..self }
    }

    pub fn rate(self, calls: u32, per: Duration) -> Self {
        Self { rate: rate(calls, per), ..self }
    }

    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout: Some(timeout), ..self }
    }

    pub fn max_tokens(self, max_tokens: usize) -> Self {
        Self { max_tokens: Some(max_tokens), ..self }
    }
}

impl Argument {
    pub fn named(name: &str) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    pub fn defaults_to(self, json: &'static str) -> Self {
        Self { default: Some(json.into()), ..self }
    }

    pub fn invalid(self, prose: &str) -> Self {
        Self { invalid: Some(template(prose)), ..self }
    }

    pub fn sensitive(self) -> Self {
        Self { sensitive: true, ..self }
    }
}
