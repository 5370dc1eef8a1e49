//! The open files and the served folders.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::folder::{Buffers, Folder};
use super::site::Site;
use crate::io::Root;
use crate::lsp::config::Preferences;

#[derive(Default)]
pub struct GlobalState {
    pub folders: Vec<Folder>,
    pub buffers: Buffers,
    /// The file that was last opened or edited, and the last such file of the configuration.
    pub last_file: Option<PathBuf>,
    pub last_configuration: Option<PathBuf>,
    pub options: Preferences,
}

impl GlobalState {
    pub fn folder(&self, site: &Arc<Site>) -> Option<&Folder> {
        self.folders.iter().find(|folder| Arc::ptr_eq(&folder.site, site))
    }

    /// The innermost folder that holds `file`, or else one that reads it from elsewhere. One with configuration goes
    /// first, since Helix makes a workspace folder of every package in a repository.
    pub fn folder_of(&self, file: &Path) -> Option<&Folder> {
        let holding = self.folders.iter().filter(|folder| folder.site.holds(file));
        let reads = |folder: &&Folder| folder.view.shown.snapshot.is_file(&folder.view.path_of(file));
        holding
            .max_by_key(|folder| (folder.claims(file), folder.stored.is_configured, folder.site.root.text().len()))
            .or_else(|| self.folders.iter().find(reads))
    }

    /// The editor says that `file` has changed on disk, which helps where the server's own watcher is blind.
    pub fn note_change(&self, file: &Path) {
        for Folder { site, .. } in &self.folders {
            let path = site.root.locate(file);
            site.inbox.post(|news| news.add(path));
        }
    }

    /// Returns whether a folder with this root is served. Unless `is_adopted`, that folder stops counting as adopted.
    pub fn keep_if_served(&mut self, root: &Root, is_adopted: bool) -> bool {
        let Some(folder) = self.folders.iter_mut().find(|folder| folder.site.root == *root) else { return false };
        folder.is_adopted &= is_adopted;
        true
    }
}
