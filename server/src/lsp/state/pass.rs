//! One pass of all lints over a workspace. After an edit to a rule it leaves out the tasks, however many there are.

use std::sync::atomic::AtomicBool;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashSet;

use crate::lint::{self, Finding, Selection};
use crate::snapshot::{Role, Snapshot, layout};
use crate::text::path;
use crate::workspace::Workspace;

pub struct Pass {
    /// The findings outside the tasks' files.
    pub findings: Vec<Finding>,
    pub tasks: Arc<Tasks>,
}

/// What was found in the queue, the log and the briefings. It holds as long as only instructions are edited.
#[derive(Default)]
pub struct Tasks {
    pub findings: Vec<Finding>,
    /// The briefings that lie outside the tasks' folder.
    elsewhere: FxHashSet<String>,
    /// Whether a link makes one of these files a rule too, so that the two halves cannot be checked apart.
    is_entangled: bool,
    /// The saved files without those of the tasks.
    rest: OnceLock<Snapshot>,
}

impl Tasks {
    fn holds(&self, at: &str) -> bool {
        path::is_within(at, layout::TASKS) || [layout::QUEUE, layout::LOG].contains(&at) || self.elsewhere.contains(at)
    }

    /// Whether an edit to a file with this role leaves the findings as they are.
    pub fn outlast(&self, edited: Option<Role>) -> bool {
        !self.is_entangled && matches!(edited, Some(Role::Rule | Role::Skill | Role::Command))
    }

    /// `workspace` without the tasks. `open` are the real paths of the files with unsaved text.
    pub fn leave_out<'a>(&self, workspace: &Workspace, open: impl Iterator<Item = &'a str>) -> Workspace {
        let mut snapshot = self.rest.get_or_init(|| workspace.snapshot.without(|at| self.holds(at))).clone();
        for at in open.filter(|at| !self.holds(at)) {
            workspace.snapshot.unsaved(at).into_iter().for_each(|text| snapshot.overlay(at, text.clone()));
        }
        workspace.with_snapshot(snapshot)
    }
}

impl Pass {
    /// With `known` findings of the tasks, `workspace` need not have their files. `None` if `gives_up` is set meanwhile.
    pub fn over(workspace: &Workspace, known: Option<Arc<Tasks>>, gives_up: &AtomicBool) -> Option<Self> {
        let mut findings = lint::check_unless(workspace, &Selection::default(), gives_up)?;
        findings.retain(|finding| !workspace.snapshot.is_in_home(&finding.location.path));
        if let Some(tasks) = known {
            findings.retain(|finding| !tasks.holds(&finding.location.path));
            return Some(Self { findings, tasks });
        }
        let briefings = workspace.queue().tasks.iter().filter_map(|task| task.briefing());
        let mut tasks =
            Tasks { elsewhere: briefings.filter(|at| !path::is_within(at, layout::TASKS)).collect(), ..<_>::default() };
        let is_instruction = |at: &String| workspace.snapshot.role(at).is_some();
        let mut rules = workspace.rules().sets().flat_map(|(_, set)| &set.files);
        tasks.is_entangled = tasks.elsewhere.iter().any(is_instruction) || rules.any(|file| tasks.holds(&file.path));
        tasks.findings = findings.extract_if(.., |finding| tasks.holds(&finding.location.path)).collect();
        Some(Self { findings, tasks: Arc::new(tasks) })
    }

    pub fn of_file(&self, at: &str) -> impl Iterator<Item = &Finding> {
        let half = if self.tasks.holds(at) { &self.tasks.findings } else { &self.findings };
        half.iter().filter(move |finding| finding.location.path == at)
    }
}
