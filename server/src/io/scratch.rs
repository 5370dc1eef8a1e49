//! Temporary files outside the workspace. They hold the user's own text, which is nobody else's to read.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use tempfile::NamedTempFile;
pub use tempfile::{TempDir, TempPath};

use super::{Context, Result};

/// A file that goes when it is dropped.
pub fn file(prefix: &str, text: &str) -> Result<TempPath> {
    let mut file =
        tempfile::Builder::new().prefix(prefix).suffix(".md").tempfile().cannot("create", "a temporary file")?;
    file.write_all(text.as_bytes()).cannot("write", "a temporary file").map(|()| file.into_temp_path())
}

/// A folder that goes, with all in it, when it is dropped.
pub fn folder(prefix: &str) -> io::Result<TempDir> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    builder.prefix(prefix).tempdir()
}

/// Replaces `file` in one step, so that an editor never reads half of it.
pub fn write_read_only(file: &Path, text: &str) -> io::Result<()> {
    let folder = file.parent().ok_or(io::ErrorKind::NotFound)?;
    fs::create_dir_all(folder)?;
    let new = NamedTempFile::new_in(folder)?;
    fs::write(new.path(), text)?;
    let writable = new.as_file().metadata()?.permissions();
    let mut read_only = writable.clone();
    read_only.set_readonly(true);
    new.as_file().set_permissions(read_only)?;
    if cfg!(windows) && file.exists() {
        // Windows does not replace a read-only file.
        fs::set_permissions(file, writable)?;
    }
    new.persist(file).map(drop).map_err(|failure| failure.error)
}
