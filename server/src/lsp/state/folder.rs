//! A workspace folder, with its files on disk, the editor's buffers, and the diagnostics that were last published.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::Ordering;

use super::buffer::Buffer;
use super::dependencies::Dependencies;
use super::diagnostics::Published;
use super::handle::FolderHandle;
use super::pass::TaskFindings;
use super::view::{OpenFile, View};
use crate::io::{self, Home, Root, Scope};
use crate::lsp::config::Preferences;
use crate::model::settings::SettingsFile;
use crate::prompt::Options;
use crate::snapshot::{Snapshot, layout};
use crate::target::Target;
use crate::tasks;
use crate::text::{BOM, Unit, path};

/// The open files, keyed by the path that the client uses.
pub type Buffers = BTreeMap<PathBuf, Buffer>;

/// What to load in addition to the usual files, because of a preview option or an open file.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct LoadOptions {
    pub subfolders: bool,
    target: Option<Target>,
    storage: Option<PathBuf>,
    named: BTreeSet<String>,
}

impl LoadOptions {
    fn of(options: &Options) -> Self {
        let (subfolders, target, storage) = (options.subfolder_rules, options.target, options.storage.clone());
        Self { subfolders, target, storage, named: BTreeSet::new() }
    }
}

/// The files as they are on disk.
pub struct StoredFiles {
    /// Includes the targets of links that leave the workspace, which Roo reads too.
    pub snapshot: Snapshot,
    /// Excludes those targets, as `roo-ls --check` does.
    pub confined: Snapshot,
    pub dependencies: Dependencies,
    pub load_options: LoadOptions,
    /// Whether the folder has any Roo configuration. An editor may start the server in any project.
    pub is_configured: bool,
}

impl StoredFiles {
    pub fn read(root: &Root, load_options: LoadOptions, earlier: Option<&Self>) -> Arc<Self> {
        let LoadOptions { subfolders, target, storage, named } = load_options.clone();
        let subfolders = io::Search::as_roo_if(subfolders);
        let scope =
            Scope { home: Some(Home::find()), target, storage, subfolders, outside: true, named, without_tasks: false };
        let snapshot = io::load(root, &scope, earlier.map(|earlier| &earlier.snapshot));
        let confine = |_| io::load(root, &Scope { outside: false, ..scope }, Some(&snapshot));
        let confined = snapshot.links_out().next().map_or_else(|| snapshot.clone(), confine);
        let is_configured = snapshot.children("").any(|(name, _)| layout::marks_workspace(name));
        Arc::new(Self { dependencies: Dependencies::of(&snapshot), snapshot, confined, load_options, is_configured })
    }

    /// Whether the source files have to be watched. Only tasks, subfolder rules and nested workspaces depend on them.
    pub fn needs_sources(&self) -> bool {
        let settings = self.snapshot.content(layout::SETTINGS);
        let is_recursive = settings.is_some_and(|content| SettingsFile::of(content).settings.recursive);
        self.snapshot.is_folder(tasks::FOLDER) || self.load_options.subfolders || is_recursive
    }

    /// Finds an open file in the snapshot. Returns `None` for a source file.
    fn locate(&self, root: &Root, file: &Path, buffer: &Buffer) -> Option<OpenFile> {
        let located = root.locate(file);
        let real = root.real(&located);
        let has_role = |path: &&str| self.snapshot.role(path).is_some();
        let is_listed = |path: &&str| self.snapshot.is_file(path);
        let names = || [&*real, &*located].into_iter().chain(self.dependencies.name_of(&real));
        let path = names().find(has_role).or_else(|| names().find(is_listed))?.to_owned();
        let real = if self.snapshot.is_file(&path) { self.snapshot.real_path(&path) } else { &path }.to_owned();
        let (uri, file) = (buffer.uri.clone(), file.to_owned());
        Some(OpenFile { uri, file, version: buffer.version, is_saved: buffer.is_saved, path, real })
    }
}

pub struct Folder {
    pub handle: Arc<FolderHandle>,
    /// Whether the client did not name this folder, and it is served only because one of its files was opened.
    pub is_adopted: bool,
    pub stored: Arc<StoredFiles>,
    pub view: Arc<View>,
    pub published: Published,
}

impl Folder {
    pub fn new(handle: Arc<FolderHandle>, is_adopted: bool, options: &Preferences, unit: Unit) -> Self {
        let stored = StoredFiles::read(&handle.root, LoadOptions::of(&options.general), None);
        let view =
            View::new(&handle, [stored.confined.clone(), stored.snapshot.clone()], Vec::new(), options, unit, None);
        Self { handle, is_adopted, stored, view, published: Published::default() }
    }

    pub fn load_options(&self, buffers: &Buffers) -> LoadOptions {
        let modes_files = buffers.keys().filter(|file| file.ends_with(layout::GLOBAL_MODES_NAME));
        let named = modes_files.map(|file| self.handle.root.locate(file)).filter(|at| !path::leaves_root(at));
        LoadOptions { named: named.collect(), ..LoadOptions::of(&self.view.shown.options) }
    }

    /// Whether `file` is part of this folder's configuration, or becomes part of it by being opened.
    pub fn is_configuration(&self, file: &Path, buffer: &Buffer) -> bool {
        file.ends_with(layout::GLOBAL_MODES_NAME) || self.stored.locate(&self.handle.root, file, buffer).is_some()
    }

    /// Whether `file` is a rule in a subfolder, and this folder reads it because of the `subfolder-rules` setting.
    pub fn reads_subfolder_rule(&self, file: &Path) -> bool {
        let snapshot = &self.view.checked.snapshot;
        let is_read_from = |at: &str, folder: &String| {
            path::below(at, folder).is_some_and(|rest| layout::Base::Subfolder.matching_places(rest).next().is_some())
        };
        let subfolders = &snapshot.places.subfolders;
        !subfolders.is_empty() && {
            let at = self.view.path_of(file);
            subfolders.iter().any(|folder| is_read_from(&at, folder))
        }
    }

    /// Marks the buffers whose text equals the stored file. Call this before the stored files are replaced.
    pub fn mark_buffers_on_disk(&self, buffers: &mut Buffers) {
        for open in &self.view.open {
            if let Some((buffer, stored)) = buffers.get_mut(&open.file).zip(self.stored.snapshot.content(&open.path)) {
                buffer.was_on_disk = buffer.was_on_disk || buffer.has_lines_of(&stored.text);
            }
        }
    }

    /// Builds a new view from the stored files and all buffers. Returns the previous view.
    pub fn rebuild(&mut self, buffers: &Buffers, options: &Preferences) -> Arc<View> {
        let (mut snapshots, mut open) = ([self.stored.confined.clone(), self.stored.snapshot.clone()], Vec::new());
        for (file, buffer) in buffers.iter().filter(|(_, buffer)| !buffer.is_too_large()) {
            let Some(open_file) = self.stored.locate(&self.handle.root, file, buffer) else { continue };
            // A file that was just saved for the first time is not in the snapshot yet.
            if buffer.was_on_disk && self.stored.snapshot.entry(&open_file.path).is_none() && !file.exists() {
                // The file was deleted or moved, and only its tab remains.
                open.push(open_file);
                continue;
            }
            let content = buffer.content(self.stored.snapshot.content(&open_file.path));
            // Reuse unchanged content to keep its parse. With a byte order mark, equal bytes can differ in columns.
            let earlier = self.view.shown.snapshot.content(&open_file.path).filter(|old| !old.text.starts_with(BOM));
            let content = earlier.filter(|earlier| earlier.bytes() == content.bytes()).cloned().unwrap_or(content);
            snapshots.iter_mut().for_each(|snapshot| snapshot.overlay(&open_file.real, content.clone()));
            open.push(open_file);
        }
        self.set_view(snapshots, open, options, None)
    }

    /// Applies an edit, at a cost that does not grow with the workspace. Returns the previous view, or `None` if the
    /// buffer is not part of this folder's configuration.
    pub fn edit(&mut self, file: &Path, buffer: &Buffer, options: &Preferences) -> Option<Arc<View>> {
        let index = self.view.open.iter().position(|open| open.file == file)?;
        let mut snapshots = [self.view.checked.snapshot.clone(), self.view.shown.snapshot.clone()];
        let mut open = self.view.open.clone();
        let edited = &mut open[index];
        (edited.version, edited.is_saved) = (buffer.version, buffer.is_saved);
        let content = buffer.content(self.stored.snapshot.content(&edited.path));
        snapshots.iter_mut().for_each(|snapshot| snapshot.overlay(&edited.real, content.clone()));
        let role = self.view.checked.snapshot.role(&edited.path);
        let tasks = self.view.tasks.get().filter(|tasks| tasks.survive_edit_of(role)).cloned();
        Some(self.set_view(snapshots, open, options, tasks))
    }

    fn set_view(
        &mut self,
        snapshots: [Snapshot; 2],
        open: Vec<OpenFile>,
        options: &Preferences,
        tasks: Option<Arc<TaskFindings>>,
    ) -> Arc<View> {
        let view = View::new(&self.handle, snapshots, open, options, self.view.unit, tasks);
        self.view.is_stale.store(true, Ordering::Relaxed);
        self.handle.inbox.post(|work| work.has_new_view = true);
        std::mem::replace(&mut self.view, view)
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        self.view.is_stale.store(true, Ordering::Relaxed);
        self.handle.inbox.post(|work| work.is_closed = true);
    }
}
