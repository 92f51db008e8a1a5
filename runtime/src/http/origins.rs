//! Keeps web pages out: `Host` against DNS rebinding, `Origin` against other sites, and CORS for the approved ones.

use std::net::{IpAddr, SocketAddr};

use axum::response::{IntoResponse, Response};
use http::header::{
    ACCESS_CONTROL_ALLOW_HEADERS, ACCESS_CONTROL_ALLOW_METHODS, ACCESS_CONTROL_ALLOW_ORIGIN,
    ACCESS_CONTROL_EXPOSE_HEADERS, ACCESS_CONTROL_MAX_AGE, ACCESS_CONTROL_REQUEST_HEADERS, HOST, ORIGIN, VARY,
};
use http::uri::Authority;
use http::{HeaderMap, HeaderValue, StatusCode};

use super::refusal::Refusal;
use crate::answer::shorten;

pub(super) struct Origins {
    hosts: Vec<String>,
    origins: Vec<String>,
    is_on_loopback: bool,
}

impl Origins {
    pub fn new(hosts: Vec<String>, mut origins: Vec<String>, address: SocketAddr) -> Self {
        origins.extend(["localhost", "127.0.0.1", "[::1]"].map(|host| format!("http://{host}:{}", address.port())));
        Self { hosts, origins, is_on_loopback: address.ip().to_canonical().is_loopback() }
    }

    /// Gives the request's `Origin`, when it has an approved one.
    pub fn check(&self, headers: &HeaderMap) -> Result<Option<HeaderValue>, Refusal> {
        let host = headers.get(HOST).map(HeaderValue::as_bytes).unwrap_or_default();
        if !Authority::try_from(host).is_ok_and(|authority| self.knows(authority.host())) {
            return Err(refuse("Host", host, "give it in --public-url or --http-host"));
        }
        let is_approved =
            |origin: &[u8]| self.origins.iter().any(|known| known.as_bytes().eq_ignore_ascii_case(origin));
        match headers.get_all(ORIGIN).iter().find(|origin| !is_approved(origin.as_bytes())) {
            Some(origin) => Err(refuse("Origin", origin.as_bytes(), "list it in --http-origin")),
            None => Ok(headers.get(ORIGIN).cloned()),
        }
    }

    /// Only a name can be rebound, so a server beyond loopback answers to any of its addresses.
    fn knows(&self, host: &str) -> bool {
        let address = host.trim_matches(['[', ']']).parse::<IpAddr>();
        address.is_ok_and(|address| address.is_loopback() || !self.is_on_loopback)
            || self.hosts.iter().map(String::as_str).chain(["localhost"]).any(|known| known.eq_ignore_ascii_case(host))
    }
}

fn refuse(header: &str, value: &[u8], remedy: &str) -> Refusal {
    let value = String::from_utf8_lossy(value);
    let prose = format!("The {header} `{}` is not allowed. The server's operator can {remedy}.", shorten(&value, 200));
    Refusal::new(StatusCode::FORBIDDEN, prose)
}

/// A browser's question before a request, which comes without credentials.
pub(super) fn preflight(headers: &HeaderMap) -> Response {
    let asked =
        headers.get(ACCESS_CONTROL_REQUEST_HEADERS).map(|names| [(ACCESS_CONTROL_ALLOW_HEADERS, names.clone())]);
    let fixed = [(ACCESS_CONTROL_ALLOW_METHODS, "GET, POST, DELETE"), (ACCESS_CONTROL_MAX_AGE, "600")];
    (StatusCode::NO_CONTENT, asked, fixed, ()).into_response()
}

/// Lets a page of an approved origin read the response.
pub(super) fn share(response: Response, origin: HeaderValue) -> Response {
    let fixed = [(ACCESS_CONTROL_EXPOSE_HEADERS, "Mcp-Session-Id, WWW-Authenticate, Retry-After"), (VARY, "Origin")];
    ([(ACCESS_CONTROL_ALLOW_ORIGIN, origin)], fixed, response).into_response()
}
