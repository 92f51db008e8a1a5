//! Takes a crate's folder and the files that it should hold, and gives the changes or what forbids them. It only reads.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use super::commit::JOURNAL;
use super::lock::{self, Journal, Lock};
use super::manifest::{self, Added, MANIFEST};
use super::{Changes, LOCK, is_allowed, is_handler, version};
use crate::diagnostic::Diagnostic;
use crate::emit::{Files, cargo};

pub struct Survey<'a> {
    folder: &'a Path,
    force: bool,
    /// What mcpgen has written here, by the lock and the journal.
    generated: Journal,
    /// The manifest's dependencies that are mcpgen's, by the last build or this one.
    dependencies: BTreeSet<String>,
    added: Added,
    /// This was a generated crate, but no lock says which files are mcpgen's.
    lock_is_lost: bool,
    lock_is_current: bool,
    /// Whether each folder exists.
    folders: HashMap<String, Result<bool, Diagnostic>>,
    faults: Vec<Diagnostic>,
}

enum Found {
    Nothing,
    File(Vec<u8>),
    Link,
}

impl<'a> Survey<'a> {
    pub fn new(folder: &'a Path, force: bool) -> Self {
        let (generated, dependencies, added, folders, faults) = Default::default();
        Self {
            folder,
            force,
            generated,
            dependencies,
            added,
            lock_is_lost: false,
            lock_is_current: false,
            folders,
            faults,
        }
    }

    /// Reads what earlier builds left, and gives the journal of those that were killed.
    pub fn recall(&mut self, lock: &Lock, lock_text: &[u8]) -> Result<Journal, Diagnostic> {
        let journal = match self.look(JOURNAL)? {
            Found::File(text) => serde_json::from_slice(&text).unwrap_or_default(),
            _ => Journal::default(),
        };
        self.generated = journal.clone();
        self.dependencies.clone_from(&lock.dependencies);
        match self.look(LOCK)? {
            Found::File(text) if lock::with_line_feeds(&text) == lock_text => {
                self.lock_is_current = true;
                self.generated.add(lock.files.clone());
            }
            Found::File(text) => match Lock::parse(&text, &self.folder.join(LOCK)) {
                Ok(previous) => {
                    self.faults.extend(version::check(&previous, &lock.version, &lock.contract));
                    self.generated.add(previous.files);
                    self.dependencies.extend(previous.dependencies);
                }
                Err(_) if self.force => self.lock_is_lost = true,
                Err(fault) => return Err(fault),
            },
            Found::Link => return Err(self.in_the_way(LOCK, "is a symbolic link")),
            Found::Nothing => {
                let is_generated = |text: &[u8]| String::from_utf8_lossy(text).contains("mcpgen-runtime/");
                self.lock_is_lost = matches!(self.look("Cargo.toml"), Ok(Found::File(text)) if is_generated(&text));
            }
        }
        self.generated.0.retain(|path, _| is_allowed(path) && !is_handler(path));
        Ok(journal)
    }

    /// Also gives the manifest to write, if that is not the generated one alone.
    pub fn compare(mut self, files: &Files, lock: &Lock) -> Result<(Changes, Option<Vec<u8>>), Vec<Diagnostic>> {
        let mut changes = Changes::default();
        if let Ok(Found::File(text)) = self.look(MANIFEST) {
            self.added = manifest::split(text, &self.dependencies).1;
        }
        for path in files.keys() {
            let needed = match lock.files.get(path) {
                Some(hash) => self.needs_writing(path, hash),
                None => self.kind(path).map(|kind| kind.is_none()),
            };
            match needed {
                Ok(needed) => changes.written.extend(needed.then(|| path.clone())),
                Err(fault) => self.faults.push(fault),
            }
        }
        for path in Vec::from_iter(self.generated.0.keys().filter(|path| !files.contains_key(*path)).cloned()) {
            // Whatever else has taken a stale file's place is the user's.
            if let Ok(Found::File(contents)) = self.look(&path) {
                match self.may_replace(&path, Some(&lock::hash(&contents))) {
                    Ok(()) => changes.removed.push(path),
                    Err(fault) => self.faults.push(fault),
                }
            }
        }
        changes.written.extend((!self.lock_is_current).then(|| LOCK.to_owned()));
        let manifest = files.get(MANIFEST).filter(|_| !self.added.is_empty()).map(|text| self.added.put_into(text));
        if let Some(None) = manifest {
            let message = "the template's Cargo.toml cannot take the dependencies that were added to the crate";
            self.faults.push(Diagnostic::error("unusable-template", message).fix("make it valid TOML, with [tables]"));
        }
        self.faults.dedup();
        if self.faults.is_empty() { Ok((changes, manifest.flatten())) } else { Err(self.faults) }
    }

    fn needs_writing(&mut self, path: &str, hash: &str) -> Result<bool, Diagnostic> {
        let found = match self.look(path)? {
            Found::Nothing => return Ok(true),
            Found::File(contents) if path == MANIFEST => lock::hash(&manifest::split(contents, &self.dependencies).0),
            // With dependencies that mcpgen knows nothing of, only Cargo can keep the lock.
            Found::File(_) if path == cargo::LOCK && !self.added.is_empty() => return Ok(false),
            Found::File(contents) => lock::hash(&contents),
            Found::Link => return self.may_replace(path, None).map(|()| true),
        };
        // Cargo writes its lock too. That stands for as long as mcpgen has nothing new to put there.
        let is_cargos = path == cargo::LOCK && !self.force && self.wrote(path, hash) && !self.wrote(path, &found);
        if found == hash || is_cargos {
            return Ok(false);
        }
        self.may_replace(path, Some(&found)).map(|()| true)
    }

    /// `hash` is `None` for a link, which is replaced and never followed.
    fn may_replace(&self, path: &str, hash: Option<&str>) -> Result<(), Diagnostic> {
        let is_generated = self.lock_is_lost || self.generated.0.contains_key(path);
        if (is_generated && self.force) || hash.is_some_and(|hash| self.wrote(path, hash)) {
            return Ok(());
        }
        if !is_generated {
            return Err(self.in_the_way(path, "was not written by mcpgen"));
        }
        let how = if self.lock_is_lost { "differs, and no mcpgen.lock says why" } else { "was edited" };
        let fault = Diagnostic::error("edited-file", format!("{} {how}", self.folder.join(path).display()));
        Err(fault.fix("move the change into the intents or a template, then delete the file or build with --force"))
    }

    fn wrote(&self, path: &str, hash: &str) -> bool {
        self.generated.0.get(path).is_some_and(|hashes| hashes.contains(hash))
    }

    fn look(&mut self, path: &str) -> Result<Found, Diagnostic> {
        match self.kind(path)? {
            None => Ok(Found::Nothing),
            Some(kind) if kind.is_symlink() => Ok(Found::Link),
            Some(kind) if kind.is_file() => {
                fs::read(self.folder.join(path)).map(Found::File).map_err(|error| self.unreadable(path, &error))
            }
            Some(_) => Err(self.in_the_way(path, "is not a file")),
        }
    }

    /// Fails where the way there leads through a link, which could lead out of the crate.
    fn kind(&mut self, path: &str) -> Result<Option<fs::FileType>, Diagnostic> {
        if let Some((parent, _)) = path.rsplit_once('/')
            && !self.has_folder(parent)?
        {
            return Ok(None);
        }
        match self.folder.join(path).symlink_metadata() {
            Ok(metadata) => Ok(Some(metadata.file_type())),
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            Err(error) => Err(self.unreadable(path, &error)),
        }
    }

    fn has_folder(&mut self, path: &str) -> Result<bool, Diagnostic> {
        if let Some(known) = self.folders.get(path) {
            return known.clone();
        }
        let exists = self.kind(path).and_then(|kind| match kind {
            Some(kind) if kind.is_symlink() => Err(self.in_the_way(path, "is a symbolic link")),
            Some(kind) if !kind.is_dir() => Err(self.in_the_way(path, "is not a folder")),
            _ => Ok(kind.is_some()),
        });
        self.folders.insert(path.into(), exists.clone());
        exists
    }

    fn in_the_way(&self, path: &str, why: &str) -> Diagnostic {
        let message = format!("{} {why}, and the crate needs its place", self.folder.join(path).display());
        Diagnostic::error("file-in-the-way", message).fix("move it away, or choose another folder with --out")
    }

    fn unreadable(&self, path: &str, error: &std::io::Error) -> Diagnostic {
        crate::source::unreadable(&self.folder.join(path).display().to_string(), error)
    }
}
