//! Everything between checked arguments and a decoded reply.
//!
//! [`Upstreams::prepare`] encodes a request that holds no credential, and [`Upstreams::send`] adds the credentials,
//! sends it and scrubs the reply. Every error is prose for the agent. This module knows nothing of tools or steps.

mod credentials;
mod identity;
pub mod media;
mod origin;
mod reply;
mod request;
mod scrub;
mod settings;
mod transport;

use std::borrow::Cow;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use url::Url;

use crate::ledger::Meter;
use crate::plan::{Api, Operation, Plan};
use crate::schema::is_secret_name;
use crate::value::Val;
use credentials::Credentials;
pub use identity::Identity;
pub use origin::{is_loopback, is_protected};
pub use reply::{Body, Reply};
pub use request::Request;
pub use scrub::MASK;
pub(crate) use scrub::Masker;
use scrub::Secrets;
pub use settings::{Variable, prefix, read_secret, variables};
pub(crate) use transport::Clients;
use transport::Limits;
pub use transport::{Failure, LANE, MOST_LANES, Sending, install_tls_provider};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);

/// Looks up a variable by name.
pub type Environment = Arc<dyn Fn(&str) -> Option<String> + Send + Sync>;

pub struct Options {
    pub environment: Environment,
    /// Credentials may travel over plain HTTP beyond loopback.
    pub allow_http: bool,
    /// Where a rotated refresh token is kept. With none, it lasts as long as the process.
    pub state_folder: Option<PathBuf>,
}

/// All of a Plan's APIs.
pub struct Upstreams {
    upstreams: Vec<Upstream>,
    shared: Arc<Shared>,
}

/// What the APIs have in common with each other and with their token endpoints.
struct Shared {
    clients: Clients,
    secrets: Secrets,
    allow_http: bool,
    meter: OnceLock<Arc<dyn Meter>>,
}

struct Upstream {
    name: Option<String>,
    base_url_variable: String,
    /// From the variable, which also replaces the operations' own URLs.
    chosen_url: Option<Url>,
    planned_url: Result<Url, &'static str>,
    timeout: Duration,
    has_redactions: bool,
    credentials: Credentials,
    limits: Limits,
}

impl Upstreams {
    /// Reads the settings. Clients and TLS roots load on first use.
    pub fn new(plan: &Plan, options: Options) -> Result<Self, String> {
        let shared = Arc::new(Shared {
            clients: Clients::new(plan),
            secrets: Secrets::default(),
            allow_http: options.allow_http,
            meter: OnceLock::new(),
        });
        let upstreams = plan.apis.iter().map(|api| Upstream::new(plan, api, &options, &shared));
        Ok(Self { upstreams: upstreams.collect::<Result<_, _>>()?, shared })
    }

    /// Makes each API's `rate` hold for all replicas together.
    pub(crate) fn share_limits(&self, meter: Arc<dyn Meter>) {
        self.shared.meter.get_or_init(|| meter);
    }

    /// Masks every secret, short ones too: for errors and logs.
    pub fn scrub(&self, text: &str) -> String {
        self.shared.secrets.scrub(text)
    }

    /// Tells the operator's credentials from others, without revealing them.
    pub fn credentials_mark(&self) -> String {
        self.shared.secrets.mark()
    }

    pub fn base_url(&self, operation: &Operation) -> Result<Url, String> {
        self.upstream(operation)?.base_url(operation).map(Cow::into_owned)
    }

    /// The variable that sets the operation's base URL, and that URL without what might be secret in it.
    pub(crate) fn base_url_setting(&self, operation: &Operation) -> Option<(String, String)> {
        let upstream = self.upstream(operation).ok()?;
        let url = upstream.base_url(operation).ok()?;
        Some((upstream.base_url_variable.clone(), format!("{}{}", url.origin().ascii_serialization(), url.path())))
    }

    /// The variables whose credentials this operation sends or, when it sends none, could send.
    pub fn credential_variables(&self, operation: &Operation) -> Vec<String> {
        self.upstream(operation).map(|upstream| upstream.credentials.variables(operation)).unwrap_or_default()
    }

    /// The variables whose credentials this operation sends.
    pub fn chosen_variables(&self, operation: &Operation) -> Vec<String> {
        let sends = self.upstream(operation).is_ok_and(|upstream| upstream.credentials.first_set(operation).is_some());
        if sends { self.credential_variables(operation) } else { Vec::new() }
    }

    /// Whether the API sees the current caller in this operation, and not the server's own account.
    pub(crate) fn acts_as_caller(&self, operation: &Operation) -> bool {
        self.upstream(operation).is_ok_and(|upstream| upstream.credentials.acts_as_caller(operation))
    }

    /// Fails as [`Self::send`] would for a credential that is missing or unusable, without any request.
    pub fn check_credentials(&self, operation: &Operation) -> Result<(), String> {
        let upstream = self.upstream(operation)?;
        upstream.credentials.choose(operation, &*upstream.base_url(operation)?, self.shared.allow_http).map(drop)
    }

    /// Encodes checked arguments, an object by argument name, and the API's evaluated `headers`.
    /// Equal inputs give equal requests.
    pub fn prepare(
        &self,
        operation: &Operation,
        arguments: &Val,
        headers: &[(String, String)],
    ) -> Result<Request, String> {
        let upstream = self.upstream(operation)?;
        let base_url = upstream.base_url(operation)?;
        request::prepare(operation, &base_url, arguments, headers, &upstream.credentials)
            .map_err(|prose| self.scrub(&prose))
    }

    /// Gives the final reply, whatever its status. Dropping the future cancels the request.
    pub async fn send(
        &self,
        operation: &Operation,
        request: &Request,
        sending: &Sending<'_>,
    ) -> Result<Reply, Failure> {
        let upstream = self.upstream(operation).map_err(Failure::unsent)?;
        transport::send(&self.shared, upstream, operation, request, sending)
            .await
            .map_err(|failure| Failure { prose: self.scrub(&failure.prose), ..failure })
    }

    fn upstream(&self, operation: &Operation) -> Result<&Upstream, String> {
        let upstream = self.upstreams.iter().find(|upstream| upstream.name == operation.api);
        upstream.ok_or_else(|| format!("{} belongs to an API that this server does not have.", operation.id))
    }
}

impl Upstream {
    fn new(plan: &Plan, api: &Api, options: &Options, shared: &Arc<Shared>) -> Result<Self, String> {
        let prefix = settings::api_prefix(plan, api);
        let base_url_variable = settings::base_url_variable(&prefix);
        let chosen_url = settings::read(&options.environment, &base_url_variable)
            .map(|text| origin::parse(&text, None).map_err(|why| format!("{base_url_variable} {why}.")))
            .transpose()?;
        for (name, value) in chosen_url.iter().flat_map(Url::query_pairs) {
            // Google, Azure Functions and signed URLs use these three plain names.
            if is_secret_name(&name) || matches!(&*name, "key" | "code" | "sig") {
                shared.secrets.add_configured(&value);
            }
        }
        Ok(Self {
            name: api.name.clone(),
            base_url_variable,
            chosen_url,
            planned_url: api.base_url.as_ref().map_or(Err("is not known"), |text| origin::parse(text, None)),
            timeout: api.timeout.unwrap_or(DEFAULT_TIMEOUT),
            has_redactions: !api.redact.is_empty(),
            credentials: Credentials::new(&prefix, &api.schemes, options, shared),
            limits: Limits::new(api),
        })
    }

    fn base_url(&self, operation: &Operation) -> Result<Cow<'_, Url>, String> {
        let url = match (&self.chosen_url, &operation.base_url) {
            (Some(url), _) => Ok(Cow::Borrowed(url)),
            (None, Some(text)) => origin::parse(text, None).map(Cow::Owned),
            (None, None) => self.planned_url.as_ref().map(Cow::Borrowed).map_err(|why| *why),
        };
        url.map_err(|why| {
            format!("The API's address {why}. Whoever runs this server must set {}.", self.base_url_variable)
        })
    }
}
