//! Temporary files outside the workspace. They hold the user's own text, which is nobody else's to read.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;
pub use tempfile::TempPath;

use super::{Context, Result, Root, busy};
use crate::tasks::ids;

/// A file that goes when it is dropped.
pub fn file(prefix: &str, text: &str) -> Result<TempPath> {
    let mut file =
        tempfile::Builder::new().prefix(prefix).suffix(".md").tempfile().cannot("create", "a temporary file")?;
    file.write_all(text.as_bytes()).cannot("write", "a temporary file").map(|()| file.into_temp_path())
}

/// A private folder that goes, with all in it, when it is dropped.
pub struct PrivateDir(PathBuf);

impl PrivateDir {
    pub fn named(prefix: &str) -> io::Result<Self> {
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        dunce::canonicalize(builder.prefix(prefix).tempdir()?.keep()).map(Self)
    }

    /// One of a workspace's runner, which the next runner can [`sweep`] away. `purpose` is one word.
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

/// Removes the folders that killed runners of this workspace made for one of `purposes`. Only its runner may ask.
pub fn sweep(root: &Root, purposes: &[&str]) {
    for entry in fs::read_dir(std::env::temp_dir()).into_iter().flatten().flatten() {
        purposes.iter().for_each(|purpose| drop(PrivateDir::adopt(root, purpose, &entry.path())));
    }
}

/// Removes a folder with all in it, also with what git and some package managers leave read-only.
pub fn remove(folder: &Path) {
    if fs::remove_dir_all(folder).is_err_and(|error| error.kind() != io::ErrorKind::NotFound) {
        for entry in walkdir::WalkDir::new(folder).follow_root_links(false).into_iter().flatten() {
            let _ = make_removable(&entry);
        }
        let _ = busy::patiently(|| fs::remove_dir_all(folder));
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
    busy::patiently(|| fs::rename(&new, file))
}
