//! What stays the same for as long as a folder is served.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use lsp_types::Url;

use super::inbox::Inbox;
use crate::io::{self, Disk, Root};
use crate::text::path;

/// The step that a rename of a mode takes next.
pub struct Renaming {
    pub from: String,
    pub to: String,
    pub is_undo: bool,
}

pub struct Site {
    pub root: Root,
    /// The folder as the client spells it, which may be through a link.
    pub uri: Url,
    pub base: PathBuf,
    pub disk: Arc<Disk>,
    pub inbox: Inbox,
    /// Held while the files are read, so that an older reading never replaces a newer one.
    pub reading: Mutex<()>,
    /// The last rename that was handed to the editor, which may apply it, and undo it.
    pub renaming: Mutex<Option<Renaming>>,
}

impl Site {
    pub fn new(uri: Url, base: PathBuf) -> io::Result<Arc<Self>> {
        let root = Root::at(&base)?;
        let (disk, inbox, reading) = (Arc::new(Disk::new(root.clone())), Inbox::default(), Mutex::default());
        Ok(Arc::new(Self { root, uri, base, disk, inbox, reading, renaming: Mutex::default() }))
    }

    /// A path of the workspace, below the folder as the client spells it.
    pub fn file_of(&self, path: &str) -> PathBuf {
        if path::leaves_root(path) { self.root.join(path) } else { self.base.join(path) }
    }

    pub fn uri_of(&self, path: &str) -> Url {
        Url::from_file_path(self.file_of(path)).unwrap_or_else(|()| self.uri.clone())
    }

    pub fn holds(&self, file: &Path) -> bool {
        file.starts_with(&self.base) || !path::leaves_root(&self.root.locate(file))
    }
}

/// `root` as the client spells it in the path `below`. It knows the files that are published only under that name.
pub fn spelling<'a>(root: &'a Root, below: &'a Path) -> &'a Path {
    below.ancestors().find(|folder| Root::at(folder).is_ok_and(|found| found == *root)).unwrap_or(root.path())
}
