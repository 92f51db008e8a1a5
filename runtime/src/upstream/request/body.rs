//! Writes a request's body in its media type.

use std::borrow::Cow;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_PAD_INDIFFERENT;
use bytes::Bytes;

use super::style::{self, Escape, Pair, Writer};
use super::{mask_refusal, multipart, percent_encode, refusal};
use crate::plan::{Body, BodyArguments, Encoding, Style};
use crate::upstream::media::{self, Kind};
use crate::upstream::scrub::holds_mask;
use crate::value::{self, Val};

/// The `Content-Type` and the bytes; `None` for an optional body of which nothing was given.
pub(super) fn encode(body: &Body, arguments: &Val) -> Result<Option<(String, Bytes)>, String> {
    let value = match &body.arguments {
        BodyArguments::Fields(names) => {
            let given = names.iter().filter_map(|(argument, field)| {
                Some((Val::utf8_str(field.clone()), value::field(arguments, argument)?.clone()))
            });
            let fields: jaq_json::Map = given.collect();
            (body.required || !fields.is_empty()).then(|| Val::obj(fields))
        }
        BodyArguments::Whole(argument) => value::field(arguments, argument).cloned(),
        BodyArguments::File(argument) => {
            let file = value::field(arguments, argument).map(|file| File::read(file, Some(&body.media_type)));
            let file = file.transpose().map_err(|why| refusal(argument, &why))?;
            return Ok(file.map(|file| (file.media_type, file.bytes)));
        }
    };
    let Some(value) = value else { return Ok(None) };
    let is_object = matches!(value, Val::Obj(_));
    let kind = media::kind(&body.media_type);
    let media_type = media::concrete(&body.media_type).unwrap_or(match value {
        Val::TStr(_) if kind != Kind::Json => "text/plain",
        _ => "application/json",
    });
    let encoded = refuse_others_names(body, &value).and_then(|()| match kind {
        Kind::Multipart => multipart::encode(&body.media_type, &value, &body.encodings).map(Some),
        Kind::Form if is_object => form(&value, &body.encodings).map(|text| Some((media_type.to_owned(), text.into()))),
        _ => in_charset(media_type, text_as(media_type, &value)).map(|bytes| Some((media_type.to_owned(), bytes))),
    });
    encoded.map_err(|why| format!("The body {why}."))
}

/// A value in a media type that has no fields: JSON for JSON, and otherwise a string as it is, XML for example.
pub(super) fn text_as<'v>(media_type: &str, value: &'v Val) -> Cow<'v, str> {
    if media::kind(media_type) == Kind::Json { value::to_string(value).into() } else { style::plain(value) }
}

pub(super) fn form(object: &Val, encodings: &[Encoding]) -> Result<String, String> {
    let mut pairs = Vec::new();
    for (name, value) in style::fields(object) {
        let encoding = encodings.iter().find(|encoding| encoding.field == name);
        let reserved = encoding.is_some_and(|encoding| encoding.allow_reserved);
        let escape = if reserved { Escape::QueryReserved } else { Escape::All };
        let written = match encoding {
            Some(Encoding { file: true, .. }) => style::items(value)
                .map(|file| {
                    let bytes = File::read(file, None)?.bytes;
                    let value = percent_encoding::percent_encode(&bytes, percent_encoding::NON_ALPHANUMERIC);
                    Ok(Pair { name: percent_encode(&name), value: value.collect() })
                })
                .collect(),
            Some(&Encoding { style: Some((style, explode)), .. }) => {
                Writer { style, explode, escape }.pairs(&name, value)
            }
            _ => {
                let media_type = encoding.and_then(|encoding| encoding.media_type.as_deref()).unwrap_or_default();
                let writer = Writer { style: Style::Form, explode: true, escape };
                let texts = style::items(value).map(|item| Val::utf8_str(text_as(media_type, item).into_owned()));
                Ok(texts.map(|text| writer.pair(&name, &text)).collect())
            }
        };
        pairs.extend(written.map_err(|why| field_fault(&name, &why))?.iter().map(Pair::joined));
    }
    Ok(pairs.join("&"))
}

/// An exploded object's keys become fields of the form, where they must not pose as the others.
fn refuse_others_names(body: &Body, object: &Val) -> Result<(), String> {
    let is_declared =
        |key: &str| matches!(&body.arguments, BodyArguments::Fields(names) if names.iter().any(|(_, it)| it == key));
    for encoding in &body.encodings {
        if let (Some((style, true)), Some(value)) = (encoding.style, value::field(object, &encoding.field))
            && style != Style::DeepObject
            && let Some((key, _)) = style::fields(value)
                .find(|(key, _)| *key != encoding.field && (is_declared(key) || value::field(object, key).is_some()))
        {
            return Err(field_fault(&encoding.field, &format!("has the key `{key}`, the name of another field")));
        }
    }
    Ok(())
}

pub(super) fn field_fault(name: &str, why: &str) -> String {
    format!("has a field `{name}` that {why}")
}

fn in_charset(media_type: &str, text: Cow<str>) -> Result<Bytes, String> {
    let charset = media::charset(media_type);
    if charset == encoding_rs::UTF_8 {
        return Ok(text.into_owned().into());
    }
    match charset.encode(&text) {
        (bytes, used, false) if used == charset => Ok(bytes.into_owned().into()),
        _ => Err(format!("cannot be written in the character set of {media_type}")),
    }
}

pub(super) struct File {
    pub name: Option<String>,
    pub media_type: String,
    pub bytes: Bytes,
}

impl File {
    /// Reads `{ filename, content | content_base64, media_type }`. `declared` lists the spec's media types for it.
    pub fn read(file: &Val, declared: Option<&str>) -> Result<Self, String> {
        let text = |name| value::field(file, name).and_then(value::as_str);
        let bytes = match (text("content"), text("content_base64")) {
            (Some(content), None) => content.as_bytes().to_vec(),
            (None, Some(encoded)) => STANDARD_PAD_INDIFFERENT
                .decode(encoded.split_ascii_whitespace().collect::<String>().replace('-', "+").replace('_', "/"))
                .map_err(|_| "has a `content_base64` that is not valid base64")?,
            _ => return Err("must be a file with exactly one of `content` and `content_base64`".to_owned()),
        };
        if holds_mask(&bytes) {
            return Err(mask_refusal());
        }
        let media_type = text("media_type").or(declared.and_then(media::concrete)).unwrap_or(media::OCTET_STREAM);
        if media_type.parse::<mime::Mime>().is_err() || media_type.contains(char::is_control) {
            return Err("has a `media_type` that is not one, such as text/csv".to_owned());
        }
        Ok(Self { name: text("filename").map(str::to_owned), media_type: media_type.to_owned(), bytes: bytes.into() })
    }
}
