//! Runs the intents file's tests: one call through the whole engine, with a fixture in place of the upstream.

mod fixture;
mod tape;

use std::sync::Arc;

use serde_json::{Map, Value, json};
use tokio_util::sync::CancellationToken;

pub use self::fixture::{Exchange, File, Fixture};
pub(crate) use self::tape::Tape;
use crate::answer::{Answer, NOTES, WRAPPER};
use crate::cli::Flags;
use crate::engine::{Caller, Consent, Engine, Invocation, Outcome};
use crate::plan::{Json, Plan};
use crate::value;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Test {
    pub tool: String,
    pub arguments: Json,
    /// The claims behind `$caller`.
    pub caller: Option<Json>,
    /// The text of a fixture file.
    pub replies: Option<String>,
    pub result: Option<Json>,
    /// Part of the answer's text.
    pub text: Option<String>,
    /// Part of the prose with which the call must fail.
    pub error: Option<String>,
}

impl Test {
    pub fn of(tool: &str, arguments: &'static str) -> Self {
        Self { tool: tool.into(), arguments: arguments.into(), ..Self::default() }
    }

    pub fn caller(self, claims: &'static str) -> Self {
        Self { caller: Some(claims.into()), ..self }
    }

    pub fn replies(self, fixture: &str) -> Self {
        Self { replies: Some(fixture.into()), ..self }
    }

    pub fn result(self, json: &'static str) -> Self {
        Self { result: Some(json.into()), ..self }
    }

    pub fn text(self, part: &str) -> Self {
        Self { text: Some(part.into()), ..self }
    }

    pub fn error(self, part: &str) -> Self {
        Self { error: Some(part.into()), ..self }
    }

    /// # Panics
    /// If the test fails.
    #[track_caller]
    pub fn assert(&self, plan: Plan) {
        if let Err(why) = self.run(plan) {
            panic!("{why}");
        }
    }

    /// Reads no setting, sends nothing and writes no file. Every confirmation is answered with yes.
    pub fn run(&self, plan: Plan) -> Result<(), String> {
        let fixture = self.replies.as_deref().map(Fixture::parse).transpose();
        let fixture = fixture.map_err(|why| format!("the fixture {why}"))?.unwrap_or_default();
        let scopes = plan.all_tools().find(|tool| tool.name == self.tool).map(|tool| tool.scopes.clone());
        let scopes = scopes.unwrap_or_default();
        let claims = self.caller.as_ref().map(|claims| claims.value().clone());
        let claims = claims.unwrap_or_else(|| if scopes.is_empty() { Value::Null } else { json!({ "sub": "test" }) });
        let mut caller = Caller::local();
        (caller.claims, caller.scopes) = (value::from_json(&claims), scopes);

        let mut options = Flags { allow_writes: true, ..Flags::default() }.engine_options(&plan);
        let base_urls = fixture.base_urls.clone();
        let any_url = |name: &str| name.ends_with("_BASE_URL").then(|| "https://api.invalid".to_owned());
        options.upstream.environment = Arc::new(move |name| base_urls.get(name).cloned().or_else(|| any_url(name)));
        (options.store, options.upstream.state_folder) = (None, None);

        let tape = Arc::new(Tape::replaying(fixture));
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        let outcome = runtime.map_err(|error| error.to_string())?.block_on(async {
            let mut engine = Engine::new(plan, options)?;
            engine.use_tape(tape.clone());
            let invocation = Invocation {
                tool: &self.tool,
                arguments: self.arguments.value().as_object().cloned().unwrap_or_default(),
                caller: &caller,
                consent: Consent::Unavailable,
                cancel: &CancellationToken::new(),
                progress: None,
                trace: None,
            };
            Ok::<_, String>(engine.call(invocation).await)
        })?;
        // A step may be optional, and a failure may be what the test expects. Neither excuses a request with no reply.
        tape.miss().map_or(Ok(()), Err)?;
        match (outcome, &self.error) {
            (Outcome::Answered(answer) | Outcome::Replayed(answer), None) => {
                tape.unsent_write().map_or(Ok(()), |write| Err(format!("the call did not send {write}")))?;
                self.judge(&answer)
            }
            (Outcome::Answered(answer) | Outcome::Replayed(answer), Some(_)) => {
                Err(format!("the call was to fail, and answered:\n{}", answer.text))
            }
            (Outcome::Failed(failure), Some(part)) => holds("error", &failure.prose, part),
            (Outcome::Failed(failure), None) => Err(format!("the call failed:\n{}", failure.prose)),
            (Outcome::Ask { question, .. }, _) => Err(format!("the call stopped to ask: {question}")),
        }
    }

    fn judge(&self, answer: &Answer) -> Result<(), String> {
        if let Some(expected) = self.result.as_ref().map(Json::value) {
            let mut fields = value::to_json(&answer.structured).as_object().cloned().unwrap_or_default();
            fields.shift_remove(NOTES);
            let is_wrapped = fields.len() == 1 && expected.get(WRAPPER).is_none();
            let actual = fields.get(WRAPPER).filter(|_| is_wrapped).cloned().unwrap_or(Value::Object(fields));
            if let Some(difference) = difference("result", expected, &actual) {
                return Err(format!("{difference}\nThe whole result: {actual}"));
            }
        }
        self.text.as_ref().map_or(Ok(()), |part| holds("text", &answer.text, part))
    }
}

fn holds(what: &str, whole: &str, part: &str) -> Result<(), String> {
    if whole.contains(part) { Ok(()) } else { Err(format!("the {what} does not hold {part:?}:\n{whole}")) }
}

/// The first one. TOML has no null, so a field that the test leaves out must be null.
fn difference(path: &str, expected: &Value, actual: &Value) -> Option<String> {
    let in_fields = |expected: &Map<_, _>, actual: &Map<_, _>| {
        expected.keys().chain(actual.keys()).find_map(|name: &String| {
            let [expected, actual] = [expected, actual].map(|fields| fields.get(name).unwrap_or(&Value::Null));
            difference(&format!("{path}.{name}"), expected, actual)
        })
    };
    match (expected, actual) {
        (Value::Object(expected), Value::Object(actual)) => in_fields(expected, actual),
        (Value::Array(expected), Value::Array(actual)) if expected.len() != actual.len() => {
            Some(format!("{path} has {} items, not {}", actual.len(), expected.len()))
        }
        (Value::Array(expected), Value::Array(actual)) => (expected.iter().zip(actual).enumerate())
            .find_map(|(index, (expected, actual))| difference(&format!("{path}[{index}]"), expected, actual)),
        _ if value::from_json(expected) == value::from_json(actual) => None,
        _ => Some(format!("{path} is {actual}, not {expected}")),
    }
}
