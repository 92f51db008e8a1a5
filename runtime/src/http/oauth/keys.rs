//! The issuer's signing keys: found by discovery, cached, and fetched again as they rotate.

use std::num::NonZeroU32;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use governor::{DefaultDirectRateLimiter, Quota, RateLimiter};
use jsonwebtoken::jwk::{Jwk, PublicKeyUse};
use jsonwebtoken::{DecodingKey, Header};
use serde::Deserialize;
use serde_json::Value;
use tokio::time::{Instant, sleep, timeout};
use url::Url;

use crate::answer::shorten;
use crate::cli::print_error;
use crate::engine::lock;
use crate::http::settings::OAuthSettings;
use crate::plan::Plan;
use crate::upstream::{self, Clients};

/// How soon a key that the issuer withdraws stops working.
const REFRESH: Duration = Duration::from_secs(60);
const RETRY: Duration = Duration::from_secs(1);
/// Older keys admit no new token: the issuer may have withdrawn them meanwhile.
const MAX_AGE: Duration = Duration::from_secs(5 * 60);
const TIMEOUT: Duration = Duration::from_secs(5);
/// Anyone can send a token that names an unknown key, so those cause this many fetches a minute at most.
const FETCHES_ON_DEMAND: Quota =
    Quota::per_minute(NonZeroU32::new(6).unwrap()).allow_burst(NonZeroU32::new(3).unwrap());

pub(super) struct Issuer {
    url: String,
    allow_http: bool,
    clients: Clients,
    keys: Mutex<Option<Arc<Keys>>>,
    /// Held during a fetch.
    last_fetch: Arc<tokio::sync::Mutex<Fetch>>,
    on_demand: DefaultDirectRateLimiter,
}

#[derive(Default)]
struct Fetch {
    ended: Option<Instant>,
    failure: Option<String>,
}

pub(super) struct Keys {
    /// As the issuer spells itself in tokens.
    pub issuer: String,
    keys: Vec<Arc<Key>>,
    fetched: Instant,
}

pub(super) struct Key {
    jwk: Jwk,
    pub decoding: DecodingKey,
}

impl Issuer {
    pub fn new(settings: &OAuthSettings, plan: &Plan) -> Self {
        Self {
            url: settings.issuer.trim_end_matches('/').to_owned(),
            allow_http: settings.allow_http,
            clients: Clients::new(plan),
            keys: Mutex::default(),
            last_fetch: Arc::default(),
            on_demand: RateLimiter::direct(FETCHES_ON_DEMAND),
        }
    }

    pub async fn follow(self: &Arc<Self>) {
        loop {
            sleep(if self.refresh(|| true).await { REFRESH } else { RETRY }).await;
        }
    }

    pub async fn count_keys(&self) -> Result<usize, String> {
        self.fetch().await.map(|keys| keys.keys.len())
    }

    pub fn has_had_keys(&self) -> bool {
        lock(&self.keys).is_some()
    }

    /// `None` when it cannot be known whether the token's key is the issuer's.
    pub async fn keys_for(self: &Arc<Self>, header: &Header) -> Option<Arc<Keys>> {
        let fresh = || lock(&self.keys).clone().filter(|keys| keys.fetched.elapsed() < MAX_AGE);
        let has_key = |keys: &Arc<Keys>| keys.matching(header).next().is_some();
        if let Some(keys) = fresh().filter(has_key) {
            return Some(keys);
        }
        let is_reachable = self.refresh(|| self.on_demand.check().is_ok()).await;
        fresh().filter(|keys| is_reachable || has_key(keys))
    }

    /// Whether the latest fetch worked. Those who wait together share one.
    async fn refresh(self: &Arc<Self>, may_fetch: impl FnOnce() -> bool) -> bool {
        let asked = Instant::now();
        let mut last = self.last_fetch.clone().lock_owned().await;
        if last.ended.is_some_and(|ended| ended > asked) || !may_fetch() {
            return last.failure.is_none();
        }
        // In a task of its own, since the client that caused it may leave.
        let issuer = self.clone();
        let fetch = tokio::spawn(async move {
            let fetched = issuer.fetch().await;
            let failure = fetched.map(|keys| *lock(&issuer.keys) = Some(Arc::new(keys))).err();
            if let Some(why) = failure.as_ref().filter(|_| failure != last.failure) {
                print_error(&format!("warning: {why}"));
            }
            *last = Fetch { ended: Some(Instant::now()), failure };
            last.failure.is_none()
        });
        fetch.await.unwrap_or(false)
    }

    async fn fetch(&self) -> Result<Keys, String> {
        let fetched = timeout(TIMEOUT, self.download()).await.unwrap_or_else(|_| Err("it timed out".into()));
        fetched.map_err(|why| format!("cannot fetch the keys of --issuer {}: {why}", self.url))
    }

    async fn download(&self) -> Result<Keys, String> {
        let (issuer, url) = self.discover().await?;
        let listed = self.get(url).await?;
        let known = lock(&self.keys).as_ref().map(|keys| keys.keys.clone()).unwrap_or_default();
        // One key of a kind that is not supported must not spoil the others.
        let usable = listed["keys"].as_array().ok_or("its jwks_uri gives no `keys`")?.iter().filter_map(|jwk| {
            let jwk =
                Jwk::deserialize(jwk).ok().filter(|jwk| jwk.common.public_key_use != Some(PublicKeyUse::Encryption))?;
            // The tokens that a key has verified stay valid for as long as that very value lives.
            let same = known.iter().find(|key| key.jwk == jwk).cloned();
            same.or_else(|| Some(Arc::new(Key { decoding: DecodingKey::from_jwk(&jwk).ok()?, jwk })))
        });
        Ok(Keys { issuer, keys: usable.collect(), fetched: Instant::now() })
    }

    /// The issuer's own spelling of itself, and where its keys are.
    async fn discover(&self) -> Result<(String, Url), String> {
        let mut faults = Vec::new();
        for url in metadata_urls(&self.url)? {
            match self.get(url).await.and_then(|metadata| self.read_metadata(&metadata)) {
                Ok(found) => return Ok(found),
                Err(fault) => faults.push(fault),
            }
        }
        Err(faults.join("; "))
    }

    fn read_metadata(&self, metadata: &Value) -> Result<(String, Url), String> {
        let issuer = metadata["issuer"].as_str().unwrap_or_default();
        if issuer.trim_end_matches('/') != self.url {
            return Err(format!("its metadata is that of the issuer {:?}", shorten(issuer, 200)));
        }
        let url = metadata["jwks_uri"].as_str().and_then(|url| Url::parse(url).ok());
        let url = url.filter(|url| upstream::is_protected(url, self.allow_http));
        Ok((issuer.to_owned(), url.ok_or("its metadata has no https jwks_uri")?))
    }

    async fn get(&self, url: Url) -> Result<Value, String> {
        match self.clients.fetch(reqwest::Request::new(http::Method::GET, url.clone())).await {
            Ok((200, body)) => serde_json::from_slice(&body).map_err(|_| format!("{url} is not JSON")),
            Ok((status, _)) => Err(format!("{url} answered {status}")),
            Err(cause) => Err(format!("{url}: {cause}")),
        }
    }
}

impl Keys {
    pub fn matching<'k>(&'k self, header: &'k Header) -> impl Iterator<Item = &'k Arc<Key>> {
        self.keys.iter().filter(|key| {
            let stated = &key.jwk.common;
            key.decoding.family() == header.alg.family()
                && stated.key_algorithm.is_none_or(|algorithm| algorithm == header.alg.into())
                && (header.kid.is_none() || stated.key_id.is_none() || header.kid == stated.key_id)
        })
    }
}

/// RFC 8414 puts the well-known part before the issuer's path, and OpenID Connect after it.
fn metadata_urls(issuer: &str) -> Result<Vec<Url>, String> {
    let url = Url::parse(issuer).map_err(|error| error.to_string())?;
    let path = url.path().trim_end_matches('/');
    let mut paths = vec![
        format!("/.well-known/oauth-authorization-server{path}"),
        format!("/.well-known/openid-configuration{path}"),
        format!("{path}/.well-known/openid-configuration"),
    ];
    paths.dedup();
    paths.iter().map(|path| url.join(path).map_err(|error| error.to_string())).collect()
}
