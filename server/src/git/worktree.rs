//! A checkout of the repository in the temporary folder.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::command::{Error, Git, GitDirs, Result, fields};
use super::copy::copy_config;
use super::index::{GitPath, Mode, changed_tree, differences, index_files, text_of};
use super::repository::Repository;
use crate::io::scratch::{self, PrivateDir};
use crate::io::{self, Context, Root};
use crate::tasks::log::ObjectId;

/// The name of the temporary folders that hold worktrees.
const PURPOSE: &str = "work";
/// While one of these files is beside a worktree, it may hold work that is nowhere else, and nothing deletes it. The
/// first is there from the start of an agent until its work is saved. The second marks work that could not be saved.
pub(super) const NOTES: &str = "notes";
const KEPT: &str = "kept";

/// Dropping it deletes it, unless it may hold work.
pub struct Worktree<'a> {
    pub(super) repository: &'a Repository,
    /// Holds the checkout, and roo-ls's own files about it.
    private: Option<PrivateDir>,
    pub top: PathBuf,
    /// As they were when the worktree was made.
    pub dirs: GitDirs,
}

/// What is staged in a worktree before anything else runs in it.
pub struct Staged {
    pub tree: ObjectId,
    /// The files in which that tree differs from the worktree's commit.
    pub(super) files: Vec<GitPath>,
}

impl Staged {
    pub fn is_empty(&self) -> bool {
        self.files.is_empty()
    }
}

impl<'a> Worktree<'a> {
    /// Checks out `commit` on no branch, with the submodules that the user has checked out.
    pub fn add(repository: &'a Repository, commit: &ObjectId) -> Result<Self> {
        let mut worktree = Self::in_folder(repository, PrivateDir::new(&repository.workspace, PURPOSE)?);
        // git stumbles over a worktree that another git is just adding or removing. The slow part needs no lock.
        let add = [
            "worktree",
            "add",
            "--quiet",
            "--detach",
            "--no-checkout",
            &worktree.top.to_string_lossy(),
            commit.as_str(),
        ];
        Git::at(repository.top.path()).run_locked(&repository.lock()?, &add)?;
        let git = worktree.own_git();
        worktree.dirs = git.discover()?.1;
        git.text(&["reset", "--quiet", "--hard", "--no-recurse-submodules"])?;
        clone_submodules(repository.top.path(), &git)?;
        fs::create_dir_all(worktree.folder()).cannot("create", worktree.folder().display())?;
        Ok(worktree)
    }

    fn in_folder(repository: &'a Repository, private: PrivateDir) -> Self {
        // Some tools name things after the folder that they run in.
        let top = private.path().join(repository.top.path().file_name().unwrap_or("repository".as_ref()));
        Self { repository, private: Some(private), top, dirs: repository.dirs.clone() }
    }

    /// The worktrees that earlier runners of this workspace have left. Only its runner may ask.
    pub fn left_over(repository: &'a Repository) -> Result<Vec<Self>> {
        let listing = repository.git.run_locked(&repository.lock()?, &["worktree", "list", "--porcelain"])?;
        let registered = listing.lines().filter_map(|line| Path::new(line.strip_prefix("worktree ")?).parent());
        let folders: BTreeSet<PathBuf> = registered.map(PathBuf::from).chain(scratch::temporary_entries()).collect();
        let own = folders.iter().filter_map(|folder| PrivateDir::adopt(&repository.workspace, PURPOSE, folder));
        Ok(own.map(|private| Self::in_folder(repository, private)).collect())
    }

    /// Whether an agent has started in it, and its work is neither saved nor named to the user.
    pub fn has_unsaved_work(&self) -> bool {
        self.own_file(NOTES).exists()
    }

    /// Lets the worktree be deleted, now that all of its work is elsewhere.
    pub fn release(self) {
        let _ = fs::remove_file(self.own_file(NOTES));
    }

    /// Leaves the worktree for the user to remove.
    pub fn keep(self) {
        let _ = fs::rename(self.own_file(NOTES), self.own_file(KEPT));
    }

    /// A git that obeys the worktree's own `.git`. It is run directly only before any of the project's code has run.
    fn own_git(&self) -> Git {
        Git::at(&self.top).with_settings(if cfg!(unix) { &["core.symlinks=true"] } else { &[] })
    }

    /// A place beside the checkout for a file of roo-ls's own.
    pub fn own_file(&self, name: &str) -> PathBuf {
        self.top.with_file_name(format!(".roo-ls-{name}"))
    }

    /// The workspace's counterpart.
    pub fn folder(&self) -> PathBuf {
        self.top.join(&self.repository.prefix).components().collect()
    }

    /// Makes the changes of `commit` in the files and the index of a fresh worktree. Returns the files that conflict.
    pub fn cherry_pick(&self, commit: &ObjectId) -> Result<Vec<String>> {
        let git = self.own_git().with_settings(&["rerere.enabled=false"]);
        let Err(error) = git.text(&["cherry-pick", "--no-commit", commit.as_str()]) else { return Ok(Vec::new()) };
        let unmerged = git.run(&["diff-files", "--name-only", "--diff-filter=U", "-z"], b"")?;
        let conflicts: BTreeSet<String> =
            fields(&unmerged).map(|at| self.repository.workspace_path(&text_of(at))).collect();
        if conflicts.is_empty() { Err(error) } else { Ok(conflicts.into_iter().collect()) }
    }

    /// What a fresh worktree at `commit` has staged.
    pub fn staged(&self, commit: &ObjectId) -> Result<Staged> {
        let tree = self.own_git().id(&["write-tree"])?;
        let files = differences(&self.repository.git, commit, &tree)?.into_iter().map(|change| change.path).collect();
        Ok(Staged { tree, files })
    }

    /// Copies in the workspace's current Roo configuration, its paths in `extra`, and git hooks that live among the
    /// project's files. What is staged stays as it is. Returns the copied files, from the top.
    pub fn copy_config(&self, extra: &[String], staged: &Staged) -> Result<Vec<String>> {
        let repository = self.repository;
        let mut extra: Vec<String> =
            extra.iter().map(|path| crate::text::path::join(&repository.prefix, path)).collect();
        let hooks = repository.hook_sources();
        let is_in_checkout = hooks.parent().is_some_and(|parent| parent.starts_with(repository.top.path()));
        if is_in_checkout && !hooks.starts_with(&repository.dirs.common) {
            extra.push(repository.top.key(hooks));
        }
        let spared: Vec<String> = staged.files.iter().map(|path| text_of(path)).collect();
        Ok(copy_config(&repository.top, &Root::at(&self.top)?, &repository.prefix, &extra, &spared)?)
    }

    /// Writes a file below [`Self::folder`].
    pub fn write(&self, path: &str, bytes: &[u8]) -> Result<()> {
        Ok(Root::at(&self.folder())?.write_beside(path, bytes)?.commit()?)
    }

    /// The commit that is checked out, unless the worktree's git directory is gone.
    pub(super) fn head(&self) -> Result<Option<ObjectId>> {
        let name = self.dirs.own.file_name().unwrap_or_default().to_string_lossy();
        self.repository.git.resolve(&format!("worktrees/{name}/HEAD"))
    }

    /// The commands that commit what was staged, and nothing that `setup` has added, with the user's hooks and without
    /// signing. The caller runs them in the sandbox.
    pub fn commands_with_hooks(&self, staged: &Staged, message: &Path) -> Result<[Command; 2]> {
        let mut reset = self.own_git().command()?;
        reset.args(["read-tree", "--reset", staged.tree.as_str()]);
        let mut commit = self.own_git().command()?;
        commit.args(["commit", "--quiet", "--no-gpg-sign", "--cleanup=whitespace", "--file"]).arg(message);
        Ok([reset, commit])
    }

    /// The tree and the message that those commands have committed. A hook may have tidied the staged files; any others
    /// that it added are left out.
    pub fn result_of_hooks(&self, staged: &Staged) -> Result<(ObjectId, String)> {
        let git = &self.repository.git;
        let head = self.head()?.ok_or_else(|| Error::Failed("a hook deleted the worktree".into()))?;
        let mut tidied = differences(git, &staged.tree, &head)?;
        tidied.retain(|change| staged.files.contains(&change.path));
        let message = git.text(&["log", "-1", "--no-show-signature", "--format=%B", head.as_str()])?;
        Ok((changed_tree(git, Some(&staged.tree), &tidied)?, message))
    }

    /// Puts a fresh worktree on `commit`, which has the tree that is staged.
    pub fn set_head(&self, commit: &ObjectId) -> Result<()> {
        self.own_git().text(&["update-ref", "--no-deref", "HEAD", commit.as_str()]).map(drop)
    }

    /// Writes a commit message beside the checkout.
    pub fn write_message(&self, message: &str) -> Result<PathBuf> {
        let file = self.own_file("message");
        fs::write(&file, format!("{}\n", message.trim_end())).cannot("write", file.display())?;
        Ok(file)
    }
}

impl Drop for Worktree<'_> {
    /// What fails here is done by the next run.
    fn drop(&mut self) {
        if self.has_unsaved_work() || (self.own_file(KEPT).exists() && self.top.exists()) {
            std::mem::forget(self.private.take());
            return;
        }
        scratch::remove(&self.top);
        if let Ok(lock) = self.repository.lock() {
            let remove = ["worktree", "remove", "--force", "--force", &self.top.to_string_lossy()];
            let _ = self.repository.git.run_locked(&lock, &remove);
        }
    }
}

/// Gives the fresh checkout of `to` each submodule that is checked out in `from`, as a clone of that copy.
fn clone_submodules(from: &Path, to: &Git) -> Result<()> {
    if !to.folder.join(".gitmodules").exists() {
        return Ok(());
    }
    for (path, version) in index_files(to)? {
        let Some(version) = version.filter(|version| version.mode == Mode::Submodule) else { continue };
        let path = text_of(&path);
        let (source, clone) = (from.join(&path), Git::at(&to.folder.join(&path)));
        if source.is_symlink() || !source.join(crate::text::path::GIT).exists() {
            continue;
        }
        let folders = [&source, &clone.folder].map(|folder| folder.to_string_lossy());
        to.text(&["clone", "--quiet", "--shared", "--no-checkout", "--", &folders[0], &folders[1]])?;
        clone.text(&["checkout", "--quiet", "--detach", version.id.as_str()]).map_err(|error| {
            io::Error::Refused(format!(
                "cannot check out the submodule {path}: {error}; run `git submodule update --recursive`"
            ))
        })?;
        clone_submodules(&source, &clone)?;
    }
    Ok(())
}
