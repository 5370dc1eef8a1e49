//! The worker thread of a folder. It follows changes on disk, and checks the whole workspace for each new view.

use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use lsp_types::TextDocumentIdentifier;
use lsp_types::request::{CodeLensRefresh, InlayHintRefreshRequest};

use super::masking::Exact;
use super::protocol::{DidChange, DidChangeParams, RefreshContent};
use super::referenced_paths::ReferencedPaths;
use super::state::diagnostics::Published;
use super::state::folder::StoredFiles;
use super::state::handle::FolderHandle;
use super::state::pass::TaskFindings;
use super::state::server::Server;
use super::state::view::View;
use super::watch::Watches;
use crate::ide;
use crate::io::walk::Sources;
use crate::io::{lock, nested};
use crate::lint::Suppressions;
use crate::snapshot::layout;
use crate::tasks;
use crate::text::path;

/// A save or a checkout causes several events, so those within this time are handled together.
const DEBOUNCE: Duration = Duration::from_millis(20);
/// The bounds of the delay before a pass. The minimum lets the diagnostics of the edited file go out first.
const MIN_DELAY: Duration = Duration::from_millis(5);
const MAX_DELAY: Duration = Duration::from_millis(300);
const IDLE_INTERVAL: Duration = Duration::from_secs(2);

/// Nested workspaces are limited, because each needs its own thread and watches.
const MAX_NESTED: usize = 200;

/// Syntax trees are walked recursively, so the stack must fit the deepest tree that the parsers allow.
pub const STACK_BYTES: usize = 8 << 20;

struct Worker {
    server: Arc<Server>,
    handle: Arc<FolderHandle>,
    /// Created after the first pass, so that the first diagnostics do not wait for the watches.
    watches: Option<Watches>,
    /// The folders that git does not ignore, or `None` if they have to be listed again.
    sources: Option<BTreeSet<String>>,
    referenced: ReferencedPaths,
    /// The nested workspaces that are served because of the `recursive` setting.
    nested: Vec<Arc<FolderHandle>>,
    /// The `exclude` setting with which `nested` was chosen, or `None` if `recursive` was off.
    nested_exclude: Option<Vec<String>>,
    /// The view of the last pass that was published.
    last_published: Option<Arc<View>>,
    /// The latest findings in the task files, and their diagnostics.
    published: Option<(Arc<TaskFindings>, Published)>,
    /// Whether the disk has changed since the pass over `last_published`.
    has_disk_changed: bool,
}

pub fn start(server: Arc<Server>, handle: Arc<FolderHandle>) {
    let worker = Worker {
        server: server.clone(),
        handle,
        watches: None,
        sources: None,
        referenced: ReferencedPaths::default(),
        nested: Vec::new(),
        nested_exclude: None,
        has_disk_changed: false,
        last_published: None,
        published: None,
    };
    if let Err(error) = thread::Builder::new().name("folder".into()).stack_size(STACK_BYTES).spawn(|| worker.run()) {
        server.client.log(format!("cannot start a thread, so only open files are checked: {error}"));
    }
}

impl Worker {
    fn run(mut self) {
        let mut delay = Duration::ZERO;
        loop {
            let inbox = &self.handle.inbox;
            inbox.wait(IDLE_INTERVAL, |work| !work.is_empty());
            // Waiting as long as the last pass took keeps this thread below half of a core while the user types.
            inbox.wait(delay, |_| false);
            inbox.wait(DEBOUNCE, |work| work.changed.is_empty());
            let mut work = inbox.take();
            if work.is_empty() {
                self.unwatched_changes().into_iter().for_each(|at| work.add(at));
                if self.sources.as_ref().is_some_and(BTreeSet::is_empty) {
                    // The sources are not watched, so the cached listing may be out of date.
                    self.handle.disk.forget_listing();
                }
            }
            if work.is_closed {
                return self.release_nested(|_| true);
            }
            let started = Instant::now();
            if !work.is_empty() && catch_unwind(AssertUnwindSafe(|| self.process_changes(&work.changed))).is_err() {
                self.server.client.log(format!("checking {} failed, which is a bug", self.handle.root.text()));
            }
            delay = started.elapsed().clamp(MIN_DELAY, MAX_DELAY);
        }
    }

    /// Finds the changes that no watch reports, including the workspace folder being deleted and recreated.
    fn unwatched_changes(&mut self) -> Vec<String> {
        let Some(watches) = &mut self.watches else { return Vec::new() };
        let (root, modified) = (&self.handle.root, watches.modified_folders());
        let created_or_deleted = self.referenced.created_or_deleted(root, |at| !watches.has(path::parent(at)));
        let is_back = !watches.has("") && root.path().is_dir();
        created_or_deleted.chain(is_back.then_some("")).map(str::to_owned).chain(modified).collect()
    }

    /// Returns `None` if the folder is no longer served.
    fn process_changes(&mut self, changed: &BTreeSet<String>) -> Option<()> {
        let must_watch = self.apply_disk_changes(changed)? || self.watches.is_none();
        let view = self.server.state().folder(&self.handle)?.view.clone();
        super::renames::follow(&self.server, &view);
        self.refresh_previews(&view);
        let mut has_other_references = false;
        if !self.last_published.as_ref().is_some_and(|last_published| Arc::ptr_eq(last_published, &view)) {
            // Record the paths before the pass reads them, so that a later creation or deletion counts as a change.
            has_other_references = if view.tasks.get().is_some_and(|tasks| self.published_with(tasks).is_some()) {
                self.referenced.extend(ReferencedPaths::of(view.workspace_to_check().0, &self.handle.root))
            } else {
                let all = ReferencedPaths::of(&view.checked, &self.handle.root);
                std::mem::replace(&mut self.referenced, all) != self.referenced
            };
            self.check(&view);
        }
        if must_watch || has_other_references {
            self.watch(&*self.stored()?);
        }
        // An unsaved edit to the settings also changes which workspaces are nested, and so does discarding it.
        let settings = view.checked.settings();
        let nested_exclude = settings.recursive.then(|| settings.exclude.clone());
        if must_watch || nested_exclude != self.nested_exclude {
            self.nested_exclude = nested_exclude;
            self.serve_nested(&view, settings.recursive);
        }
        Some(())
    }

    fn serve_nested(&mut self, view: &View, is_recursive: bool) {
        let (root, suppressions) = (&self.handle.root, Suppressions::new(&view.checked));
        let (mut found, errors) =
            if is_recursive { nested::below(root, |at| suppressions.excludes(at)) } else { Default::default() };
        errors.into_iter().for_each(|error| self.server.client.log(error.to_string()));
        if found.len() > MAX_NESTED {
            found.truncate(MAX_NESTED);
            self.server.client.log(format!("only the first {MAX_NESTED} workspaces in {} are checked", root.text()));
        }
        let uris: Vec<_> = found.iter().map(|at| self.handle.uri_of(&root.key(at.root.path()))).collect();
        self.release_nested(|handle| !uris.contains(&handle.uri));
        for handle in uris.into_iter().filter_map(|uri| self.server.add_folder(uri, false)) {
            self.nested.push(handle.clone());
            start(self.server.clone(), handle);
        }
    }

    fn release_nested(&mut self, is_gone: impl Fn(&FolderHandle) -> bool) {
        for handle in self.nested.extract_if(.., |handle| is_gone(handle)) {
            self.server.remove_folders(|folder, _| Arc::ptr_eq(&folder.handle, &handle));
        }
    }

    fn refresh_previews(&self, view: &View) {
        let Server { client, previews, .. } = &*self.server;
        let keys = lock(previews).of_folder(&self.handle);
        for key in keys {
            let text = ide::preview::text_or_error(&view.shown, &key.name);
            match lock(previews).update(&key, text) {
                Ok(Some(uri)) if self.server.capabilities().virtual_documents => {
                    client.send_request::<RefreshContent>(TextDocumentIdentifier { uri });
                }
                Ok(_) => {}
                Err(error) => client.log(format!("cannot update the preview of `{}`: {error}", key.name)),
            }
        }
    }

    /// Runs a full pass over `view`, and publishes the result unless there is a newer view by then.
    fn check(&mut self, view: &Arc<View>) {
        let Some(pass) = view.findings(&view.is_stale) else { return };
        let published = Published::new(view, &pass, self.published_with(&pass.tasks));
        self.published = Some((pass.tasks.clone(), published.of_tasks()));
        if self.server.publish_pass(view, published) {
            self.notify_client(view);
            (self.last_published, self.has_disk_changed) = (Some(view.clone()), false);
        }
    }

    fn published_with(&self, tasks: &Arc<TaskFindings>) -> Option<&Published> {
        self.published.as_ref().filter(|(known, _)| Arc::ptr_eq(known, tasks)).map(|(_, published)| published)
    }

    fn stored(&self) -> Option<Arc<StoredFiles>> {
        Some(self.server.state().folder(&self.handle)?.stored.clone())
    }

    /// Updates the view after changes on disk, and reloads the configuration only if that may have changed. Returns
    /// whether the watches have to be updated.
    fn apply_disk_changes(&mut self, changed: &BTreeSet<String>) -> Option<bool> {
        let (stored, load_options) = {
            let state = self.server.state();
            let folder = state.folder(&self.handle)?;
            (folder.stored.clone(), folder.load_options(&state.buffers))
        };
        let (mut must_reload, mut must_refresh) = (load_options != stored.load_options, false);
        for at in changed.iter().filter(|at| stored.dependencies.covers(at) || !path::leaves_root(at)) {
            let is_folder = self.handle.root.join(at).is_dir() || self.watches.as_ref().is_some_and(|w| w.has(at));
            if let Some(watches) = &mut self.watches {
                watches.rewatch(at);
            }
            self.handle.disk.forget(at);
            let changes_folders = is_folder || path::name(at) == ".gitignore";
            if changes_folders || layout::marks_workspace(path::name(at)) {
                self.sources = None;
            }
            let may_be_subfolder_rule = changes_folders || layout::may_matter_in_subfolder(at);
            // The log is not part of the snapshot and grows constantly, so a new entry causes no reload.
            let is_log_entry = at == tasks::LOG && stored.snapshot.is_file(at) && self.handle.root.join(at).is_file();
            must_reload |=
                (stored.dependencies.covers(at) && !is_log_entry) || (load_options.subfolders && may_be_subfolder_rule);
            must_refresh |= stored.needs_sources() || self.referenced.is_affected_by(at);
        }
        self.has_disk_changed |= must_reload || must_refresh;
        if must_reload {
            self.server.reload(&self.handle)?;
        } else if must_refresh {
            self.server.refresh_view(&self.handle, None)?;
        }
        Some(must_reload || self.sources.is_none())
    }

    fn watch(&mut self, stored: &StoredFiles) {
        let polls = self.server.capabilities().polls;
        let watches = self.watches.get_or_insert_with(|| Watches::new(&self.handle, polls));

        let mut sources = self.sources.take().unwrap_or_default();
        if !stored.needs_sources() {
            sources.clear();
        } else if sources.is_empty() {
            sources.extend(Sources::of(&self.handle.root).folders);
        }
        let was_polling = polls || watches.is_polling();
        // If all sources are watched, the other paths are in ignored folders. Those change a lot, so they are polled.
        let referenced = if sources.is_empty() { self.referenced.folders() } else { BTreeSet::new() };
        let added = watches.update(stored.dependencies.folders.iter().chain(&sources).chain(&referenced));
        self.handle.inbox.post(|work| added.into_iter().for_each(|folder| work.add(folder)));
        self.sources = Some(sources);
        if watches.is_polling() && !was_polling {
            let root = self.handle.root.text();
            self.server.client.log(format!("the system has no more file watches for {root}, so it is polled"));
        }
    }

    fn notify_client(&self, view: &View) {
        let (client, capabilities) = (&self.server.client, self.server.capabilities());
        if capabilities.wants_change_notifications {
            client.notify::<DidChange>(DidChangeParams { folder: Exact(self.handle.uri.clone()) });
        }
        // After an edit, the editor requests that file's lenses and hints again by itself.
        let has_same_options =
            self.last_published.as_ref().is_none_or(|earlier| earlier.shown.options == view.shown.options);
        let were_open = self.last_published.as_ref().map_or(0, |earlier| earlier.open.len());
        let is_lone_edit = view.open.len().max(were_open) == 1 && has_same_options && !self.has_disk_changed;
        if !view.open.is_empty() && !is_lone_edit {
            if capabilities.refreshes_lenses {
                client.send_request::<CodeLensRefresh>(());
            }
            if capabilities.refreshes_hints {
                client.send_request::<InlayHintRefreshRequest>(());
            }
        }
    }
}
