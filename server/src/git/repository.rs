//! The user's repository, as far as worktrees touch it: the branches that keep work, and the one that work lands on.

use std::path::PathBuf;

use std::time::Duration;

use rustc_hash::FxHashSet;

use super::command::Git;
use super::index::{changed_tree, differences};
use super::ledger::Ledger;
use crate::io::scratch::PrivateDir;
use crate::io::{Error, Result, Root};
use crate::snapshot::layout;
use crate::tasks::ids;
use crate::text::{path, safe};

/// What the names of the branches that keep work start with.
pub(super) const KEEPING: &str = "roo-ls";
/// The subject of the commit on such a branch that holds what may not land.
pub(super) const LEFT_OUT: &str = "Changes that were left out";

pub struct Repository {
    pub(super) workspace: Root,
    /// At the top of the user's own working tree.
    pub(super) git: Git,
    /// The workspace's path from there.
    pub(super) prefix: String,
}

/// What became of a move of the branch.
pub enum Advance {
    Done,
    /// The branch has another head by now.
    Outrun,
    /// The workspace is no longer on the branch.
    Switched,
    /// The user has uncommitted changes in these files.
    InTheWay(Vec<String>),
    Refused(Error),
}

impl Repository {
    pub fn find(workspace: &Root) -> Result<Self> {
        let top = Git::at(workspace).text(&["rev-parse", "--show-toplevel"])?;
        let top = Root::at(top.as_ref())?;
        Ok(Self { workspace: workspace.clone(), prefix: top.key(workspace.path()), git: Git::at(&top) })
    }

    /// The branch that is checked out, if commits can land on it. Fails with what is missing.
    pub fn branch_to_land_on(&self) -> Result<String> {
        let refuse = |reason: &str| Err(Error::Refused(reason.to_owned()));
        let Some(branch) = self.current_branch() else { return refuse("HEAD is on no branch; switch to one") };
        let temporary = Root::at(&std::env::temp_dir())?;
        if self.head(&branch).is_err() {
            refuse(&format!("the branch `{branch}` has no commit yet; make one"))
        } else if !["GIT_AUTHOR_IDENT", "GIT_COMMITTER_IDENT"].iter().all(|who| self.git.succeeds(&["var", who])) {
            refuse(
                "git has no identity to commit with; set `git config user.name NAME` and `git config user.email ADDRESS`",
            )
        } else if !self.prefix.is_empty() && Git::at(&self.workspace).succeeds(&["check-ignore", "--quiet", "."]) {
            refuse("git ignores this workspace, so nothing in it could land; give it a repository of its own")
        } else if self.head(KEEPING).is_ok() {
            refuse(&format!("a branch named `{KEEPING}` leaves no room for those that keep work; rename it"))
        } else if temporary.path().starts_with(self.workspace.path()) {
            let variable = if cfg!(windows) { "TMP" } else { "TMPDIR" };
            refuse(&format!("the temporary folder lies in the workspace; point {variable} elsewhere"))
        } else {
            Ok(branch)
        }
    }

    pub fn current_branch(&self) -> Option<String> {
        Some(self.git.text(&["symbolic-ref", "--quiet", "HEAD"]).ok()?.strip_prefix("refs/heads/")?.to_owned())
    }

    pub fn head(&self, branch: &str) -> Result<String> {
        self.git.text(&["show-ref", "--verify", "--hash", &format!("refs/heads/{branch}")])
    }

    /// A path from the top as one from the workspace.
    pub fn shown(&self, path: &str) -> String {
        path::relative(path, &self.prefix)
    }

    /// The files, from the top, that differ between two commits.
    pub fn changed(&self, old: &str, new: &str) -> Result<Vec<String>> {
        Ok(differences(&self.git, old, new)?.into_iter().map(|found| found.path).collect())
    }

    pub fn patch(&self, commit: &str) -> Result<Vec<u8>> {
        self.git.feed(&["diff-tree", "--patch", "--no-commit-id", commit], b"")
    }

    fn uncommitted(&self, untracked: &str) -> Result<Vec<String>> {
        let lines = self.git.names(&[
            "status",
            "--porcelain",
            "-z",
            "--no-renames",
            &format!("--untracked-files={untracked}"),
        ])?;
        Ok(lines.iter().filter_map(|line| Some(line.get(3..)?.to_owned())).collect())
    }

    /// The user's uncommitted files that no worktree will have.
    pub fn not_in_worktrees(&self) -> Vec<String> {
        let paths = self.uncommitted("normal").unwrap_or_default().into_iter().map(|path| self.shown(&path));
        paths.filter(|path| !path.is_empty() && !layout::is_of_interest(path::top(path))).collect()
    }

    /// Puts `commit` on a branch that is named after its task, and returns that name. No branch is ever moved: one that
    /// has the same work already is taken, and else a new one.
    pub fn keep(&self, task_id: &str, commit: &str) -> Result<String> {
        let stem = format!("{KEEPING}/{}", ids::plain_name(task_id));
        let content = self.git.text(&["log", "-1", "--no-show-signature", "--format=%T %s", commit])?;
        let patterns = [format!("refs/heads/{stem}"), format!("refs/heads/{stem}-*")];
        let listing = self.git.text(&[
            "for-each-ref",
            "--format=%(refname:lstrip=2) %(tree) %(subject)",
            &patterns[0],
            &patterns[1],
        ])?;
        let branches: Vec<(&str, &str)> = listing.lines().filter_map(|line| line.split_once(' ')).collect();
        if let Some((same, _)) = branches.iter().find(|(_, other)| *other == content) {
            return Ok((*same).to_owned());
        }
        let mut names = [stem.clone()].into_iter().chain((2..).map(|number| format!("{stem}-{number}")));
        let name = names.find(|name| branches.iter().all(|(taken, _)| taken != name)).unwrap_or_default();
        self.git.text(&["update-ref", &format!("refs/heads/{name}"), commit, ""]).map(|_| name)
    }

    /// The branches of [`Self::keep`] that nobody has merged or deleted.
    pub fn unlanded(&self) -> Vec<String> {
        let listing = self.git.text(&[
            "for-each-ref",
            "--no-merged=HEAD",
            "--format=%(refname:lstrip=2)",
            &format!("refs/heads/{KEEPING}/"),
        ]);
        listing.unwrap_or_default().lines().map(str::to_owned).collect()
    }

    /// Deletes a branch of [`Self::keep`] whose work is safe elsewhere. One that is checked out stays.
    pub fn let_go(&self, branch: &str) {
        let _ = path::below(branch, KEEPING).map(|_| self.git.alone(&["branch", "--delete", "--force", branch]));
    }

    /// All that may land of a branch of [`Self::keep`] as one commit on `base`, with what a person has added to it, and
    /// whether the branch holds more. `None` if the branch is gone.
    pub fn kept_work(&self, branch: &str, base: &str) -> Result<Option<(String, bool)>> {
        let is_ours = path::below(branch, KEEPING).is_some() && is_object_name(base);
        let Some(tip) = self.head(branch).ok().filter(|_| is_ours) else { return Ok(None) };
        let listing = self.git.text(&["log", "--no-show-signature", "--format=%H %s", &format!("{base}..{tip}")])?;
        let mut tree = format!("{tip}^{{tree}}");
        let left_out = listing.lines().find_map(|line| line.strip_suffix(LEFT_OUT)).map(str::trim);
        if let Some(commit) = left_out {
            let scratch = PrivateDir::new(&self.workspace, Ledger::PURPOSE)?;
            let undone = differences(&self.git, commit, &format!("{commit}^"))?;
            tree = changed_tree(
                &self.git,
                &scratch.path().join("index"),
                &self.git.text(&["rev-parse", &tree])?,
                &undone,
            )?;
        }
        Ok(Some((self.git.commit_tree(&tree, base, branch)?, left_out.is_some())))
    }

    /// The last line of the commit with which a task lands.
    pub fn trailer(task_id: &str) -> String {
        format!("Roo-Task: {}", safe::escaped(task_id))
    }

    /// The commit of the task that has come onto `branch` since `base`, if there is one.
    pub fn landed(&self, task_id: &str, branch: &str, base: &str) -> Result<Option<String>> {
        let Some(head) = self.head(branch).ok().filter(|_| is_object_name(base)) else { return Ok(None) };
        let (trailer, range) = (Self::trailer(task_id), format!("{base}..{head}"));
        let grep = format!("--grep={trailer}");
        let commits = self.git.names(&[
            "log",
            "-z",
            "--no-show-signature",
            "--format=%H%n%B",
            "--fixed-strings",
            &grep,
            &range,
        ])?;
        let found = commits.iter().find(|commit| commit.lines().any(|line| line == trailer.trim_end()));
        Ok(found.and_then(|commit| commit.lines().next()).map(str::to_owned))
    }

    /// Moves `branch`, and the user's files with it, from `head` on to its child `commit`. It is one command of git's,
    /// which ends by itself even if this program is killed.
    pub fn advance(&self, branch: &str, head: &str, commit: &str) -> Result<Advance> {
        let mut patience = 0..25;
        loop {
            if self.current_branch().as_deref() != Some(branch) {
                return Ok(Advance::Switched);
            }
            match self.head(branch)? {
                now if now == commit => return Ok(Advance::Done),
                now if now != head => return Ok(Advance::Outrun),
                _ => {}
            }
            let in_the_way = self.in_the_way(head, commit)?;
            if !in_the_way.is_empty() {
                return Ok(Advance::InTheWay(in_the_way));
            }
            // The flags overrule whatever the user's settings would add.
            let flags = [
                "--ff-only",
                "--quiet",
                "--no-autostash",
                "--no-squash",
                "--no-overwrite-ignore",
                "--no-verify-signatures",
            ];
            match self.git.alone(&[&["merge"], &flags[..], &[commit]].concat()) {
                Ok(_) => return Ok(Advance::Done),
                // An editor's git holds the index now and then.
                Err(error) if error.to_string().contains(".lock") && patience.next().is_some() => {
                    std::thread::sleep(Duration::from_millis(200))
                }
                Err(_) if self.head(branch)? != head => {}
                Err(error) => return Ok(Advance::Refused(error)),
            }
        }
    }

    /// git would bring back a file that the user has deleted, so it is not left to judge this.
    fn in_the_way(&self, head: &str, commit: &str) -> Result<Vec<String>> {
        let dirty: FxHashSet<String> = self.uncommitted("no")?.into_iter().collect();
        let is_taken = |path: &str| self.git.folder.join(path).symlink_metadata().is_ok_and(|found| !found.is_dir());
        let changes = differences(&self.git, head, commit)?.into_iter();
        let blocked =
            changes.filter(|change| dirty.contains(&change.path) || (change.old.is_none() && is_taken(&change.path)));
        Ok(blocked.map(|change| self.shown(&change.path)).collect())
    }

    /// The folders of all worktrees that git knows. This also waits for a landing that has outlived its runner.
    pub(super) fn worktree_folders(&self) -> Result<Vec<PathBuf>> {
        let listing = self.git.alone(&["worktree", "list", "--porcelain"])?;
        Ok(listing.lines().filter_map(|line| line.strip_prefix("worktree ")).map(PathBuf::from).collect())
    }
}

/// The log is a file like any other, so what it says is not handed to git unseen.
fn is_object_name(text: &str) -> bool {
    text.len() >= 40 && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}
