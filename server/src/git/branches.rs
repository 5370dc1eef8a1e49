//! The branches that keep the work of tasks. One is deleted only once all that it holds is known to be elsewhere.

use std::collections::BTreeSet;

use super::command::{Git, Result, parse_id};
use super::index::{Difference, GitPath, changed_tree, differences, removes_lines, text_of};
use super::repository::{BRANCH_FOLDER, Repository};
use crate::tasks::ids;
use crate::tasks::log::{BranchName, KeptWork, Landed, ObjectId, TaskBranch};
use crate::text::path;

/// The subject of the commit on a task's branch that holds what may not land.
pub(super) const LEFT_OUT: &str = "Changes that were left out";

/// What a task's branch holds that may land.
#[derive(Clone, Debug)]
pub struct BranchWork {
    pub branch: BranchName,
    pub head: ObjectId,
    pub base: ObjectId,
    /// One commit on `base` with all of it. `None` if that would be empty.
    pub commit: Option<ObjectId>,
    /// The subject of the last commit, if an agent or a person wrote it.
    pub subject: Option<String>,
    /// Whether the branch holds nothing else, and only agents wrote it.
    pub is_only_agents_work: bool,
}

/// Puts `commit` on a branch that is named after its task. No branch is ever moved: one that has the same work already
/// is reused, and otherwise a new one is made. Returns its name and its head.
pub(super) fn create_branch(git: &Git, task_id: &str, commit: &ObjectId) -> Result<(BranchName, ObjectId)> {
    let stem = format!("{BRANCH_FOLDER}/{}", ids::plain_name(task_id));
    let patterns = [format!("refs/heads/{stem}"), format!("refs/heads/{stem}-*")];
    let format = "--format=%(refname:lstrip=2) %(objectname) %(tree) %(parent) %(subject)";
    let listing = git.text(&["for-each-ref", format, &patterns[0], &patterns[1]])?;
    let branches: Vec<Vec<&str>> = listing.lines().map(|line| line.splitn(3, ' ').collect()).collect();
    if !branches.is_empty() {
        let content = git.text(&["log", "-1", "--no-show-signature", "--format=%T %P %s", commit.as_str()])?;
        if let Some(same) = branches.iter().find(|branch| branch.get(2) == Some(&content.as_str())) {
            return Ok((BranchName(same[0].into()), parse_id(same[1].as_bytes())?));
        }
    }
    let mut names = [stem.clone()].into_iter().chain((2..).map(|number| format!("{stem}-{number}")));
    let name = BranchName(names.find(|name| branches.iter().all(|branch| branch[0] != name)).unwrap_or_default());
    git.text(&["update-ref", &name.to_ref(), commit.as_str(), ""])?;
    Ok((name, commit.clone()))
}

impl Repository {
    pub fn task_branches(&self) -> Result<Vec<BranchName>> {
        self.list_branches(&[])
    }

    /// The branches of tasks that nobody has merged or deleted.
    pub fn unmerged_branches(&self) -> Result<Vec<BranchName>> {
        self.list_branches(if self.git.resolve("HEAD")?.is_some() { &["--no-merged=HEAD"] } else { &[] })
    }

    fn list_branches(&self, filter: &[&str]) -> Result<Vec<BranchName>> {
        let pattern = format!("refs/heads/{BRANCH_FOLDER}/");
        let listing =
            self.git.text(&[&["for-each-ref", "--format=%(refname:lstrip=2)"], filter, &[&pattern]].concat())?;
        Ok(listing.lines().map(|name| BranchName(name.into())).collect())
    }

    /// The work on a branch that began at `base`, with whatever a person has done to it. `None` if the branch is gone.
    pub fn work_on(&self, branch: &TaskBranch, base: &ObjectId, onto: &ObjectId) -> Result<Option<BranchWork>> {
        let Some(head) = self.head_of(&branch.name)?.filter(|_| is_task_branch(&branch.name)) else { return Ok(None) };
        let log = self.git.text(&["log", "--no-show-signature", "--format=%H %s", &format!("{base}..{head}")])?;
        let mut commits: Vec<(&str, &str)> = log.lines().filter_map(|line| line.split_once(' ')).collect();
        let left_out = match &branch.kept {
            Some(kept) => kept.has_left_out().then(|| kept.head.clone()),
            // The logs of roo-ls 0.1.0 do not name this commit, so its subject is all there is.
            None => commits
                .iter()
                .find(|(_, subject)| *subject == LEFT_OUT)
                .map(|(id, _)| parse_id(id.as_bytes()))
                .transpose()?,
        };
        commits.retain(|(id, _)| left_out.as_ref().is_none_or(|left_out| left_out.as_str() != *id));

        // A person may have rebased the branch, or merged it.
        let shared =
            self.git.query(&["merge-base", head.as_str(), onto.as_str()], b"")?.map(|id| parse_id(&id)).transpose()?;
        let base = match shared {
            Some(shared) if self.git.is_ancestor(base, &shared)? => shared,
            _ => base.clone(),
        };
        let mut changes = differences(&self.git, &base, &head)?;
        if let Some(left_out) = &left_out {
            let excluded = self.changes_of(left_out)?;
            changes.retain(|change| !excluded.iter().any(|other| other.path == change.path && other.new == change.new));
        }
        let subject = commits.first().map_or("", |(_, subject)| subject);
        let commit = if changes.is_empty() {
            None
        } else {
            Some(self.git.commit_tree(&changed_tree(&self.git, Some(&base), &changes)?, &base, subject)?)
        };
        let unchanged = branch.kept.as_ref().filter(|kept| kept.head == head);
        Ok(Some(BranchWork {
            branch: branch.name.clone(),
            subject: unchanged
                .is_none_or(|kept| kept.has_own_subject)
                .then(|| subject.to_owned())
                .filter(|at| at != LEFT_OUT),
            is_only_agents_work: unchanged.is_some() && left_out.is_none(),
            head,
            base,
            commit,
        }))
    }

    /// Deletes `branch` if everything on it has landed. `landed` is the commit with which its task landed.
    pub fn delete_if_landed(&self, branch: &TaskBranch, landed: Option<&Landed>) -> Result<()> {
        let Some(head) = self.head_of(&branch.name)? else { return Ok(()) };
        // The user may have reset their branch since.
        let is_there = |at: &&Landed| {
            self.git
                .query(&["merge-base", "--is-ancestor", at.commit.as_str(), &at.onto.to_ref()], b"")
                .is_ok_and(|yes| yes.is_some())
        };
        let landed = landed.filter(is_there);
        let whole = branch.kept.as_ref().filter(|kept| !kept.has_left_out());
        let is_source = whole.is_some() && landed.is_some_and(|landed| landed.source.as_ref() == Some(&head));
        if is_source || self.is_replaced(whole.filter(|kept| kept.head == head), landed)? || self.adds_nothing(&head)? {
            self.delete_branch(&branch.name, &head)?;
        }
        Ok(())
    }

    /// Whether `landed` has a later version of each file of an earlier try that only agents wrote.
    fn is_replaced(&self, earlier: Option<&KeptWork>, landed: Option<&Landed>) -> Result<bool> {
        let (Some(earlier), Some(landed)) = (earlier, landed) else { return Ok(false) };
        let later: BTreeSet<GitPath> = self.changes_of(&landed.commit)?.into_iter().map(|change| change.path).collect();
        Ok(differences(&self.git, &earlier.base, &earlier.head)?.iter().all(|change| later.contains(&change.path)))
    }

    /// Whether every file that the commits up to `head` change is the same in the user's `HEAD`.
    fn adds_nothing(&self, head: &ObjectId) -> Result<bool> {
        let current = self.git.id(&["rev-parse", "HEAD"])?;
        let Some(shared) = self.git.query(&["merge-base", head.as_str(), current.as_str()], b"")? else {
            return Ok(false);
        };
        let differing: BTreeSet<GitPath> =
            differences(&self.git, head, &current)?.into_iter().map(|at| at.path).collect();
        Ok(differences(&self.git, &parse_id(&shared)?, head)?.iter().all(|change| !differing.contains(&change.path)))
    }

    /// Deletes a task's branch, unless it has moved on from `head` or is checked out.
    pub fn delete_branch(&self, branch: &BranchName, head: &ObjectId) -> Result<()> {
        let _lock = self.lock()?;
        let state = self.git.text(&["for-each-ref", "--format=%(objectname)%(worktreepath)", &branch.to_ref()])?;
        if is_task_branch(branch) && state == head.as_str() {
            self.git.text(&["update-ref", "-d", &branch.to_ref(), head.as_str()])?;
        }
        Ok(())
    }

    fn changes_of(&self, commit: &ObjectId) -> Result<Vec<Difference>> {
        differences(&self.git, &self.git.id(&["rev-parse", &format!("{commit}^")])?, commit)
    }

    /// The files that `commit` changes, from the workspace.
    pub fn changed_files(&self, commit: &ObjectId) -> Result<Vec<String>> {
        Ok(self.changes_of(commit)?.iter().map(|change| self.workspace_path(&text_of(&change.path))).collect())
    }

    /// Those of them for which `is_wanted` holds, and that it deletes or takes lines from.
    pub fn shortened_files(&self, commit: &ObjectId, is_wanted: impl Fn(&str) -> bool) -> Result<Vec<String>> {
        let mut files = Vec::new();
        for change in self.changes_of(commit)? {
            let path = self.workspace_path(&text_of(&change.path));
            if is_wanted(&path) && removes_lines(&self.git, &change)? {
                files.push(path);
            }
        }
        Ok(files)
    }

    pub fn patch(&self, commit: &ObjectId) -> Result<Vec<u8>> {
        self.git.run(&["diff-tree", "--patch", "--no-commit-id", commit.as_str()], b"")
    }
}

/// The log is a file like any other, so a branch that it names is not necessarily one of ours.
fn is_task_branch(branch: &BranchName) -> bool {
    path::below(&branch.0, BRANCH_FOLDER).is_some()
}
