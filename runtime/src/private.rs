//! Files that only their owner may read.

use std::fs::{DirBuilder, File};
use std::io;
#[cfg(unix)]
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::Path;

/// Opens a file for appending, and creates it and its folders where they are missing.
pub(crate) fn append_to(path: &Path) -> io::Result<File> {
    let (mut folders, mut options) = (DirBuilder::new(), File::options());
    #[cfg(unix)]
    {
        folders.mode(0o700);
        options.mode(0o600);
    }
    folders.recursive(true).create(path.parent().unwrap_or(Path::new("")))?;
    // Windows locks only a file that is open for reading or writing.
    options.create(true).read(true).append(true).open(path)
}

/// Takes other users' rights off a file. On Windows a file has the rights of its folder.
#[cfg(feature = "writes")]
pub(crate) fn restrict(path: &Path) -> io::Result<()> {
    #[cfg(unix)]
    if path.is_file() {
        return std::fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o600));
    }
    path.metadata().map(drop)
}
