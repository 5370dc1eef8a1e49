//! What a command or an editor's action would do.

use std::sync::Arc;

use super::change::{Change, Plan};
use crate::snapshot::Content;
use crate::workspace::Workspace;

/// A plan, with notes for the user on what it leaves unchanged and why.
pub struct Proposal {
    pub plan: Plan,
    pub remarks: Vec<String>,
}

impl Proposal {
    pub(super) fn new(workspace: &Workspace) -> Self {
        Self { plan: Plan::new(&workspace.snapshot), remarks: Vec::new() }
    }

    /// A proposal to create one file.
    pub fn of_file(workspace: &Workspace, path: &str, text: &str) -> Result<Self, String> {
        let mut proposal = Self::new(workspace);
        proposal.add(workspace, &Change::Create { path: path.to_owned(), text: text.to_owned() })?;
        Ok(proposal)
    }

    /// Plans a new file, unless the path is taken. Fails if a file cannot be created there.
    pub(super) fn create(&mut self, workspace: &Workspace, path: &str, text: &str) -> Result<(), String> {
        if workspace.is_taken(path) {
            return Ok(());
        }
        self.add(workspace, &Change::Create { path: path.to_owned(), text: text.to_owned() })
    }

    pub(super) fn add(&mut self, workspace: &Workspace, change: &Change) -> Result<(), String> {
        change.check(workspace)?;
        self.plan.apply(change);
        Ok(())
    }
}

/// A newly created mode or rule, and the cursor position at which the user continues writing it.
pub struct Creation {
    pub change: Change,
    /// The text of its file afterwards.
    pub content: Arc<Content>,
    pub cursor: usize,
}
