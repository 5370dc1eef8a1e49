//! Moves the user's branch, index and files on to a new commit: all three, or none of them.
//!
//! `git merge --ff-only` does the work. It writes the files, then the index, then the branch, and leaves what it has
//! written if a later step fails. So the old files are linked into a backup folder first, and put back after a failure.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::command::{Error, Result, fields, nul_terminated, parse_id};
use super::copy::{copy_file, is_same_file};
use super::index::{Difference, GitPath, checked_out_bytes, differences, on_disk, text_of};
use super::index::{update_index, with_empty_index};
use super::repository::Repository;
use super::scanner::with_folders;
use crate::io::{Context, scratch};
use crate::tasks::log::{BranchName, ObjectId};
use crate::text::safe;

/// The flags overrule whatever the user's settings would add.
const MERGE: [&str; 7] = [
    "merge",
    "--ff-only",
    "--quiet",
    "--no-autostash",
    "--no-squash",
    "--no-overwrite-ignore",
    "--no-verify-signatures",
];
/// An editor's git holds the index now and then.
const INDEX_PATIENCE: Duration = Duration::from_secs(5);
const MAX_TRIES: usize = 3;

pub enum Advance {
    Done,
    /// The branch has another head by now.
    HeadMoved,
    /// The workspace is no longer on the branch.
    Switched,
    /// The user has uncommitted changes in these files.
    InTheWay(Vec<String>),
    Failed(Error),
}

impl Repository {
    /// The last line of the commit with which a task lands.
    pub fn trailer(task_id: &str) -> String {
        format!("Roo-Task: {}", safe::escaped(task_id))
    }

    /// The commit of the task that has come onto `branch` since `base`, if there is one.
    pub fn find_landed(&self, task_id: &str, branch: &BranchName, base: &ObjectId) -> Result<Option<ObjectId>> {
        let Some(head) = self.head_of(branch)? else { return Ok(None) };
        let trailer = Self::trailer(task_id);
        let (grep, range) = (format!("--grep={trailer}"), format!("{base}..{head}"));
        let log = ["log", "-z", "--no-show-signature", "--format=%H%n%B", "--fixed-strings", &grep, &range];
        let output = self.git.run(&log, b"")?;
        let found = fields(&output).map(text_of).find(|commit| commit.lines().any(|line| line == trailer.trim_end()));
        found.map(|commit| parse_id(commit.lines().next().unwrap_or_default().as_bytes())).transpose()
    }

    /// Moves `branch` from `head` on to its child `commit`.
    pub fn advance(&self, branch: &BranchName, head: &ObjectId, commit: &ObjectId) -> Result<Advance> {
        let lock = self.lock()?;
        let changes = differences(&self.git, head, commit)?;
        let mut failure = None;
        for tries in 0.. {
            if self.current_branch()?.as_ref() != Some(branch) {
                return Ok(Advance::Switched);
            }
            match self.head_of(branch)? {
                Some(now) if now == *commit => return Ok(Advance::Done),
                Some(now) if now == *head => {}
                _ => return Ok(Advance::HeadMoved),
            }
            let in_the_way = self.in_the_way(head, &changes)?;
            if !in_the_way.is_empty() {
                return Ok(Advance::InTheWay(
                    in_the_way.iter().map(|path| self.workspace_path(&text_of(path))).collect(),
                ));
            }
            if tries == MAX_TRIES {
                break;
            }
            self.back_up(head, commit, &changes)?;
            self.wait_for_index();
            match self.git.run_locked(&lock, &[&MERGE[..], &[commit.as_str()]].concat()) {
                Ok(_) => {
                    scratch::remove(&self.backup_folder());
                    return Ok(Advance::Done);
                }
                Err(error) => failure = Some(error),
            }
            self.roll_back()?;
        }
        Ok(failure.map_or(Advance::HeadMoved, Advance::Failed))
    }

    /// Waits for a landing that has outlived its runner, and takes it back if it failed.
    pub fn finish_interrupted_landing(&self) -> Result<()> {
        if self.backup_folder().exists() {
            let _lock = self.lock()?;
            self.roll_back()?;
        }
        Ok(())
    }

    /// The paths of `changes` at which the index or the disk differs from `head`, whatever git is set to overlook.
    fn in_the_way(&self, head: &ObjectId, changes: &[Difference]) -> Result<BTreeSet<GitPath>> {
        let staged = self.git.run(&["diff-index", "--cached", "--name-only", "-z", head.as_str()], b"")?;
        let mut dirty: BTreeSet<GitPath> = fields(&staged).map(GitPath::from).collect();
        let old_files = changes.iter().filter(|change| change.old.is_some() && !change.is_submodule());
        let (present, missing): (Vec<Difference>, Vec<Difference>) = old_files
            .map(|change| change.clone().reversed())
            .partition(|old| self.file(&old.path).symlink_metadata().is_ok());
        if !present.is_empty() {
            let modified = with_empty_index(&self.git, |git| {
                update_index(git, &present)?;
                git.run(&["ls-files", "--modified", "-z"], b"")
            })?;
            dirty.extend(fields(&modified).map(GitPath::from));
        }
        if !missing.is_empty() {
            // git would bring back a file that the user has deleted. One outside a sparse checkout is not listed here.
            dirty.extend(fields(&self.git.run(&["ls-files", "--deleted", "-z"], b"")?).map(GitPath::from));
        }
        let is_taken = |path: &[u8]| self.file(path).symlink_metadata().is_ok_and(|found| !found.is_dir());
        let blocked = changes.iter().filter(|at| dirty.contains(&at.path) || (at.old.is_none() && is_taken(&at.path)));
        Ok(blocked.map(|change| change.path.clone()).collect())
    }

    /// git replaces a file by deleting it and writing a new one, so a hard link keeps the old content at no cost.
    fn back_up(&self, head: &ObjectId, commit: &ObjectId, changes: &[Difference]) -> Result<()> {
        let folder = self.backup_folder();
        let write = || {
            fs::create_dir_all(&folder)?;
            for (number, change) in changes.iter().enumerate() {
                let (file, backup) = (self.file(&change.path), folder.join(number.to_string()));
                if file.symlink_metadata().is_ok_and(|found| !found.is_dir()) {
                    fs::hard_link(&file, &backup).or_else(|_| copy_file(&file, &backup))?;
                }
            }
            fs::write(folder.join("commits"), format!("{head} {commit}"))
        };
        Ok(write().inspect_err(|_| scratch::remove(&folder)).cannot("write to", folder.display())?)
    }

    /// Takes back what a failed merge has written. Whatever the user has written or committed meanwhile stays.
    fn roll_back(&self) -> Result<()> {
        let folder = self.backup_folder();
        let commits = fs::read_to_string(folder.join("commits")).unwrap_or_default();
        if let Some((Ok(head), Ok(commit))) =
            commits.split_once(' ').map(|(a, b)| (parse_id(a.as_bytes()), parse_id(b.as_bytes())))
        {
            let now = self.git.id(&["rev-parse", "HEAD"])?;
            let committed: BTreeSet<GitPath> =
                differences(&self.git, &head, &now)?.into_iter().map(|at| at.path).collect();
            let mut changes: Vec<(usize, Difference)> =
                differences(&self.git, &head, &commit)?.into_iter().enumerate().collect();
            changes.retain(|(_, change)| !committed.contains(&change.path));
            // New files go first, since one may stand where a folder of old ones belongs.
            changes.sort_by_key(|(_, change)| change.old.is_some());
            for (number, change) in &changes {
                self.restore_file(change, folder.join(number.to_string()))?;
            }
            self.unstage(&commit, &changes)?;
        }
        scratch::remove(&folder);
        Ok(())
    }

    fn restore_file(&self, change: &Difference, backup: PathBuf) -> Result<()> {
        let file = self.file(&change.path);
        let has_backup = backup.symlink_metadata().is_ok();
        if is_same_file(&file, &backup) || file.symlink_metadata().is_ok_and(|found| found.is_dir()) {
            return Ok(());
        }
        let link_target = fs::read_link(&file).map(|target| target.into_os_string().into_encoded_bytes());
        if let Ok(content) = link_target.or_else(|_| fs::read(&file)) {
            // A file that is not git's new one, whole or cut short, was written by the user.
            let Some(new) = &change.new else { return Ok(()) };
            if !checked_out_bytes(&self.git, &change.path, new)?.starts_with(&content) {
                return Ok(());
            }
        }
        let restore = || {
            let _ = fs::remove_file(&file);
            if !has_backup {
                let folders: Vec<&[u8]> = with_folders(&change.path).collect();
                let _ = folders.iter().rev().skip(1).try_for_each(|folder| fs::remove_dir(self.file(folder)));
                return Ok(());
            }
            file.parent().map_or(Ok(()), fs::create_dir_all)?;
            fs::rename(&backup, &file).or_else(|_| copy_file(&backup, &file))
        };
        Ok(restore().cannot("restore", format_args!("{} from {}", file.display(), backup.display()))?)
    }

    /// Resets those paths of `changes` in the index that have the version of `commit`.
    fn unstage(&self, commit: &ObjectId, changes: &[(usize, Difference)]) -> Result<()> {
        let output = self.git.run(&["diff-index", "--cached", "--name-only", "-z", commit.as_str()], b"")?;
        let others: BTreeSet<&[u8]> = fields(&output).collect();
        let paths =
            nul_terminated(changes.iter().map(|(_, change)| &change.path).filter(|path| !others.contains(&path[..])));
        if !paths.is_empty() {
            self.wait_for_index();
            let reset = ["--literal-pathspecs", "reset", "--quiet", "--pathspec-from-file=-", "--pathspec-file-nul"];
            self.git.run(&reset, &paths)?;
        }
        Ok(())
    }

    fn wait_for_index(&self) {
        let started = Instant::now();
        while self.dirs.own.join("index.lock").exists() && started.elapsed() < INDEX_PATIENCE {
            std::thread::sleep(Duration::from_millis(50));
        }
    }

    fn backup_folder(&self) -> PathBuf {
        self.dirs.own.join("roo-ls-landing")
    }

    fn file(&self, path: &[u8]) -> PathBuf {
        on_disk(self.top.path(), path)
    }
}
