//! One API's credentials: which are set, which an operation uses, and where they come from.

mod oauth;
mod proof;
mod token_file;

use std::sync::Arc;

use secrecy::ExposeSecret;
use url::Url;

use super::settings::{CLIENT_ID, CLIENT_SECRET, REFRESH_TOKEN, SchemeSettings};
use super::{Options, Shared, origin};
use crate::plan::{Grant, Location, Operation, Scheme, SchemeKind};
use oauth::Tokens;
pub(super) use proof::{Proof, attach, retain_pairs};

pub(super) struct Credentials(Vec<Credential>);

pub(super) struct Credential {
    scheme: Scheme,
    variable: String,
    source: Source,
}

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
            let source = Source::new(scheme, &settings, options, shared).unwrap_or_else(Source::Unusable);
            Credential { scheme: scheme.clone(), variable: settings.stem, source }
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
            if let Source::Unusable(why) = &credential.source {
                return Err(format!("A credential cannot be used: {why}. Whoever runs this server must correct it."));
            }
        }
        origin::check_may_carry_credentials(url, allow_http)?;
        Ok(chosen)
    }

    pub fn variables(&self, operation: &Operation) -> Vec<String> {
        let is_offered =
            |credential: &&Credential| operation.security.iter().any(|it| it.contains(&credential.scheme.name));
        let credentials = self.first_set(operation).unwrap_or_else(|| self.0.iter().filter(is_offered).collect());
        let variables = credentials.into_iter().flat_map(|credential| match &credential.source {
            Source::Fetched(tokens) => tokens.variables.clone(),
            _ => vec![credential.variable.clone()],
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
    fn first_set(&self, operation: &Operation) -> Option<Vec<&Credential>> {
        let mut alternatives = operation.security.iter().filter(|names| !names.is_empty());
        alternatives.find_map(|names| names.iter().map(|name| self.named(name).filter(|it| it.is_set())).collect())
    }

    fn named(&self, name: &str) -> Option<&Credential> {
        self.0.iter().find(|credential| credential.scheme.name == name)
    }

    fn missing(&self, operation: &Operation) -> String {
        let unset = |name: &String| match self.named(name) {
            Some(credential) => (!credential.is_set()).then(|| credential.what_to_set()),
            None => Some(format!("the scheme `{name}` under [api.auth]")),
        };
        let alternatives = operation.security.iter().map(|names| names.iter().filter_map(unset).collect::<Vec<_>>());
        format!(
            "A credential is missing. Whoever runs this server must set {}, and restart it.",
            alternatives.map(|names| names.join(" and ")).collect::<Vec<_>>().join(", or ")
        )
    }
}

impl Credential {
    /// What to send now. A proof that is among the `rejected` is renewed if it can be.
    pub async fn proof(&self, base_url: &Url, rejected: &[Arc<Proof>]) -> Result<Arc<Proof>, String> {
        match &self.source {
            Source::Fixed(proof) => Ok(Arc::clone(proof)),
            Source::Fetched(tokens) => tokens.current(base_url, rejected).await,
            Source::Unset | Source::Unusable(_) => Err(format!("{} is not usable.", self.variable)),
        }
    }

    pub fn is_renewable(&self) -> bool {
        matches!(self.source, Source::Fetched(_))
    }

    fn is_set(&self) -> bool {
        !matches!(self.source, Source::Unset)
    }

    fn what_to_set(&self) -> String {
        let variable = &self.variable;
        match &self.scheme.kind {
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
    fn new(
        scheme: &Scheme,
        settings: &SchemeSettings,
        options: &Options,
        shared: &Arc<Shared>,
    ) -> Result<Self, String> {
        // This comes first so that the client's secrets are scrubbed even when a ready token wins.
        let tokens = match &scheme.kind {
            SchemeKind::OAuth2(oauth) => Tokens::new(oauth, settings, options, shared),
            _ => Ok(None),
        };
        let Some(secret) = settings.get("")? else {
            return Ok(tokens?.map_or(Self::Unset, |tokens| Self::Fetched(Arc::new(tokens))));
        };
        let secret = secret.expose_secret();
        proof::secrets_in(&scheme.kind, secret).for_each(|secret| shared.secrets.add_configured(secret));
        let proof = Proof::new(&scheme.kind, secret).map_err(|why| format!("{} {why}", settings.stem))?;
        Ok(Self::Fixed(Arc::new(proof)))
    }
}
