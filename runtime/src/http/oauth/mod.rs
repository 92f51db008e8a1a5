//! The OAuth 2.1 resource server: describes itself (RFC 9728), verifies JWT access tokens, and words the challenges.

mod keys;
mod signatures;

use std::collections::BTreeSet;
use std::sync::{Arc, Weak};

use http::StatusCode;
use jsonwebtoken::errors::ErrorKind;
use jsonwebtoken::{Algorithm, Validation};
use serde_json::{Value, json};

use super::refusal::Refusal;
use super::settings::OAuthSettings;
use crate::engine::{Caller, Engine};
use crate::ledger::digest;
use crate::value;
use keys::{Issuer, Key};

pub(super) const METADATA_PATH: &str = "/.well-known/oauth-protected-resource";

/// How far the issuer's clock may run ahead. Expiry gets none, since a client can simply fetch a new token.
const LEEWAY_SECONDS: u64 = 30;

pub(super) struct Resource {
    settings: OAuthSettings,
    metadata_url: String,
    /// Those that the offered tools, resources and prompts need.
    scopes: Vec<String>,
    issuer: Arc<Issuer>,
}

/// For how long a verified token needs no new check.
pub(super) struct Validity {
    expires: u64,
    /// Gone once the issuer has withdrawn the key.
    key: Weak<Key>,
}

impl Validity {
    pub fn holds(&self) -> bool {
        jsonwebtoken::get_current_timestamp() < self.expires && self.key.strong_count() > 0
    }
}

impl Resource {
    pub fn new(settings: OAuthSettings, engine: &Engine) -> Self {
        signatures::install();
        let resource = &settings.resource;
        let tools = engine.enabled_tools().chain(engine.provided_tools());
        let scopes: BTreeSet<_> = tools.flat_map(|tool| tool.scopes.iter().cloned()).collect();
        Self {
            metadata_url: format!("{}{METADATA_PATH}{}", resource.origin().ascii_serialization(), resource.path()),
            scopes: scopes.into_iter().filter(|scope| scope != "offline_access").collect(),
            issuer: Arc::new(Issuer::new(&settings, engine.plan())),
            settings,
        }
    }

    pub fn metadata(&self) -> Value {
        json!({
            "resource": self.settings.resource.as_str(),
            "authorization_servers": [self.settings.issuer],
            "scopes_supported": self.scopes,
            "bearer_methods_supported": ["header"],
        })
    }

    /// Keeps the issuer's keys fresh, and never returns.
    pub async fn follow_issuer(self: Arc<Self>) {
        self.issuer.follow().await
    }

    pub async fn check(&self) -> Result<String, String> {
        let (count, OAuthSettings { issuer, audience, .. }) = (self.issuer.count_keys().await?, &self.settings);
        Ok(format!("callers need a token for {audience} from {issuer}, whose signing keys number {count}"))
    }

    pub fn has_had_keys(&self) -> bool {
        self.issuer.has_had_keys()
    }

    pub async fn verify(&self, token: &str) -> Result<(Caller, Validity), Refusal> {
        let header = jsonwebtoken::decode_header(token).map_err(|_| self.invalid("is not a signed JWT"))?;
        if !signatures::is_supported(header.alg) {
            return Err(self.invalid("is not signed with a public-key algorithm"));
        }
        let unavailable = "The token cannot be checked, since the server cannot reach its issuer. Try again later.";
        let keys = self.issuer.keys_for(&header).await;
        let keys = keys.ok_or_else(|| Refusal::new(StatusCode::SERVICE_UNAVAILABLE, unavailable))?;
        let validation = self.validation(header.alg, &keys.issuer);
        for key in keys.matching(&header) {
            match jsonwebtoken::decode::<Value>(token, &key.decoding, &validation).map_err(|error| error.into_kind()) {
                Ok(decoded) => return self.admit(&keys.issuer, &decoded.claims, key),
                Err(ErrorKind::InvalidSignature) => {}
                Err(fault) => return Err(self.invalid(&self.describe(fault))),
            }
        }
        Err(self.invalid("is not signed by any of the issuer's keys"))
    }

    pub fn ask_for_token(&self) -> Refusal {
        let prose =
            format!("Sign in at {}, and send the token as `Authorization: Bearer TOKEN`.", self.settings.issuer);
        self.challenge(StatusCode::UNAUTHORIZED, prose, "", &self.scopes)
    }

    pub fn ask_for_scopes(&self, prose: String, scopes: &[String]) -> Refusal {
        self.challenge(StatusCode::FORBIDDEN, prose, "insufficient_scope", scopes)
    }

    fn validation(&self, algorithm: Algorithm, issuer: &str) -> Validation {
        let mut validation = Validation::new(algorithm);
        validation.set_required_spec_claims(&["iss", "aud"]);
        validation.set_issuer(&[issuer]);
        validation.set_audience(&[&self.settings.audience]);
        // `admit` checks the times. With exact numbers in `serde_json`, the library cannot read one with a fraction.
        (validation.validate_exp, validation.validate_nbf) = (false, false);
        validation
    }

    fn admit(&self, issuer: &str, claims: &Value, key: &Arc<Key>) -> Result<(Caller, Validity), Refusal> {
        let time = |name| {
            let seconds = claims[name].as_f64().map(|seconds| seconds as u64);
            seconds.ok_or_else(|| self.invalid(&format!("has no valid `{name}` claim")))
        };
        if claims.get("nbf").is_some() && time("nbf")? > jsonwebtoken::get_current_timestamp() + LEEWAY_SECONDS {
            return Err(self.invalid("is not valid yet"));
        }
        let validity = Validity { expires: time("exp")?, key: Arc::downgrade(key) };
        let subject = claims["sub"].as_str().filter(|subject| !subject.is_empty());
        let subject = subject.ok_or_else(|| self.invalid("has no valid `sub` claim"))?;
        if !validity.holds() {
            return Err(self.invalid("has expired"));
        }
        // RFC 9449: as a bearer token it would work for a thief, which its issuer meant to prevent.
        if claims["cnf"].is_object() {
            return Err(self.invalid("is bound to a key, and this server takes bearer tokens only"));
        }
        let caller = Caller {
            id: digest([issuer, subject]),
            name: format!("{issuer}#{subject}"),
            claims: value::from_json(claims),
            scopes: granted_scopes(claims, &self.settings.implications),
            identity: None,
        };
        Ok((caller, validity))
    }

    fn describe(&self, fault: ErrorKind) -> String {
        match fault {
            ErrorKind::InvalidIssuer => format!("is not from the issuer {} (--issuer)", self.settings.issuer),
            ErrorKind::InvalidAudience => {
                format!("is not for the audience {} (--public-url or --audience)", self.settings.audience)
            }
            ErrorKind::MissingRequiredClaim(claim) | ErrorKind::InvalidClaimFormat(claim) => {
                format!("has no valid `{claim}` claim")
            }
            _ => "is malformed".into(),
        }
    }

    fn invalid(&self, why: &str) -> Refusal {
        self.challenge(StatusCode::UNAUTHORIZED, format!("The token {why}."), "invalid_token", &self.scopes)
    }

    fn challenge(&self, status: StatusCode, prose: String, error: &str, scopes: &[String]) -> Refusal {
        let scopes = scopes.join(" ");
        let parameters = [("resource_metadata", self.metadata_url.as_str()), ("scope", &scopes), ("error", error)];
        Refusal::new(status, prose).challenging(parameters)
    }
}

/// RFC 9068 has `scope`; Entra ID and Okta have `scp`. Either is a list, or text with spaces.
fn granted_scopes(claims: &Value, implications: &[(String, String)]) -> Vec<String> {
    let listed = ["scope", "scp"].into_iter().flat_map(|name| match &claims[name] {
        Value::Array(items) => items.as_slice(),
        other => std::slice::from_ref(other),
    });
    let mut scopes: Vec<_> = listed.filter_map(Value::as_str).flat_map(|text| text.split(' ')).collect();
    while let Some((_, narrow)) =
        implications.iter().find(|(broad, narrow)| scopes.contains(&&**broad) && !scopes.contains(&&**narrow))
    {
        scopes.push(narrow);
    }
    scopes.into_iter().map(str::to_owned).collect()
}
