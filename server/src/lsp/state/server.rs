//! The server's state, and how the editor's notifications change it.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};

use lsp_types::notification::PublishDiagnostics;
use lsp_types::{DidChangeTextDocumentParams, MessageType, PublishDiagnosticsParams, TextDocumentItem, Url};
use serde_json::Value;

use super::buffer::{Buffer, PendingTask};
use super::diagnostics::Published;
use super::folder::{Buffers, Folder, StoredFiles};
use super::global::GlobalState;
use super::handle::{FolderHandle, path_as_given};
use super::previews::Previews;
use super::view::View;
use crate::io::{Root, lock, nested};
use crate::lsp::capabilities::ClientCapabilities;
use crate::lsp::client::Client;
use crate::lsp::{config, convert};
use crate::snapshot::{Role, layout};
use crate::workspace::Workspace;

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

    /// Locks the state. Hold the lock only briefly, because every edit waits for it.
    pub fn state(&self) -> MutexGuard<'_, GlobalState> {
        lock(&self.state)
    }

    /// Returns the current view of each folder.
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
                for folder in &mut state.folders {
                    self.drop_in_background(folder.rebuild(&state.buffers, &state.options));
                }
            }
            Some(Err(problem)) => self.client.show(MessageType::WARNING, problem),
            None => {}
        }
    }

    /// Starts serving a folder. Returns its handle if it is new, in which case the caller starts a worker.
    pub fn add_folder(&self, uri: Url, is_adopted: bool) -> Option<Arc<FolderHandle>> {
        let base = convert::file_path(&uri)?;
        let handle = FolderHandle::new(uri, base).inspect_err(|error| self.client.log(error.to_string())).ok()?;
        if self.state().keep_if_served(&handle.root, is_adopted) {
            return None;
        }
        // Reading a large workspace is slow, so the state is unlocked meanwhile. Another thread may add it first.
        let options = self.state().options.clone();
        let mut folder = Folder::new(handle.clone(), is_adopted, &options, self.capabilities().unit);
        let state = &mut *self.state();
        if state.keep_if_served(&handle.root, is_adopted) {
            return None;
        }
        folder.rebuild(&state.buffers, &state.options);
        state.folders.push(folder);
        Some(handle)
    }

    pub fn remove_folders(&self, is_unwanted: impl Fn(&Folder, &Buffers) -> bool) {
        let state = &mut *self.state();
        let removed: Vec<Folder> = state.folders.extract_if(.., |folder| is_unwanted(folder, &state.buffers)).collect();
        for folder in removed {
            folder.published.differences(&Published::default()).iter().for_each(|file| self.publish(state, file));
            lock(&self.previews).forget_folder(&folder.handle);
        }
    }

    /// Handles `didOpen`. Returns the file's workspace if that is new, in which case the caller starts a worker.
    pub fn open(&self, item: TextDocumentItem) -> Option<Arc<FolderHandle>> {
        let file = convert::file_path(&item.uri)?;
        let mut buffer = Buffer::new(item);
        // After a restart, the editor may report a tab whose file was deleted earlier.
        buffer.was_on_disk = self.capabilities().opens_stored_files;
        let workspace = self.workspace_to_adopt(&file, &buffer);
        let adopted = workspace.and_then(|base| self.add_folder(Url::from_file_path(base).ok()?, true));
        let state = &mut *self.state();
        state.buffers.insert(file.clone(), buffer.clone());
        self.rebuild_folders_with(state, &file, &buffer);
        self.check_file(state, file);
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
        let is_served = state.folders.iter().filter(is_workspace).any(|folder| folder.handle.contains(file));
        let is_marked = file.iter().any(|name| layout::marks_workspace(&name.to_string_lossy()));
        if (is_served && !is_marked) || state.folders.iter().any(|folder| folder.is_configuration(file, buffer)) {
            return None;
        }
        // The search below may walk a whole repository.
        drop(state);
        let root = nested::whole(Root::find(file.ancestors().skip(1).find(|folder| folder.is_dir())?).ok()?);
        let is_wanted = Role::of(&root.locate(file)).is_some() || (root.is_configured() && !is_served);
        is_wanted.then(|| path_as_given(&root, file).to_owned())
    }

    pub fn edit(&self, params: DidChangeTextDocumentParams) {
        let Some(file) = convert::file_path(&params.text_document.uri) else { return };
        let state = &mut *self.state();
        let Some(buffer) = state.buffers.get_mut(&file) else { return };
        let was_too_large = buffer.is_too_large();
        buffer.edit(params.text_document.version, params.content_changes, self.capabilities().unit);
        if buffer.is_too_large() != was_too_large {
            let buffer = buffer.clone();
            return self.rebuild_folders_with(state, &file, &buffer);
        }
        let replaced: Vec<_> =
            state.folders.iter_mut().filter_map(|at| at.edit(&file, buffer, &state.options)).collect();
        self.check_file(state, file);
        replaced.into_iter().for_each(|view| self.drop_in_background(view));
    }

    /// Handles `didSave`. Returns the tasks that the save may have removed from a folder's queue.
    pub fn save(&self, uri: &Url) -> Option<(Arc<FolderHandle>, Vec<PendingTask>)> {
        let file = convert::file_path(uri)?;
        let state = &mut *self.state();
        state.report_change(&file);
        let buffer = state.buffers.get_mut(&file)?;
        (buffer.is_saved, buffer.was_on_disk) = (true, true);
        let (pending, buffer) = (std::mem::take(&mut buffer.pending), buffer.clone());
        self.rebuild_folders_with(state, &file, &buffer);
        state.folder_of(&file).filter(|_| !pending.is_empty()).map(|folder| (folder.handle.clone(), pending))
    }

    pub fn close(&self, uri: &Url) {
        lock(&self.previews).close(uri);
        let Some(file) = convert::file_path(uri) else { return };
        let has_own_folders = {
            let state = &mut *self.state();
            if let Some(buffer) = state.buffers.remove(&file) {
                self.rebuild_folders_with(state, &file, &buffer);
            }
            state.folders.iter().any(|folder| !folder.is_adopted)
        };
        // Stop serving another project once its last file is closed, so that its problems leave the list.
        self.remove_folders(|folder, buffers| {
            has_own_folders && folder.is_adopted && !buffers.keys().any(|file| folder.handle.contains(file))
        });
    }

    /// Reads a folder's files again, and returns the new view. Returns `None` if the folder is no longer served.
    pub fn reload(&self, handle: &Arc<FolderHandle>) -> Option<Arc<View>> {
        let _reading = lock(&handle.reading);
        let (earlier, load_options) = {
            let state = self.state();
            let folder = state.folder(handle)?;
            (folder.stored.clone(), folder.load_options(&state.buffers))
        };
        self.refresh_view(handle, Some(StoredFiles::read(&handle.root, load_options, Some(&earlier))))
    }

    /// Like [`Self::reload`], but also returns the workspace as it is on disk, without the unsaved text.
    pub fn reload_saved(&self, handle: &Arc<FolderHandle>) -> Option<(Arc<View>, Workspace)> {
        let view = self.reload(handle)?;
        let saved = view.checked.with_snapshot(self.state().folder(handle)?.stored.confined.clone());
        Some((view, saved))
    }

    /// Replaces the folder's view by one with empty caches. It uses `stored` if given, and otherwise the same files.
    pub fn refresh_view(&self, handle: &Arc<FolderHandle>, stored: Option<Arc<StoredFiles>>) -> Option<Arc<View>> {
        let state = &mut *self.state();
        let folder = state.folders.iter_mut().find(|folder| Arc::ptr_eq(&folder.handle, handle))?;
        if let Some(stored) = stored {
            folder.mark_buffers_on_disk(&mut state.buffers);
            folder.stored = stored;
        }
        self.drop_in_background(folder.rebuild(&state.buffers, &state.options));
        Some(folder.view.clone())
    }

    /// Publishes the diagnostics that a full pass has changed. Returns false, and does nothing, if `view` is outdated.
    pub fn publish_pass(&self, view: &Arc<View>, mut published: Published) -> bool {
        let mut state = self.state();
        let Some(folder) = state.folders.iter_mut().find(|folder| Arc::ptr_eq(&folder.view, view)) else {
            return false;
        };
        std::mem::swap(&mut folder.published, &mut published);
        folder.published.differences(&published).iter().for_each(|file| self.publish(&state, file));
        true
    }

    fn rebuild_folders_with(&self, state: &mut GlobalState, file: &Path, buffer: &Buffer) {
        for folder in state.folders.iter_mut().filter(|folder| folder.is_configuration(file, buffer)) {
            self.drop_in_background(folder.rebuild(&state.buffers, &state.options));
        }
    }

    fn check_file(&self, state: &mut GlobalState, file: PathBuf) {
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

    /// Publishes the diagnostics of `file` from all folders, since nested or linked folders can share a file.
    fn publish(&self, state: &GlobalState, file: &Path) {
        let mut diagnostics = Vec::new();
        let owner = state
            .folders
            .iter()
            .filter(|at| at.reads_subfolder_rule(file))
            .min_by_key(|at| at.handle.root.text().len());
        for folder in owner.map_or(&state.folders[..], std::slice::from_ref) {
            let own = folder.published.diagnostics(file).iter().filter(|diagnostic| !diagnostics.contains(*diagnostic));
            diagnostics.extend(own.cloned().collect::<Vec<_>>());
        }
        let buffer = state.buffers.get(file);
        let Some(uri) = buffer.map(|buffer| buffer.uri.clone()).or_else(|| Url::from_file_path(file).ok()) else {
            return;
        };
        let version = buffer.map(|buffer| buffer.version);
        let diagnostics =
            diagnostics.into_iter().map(|diagnostic| self.capabilities().strip_unsupported(diagnostic)).collect();
        self.client.notify::<PublishDiagnostics>(PublishDiagnosticsParams::new(uri, diagnostics, version));
    }

    /// Freeing the view of a large workspace is slow, so it is done on the thread pool.
    fn drop_in_background(&self, view: Arc<View>) {
        self.client.runtime.spawn_blocking(move || drop(view));
    }
}
