//! Takes a path or a stream of bytes and gives a [`Source`]: text of a bounded size, with LF line endings.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use crate::diagnostic::{Diagnostic, Source};

/// Far above the few megabytes of a large spec.
pub(crate) const MAX_BYTES: usize = 128 << 20;

/// Reads an input file.
pub fn read(path: &Path) -> Result<Arc<Source>, Diagnostic> {
    let name = path.display().to_string();
    let file = File::open(path).map_err(|error| unreadable(&name, &error))?;
    read_from(name, file)
}

/// Reads an input that diagnostics will call `name`.
pub(crate) fn read_from(name: String, reader: impl Read) -> Result<Arc<Source>, Diagnostic> {
    let mut bytes = Vec::new();
    reader.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes).map_err(|error| unreadable(&name, &error))?;
    if bytes.len() > MAX_BYTES {
        let message = format!("{name} is larger than the limit of {} MiB", MAX_BYTES >> 20);
        return Err(Diagnostic::error("file-too-large", message));
    }
    let (text, _, _) = encoding_rs::UTF_8.decode(&bytes);
    Ok(Arc::new(Source { name, text: text.replace("\r\n", "\n") }))
}

pub(crate) fn unreadable(name: &str, error: &io::Error) -> Diagnostic {
    Diagnostic::error("unreadable-file", format!("cannot read {name}: {error}"))
}
