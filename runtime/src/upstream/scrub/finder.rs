//! Finds where a set of secrets lies in some bytes.
//!
//! Encodings with few spellings (base64, hex) are patterns of one automaton. Escapes can be mixed and nested at
//! will, so the bytes are decoded and searched again, but only if an escape stands for a byte that matters.

use std::ops::Range;

use aho_corasick::{AhoCorasick, MatchKind};
use base64::prelude::{BASE64_STANDARD, BASE64_STANDARD_NO_PAD, Engine};
use memchr::memmem;

use super::{MASK, escapes};

/// How deep escapes may nest: a URL in a URL in HTML in JSON is four.
const MAX_LAYERS: usize = 4;

/// A shorter piece of base64 or hex would match by chance.
const MIN_ENCODED_LENGTH: usize = 6;

pub(super) struct Finder {
    automaton: Option<AhoCorasick>,
    /// One caller's patterns, each searched for alone: an automaton for a JWT takes megabytes.
    needles: Vec<Vec<u8>>,
    /// The bytes that occur in a pattern or start an escape.
    matters: [bool; 256],
}

impl Finder {
    pub fn new<'s>(secrets: impl Iterator<Item = &'s str>) -> Self {
        let Self { needles, matters, .. } =
            Self { automaton: None, needles: Vec::new(), matters: [false; 256] }.and(secrets);
        let automaton = (!needles.is_empty()).then(|| {
            let built = AhoCorasick::builder().match_kind(MatchKind::LeftmostLongest).build(&needles);
            built.expect("secrets are far smaller than the automaton's limit of 2^31 states")
        });
        Self { automaton, needles: Vec::new(), matters }
    }

    /// A finder of these secrets too, which is quick to make and small.
    pub fn and<'s>(&self, secrets: impl Iterator<Item = &'s str>) -> Self {
        let mut needles: Vec<_> = secrets.filter(|secret| !secret.is_empty()).flat_map(spellings).collect();
        // With the mask as a pattern, scrubbing twice does not find a short secret inside the mask.
        if needles.iter().any(|needle| memmem::find(MASK.as_bytes(), needle).is_some()) {
            needles.push(MASK.into());
        }
        needles.extend_from_slice(&self.needles);
        needles.sort();
        needles.dedup();
        let mut matters = self.matters;
        needles.iter().flatten().chain(&escapes::STARTS).for_each(|&byte| matters[usize::from(byte)] = true);
        Self { automaton: self.automaton.clone(), needles, matters }
    }

    /// A quick look. When it is false, no part of the bytes holds a secret.
    pub fn may_find(&self, bytes: &[u8]) -> bool {
        self.automaton.as_ref().is_some_and(|automaton| automaton.is_match(bytes))
            || self.needles.iter().any(|needle| memmem::find(bytes, needle).is_some())
            || self.is_worth_decoding(bytes)
    }

    /// The bytes with the mask in each secret's place, if they hold any.
    pub fn mask(&self, bytes: &[u8]) -> Option<Vec<u8>> {
        let ranges = self.find(bytes);
        let mut masked = (!ranges.is_empty()).then(|| Vec::with_capacity(bytes.len()))?;
        let mut copied = 0;
        for range in ranges {
            masked.extend_from_slice(&bytes[copied..range.start]);
            masked.extend_from_slice(MASK.as_bytes());
            copied = range.end;
        }
        masked.extend_from_slice(&bytes[copied..]);
        Some(masked)
    }

    /// In order, and none overlaps another.
    pub fn find(&self, bytes: &[u8]) -> Vec<Range<usize>> {
        self.find_in_layers(bytes, MAX_LAYERS)
    }

    fn find_in_layers(&self, bytes: &[u8], layers: usize) -> Vec<Range<usize>> {
        let found = self.automaton.iter().flat_map(|automaton| automaton.find_iter(bytes));
        let mut ranges: Vec<_> = found.map(|found| found.range()).collect();
        for needle in self.needles.iter().filter(|needle| needle.len() <= bytes.len()) {
            ranges.extend(memmem::find_iter(bytes, needle).map(|start| start..start + needle.len()));
        }
        if layers > 0 && self.is_worth_decoding(bytes) {
            let mut deeper = self.find_in_layers(&escapes::decode(bytes), layers - 1);
            escapes::locate(bytes, &mut deeper);
            ranges.append(&mut deeper);
        }
        ranges.sort_by_key(|range| range.start);
        ranges.dedup_by(|next, kept| {
            let overlaps = next.start < kept.end;
            if overlaps {
                kept.end = kept.end.max(next.end);
            }
            overlaps
        });
        ranges
    }

    fn is_worth_decoding(&self, bytes: &[u8]) -> bool {
        (self.automaton.is_some() || !self.needles.is_empty())
            && escapes::scan(bytes).any(|escape| escape.meaning().iter().all(|&byte| self.matters[usize::from(byte)]))
    }
}

fn spellings(secret: &str) -> Vec<Vec<u8>> {
    let hex: String = secret.bytes().map(|byte| format!("{byte:02x}")).collect();
    let mut encoded = vec![hex.to_uppercase(), hex, BASE64_STANDARD.encode(secret)];
    encoded.push(BASE64_STANDARD_NO_PAD.encode(secret));
    encoded.extend((0..3).map(|offset| base64_within(secret, offset)));
    encoded.retain(|text| text.len() >= MIN_ENCODED_LENGTH);
    let url_safe: Vec<_> = encoded.iter().map(|text| text.replace('+', "-").replace('/', "_")).collect();

    // A form writes a space as `+`, and a careless reader of one does the reverse.
    let plain = [secret.to_owned(), secret.replace(' ', "+"), secret.replace('+', " ")];
    let mut spellings: Vec<_> = plain.into_iter().chain(encoded).chain(url_safe).map(String::into_bytes).collect();
    // What looks like an escape inside the secret is decoded along with the real ones around it.
    spellings.push(escapes::decode(secret.as_bytes()));
    spellings
}

/// The characters that depend on the secret alone when it starts `offset` bytes into a base64 group.
fn base64_within(secret: &str, offset: usize) -> String {
    let bytes = [&[0; 2][..offset], secret.as_bytes()].concat();
    let text = BASE64_STANDARD_NO_PAD.encode(&bytes);
    text.get((offset * 8).div_ceil(6)..bytes.len() * 8 / 6).unwrap_or_default().to_owned()
}
