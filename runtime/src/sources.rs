//! This crate's own files, for the generator to copy into the crates that it writes.

use include_dir::{Dir, DirEntry, include_dir};

static PACKAGE: Dir = include_dir!("$CARGO_MANIFEST_DIR");

/// The manifest, the licences and everything under `src/`, as pairs of a path with `/` and the contents.
pub fn files() -> Vec<(String, &'static [u8])> {
    // `cargo package` rewrites the manifest and keeps the author's beside it.
    let manifest = PACKAGE.get_file("Cargo.toml.orig").or_else(|| PACKAGE.get_file("Cargo.toml"));
    let mut files = Vec::from_iter(manifest.map(|file| ("Cargo.toml".to_owned(), file.contents())));
    let mut pending = Vec::from_iter(PACKAGE.entries());
    while let Some(entry) = pending.pop() {
        let path = entry.path().to_string_lossy().replace('\\', "/");
        match entry {
            DirEntry::Dir(folder) => pending.extend(folder.entries()),
            DirEntry::File(file) if is_source(&path) => files.push((path, file.contents())),
            DirEntry::File(_) => {}
        }
    }
    files
}

/// Leaves out what editors and file managers drop into a checkout.
fn is_source(path: &str) -> bool {
    (path.starts_with("src/") || path.starts_with("LICENSE")) && !path.contains("/.") && !path.ends_with('~')
}
