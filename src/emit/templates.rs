//! Takes a user's folder of templates and gives the set that a crate is rendered from: theirs over the built-in ones.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::sync::Arc;

use include_dir::{Dir, DirEntry, include_dir};
use walkdir::WalkDir;

use super::write;
use crate::diagnostic::{Diagnostic, Source};
use crate::source;

static BUILT_IN: Dir = include_dir!("$CARGO_MANIFEST_DIR/templates");

pub const SUFFIX: &str = ".tera";
/// Past these limits the folder is most likely the wrong one.
const MAX_FILES: usize = 1000;
const MAX_BYTES: u64 = 16 << 20;

pub struct Templates {
    /// By path in the folder, suffix included.
    pub(super) rendered: BTreeMap<String, Arc<Source>>,
    /// Files without the suffix, which reach the crate as they are.
    pub(super) copied: BTreeMap<String, Vec<u8>>,
}

impl Templates {
    pub fn load(folder: Option<&Path>) -> Result<Self, Vec<Diagnostic>> {
        let mut templates = Self { rendered: built_in(), copied: BTreeMap::new() };
        let Some(folder) = folder else { return Ok(templates) };
        if !folder.is_dir() {
            let fault =
                unusable(folder, "it is not a folder").fix("`mcpgen templates DIR` exports a set to start from");
            return Err(vec![fault]);
        }
        let entries = WalkDir::new(folder).min_depth(1).sort_by_file_name().into_iter().filter_entry(is_wanted);
        let mut faults = Vec::new();
        for (count, entry) in entries.enumerate() {
            if count == MAX_FILES {
                return Err(vec![unusable(folder, format!("it holds over {MAX_FILES} files and folders"))]);
            }
            let entry = entry.map_err(|error| unusable(folder, error));
            faults.extend(entry.and_then(|entry| templates.add(folder, &entry)).err());
        }
        faults.extend(templates.given_twice(folder));
        if faults.is_empty() { Ok(templates) } else { Err(faults) }
    }

    fn add(&mut self, folder: &Path, entry: &walkdir::DirEntry) -> Result<(), Diagnostic> {
        let path = entry.path();
        if entry.file_type().is_dir() {
            return Ok(());
        }
        // A link could pull any of the user's files into a crate that is then delivered.
        if !entry.file_type().is_file() {
            return Err(unusable(path, "it is a link or a device").fix("put a copy of the file in its place"));
        }
        if entry.metadata().is_ok_and(|metadata| metadata.len() > MAX_BYTES) {
            return Err(unusable(path, format!("it is larger than {} MiB", MAX_BYTES >> 20)));
        }
        let name = slashed(path.strip_prefix(folder).unwrap_or(path));
        if !write::is_allowed(name.strip_suffix(SUFFIX).unwrap_or(&name)) {
            return Err(unusable(path, "no file of a crate can have that name").fix("rename it"));
        }
        if name.ends_with(SUFFIX) {
            self.rendered.insert(name, source::read(path)?);
        } else {
            self.copied.insert(name, fs::read(path).map_err(|error| unusable(path, error))?);
        }
        Ok(())
    }

    /// A plain file replaces a built-in template, even an exported one, but not one that the user wrote.
    fn given_twice(&self, folder: &Path) -> Vec<Diagnostic> {
        let built_in = built_in();
        let text = |set: &BTreeMap<String, Arc<Source>>, name: &str| set.get(name).map(|source| source.text.clone());
        let twice = self.copied.keys().filter_map(|name| {
            let template = format!("{name}{SUFFIX}");
            let fault = || unusable(&folder.join(name), format!("{template} gives the same file")).fix("remove one");
            (text(&self.rendered, &template) != text(&built_in, &template)).then(fault)
        });
        twice.collect()
    }
}

/// Writes the built-in templates to `folder`, and counts them.
pub fn export(folder: &Path) -> Result<usize, Vec<Diagnostic>> {
    let templates = built_in();
    let mut faults = Vec::new();
    let mut missing = Vec::new();
    for (name, template) in &templates {
        let path = folder.join(name);
        if path.symlink_metadata().is_err() {
            missing.push((path, template));
        } else if !source::read(&path).is_ok_and(|found| found.text == template.text) {
            let fault = Diagnostic::error("file-in-the-way", format!("{} exists and differs", path.display()));
            faults.push(fault.fix("export to another folder, and compare the two"));
        }
    }
    if !faults.is_empty() {
        return Err(faults);
    }
    for (path, template) in missing {
        write::create(&path, template.text.as_bytes()).map_err(|error| vec![write::unwritable(&path, &error)])?;
    }
    Ok(templates.len())
}

fn built_in() -> BTreeMap<String, Arc<Source>> {
    let mut templates = BTreeMap::new();
    let mut pending = Vec::from_iter(BUILT_IN.entries());
    while let Some(entry) = pending.pop() {
        let name = slashed(entry.path());
        match entry {
            DirEntry::File(file) if name.ends_with(SUFFIX) => {
                let text = String::from_utf8_lossy(file.contents()).replace("\r\n", "\n");
                templates.insert(name.clone(), Arc::new(Source { name: format!("(built-in) {name}"), text }));
            }
            _ => pending.extend(entry.children()),
        }
    }
    templates
}

/// Leaves out what version control, editors and file managers keep in a folder, and crates generated into it.
fn is_wanted(entry: &walkdir::DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    let is_litter = matches!(&*name, ".git" | ".DS_Store") || name.ends_with('~') || name.ends_with(".swp");
    !is_litter && !entry.path().join(write::LOCK).exists()
}

fn slashed(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

fn unusable(path: &Path, reason: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error("unusable-template", format!("cannot take templates from {}: {reason}", path.display()))
}
