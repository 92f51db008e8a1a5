//! Knows the server's secrets, and masks them in text, bytes and JSON however they are encoded.

mod escapes;
mod finder;

use std::collections::VecDeque;
use std::sync::{Arc, OnceLock, PoisonError, RwLock};

use bytes::Bytes;
use http::{HeaderMap, HeaderValue};
use secrecy::{ExposeSecret, SecretString};

use super::Identity;
use crate::value::{self, Val};
use finder::Finder;

/// What stands in for a secret.
pub const MASK: &str = "[redacted]";

/// A shorter secret occurs in honest data by chance, so it is masked in errors and logs only.
const MIN_CHARACTERS: usize = 8;

/// Older tokens have long expired, and a server that runs for months must not collect them.
const MAX_FETCHED: usize = 64;

#[derive(Default)]
pub(super) struct Secrets(RwLock<Known>);

#[derive(Default)]
struct Known {
    configured: Vec<SecretString>,
    fetched: VecDeque<SecretString>,
    scrubber: OnceLock<Arc<Scrubber>>,
    /// For a caller's secrets: the server's scrubber, and that one with these added.
    extended: Option<(Arc<Scrubber>, Arc<Scrubber>)>,
}

impl Secrets {
    pub fn add_configured(&self, secret: &str) {
        self.change(|known| known.configured.push(secret.into()));
    }

    /// Changes with the configured secrets, and is too short to confirm a guess at them.
    pub fn mark(&self) -> String {
        let known = self.0.read().unwrap_or_else(PoisonError::into_inner);
        crate::ledger::digest(known.configured.iter().map(ExposeSecret::expose_secret))[..3].to_owned()
    }

    pub fn add_fetched(&self, secret: &str) {
        self.change(|known| {
            known.fetched.retain(|fetched| fetched.expose_secret() != secret);
            known.fetched.push_front(secret.into());
            known.fetched.truncate(MAX_FETCHED);
        });
    }

    /// Masks every secret, short ones too.
    pub fn scrub(&self, text: &str) -> String {
        let text = self.scrubber().text(text, true).unwrap_or_else(|| text.to_owned());
        match Identity::current().as_ref().and_then(|caller| caller.token.as_ref()).map(ExposeSecret::expose_secret) {
            Some(token) if token.len() <= text.len() => text.replace(token, MASK),
            _ => text,
        }
    }

    /// For the secrets known at this moment, the current caller's among them.
    pub fn scrubber(&self) -> Arc<Scrubber> {
        let known = self.0.read().unwrap_or_else(PoisonError::into_inner);
        let own = known
            .scrubber
            .get_or_init(|| Arc::new(Scrubber { long: Finder::new(known.long()), all: Finder::new(known.all()) }));
        Identity::current().and_then(|caller| caller.secrets.added_to(own)).unwrap_or_else(|| Arc::clone(own))
    }

    /// `None` when there is nothing to add.
    fn added_to(&self, base: &Arc<Scrubber>) -> Option<Arc<Scrubber>> {
        let known = self.0.read().unwrap_or_else(PoisonError::into_inner);
        known.all().next()?;
        if let Some((_, extended)) = known.extended.as_ref().filter(|(from, _)| Arc::ptr_eq(from, base)) {
            return Some(Arc::clone(extended));
        }
        drop(known);
        let mut known = self.0.write().unwrap_or_else(PoisonError::into_inner);
        let extended = Arc::new(Scrubber { long: base.long.and(known.long()), all: base.all.and(known.all()) });
        known.extended = Some((Arc::clone(base), Arc::clone(&extended)));
        Some(extended)
    }

    fn change(&self, change: impl FnOnce(&mut Known)) {
        let mut known = self.0.write().unwrap_or_else(PoisonError::into_inner);
        change(&mut known);
        (known.scrubber, known.extended) = (OnceLock::new(), None);
    }
}

impl Known {
    fn all(&self) -> impl Iterator<Item = &str> {
        self.configured.iter().chain(&self.fetched).map(ExposeSecret::expose_secret)
    }

    fn long(&self) -> impl Iterator<Item = &str> {
        self.all().filter(|secret| secret.chars().count() >= MIN_CHARACTERS)
    }
}

/// Masks secrets that only one call knows.
pub(crate) struct Masker(Arc<Scrubber>);

impl Masker {
    pub fn new(secrets: &[String]) -> Self {
        let known = Secrets::default();
        secrets.iter().for_each(|secret| known.add_configured(secret));
        Self(known.scrubber())
    }

    pub fn text(&self, text: &str) -> String {
        self.0.text(text, true).unwrap_or_else(|| text.to_owned())
    }

    pub fn json(&self, json: serde_json::Value, short_ones_too: bool) -> serde_json::Value {
        self.0.value(&value::from_json(&json), &[], short_ones_too).map_or(json, |masked| value::to_json(&masked))
    }
}

/// Methods that return an `Option` give `None` when nothing had to change.
pub(super) struct Scrubber {
    long: Finder,
    all: Finder,
}

impl Scrubber {
    pub fn text(&self, text: &str, is_error: bool) -> Option<String> {
        let masked = self.finder(is_error).mask(text.as_bytes())?;
        Some(String::from_utf8_lossy(&masked).into_owned())
    }

    /// Keeps the length, since file formats hold offsets.
    pub fn binary(&self, bytes: &[u8]) -> Option<Bytes> {
        let ranges = self.long.find(bytes);
        let mut masked = (!ranges.is_empty()).then(|| bytes.to_vec())?;
        for range in ranges {
            masked[range].iter_mut().zip(MASK.bytes().cycle()).for_each(|(byte, mask)| *byte = mask);
        }
        Some(masked.into())
    }

    pub fn headers(&self, headers: &mut HeaderMap) {
        for value in headers.values_mut() {
            if let Some(masked) = self.long.mask(value.as_bytes()) {
                *value = HeaderValue::from_bytes(&masked).unwrap_or(HeaderValue::from_static(MASK));
            }
        }
    }

    /// Masks secrets and the named fields in `value`, which was parsed from `source`.
    pub fn json(&self, value: &Val, source: &[u8], secret_fields: &[String], is_error: bool) -> Option<Val> {
        let suspect = !secret_fields.is_empty() || self.finder(is_error).may_find(source);
        suspect.then(|| self.value(value, secret_fields, is_error))?
    }

    fn value(&self, value: &Val, secret_fields: &[String], is_error: bool) -> Option<Val> {
        match value {
            Val::Null | Val::Bool(_) => None,
            Val::Num(number) => self.long.mask(number.to_string().as_bytes()).map(Val::utf8_str),
            Val::TStr(text) | Val::BStr(text) => self.finder(is_error).mask(text).map(Val::utf8_str),
            Val::Arr(items) => {
                let mut changed: Option<Vec<Val>> = None;
                for (index, item) in items.iter().enumerate() {
                    if let Some(masked) = self.value(item, secret_fields, is_error) {
                        changed.get_or_insert_with(|| items.to_vec())[index] = masked;
                    }
                }
                changed.map(|items| Val::Arr(items.into()))
            }
            Val::Obj(fields) => {
                let mut changed: Option<Vec<(Val, Val)>> = None;
                for (index, (key, field)) in fields.iter().enumerate() {
                    let is_secret = secret_fields.iter().any(|name| value::as_str(key) == Some(name));
                    let masked_field = match field {
                        Val::Null => None,
                        _ if is_secret => Some(Val::utf8_str(MASK)),
                        _ => self.value(field, secret_fields, is_error),
                    };
                    // A short secret is left in keys, where masking it would hide the error's own `message`.
                    let masked_key = self.value(key, &[], false);
                    if masked_key.is_some() || masked_field.is_some() {
                        let pairs = changed.get_or_insert_with(|| (**fields).clone().into_iter().collect());
                        pairs[index] =
                            (masked_key.unwrap_or_else(|| key.clone()), masked_field.unwrap_or_else(|| field.clone()));
                    }
                }
                changed.map(|pairs| Val::obj(pairs.into_iter().collect()))
            }
        }
    }

    fn finder(&self, is_error: bool) -> &Finder {
        if is_error { &self.all } else { &self.long }
    }
}

/// Whether the bytes hold the mask, as it is or as a URL spells it.
pub(super) fn holds_mask(bytes: &[u8]) -> bool {
    let word = &MASK[1..MASK.len() - 1];
    memchr::memmem::find(bytes, word.as_bytes()).is_some()
        && memchr::memmem::find(&escapes::decode(bytes), MASK.as_bytes()).is_some()
}
