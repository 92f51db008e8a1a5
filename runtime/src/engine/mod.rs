//! Runs a Plan's tools. Takes an [`Invocation`], gives an [`Outcome`], and knows nothing of transports.

mod arguments;
#[cfg(feature = "catalog")]
mod catalog;
mod checkup;
mod guard;
mod invocation;
mod limit;
mod listing;
mod program;
mod provided;
mod run;

use std::path::PathBuf;
use std::pin::pin;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

use indexmap::IndexMap;
use serde_json::Value;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

pub use checkup::{Finding, Health};
pub use invocation::{Caller, Consent, Failure, FailureKind, Invocation, Outcome};
pub use listing::listing;
pub use provided::{Asking, Contents, Prompted};
pub(crate) use run::lock;

use self::invocation::Context;
use self::limit::Limiter;
use self::program::Program;
use self::provided::Provided;
use crate::audit::{self, AuditLog};
use crate::jq::{self, Library};
use crate::ledger::{self, Meter, Store};
use crate::plan::{Access, Plan, Rate, Tool};
use crate::telemetry::Span;
use crate::testing::Tape;
use crate::upstream::{self, Identity, Upstreams};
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
    provided: Provided,
    allow_writes: bool,
    confirm_by_token: bool,
    vars: Val,
    library: OnceLock<Result<Library, String>>,
    upstreams: Upstreams,
    store: Result<Arc<dyn Store>, String>,
    limiter: Option<Limiter>,
    /// Counts the calls of all replicas.
    meter: Option<Arc<dyn Meter>>,
    audit: AuditLog,
    tape: Option<Arc<Tape>>,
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
        let provided = Provided::take(&mut plan, &options.tools)?;
        if let Some(unknown) = options.tools.iter().find(|name| !tools.contains_key(*name) && !provided.has(name)) {
            return Err(format!("--tools: {}", no_such("tool", unknown, tools.keys().map(String::as_str))));
        }
        tools.retain(|name, _| options.tools.is_empty() || options.tools.contains(name));

        let store = match &options.store {
            Some(location) => ledger::open(location, &plan.name),
            None => Err("there is no state folder for the write ledger; set --store".into()),
        };
        let writes = options.allow_writes && tools.values().any(|entry| entry.tool.access == Access::Write);
        if let (Some(location), Err(error)) = (&options.store, &store)
            && (writes || ledger::is_url(location))
        {
            return Err(error.clone());
        }
        let meter = store.clone().ok().and_then(Store::meter);
        meter.iter().for_each(|meter| upstreams.share_limits(meter.clone()));
        Ok(Self {
            #[cfg(feature = "catalog")]
            catalog: catalog::Catalog::new(std::mem::take(&mut plan.catalog)),
            tools,
            provided,
            allow_writes: options.allow_writes,
            confirm_by_token: options.confirm_by_token,
            vars: value::from_json(plan.vars.value()),
            library: OnceLock::new(),
            upstreams,
            store,
            limiter: options.rate.map(Limiter::new),
            meter,
            audit: AuditLog::open(options.audit_log.as_deref())?,
            tape: None,
            stopping: CancellationToken::new(),
            calls: TaskTracker::new(),
            plan,
        })
    }

    /// Sends each request through a tape. One that replays also keeps the call out of the ledger and the audit log.
    pub(crate) fn use_tape(&mut self, tape: Arc<Tape>) {
        if tape.is_replaying {
            self.store = Ok(Arc::new(ledger::memory::Memory::default()));
            self.audit = AuditLog::Off;
        }
        self.tape = Some(tape);
    }

    fn is_replaying(&self) -> bool {
        self.tape.as_ref().is_some_and(|tape| tape.is_replaying)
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

    /// The tools that the flags allow, to whichever caller.
    pub fn enabled_tools(&self) -> impl Iterator<Item = &Tool> {
        self.tools.values().map(|entry| &entry.tool).filter(|tool| self.is_enabled(tool))
    }

    pub fn enabled_tool(&self, name: &str) -> Option<&Tool> {
        self.tools.get(name).map(|entry| &entry.tool).filter(|tool| self.is_enabled(tool))
    }

    /// Tries the store, if the server would use it. `Ok` may hold a warning about the store's own settings.
    pub async fn check_store(&self) -> Result<Option<String>, String> {
        let writes = self.enabled_tools().any(|tool| tool.access == Access::Write);
        if !writes && self.meter.is_none() {
            return Ok(None);
        }
        let store = self.store.as_ref()?;
        store.append(&ledger::random_id(), 0, vec!["null".into()], Duration::from_secs(1)).await?;
        Ok(store.warning().await.filter(|_| writes))
    }

    /// Runs one call and audits it. To cancel, use the invocation's token: dropping the future could lose a write's outcome.
    pub fn call(&self, invocation: Invocation<'_>) -> impl Future<Output = Outcome> {
        Identity::scope(invocation.caller.identity.clone(), self.call_and_audit(invocation))
    }

    /// Audits a request that the transport turned away.
    pub fn audit_refusal(&self, caller: Option<&Caller>, tool: &str, arguments: &Value, outcome: &'static str) {
        crate::telemetry::count_refusal(outcome);
        Identity::sync_scope(caller.and_then(|caller| caller.identity.clone()), || {
            let tool = self.upstreams.scrub(tool);
            let entry = audit::Entry {
                time: jiff::Timestamp::now(),
                call_id: &call_id(),
                caller: caller.map_or("unknown", |caller| &caller.name),
                tool: &answer::shorten(&tool, 128),
                arguments: arguments::names_only(arguments),
                outcome,
                statuses: &[],
                duration: Duration::ZERO,
                result_bytes: 0,
            };
            self.audit.record(entry, |text| self.upstreams.scrub(text));
        });
    }

    async fn call_and_audit(&self, invocation: Invocation<'_>) -> Outcome {
        let _in_flight = self.calls.token();
        let (started, time) = (Instant::now(), self.tape.as_ref().map_or_else(jiff::Timestamp::now, |tape| tape.now));
        let Invocation { tool, arguments, caller, consent, cancel, progress, trace } = invocation;
        let context = Context { caller, consent, cancel, progress, trace, time, statuses: Mutex::default() };

        let mut logged = Value::Null;
        let call_id = call_id();
        // Any other name is the caller's own text.
        let span = Span::of_call("tools/call", || self.tools.contains_key(tool).then_some(tool), &call_id);
        let outcome = span.around(pin!(self.dispatch(tool, arguments.into(), &context, &mut logged))).await;
        let outcome = outcome.unwrap_or_else(|failure| {
            Outcome::Failed(Failure { prose: self.upstreams.scrub(&failure.prose), ..failure })
        });
        span.end_call(outcome.label());
        self.record(tool, logged, (outcome.label(), outcome.size()), &context, (&call_id, started));
        outcome
    }

    fn record(
        &self,
        tool: &str,
        logged: Value,
        ended: (&'static str, usize),
        context: &Context,
        call: (&str, Instant),
    ) {
        let ((outcome, result_bytes), (call_id, started)) = (ended, call);
        let tool = self.upstreams.scrub(tool);
        let entry = audit::Entry {
            time: context.time,
            call_id,
            caller: &context.caller.name,
            tool: &answer::shorten(&tool, 128),
            arguments: logged,
            outcome,
            statuses: &run::lock(&context.statuses).clone(),
            duration: started.elapsed(),
            result_bytes,
        };
        self.audit.record(entry, |text| self.upstreams.scrub(text));
    }

    /// Stops reads, lets each write in flight finish and be recorded, and returns when no call is left.
    pub async fn stop(&self) {
        self.stopping.cancel();
        self.calls.close();
        self.calls.wait().await;
        if let Ok(store) = &self.store {
            store.close().await;
        }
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
        let (program, arguments) = self.admit(entry, arguments, context, logged, self.limiter.as_ref()).await?;
        self.execute(&entry.tool, program, arguments, None, context).await
    }

    /// Everything that is checked before any request: the arguments and the limits.
    async fn admit<'e>(
        &'e self,
        entry: &'e Entry,
        arguments: Value,
        context: &Context<'_>,
        logged: &mut Value,
        limiter: Option<&Limiter>,
    ) -> Result<(&'e Program, arguments::Arguments), Failure> {
        let (tool, program) = (&entry.tool, self.program(entry)?);
        *logged = arguments::for_log(tool, program, &arguments);
        if let Some(limiter) = limiter {
            limiter.admit(context.caller, "this server", self.meter.as_deref()).await?;
        }
        let arguments = self.check_arguments(tool, program, arguments, context)?;
        if let Some(limiter) = &entry.limiter {
            limiter.admit(context.caller, &tool.name, self.meter.as_deref()).await?;
        }
        context.caller.require_scopes(tool)?;
        Ok((program, arguments))
    }

    fn program<'e>(&self, Entry { tool, program, .. }: &'e Entry) -> Result<&'e Program, Failure> {
        let program = program.get_or_init(|| Program::compile(self, tool)).as_ref();
        program.map_err(|reason| Failure::failed(format!("{} cannot be used: {reason}", tool.name)))
    }

    fn offered<'e>(&'e self, caller: &'e Caller) -> impl Iterator<Item = &'e Tool> {
        self.tools.values().map(|entry| &entry.tool).filter(|tool| self.is_offered(tool, caller))
    }

    fn is_enabled(&self, tool: &Tool) -> bool {
        tool.access == Access::Read || self.allow_writes
    }

    fn is_offered(&self, tool: &Tool, caller: &Caller) -> bool {
        self.is_enabled(tool) && (tool.scopes.is_empty() || caller.is_verified())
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

fn call_id() -> String {
    format!("{:016x}", fastrand::u64(..))
}

fn no_such<'n>(kind: &str, name: &str, names: impl IntoIterator<Item = &'n str>) -> String {
    let name = answer::shorten(name, 128);
    let hint = suggest::nearest(&name, names).map(|nearest| format!(" Did you mean `{nearest}`?"));
    format!("There is no {kind} named `{name}`.{}", hint.unwrap_or_default())
}

fn describe(errors: &[jq::SourceError]) -> String {
    errors.iter().map(|error| error.message.as_str()).collect::<Vec<_>>().join("; ")
}
