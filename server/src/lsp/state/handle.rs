//! The parts of a served folder that never change. Threads share them, and use them to identify the folder.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use lsp_types::Url;

use super::inbox::Inbox;
use crate::ide::rename::Rename;
use crate::io::{self, Disk, Root};
use crate::text::path;

/// A rename that was handed to the editor, which may apply it, undo it and redo it.
pub struct TrackedRename {
    /// The rename or its reverse, whichever leads to the slug that the mode has now.
    pub rename: Rename,
    pub is_undo: bool,
}

pub struct FolderHandle {
    pub root: Root,
    /// The folder's URI and path as the client gave them, which may go through a link.
    pub uri: Url,
    pub path: PathBuf,
    pub disk: Arc<Disk>,
    pub inbox: Inbox,
    /// Locked while the files are read, so that an older snapshot never replaces a newer one.
    pub reading: Mutex<()>,
    pub renames: Mutex<Vec<TrackedRename>>,
}

impl FolderHandle {
    pub fn new(uri: Url, path: PathBuf) -> io::Result<Arc<Self>> {
        let root = Root::at(&path)?;
        let (disk, inbox, reading) = (Arc::new(Disk::new(root.clone())), Inbox::default(), Mutex::default());
        Ok(Arc::new(Self { root, uri, path, disk, inbox, reading, renames: Mutex::default() }))
    }

    /// Converts a workspace path to a full path that starts with the folder's path as the client gave it.
    pub fn file_of(&self, path: &str) -> PathBuf {
        if path::leaves_root(path) { self.root.join(path) } else { self.path.join(path) }
    }

    pub fn uri_of(&self, path: &str) -> Url {
        Url::from_file_path(self.file_of(path)).unwrap_or_else(|()| self.uri.clone())
    }

    pub fn contains(&self, file: &Path) -> bool {
        file.starts_with(&self.path) || !path::leaves_root(&self.root.locate(file))
    }
}

/// Returns the ancestor of `below` that resolves to `root`. The client recognises files only under its own paths.
pub fn path_as_given<'a>(root: &'a Root, below: &'a Path) -> &'a Path {
    below.ancestors().find(|folder| Root::at(folder).is_ok_and(|found| found == *root)).unwrap_or(root.path())
}
