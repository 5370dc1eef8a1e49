//! One workspace folder at one moment: what a request is answered from.

use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, OnceLock};

use lsp_types::Url;

use super::pass::{Pass, Tasks};
use super::site::Site;
use crate::io::lock;
use crate::lint::{self, Finding, Location};
use crate::lsp::config::Preferences;
use crate::lsp::convert;
use crate::prompt::Options;
use crate::snapshot::Snapshot;
use crate::text::Unit;
use crate::workspace::{Document, Workspace};

/// A file of the configuration that is open in the editor.
#[derive(Clone)]
pub struct Open {
    pub uri: Url,
    pub file: PathBuf,
    pub version: i32,
    pub is_saved: bool,
    /// Its name in the snapshot, which differs from the editor's if a link leads there.
    pub path: String,
    pub real: String,
}

pub struct View {
    pub site: Arc<Site>,
    /// As `roo-ls --check` sees it, with the unsaved text.
    pub checked: Workspace,
    /// As `roo-ls preview` sees it: with the home folder and the client's preview options.
    pub shown: Workspace,
    pub open: Vec<Open>,
    /// What the columns of the client's positions count.
    pub unit: Unit,
    /// Set once there is a newer view.
    pub is_stale: AtomicBool,
    /// The findings of the tasks, once a pass has made them, or from the view before if they still hold.
    pub tasks: OnceLock<Arc<Tasks>>,
    /// With those inherited, [`Self::checked`] less the tasks' files.
    reduced: OnceLock<Workspace>,
    pass: Mutex<Option<Arc<Pass>>>,
}

impl View {
    /// The first of the snapshots is confined to the workspace.
    pub fn new(
        site: &Arc<Site>,
        [confined, snapshot]: [Snapshot; 2],
        open: Vec<Open>,
        options: &Preferences,
        unit: Unit,
        tasks: Option<Arc<Tasks>>,
    ) -> Arc<Self> {
        let mut checked = Workspace::new(confined, site.disk.clone(), Options::default());
        if !checked.options.subfolder_rules && !checked.snapshot.places.subfolders.is_empty() {
            // They were read for the preview alone.
            Arc::make_mut(&mut checked.snapshot.places).subfolders.clear();
        }
        let shown = Workspace::new(snapshot, site.disk.clone(), options.options_for(&checked));
        let ((is_stale, reduced, pass), tasks) = (Default::default(), tasks.map(OnceLock::from).unwrap_or_default());
        Arc::new(Self { site: site.clone(), checked, shown, open, unit, is_stale, tasks, reduced, pass })
    }

    /// What a pass has to look at: all of [`Self::checked`], unless the findings of the tasks are known.
    pub fn unsettled(&self) -> (&Workspace, Option<Arc<Tasks>>) {
        let Some(tasks) = self.tasks.get() else { return (&self.checked, None) };
        let reduce = || tasks.leave_out(&self.checked, self.open.iter().map(|open| &*open.real));
        (self.reduced.get_or_init(reduce), Some(tasks.clone()))
    }

    /// Every finding of the workspace, worked out by whoever asks first. `None` if `gives_up` is set meanwhile.
    pub fn findings(&self, gives_up: &AtomicBool) -> Option<Arc<Pass>> {
        let mut known = lock(&self.pass);
        if known.is_none() {
            let (workspace, tasks) = self.unsettled();
            let mut pass = Pass::over(workspace, tasks, gives_up)?;
            let in_home = self.open.iter().filter(|open| self.checked.snapshot.is_in_home(&open.path));
            pass.findings.extend(in_home.filter_map(|open| self.local_findings(&open.path)).flatten());
            self.tasks.get_or_init(|| pass.tasks.clone());
            *known = Some(Arc::new(pass));
        }
        known.clone()
    }

    /// What can be said about one file by itself, at a cost that does not grow with the workspace. The user's own
    /// configuration is checked only in this way, and only while it is open.
    pub fn local_findings(&self, path: &str) -> Option<Vec<Finding>> {
        let workspace = self.workspace_of(path);
        Some(lint::check_document(workspace, &workspace.document_by_name(path)?))
    }

    /// The workspace in which `path` is checked.
    pub fn workspace_of(&self, path: &str) -> &Workspace {
        if self.checked.snapshot.is_in_home(path) { &self.shown } else { &self.checked }
    }

    /// The document at `path`, unless that is a source file.
    pub fn document(&self, path: &str) -> Option<Document> {
        self.shown.snapshot.entry(path).and_then(|_| self.shown.document(path))
    }

    /// The workspace's path for a file of the client's.
    pub fn path_of(&self, file: &Path) -> String {
        let open = self.open.iter().find(|open| open.file == file);
        open.map_or_else(|| self.site.root.locate(file), |open| open.path.clone())
    }

    pub fn opened(&self, path: &str) -> Option<&Open> {
        let real = self.checked.snapshot.real_path(path);
        self.open.iter().find(|open| open.path == path).or_else(|| self.open.iter().find(|open| open.real == real))
    }

    /// The name under which the client knows `path`.
    pub fn file(&self, path: &str) -> PathBuf {
        self.opened(path).map_or_else(|| self.site.file_of(path), |open| open.file.clone())
    }

    /// The URI under which the client knows `path`.
    pub fn uri(&self, path: &str) -> Url {
        self.opened(path).map_or_else(|| self.site.uri_of(path), |open| open.uri.clone())
    }

    pub fn location(&self, location: &Location) -> lsp_types::Location {
        lsp_types::Location::new(self.uri(&location.path), convert::range(&location.content, location.span, self.unit))
    }
}
