//! Temporary files and folders. Those outside the workspace hold the user's own text, so only the user may read them.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use super::{Context, Result, Root, busy};
use crate::tasks::ids;

/// How the name of a file starts and ends while it is being written beside the one that it will replace. Roo skips this
/// ending, so a leftover in a rules folder is never sent.
const STAGED: (&str, &str) = (".roo-ls-", ".tmp");

pub fn staged_file_builder() -> tempfile::Builder<'static, 'static> {
    let mut builder = tempfile::Builder::new();
    builder.prefix(STAGED.0).suffix(STAGED.1);
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    builder
}

pub fn is_staged_file(name: &str) -> bool {
    name.starts_with(STAGED.0) && name.ends_with(STAGED.1)
}

/// A private folder that is deleted with its contents when it is dropped.
pub struct PrivateDir(PathBuf);

impl PrivateDir {
    pub fn named(prefix: &str) -> io::Result<Self> {
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        dunce::canonicalize(builder.prefix(prefix).tempdir()?.keep()).map(Self)
    }

    /// A folder of a workspace's runner, named so that the next runner can [`sweep`] it away. `purpose` is one word.
    pub fn new(root: &Root, purpose: &str) -> Result<Self> {
        Self::named(&prefix(root, purpose)).cannot("create a folder in", std::env::temp_dir().display())
    }

    /// Takes over `folder`, if an earlier runner of this workspace made it for `purpose`.
    pub fn adopt(root: &Root, purpose: &str, folder: &Path) -> Option<Self> {
        folder.file_name()?.to_str()?.starts_with(&prefix(root, purpose)).then(|| Self(folder.to_owned()))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn write(&self, name: &str, bytes: &[u8]) -> Result<PathBuf> {
        let file = self.0.join(name);
        fs::write(&file, bytes).cannot("write", file.display()).map(|()| file)
    }
}

impl Drop for PrivateDir {
    fn drop(&mut self) {
        remove(&self.0);
    }
}

fn prefix(root: &Root, purpose: &str) -> String {
    format!("roo-ls-{:08x}-{purpose}-", ids::checksum(root.text()))
}

/// Removes the folders that killed runners of this workspace made for one of `purposes`. Only its runner may call this.
pub fn sweep(root: &Root, purposes: &[&str]) {
    for entry in temporary_entries() {
        for purpose in purposes {
            drop(PrivateDir::adopt(root, purpose, &entry));
        }
    }
}

/// What is in the system's temporary folder.
pub fn temporary_entries() -> impl Iterator<Item = PathBuf> {
    let entries = dunce::canonicalize(std::env::temp_dir()).and_then(fs::read_dir);
    entries.into_iter().flatten().flatten().map(|entry| entry.path())
}

/// Removes a folder with all in it, also with what git and some package managers leave read-only.
pub fn remove(folder: &Path) {
    if fs::remove_dir_all(folder).is_err_and(|error| error.kind() != io::ErrorKind::NotFound) {
        for entry in walkdir::WalkDir::new(folder).follow_root_links(false).into_iter().flatten() {
            let _ = make_removable(&entry);
        }
        let _ = busy::with_retries(|| fs::remove_dir_all(folder));
    }
}

#[cfg(unix)]
fn make_removable(entry: &walkdir::DirEntry) -> io::Result<()> {
    let writable = std::os::unix::fs::PermissionsExt::from_mode(0o700);
    if entry.file_type().is_dir() { fs::set_permissions(entry.path(), writable) } else { Ok(()) }
}

#[cfg(windows)]
fn make_removable(entry: &walkdir::DirEntry) -> io::Result<()> {
    if entry.file_type().is_file() { set_read_only(entry.path(), false) } else { Ok(()) }
}

fn set_read_only(file: &Path, is_read_only: bool) -> io::Result<()> {
    let mut permissions = fs::metadata(file)?.permissions();
    permissions.set_readonly(is_read_only);
    fs::set_permissions(file, permissions)
}

/// Replaces `file` in one step, so that an editor never reads half of it.
pub fn write_read_only(file: &Path, text: &str) -> io::Result<()> {
    let folder = file.parent().ok_or(io::ErrorKind::NotFound)?;
    fs::create_dir_all(folder)?;
    let new = NamedTempFile::new_in(folder)?.into_temp_path();
    fs::write(&new, text)?;
    set_read_only(&new, true)?;
    if cfg!(windows) && file.exists() {
        // Windows does not replace a read-only file.
        set_read_only(file, false)?;
    }
    // `persist` would make it writable there.
    busy::with_retries(|| fs::rename(&new, file))
}

/// Creates an empty folder or file, with the folders above it, unless something is there.
pub fn ensure_exists(path: &Path, is_folder: bool) -> io::Result<()> {
    if path.exists() {
        return Ok(());
    }
    fs::create_dir_all(if is_folder { path } else { path.parent().unwrap_or(path) })?;
    if is_folder { Ok(()) } else { fs::write(path, "") }
}
