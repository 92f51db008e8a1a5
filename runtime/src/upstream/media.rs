//! Sorts media types into the few kinds that are written and read differently.

pub(super) const OCTET_STREAM: &str = "application/octet-stream";

const TEXT_SUBTYPES: [&str; 12] =
    ["xml", "yaml", "toml", "csv", "javascript", "graphql", "sql", "ndjson", "jsonl", "jsonlines", "json-seq", "jwt"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Json,
    Form,
    Multipart,
    Text,
    Binary,
}

pub fn kind(media_type: &str) -> Kind {
    let (main, subtype) = essence(media_type).split_once('/').unwrap_or_default();
    let suffix = subtype.rsplit('+').next().unwrap_or(subtype);
    let is = |name: &str| suffix.strip_prefix("x-").unwrap_or(suffix).eq_ignore_ascii_case(name);
    if is("json") || subtype.starts_with("x-amz-json") {
        Kind::Json
    } else if is("www-form-urlencoded") {
        Kind::Form
    } else if main.eq_ignore_ascii_case("multipart") {
        Kind::Multipart
    } else if main.eq_ignore_ascii_case("text") || TEXT_SUBTYPES.into_iter().any(is) {
        Kind::Text
    } else {
        Kind::Binary
    }
}

/// The type without its parameters.
pub fn essence(media_type: &str) -> &str {
    media_type.split(';').next().unwrap_or(media_type).trim()
}

/// The first in a list of types that is not a range such as `image/*`.
pub(super) fn concrete(media_types: &str) -> Option<&str> {
    media_types.split(',').map(str::trim).find(|media_type| media_type.contains('/') && !media_type.contains('*'))
}

/// The encoding that the `charset` parameter names, else UTF-8.
pub(super) fn charset(media_type: &str) -> &'static encoding_rs::Encoding {
    let mut parameters = media_type.split(';').filter_map(|parameter| parameter.split_once('='));
    parameters
        .find(|(name, _)| name.trim().eq_ignore_ascii_case("charset"))
        .and_then(|(_, label)| encoding_rs::Encoding::for_label_no_replacement(label.trim_matches('"').as_bytes()))
        .unwrap_or(encoding_rs::UTF_8)
}
