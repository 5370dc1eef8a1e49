//! A workspace folder: its files as stored, the editor's buffers over them, and what was last published for it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::Ordering;

use super::buffer::Buffer;
use super::dependencies::Dependencies;
use super::diagnostics::Published;
use super::pass::Tasks;
use super::site::Site;
use super::view::{Open, View};
use crate::io::{self, Home, Root, Scope};
use crate::lsp::config::Preferences;
use crate::model::settings::SettingsFile;
use crate::prompt::Options;
use crate::snapshot::{Snapshot, layout};
use crate::target::Target;
use crate::tasks;
use crate::text::{BOM, Unit, path};

/// The open files, by the path that the client gives them.
pub type Buffers = BTreeMap<PathBuf, Buffer>;

/// What has to be read beyond the usual, because of an option or an open file.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Extras {
    pub subfolders: bool,
    target: Option<Target>,
    storage: Option<PathBuf>,
    named: BTreeSet<String>,
}

impl Extras {
    fn of(options: &Options) -> Self {
        let (subfolders, target, storage) = (options.subfolder_rules, options.target, options.storage.clone());
        Self { subfolders, target, storage, named: BTreeSet::new() }
    }
}

/// The files as they are on disk.
pub struct Stored {
    /// With what links lead to outside the workspace, as Roo reads it.
    pub snapshot: Snapshot,
    /// Without that, as a check reads it.
    pub confined: Snapshot,
    pub dependencies: Dependencies,
    pub extras: Extras,
    /// An editor may start the server in any project.
    pub is_configured: bool,
}

impl Stored {
    pub fn read(root: &Root, extras: Extras, earlier: Option<&Self>) -> Arc<Self> {
        let Extras { subfolders, target, storage, named } = extras.clone();
        let subfolders = io::Search::as_roo_if(subfolders);
        let scope =
            Scope { home: Some(Home::find()), target, storage, subfolders, outside: true, named, without_tasks: false };
        let snapshot = io::load(root, &scope, earlier.map(|earlier| &earlier.snapshot));
        let confine = |_| io::load(root, &Scope { outside: false, ..scope }, Some(&snapshot));
        let confined = snapshot.links_out().next().map_or_else(|| snapshot.clone(), confine);
        let is_configured = snapshot.children("").any(|(name, _)| layout::marks_workspace(name));
        Arc::new(Self { dependencies: Dependencies::of(&snapshot), snapshot, confined, extras, is_configured })
    }

    /// Whether the other files are worth their watches: only tasks, subfolder rules and nested workspaces depend on them.
    pub fn needs_sources(&self) -> bool {
        self.snapshot.is_folder(tasks::FOLDER) || self.extras.subfolders || self.is_recursive()
    }

    pub fn is_recursive(&self) -> bool {
        self.snapshot.content(layout::SETTINGS).is_some_and(|content| SettingsFile::of(content).settings.recursive)
    }

    /// How the snapshot knows an open file, or `None` for a source file.
    fn place(&self, root: &Root, file: &Path, buffer: &Buffer) -> Option<Open> {
        let located = root.locate(file);
        let real = root.real(&located);
        let has_role = |path: &&str| self.snapshot.role(path).is_some();
        let is_listed = |path: &&str| self.snapshot.is_file(path);
        let names = || [&*real, &*located].into_iter().chain(self.dependencies.name_of(&real));
        let path = names().find(has_role).or_else(|| names().find(is_listed))?.to_owned();
        let real = if self.snapshot.is_file(&path) { self.snapshot.real_path(&path) } else { &path }.to_owned();
        let (uri, file) = (buffer.uri.clone(), file.to_owned());
        Some(Open { uri, file, version: buffer.version, is_saved: buffer.is_saved, path, real })
    }
}

pub struct Folder {
    pub site: Arc<Site>,
    /// Whether it is served only because a file of it was opened.
    pub is_adopted: bool,
    pub stored: Arc<Stored>,
    pub view: Arc<View>,
    pub published: Published,
}

impl Folder {
    pub fn new(site: Arc<Site>, is_adopted: bool, options: &Preferences, unit: Unit) -> Self {
        let stored = Stored::read(&site.root, Extras::of(&options.general), None);
        let view =
            View::new(&site, [stored.confined.clone(), stored.snapshot.clone()], Vec::new(), options, unit, None);
        Self { site, is_adopted, stored, view, published: Published::default() }
    }

    pub fn extras(&self, buffers: &Buffers) -> Extras {
        let modes_files = buffers.keys().filter(|file| file.ends_with(layout::GLOBAL_MODES_NAME));
        let named = modes_files.map(|file| self.site.root.locate(file)).filter(|at| !path::leaves_root(at));
        Extras { named: named.collect(), ..Extras::of(&self.view.shown.options) }
    }

    /// Whether `file` is configuration here, or could become so by being opened.
    pub fn is_concerned(&self, file: &Path, buffer: &Buffer) -> bool {
        file.ends_with(layout::GLOBAL_MODES_NAME) || self.stored.place(&self.site.root, file, buffer).is_some()
    }

    /// Whether `file` is a rule of a subfolder that this folder's settings make it read.
    pub fn claims(&self, file: &Path) -> bool {
        let snapshot = &self.view.checked.snapshot;
        let is_read_from = |at: &str, folder: &String| {
            path::below(at, folder).is_some_and(|rest| layout::Base::Subfolder.spots(rest).next().is_some())
        };
        let subfolders = &snapshot.places.subfolders;
        !subfolders.is_empty() && {
            let at = self.view.path_of(file);
            subfolders.iter().any(|folder| is_read_from(&at, folder))
        }
    }

    /// Notes which buffers hold just what is stored, before that is read anew.
    pub fn compare(&self, buffers: &mut Buffers) {
        for open in &self.view.open {
            if let Some((buffer, stored)) = buffers.get_mut(&open.file).zip(self.stored.snapshot.content(&open.path)) {
                buffer.was_stored = buffer.was_stored || buffer.has_lines_of(&stored.text);
            }
        }
    }

    /// Lays all buffers over the stored files anew. Returns the view that is replaced.
    pub fn rebuild(&mut self, buffers: &Buffers, options: &Preferences) -> Arc<View> {
        let (mut snapshots, mut open) = ([self.stored.confined.clone(), self.stored.snapshot.clone()], Vec::new());
        for (file, buffer) in buffers.iter().filter(|(_, buffer)| !buffer.is_too_large()) {
            let Some(place) = self.stored.place(&self.site.root, file, buffer) else { continue };
            // A file that was just saved for the first time is not in the snapshot yet.
            if buffer.was_stored && self.stored.snapshot.entry(&place.path).is_none() && !file.exists() {
                // The file was deleted or moved, and its tab is only left over.
                open.push(place);
                continue;
            }
            let content = buffer.content(self.stored.snapshot.content(&place.path));
            // An unchanged buffer keeps its content, and so its parse. With a mark, equal bytes can differ in columns.
            let earlier = self.view.shown.snapshot.content(&place.path).filter(|old| !old.text.starts_with(BOM));
            let content = earlier.filter(|earlier| earlier.bytes() == content.bytes()).cloned().unwrap_or(content);
            snapshots.iter_mut().for_each(|snapshot| snapshot.overlay(&place.real, content.clone()));
            open.push(place);
        }
        self.show(snapshots, open, options, None)
    }

    /// Takes in an edit, at a cost that does not grow with the workspace. Returns the view that is replaced, or `None`
    /// if the buffer is not part of this folder's configuration.
    pub fn edit(&mut self, file: &Path, buffer: &Buffer, options: &Preferences) -> Option<Arc<View>> {
        let index = self.view.open.iter().position(|open| open.file == file)?;
        let mut snapshots = [self.view.checked.snapshot.clone(), self.view.shown.snapshot.clone()];
        let mut open = self.view.open.clone();
        let edited = &mut open[index];
        (edited.version, edited.is_saved) = (buffer.version, buffer.is_saved);
        let content = buffer.content(self.stored.snapshot.content(&edited.path));
        snapshots.iter_mut().for_each(|snapshot| snapshot.overlay(&edited.real, content.clone()));
        let role = self.view.checked.snapshot.role(&edited.path);
        let tasks = self.view.tasks.get().filter(|tasks| tasks.outlast(role)).cloned();
        Some(self.show(snapshots, open, options, tasks))
    }

    fn show(
        &mut self,
        snapshots: [Snapshot; 2],
        open: Vec<Open>,
        options: &Preferences,
        tasks: Option<Arc<Tasks>>,
    ) -> Arc<View> {
        let view = View::new(&self.site, snapshots, open, options, self.view.unit, tasks);
        self.view.is_stale.store(true, Ordering::Relaxed);
        self.site.inbox.post(|news| news.has_new_view = true);
        std::mem::replace(&mut self.view, view)
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        self.view.is_stale.store(true, Ordering::Relaxed);
        self.site.inbox.post(|news| news.is_closed = true);
    }
}
