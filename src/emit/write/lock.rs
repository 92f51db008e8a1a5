//! What mcpgen remembers of a crate: `mcpgen.lock` for the last whole build, and a journal for those that were killed.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use mcpgen_runtime::plan::Plan;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::manifest::{self, MANIFEST};
use super::{Changes, is_handler};
use crate::contract::Contract;
use crate::diagnostic::Diagnostic;
use crate::emit::Files;
use crate::printable;

const FORMAT: u64 = 1;

#[derive(Serialize, Deserialize)]
pub struct Lock {
    format: u64,
    /// The server's.
    pub version: String,
    /// Hashes by path.
    pub files: BTreeMap<String, String>,
    /// Those that mcpgen put in the manifest. Any other is the user's.
    pub dependencies: BTreeSet<String>,
    pub contract: Contract,
}

/// By path, the hash of each version that mcpgen may have left there.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Journal(pub BTreeMap<String, BTreeSet<String>>);

impl Lock {
    pub fn new(plan: &Plan, files: &Files) -> Self {
        let dependencies = files.get(MANIFEST).map(|text| manifest::dependencies(text)).unwrap_or_default();
        let generated = files.iter().filter(|(path, _)| !is_handler(path));
        let files = generated.map(|(path, contents)| (path.clone(), hash(contents))).collect();
        Self { format: FORMAT, version: plan.version.clone(), files, dependencies, contract: Contract::of(plan) }
    }

    pub fn parse(text: &[u8], path: &Path) -> Result<Self, Diagnostic> {
        #[derive(Deserialize)]
        struct Format {
            format: u64,
        }
        let damaged = |error: serde_json::Error| {
            Diagnostic::error("unreadable-lock", format!("{} is damaged: {error}", path.display()))
                .fix("restore it from version control, or pass --force to generate every file anew")
        };
        let Format { format } = serde_json::from_slice(text).map_err(damaged)?;
        if format != FORMAT {
            let message = format!("{} has format {format}, and this mcpgen knows format {FORMAT}", path.display());
            return Err(Diagnostic::error("unreadable-lock", message)
                .fix("upgrade mcpgen, or pass --force to generate every file anew"));
        }
        serde_json::from_slice(text).map_err(damaged)
    }

    pub fn text(&self) -> Vec<u8> {
        printable::json(self).into_bytes()
    }
}

impl Journal {
    pub fn add(&mut self, files: impl IntoIterator<Item = (String, String)>) {
        for (path, hash) in files {
            self.0.entry(path).or_default().insert(hash);
        }
    }

    /// Adds what a build is about to write.
    pub fn with(mut self, lock: &Lock, changes: &Changes) -> Self {
        self.add(changes.written.iter().filter_map(|path| Some((path.clone(), lock.files.get(path)?.clone()))));
        self
    }
}

pub fn hash(contents: &[u8]) -> String {
    let digits = Sha256::digest(with_line_feeds(contents)).into_iter().flat_map(|byte| [byte >> 4, byte & 15]);
    digits.filter_map(|digit| char::from_digit(digit.into(), 16)).collect()
}

/// Git may check a file out with CRLF, which is no edit.
pub fn with_line_feeds(contents: &[u8]) -> Cow<'_, [u8]> {
    match contents.contains(&b'\r').then(|| str::from_utf8(contents)) {
        Some(Ok(text)) => text.replace("\r\n", "\n").into_bytes().into(),
        _ => contents.into(),
    }
}
