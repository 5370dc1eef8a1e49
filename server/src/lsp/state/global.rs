//! The open files and the served folders.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::folder::{Buffers, Folder};
use super::handle::FolderHandle;
use crate::io::Root;
use crate::lsp::config::Preferences;

#[derive(Default)]
pub struct GlobalState {
    pub folders: Vec<Folder>,
    pub buffers: Buffers,
    /// The file that was last opened or edited, and the configuration file that was.
    pub last_file: Option<PathBuf>,
    pub last_configuration: Option<PathBuf>,
    pub options: Preferences,
}

impl GlobalState {
    pub fn folder(&self, handle: &Arc<FolderHandle>) -> Option<&Folder> {
        self.folders.iter().find(|folder| Arc::ptr_eq(&folder.handle, handle))
    }

    /// Finds the innermost folder that contains `file`, or else one that reads it from elsewhere. Folders with
    /// configuration are preferred, because Helix makes a workspace folder of every package in a repository.
    pub fn folder_of(&self, file: &Path) -> Option<&Folder> {
        let holding = self.folders.iter().filter(|folder| folder.handle.contains(file));
        let reads = |folder: &&Folder| folder.view.shown.snapshot.is_file(&folder.view.path_of(file));
        holding
            .max_by_key(|folder| {
                (folder.reads_subfolder_rule(file), folder.stored.is_configured, folder.handle.root.text().len())
            })
            .or_else(|| self.folders.iter().find(reads))
    }

    /// Passes on a change on disk that the editor has reported, in case the server's own watcher misses it.
    pub fn report_change(&self, file: &Path) {
        for Folder { handle, .. } in &self.folders {
            let path = handle.root.locate(file);
            handle.inbox.post(|work| work.add(path));
        }
    }

    /// Returns whether a folder with this root is served. Unless `is_adopted`, that folder stops counting as adopted.
    pub fn keep_if_served(&mut self, root: &Root, is_adopted: bool) -> bool {
        let Some(folder) = self.folders.iter_mut().find(|folder| folder.handle.root == *root) else { return false };
        folder.is_adopted &= is_adopted;
        true
    }
}
