//! What a task did to the files and to the repository, in the form that the runner logs and reads back.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

/// The full id of a git commit, tree or blob. It is checked, so one that comes from the log is safe to pass to git.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(try_from = "String")]
pub struct ObjectId(String);

/// The name of a local git branch, without `refs/heads/`.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub struct BranchName(pub String);

/// A git tree for the repository, under the empty path, and one for each repository nested in it, under its path.
pub type Trees = BTreeMap<String, ObjectId>;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Changes {
    /// The files that changed in the workspace.
    pub files: Vec<String>,
    /// Changes to files that are protected, or that the mode may not edit.
    pub forbidden: Vec<FlaggedFile>,
    /// Test files that were deleted or lost lines.
    pub tests: Vec<String>,
    /// For work in place: the old and the new version of each changed file, from which `roo-ls undo` restores them.
    pub undo: Option<Trees>,
    pub landed: Option<Landed>,
    /// Changes in a worktree that are on the task's branch but not in its commit.
    pub left_out: Vec<FlaggedFile>,
    /// New files in a worktree that were deleted with it, because git ignores them.
    pub ignored: Vec<String>,
    /// A worktree that was not deleted, because it holds files that are nowhere else.
    pub worktree: Option<String>,
    /// The branch with work that has not landed.
    pub branch: Option<BranchName>,
    pub pending: Option<PendingWork>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FlaggedFile {
    pub path: String,
    /// Shown to the user, and not logged.
    pub reason: String,
}

/// The commit with which work from a worktree landed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Landed {
    pub commit: ObjectId,
    pub onto: BranchName,
    /// The head of the task's branch from which the commit was made.
    pub source: Option<ObjectId>,
}

/// A task's branch as roo-ls wrote it. If its head differs later, a person has changed it.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub struct KeptWork {
    pub branch: BranchName,
    pub base: ObjectId,
    /// The commit on `base` with everything that may land, or `base` itself if nothing may.
    pub commit: ObjectId,
    /// The head of the branch: `commit`, or its child with the changes that were left out.
    pub head: ObjectId,
    /// Whether the agent wrote the subject of `commit`.
    pub has_own_subject: bool,
}

/// Work that waits on a branch until its task goes on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PendingWork {
    pub branch: BranchName,
    /// The commit that the work builds on.
    pub base: ObjectId,
    /// The branch that it was to land on.
    pub onto: BranchName,
    /// The expert's report, if the work is finished and only has to land.
    pub report: Option<ReportSummary>,
    /// The head of the branch when the landing began.
    pub head: Option<ObjectId>,
    /// Set if worktrees do not work in this project, so that a run without `--jobs` does the task in place.
    pub only_with_jobs: bool,
}

/// What an expert said about its finished work.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ReportSummary {
    pub message: String,
    pub artifacts: Vec<String>,
}

impl TryFrom<String> for ObjectId {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let is_valid = text.len() >= 40 && text.bytes().all(|byte| byte.is_ascii_hexdigit());
        if is_valid { Ok(Self(text)) } else { Err(format!("`{text}` is not the id of a git object")) }
    }
}

impl ObjectId {
    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn short(&self) -> &str {
        &self.0[..12]
    }
}

impl fmt::Display for ObjectId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl BranchName {
    pub fn to_ref(&self) -> String {
        format!("refs/heads/{}", self.0)
    }
}

impl fmt::Display for BranchName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl FlaggedFile {
    pub fn paths(files: &[Self]) -> Vec<String> {
        files.iter().map(|file| file.path.clone()).collect()
    }
}

impl KeptWork {
    pub fn has_left_out(&self) -> bool {
        self.head != self.commit
    }
}
