//! A fixture file: the requests of one call, each with its reply. Users keep these, so the format has a version.

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::upstream::{Body, Failure, Reply};
use crate::value;

pub(super) const FORMAT: u64 = 1;

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Fixture {
    pub(super) format: u64,
    /// What `now` was, in RFC 3339.
    pub(super) now: String,
    /// By variable. Only where replies link to their next page, which must be on the API's origin.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(super) base_urls: BTreeMap<String, String>,
    pub exchanges: Vec<Exchange>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Exchange {
    /// After `NAME:` for an API under `[apis]`.
    pub operation: String,
    /// The method, then the path and query after the base URL.
    pub request: String,
    /// The request's body.
    #[serde(default, skip_serializing_if = "Value::is_null")]
    pub sent: Value,
    /// Why there was no reply.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failure: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub status: Option<u16>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub headers: BTreeMap<String, String>,
    /// JSON, or a text as a string.
    #[serde(default, skip_serializing_if = "Value::is_null")]
    pub body: Value,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file: Option<File>,
    /// Why the body could not be read.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unreadable: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct File {
    pub media_type: String,
    pub base64: String,
}

impl Fixture {
    /// The error completes the sentence "this fixture …".
    pub fn parse(text: &str) -> Result<Self, String> {
        #[derive(Deserialize)]
        struct Format {
            format: u64,
        }
        let malformed = |error| format!("is malformed: {error}");
        let Format { format } = serde_json::from_str(text).map_err(malformed)?;
        if format != FORMAT {
            return Err(format!("has format {format}, and this version of mcpgen knows format {FORMAT}"));
        }
        let fixture: Self = serde_json::from_str(text).map_err(malformed)?;
        fixture
            .now
            .parse::<jiff::Timestamp>()
            .map_err(|error| format!("has a `now` that is not an instant: {error}"))?;
        for exchange in &fixture.exchanges {
            drop(exchange.reply().map_err(|why| format!("{why} for `{}`", exchange.request))?);
        }
        Ok(fixture)
    }
}

impl Exchange {
    /// The outer error says what is wrong with the file.
    pub(super) fn reply(&self) -> Result<Result<Reply, Failure>, &'static str> {
        let status = match (&self.failure, self.status) {
            (Some(prose), None) => {
                return Ok(Err(Failure { prose: prose.clone(), may_have_arrived: true, statuses: Vec::new() }));
            }
            (None, Some(status @ 200..=599)) => status,
            _ => return Err("needs either a `status` from 200 to 599 or a `failure`"),
        };
        let header = |(name, text): (&String, &String)| Some((name.parse().ok()?, text.parse().ok()?));
        let headers: Option<Vec<(http::HeaderName, _)>> = self.headers.iter().map(header).collect();
        let headers = headers.ok_or("has a header that HTTP does not allow")?.into_iter().collect();
        let body = match (&self.unreadable, &self.file) {
            (Some(reason), _) => Body::Unreadable(reason.clone()),
            (_, Some(File { media_type, base64 })) => {
                let bytes = BASE64_STANDARD.decode(base64).map_err(|_| "has a `file` that is not in base64")?;
                Body::Binary { media_type: media_type.clone(), bytes: bytes.into() }
            }
            _ => match &self.body {
                Value::Null => Body::Empty,
                Value::String(text) => Body::Text(text.clone()),
                json => Body::Json(value::from_json(json)),
            },
        };
        Ok(Ok(Reply { status, headers, body, ..Reply::default() }))
    }
}
