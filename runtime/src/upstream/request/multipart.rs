//! Writes an object as a multipart body (RFC 7578), with a part for each field, list item and file.

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use bytes::Bytes;
use sha2::{Digest, Sha256};

use super::body::{self, File};
use super::style::{self, Escape, Writer};
use crate::plan::Encoding;
use crate::upstream::media;
use crate::value::Val;

struct Part {
    head: String,
    bytes: Bytes,
}

/// The `Content-Type` with its boundary, and the bytes.
pub(super) fn encode(media_type: &str, object: &Val, encodings: &[Encoding]) -> Result<(String, Bytes), String> {
    if !matches!(object, Val::Obj(_)) {
        return Err("must be an object, with a field for each part".to_owned());
    }
    let mut parts = Vec::new();
    for (name, value) in style::fields(object) {
        parts.extend(parts_of(&name, value, encodings).map_err(|why| body::field_fault(&name, &why))?);
    }

    // No content can hold its own hash, and unlike a random boundary this one leaves equal requests equal.
    let hash = parts.iter().fold(Sha256::new(), |hash, part| hash.chain_update(&part.head).chain_update(&part.bytes));
    let boundary = BASE64_URL_SAFE_NO_PAD.encode(&hash.finalize()[..24]);
    let mut bytes = Vec::with_capacity(parts.iter().map(|part| part.head.len() + part.bytes.len() + 80).sum());
    for part in parts {
        bytes.extend_from_slice(format!("--{boundary}\r\n{}\r\n", part.head).as_bytes());
        bytes.extend_from_slice(&part.bytes);
        bytes.extend_from_slice(b"\r\n");
    }
    bytes.extend_from_slice(format!("--{boundary}--\r\n").as_bytes());
    let media_type = media::concrete(media::essence(media_type)).unwrap_or("multipart/form-data");
    Ok((format!("{media_type}; boundary={boundary}"), bytes.into()))
}

fn parts_of(name: &str, value: &Val, encodings: &[Encoding]) -> Result<Vec<Part>, String> {
    let encoding = encodings.iter().find(|encoding| encoding.field == name);
    let declared = encoding.and_then(|encoding| encoding.media_type.as_deref());
    match encoding {
        Some(Encoding { file: true, .. }) => style::items(value)
            .map(|file| {
                let file = File::read(file, declared)?;
                // Servers tell a file from a field by its having a file name.
                let filename = file.name.as_deref().filter(|filename| !filename.is_empty()).unwrap_or(name);
                Ok(Part::new(name, Some(filename), Some(&file.media_type), file.bytes))
            })
            .collect(),
        Some(&Encoding { style: Some((style, explode)), .. }) => {
            let pairs = Writer { style, explode, escape: Escape::None }.pairs(name, value)?;
            Ok(pairs.into_iter().map(|pair| Part::new(&pair.name, None, None, pair.value.into())).collect())
        }
        _ => Ok(style::items(value)
            .map(|item| {
                let default = matches!(item, Val::Obj(_) | Val::Arr(_)).then_some("application/json");
                let media_type = declared.and_then(media::concrete).or(default);
                let text = body::text_as(media_type.unwrap_or_default(), item);
                Part::new(name, None, media_type, text.into_owned().into())
            })
            .collect()),
    }
}

impl Part {
    fn new(name: &str, filename: Option<&str>, media_type: Option<&str>, bytes: Bytes) -> Self {
        let mut head = format!("Content-Disposition: form-data; name=\"{}\"", quotable(name));
        head.extend(filename.map(|filename| format!("; filename=\"{}\"", quotable(filename))));
        head.extend(media_type.map(|media_type| format!("\r\nContent-Type: {}", media_type.replace(['\r', '\n'], ""))));
        Self { head: head + "\r\n", bytes }
    }
}

/// Escapes as browsers do, and backslashes too, which some parsers take as escaping the closing quote.
fn quotable(text: &str) -> String {
    let escaped = text.chars().map(|character| match character {
        '"' | '\\' | '\0'..' ' | '\x7f' => format!("%{:02X}", u32::from(character)),
        _ => character.to_string(),
    });
    escaped.collect()
}
