//! HTTP clients that do nothing on their own (no redirect, no retry, no `Referer`), and bounded reading.

use std::cell::Cell;
use std::error::Error;
use std::fmt;
use std::sync::OnceLock;
use std::time::Duration;

use bytes::Bytes;
use http::HeaderValue;
use reqwest::{Client, Response};
use url::Url;

use crate::plan::Plan;
use crate::upstream::origin;

/// Counted after decompression.
const MAX_REPLY_BYTES: usize = 32 << 20;

/// Below the default time-out, so that an unreachable host is known not to have got a write.
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

/// Below the 60 s after which load balancers drop a connection, which would leave a write's outcome unknown.
const IDLE_TIMEOUT: Duration = Duration::from_secs(30);

/// More would only spread the connections thin.
pub const MOST_LANES: usize = 16;

thread_local! {
    /// Which of the server's runtimes this thread serves. Each has its own connections, so a call never wakes another.
    pub static LANE: Cell<usize> = const { Cell::new(0) };
}

type LazyClient = OnceLock<Result<Client, String>>;

pub(crate) struct Clients {
    user_agent: HeaderValue,
    /// By lane, then by whether the host is loopback, then by whether it speaks TLS.
    clients: Box<[[[LazyClient; 2]; 2]; MOST_LANES]>,
}

impl Clients {
    pub fn new(plan: &Plan) -> Self {
        let user_agent = format!("{}-mcp/{}", plan.name, plan.version).try_into();
        Self { user_agent: user_agent.unwrap_or(HeaderValue::from_static("mcpgen")), clients: Default::default() }
    }

    /// One request and its status and body, unscrubbed. The error is a clause.
    pub async fn fetch(&self, request: reqwest::Request) -> Result<(u16, Bytes), String> {
        let response = self.get(request.url())?.execute(request).await.map_err(cause)?;
        Ok((response.status().as_u16(), read_body(response).await.map_err(|cut| cut.to_string())?))
    }

    pub(super) fn get(&self, url: &Url) -> Result<&Client, String> {
        let (is_loopback, is_tls) = (origin::is_loopback(url), url.scheme() == "https");
        let client = &self.clients[LANE.get()][usize::from(is_loopback)][usize::from(is_tls)];
        client.get_or_init(|| self.build(is_loopback, is_tls)).as_ref().map_err(String::clone)
    }

    fn build(&self, is_loopback: bool, is_tls: bool) -> Result<Client, String> {
        install_tls_provider();
        let mut builder = Client::builder()
            .user_agent(self.user_agent.clone())
            .redirect(reqwest::redirect::Policy::none())
            .retry(reqwest::retry::never())
            .referer(false)
            .connect_timeout(CONNECT_TIMEOUT)
            .pool_idle_timeout(IDLE_TIMEOUT);
        if is_loopback {
            builder = builder.no_proxy();
        }
        if !is_tls {
            // Loading the system's roots takes milliseconds, and fails in an image that has none.
            builder = builder.tls_certs_only([]);
        }
        builder.build().map_err(|error| format!("no HTTP client could be set up: {}", cause(error)))
    }
}

/// Must come before any `reqwest` client is built. It does nothing when the process has a provider already.
#[allow(deprecated, reason = "ring lacks post-quantum key exchange, but builds far faster than aws-lc")]
pub fn install_tls_provider() {
    let _ = rustls::crypto::ring::default_provider().install_default();
}

/// Why a body was not read to its end.
pub(super) enum Cut {
    TooLarge,
    Broken(String),
}

impl fmt::Display for Cut {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TooLarge => write!(formatter, "it is larger than the limit of {} MiB", MAX_REPLY_BYTES >> 20),
            Self::Broken(cause) => write!(formatter, "it was cut short: {cause}"),
        }
    }
}

pub(super) async fn read_body(mut response: Response) -> Result<Bytes, Cut> {
    let announced = usize::try_from(response.content_length().unwrap_or(0)).unwrap_or(usize::MAX);
    if announced > MAX_REPLY_BYTES {
        return Err(Cut::TooLarge);
    }
    // Copied even when there is one chunk: values point into these bytes, and would pin the connection's buffer.
    let mut bytes = Vec::with_capacity(announced);
    while let Some(chunk) = response.chunk().await.map_err(|error| Cut::Broken(cause(error)))? {
        if bytes.len() + chunk.len() > MAX_REPLY_BYTES {
            return Err(Cut::TooLarge);
        }
        bytes.extend_from_slice(&chunk);
    }
    Ok(bytes.into())
}

/// The innermost error, which is the one that says what happened. It holds no URL.
pub(super) fn cause(error: reqwest::Error) -> String {
    let error = error.without_url();
    let chain = std::iter::successors(Some(&error as &dyn Error), |&error| error.source());
    chain.last().map(ToString::to_string).unwrap_or_default()
}
