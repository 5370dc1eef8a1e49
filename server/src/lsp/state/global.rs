//! The open files and the served folders.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::buffer::Buffer;
use super::folder::{Buffers, Folder};
use super::site::{Site, spelling};
use crate::io::{Root, nested};
use crate::lsp::config::Preferences;
use crate::snapshot::{Role, layout};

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

    /// The workspace of a file that no folder serves: one outside of them, or configuration of a project inside.
    /// Unless the client's folders `are_exact`, one without configuration may be just a part of a workspace.
    pub fn workspace_to_adopt(&self, file: &Path, buffer: &Buffer, are_exact: bool) -> Option<PathBuf> {
        let is_held = self.folders.iter().any(|at| (are_exact || at.stored.is_configured) && at.site.holds(file));
        if file.ends_with(layout::GLOBAL_MODES_NAME) {
            return file.parent().filter(|_| self.folder_of(file).is_none()).map(Path::to_owned);
        }
        let is_marked = file.iter().any(|name| layout::marks_workspace(&name.to_string_lossy()));
        if (is_held && !is_marked) || self.folders.iter().any(|folder| folder.is_concerned(file, buffer)) {
            return None;
        }
        let root = nested::whole(Root::find(file.ancestors().skip(1).find(|folder| folder.is_dir())?).ok()?);
        let is_configured = root.is_configured();
        let is_wanted = Role::of(&root.locate(file)).is_some() || (is_configured && !is_held);
        is_wanted.then(|| spelling(&root, file).to_owned())
    }
}
