//! Takes changes and makes them. New files are staged, journalled and then renamed into place, the lock last.
//!
//! So a failure is undone by renaming back, and after a kill each file is whole and known to the lock or the journal.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use super::lock::Journal;
use super::{Changes, LOCK, WORK, create, unwritable};
use crate::diagnostic::Diagnostic;
use crate::emit::Files;
use crate::printable;

pub const JOURNAL: &str = ".mcpgen-work/journal";

struct Commit<'a> {
    folder: &'a Path,
    /// Holds the new files, laid out as in the crate.
    staged: PathBuf,
    /// Holds the replaced and removed files, by number.
    displaced: PathBuf,
    renames: Vec<(PathBuf, PathBuf)>,
}

pub fn commit(
    folder: &Path,
    files: &Files,
    lock: &[u8],
    journal: &Journal,
    changes: &Changes,
) -> Result<(), Diagnostic> {
    let work = folder.join(WORK);
    if !changes.is_empty() {
        let was_killed = folder.join(JOURNAL).exists();
        let mut commit = Commit { folder, staged: work.join("new"), displaced: work.join("old"), renames: Vec::new() };
        if let Err(fault) = commit.stage(files, lock, journal, changes).and_then(|()| commit.apply(changes)) {
            // The journal stays for as long as a file in the crate is known to it alone.
            if commit.undo().is_ok() && !was_killed {
                let _ = fs::remove_dir_all(work);
            }
            return Err(fault);
        }
    }
    let _ = fs::remove_dir_all(work);
    for path in &changes.removed {
        // Only folders that are now empty can go.
        let mut parents = path.rmatch_indices('/').map(|(end, _)| folder.join(&path[..end]));
        let _ = parents.try_for_each(fs::remove_dir);
    }
    Ok(())
}

impl Commit<'_> {
    fn stage(&self, files: &Files, lock: &[u8], journal: &Journal, changes: &Changes) -> Result<(), Diagnostic> {
        for folder in [&self.staged, &self.displaced] {
            let _ = fs::remove_dir_all(folder);
            let created = fs::create_dir_all(self.folder.join(WORK)).and_then(|()| fs::create_dir(folder));
            created.map_err(self.failed(WORK))?;
        }
        for path in &changes.written {
            let contents = files.get(path).map_or(lock, AsRef::as_ref);
            create(&self.staged.join(path), contents).map_err(self.failed(path))?;
        }
        let draft = self.displaced.join("journal");
        let written = fs::write(&draft, printable::json(journal));
        written.and_then(|()| fs::rename(draft, self.folder.join(JOURNAL))).map_err(self.failed(JOURNAL))
    }

    fn apply(&mut self, changes: &Changes) -> Result<(), Diagnostic> {
        for path in &changes.removed {
            self.displace(path).map_err(self.failed(path))?;
        }
        let mut moved = Path::new(WORK);
        for path in &changes.written {
            if path == LOCK {
                // In one rename, so that a crate is never without its lock.
                fs::rename(self.staged.join(LOCK), self.folder.join(LOCK)).map_err(self.failed(LOCK))?;
            } else if !Path::new(path).starts_with(moved) {
                moved = Path::new(self.place(path).map_err(self.failed(path))?);
            }
        }
        Ok(())
    }

    /// Moves a file into the crate, or the whole of its folder where that is new, and says which.
    fn place<'p>(&mut self, path: &'p str) -> io::Result<&'p str> {
        let is_there = |path: &str| self.folder.join(path).symlink_metadata().is_ok();
        let mut parents = path.match_indices('/').map(|(end, _)| &path[..end]);
        let moved = parents.find(|parent| !is_there(parent)).unwrap_or(path);
        if is_there(moved) {
            self.displace(moved)?;
        }
        self.rename(self.staged.join(moved), self.folder.join(moved))?;
        Ok(moved)
    }

    fn displace(&mut self, path: &str) -> io::Result<()> {
        self.rename(self.folder.join(path), self.displaced.join(self.renames.len().to_string()))
    }

    fn rename(&mut self, from: PathBuf, to: PathBuf) -> io::Result<()> {
        fs::rename(&from, &to)?;
        self.renames.push((from, to));
        Ok(())
    }

    fn undo(&self) -> io::Result<()> {
        self.renames.iter().rev().try_for_each(|(from, to)| fs::rename(to, from))
    }

    fn failed(&self, path: &str) -> impl FnOnce(io::Error) -> Diagnostic + use<> {
        let path = self.folder.join(path);
        move |error| unwritable(&path, &error)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failure_half_way_is_undone() {
        let folder = tempfile::tempdir().unwrap();
        let path = |name: &str| folder.path().join(name);
        for name in ["kept.rs", "stale.rs", "mcpgen.lock/in the way"] {
            create(&path(name), b"old").unwrap();
        }
        let files = Files::from(["kept.rs", "new/file.rs"].map(|name| (name.into(), b"new".into())));
        let written = ["kept.rs", "new/file.rs", LOCK].map(String::from).into();
        let changes = Changes { written, removed: vec!["stale.rs".into()] };

        let fault = commit(folder.path(), &files, b"lock", &Journal::default(), &changes).unwrap_err();
        assert_eq!(fault.code, "unwritable-file");
        assert_eq!([fs::read(path("kept.rs")).unwrap(), fs::read(path("stale.rs")).unwrap()], [b"old"; 2]);
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 3);
    }
}
