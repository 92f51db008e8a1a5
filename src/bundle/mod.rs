//! Takes a Plan and its compiled server, and gives a `.mcpb` bundle: a zip file that desktop clients install.

mod manifest;

use std::io::{Cursor, Write};
use std::path::Path;

use mcpgen_runtime::plan::Plan;
use zip::write::SimpleFileOptions;
use zip::{ZipWriter, result::ZipResult};

use crate::diagnostic::Diagnostic;
use crate::printable;

/// How each system's programs begin, its name in a manifest, and their suffix.
const SYSTEMS: [(&[u8], &str, &str); 4] = [
    (b"\x7fELF", "linux", ""),
    (b"\xcf\xfa\xed\xfe", "darwin", ""),
    (b"\xca\xfe\xba\xbe", "darwin", ""),
    (b"MZ", "win32", ".exe"),
];

pub struct Bundle {
    pub bytes: Vec<u8>,
    pub platform: &'static str,
}

/// Equal inputs give equal bytes.
pub fn pack(plan: &Plan, binary: &Path, author: &str) -> Result<Bundle, Diagnostic> {
    let unusable = |why: String| {
        Diagnostic::error("unusable-binary", format!("cannot bundle {}: {why}", binary.display()))
            .fix("run `cargo build --release` in the crate, or give the compiled server with --binary")
    };
    let program = std::fs::read(binary).map_err(|error| unusable(error.to_string()))?;
    let system = SYSTEMS.iter().find(|(magic, ..)| program.starts_with(magic));
    let (_, platform, suffix) = system.ok_or_else(|| unusable("it is no Linux, macOS or Windows program".into()))?;
    let entry_point = format!("server/{}-mcp{suffix}", plan.name);
    let manifest = printable::json(&manifest::of(plan, author, platform, &entry_point));
    let bytes = zip(&[("manifest.json", 0o644, manifest.as_bytes()), (&entry_point, 0o755, &program)]);
    Ok(Bundle { bytes: bytes.map_err(|error| unusable(error.to_string()))?, platform })
}

fn zip(files: &[(&str, u32, &[u8])]) -> ZipResult<Vec<u8>> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, mode, contents) in files {
        archive.start_file(*name, SimpleFileOptions::DEFAULT.system(zip::System::Unix).unix_permissions(*mode))?;
        archive.write_all(contents)?;
    }
    Ok(archive.finish()?.into_inner())
}
