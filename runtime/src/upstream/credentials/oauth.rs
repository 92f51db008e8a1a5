//! Gets access tokens by client credentials, refresh (RFC 6749) or exchange (RFC 8693), and caches them.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use http::header::{ACCEPT, CONTENT_TYPE};
use http::{HeaderValue, Method};
use secrecy::{ExposeSecret, SecretString};
use serde_json::Value;
use tokio::sync::Mutex;
use tokio::time::Instant;
use url::{Url, form_urlencoded};

use super::proof::{Proof, attach};
use super::token_file::TokenFile;
use crate::plan::{Grant, OAuth, SchemeKind};
use crate::upstream::request::percent_encode;
use crate::upstream::settings::{
    AUDIENCE, CLIENT_ID, CLIENT_SECRET, REFRESH_TOKEN, RESOURCE, SchemeSettings, TOKEN_URL,
};
use crate::upstream::{DEFAULT_TIMEOUT, Identity, Options, Shared, origin, transport};

/// A token is renewed this long before it expires, or a tenth of its life if that is less.
const MAX_MARGIN: Duration = Duration::from_secs(60);

const EXCHANGE: &str = "urn:ietf:params:oauth:grant-type:token-exchange";
const ACCESS_TOKEN: &str = "urn:ietf:params:oauth:token-type:access_token";

pub(in crate::upstream) type TokenCache = Arc<Mutex<State>>;

pub(super) struct Tokens {
    /// The variables that the grant uses.
    pub variables: Vec<String>,
    token_url: String,
    /// `scope`, `audience` and `resource`.
    wanted: [(&'static str, String); 3],
    /// For token exchange: the name under which each caller's token is cached.
    per_caller: Option<String>,
    client_id: Option<SecretString>,
    client_secret: Option<SecretString>,
    refresh_token: Option<SecretString>,
    state_folder: Option<PathBuf>,
    shared: Arc<Shared>,
    state: TokenCache,
}

#[derive(Default)]
pub(in crate::upstream) struct State {
    /// With the time to renew it, if the endpoint gave one.
    token: Option<(Arc<Proof>, Option<Instant>)>,
    failure: Option<(String, Instant)>,
    /// A rotated refresh token that is in no file.
    unsaved: Option<SecretString>,
    /// The endpoint takes the client's secret in the form only, against the RFC.
    secret_in_form: bool,
}

impl Tokens {
    /// `None` when the variables do not add up to a grant.
    pub fn new(
        oauth: &OAuth,
        settings: &SchemeSettings,
        options: &Options,
        shared: &Arc<Shared>,
    ) -> Result<Option<Self>, String> {
        let (client_secret, refresh_token) = (settings.get(CLIENT_SECRET)?, settings.get(REFRESH_TOKEN)?);
        for secret in client_secret.iter().chain(&refresh_token) {
            shared.secrets.add_configured(secret.expose_secret());
        }
        let client_id = settings.get(CLIENT_ID)?;
        if let (Some(id), Some(secret)) = (&client_id, &client_secret) {
            shared.secrets.add_configured(&basic_pair(id.expose_secret(), secret.expose_secret()));
        }
        let has_client = client_id.is_some() && client_secret.is_some();
        let has_grant = match oauth.grant {
            Grant::ClientCredentials => has_client || refresh_token.is_some(),
            Grant::RefreshToken => refresh_token.is_some(),
            Grant::TokenExchange => client_id.is_some(),
        };
        let text = |suffix| settings.get(suffix).map(|value| value.map(|value| value.expose_secret().to_owned()));
        let token_url = text(TOKEN_URL)?.or(oauth.token_url.clone());
        let (audience, resource) = (text(AUDIENCE)?.unwrap_or_default(), text(RESOURCE)?.unwrap_or_default());
        let per_caller = (oauth.grant == Grant::TokenExchange).then(|| settings.stem.clone());
        let given = [(CLIENT_ID, &client_id), (CLIENT_SECRET, &client_secret), (REFRESH_TOKEN, &refresh_token)];
        let given = given.iter().filter(|(_, value)| value.is_some());
        let variables = given.map(|(suffix, _)| format!("{}{suffix}", settings.stem)).collect();
        Ok(token_url.filter(|_| has_grant).map(|token_url| Self {
            variables,
            token_url,
            wanted: [("scope", oauth.scopes.join(" ")), ("audience", audience), ("resource", resource)],
            client_id,
            client_secret,
            refresh_token: refresh_token.filter(|_| per_caller.is_none()),
            per_caller,
            state_folder: options.state_folder.clone(),
            shared: Arc::clone(shared),
            state: Arc::default(),
        }))
    }

    /// The cached token, unless it is old or `rejected`. Calls that wait together share one renewal and its result.
    pub async fn current(self: &Arc<Self>, base_url: &Url, rejected: &[Arc<Proof>]) -> Result<Arc<Proof>, String> {
        let asked = Instant::now();
        let (caller, cache) = match &self.per_caller {
            Some(name) => {
                let caller = Identity::current().ok_or("There is no caller whose token could be exchanged.")?;
                (Some(Arc::clone(&caller)), caller.exchanged(name))
            }
            None => (None, Arc::clone(&self.state)),
        };
        let mut state = cache.lock_owned().await;
        if let Some((proof, renew_at)) = &state.token
            && renew_at.is_none_or(|renew_at| asked < renew_at)
            && !rejected.iter().any(|rejected| Arc::ptr_eq(rejected, proof))
        {
            return Ok(Arc::clone(proof));
        }
        if let Some((prose, _)) = state.failure.as_ref().filter(|(_, failed)| *failed > asked) {
            return Err(prose.clone());
        }
        let url = origin::parse(&self.token_url, Some(base_url)).map_err(|why| format!("The token URL {why}."))?;
        origin::check_may_carry_credentials(&url, self.shared.allow_http)?;

        // In a task of its own, so that a cancelled call cannot lose a refresh token that was rotated meanwhile.
        let tokens = Arc::clone(self);
        let renewal = tokio::spawn(async move {
            state.token = None;
            let renewed = Identity::scope(caller, tokens.renew(&url, &mut state));
            let renewed = tokio::time::timeout(DEFAULT_TIMEOUT, renewed).await;
            renewed.unwrap_or_else(|_| Err("it timed out".to_owned())).map_err(|why| {
                let prose = format!(
                    "The server could not get an access token from {}: {why}. If this lasts, whoever runs this server \
                     must check {}.",
                    origin::shown(&url),
                    tokens.variables.join(", ")
                );
                state.failure = Some((prose.clone(), Instant::now()));
                prose
            })
        });
        renewal.await.map_err(|_| "The server stopped while it was getting an access token.".to_owned())?
    }

    async fn renew(&self, url: &Url, state: &mut State) -> Result<Arc<Proof>, String> {
        let file = match (&self.state_folder, &self.refresh_token) {
            (Some(folder), Some(first)) => Some(TokenFile::lock(folder, url, first).await),
            _ => None,
        };
        let rotated = state.unsaved.clone().or_else(|| file.as_ref()?.read());
        rotated.iter().for_each(|token| self.shared.secrets.add_fetched(token.expose_secret()));
        let refresh_token = rotated.as_ref().or(self.refresh_token.as_ref());

        let caller = Identity::current();
        let subject = caller.as_ref().and_then(|caller| caller.token.as_ref()).map(ExposeSecret::expose_secret);
        let wanted = self.wanted.iter().map(|(name, value)| (*name, value.as_str()));
        let form: Vec<_> = match (subject, refresh_token) {
            (Some(token), _) => {
                let types = ["subject_token_type", "requested_token_type"].map(|name| (name, ACCESS_TOKEN));
                [("grant_type", EXCHANGE), ("subject_token", token)].into_iter().chain(types).chain(wanted).collect()
            }
            // A refresh names no scope: it keeps those that the user granted, and asking for more would fail.
            (None, Some(token)) => vec![("grant_type", "refresh_token"), ("refresh_token", token.expose_secret())],
            (None, None) => [("grant_type", "client_credentials")].into_iter().chain(wanted).collect(),
        };

        let (mut status, mut answer) = self.ask(url, form.clone(), state.secret_in_form).await?;
        let doubts_client = status == 401 || (status == 400 && answer["error"] != "invalid_grant");
        if doubts_client && self.client_secret.is_some() && !state.secret_in_form {
            let second = self.ask(url, form, true).await?;
            if second.0 == 200 {
                (status, answer, state.secret_in_form) = (second.0, second.1, true);
            }
        }

        let text = |name: &str| answer[name].as_str().filter(|text| !text.is_empty());
        let tokens = ["access_token", "refresh_token"].into_iter().filter_map(text);
        let secrets = caller.as_ref().map_or(&self.shared.secrets, |caller| &caller.secrets);
        tokens.for_each(|token| secrets.add_fetched(token));
        if let (Some(used), Some(next)) = (refresh_token, text("refresh_token"))
            && used.expose_secret() != next
        {
            let is_saved = file.is_some_and(|file| file.save(next));
            state.unsaved = (!is_saved).then(|| next.into());
        }
        let Some(token) = text("access_token").filter(|_| status < 300) else {
            let words: Vec<_> = ["error", "error_description"].into_iter().filter_map(text).collect();
            let words = transport::quoted(&self.shared.secrets.scrub(&words.join(": ")));
            return Err(format!("it answered {status} without a token{words}"));
        };
        if subject == Some(token) {
            return Err("it gave the caller's own token back, which is never sent to an API".into());
        }
        let proof = Arc::new(Proof::new(&SchemeKind::Bearer, token).map_err(|why| format!("its token {why}"))?);
        let seconds = answer["expires_in"].as_f64().or_else(|| text("expires_in")?.parse().ok());
        let life = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
        let renew_at = life.and_then(|life| Instant::now().checked_add(life - MAX_MARGIN.min(life / 10)));
        state.token = Some((Arc::clone(&proof), renew_at));
        Ok(proof)
    }

    async fn ask<'a>(
        &'a self,
        url: &Url,
        mut form: Vec<(&str, &'a str)>,
        secret_in_form: bool,
    ) -> Result<(u16, Value), String> {
        let mut request = reqwest::Request::new(Method::POST, url.clone());
        let headers = request.headers_mut();
        headers.insert(ACCEPT, HeaderValue::from_static("application/json"));
        headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/x-www-form-urlencoded"));
        let [id, secret] =
            [&self.client_id, &self.client_secret].map(|it| it.as_ref().map_or("", |it| it.expose_secret()));
        if secret.is_empty() || secret_in_form {
            form.extend([("client_id", id), ("client_secret", secret)]);
        } else {
            let pair = basic_pair(id, secret);
            attach(&[Box::new(Proof::new(&SchemeKind::Basic, &pair)?)], &mut url.clone(), headers)?;
        }
        form.retain(|(_, value)| !value.is_empty());
        *request.body_mut() = Some(form_urlencoded::Serializer::new(String::new()).extend_pairs(form).finish().into());

        let (status, bytes) = self.shared.clients.fetch(request).await?;
        Ok((status, serde_json::from_slice(&bytes).unwrap_or_default()))
    }
}

fn basic_pair(id: &str, secret: &str) -> String {
    format!("{}:{}", percent_encode(id), percent_encode(secret))
}
