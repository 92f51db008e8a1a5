//! Runs a Plan's tools. Takes an [`Invocation`], gives an [`Outcome`], and knows nothing of transports.

mod arguments;
#[cfg(feature = "catalog")]
mod catalog;
mod guard;
mod invocation;
mod limit;
mod listing;
mod program;
mod run;

use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Instant;

use indexmap::IndexMap;
use serde_json::Value;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

pub use invocation::{Caller, Consent, Failure, FailureKind, Invocation, Outcome};
pub use listing::listing;

use self::invocation::Context;
use self::limit::Limiter;
use self::program::Program;
use crate::audit::{self, AuditLog};
use crate::jq::{self, Library};
use crate::ledger::{self, Store};
use crate::plan::{Access, Plan, Rate, Tool};
use crate::upstream::{self, Upstreams};
use crate::value::{self, Val};
use crate::{answer, suggest};

pub struct Options {
    pub allow_writes: bool,
    /// When not empty, the only tools offered.
    pub tools: Vec<String>,
    /// Whether tools that ask first take a `confirm_token`.
    pub confirm_by_token: bool,
    /// Per caller.
    pub rate: Option<Rate>,
    pub store: Option<String>,
    pub audit_log: Option<PathBuf>,
    pub upstream: upstream::Options,
}

pub struct Engine {
    /// Its tools have moved to `tools` and `catalog`.
    plan: Plan,
    tools: IndexMap<String, Entry>,
    #[cfg(feature = "catalog")]
    catalog: catalog::Catalog,
    allow_writes: bool,
    confirm_by_token: bool,
    vars: Val,
    library: OnceLock<Result<Library, String>>,
    upstreams: Upstreams,
    store: Result<Arc<dyn Store>, String>,
    limiter: Option<Limiter>,
    audit: AuditLog,
    stopping: CancellationToken,
    calls: TaskTracker,
}

/// A tool, compiled when it is first called.
struct Entry {
    tool: Tool,
    program: OnceLock<Result<Program, String>>,
    limiter: Option<Limiter>,
}

impl Entry {
    fn new(tool: Tool) -> (String, Self) {
        (tool.name.clone(), Self { limiter: tool.rate.map(Limiter::new), tool, program: OnceLock::new() })
    }
}

impl Engine {
    /// The error names the setting that is wrong.
    pub fn new(mut plan: Plan, options: Options) -> Result<Self, String> {
        let upstreams = Upstreams::new(&plan, options.upstream)?;
        let fronts = listing::catalog_tools(&plan);
        let mut tools: IndexMap<_, _> = plan.tools.drain(..).chain(fronts).map(Entry::new).collect();
        if let Some(unknown) = options.tools.iter().find(|name| !tools.contains_key(*name)) {
            return Err(format!("--tools: {}", no_such("tool", unknown, tools.keys().map(String::as_str))));
        }
        tools.retain(|name, _| options.tools.is_empty() || options.tools.contains(name));

        let store = match &options.store {
            Some(location) => ledger::open(location),
            None => Err("there is no state folder for the write ledger; set --store".into()),
        };
        let writes = options.allow_writes && tools.values().any(|entry| entry.tool.access == Access::Write);
        if let (true, Some(_), Err(error)) = (writes, &options.store, &store) {
            return Err(error.clone());
        }
        Ok(Self {
            #[cfg(feature = "catalog")]
            catalog: catalog::Catalog::new(std::mem::take(&mut plan.catalog)),
            tools,
            allow_writes: options.allow_writes,
            confirm_by_token: options.confirm_by_token,
            vars: value::from_json(plan.vars.value()),
            library: OnceLock::new(),
            upstreams,
            store,
            limiter: options.rate.map(Limiter::new),
            audit: AuditLog::open(options.audit_log.as_deref())?,
            stopping: CancellationToken::new(),
            calls: TaskTracker::new(),
            plan,
        })
    }

    /// The Plan, less its tools.
    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    /// The tools that this caller is offered, as in `tools/list`.
    pub fn list(&self, caller: &Caller) -> Vec<rmcp::model::Tool> {
        let describe = |tool| listing::describe(tool, self.plan.definitions.value(), self.confirm_by_token);
        self.offered(caller).map(describe).collect()
    }

    /// Runs one call and audits it. To cancel, use the invocation's token: dropping the future could lose a write's outcome.
    pub async fn call(&self, invocation: Invocation<'_>) -> Outcome {
        let _in_flight = self.calls.token();
        let (started, time) = (Instant::now(), jiff::Timestamp::now());
        let Invocation { tool, arguments, caller, consent, cancel, progress, trace } = invocation;
        let context = Context { caller, consent, cancel, progress, trace, time, statuses: Mutex::default() };

        let mut logged = Value::Null;
        let outcome = self.dispatch(tool, arguments.into(), &context, &mut logged).await;
        let outcome = outcome.unwrap_or_else(|failure| {
            Outcome::Failed(Failure { prose: self.upstreams.scrub(&failure.prose), ..failure })
        });
        let tool = self.upstreams.scrub(tool);
        let entry = audit::Entry {
            time,
            call_id: &format!("{:016x}", fastrand::u64(..)),
            caller: &caller.name,
            tool: &answer::shorten(&tool, 128),
            arguments: logged,
            outcome: outcome.label(),
            statuses: &run::lock(&context.statuses).clone(),
            duration: started.elapsed(),
            result_bytes: outcome.size(),
        };
        self.audit.record(entry, |text| self.upstreams.scrub(text));
        outcome
    }

    /// Stops reads, lets each write in flight finish and be recorded, and returns when no call is left.
    pub async fn stop(&self) {
        self.stopping.cancel();
        self.calls.close();
        self.calls.wait().await;
    }

    async fn dispatch(
        &self,
        name: &str,
        arguments: Value,
        context: &Context<'_>,
        logged: &mut Value,
    ) -> Result<Outcome, Failure> {
        let Some(entry) = self.tools.get(name).filter(|entry| self.is_offered(&entry.tool, context.caller)) else {
            *logged = arguments::names_only(&arguments);
            return Err(Failure::new(FailureKind::UnknownTool, self.why_unknown(name, context.caller)));
        };
        #[cfg(feature = "catalog")]
        if self.catalog.is_front(&entry.tool) {
            return self.call_catalog(entry, arguments, context, logged).await;
        }
        let (program, arguments) = self.admit(entry, arguments, context, logged, self.limiter.as_ref())?;
        self.execute(&entry.tool, program, arguments, None, context).await
    }

    /// Everything that is checked before any request: the arguments and the limits.
    fn admit<'e>(
        &'e self,
        entry: &'e Entry,
        arguments: Value,
        context: &Context,
        logged: &mut Value,
        limiter: Option<&Limiter>,
    ) -> Result<(&'e Program, arguments::Arguments), Failure> {
        let Entry { tool, program, .. } = entry;
        let program = program.get_or_init(|| Program::compile(self, tool)).as_ref();
        let program = program.map_err(|reason| Failure::failed(format!("{} cannot be used: {reason}", tool.name)))?;
        *logged = arguments::for_log(tool, program, &arguments);
        limiter.map_or(Ok(()), |limiter| limiter.admit(context.caller, "this server"))?;
        let arguments = self.check_arguments(tool, program, arguments, context)?;
        entry.limiter.as_ref().map_or(Ok(()), |limiter| limiter.admit(context.caller, &tool.name))?;
        context.caller.require_scopes(tool)?;
        Ok((program, arguments))
    }

    fn offered<'e>(&'e self, caller: &'e Caller) -> impl Iterator<Item = &'e Tool> {
        self.tools.values().map(|entry| &entry.tool).filter(|tool| self.is_offered(tool, caller))
    }

    fn is_offered(&self, tool: &Tool, caller: &Caller) -> bool {
        (tool.access == Access::Read || self.allow_writes) && (tool.scopes.is_empty() || caller.is_verified())
    }

    fn why_unknown(&self, name: &str, caller: &Caller) -> String {
        match self.tools.get(name) {
            None => no_such("tool", name, self.offered(caller).map(|tool| tool.name.as_str())),
            Some(entry) if entry.tool.access == Access::Write && !self.allow_writes => {
                format!("The tool `{name}` is not offered: it writes, and the server runs without --allow-writes.")
            }
            Some(_) => format!("The tool `{name}` is not offered: it needs a caller with a verified OAuth token."),
        }
    }

    fn library(&self) -> Result<&Library, String> {
        self.library
            .get_or_init(|| Library::new(&self.plan.defs).map_err(|errors| describe(&errors)))
            .as_ref()
            .map_err(Clone::clone)
    }
}

fn no_such<'n>(kind: &str, name: &str, names: impl IntoIterator<Item = &'n str>) -> String {
    let name = answer::shorten(name, 128);
    let hint = suggest::nearest(&name, names).map(|nearest| format!(" Did you mean `{nearest}`?"));
    format!("There is no {kind} named `{name}`.{}", hint.unwrap_or_default())
}

fn describe(errors: &[jq::SourceError]) -> String {
    errors.iter().map(|error| error.message.as_str()).collect::<Vec<_>>().join("; ")
}
