//! A worktree in which an agent works, and the way from what it leaves there to a commit.
//!
//! The agent's work is the difference between two trees of the files, before it and after it. So its own commits count,
//! whatever it does to the index or to HEAD, and nothing counts that was copied in or set up.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::command::Git;
use super::index::{Difference, Index, Version, changed_tree, differences};
use super::repository::{KEEPING, LEFT_OUT};
use super::task_folder::Returned;
use super::worktree::{Furnished, Worktree};
use super::{furnish, submodules, task_folder};
use crate::io::{Context, Result};
use crate::tasks::{FOLDER, LOG, OWN_FILES, QUEUE, ids};
use crate::text::path;

/// An ignored folder with more files than this is named as a whole.
const FEW_FILES: usize = 5;

/// How things stood before the agent. It is kept beside the worktree, so that the next run can save the work of one
/// that was killed. Paths start at the top.
#[derive(Deserialize, Serialize)]
pub struct Baseline {
    pub task_id: String,
    subject: String,
    git_folder: String,
    base: String,
    /// The tree of `base` with the work that was carried over, and that of the files once they were set up.
    start: String,
    tree: String,
    copied: Vec<String>,
    ignored: BTreeSet<String>,
    submodules: Vec<(String, String)>,
    /// The heads of the user's branches.
    heads: Vec<String>,
}

/// What an agent has left. Paths start at the workspace.
#[derive(Clone, Default)]
pub struct Work {
    pub base: String,
    /// The commit on `base` with all that may land, unless that is nothing.
    pub commit: Option<String>,
    /// Has that commit, and after it what was left out.
    pub branch: Option<String>,
    /// Each with the reason.
    pub left_out: Vec<(String, String)>,
    /// Files that git ignores, and that so cannot be kept.
    pub ignored: Vec<String>,
    /// The submodules that changed, each with the branch in it that has the change.
    pub submodules: Vec<(String, String)>,
    /// What went back from the task's own folder.
    pub returned: Returned,
    /// What the agent has done to its worktree, if that leaves doubt about which changes are its own.
    pub mishap: Option<&'static str>,
}

impl Baseline {
    /// Notes the files of a worktree that is ready for its agent.
    pub fn note(worktree: &Worktree, furnished: Furnished, base: &str, task_id: &str, subject: &str) -> Result<Self> {
        let git = worktree.git()?;
        let index = Index::copy(&git, &worktree.beside("index"))?;
        let refs = git.text(&["for-each-ref", "--format=%(objectname) %(refname)", "refs/heads", "refs/remotes"])?;
        let own = format!("refs/heads/{KEEPING}/");
        let heads = refs.lines().filter_map(|line| line.split_once(' ')).filter(|(_, name)| !name.starts_with(&own));
        let baseline = Self {
            task_id: task_id.to_owned(),
            subject: subject.to_owned(),
            git_folder: git.text(&["rev-parse", "--absolute-git-dir"])?,
            base: base.to_owned(),
            start: furnished.tree,
            tree: index.tree(&[])?,
            copied: furnished.copied,
            ignored: ignored(&index.git)?.iter().map(|at| at.trim_end_matches('/').to_owned()).collect(),
            submodules: submodules::trees(&git, &worktree.beside("inner"))?,
            heads: heads.map(|(commit, _)| commit.to_owned()).collect(),
        };
        if let Some(folder) = task_folder::of(task_id) {
            task_folder::remember(&worktree.folder().join(folder), &worktree.beside("task"))?;
        }
        let file = worktree.beside("notes");
        fs::write(&file, serde_json::to_vec(&baseline).unwrap_or_default())
            .cannot("write", file.display())
            .map(|()| baseline)
    }

    /// The notes on a worktree that was left over, if an agent had started in it.
    pub fn recall(worktree: &Worktree) -> Option<Self> {
        serde_json::from_slice(&fs::read(worktree.beside("notes")).ok()?).ok()
    }

    /// Takes the work out of the worktree and onto a branch. `obstacles` says for each path why it may not land.
    /// `trunk` is the head of the branch to land on.
    pub fn clear(
        &self,
        worktree: &Worktree,
        trunk: &str,
        obstacles: impl Fn(&[&str]) -> Vec<Option<String>>,
    ) -> Result<Work> {
        let (repository, mut work) = (worktree.repository, Work { base: self.base.clone(), ..Work::default() });
        if !worktree.folder().is_dir() || !fs::exists(&self.git_folder).unwrap_or(false) {
            let head = repository.git.with("GIT_DIR", &self.git_folder).text(&["rev-parse", "HEAD"]).ok();
            work.branch =
                head.filter(|head| *head != self.base).map(|head| repository.keep(&self.task_id, &head)).transpose()?;
            return Ok(Work { mishap: Some("deleted its worktree"), ..work });
        }
        let git = worktree.git()?.with("GIT_DIR", &self.git_folder).with("GIT_WORK_TREE", &worktree.top);
        work.mishap = self.mishap(worktree, &git, trunk);
        let own_folder = task_folder::of(&self.task_id);
        if let Some(folder) = own_folder.as_deref().filter(|folder| worktree.folder().join(folder).is_dir()) {
            let (from, copy) = (worktree.folder().join(folder), worktree.beside("task"));
            work.returned = task_folder::bring_back(&from, &copy, &repository.workspace, folder)?;
        }
        let stays_out = |at: &str| {
            OWN_FILES.into_iter().chain(own_folder.as_deref()).any(|own| path::is_within(&repository.shown(at), own))
        };

        // A git that was killed with the runner has left its lock.
        ["index.lock", "draft.lock", "inner.lock"].iter().for_each(|name| _ = fs::remove_file(worktree.beside(name)));
        let index = Index::at(&git, &worktree.beside("index"));
        flatten_repositories(&index.git)?;
        let mut changes = differences(&git, &self.tree, &index.tree(&[])?)?;
        // What `setup` made stays out even if the agent has stopped git from ignoring it.
        let uncovered = changes.extract_if(.., |change| change.old.is_none() && self.was_ignored(&change.path));
        let unkept: BTreeSet<String> =
            uncovered.map(|change| change.path).chain(self.ignored_work(worktree, &index.git)?).collect();
        let shown = |at: &String| repository.shown(at) + if at.ends_with('/') { "/" } else { "" };
        work.ignored = unkept.iter().filter(|at| !stays_out(at)).map(shown).collect();
        work.ignored
            .extend([QUEUE, LOG].into_iter().filter(|own| worktree.folder().join(own).exists()).map(str::to_owned));
        changes.retain(|change| !stays_out(&change.path));
        work.submodules = self.keep_submodules(worktree)?;

        let (landing, left_out) = self.sort(worktree, &git, changes, obstacles, &mut work)?;
        let tree = changed_tree(&git, &worktree.beside("draft"), &self.start, &landing)?;
        if tree != git.text(&["rev-parse", &format!("{}^{{tree}}", self.base)])? {
            work.commit = Some(git.commit_tree(&tree, &self.base, &self.subject)?);
        }
        let mut tip = work.commit.clone();
        if !left_out.is_empty() {
            let whole = changed_tree(&git, &worktree.beside("draft"), &tree, &left_out)?;
            tip = Some(git.commit_tree(&whole, tip.as_ref().unwrap_or(&self.base), LEFT_OUT)?);
        }
        work.branch = tip.map(|tip| repository.keep(&self.task_id, &tip)).transpose()?;
        Ok(work)
    }

    fn was_ignored(&self, at: &str) -> bool {
        path::with_folders(at.trim_end_matches('/')).any(|above| self.ignored.contains(above))
    }

    /// The ignored files that are new, and those of the configuration that were written to.
    fn ignored_work(&self, worktree: &Worktree, git: &Git) -> Result<Vec<String>> {
        let top = &git.folder;
        let new = ignored(git)?.into_iter().filter(|at| !self.was_ignored(at)).flat_map(|at| {
            let few: Vec<String> = furnish::files(top, &at).take(FEW_FILES + 1).map(|(file, _)| file).collect();
            if few.len() > FEW_FILES { vec![at] } else { few }
        });
        let time = |file: &Path| fs::symlink_metadata(file).and_then(|found| found.modified()).ok();
        let noted = time(&worktree.beside("notes"));
        let copies = self.copied.iter().flat_map(|at| furnish::files(top, at));
        let written = copies.filter(|(at, file)| self.was_ignored(at) && time(file.path()) > noted).map(|(at, _)| at);
        Ok(new.chain(written).collect())
    }

    /// Parts the changes into those that may land and those that are left out.
    fn sort(
        &self,
        worktree: &Worktree,
        git: &Git,
        changes: Vec<Difference>,
        obstacles: impl Fn(&[&str]) -> Vec<Option<String>>,
        work: &mut Work,
    ) -> Result<(Vec<Difference>, Vec<Difference>)> {
        let prepared = differences(git, &self.start, &self.tree)?;
        let committed: FxHashMap<&str, Option<&Version>> =
            prepared.iter().map(|file| (&*file.path, file.old.as_ref())).collect();
        let paths: Vec<String> = changes.iter().map(|change| worktree.repository.shown(&change.path)).collect();
        let obstacles = obstacles(&paths.iter().map(String::as_str).collect::<Vec<_>>());
        let (mut landing, mut left_out) = (Vec::new(), Vec::new());
        for ((mut change, shown), obstacle) in changes.into_iter().zip(paths).zip(obstacles) {
            let is_copied = self.copied.iter().any(|copied| path::is_within(&change.path, copied));
            let reason = match committed.get(&*change.path) {
                Some(None) if change.new.is_none() => continue,
                _ if obstacle.is_some() => obstacle.map(|obstacle| format!("the mode may not edit it: {obstacle}")),
                _ if change.is_submodule() => Some("it is a submodule".into()),
                None => None,
                Some(Some(committed)) if let Some(merged) = merge(worktree, git, committed, &change)? => {
                    change.new = Some(merged);
                    None
                }
                // It was copied in because the user has changed it, so it will not land before that is settled.
                Some(_) if is_copied && !path::is_within(&shown, FOLDER) => None,
                Some(_) => Some(format!(
                    "it was {} before the agent changed it",
                    if is_copied { "copied in" } else { "written by `setup`" }
                )),
            };
            if let Some(reason) = reason {
                work.left_out.push((shown, reason));
                left_out.push(change);
            } else {
                landing.push(change);
            }
        }
        Ok((landing, left_out))
    }

    fn mishap(&self, worktree: &Worktree, git: &Git, trunk: &str) -> Option<&'static str> {
        if !worktree.top.join(path::GIT).is_file() {
            return Some("removed git's link from its worktree");
        }
        let has_stayed = git.text(&["rev-parse", "HEAD"]).is_ok_and(|head| head == self.base);
        // Commits that were on one of the user's branches before are not the agent's.
        let count = |others: &[String]| {
            let known: String =
                others.iter().map(String::as_str).chain([trunk, &self.base]).map(|head| format!("^{head}\n")).collect();
            git.feed(&["rev-list", "--count", "HEAD", "--stdin"], known.as_bytes()).ok()
        };
        let is_own =
            || git.succeeds(&["merge-base", "--is-ancestor", &self.base, "HEAD"]) && count(&[]) == count(&self.heads);
        (!has_stayed && !is_own()).then_some("switched to other commits than the one that it was given")
    }

    fn keep_submodules(&self, worktree: &Worktree) -> Result<Vec<(String, String)>> {
        let (repository, stem) = (worktree.repository, format!("{KEEPING}/{}", ids::plain_name(&self.task_id)));
        let git = worktree.git()?;
        let now =
            if self.submodules.is_empty() { Vec::new() } else { submodules::trees(&git, &worktree.beside("inner"))? };
        let has_changed = |(at, tree): &(String, String)| {
            self.submodules.iter().any(|old| old.0 == *at && old.1 != *tree)
                && repository.git.folder.join(at).join(path::GIT).exists()
        };
        let keep = |(at, tree): (String, String)| {
            Ok((
                repository.shown(&at),
                submodules::keep(&git.folder, &repository.git.folder, &at, &tree, &stem, &self.subject)?,
            ))
        };
        now.into_iter().filter(has_changed).map(keep).collect()
    }
}

fn ignored(git: &Git) -> Result<Vec<String>> {
    git.names(&["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory", "--no-empty-directory"])
}

/// Makes plain folders of the repositories that the agent has created, as project generators do. git would keep none of
/// their files.
fn flatten_repositories(git: &Git) -> Result<()> {
    loop {
        let untracked = git.names(&["ls-files", "-z", "--others", "--exclude-standard"])?;
        let marks = untracked.iter().filter(|at| at.ends_with('/')).map(|at| git.folder.join(at).join(path::GIT));
        let removed = marks.filter(|mark| fs::remove_file(mark).or_else(|_| fs::remove_dir_all(mark)).is_ok());
        if removed.count() == 0 {
            return Ok(());
        }
    }
}

/// `committed` with the agent's change alone, if that can be told apart from what had changed in the file before.
fn merge(worktree: &Worktree, git: &Git, committed: &Version, change: &Difference) -> Result<Option<Version>> {
    let Some((old, new)) = change.old.as_ref().zip(change.new.as_ref()) else { return Ok(None) };
    let mut files = Vec::new();
    for (name, (_, object)) in [("ours", committed), ("base", old), ("theirs", new)] {
        let file = worktree.beside(name);
        fs::write(&file, git.feed(&["cat-file", "blob", object], b"")?).cannot("write", file.display())?;
        files.push(file.to_string_lossy().into_owned());
    }
    if !git.succeeds(&["merge-file", "--quiet", &files[0], &files[1], &files[2]]) {
        return Ok(None);
    }
    Ok(Some((new.0.clone(), git.text(&["hash-object", "-w", "--no-filters", &files[0]])?)))
}
