//! Resources and prompts. Each runs as a read tool does, under the same limits, scopes and audit.

mod prompts;
mod resources;

use std::sync::Mutex;

use indexmap::IndexMap;
use serde_json::{Map, Value};
use tokio_util::sync::CancellationToken;

pub use self::prompts::Prompted;
pub use self::resources::Contents;

use self::resources::Readable;
use super::invocation::Context;
use super::program::Program;
use super::receipt::Receipt;
use super::run::{Run, Writer};
use super::{Caller, Consent, Engine, Entry, Failure, FailureKind};
use crate::answer::Draft;
use crate::plan::{PROMPTS, Plan, RESOURCES, Tool};
use crate::schema::portable;
use crate::upstream::Identity;

pub(super) struct Provided {
    resources: Vec<Readable>,
    prompts: IndexMap<String, Entry>,
}

/// Who asks for a resource or a prompt.
#[derive(Clone, Copy)]
pub struct Asking<'a> {
    pub caller: &'a Caller,
    pub cancel: &'a CancellationToken,
    pub trace: Option<&'a (dyn Fn(&str) + Sync)>,
}

impl Provided {
    /// Takes them out of the Plan. When `only` has names, the others are dropped.
    pub fn take(plan: &mut Plan, only: &[String]) -> Result<Self, String> {
        let is_kept = |tool: &Tool| only.is_empty() || only.contains(&tool.name);
        let resources = plan.resources.drain(..).filter(|resource| is_kept(&resource.read));
        Ok(Self {
            resources: resources.map(Readable::new).collect::<Result<_, _>>()?,
            prompts: plan.prompts.drain(..).filter(is_kept).map(Entry::new).collect(),
        })
    }

    pub fn tools(&self) -> impl Iterator<Item = &Tool> {
        self.resources.iter().map(|resource| &resource.read).chain(self.prompts.values()).map(|entry| &entry.tool)
    }

    pub fn has(&self, name: &str) -> bool {
        self.tools().any(|tool| tool.name == name)
    }
}

impl Engine {
    pub fn has_resources(&self) -> bool {
        !self.provided.resources.is_empty()
    }

    pub fn has_prompts(&self) -> bool {
        !self.provided.prompts.is_empty()
    }

    /// The tools behind them.
    pub fn provided_tools(&self) -> impl Iterator<Item = &Tool> {
        self.provided.tools()
    }

    /// Runs one entry and audits it. `finish` turns the uncut result into the answer, and gives its size in bytes.
    async fn provide<T>(
        &self,
        method: &'static str,
        entry: Result<&Entry, (&str, Failure)>,
        given: Map<String, Value>,
        Asking { caller, cancel, trace }: Asking<'_>,
        finish: impl FnOnce(Draft, Vec<String>) -> Result<(T, usize), Failure>,
    ) -> Result<T, Failure> {
        let (time, consent) = (jiff::Timestamp::now(), Consent::Unavailable);
        let context = Context { caller, consent, cancel, progress: None, trace, time, statuses: Mutex::default() };
        let name = entry.as_ref().map_or_else(|(kind, _)| *kind, |entry| &entry.tool.name);
        let mut receipt = Receipt::open(self, method, || Some(name));
        Identity::scope(caller.identity.clone(), async {
            let Receipt { span, arguments, .. } = &mut receipt;
            *arguments = Value::Object(Map::new());
            let drafted = match entry {
                Ok(entry) => span.around(Box::pin(self.draft(entry, given, &context, arguments))).await,
                Err((_, failure)) => Err(failure),
            };
            let provided = drafted.and_then(|(draft, embeds)| finish(draft, embeds));
            let provided = provided.map_err(|failure| self.scrubbed(failure));
            let (outcome, size) =
                provided.as_ref().map_or_else(|it| (it.kind.label(), it.prose.len()), |(_, size)| ("ok", *size));
            receipt.close(self, name, &context, outcome, size);
            provided.map(|(value, _)| value)
        })
        .await
    }

    async fn draft(
        &self,
        entry: &Entry,
        given: Map<String, Value>,
        context: &Context<'_>,
        logged: &mut Value,
    ) -> Result<(Draft, Vec<String>), Failure> {
        let given = typed(self.program(entry)?, given);
        let (program, arguments) = self.admit(entry, given, context, logged, self.limiter.as_ref()).await?;
        let run = Run::new(self, &entry.tool, program, context, arguments.values, context.time.as_microsecond());
        match run.content().await {
            Ok(content) => Ok(content),
            Err(stop) => {
                let is_gone = stop.is_not_found();
                let failure = run.explain(stop, &Writer::default()).await;
                Err(if is_gone { Failure { kind: FailureKind::NotFound, ..failure } } else { failure })
            }
        }
    }

    /// Each argument's portable schema.
    fn arguments_of(&self, tool: &Tool) -> Map<String, Value> {
        match portable(tool.input.value(), self.plan.definitions.value()).remove("properties") {
            Some(Value::Object(properties)) => properties,
            _ => Map::new(),
        }
    }

    /// The values that an argument's schema lists and that begin with `typed`, in either case.
    fn complete(&self, tool: &Tool, argument: &str, typed: &str) -> Vec<String> {
        let arguments = self.arguments_of(tool);
        let listed = arguments.get(argument).and_then(|schema| schema["enum"].as_array()).into_iter().flatten();
        let fits = |value: &&str| value.to_lowercase().starts_with(&typed.to_lowercase());
        listed.filter_map(Value::as_str).filter(fits).map(str::to_owned).collect()
    }
}

/// A URI and a prompt's arguments hold only strings. Where the schema wants something else, the string is read as JSON.
fn typed(program: &Program, given: Map<String, Value>) -> Value {
    let refused = |arguments: &Value| -> Vec<String> {
        let faults = program.validator.check(&mut arguments.clone()).err().unwrap_or_default();
        faults.into_iter().filter_map(|fault| fault.argument).collect()
    };
    let mut given = Value::Object(given);
    for name in refused(&given) {
        if let Some(parsed) = given[&name].as_str().and_then(|text| text.parse::<Value>().ok())
            && !parsed.is_string()
        {
            given[&name] = parsed;
        }
    }
    given
}

/// The name that clients see.
fn short_name(tool: &Tool) -> &str {
    [RESOURCES, PROMPTS].iter().find_map(|prefix| tool.name.strip_prefix(prefix)).unwrap_or(&tool.name)
}

fn description(tool: &Tool) -> Option<String> {
    Some(tool.description.clone()).filter(|description| !description.is_empty())
}
