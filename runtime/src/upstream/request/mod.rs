//! Turns checked arguments into a request that holds no credential.
//!
//! No value changes the route or adds a parameter, header, cookie or part: what cannot be escaped is refused.

mod body;
mod multipart;
mod path;
mod style;

use bytes::Bytes;
use http::header::{ACCEPT, CONTENT_TYPE, COOKIE};
use http::{HeaderMap, HeaderName, HeaderValue, Method};
use url::{Position, Url, form_urlencoded};

use super::credentials::Credentials;
use super::media::{self, Kind};
use super::origin;
use super::scrub::{MASK, holds_mask};
use crate::plan::{Location, Operation, Parameter, Style};
use crate::value::{self, Val};
pub(super) use style::percent_encode;
use style::{Escape, Pair, Writer};

/// The transport writes these itself. From an argument, they would redirect or split the request.
const FRAMING_HEADERS: [&str; 5] = ["host", "content-length", "transfer-encoding", "connection", "upgrade"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Request {
    pub method: Method,
    pub url: Url,
    pub headers: HeaderMap,
    pub body: Option<Bytes>,
}

impl Request {
    /// The same request at a relative or absolute link. Sending it puts back a credential that was masked there.
    pub fn next_page(&self, link: &str) -> Result<Self, String> {
        let url = origin::resolve(&self.url, link).ok_or("The link to the next page is not an HTTP URL.")?;
        if !origin::same(&url, &self.url) {
            return Err(format!(
                "The link to the next page leads to {}, another origin than the API's {}, so it was not followed.",
                origin::shown(&url),
                origin::shown(&self.url)
            ));
        }
        let mut pairs = form_urlencoded::parse(url.query().unwrap_or_default().as_bytes());
        if holds_mask(url.path().as_bytes()) || pairs.any(|(_, value)| value != MASK && value.contains(MASK)) {
            return Err("The link to the next page holds a secret in a form that cannot be put back.".to_owned());
        }
        Ok(Self { method: self.method.clone(), url, headers: self.headers.clone(), body: self.body.clone() })
    }
}

pub(super) fn prepare(
    operation: &Operation,
    base_url: &Url,
    arguments: &Val,
    fixed_headers: &[(String, String)],
    credentials: &Credentials,
) -> Result<Request, String> {
    refuse_masks(arguments)?;
    let (path, literal_query) = path::expand(operation, arguments)?;
    let mut query: Vec<String> = base_url.query().map(str::to_owned).into_iter().chain(literal_query).collect();
    let literals = query.len();
    let mut cookies = Vec::new();
    let mut headers = HeaderMap::new();
    if let Some(accept) = &operation.accept {
        headers.insert(ACCEPT, header_value(accept).map_err(|why| format!("The Accept header {why}."))?);
    }

    for parameter in &operation.parameters {
        let Some(value) = value::field(arguments, &parameter.argument) else { continue };
        let written = match parameter.location {
            Location::Path => Ok(()),
            Location::Header => write_header(parameter, value, &mut headers),
            Location::QueryString => whole_query(parameter, value, credentials).map(|text| query.push(text)),
            Location::Query | Location::Cookie => pairs(parameter, value).and_then(|pairs| {
                let is_query = parameter.location == Location::Query;
                refuse_others_names(parameter, &pairs, |name| {
                    credentials.occupies(parameter.location, name)
                        || operation.parameters.iter().any(|it| it.location == parameter.location && it.name == name)
                        || is_query && query[..literals].iter().any(|literal| has_name(literal, name))
                })?;
                (if is_query { &mut query } else { &mut cookies }).extend(pairs.iter().map(Pair::joined));
                Ok(())
            }),
        };
        written.map_err(|why| refusal(&parameter.argument, &why))?;
    }
    for (name, text) in fixed_headers {
        let header = header_name(name).and_then(|name| Ok((name, header_value(text)?)));
        let (name, value) = header.map_err(|why| format!("The API's header `{name}` {why}."))?;
        headers.insert(name, value);
    }
    if !cookies.is_empty() {
        add_cookies(&mut headers, &cookies.join("; ")).map_err(|why| format!("A cookie {why}."))?;
    }
    let body = operation.body.as_ref().map(|body| body::encode(body, arguments)).transpose()?.flatten();
    if let Some((media_type, _)) = &body {
        headers.insert(CONTENT_TYPE, header_value(media_type).map_err(|why| format!("The media type {why}."))?);
    }

    query.retain(|piece| !piece.is_empty());
    let base = base_url[..Position::AfterPath].trim_end_matches('/');
    let url = [base, &path, if query.is_empty() { "" } else { "?" }, &query.join("&")].concat();
    Ok(Request {
        method: operation.method.parse().map_err(|_| format!("`{}` is not an HTTP method.", operation.method))?,
        url: Url::parse(&url).map_err(|error| format!("The request's URL is not valid: {error}."))?,
        headers,
        body: body.map(|(_, bytes)| bytes),
    })
}

/// Appends to the one `Cookie` header that a request may have.
pub(super) fn add_cookies(headers: &mut HeaderMap, cookies: &str) -> Result<(), String> {
    let earlier = headers.get(COOKIE).map(|earlier| format!("{}; ", String::from_utf8_lossy(earlier.as_bytes())));
    let mut value = header_value(&(earlier.unwrap_or_default() + cookies))?;
    value.set_sensitive(true);
    headers.insert(COOKIE, value);
    Ok(())
}

pub(super) fn header_name(name: &str) -> Result<HeaderName, String> {
    name.parse().map_err(|_| format!("needs the header `{name}`, which is not a valid name"))
}

pub(super) fn header_value(text: &str) -> Result<HeaderValue, String> {
    HeaderValue::from_bytes(text.as_bytes())
        .map_err(|_| "holds a line break or another control character, which a header cannot carry".to_owned())
}

fn refusal(argument: &str, why: &str) -> String {
    format!("`{argument}` {why}.")
}

fn mask_refusal() -> String {
    format!(
        "holds {MASK}, which stands for a secret that was hidden from you. Sending it back could overwrite the real \
         value, so leave it out"
    )
}

fn refuse_masks(arguments: &Val) -> Result<(), String> {
    fn is_masked(value: &Val) -> bool {
        match value {
            Val::TStr(text) | Val::BStr(text) => holds_mask(text),
            Val::Arr(items) => items.iter().any(is_masked),
            Val::Obj(fields) => fields.iter().any(|(key, field)| is_masked(key) || is_masked(field)),
            Val::Null | Val::Bool(_) | Val::Num(_) => false,
        }
    }
    match style::fields(arguments).find(|(_, value)| is_masked(value)) {
        Some((argument, _)) => Err(refusal(&argument, &mask_refusal())),
        None => Ok(()),
    }
}

/// The writer for a parameter and the value that it writes, which for a `content` parameter is one text.
fn writer_of(parameter: &Parameter, value: &Val) -> (Writer, Val) {
    let escape = match parameter.location {
        Location::Header => Escape::None,
        Location::Cookie if parameter.style == Style::Cookie => Escape::None,
        Location::Path if parameter.allow_reserved => Escape::PathReserved,
        Location::Query if parameter.allow_reserved => Escape::QueryReserved,
        _ => Escape::All,
    };
    match &parameter.media_type {
        Some(media_type) => (
            Writer { style: Style::Simple, explode: false, escape },
            Val::utf8_str(body::text_as(media_type, value).into_owned()),
        ),
        None => (Writer { style: parameter.style, explode: parameter.explode, escape }, value.clone()),
    }
}

fn pairs(parameter: &Parameter, value: &Val) -> Result<Vec<Pair>, String> {
    let (writer, value) = writer_of(parameter, value);
    let pairs = writer.pairs(&parameter.name, &value)?;
    if writer.escape == Escape::None
        && pairs.iter().any(|pair| pair.name.contains([';', '=', ' ']) || pair.value.contains(';'))
    {
        return Err("holds a character that would start another cookie".to_owned());
    }
    Ok(pairs)
}

/// An exploded object's keys become names on the wire, where they must not pose as anything else.
fn refuse_others_names(parameter: &Parameter, pairs: &[Pair], is_taken: impl Fn(&str) -> bool) -> Result<(), String> {
    let mut names = pairs.iter().map(|pair| percent_encoding::percent_decode_str(&pair.name).decode_utf8_lossy());
    let is_own =
        |name: &str| name.strip_prefix(&parameter.name).is_some_and(|rest| rest.is_empty() || rest.starts_with('['));
    match names.find(|name| !is_own(name) && is_taken(name)) {
        Some(name) => Err(format!("has the key `{name}`, which is the name of another parameter")),
        None => Ok(()),
    }
}

fn has_name(query: &str, name: &str) -> bool {
    form_urlencoded::parse(query.as_bytes()).any(|(key, _)| key == name)
}

fn write_header(parameter: &Parameter, value: &Val, headers: &mut HeaderMap) -> Result<(), String> {
    let name = header_name(&parameter.name)?;
    let (writer, value) = writer_of(parameter, value);
    if let Some(text) = writer.text(&parameter.name, &value)?
        && !FRAMING_HEADERS.contains(&name.as_str())
    {
        headers.insert(name, header_value(&text)?);
    }
    Ok(())
}

fn whole_query(parameter: &Parameter, value: &Val, credentials: &Credentials) -> Result<String, String> {
    let media_type = parameter.media_type.as_deref().unwrap_or("text/plain");
    if media::kind(media_type) != Kind::Form || !matches!(value, Val::Obj(_)) {
        return Ok(percent_encode(&body::text_as(media_type, value)));
    }
    match style::fields(value).find(|(name, _)| credentials.occupies(Location::Query, name)) {
        Some((name, _)) => Err(format!("has the key `{name}`, which is the name of a credential")),
        None => body::form(value, &[]),
    }
}
