//! The user's repository: where it is, how it is configured, and whether work can land in it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::command::{Error, Git, GitDirs, Result, fields};
use super::index::text_of;
use crate::io::queue::Lock;
use crate::io::{self, Root};
use crate::snapshot::layout;
use crate::tasks::log::{BranchName, ObjectId};
use crate::text::path;

/// The branches that keep the work of tasks are named `roo-ls/<task>`.
pub(super) const BRANCH_FOLDER: &str = "roo-ls";
const COMMIT_HOOKS: [&str; 4] = ["pre-commit", "prepare-commit-msg", "commit-msg", "post-commit"];

pub struct Repository {
    pub(super) workspace: Root,
    /// The top of the user's checkout, and the workspace's path from there.
    pub top: Root,
    pub prefix: String,
    pub dirs: GitDirs,
    /// Runs at the top, with the git directories as they were found before any agent ran.
    pub(super) git: Git,
    /// The files from which git reads its configuration, and the folder with the hooks.
    pub config_files: BTreeSet<PathBuf>,
    pub hooks: PathBuf,
    has_configured_hooks: bool,
}

impl Repository {
    /// The repository that tracks the workspace. `None` if there is none, or if it ignores the workspace.
    pub fn find(workspace: &Root) -> Result<Option<Self>> {
        let has_git_dir = |folder: &Path| folder.join(".git/HEAD").exists() || folder.join(path::GIT).is_file();
        let (top, dirs) = match Git::at(workspace.path()).discover() {
            Ok(found) => found,
            Err(Error::NoRepository) => return Ok(None),
            Err(Error::NotInstalled) if !workspace.path().ancestors().any(has_git_dir) => return Ok(None),
            Err(error) => return Err(error),
        };
        let prefix = top.key(workspace.path());
        let git = Git::at(top.path())
            .in_work_tree(top.path())
            .with("GIT_DIR", &dirs.own)
            .with("GIT_COMMON_DIR", &dirs.common);
        if !prefix.is_empty() && git.query(&["check-ignore", "--quiet", &format!("./{prefix}")], b"")?.is_some() {
            return Ok(None);
        }
        let listing = git.run(&["config", "--list", "--show-origin", "--name-only", "-z"], b"")?;
        let listing: Vec<String> = fields(&listing).map(text_of).collect();
        let origins = listing.iter().step_by(2).filter_map(|origin| origin.strip_prefix("file:"));
        let config_files = origins.map(|file| top.path().join(file)).collect();
        let has_configured_hooks = listing.iter().skip(1).step_by(2).any(|key| key.starts_with("hook."));
        // Our own commands switch hooks off through `core.hooksPath`, so this one has to be the plain one.
        let hooks = git.command()?.args(["rev-parse", "--git-path", "hooks"]).output();
        let hooks = top.join(text_of(io::Context::cannot(hooks, "start", "git")?.stdout.trim_ascii_end()).as_str());
        Ok(Some(Self {
            workspace: workspace.clone(),
            top,
            prefix,
            dirs,
            git,
            config_files,
            hooks,
            has_configured_hooks,
        }))
    }

    /// The folder that holds everything the hooks consist of. Husky's hooks in `.husky/_` run scripts in `.husky`.
    pub fn hook_sources(&self) -> &Path {
        self.hooks.parent().filter(|_| self.hooks.ends_with("_")).unwrap_or(&self.hooks)
    }

    pub fn has_commit_hooks(&self) -> bool {
        self.has_configured_hooks || COMMIT_HOOKS.iter().any(|name| self.hooks.join(name).exists())
    }

    /// The branch that is checked out. Fails with the reason if commits cannot land on it.
    pub fn branch_to_land_on(&self) -> io::Result<BranchName> {
        let refuse = |reason: &str| Err(io::Error::Refused(reason.to_owned()));
        let Some(branch) = self.current_branch()? else { return refuse("HEAD is on no branch; switch to one") };
        if self.head_of(&branch)?.is_none() {
            refuse(&format!("the branch `{branch}` has no commit yet; make one"))
        } else if ["GIT_AUTHOR_IDENT", "GIT_COMMITTER_IDENT"].iter().any(|who| self.git.text(&["var", who]).is_err()) {
            refuse(
                "git has no identity to commit with; set `git config user.name NAME` and `git config user.email ADDRESS`",
            )
        } else if self.head_of(&BranchName(BRANCH_FOLDER.into()))?.is_some() {
            refuse(&format!("a branch named `{BRANCH_FOLDER}` leaves no room for the branches of tasks; rename it"))
        } else if Root::at(&std::env::temp_dir())?.path().starts_with(self.workspace.path()) {
            let variable = if cfg!(windows) { "TMP" } else { "TMPDIR" };
            refuse(&format!("the temporary folder is inside the workspace; point {variable} elsewhere"))
        } else {
            Ok(branch)
        }
    }

    pub fn current_branch(&self) -> Result<Option<BranchName>> {
        let name = text_of(&self.git.query(&["symbolic-ref", "--quiet", "HEAD"], b"")?.unwrap_or_default());
        Ok(name.trim_end().strip_prefix("refs/heads/").map(|name| BranchName(name.to_owned())))
    }

    /// `None` if there is no such branch.
    pub fn head_of(&self, branch: &BranchName) -> Result<Option<ObjectId>> {
        self.git.resolve(&branch.to_ref())
    }

    /// A path from the top as a path from the workspace.
    pub fn workspace_path(&self, path: &str) -> String {
        path::relative(path, &self.prefix)
    }

    /// The user's uncommitted files that no worktree will have.
    pub fn uncommitted_files(&self) -> Result<Vec<String>> {
        let status = ["status", "--porcelain", "-z", "--no-renames", "--untracked-files=normal", "--ignore-submodules"];
        let output = self.git.run(&status, b"")?;
        let paths = fields(&output).filter_map(|line| Some(self.workspace_path(&text_of(line.get(3..)?))));
        Ok(paths.filter(|path| !path.is_empty() && !layout::looks_like_config(path::top(path))).collect())
    }

    /// The command that prints the id of a new commit. It signs if the user's commits are signed, and runs no hook.
    pub fn commit_command(&self, tree: &ObjectId, parent: &ObjectId, message: &Path) -> Result<Command> {
        let setting = self.git.query(&["config", "--bool", "commit.gpgSign"], b"")?;
        let sign = if setting.is_some_and(|value| value.starts_with(b"true")) { "-S" } else { "--no-gpg-sign" };
        let mut command = self.git.command()?;
        command.args(["commit-tree", sign, "-p", parent.as_str(), "-F"]).arg(message).arg(tree.as_str());
        Ok(command)
    }

    /// Keeps other runners from changing worktrees and the checked-out branch.
    pub(super) fn lock(&self) -> Result<Lock> {
        Ok(Lock::for_git(&self.dirs.common)?)
    }
}
