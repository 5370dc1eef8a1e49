//! One pass of all lints over a workspace. After an edit to a rule it skips the task files, which can be numerous.

use std::sync::atomic::AtomicBool;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashSet;

use crate::lint::{self, Finding, Selection};
use crate::snapshot::{Role, Snapshot, layout};
use crate::text::path;
use crate::workspace::Workspace;

pub struct Pass {
    /// The findings outside the task files.
    pub findings: Vec<Finding>,
    pub tasks: Arc<TaskFindings>,
}

/// The findings in the queue, the log and the briefings. They stay valid while only instructions are edited.
#[derive(Default)]
pub struct TaskFindings {
    pub findings: Vec<Finding>,
    /// The briefings that are outside the tasks folder.
    elsewhere: FxHashSet<String>,
    /// Whether a task file is also an instruction file, in which case the two kinds cannot be checked separately.
    overlaps_instructions: bool,
    /// The saved snapshot without the task files.
    rest: OnceLock<Snapshot>,
}

impl TaskFindings {
    fn contains(&self, at: &str) -> bool {
        path::is_within(at, layout::TASKS) || [layout::QUEUE, layout::LOG].contains(&at) || self.elsewhere.contains(at)
    }

    /// Whether these findings stay valid after an edit to a file with this role.
    pub fn survive_edit_of(&self, edited: Option<Role>) -> bool {
        !self.overlaps_instructions && matches!(edited, Some(Role::Rule | Role::Skill | Role::Command))
    }

    /// Returns `workspace` without the task files. `open` yields the real paths of the files with unsaved text.
    pub fn remove_task_files<'a>(&self, workspace: &Workspace, open: impl Iterator<Item = &'a str>) -> Workspace {
        let mut snapshot = self.rest.get_or_init(|| workspace.snapshot.without(|at| self.contains(at))).clone();
        for at in open.filter(|at| !self.contains(at)) {
            if let Some(text) = workspace.snapshot.unsaved(at) {
                snapshot.overlay(at, text.clone());
            }
        }
        workspace.with_snapshot(snapshot)
    }
}

impl Pass {
    /// Runs the lints. If the task findings are `known`, `workspace` may lack the task files. Returns `None` if
    /// cancelled.
    pub fn over(workspace: &Workspace, known: Option<Arc<TaskFindings>>, is_cancelled: &AtomicBool) -> Option<Self> {
        let mut findings = lint::check_unless(workspace, &Selection::default(), is_cancelled)?;
        findings.retain(|finding| !workspace.snapshot.is_in_home(&finding.location.path));
        if let Some(tasks) = known {
            findings.retain(|finding| !tasks.contains(&finding.location.path));
            return Some(Self { findings, tasks });
        }
        let briefings = workspace.queue().tasks.iter().filter_map(|task| task.briefing());
        let mut tasks = TaskFindings {
            elsewhere: briefings.filter(|at| !path::is_within(at, layout::TASKS)).collect(),
            ..Default::default()
        };
        let is_instruction = |at: &String| workspace.snapshot.role(at).is_some();
        let mut rules = workspace.rules().sets().flat_map(|(_, set)| &set.files);
        tasks.overlaps_instructions =
            tasks.elsewhere.iter().any(is_instruction) || rules.any(|file| tasks.contains(&file.path));
        tasks.findings = findings.extract_if(.., |finding| tasks.contains(&finding.location.path)).collect();
        Some(Self { findings, tasks: Arc::new(tasks) })
    }

    pub fn of_file(&self, at: &str) -> impl Iterator<Item = &Finding> {
        let half = if self.tasks.contains(at) { &self.tasks.findings } else { &self.findings };
        half.iter().filter(move |finding| finding.location.path == at)
    }
}
