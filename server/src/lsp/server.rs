//! The server's state, and how the editor's notifications change it.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};

use lsp_types::notification::PublishDiagnostics;
use lsp_types::{DidChangeTextDocumentParams, MessageType, PublishDiagnosticsParams, TextDocumentItem, Url};
use serde_json::Value;

use super::abilities::Abilities;
use super::buffer::Buffer;
use super::client::Client;
use super::diagnostics::Report;
use super::folder::{Buffers, Folder, Site, Stored};
use super::preview::Previews;
use super::view::View;
use super::{config, convert, lock, open_queue, worker};
use crate::io::Root;
use crate::prompt::Options;
use crate::snapshot::{Role, layout};

pub struct Server {
    pub client: Client,
    pub abilities: OnceLock<Abilities>,
    pub previews: Mutex<Previews>,
    pub enqueueing: tokio::sync::Mutex<()>,
    state: Mutex<State>,
}

pub struct State {
    pub folders: Vec<Folder>,
    pub buffers: Buffers,
    /// The file that was last opened or edited, and the last such file of the configuration.
    pub last_file: Option<PathBuf>,
    pub last_configuration: Option<PathBuf>,
    options: Options,
}

impl Server {
    pub fn new(client: Client) -> Arc<Self> {
        let (folders, buffers, last_file, last_configuration) = Default::default();
        let state = State { folders, buffers, last_file, last_configuration, options: config::default_options() };
        Arc::new(Self {
            client,
            abilities: OnceLock::new(),
            previews: <_>::default(),
            enqueueing: <_>::default(),
            state: state.into(),
        })
    }

    pub fn abilities(&self) -> Abilities {
        self.abilities.get().copied().unwrap_or_else(|| Abilities::of(&Value::Null))
    }

    /// Held only briefly: every edit waits for it.
    pub fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.state)
    }

    pub fn shut_down(&self) {
        self.state().folders.clear();
        *lock(&self.previews) = Previews::default();
    }

    pub fn configure(&self, settings: &Value) {
        match config::preview_options(settings) {
            Some(Ok(options)) => {
                let state = &mut *self.state();
                state.options = options;
                state.folders.iter_mut().for_each(|folder| self.retire(folder.rebuild(&state.buffers, &state.options)));
            }
            Some(Err(problem)) => self.client.show(MessageType::WARNING, problem),
            None => {}
        }
    }

    pub fn add_folder(self: &Arc<Self>, uri: Url, is_adopted: bool) {
        let Some(base) = convert::file_path(&uri) else { return };
        let site = match Site::new(uri, base) {
            Ok(site) => site,
            Err(error) => return self.client.log(error.to_string()),
        };
        let state = &mut *self.state();
        if let Some(known) = state.folders.iter_mut().find(|folder| folder.site.root == site.root) {
            known.is_adopted &= is_adopted;
            return;
        }
        let mut folder = Folder::new(site.clone(), is_adopted, &state.options, self.abilities().unit);
        folder.rebuild(&state.buffers, &state.options);
        state.folders.push(folder);
        worker::start(self.clone(), site);
    }

    pub fn remove_folders(&self, is_unwanted: impl Fn(&Folder, &Buffers) -> bool) {
        let state = &mut *self.state();
        let removed: Vec<Folder> = state.folders.extract_if(.., |folder| is_unwanted(folder, &state.buffers)).collect();
        for folder in removed {
            folder.report.differences(&Report::default()).iter().for_each(|file| self.publish(state, file));
            lock(&self.previews).forget_folder(&folder.site);
        }
    }

    pub fn open(self: &Arc<Self>, item: TextDocumentItem) {
        let Some(file) = convert::file_path(&item.uri) else { return };
        let buffer = Buffer::new(item);
        let homeless = self.state().workspace_to_adopt(&file, &buffer, self.abilities().is_interactive);
        if let Some(uri) = homeless.and_then(|base| Url::from_file_path(base).ok()) {
            self.add_folder(uri, true);
        }
        let state = &mut *self.state();
        state.buffers.insert(file.clone(), buffer.clone());
        self.rebuild_around(state, &file, &buffer);
        self.check_at_once(state, file);
    }

    pub fn edit(&self, params: DidChangeTextDocumentParams) {
        let Some(file) = convert::file_path(&params.text_document.uri) else { return };
        let state = &mut *self.state();
        let Some(buffer) = state.buffers.get_mut(&file) else { return };
        let was_too_large = buffer.is_too_large();
        buffer.edit(params.text_document.version, params.content_changes, self.abilities().unit);
        if buffer.is_too_large() != was_too_large {
            let buffer = buffer.clone();
            return self.rebuild_around(state, &file, &buffer);
        }
        let replaced: Vec<_> =
            state.folders.iter_mut().filter_map(|at| at.edit(&file, buffer, &state.options)).collect();
        self.check_at_once(state, file);
        replaced.into_iter().for_each(|view| self.retire(view));
    }

    pub fn save(self: &Arc<Self>, uri: &Url) {
        let Some(file) = convert::file_path(uri) else { return };
        let state = &mut *self.state();
        if let Some(buffer) = state.buffers.get_mut(&file) {
            buffer.is_saved = true;
            let (owed, buffer) = (std::mem::take(&mut buffer.owed), buffer.clone());
            self.rebuild_around(state, &file, &buffer);
            if let Some(folder) = state.folder_of(&file).filter(|_| !owed.is_empty()) {
                let (server, site) = (self.clone(), folder.site.clone());
                self.client.runtime.spawn_blocking(move || open_queue::restore(&server, &site, &owed));
            }
        }
        state.note_change(&file);
    }

    pub fn close(&self, uri: &Url) {
        lock(&self.previews).close(uri);
        let Some(file) = convert::file_path(uri) else { return };
        let has_own_folders = {
            let state = &mut *self.state();
            if let Some(buffer) = state.buffers.remove(&file) {
                self.rebuild_around(state, &file, &buffer);
            }
            state.folders.iter().any(|folder| !folder.is_adopted)
        };
        // A look into another project does not leave its problems in this one's list.
        self.remove_folders(|folder, buffers| {
            has_own_folders && folder.is_adopted && !buffers.keys().any(|file| folder.site.holds(file))
        });
    }

    /// Reads a folder's files again, and returns the view that results. `None` if the folder is no longer served.
    pub fn reload(&self, site: &Arc<Site>) -> Option<Arc<View>> {
        let _reading = lock(&site.reading);
        let (earlier, extras) = {
            let state = self.state();
            let folder = state.folder(site)?;
            (folder.stored.clone(), folder.extras(&state.buffers))
        };
        self.renew(site, Some(Stored::read(&site.root, extras, Some(&earlier))))
    }

    /// Makes a new view, in which nothing is worked out yet, of `stored` or else of the same files.
    pub fn renew(&self, site: &Arc<Site>, stored: Option<Arc<Stored>>) -> Option<Arc<View>> {
        let state = &mut *self.state();
        let folder = state.folders.iter_mut().find(|folder| Arc::ptr_eq(&folder.site, site))?;
        folder.stored = stored.unwrap_or_else(|| folder.stored.clone());
        self.retire(folder.rebuild(&state.buffers, &state.options));
        Some(folder.view.clone())
    }

    /// Publishes what a full pass has changed, unless `view` has been replaced. Tells whether it was still current.
    pub fn conclude(&self, view: &Arc<View>, mut report: Report) -> bool {
        let mut state = self.state();
        let Some(folder) = state.folders.iter_mut().find(|folder| Arc::ptr_eq(&folder.view, view)) else {
            return false;
        };
        std::mem::swap(&mut folder.report, &mut report);
        folder.report.differences(&report).iter().for_each(|file| self.publish(&state, file));
        true
    }

    fn rebuild_around(&self, state: &mut State, file: &Path, buffer: &Buffer) {
        for folder in state.folders.iter_mut().filter(|folder| folder.is_concerned(file, buffer)) {
            self.retire(folder.rebuild(&state.buffers, &state.options));
        }
    }

    fn check_at_once(&self, state: &mut State, file: PathBuf) {
        let mut is_configuration = false;
        for Folder { view, report, .. } in &mut state.folders {
            if let Some(open) = view.open.iter().find(|open| open.file == file) {
                report.update(view, open);
                is_configuration = true;
            }
        }
        if is_configuration {
            self.publish(state, &file);
            state.last_configuration = Some(file.clone());
        }
        state.last_file = Some(file);
    }

    /// Nested folders, or folders that link to one file, may each have something to say about it.
    fn publish(&self, state: &State, file: &Path) {
        let mut diagnostics = Vec::new();
        for folder in &state.folders {
            let own = folder.report.diagnostics(file).iter().filter(|diagnostic| !diagnostics.contains(*diagnostic));
            diagnostics.extend(own.cloned().collect::<Vec<_>>());
        }
        let buffer = state.buffers.get(file);
        let Some(uri) = buffer.map(|buffer| buffer.uri.clone()).or_else(|| Url::from_file_path(file).ok()) else {
            return;
        };
        let version = buffer.map(|buffer| buffer.version);
        self.client.notify::<PublishDiagnostics>(PublishDiagnosticsParams::new(uri, diagnostics, version));
    }

    /// Freeing a view takes as long as the workspace is large, so it is left to the pool.
    fn retire(&self, view: Arc<View>) {
        self.client.runtime.spawn_blocking(move || drop(view));
    }
}

impl State {
    pub fn folder(&self, site: &Arc<Site>) -> Option<&Folder> {
        self.folders.iter().find(|folder| Arc::ptr_eq(&folder.site, site))
    }

    /// The innermost folder that holds `file`, or else one that reads it from elsewhere. One with configuration goes
    /// first, since Helix makes a workspace folder of every package in a repository.
    pub fn folder_of(&self, file: &Path) -> Option<&Folder> {
        let holding = self.folders.iter().filter(|folder| folder.site.holds(file));
        let reads = |folder: &&Folder| folder.view.shown.snapshot.is_file(&folder.view.path_of(file));
        holding
            .max_by_key(|folder| (folder.stored.is_configured, folder.site.root.text().len()))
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
    fn workspace_to_adopt(&self, file: &Path, buffer: &Buffer, are_exact: bool) -> Option<PathBuf> {
        let is_held = self.folders.iter().any(|at| (are_exact || at.stored.is_configured) && at.site.holds(file));
        if file.ends_with(layout::GLOBAL_MODES_NAME) {
            return file.parent().filter(|_| self.folder_of(file).is_none()).map(Path::to_owned);
        }
        let is_marked = file.iter().any(|name| layout::marks_workspace(&name.to_string_lossy()));
        if (is_held && !is_marked) || self.folders.iter().any(|folder| folder.is_concerned(file, buffer)) {
            return None;
        }
        let root = Root::find(file.ancestors().skip(1).find(|folder| folder.is_dir())?).ok()?;
        let mut names = fs::read_dir(root.path()).ok()?.flatten().map(|entry| entry.file_name());
        let is_configured = names.any(|name| layout::marks_workspace(&name.to_string_lossy()));
        let is_wanted = Role::of(&root.locate(file)).is_some() || (is_configured && !is_held);
        is_wanted.then(|| spelling(&root, file).to_owned())
    }
}

/// `root` as the client spells it in the path `below`. It knows the files that are published only under that name.
pub fn spelling<'a>(root: &'a Root, below: &'a Path) -> &'a Path {
    below.ancestors().find(|folder| Root::at(folder).is_ok_and(|found| found == *root)).unwrap_or(root.path())
}
