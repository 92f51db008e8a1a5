//! Who is calling: takes a request's headers, and gives its [`Caller`] or a refusal.

use std::sync::{Arc, Mutex};

use hashlink::LruCache;
use http::header::AUTHORIZATION;
use http::{HeaderMap, StatusCode};
use secrecy::ExposeSecret;
use subtle::ConstantTimeEq;

use super::oauth::{Resource, Validity};
use super::refusal::Refusal;
use super::settings::Authentication;
use crate::engine::{Caller, Engine, lock};
use crate::ledger::digest;
use crate::plan::Scheme;
use crate::upstream::Identity;

const LONGEST_CREDENTIAL: usize = 16 << 10;
/// A caller's memory grows with the length of their credentials, which are kept in every spelling for scrubbing.
const MOST_CREDENTIAL_BYTES: usize = 4 << 20;
const LEAST_WEIGHT: usize = 512;

pub(super) struct Callers {
    check: Check,
    /// Those with `from_header`.
    schemes: Vec<Scheme>,
    known: Mutex<Known>,
}

enum Check {
    None,
    /// Digests are compared, so that not even the token's length shows in the time taken.
    Token {
        digest: String,
        variable: String,
    },
    OAuth(Arc<Resource>),
}

/// The callers seen lately, by a digest of their credentials.
struct Known {
    entries: LruCache<String, Entry>,
    weight: usize,
}

struct Entry {
    caller: Arc<Caller>,
    validity: Option<Validity>,
    weight: usize,
}

impl Callers {
    pub fn new(authentication: Authentication, engine: &Engine) -> Self {
        let plan = engine.plan();
        let check = match authentication {
            Authentication::None => Check::None,
            Authentication::Token(token) => {
                Check::Token { digest: digest([token.expose_secret()]), variable: crate::cli::variable(plan, "token") }
            }
            Authentication::OAuth(settings) => Check::OAuth(Arc::new(Resource::new(settings, engine))),
        };
        let schemes = plan.apis.iter().flat_map(|api| &api.schemes);
        let schemes = schemes.filter(|scheme| scheme.from_header.is_some()).cloned().collect();
        Self { check, schemes, known: Mutex::new(Known { entries: LruCache::new_unbounded(), weight: 0 }) }
    }

    pub fn resource(&self) -> Option<&Arc<Resource>> {
        match &self.check {
            Check::OAuth(resource) => Some(resource),
            _ => None,
        }
    }

    pub async fn identify(&self, headers: &HeaderMap) -> Result<Arc<Caller>, Refusal> {
        let token = self.bearer_token(headers)?;
        let names = self.schemes.iter().flat_map(|scheme| &scheme.from_header);
        let keys: Vec<_> = names.map(|name| credential(headers, name)).collect::<Result<_, _>>()?;
        let credentials = || [token].into_iter().chain(keys.iter().copied());
        let key = digest(credentials());
        if let Some(caller) = lock(&self.known).recall(&key) {
            return Ok(caller);
        }

        let (mut caller, validity) = match self.resource() {
            Some(resource) => resource.verify(token).await.map(|(caller, validity)| (caller, Some(validity)))?,
            None => (Caller::local(), None),
        };
        if keys.iter().any(|key| !key.is_empty()) {
            let hash = digest(&keys);
            caller.name = format!("{} key:{}", caller.name, &hash[..8]);
            caller.id = digest([caller.id, hash]);
        }
        let sent = self.schemes.iter().zip(keys.iter().copied());
        caller.identity = Some(Arc::new(Identity::new(token, caller.is_verified(), sent)));
        let (caller, weight) = (Arc::new(caller), credentials().map(str::len).sum::<usize>().max(LEAST_WEIGHT));
        // Of a caller's first requests, which may come together, one sets the identity that all of them share.
        let mut known = lock(&self.known);
        Ok(known.recall(&key).unwrap_or_else(|| {
            known.remember(key, Entry { caller: caller.clone(), validity, weight });
            caller
        }))
    }

    /// Empty where the server asks for none. A shared token is checked here.
    fn bearer_token<'h>(&self, headers: &'h HeaderMap) -> Result<&'h str, Refusal> {
        let value = credential(headers, AUTHORIZATION.as_str()).ok().and_then(|value| value.split_once(' '));
        let token = value.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")).map(|(_, token)| token.trim());
        match (&self.check, token) {
            (Check::None, _) => Ok(""),
            (Check::OAuth(resource), token) => token.ok_or_else(|| resource.ask_for_token()),
            (Check::Token { digest: right, .. }, Some(token))
                if digest([token]).as_bytes().ct_eq(right.as_bytes()).into() =>
            {
                Ok(token)
            }
            (Check::Token { variable, .. }, token) => {
                let prose = format!("Send the server's {variable} as `Authorization: Bearer TOKEN`.");
                let error = if token.is_some() { "invalid_token" } else { "" };
                Err(Refusal::new(StatusCode::UNAUTHORIZED, prose).challenging([("realm", "mcp"), ("error", error)]))
            }
        }
    }
}

impl Known {
    fn recall(&mut self, key: &str) -> Option<Arc<Caller>> {
        let entry = self.entries.get(key)?;
        entry.validity.as_ref().is_none_or(Validity::holds).then(|| entry.caller.clone())
    }

    fn remember(&mut self, key: String, entry: Entry) {
        self.weight += entry.weight;
        self.weight -= self.entries.insert(key, entry).map_or(0, |old| old.weight);
        while let Some((_, oldest)) = self.entries.iter().next()
            && (self.weight > MOST_CREDENTIAL_BYTES || !oldest.validity.as_ref().is_none_or(Validity::holds))
        {
            self.weight -= self.entries.remove_lru().map_or(0, |(_, oldest)| oldest.weight);
        }
    }
}

/// The header's one value, or nothing. Of two, a proxy and this server might each believe another.
fn credential<'h>(headers: &'h HeaderMap, name: &str) -> Result<&'h str, Refusal> {
    let mut values = headers.get_all(name).iter();
    let Some(value) = values.next() else { return Ok("") };
    let text = value.to_str().ok().filter(|text| text.len() <= LONGEST_CREDENTIAL && values.next().is_none());
    text.map(str::trim).ok_or_else(|| {
        let prose = format!("The {name} header must come once, as ASCII of at most {} KiB.", LONGEST_CREDENTIAL >> 10);
        Refusal::new(StatusCode::BAD_REQUEST, prose)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn forgets_the_least_recently_seen_callers_when_full() {
        let mut known = Known { entries: LruCache::new_unbounded(), weight: 0 };
        let entry = || Entry { caller: Arc::new(Caller::local()), validity: None, weight: MOST_CREDENTIAL_BYTES / 2 };
        for key in ["a", "b", "a", "c"] {
            known.remember(key.into(), entry());
        }
        assert_eq!(known.entries.iter().map(|(key, _)| key.as_str()).collect::<Vec<_>>(), ["a", "c"]);
        assert_eq!(known.weight, MOST_CREDENTIAL_BYTES);
    }
}
