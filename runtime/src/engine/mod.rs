//! Runs a Plan's tools. Takes an [`Invocation`], gives an [`Outcome`], and knows nothing of transports.

mod arguments;
mod call;
#[cfg(feature = "catalog")]
mod catalog;
mod checkup;
mod guard;
mod invocation;
mod limit;
mod listing;
mod offer;
mod program;
mod provided;
mod receipt;
mod run;

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use indexmap::IndexMap;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

pub use checkup::{Finding, Health};
pub use invocation::{Caller, Consent, Failure, FailureKind, Invocation, Outcome};
pub use listing::listing;
pub use provided::{Asking, Contents, Prompted};
pub(crate) use run::lock;

use self::limit::Limiter;
use self::offer::no_such;
use self::program::Program;
use self::provided::Provided;
use crate::audit::AuditLog;
use crate::jq::{self, Library};
use crate::ledger::{self, Meter, Store};
use crate::plan::{Access, Plan, Rate, Tool};
use crate::testing::Tape;
use crate::upstream::{self, Upstreams};
use crate::value::{self, Val};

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
    listed: OnceLock<rmcp::model::Tool>,
    limiter: Option<Limiter>,
}

impl Entry {
    fn new(tool: Tool) -> (String, Self) {
        (
            tool.name.clone(),
            Self { limiter: tool.rate.map(Limiter::new), tool, program: OnceLock::new(), listed: OnceLock::new() },
        )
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

    /// Stops reads, lets each write in flight finish and be recorded, and returns when no call is left.
    pub async fn stop(&self) {
        self.stopping.cancel();
        self.calls.close();
        self.calls.wait().await;
        if let Ok(store) = &self.store {
            store.close().await;
        }
    }

    fn library(&self) -> Result<&Library, String> {
        self.library
            .get_or_init(|| Library::new(&self.plan.defs).map_err(|errors| describe(&errors)))
            .as_ref()
            .map_err(Clone::clone)
    }
}

fn describe(errors: &[jq::SourceError]) -> String {
    errors.iter().map(|error| error.message.as_str()).collect::<Vec<_>>().join("; ")
}
