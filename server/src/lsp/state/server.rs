//! The server's state, and how the editor's notifications change it.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};

use lsp_types::notification::PublishDiagnostics;
use lsp_types::{DidChangeTextDocumentParams, MessageType, PublishDiagnosticsParams, TextDocumentItem, Url};
use serde_json::Value;

use super::buffer::{Buffer, PendingTask};
use super::diagnostics::Published;
use super::folder::{Buffers, Folder, Stored};
use super::global::GlobalState;
use super::previews::Previews;
use super::site::{Site, spelling};
use super::view::View;
use crate::io::{Root, lock, nested};
use crate::lsp::capabilities::ClientCapabilities;
use crate::lsp::client::Client;
use crate::lsp::{config, convert};
use crate::snapshot::{Role, layout};

pub struct Server {
    pub client: Client,
    pub capabilities: OnceLock<ClientCapabilities>,
    pub previews: Mutex<Previews>,
    pub enqueueing: tokio::sync::Mutex<()>,
    state: Mutex<GlobalState>,
}

impl Server {
    pub fn new(client: Client) -> Arc<Self> {
        Arc::new(Self {
            client,
            capabilities: OnceLock::new(),
            previews: Mutex::default(),
            enqueueing: tokio::sync::Mutex::default(),
            state: Mutex::default(),
        })
    }

    pub fn capabilities(&self) -> ClientCapabilities {
        self.capabilities.get().copied().unwrap_or_else(|| ClientCapabilities::of(&Value::Null))
    }

    /// Held only briefly: every edit waits for it.
    pub fn state(&self) -> MutexGuard<'_, GlobalState> {
        lock(&self.state)
    }

    /// Each folder as it is now.
    pub fn views(&self) -> Vec<Arc<View>> {
        self.state().folders.iter().map(|folder| folder.view.clone()).collect()
    }

    pub fn shut_down(&self) {
        self.state().folders.clear();
        *lock(&self.previews) = Previews::default();
    }

    pub fn configure(&self, settings: &Value) {
        match config::preferences(settings) {
            Some(Ok(options)) => {
                let state = &mut *self.state();
                state.options = options;
                state.folders.iter_mut().for_each(|folder| self.retire(folder.rebuild(&state.buffers, &state.options)));
            }
            Some(Err(problem)) => self.client.show(MessageType::WARNING, problem),
            None => {}
        }
    }

    /// Serves a folder. Returns it if it is new, and so needs a worker.
    pub fn add_folder(&self, uri: Url, is_adopted: bool) -> Option<Arc<Site>> {
        let base = convert::file_path(&uri)?;
        let site = Site::new(uri, base).inspect_err(|error| self.client.log(error.to_string())).ok()?;
        if self.state().keep_if_served(&site.root, is_adopted) {
            return None;
        }
        // Reading a large workspace is slow, so the state is unlocked meanwhile. Another thread may add it first.
        let options = self.state().options.clone();
        let mut folder = Folder::new(site.clone(), is_adopted, &options, self.capabilities().unit);
        let state = &mut *self.state();
        if state.keep_if_served(&site.root, is_adopted) {
            return None;
        }
        folder.rebuild(&state.buffers, &state.options);
        state.folders.push(folder);
        Some(site)
    }

    pub fn remove_folders(&self, is_unwanted: impl Fn(&Folder, &Buffers) -> bool) {
        let state = &mut *self.state();
        let removed: Vec<Folder> = state.folders.extract_if(.., |folder| is_unwanted(folder, &state.buffers)).collect();
        for folder in removed {
            folder.published.differences(&Published::default()).iter().for_each(|file| self.publish(state, file));
            lock(&self.previews).forget_folder(&folder.site);
        }
    }

    /// Takes in an open file. Returns its workspace if that is new, and so needs a worker.
    pub fn open(&self, item: TextDocumentItem) -> Option<Arc<Site>> {
        let file = convert::file_path(&item.uri)?;
        let mut buffer = Buffer::new(item);
        // A tab can outlast its file before the server hears of it, as after a restart.
        buffer.was_stored = self.capabilities().opens_stored;
        let workspace = self.workspace_to_adopt(&file, &buffer);
        let adopted = workspace.and_then(|base| self.add_folder(Url::from_file_path(base).ok()?, true));
        let state = &mut *self.state();
        state.buffers.insert(file.clone(), buffer.clone());
        self.rebuild_around(state, &file, &buffer);
        self.check_at_once(state, file);
        adopted
    }

    /// Finds the workspace of a file that no folder serves, because the file is outside all folders or is the
    /// configuration of a nested project.
    fn workspace_to_adopt(&self, file: &Path, buffer: &Buffer) -> Option<PathBuf> {
        let state = self.state();
        if file.ends_with(layout::GLOBAL_MODES_NAME) {
            return file.parent().filter(|_| state.folder_of(file).is_none()).map(Path::to_owned);
        }
        // Only an interactive client names exact folders. Others may name a subfolder without configuration.
        let is_workspace = |folder: &&Folder| self.capabilities().is_interactive || folder.stored.is_configured;
        let is_served = state.folders.iter().filter(is_workspace).any(|folder| folder.site.holds(file));
        let is_marked = file.iter().any(|name| layout::marks_workspace(&name.to_string_lossy()));
        if (is_served && !is_marked) || state.folders.iter().any(|folder| folder.is_concerned(file, buffer)) {
            return None;
        }
        // The search below may walk a whole repository.
        drop(state);
        let root = nested::whole(Root::find(file.ancestors().skip(1).find(|folder| folder.is_dir())?).ok()?);
        let is_wanted = Role::of(&root.locate(file)).is_some() || (root.is_configured() && !is_served);
        is_wanted.then(|| spelling(&root, file).to_owned())
    }

    pub fn edit(&self, params: DidChangeTextDocumentParams) {
        let Some(file) = convert::file_path(&params.text_document.uri) else { return };
        let state = &mut *self.state();
        let Some(buffer) = state.buffers.get_mut(&file) else { return };
        let was_too_large = buffer.is_too_large();
        buffer.edit(params.text_document.version, params.content_changes, self.capabilities().unit);
        if buffer.is_too_large() != was_too_large {
            let buffer = buffer.clone();
            return self.rebuild_around(state, &file, &buffer);
        }
        let replaced: Vec<_> =
            state.folders.iter_mut().filter_map(|at| at.edit(&file, buffer, &state.options)).collect();
        self.check_at_once(state, file);
        replaced.into_iter().for_each(|view| self.retire(view));
    }

    /// Takes in a save. Returns the tasks that it may have removed from a folder's queue.
    pub fn save(&self, uri: &Url) -> Option<(Arc<Site>, Vec<PendingTask>)> {
        let file = convert::file_path(uri)?;
        let state = &mut *self.state();
        state.note_change(&file);
        let buffer = state.buffers.get_mut(&file)?;
        (buffer.is_saved, buffer.was_stored) = (true, true);
        let (pending, buffer) = (std::mem::take(&mut buffer.pending), buffer.clone());
        self.rebuild_around(state, &file, &buffer);
        state.folder_of(&file).filter(|_| !pending.is_empty()).map(|folder| (folder.site.clone(), pending))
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
        if let Some(stored) = stored {
            folder.compare(&mut state.buffers);
            folder.stored = stored;
        }
        self.retire(folder.rebuild(&state.buffers, &state.options));
        Some(folder.view.clone())
    }

    /// Publishes what a full pass has changed, unless `view` has been replaced. Tells whether it was still current.
    pub fn conclude(&self, view: &Arc<View>, mut published: Published) -> bool {
        let mut state = self.state();
        let Some(folder) = state.folders.iter_mut().find(|folder| Arc::ptr_eq(&folder.view, view)) else {
            return false;
        };
        std::mem::swap(&mut folder.published, &mut published);
        folder.published.differences(&published).iter().for_each(|file| self.publish(&state, file));
        true
    }

    fn rebuild_around(&self, state: &mut GlobalState, file: &Path, buffer: &Buffer) {
        for folder in state.folders.iter_mut().filter(|folder| folder.is_concerned(file, buffer)) {
            self.retire(folder.rebuild(&state.buffers, &state.options));
        }
    }

    fn check_at_once(&self, state: &mut GlobalState, file: PathBuf) {
        let mut is_configuration = false;
        for Folder { view, published, .. } in &mut state.folders {
            if let Some(open) = view.open.iter().find(|open| open.file == file) {
                published.update(view, open);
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
    fn publish(&self, state: &GlobalState, file: &Path) {
        let mut diagnostics = Vec::new();
        let owner = state.folders.iter().filter(|at| at.claims(file)).min_by_key(|at| at.site.root.text().len());
        for folder in owner.map_or(&state.folders[..], std::slice::from_ref) {
            let own = folder.published.diagnostics(file).iter().filter(|diagnostic| !diagnostics.contains(*diagnostic));
            diagnostics.extend(own.cloned().collect::<Vec<_>>());
        }
        let buffer = state.buffers.get(file);
        let Some(uri) = buffer.map(|buffer| buffer.uri.clone()).or_else(|| Url::from_file_path(file).ok()) else {
            return;
        };
        let version = buffer.map(|buffer| buffer.version);
        let diagnostics = diagnostics.into_iter().map(|diagnostic| self.capabilities().fit(diagnostic)).collect();
        self.client.notify::<PublishDiagnostics>(PublishDiagnosticsParams::new(uri, diagnostics, version));
    }

    /// Freeing a view takes as long as the workspace is large, so it is left to the pool.
    fn retire(&self, view: Arc<View>) {
        self.client.runtime.spawn_blocking(move || drop(view));
    }
}
