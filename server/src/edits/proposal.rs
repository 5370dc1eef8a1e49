//! What a command or an editor's action would do.

use std::sync::Arc;

use super::change::{Change, Plan};
use crate::snapshot::{Content, layout};
use crate::text::{line_ending, path};
use crate::workspace::{GitIgnore, Workspace};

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

    /// Makes git ignore `to`, if it ignores `from`, whose text moves or is copied there.
    pub(super) fn keep_private(&mut self, workspace: &Workspace, from: &str, to: &str) -> Result<(), String> {
        if !GitIgnore::with_personal_files(&*workspace.probe).would_expose(from, to) {
            return Ok(());
        }
        // The file is not put into a rules folder, where Roo would send it to the model.
        let path = path::join(layout::ROO, ".gitignore");
        let is_link = |folder| workspace.snapshot.entry(folder).is_some_and(|entry| entry.link.is_some());
        let below = path::below(to, layout::ROO).filter(|_| !path::folders(to).skip(1).any(is_link));
        let below = below.ok_or(format!("git ignores {from}, but not {to}; add that to .gitignore first"))?;
        let old = self.plan.snapshot.content(&path).map(|old| old.text.clone());
        let mut text = old.clone().unwrap_or_default();
        let ending = line_ending(&text);
        text.extend([if text.is_empty() || text.ends_with('\n') { "" } else { ending }, "/", below, ending]);
        self.remarks.push(format!("git ignores {from}, so {path} now keeps {to} out of git too"));
        let planned = workspace.with_snapshot(self.plan.snapshot.clone());
        self.add(&planned, &if old.is_some() { Change::Rewrite { path, text } } else { Change::Create { path, text } })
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
