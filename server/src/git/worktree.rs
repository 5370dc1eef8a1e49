//! A checkout of the repository outside the workspace, which goes when it is dropped.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use super::command::Git;
use super::index::{changed_tree, differences};
use super::repository::Repository;
use super::{furnish, submodules};
use crate::io::scratch::{self, PrivateDir};
use crate::io::{Context, Result, Root};

pub struct Worktree<'a> {
    pub(super) repository: &'a Repository,
    /// Holds the checkout, and this program's notes on it.
    private: PrivateDir,
    pub(super) top: PathBuf,
}

impl<'a> Worktree<'a> {
    const PURPOSE: &'static str = "work";

    /// Checks out `commit`, on no branch.
    pub fn add(repository: &'a Repository, commit: &str) -> Result<Self> {
        let private = PrivateDir::new(&repository.workspace, Self::PURPOSE)?;
        // Some tools name things after the folder that they run in.
        let top = private.path().join(repository.git.folder.path().file_name().unwrap_or("repository".as_ref()));
        let worktree = Self { repository, private, top };
        // git stumbles over a worktree that another git is just adding or removing. The slow part needs no lock.
        repository.git.alone(&[
            "worktree",
            "add",
            "--quiet",
            "--detach",
            "--no-checkout",
            &worktree.top.to_string_lossy(),
            commit,
        ])?;

        worktree.git()?.text(&["reset", "--quiet", "--hard", "--no-recurse-submodules"])?;
        Ok(worktree)
    }

    /// Those that killed runners of this workspace have left. Only its runner may ask.
    pub fn left_over(repository: &'a Repository) -> Result<Vec<Self>> {
        let adopt = |top: PathBuf| {
            Some(Self {
                repository,
                private: PrivateDir::adopt(&repository.workspace, Self::PURPOSE, top.parent()?)?,
                top,
            })
        };
        let found: Vec<Self> = repository.worktree_folders()?.into_iter().filter_map(adopt).collect();
        if found.is_empty() {
            scratch::sweep(&repository.workspace, &[Self::PURPOSE]);
        }
        Ok(found)
    }

    /// Leaves it on the disk for the next run, because its work could not be put anywhere else. Returns its folder.
    pub fn abandon(self) -> PathBuf {
        std::mem::ManuallyDrop::new(self).top.clone()
    }

    pub(super) fn git(&self) -> Result<Git> {
        Ok(Git::at(&Root::at(&self.top)?))
    }

    /// A place for a file of this program's, beside the checkout.
    pub(super) fn beside(&self, name: &str) -> PathBuf {
        self.private.path().join(format!(".roo-ls-{name}"))
    }

    /// The workspace's counterpart.
    pub fn folder(&self) -> PathBuf {
        self.top.join(&self.repository.prefix).components().collect()
    }

    /// Makes the changes of `commit` in the files and the index. Returns the files that conflict.
    pub fn pick(&self, commit: &str) -> Result<Vec<String>> {
        let git = self.git()?;
        let Err(error) = git.text(&["-c", "rerere.enabled=false", "cherry-pick", "--no-commit", commit]) else {
            return Ok(Vec::new());
        };
        let unmerged = git.names(&["ls-files", "--unmerged", "-z"])?;
        let mut conflicts: Vec<String> =
            unmerged.iter().filter_map(|line| Some(self.repository.shown(line.split_once('\t')?.1))).collect();
        conflicts.dedup();
        if conflicts.is_empty() { Err(error) } else { Ok(conflicts) }
    }

    /// Adds what a checkout lacks: the submodules, and the workspace's Roo configuration with the files `more`. What
    /// was picked stays as it is.
    pub fn furnish(&self, more: &[String]) -> Result<Furnished> {
        let git = self.git()?;
        let tree = git.text(&["write-tree"])?;
        let picked: Vec<String> = differences(&git, "HEAD", &tree)?.into_iter().map(|found| found.path).collect();
        submodules::check_out(&self.repository.git, &git)?;
        fs::create_dir_all(self.folder()).cannot("create", self.folder().display())?;
        let copied = furnish::copy(&self.repository.git.folder, &git.folder, &self.repository.prefix, more, &picked)?;
        Ok(Furnished { tree, picked, copied })
    }

    /// Writes a file below [`Self::folder`].
    pub fn write(&self, path: &str, bytes: &[u8]) -> Result<()> {
        Root::at(&self.folder())?.write_beside(path, bytes)?.commit()
    }

    /// The command that commits what was picked, and nothing that `setup` has staged, with the user's hooks.
    pub fn commit_command(&self, furnished: &Furnished, message: &str) -> Result<Command> {
        let (git, file) = (self.git()?, self.beside("message"));
        git.text(&["read-tree", "--reset", &furnished.tree])?;
        fs::write(&file, message).cannot("write", file.display())?;
        let mut command = git.with_hooks()?;
        command.args(["commit", "--quiet", "--cleanup=whitespace", "--file"]).arg(file);
        Ok(command)
    }

    /// The commit that was just made. A hook may have tidied the picked files; any others that it added are taken out.
    pub fn committed(&self, furnished: &Furnished) -> Result<String> {
        let git = self.git()?;
        let mut strays = differences(&git, "HEAD", &furnished.tree)?;
        strays.retain(|found| !furnished.picked.contains(&found.path));
        if !strays.is_empty() {
            let tree = changed_tree(&git, &self.beside("draft"), &git.text(&["rev-parse", "HEAD^{tree}"])?, &strays)?;
            git.text(&["read-tree", "--reset", &tree])?;
            git.text(&["commit", "--quiet", "--amend", "--no-edit", "--cleanup=whitespace"])?;
        }
        git.text(&["rev-parse", "HEAD"])
    }
}

/// What a worktree held when it was furnished. Paths start at its top.
pub struct Furnished {
    /// The commit's tree with what was picked, and the files in which that differs.
    pub(super) tree: String,
    pub picked: Vec<String>,
    /// The files and folders that were copied in.
    pub(super) copied: Vec<String>,
}

impl Drop for Worktree<'_> {
    /// What fails here is done by the next run.
    fn drop(&mut self) {
        // Without the notes, a worktree that is half removed cannot pass for work.
        let _ = fs::remove_file(self.beside("notes"));
        scratch::remove(&self.top);
        let _ = self.repository.git.alone(&["worktree", "remove", "--force", "--force", &self.top.to_string_lossy()]);
    }
}
