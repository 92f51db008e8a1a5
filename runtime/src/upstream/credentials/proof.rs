//! A credential in the form that goes on the wire.

use base64::prelude::{BASE64_STANDARD, Engine};
use http::header::AUTHORIZATION;
use http::{HeaderMap, HeaderName, HeaderValue};
use secrecy::{ExposeSecret, SecretString};
use url::{Url, form_urlencoded};

use crate::plan::SchemeKind;
use crate::upstream::MASK;
use crate::upstream::request::{add_cookies, header_name, header_value, percent_encode};

/// Passwords that APIs prescribe when the user name is the key.
const PLACEHOLDER_PASSWORDS: [&str; 5] = ["", "x", "X", "api_token", "x-oauth-basic"];

pub(in crate::upstream) struct Proof {
    place: Place,
    secret: SecretString,
}

enum Place {
    Header(HeaderName, HeaderValue),
    Query(String),
    Cookie(String),
}

impl Proof {
    /// The error ends a sentence that starts with the variable's name.
    pub(super) fn new(kind: &SchemeKind, secret: &str) -> Result<Self, String> {
        let header = |name, prefix: &str, text: &str| {
            let mut value = header_value(&[prefix, without_prefix(text, prefix)].concat())?;
            value.set_sensitive(true);
            Ok::<_, String>(Place::Header(name, value))
        };
        let place = match kind {
            _ if secret.contains(char::is_control) => return Err("holds a line break or a control character".into()),
            SchemeKind::Bearer | SchemeKind::OAuth2(_) => header(AUTHORIZATION, "Bearer ", secret)?,
            SchemeKind::Basic if !secret.contains(':') => return Err("must have the form user:password".into()),
            SchemeKind::Basic => header(AUTHORIZATION, "Basic ", &BASE64_STANDARD.encode(secret))?,
            SchemeKind::Header { name, prefix } => header(header_name(name)?, prefix, secret)?,
            SchemeKind::Query { name } => Place::Query(name.clone()),
            SchemeKind::Cookie { .. } if secret.contains(';') => return Err("must be one cookie's value".into()),
            SchemeKind::Cookie { name } => Place::Cookie(name.clone()),
        };
        Ok(Self { place, secret: secret.into() })
    }

    fn query_pair(&self, name: &str) -> String {
        format!("{}={}", percent_encode(name), percent_encode(self.secret.expose_secret()))
    }
}

/// Adds the proofs to a request for the API's own origin.
pub(in crate::upstream) fn attach(
    proofs: &[impl AsRef<Proof>],
    url: &mut Url,
    headers: &mut HeaderMap,
) -> Result<(), String> {
    let mut pairs = Vec::new();
    for proof in proofs.iter().map(AsRef::as_ref) {
        match &proof.place {
            Place::Header(name, value) => drop(headers.insert(name, value.clone())),
            Place::Cookie(name) => add_cookies(headers, &format!("{name}={}", proof.secret.expose_secret()))
                .map_err(|why| format!("The cookie `{name}` {why}."))?,
            Place::Query(name) => {
                // A redirect or a next-page link may already have it, whole or masked.
                retain_pairs(url, |key, _| key != name);
                pairs.push(proof.query_pair(name));
            }
        }
    }
    // Some APIs take a token in a header and write it into their links. With several, there is no telling which.
    let masked: Vec<_> =
        url.query_pairs().filter(|(_, value)| value == MASK).map(|(key, _)| key.into_owned()).collect();
    if !masked.is_empty() {
        retain_pairs(url, |_, value| value != MASK);
        if let [proof] = proofs {
            pairs.extend(masked.iter().map(|name| proof.as_ref().query_pair(name)));
        }
    }
    if !pairs.is_empty() {
        pairs.splice(..0, url.query().filter(|query| !query.is_empty()).map(str::to_owned));
        url.set_query(Some(&pairs.join("&")));
    }
    Ok(())
}

/// Filters a query by decoded name and value. The pairs that stay keep their spelling, which may be signed.
pub(in crate::upstream) fn retain_pairs(url: &mut Url, keep: impl Fn(&str, &str) -> bool) {
    let Some(query) = url.query() else { return };
    let is_kept = |pair: &&str| form_urlencoded::parse(pair.as_bytes()).all(|(name, value)| keep(&name, &value));
    let kept = query.split('&').filter(is_kept).collect::<Vec<_>>().join("&");
    url.set_query(Some(kept.as_str()).filter(|kept| !kept.is_empty()));
}

/// The whole of a variable's value, and the part of it that an upstream may echo alone.
pub(in crate::upstream) fn secrets_in<'s>(kind: &SchemeKind, whole: &'s str) -> impl Iterator<Item = &'s str> {
    let part = match kind {
        SchemeKind::Basic => whole
            .split_once(':')
            .map(|(user, password)| if PLACEHOLDER_PASSWORDS.contains(&password) { user } else { password }),
        SchemeKind::Query { .. } | SchemeKind::Cookie { .. } => None,
        _ => whole.split_once(' ').map(|(_, token)| token.trim()),
    };
    std::iter::once(whole).chain(part)
}

/// People paste `Bearer abc` as the token.
fn without_prefix<'t>(text: &'t str, prefix: &str) -> &'t str {
    match text.split_at_checked(prefix.len()) {
        Some((start, rest)) if prefix.ends_with(' ') && start.eq_ignore_ascii_case(prefix) => rest,
        _ => text,
    }
}
