//! An immutable view of one workspace folder at one moment. Requests are answered from it.

use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, OnceLock};

use lsp_types::Url;

use super::handle::FolderHandle;
use super::pass::{Pass, TaskFindings};
use crate::io::lock;
use crate::lint::{self, Finding, Location};
use crate::lsp::config::Preferences;
use crate::lsp::convert;
use crate::prompt::Options;
use crate::snapshot::Snapshot;
use crate::text::Unit;
use crate::workspace::{Document, Workspace};

/// A configuration file that is open in the editor.
#[derive(Clone)]
pub struct OpenFile {
    pub uri: Url,
    pub file: PathBuf,
    pub version: i32,
    pub is_saved: bool,
    /// The path in the snapshot, which differs from the editor's if the file is reached through a link.
    pub path: String,
    pub real: String,
}

pub struct View {
    pub handle: Arc<FolderHandle>,
    /// The workspace as `roo-ls --check` sees it, plus the unsaved text.
    pub checked: Workspace,
    /// The workspace as `roo-ls preview` sees it, which includes the home folder and the client's preview options.
    pub shown: Workspace,
    pub open: Vec<OpenFile>,
    /// The unit of the columns in the client's positions.
    pub unit: Unit,
    /// Set once there is a newer view.
    pub is_stale: AtomicBool,
    /// The findings in the task files. They are set by a pass, or inherited from the previous view if still valid.
    pub tasks: OnceLock<Arc<TaskFindings>>,
    /// [`Self::checked`] without the task files, for a pass that has inherited their findings.
    reduced: OnceLock<Workspace>,
    pass: Mutex<Option<Arc<Pass>>>,
}

impl View {
    /// The first of the snapshots is confined to the workspace.
    pub fn new(
        handle: &Arc<FolderHandle>,
        [confined, snapshot]: [Snapshot; 2],
        open: Vec<OpenFile>,
        options: &Preferences,
        unit: Unit,
        tasks: Option<Arc<TaskFindings>>,
    ) -> Arc<Self> {
        let mut checked = Workspace::new(confined, handle.disk.clone(), Options::default());
        if !checked.options.subfolder_rules && !checked.snapshot.places.subfolders.is_empty() {
            // These subfolders were loaded only for previews.
            Arc::make_mut(&mut checked.snapshot.places).subfolders.clear();
        }
        let shown = Workspace::new(snapshot, handle.disk.clone(), options.options_for(&checked));
        let tasks = tasks.map(OnceLock::from).unwrap_or_default();
        let (is_stale, reduced, pass) = (AtomicBool::new(false), OnceLock::new(), Mutex::new(None));
        Arc::new(Self { handle: handle.clone(), checked, shown, open, unit, is_stale, tasks, reduced, pass })
    }

    /// Returns the workspace for a full pass, and the task findings if known. Known task files are left out.
    pub fn workspace_to_check(&self) -> (&Workspace, Option<Arc<TaskFindings>>) {
        let Some(tasks) = self.tasks.get() else { return (&self.checked, None) };
        let reduce = || tasks.remove_task_files(&self.checked, self.open.iter().map(|open| &*open.real));
        (self.reduced.get_or_init(reduce), Some(tasks.clone()))
    }

    /// Returns all findings, which the first caller computes. Returns `None` if that is cancelled.
    pub fn findings(&self, is_cancelled: &AtomicBool) -> Option<Arc<Pass>> {
        let mut known = lock(&self.pass);
        if known.is_none() {
            let (workspace, tasks) = self.workspace_to_check();
            let mut pass = Pass::over(workspace, tasks, is_cancelled)?;
            let in_home = self.open.iter().filter(|open| self.checked.snapshot.is_in_home(&open.path));
            pass.findings.extend(in_home.filter_map(|open| self.local_findings(&open.path)).flatten());
            self.tasks.get_or_init(|| pass.tasks.clone());
            *known = Some(Arc::new(pass));
        }
        known.clone()
    }

    /// Checks one file alone, at a cost that does not grow with the workspace. The configuration in the user's home
    /// folder is checked only in this way, and only while it is open.
    pub fn local_findings(&self, path: &str) -> Option<Vec<Finding>> {
        let workspace = self.workspace_of(path);
        Some(lint::check_document(workspace, &workspace.document_by_name(path)?))
    }

    /// Returns the workspace in which `path` is checked.
    pub fn workspace_of(&self, path: &str) -> &Workspace {
        if self.checked.snapshot.is_in_home(path) { &self.shown } else { &self.checked }
    }

    /// Returns the document at `path`, or `None` for a source file.
    pub fn document(&self, path: &str) -> Option<Document> {
        self.shown.snapshot.entry(path).and_then(|_| self.shown.document(path))
    }

    /// Converts one of the client's file paths to a workspace path.
    pub fn path_of(&self, file: &Path) -> String {
        let open = self.open.iter().find(|open| open.file == file);
        open.map_or_else(|| self.handle.root.locate(file), |open| open.path.clone())
    }

    pub fn opened(&self, path: &str) -> Option<&OpenFile> {
        let real = self.checked.snapshot.real_path(path);
        self.open.iter().find(|open| open.path == path).or_else(|| self.open.iter().find(|open| open.real == real))
    }

    /// Converts a workspace path to the file path that the client uses.
    pub fn file(&self, path: &str) -> PathBuf {
        self.opened(path).map_or_else(|| self.handle.file_of(path), |open| open.file.clone())
    }

    /// Converts a workspace path to the URI that the client uses.
    pub fn uri(&self, path: &str) -> Url {
        self.opened(path).map_or_else(|| self.handle.uri_of(path), |open| open.uri.clone())
    }

    pub fn location(&self, location: &Location) -> lsp_types::Location {
        lsp_types::Location::new(self.uri(&location.path), convert::range(&location.content, location.span, self.unit))
    }
}
