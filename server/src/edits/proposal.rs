//! What a command or an editor's action would do.

use std::sync::Arc;

use super::change::{Change, Plan};
use crate::snapshot::Content;
use crate::workspace::Workspace;

/// A plan, and what it leaves alone and why.
pub struct Proposal {
    pub plan: Plan,
    pub remarks: Vec<String>,
}

impl Proposal {
    pub(super) fn new(workspace: &Workspace) -> Self {
        Self { plan: Plan::new(&workspace.snapshot), remarks: Vec::new() }
    }

    /// One file that is not there yet.
    pub fn of_file(workspace: &Workspace, path: &str, text: &str) -> Result<Self, String> {
        let mut proposal = Self::new(workspace);
        proposal.add(workspace, &Change::Create { path: path.to_owned(), text: text.to_owned() }).map(|()| proposal)
    }

    /// Plans a new file, unless there is one. Fails if its place cannot be used.
    pub(super) fn create(&mut self, workspace: &Workspace, path: &str, text: &str) -> Result<(), String> {
        if workspace.is_taken(path) {
            return Ok(());
        }
        self.add(workspace, &Change::Create { path: path.to_owned(), text: text.to_owned() })
    }

    pub(super) fn add(&mut self, workspace: &Workspace, change: &Change) -> Result<(), String> {
        change.check(workspace).map(|()| self.plan.apply(change))
    }
}

/// Something new, and the place at which the user goes on writing it.
pub struct Creation {
    pub change: Change,
    /// The text of its file afterwards.
    pub content: Arc<Content>,
    pub cursor: usize,
}
