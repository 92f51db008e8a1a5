//! Turns a response's bytes into a scrubbed value, and reads its paging and back-off headers.

use std::borrow::Cow;
use std::time::{Duration, SystemTime};

use bytes::Bytes;
use http::HeaderMap;
use http::header::{CONTENT_ENCODING, CONTENT_TYPE, LINK, RETRY_AFTER};

use super::media::{self, Kind};
use super::scrub::Scrubber;
use crate::plan::Operation;
use crate::value::{self, Val};

/// An answer of any status, scrubbed of secrets.
#[derive(Clone, Debug, Default)]
pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: Body,
    /// Of the redirects and the attempts before this one.
    pub earlier_statuses: Vec<u16>,
    /// This answers the resend of a write whose first outcome is unknown, so it cannot prove that nothing changed.
    pub follows_unknown: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Body {
    #[default]
    Empty,
    Json(Val),
    Text(String),
    Binary {
        media_type: String,
        bytes: Bytes,
    },
    /// Why, as a clause such as "it was cut short". The status still stands.
    Unreadable(String),
}

impl Reply {
    /// The target of the `Link` header's `next` relation (RFC 8288), as written.
    pub fn next_link(&self) -> Option<String> {
        let mut headers = self.headers.get_all(LINK).iter();
        headers.find_map(|header| next_in(&String::from_utf8_lossy(header.as_bytes())).map(str::to_owned))
    }

    pub fn retry_after(&self) -> Option<Duration> {
        let text = self.headers.get(RETRY_AFTER)?.to_str().ok()?.trim();
        match text.parse() {
            Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
            Err(_) => Some(httpdate::parse_http_date(text).ok()?.duration_since(SystemTime::now()).unwrap_or_default()),
        }
    }
}

/// `headers` are already scrubbed.
pub(super) fn decode(
    operation: &Operation,
    status: u16,
    headers: &HeaderMap,
    bytes: Bytes,
    scrubber: &Scrubber,
) -> Body {
    if bytes.is_empty() {
        return Body::Empty;
    }
    // The client takes this header away when it has decompressed. Bytes still compressed cannot be scrubbed.
    let coding = headers.get(CONTENT_ENCODING).and_then(|coding| coding.to_str().ok());
    if let Some(coding @ ("br" | "deflate" | "zstd" | "compress" | "x-gzip")) = coding {
        return Body::Unreadable(format!("it is compressed as {coding}, which was not asked for"));
    }
    let is_error = status >= 400;
    let label = headers.get(CONTENT_TYPE).and_then(|label| label.to_str().ok()).unwrap_or_default();
    let as_json = || {
        let source = match media::charset(label).decode(&bytes).0 {
            Cow::Borrowed(text) => bytes.slice_ref(text.as_bytes()),
            Cow::Owned(text) => text.into(),
        };
        let value = value::parse(source.clone())?;
        Ok::<_, String>(Body::Json(scrubber.json(&value, &source, &operation.secret_fields, is_error).unwrap_or(value)))
    };
    let as_text = || {
        let text = media::charset(label).decode(&bytes).0;
        Body::Text(scrubber.text(&text, is_error).unwrap_or_else(|| text.into_owned()))
    };

    let kind = media::kind(label);
    if kind == Kind::Json {
        return match as_json() {
            Ok(body) => body,
            Err(_) if bytes.trim_ascii().is_empty() => Body::Empty,
            // Gateways label their plain error messages as JSON, and those words are worth keeping.
            Err(_) if is_error => as_text(),
            Err(why) => {
                let why = scrubber.text(&why, true).unwrap_or(why);
                Body::Unreadable(format!("it is labelled as JSON but is not valid: {why}"))
            }
        };
    }
    if may_be_json(operation, media::essence(label), &bytes)
        && let Ok(body) = as_json()
    {
        return body;
    }
    let is_unlabelled_text = label.is_empty() && !bytes.contains(&0) && str::from_utf8(&bytes).is_ok();
    if matches!(kind, Kind::Text | Kind::Form) || is_unlabelled_text {
        return as_text();
    }
    let media_type = if label.is_empty() { media::OCTET_STREAM } else { media::essence(label) };
    Body::Binary { media_type: media_type.to_ascii_lowercase(), bytes: scrubber.binary(&bytes).unwrap_or(bytes) }
}

/// Whether the label is absent, or is a framework's default on an operation that promises JSON.
fn may_be_json(operation: &Operation, label: &str, bytes: &[u8]) -> bool {
    let mut promised = operation.accept.as_deref().unwrap_or("application/json").split(',').map(media::essence);
    let is_default = matches!(label, "text/plain" | "text/html" | media::OCTET_STREAM)
        && !promised.clone().any(|promised| promised == label)
        && matches!(bytes.trim_ascii_start().first(), Some(b'{' | b'['));
    (label.is_empty() || is_default)
        && promised.any(|promised| promised == "*/*" || media::kind(promised) == Kind::Json)
}

fn next_in(mut header: &str) -> Option<&str> {
    loop {
        let (target, rest) = header.split_once('<')?.1.split_once('>')?;
        let (parameters, rest) = split_unquoted(rest, ',');
        if relations(parameters).split_ascii_whitespace().any(|relation| relation.eq_ignore_ascii_case("next")) {
            return Some(target.trim());
        }
        header = rest;
    }
}

fn relations(mut parameters: &str) -> &str {
    while !parameters.is_empty() {
        let (parameter, rest) = split_unquoted(parameters, ';');
        if let Some((name, value)) = parameter.split_once('=')
            && name.trim().eq_ignore_ascii_case("rel")
        {
            return value.trim().trim_matches(['"', '\'']);
        }
        parameters = rest;
    }
    ""
}

fn split_unquoted(text: &str, separator: char) -> (&str, &str) {
    let (mut quoted, mut escaped) = (false, false);
    let split = text.split_once(|character| {
        quoted ^= character == '"' && !escaped;
        escaped = quoted && character == '\\' && !escaped;
        character == separator && !quoted
    });
    split.unwrap_or((text, ""))
}
