//! Reads that cannot block on a pipe or exhaust memory.

use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;
use std::time::SystemTime;

use super::{Context, Error, Result, Root, busy};
use crate::snapshot::{Content, limits};
use crate::text::path;

impl Root {
    /// The content of a file of the workspace, if it is there. See [`Self::open`].
    pub fn read(&self, path: &str) -> Result<Option<Arc<Content>>> {
        match self.open(path)? {
            Some(_) => read_content(&self.join(path), path).map(Some),
            None => Ok(None),
        }
    }
    /// Opens a workspace file for reading, if it exists. Fails if a link leads to a file outside the workspace.
    pub fn open(&self, path: &str) -> Result<Option<File>> {
        match busy::with_retries(|| open_regular(&self.join(path))) {
            Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => Ok(None),
            Ok(_) if path::is_outside_or_git(&self.real(path)) => Err(Error::Refused(format!(
                "{path} leads out of the workspace, so it is not read; remove the link on its way"
            ))),
            opened => opened.map(Some).cannot("read", path),
        }
    }
}

/// Reads a regular file anywhere on disk. `name` is its name in error messages.
pub fn read_content(file: &Path, name: impl Display) -> Result<Arc<Content>> {
    let bytes = read_limited(file, limits::FILE_BYTES).cannot("read", &name)?;
    bytes.map(Content::from_bytes).ok_or_else(|| Error::Refused(format!("{name} {}", limits::Limit::FileBytes)))
}

/// Opens a file for reading. Anything but a regular file counts as absent.
pub fn open_regular(path: &Path) -> io::Result<File> {
    if fs::metadata(path)?.is_file() {
        open_listed(path).map(|(file, _)| file)
    } else {
        Err(io::ErrorKind::NotFound.into())
    }
}

/// Opens a path that a listing has just shown to be a regular file, and returns its size too.
pub(super) fn open_listed(path: &Path) -> io::Result<(File, u64)> {
    let mut options = File::options();
    options.read(true);
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::custom_flags(&mut options, libc::O_NONBLOCK);
    let file = options.open(path)?;
    let metadata = file.metadata()?;
    if metadata.is_file() { Ok((file, metadata.len())) } else { Err(io::ErrorKind::NotFound.into()) }
}

/// The bytes of a regular file; `None` if there are more than `limit`.
pub fn read_limited(path: &Path, limit: u64) -> io::Result<Option<Vec<u8>>> {
    let file = open_regular(path)?;
    let size = file.metadata()?.len();
    read_opened(file, size, limit)
}

pub(super) fn read_opened(file: File, size: u64, limit: u64) -> io::Result<Option<Vec<u8>>> {
    if size > limit {
        return Ok(None);
    }
    let mut bytes = Vec::with_capacity(size as usize + 1);
    file.take(limit + 1).read_to_end(&mut bytes)?;
    Ok((bytes.len() as u64 <= limit).then_some(bytes))
}

/// When the file or folder at `path` was last modified, if it is there.
pub fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().and_then(|metadata| metadata.modified()).ok()
}
