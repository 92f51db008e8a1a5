//! Takes a crate's files and brings a folder up to date with them: all or nothing, and never over a person's work.

mod commit;
mod lock;
mod manifest;
mod survey;
mod version;

use std::borrow::Cow;
use std::fs::{self, File};
use std::io;
use std::path::Path;

use mcpgen_runtime::plan::Plan;

use super::Files;
use crate::contract::Contract;
use crate::diagnostic::Diagnostic;
use lock::Lock;
use survey::Survey;

pub const LOCK: &str = "mcpgen.lock";
/// Exists only while a build writes, or after one was killed.
const WORK: &str = ".mcpgen-work";
/// How many files or changes one diagnostic names.
const MAX_LISTED: usize = 20;

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Write,
    /// Also replaces generated files that were edited.
    Force,
    /// Writes nothing; a change is an error.
    Check,
}

/// Paths in the crate.
#[derive(Default)]
pub struct Changes {
    pub written: Vec<String>,
    pub removed: Vec<String>,
}

impl Changes {
    pub fn is_empty(&self) -> bool {
        self.written.is_empty() && self.removed.is_empty()
    }
}

pub fn write(plan: &Plan, files: &Files, folder: &Path, mode: Mode) -> Result<Changes, Vec<Diagnostic>> {
    if mode == Mode::Check {
        return update(plan, files, folder, mode);
    }
    let is_missing = |folder: &&Path| !folder.as_os_str().is_empty() && !folder.exists();
    let created = Vec::from_iter(folder.ancestors().take_while(is_missing));
    let changes = fs::create_dir_all(folder).map_err(|error| vec![unwritable(folder, &error)]).and_then(|()| {
        // Two builds take turns, on the systems that can lock a folder.
        let _turn = File::open(folder).and_then(|folder| folder.lock().map(|()| folder));
        update(plan, files, folder, mode)
    });
    if changes.is_err() {
        created.into_iter().for_each(|folder| drop(fs::remove_dir(folder)));
    }
    changes
}

/// Applies the major-version rule alone, to the crate in `folder` if there is one.
pub fn check_version(plan: &Plan, folder: &Path) -> Option<Diagnostic> {
    let path = Some(folder.join(LOCK)).filter(|path| path.is_file())?;
    let previous = Lock::parse(&fs::read(&path).ok()?, &path).ok()?;
    version::check(&previous, &plan.version, &Contract::of(plan))
}

fn update(plan: &Plan, files: &Files, folder: &Path, mode: Mode) -> Result<Changes, Vec<Diagnostic>> {
    let lock = Lock::new(plan, files);
    let lock_text = lock.text();
    let mut survey = Survey::new(folder, mode == Mode::Force);
    let journal = survey.recall(&lock, &lock_text).map_err(|fault| vec![fault])?;
    let (changes, manifest) = survey.compare(files, &lock)?;
    let mut files = Cow::Borrowed(files);
    if let Some(manifest) = manifest {
        files.to_mut().insert(manifest::MANIFEST.into(), manifest.into());
    }
    match mode {
        Mode::Check if changes.is_empty() => {}
        Mode::Check => return Err(vec![stale(folder, &changes)]),
        Mode::Write | Mode::Force => {
            let journal = journal.with(&lock, &changes);
            commit::commit(folder, &files, &lock_text, &journal, &changes).map_err(|fault| vec![fault])?;
        }
    }
    Ok(changes)
}

/// Whether the file is the user's. mcpgen writes a draft where it is missing, and then leaves it alone.
pub fn is_handler(path: &str) -> bool {
    path.strip_prefix("src/handlers/").is_some_and(|name| name != "mod.rs")
}

/// Whether mcpgen may write or remove this path of a crate. Templates and lock files may come from anyone.
pub fn is_allowed(path: &str) -> bool {
    let is_plain = |part: &str| {
        // Windows drops a name's final dots and spaces.
        let name = part.trim_end_matches(['.', ' ']);
        let is_reserved = ["", ".git", LOCK, WORK].iter().any(|reserved| name.eq_ignore_ascii_case(reserved));
        !is_reserved && !name.contains(['\\', ':']) && !name.contains(char::is_control)
    };
    path.split('/').all(is_plain)
}

/// Writes a file, and its folder if that is missing.
pub fn create(path: &Path, contents: &[u8]) -> io::Result<()> {
    fs::write(path, contents).or_else(|_| {
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        fs::write(path, contents)
    })
}

pub fn unwritable(path: &Path, error: &io::Error) -> Diagnostic {
    Diagnostic::error("unwritable-file", format!("cannot write {}: {error}", path.display()))
}

fn stale(folder: &Path, Changes { written, removed }: &Changes) -> Diagnostic {
    let written = written.iter().map(|path| format!("write {path}"));
    let all = Vec::from_iter(written.chain(removed.iter().map(|path| format!("remove {path}"))));
    Diagnostic::error("stale-crate", format!("{} is stale. A build would:{}", folder.display(), listed(&all)))
        .fix("run the same command without --check")
}

fn listed(items: &[String]) -> String {
    let (named, others) = items.split_at(items.len().min(MAX_LISTED));
    let others = (!others.is_empty()).then(|| format!("and {} more", others.len()));
    named.iter().chain(&others).map(|item| format!("\n  {item}")).collect()
}
