//! Sends a request until there is a final reply, within one time-out, and keeps account of what may have arrived.

mod clients;
mod limits;
mod redirect;

use std::sync::Arc;
use std::time::Duration;

use http::header::CONTENT_LENGTH;
use http::{HeaderValue, Method};
use tokio::time::Instant;
use url::Url;

use super::credentials::{self, Credential, Proof};
use super::reply::{self, Body, Reply};
use super::request::{header_name, header_value};
use super::{Request, Shared, Upstream, origin};
use crate::plan::{Access, Operation};
use crate::telemetry::Span;
use crate::value;
pub(crate) use clients::Clients;
use clients::Cut;
pub use clients::{LANE, MOST_LANES, install_tls_provider};
pub(super) use limits::Limits;

const MAX_ATTEMPTS: u32 = 3;
const FIRST_BACK_OFF: Duration = Duration::from_millis(200);
/// Reading one takes milliseconds.
const LONG_REPLY_BYTES: usize = 512 << 10;
const MAX_REDIRECTS: usize = 10;
const MAX_QUOTED_CHARACTERS: usize = 300;

#[derive(Clone, Copy, Debug, Default)]
pub struct Sending<'a> {
    pub access: Access,
    /// Replaces the API's. It covers waiting, redirects, retries and the reply's body.
    pub timeout: Option<Duration>,
    /// Sent in the operation's idempotency header, if it has one.
    pub idempotency_key: Option<&'a str>,
}

/// There is no final reply.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Failure {
    pub prose: String,
    /// False only if no attempt can have reached the upstream.
    pub may_have_arrived: bool,
    pub statuses: Vec<u16>,
}

impl Failure {
    pub(super) fn unsent(prose: String) -> Self {
        Self { prose, may_have_arrived: false, statuses: Vec::new() }
    }
}

/// Why an attempt gave no reply.
enum Fault {
    /// Another attempt may fare better.
    Passing(String),
    Lasting(String),
}

/// One request's course. What it records outlives the time-out, which drops the work in progress.
struct Exchange<'a> {
    shared: &'a Shared,
    upstream: &'a Upstream,
    operation: &'a Operation,
    base_url: &'a Url,
    credentials: Vec<&'a Credential>,
    is_write: bool,
    deadline: Instant,
    statuses: Vec<u16>,
    /// How many requests may have left, and how many of those the upstream answered without acting on them.
    sent: usize,
    declined: usize,
    /// The latest reply, from the moment that its head arrives.
    latest: Option<Reply>,
}

pub(super) async fn send(
    shared: &Shared,
    upstream: &Upstream,
    operation: &Operation,
    request: &Request,
    sending: &Sending<'_>,
) -> Result<Reply, Failure> {
    let base_url = upstream.base_url(operation).map_err(Failure::unsent)?;
    if !origin::same(&request.url, &base_url) {
        return Err(Failure::unsent(format!("{} is not the API's origin.", origin::shown(&request.url))));
    }
    let credentials = upstream.credentials.choose(operation, &base_url, shared.allow_http).map_err(Failure::unsent)?;
    let is_write = sending.access == Access::Write;
    let keyed = with_idempotency_key(operation, request, sending).map_err(Failure::unsent)?;
    let may_resend = !is_write || keyed.is_some() || matches!(request.method, Method::PUT | Method::DELETE);

    // The cap only keeps the sum below from overflowing.
    let timeout = sending.timeout.unwrap_or(upstream.timeout).min(Duration::from_secs(u32::MAX.into()));
    let deadline = Instant::now() + timeout;
    let mut exchange = Exchange {
        shared,
        upstream,
        operation,
        base_url: &base_url,
        credentials,
        is_write,
        deadline,
        statuses: Vec::new(),
        sent: 0,
        declined: 0,
        latest: None,
    };
    let ended = tokio::time::timeout_at(deadline, exchange.retry(keyed.as_ref().unwrap_or(request), may_resend)).await;
    let fault = ended.unwrap_or_else(|_| Err(exchange.timed_out(timeout))).err();
    exchange.conclude(fault)
}

/// The upstream's words, shortened and marked as its own, to end a sentence with. They must be scrubbed already.
pub(super) fn quoted(words: &str) -> String {
    let shortened: String = words.trim().chars().take(MAX_QUOTED_CHARACTERS).collect();
    if shortened.is_empty() { shortened } else { format!(", in its own words: {shortened:?}") }
}

fn with_idempotency_key(
    operation: &Operation,
    request: &Request,
    sending: &Sending,
) -> Result<Option<Request>, String> {
    let (Some(name), Some(key)) = (&operation.idempotency_header, sending.idempotency_key) else { return Ok(None) };
    let header = header_name(name).and_then(|name| Ok((name, header_value(key)?)));
    let (name, key) = header.map_err(|why| format!("The idempotency key {why}."))?;
    let mut request = request.clone();
    request.headers.entry(name).or_insert(key);
    Ok(Some(request))
}

impl Exchange<'_> {
    /// On success the final reply is in `latest`.
    async fn retry(&mut self, request: &Request, may_resend: bool) -> Result<(), String> {
        let mut rejected = Vec::new();
        let mut attempts = 0;
        loop {
            let mut proofs = Vec::with_capacity(self.credentials.len());
            for credential in &self.credentials {
                proofs.push(credential.proof(self.base_url, &rejected).await?);
            }
            let (ended, asked_wait) = match self.follow(request, &proofs).await {
                Ok(reply) if reply.status == 401 && rejected.is_empty() => {
                    if !self.credentials.iter().any(|credential| credential.is_renewable()) {
                        return Ok(());
                    }
                    // The upstream turned the request away unread, so even a POST may go again.
                    rejected = proofs;
                    continue;
                }
                Ok(reply) if matches!(reply.status, 408 | 429 | 500 | 502..=504) => (Ok(()), reply.retry_after()),
                Ok(_) => return Ok(()),
                Err(Fault::Passing(prose)) => (Err(prose), None),
                Err(Fault::Lasting(prose)) => return Err(prose),
            };
            let back_off = (FIRST_BACK_OFF * (1 << attempts)).mul_f64(0.5 + fastrand::f64() / 2.0);
            let wait = asked_wait.unwrap_or_default().saturating_add(back_off);
            attempts += 1;
            let is_safe = may_resend || self.sent == 0;
            if !is_safe || attempts == MAX_ATTEMPTS || wait >= self.deadline.duration_since(Instant::now()) {
                return ended;
            }
            tokio::time::sleep(wait).await;
        }
    }

    /// One attempt, through its redirects.
    async fn follow(&mut self, request: &Request, mut proofs: &[Arc<Proof>]) -> Result<&Reply, Fault> {
        let upstream = self.upstream;
        let _turn = upstream.limits.enter().await;
        let mut redirected = None;
        for _ in 0..=MAX_REDIRECTS {
            let request = redirected.as_ref().unwrap_or(request);
            if origin::same(&request.url, self.base_url) {
                let meter = self.shared.meter.get().map(Arc::as_ref);
                upstream.limits.pace(self.deadline, meter).await.map_err(Fault::Lasting)?;
            } else {
                // For good: another origin must not be able to aim the credentials at a route of its choice.
                proofs = &[];
            }
            let response = self.dispatch(request, proofs).await?;
            match redirect::next(request, &response, self.is_write, self.shared).map_err(Fault::Lasting)? {
                Some(next) => redirected = Some(next),
                None => return self.receive(response, &request.url).await,
            }
            self.declined += 1;
        }
        Err(Fault::Lasting(format!("The API redirected the request more than {MAX_REDIRECTS} times.")))
    }

    async fn dispatch(&mut self, request: &Request, proofs: &[Arc<Proof>]) -> Result<reqwest::Response, Fault> {
        let (mut url, mut headers) = (request.url.clone(), request.headers.clone());
        credentials::attach(proofs, &mut url, &mut headers).map_err(Fault::Lasting)?;
        let is_empty = request.body.as_ref().is_none_or(|body| body.is_empty());
        if is_empty && matches!(request.method, Method::POST | Method::PUT | Method::PATCH) {
            // Some servers answer 411 without it.
            headers.insert(CONTENT_LENGTH, HeaderValue::from_static("0"));
        }
        let client =
            self.shared.clients.get(&url).map_err(|why| Fault::Lasting(format!("The request failed: {why}.")))?;
        let span = Span::of_request(&request.method, &url, self.operation);
        if origin::same(&url, self.base_url) {
            span.propagate(&mut headers);
        }
        let mut outgoing = reqwest::Request::new(request.method.clone(), url);
        *outgoing.headers_mut() = headers;
        *outgoing.body_mut() = request.body.clone().map(Into::into);

        self.latest = None;
        self.sent += 1;
        let response = client.execute(outgoing).await;
        span.end_request(response.as_ref().ok().map(|response| response.status().as_u16()));
        let response = response.map_err(|error| {
            let (origin, is_invalid, is_unsent) = (origin::shown(&request.url), error.is_builder(), error.is_connect());
            let cause = clients::cause(error);
            self.sent -= usize::from(is_invalid || is_unsent);
            match (is_invalid, is_unsent) {
                (true, _) => Fault::Lasting(format!("The request's URL is too long or not valid: {cause}.")),
                (_, true) => Fault::Passing(format!("The API at {origin} could not be reached: {cause}.")),
                _ => Fault::Passing(format!("The connection to {origin} failed before a valid reply came: {cause}.")),
            }
        })?;
        self.statuses.push(response.status().as_u16());
        Ok(response)
    }

    async fn receive(&mut self, mut response: reqwest::Response, url: &Url) -> Result<&Reply, Fault> {
        let status = response.status().as_u16();
        let scrubber = self.shared.secrets.scrubber();
        let mut headers = std::mem::take(response.headers_mut());
        scrubber.headers(&mut headers);
        let follows_unknown = self.is_write && self.sent > self.declined + 1;
        self.declined += usize::from(response.status().is_client_error());
        let body = Body::Unreadable("it did not arrive within the time-out".to_owned());
        let reply = self.latest.insert(Reply { status, headers, body, earlier_statuses: Vec::new(), follows_unknown });
        reply.body = match clients::read_body(response).await {
            Ok(bytes) => {
                let is_long = bytes.len() > LONG_REPLY_BYTES;
                let decode = || reply::decode(self.operation, status, &reply.headers, bytes, &scrubber);
                if is_long { crate::threads::aside(decode) } else { decode() }
            }
            // A write's status tells its outcome, with or without the body.
            Err(Cut::Broken(cause)) if !self.is_write && status < 400 => {
                return Err(Fault::Passing(format!("The reply from {} was cut short: {cause}.", origin::shown(url))));
            }
            Err(cut) => Body::Unreadable(cut.to_string()),
        };
        Ok(reply)
    }

    fn timed_out(&self, timeout: Duration) -> String {
        let origin = origin::shown(self.base_url);
        match self.sent {
            0 => format!("The request to {origin} timed out after {timeout:?}, waiting for its turn or for a token."),
            _ => format!("The request to {origin} timed out after {timeout:?}."),
        }
    }

    fn conclude(mut self, fault: Option<String>) -> Result<Reply, Failure> {
        let stands = |reply: &Reply| fault.is_none() || self.is_write || reply.status >= 400;
        let prose = match self.latest.take().filter(stands) {
            Some(reply) if reply.follows_unknown && (400..500).contains(&reply.status) => {
                let words = match &reply.body {
                    // Only the engine can apply `redact` paths, and it gets no reply from here.
                    Body::Json(_) if self.upstream.has_redactions => String::new(),
                    Body::Json(json) => quoted(&value::to_string(json)),
                    Body::Text(text) => quoted(text),
                    _ => String::new(),
                };
                format!(
                    "The first attempt's outcome is unknown. The API answered the second with {}, which it may also \
                     do when the first took effect{words}.",
                    reply.status
                )
            }
            Some(reply) => {
                self.statuses.pop();
                return Ok(Reply { earlier_statuses: self.statuses, ..reply });
            }
            None => fault.unwrap_or_default(),
        };
        Err(Failure { prose, may_have_arrived: self.sent > 0, statuses: self.statuses })
    }
}
