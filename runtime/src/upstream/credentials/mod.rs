//! One API's credentials: which are set, which an operation uses, and where they come from.

mod oauth;
mod proof;
mod token_file;

use std::borrow::Cow;
use std::sync::Arc;

use secrecy::ExposeSecret;
use url::Url;

use super::settings::{CLIENT_ID, CLIENT_SECRET, REFRESH_TOKEN, SchemeSettings};
use super::{Identity, Options, Shared, origin};
use crate::plan::{Grant, Location, Operation, Scheme, SchemeKind};
pub(super) use oauth::TokenCache;
use oauth::Tokens;
pub(super) use proof::{Proof, attach, retain_pairs, secrets_in};

pub(super) struct Credentials(Vec<Credential>);

pub(super) struct Credential {
    scheme: Scheme,
    variable: String,
    /// The operator's.
    source: Source,
    /// With token exchange, what a verified caller gets in its place.
    exchange: Option<Source>,
}

#[derive(Clone)]
enum Source {
    Unset,
    /// Set, but wrongly. This fails the calls that need it and leaves the server's other tools working.
    Unusable(String),
    Fixed(Arc<Proof>),
    Fetched(Arc<Tokens>),
}

impl Credentials {
    pub fn new(prefix: &str, schemes: &[Scheme], options: &Options, shared: &Arc<Shared>) -> Self {
        let credential = |scheme: &Scheme| {
            let settings = SchemeSettings::new(&options.environment, prefix, scheme);
            // This comes first so that the client's secrets are scrubbed even when a ready token wins.
            let fetched = Source::fetched(scheme, &settings, options, shared);
            let ready = Source::ready(scheme, &settings, shared).unwrap_or_else(|why| Some(Source::Unusable(why)));
            let (source, exchange) = match &scheme.kind {
                SchemeKind::OAuth2(oauth) if oauth.grant == Grant::TokenExchange => {
                    (ready.unwrap_or(Source::Unset), Some(fetched))
                }
                _ => (ready.unwrap_or(fetched), None),
            };
            Credential { scheme: scheme.clone(), variable: settings.stem, source, exchange }
        };
        Self(schemes.iter().map(credential).collect())
    }

    /// The credentials to send to `url`: none when the operation needs none.
    pub fn choose(&self, operation: &Operation, url: &Url, allow_http: bool) -> Result<Vec<&Credential>, String> {
        let Some(chosen) = self.first_set(operation) else {
            let is_optional = operation.security.is_empty() || operation.security.iter().any(Vec::is_empty);
            return if is_optional { Ok(Vec::new()) } else { Err(self.missing(operation)) };
        };
        for credential in &chosen {
            if let Source::Unusable(why) = &*credential.source() {
                let owner = credential.callers_header().map_or("Whoever runs this server", |_| "The user");
                return Err(format!("A credential cannot be used: {why}. {owner} must correct it."));
            }
        }
        origin::check_may_carry_credentials(url, allow_http)?;
        Ok(chosen)
    }

    pub fn variables(&self, operation: &Operation) -> Vec<String> {
        let is_offered =
            |credential: &&Credential| self.alternatives(operation).any(|it| it.contains(&credential.scheme.name));
        let credentials = self.first_set(operation).unwrap_or_else(|| self.0.iter().filter(is_offered).collect());
        let variables = credentials.into_iter().flat_map(|credential| match &*credential.source() {
            Source::Fetched(tokens) => tokens.variables.clone(),
            _ => vec![credential.callers_header().unwrap_or_else(|| credential.variable.clone())],
        });
        variables.collect()
    }

    /// Whether a credential goes by this name in a query or among cookies.
    pub fn occupies(&self, location: Location, wanted: &str) -> bool {
        self.0.iter().any(|credential| match (&credential.scheme.kind, location) {
            (SchemeKind::Query { name }, Location::Query) | (SchemeKind::Cookie { name }, Location::Cookie) => {
                name == wanted
            }
            _ => false,
        })
    }

    /// The empty alternative is passed over wherever it stands: whoever set a credential wants it used.
    pub fn first_set(&self, operation: &Operation) -> Option<Vec<&Credential>> {
        let mut alternatives = self.alternatives(operation).filter(|names| !names.is_empty());
        alternatives.find_map(|names| names.iter().map(|name| self.named(name).filter(|it| it.is_set())).collect())
    }

    /// Whether the operation takes a credential of the current caller's own.
    pub fn acts_as_caller(&self, operation: &Operation) -> bool {
        operation.security.iter().any(|names| self.has_callers(names))
    }

    /// Where a caller can act as themselves they must: another alternative would lend them the operator's rights.
    fn alternatives<'o>(&'o self, operation: &'o Operation) -> impl Iterator<Item = &'o Vec<String>> {
        let acts_as_caller = self.acts_as_caller(operation);
        operation.security.iter().filter(move |names| !acts_as_caller || self.has_callers(names))
    }

    fn has_callers(&self, names: &[String]) -> bool {
        names.iter().filter_map(|name| self.named(name)).any(|credential| credential.callers_source().is_some())
    }

    fn named(&self, name: &str) -> Option<&Credential> {
        self.0.iter().find(|credential| credential.scheme.name == name)
    }

    fn missing(&self, operation: &Operation) -> String {
        let offered = self.alternatives(operation).flatten().filter_map(|name| self.named(name));
        if let Some(header) = offered.filter(|it| !it.is_set()).find_map(Credential::callers_header) {
            return format!("A credential is missing. The user must put their own in {header}.");
        }
        let unset = |name: &String| match self.named(name) {
            Some(credential) => (!credential.is_set()).then(|| credential.what_to_set()),
            None => Some(format!("the scheme `{name}` under [api.auth]")),
        };
        let alternatives = self.alternatives(operation).map(|names| names.iter().filter_map(unset).collect::<Vec<_>>());
        format!(
            "A credential is missing. Whoever runs this server must set {}, and restart it.",
            alternatives.map(|names| names.join(" and ")).collect::<Vec<_>>().join(", or ")
        )
    }
}

impl Credential {
    /// What to send now. A proof that is among the `rejected` is renewed if it can be.
    pub async fn proof(&self, base_url: &Url, rejected: &[Arc<Proof>]) -> Result<Arc<Proof>, String> {
        match &*self.source() {
            Source::Fixed(proof) => Ok(Arc::clone(proof)),
            Source::Fetched(tokens) => tokens.current(base_url, rejected).await,
            Source::Unset | Source::Unusable(_) => Err(format!("{} is not usable.", self.variable)),
        }
    }

    pub fn is_renewable(&self) -> bool {
        matches!(*self.source(), Source::Fetched(_))
    }

    /// For the current caller, who never falls back on the operator's credential: that would lend them its rights.
    fn source(&self) -> Cow<'_, Source> {
        self.callers_source().unwrap_or(Cow::Borrowed(&self.source))
    }

    fn callers_source(&self) -> Option<Cow<'_, Source>> {
        match (&self.scheme.from_header, &self.exchange) {
            (Some(header), _) => Some(Cow::Owned(Identity::current()?.keys.get(header).map_or(Source::Unset, |key| {
                let proof = Proof::new(&self.scheme.kind, key.expose_secret()).map(Arc::new);
                proof.map_or_else(|why| Source::Unusable(format!("the {header} header {why}")), Source::Fixed)
            }))),
            (None, Some(exchange)) => Identity::current()?.is_verified.then_some(Cow::Borrowed(exchange)),
            (None, None) => None,
        }
    }

    /// Where the current caller, and not the operator, gives this credential.
    fn callers_header(&self) -> Option<String> {
        Identity::current().and(self.scheme.from_header.as_ref()).map(|name| format!("the MCP client's {name} header"))
    }

    fn is_set(&self) -> bool {
        !matches!(*self.source(), Source::Unset)
    }

    fn what_to_set(&self) -> String {
        let variable = &self.variable;
        match &self.scheme.kind {
            _ if self.exchange.is_some() => match Identity::current().is_some_and(|caller| caller.is_verified) {
                true => format!("{variable}{CLIENT_ID} and {variable}{CLIENT_SECRET}"),
                false => format!("{variable} (or --http and --issuer, to act as each caller)"),
            },
            SchemeKind::OAuth2(oauth) if oauth.token_url.is_some() => {
                let second = if oauth.grant == Grant::RefreshToken { REFRESH_TOKEN } else { CLIENT_SECRET };
                format!("{variable} (or {variable}{CLIENT_ID} and {variable}{second})")
            }
            SchemeKind::Basic => format!("{variable} (as user:password)"),
            _ => variable.clone(),
        }
    }
}

impl Source {
    fn fetched(scheme: &Scheme, settings: &SchemeSettings, options: &Options, shared: &Arc<Shared>) -> Self {
        let SchemeKind::OAuth2(oauth) = &scheme.kind else { return Self::Unset };
        match Tokens::new(oauth, settings, options, shared) {
            Ok(tokens) => tokens.map_or(Self::Unset, |tokens| Self::Fetched(Arc::new(tokens))),
            Err(why) => Self::Unusable(why),
        }
    }

    fn ready(scheme: &Scheme, settings: &SchemeSettings, shared: &Shared) -> Result<Option<Self>, String> {
        let Some(secret) = settings.get("")? else { return Ok(None) };
        let secret = secret.expose_secret();
        secrets_in(&scheme.kind, secret).for_each(|secret| shared.secrets.add_configured(secret));
        let proof = Proof::new(&scheme.kind, secret).map_err(|why| format!("{} {why}", settings.stem))?;
        Ok(Some(Self::Fixed(Arc::new(proof))))
    }
}
