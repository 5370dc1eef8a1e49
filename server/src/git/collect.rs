//! Takes an agent's work out of its worktree, and accounts for every file before the worktree may be deleted.
//!
//! The work is the difference between two scans of the files, before the agent and after it. So its own commits count,
//! whatever it does to the index or to HEAD, and nothing counts that was copied in or set up.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::branches::{BranchWork, LEFT_OUT, create_branch};
use super::command::{Git, Result, fields};
use super::copy::{CopiedBack, copy_folder, files_in};
use super::index::{Difference, GitPath, Mode, Version, changed_tree, differences, text_of, tree_files};
use super::repository::BRANCH_FOLDER;
use super::scanner::{Storage, change_time, with_folders};
use super::tracker::{Baseline, Change, ChangeTracker};
use super::worktree::{NOTES, Staged, Worktree};
use crate::io::{self, Context};
use crate::tasks::log::{BranchName, Changes, FlaggedFile, KeptWork, ObjectId, Trees};
use crate::tasks::{LOG, QUEUE, task_folder};
use crate::text::path;

/// An ignored folder with more files than this is named as a whole.
const FEW_FILES: usize = 5;

/// A worktree for an agent, with what is needed to tell the agent's changes from everything else in it.
pub struct Workbench<'a> {
    pub worktree: Worktree<'a>,
    notes: Notes,
    /// `None` in a worktree that an earlier runner has left.
    tracker: Option<ChangeTracker>,
}

/// Kept beside the worktree, so that the next run can save the work of one that was killed.
#[derive(Deserialize, Serialize)]
struct Notes {
    task_id: String,
    mode: String,
    /// For the commit, unless the agent writes one of its own.
    subject: String,
    git_dir: PathBuf,
    base: ObjectId,
    /// The tree of `base`, with the work that was carried over from an earlier agent.
    start: ObjectId,
    /// The files right after the checkout, and once they were set up.
    checked_out: Trees,
    set_up: Baseline,
    /// The heads of the user's branches.
    heads: Vec<String>,
    /// When the agent started, by the file system's clock.
    started: SystemTime,
    /// The files that its report lists.
    artifacts: Vec<String>,
}

/// What an agent has left. Paths start at the workspace.
#[derive(Default)]
pub struct Collected {
    /// The branch with the work, unless there is none.
    pub kept: Option<KeptWork>,
    pub work: Option<BranchWork>,
    pub changes: Changes,
    /// The files that were newer in the workspace, each with the name under which the agent's version is beside it.
    pub set_aside: Vec<(String, String)>,
    /// The ignored files that the report lists, each with its copy in the task's folder.
    pub moved_artifacts: Vec<(String, String)>,
    /// The submodules that changed, each with the branch in it that has the change, if the user has it checked out.
    pub submodules: BTreeMap<String, Option<BranchName>>,
    /// The files that are only in the worktree, which therefore has to stay.
    pub unsaved: Vec<String>,
    pub mishap: Option<Mishap>,
}

/// Something that an agent did to its worktree which leaves doubt about what its own changes are.
#[derive(Clone, Copy)]
pub enum Mishap {
    DeletedWorktree,
    SwitchedCommits,
}

/// Says for each path from the workspace why the agent may not change it, or `None` if it may.
type Forbidden<'a> = &'a dyn Fn(&[&str]) -> Vec<Option<String>>;

impl<'a> Workbench<'a> {
    /// Records a fresh worktree at `base`, and copies in the configuration with the workspace's paths in `extra`.
    pub fn new(worktree: Worktree<'a>, base: &ObjectId, task_id: &str, mode: &str, extra: &[String]) -> Result<Self> {
        let repository = worktree.repository;
        let staged: Staged = worktree.staged(base)?;
        let own_folder = Vec::from_iter(task_folder(task_id));
        let mut tracker = ChangeTracker::open(repository, &worktree.top, Storage::Converted, &own_folder, None)?;
        let checked_out = tracker.scan()?;
        track(&mut tracker, worktree.copy_config(extra, &staged)?.into_iter().map(String::into_bytes));
        let refs = repository.git.text(&[
            "for-each-ref",
            "--format=%(objectname) %(refname)",
            "refs/heads",
            "refs/remotes",
        ])?;
        let task_branches = format!("refs/heads/{BRANCH_FOLDER}/");
        let heads =
            refs.lines().filter_map(|line| line.split_once(' ')).filter(|(_, name)| !name.starts_with(&task_branches));
        let notes = Notes {
            task_id: task_id.to_owned(),
            mode: mode.to_owned(),
            subject: String::new(),
            git_dir: worktree.dirs.own.clone(),
            base: base.clone(),
            start: staged.tree,
            checked_out,
            set_up: Baseline::default(),
            heads: heads.map(|(commit, _)| commit.to_owned()).collect(),
            started: SystemTime::UNIX_EPOCH,
            artifacts: Vec::new(),
        };
        Ok(Self { worktree, notes, tracker: Some(tracker) })
    }

    /// Records the files once they are set up. From here on, the worktree is not deleted until it is released.
    pub fn start_work(&mut self, subject: &str) -> Result<()> {
        if let Some(tracker) = &mut self.tracker {
            self.notes.set_up = tracker.baseline()?;
        }
        subject.clone_into(&mut self.notes.subject);
        let (original, marker) = (self.worktree.own_file("task"), self.worktree.own_file("started"));
        let record = || {
            if let Some(folder) = task_folder(&self.notes.task_id) {
                copy_folder(&self.worktree.folder().join(folder), &original)?;
            }
            fs::File::create(&marker)?.metadata()?.modified()
        };
        self.notes.started = record().cannot("write", original.display())?;
        self.write_notes()
    }

    fn write_notes(&self) -> Result<()> {
        let (new, file) = (self.worktree.own_file("new-notes"), self.worktree.own_file(NOTES));
        let write = || fs::write(&new, serde_json::to_vec(&self.notes)?).and_then(|()| fs::rename(&new, &file));
        Ok(write().cannot("write", file.display())?)
    }

    /// Reopens a worktree that a killed runner has left. It is handed back if its notes cannot be read.
    pub fn reopen(mut worktree: Worktree<'a>) -> std::result::Result<Self, Worktree<'a>> {
        let bytes = fs::read(worktree.own_file(NOTES)).unwrap_or_default();
        let Ok(notes) = serde_json::from_slice::<Notes>(&bytes) else { return Err(worktree) };
        worktree.dirs.own.clone_from(&notes.git_dir);
        Ok(Self { worktree, notes, tracker: None })
    }

    pub fn task_id(&self) -> &str {
        &self.notes.task_id
    }

    pub fn mode(&self) -> &str {
        &self.notes.mode
    }

    /// Puts the work on a branch, and copies the task's own folder and the ignored files among `artifacts` back.
    pub fn collect(&mut self, artifacts: &[String], forbidden: Forbidden) -> Result<Collected> {
        if !artifacts.is_empty() {
            self.notes.artifacts = artifacts.to_vec();
            self.write_notes()?;
        }
        let repository = self.worktree.repository;
        let base = self.notes.base.clone();
        let head = self.worktree.head()?.filter(|head| *head != base);
        let mut collected = Collected::default();
        if !self.worktree.folder().is_dir() {
            collected.mishap = Some(Mishap::DeletedWorktree);
            collected.changes.branch =
                head.map(|head| create_branch(&repository.git, self.task_id(), &head)).transpose()?.map(|at| at.0);
            // Whatever is left beside the workspace's folder is unaccounted for.
            collected
                .unsaved
                .extend(files_in(&self.worktree.top, |_| true).map(|file| self.shown(file.path())).take(FEW_FILES));
            return Ok(collected);
        }
        let mut tracker = match self.tracker.take() {
            Some(tracker) => tracker,
            None => {
                let own_folder = Vec::from_iter(task_folder(self.task_id()));
                ChangeTracker::open(
                    repository,
                    &self.worktree.top,
                    Storage::Converted,
                    &own_folder,
                    Some(&self.notes.set_up),
                )?
            }
        };
        let mut subject = None;
        let mut committed = Vec::new();
        if let Some(head) = &head {
            match self.own_commits(head)? {
                Some(subjects) => subject = subjects.lines().next().map(str::to_owned),
                None => collected.mishap = Some(Mishap::SwitchedCommits),
            }
            committed = differences(&repository.git, &base, head)?;
            // What the agent has committed counts, even if git ignores it.
            track(&mut tracker, committed.iter().map(|change| change.path.clone()));
        }
        let now = tracker.scan()?;
        let mut changes = tracker.changes(&self.notes.set_up.trees, &now)?;
        // That may have brought to light what `setup` had written, and git had ignored until then.
        changes.retain(|change| !self.was_ignored(change) || self.is_written(&self.worktree.top.join(&change.path)));
        let (own, nested): (Vec<Change>, Vec<Change>) = changes.into_iter().partition(|change| change.part.is_empty());
        self.keep_in_submodules(&tracker, &nested, &mut collected)?;
        let (landing, left_out) = self.sort(&tracker, own, &now, &committed, forbidden, &mut collected)?;
        self.commit(&landing, &left_out, subject, &mut collected)?;
        self.copy_back(&tracker, &mut collected)?;
        Ok(collected)
    }

    /// Whether a new file is at or below a path that git ignored when the agent started.
    fn was_ignored(&self, change: &Change) -> bool {
        let ignored = self.notes.set_up.ignored.get(&change.part).filter(|_| change.is_new_file());
        ignored.is_some_and(|ignored| with_folders(&change.difference.path).any(|at| ignored.contains(&text_of(at))))
    }

    /// Whether `file` has changed since the agent started.
    fn is_written(&self, file: &Path) -> bool {
        file.symlink_metadata().is_ok_and(|found| change_time(&found) >= self.notes.started)
    }

    /// The subjects of the agent's commits up to `head`, latest first. `None` if those commits are not all its own.
    fn own_commits(&self, head: &ObjectId) -> Result<Option<String>> {
        let git = &self.worktree.repository.git;
        let subjects_without = |others: &[String]| {
            let known = others.iter().map(String::as_str).chain(["HEAD", self.notes.base.as_str()]);
            let input: String = known.map(|commit| format!("^{commit}\n")).collect();
            let log = [
                "log",
                "--no-show-signature",
                "--no-merges",
                "--ignore-missing",
                "--format=%s",
                head.as_str(),
                "--stdin",
            ];
            git.run(&log, input.as_bytes()).map(|subjects| text_of(&subjects))
        };
        // A commit that was on one of the user's other branches before is not the agent's.
        let subjects = subjects_without(&[])?;
        let is_own = git.is_ancestor(&self.notes.base, head)? && subjects == subjects_without(&self.notes.heads)?;
        Ok(is_own.then_some(subjects))
    }

    /// Puts the changes to each submodule that the user has checked out on a branch in that submodule.
    fn keep_in_submodules(&self, tracker: &ChangeTracker, changes: &[Change], collected: &mut Collected) -> Result<()> {
        for changes in changes.chunk_by(|a, b| a.part == b.part) {
            let prefix = &changes[0].part;
            let mut branch = None;
            if let Some(part) = tracker.parts.get(prefix).filter(|part| part.scanner.git.folder.is_dir()) {
                let base = self.submodule_commit(tracker, prefix)?;
                let differences: Vec<Difference> = changes.iter().map(|change| change.difference.clone()).collect();
                let tree = changed_tree(&part.scanner.git, Some(&base), &differences)?;
                let commit = part.refs().commit_tree(&tree, &base, &self.notes.subject)?;
                branch = Some(create_branch(&part.refs(), self.task_id(), &commit)?.0);
            }
            collected.submodules.insert(self.worktree.repository.workspace_path(prefix), branch);
        }
        Ok(())
    }

    /// The commit at which the submodule at `prefix` was checked out.
    fn submodule_commit(&self, tracker: &ChangeTracker, prefix: &str) -> Result<ObjectId> {
        let mut commit = self.notes.base.clone();
        let chain: Vec<_> =
            tracker.parts.iter().filter(|(outer, _)| outer.is_empty() || path::is_within(prefix, outer)).collect();
        for pair in chain.windows(2) {
            let inner = path::relative(pair[1].0, pair[0].0);
            commit = pair[0].1.scanner.git.id(&["rev-parse", &format!("{commit}:{inner}")])?;
        }
        Ok(commit)
    }

    /// Splits the changes into those that may land and those that are left out.
    fn sort(
        &self,
        tracker: &ChangeTracker,
        mut changes: Vec<Change>,
        now: &Trees,
        committed: &[Difference],
        forbidden: Forbidden,
        collected: &mut Collected,
    ) -> Result<(Vec<Difference>, Vec<Difference>)> {
        let repository = self.worktree.repository;
        let submodules = self.other_submodules(tracker)?;
        for (submodule, _) in submodules.iter().filter(|(at, commit)| self.is_checkout_of(at, commit.as_ref(), now)) {
            changes.retain(|change| !path::is_within(&change.path, submodule));
        }
        for moved in committed.iter().filter(|change| change.is_submodule()).map(|change| text_of(&change.path)) {
            if submodules.contains_key(&moved) || tracker.parts.contains_key(&moved) {
                collected.submodules.entry(repository.workspace_path(&moved)).or_default();
            }
        }
        let prepared = tracker.changes(&self.notes.checked_out, &self.notes.set_up.trees)?;
        let originals: BTreeMap<&str, &Option<Version>> =
            prepared.iter().map(|at| (&*at.path, &at.difference.old)).collect();
        let paths: Vec<String> = changes.iter().map(|change| repository.workspace_path(&change.path)).collect();
        let forbidden = forbidden(&paths.iter().map(String::as_str).collect::<Vec<_>>());

        let mut landing = Vec::new();
        let mut left_out = Vec::new();
        for ((mut change, path), forbidden) in changes.into_iter().zip(paths).zip(forbidden) {
            let original = originals.get(&*change.path);
            let submodule = submodules.keys().find(|submodule| path::is_within(&change.path, submodule));
            let reason = match (original, submodule, forbidden) {
                // The agent deleted a file that no commit has.
                (Some(None), ..) if change.difference.new.is_none() => continue,
                (_, _, Some(reason)) => {
                    collected.changes.forbidden.push(FlaggedFile { path: path.clone(), reason });
                    Some("the agent may not change it".to_owned())
                }
                (_, Some(submodule), _) => {
                    collected.submodules.entry(repository.workspace_path(submodule)).or_default();
                    Some("it is in a submodule".to_owned())
                }
                (None, ..) => None,
                (Some(Some(original)), ..) if let Some(merged) = self.merge(original, &change.difference)? => {
                    change.difference.new = Some(merged);
                    None
                }
                _ => Some("it was copied in or written by `setup` before the agent changed it".to_owned()),
            };
            if let Some(reason) = reason {
                collected.changes.left_out.push(FlaggedFile { path, reason });
                left_out.push(change.difference);
                continue;
            }
            landing.push(change.difference);
        }
        Ok((landing, left_out))
    }

    /// The submodules that the user has not checked out, each with its commit, and those that the agent has added.
    fn other_submodules(&self, tracker: &ChangeTracker) -> Result<BTreeMap<String, Option<ObjectId>>> {
        let git = &self.worktree.repository.git;
        let list = self.worktree.top.join(".gitmodules").to_string_lossy().into_owned();
        let paths = git.query(&["config", "-z", "--file", &list, "--get-regexp", r"^submodule\..*\.path$"], b"");
        let paths = paths.ok().flatten().unwrap_or_default();
        let declared = fields(&paths).filter_map(|entry| Some(path::normalize(text_of(entry).split_once('\n')?.1)));
        let mut submodules: BTreeMap<String, Option<ObjectId>> = declared.map(|path| (path, None)).collect();
        let in_commit = tree_files(git, &self.notes.base)?.into_iter().filter(|(_, file)| file.mode == Mode::Submodule);
        submodules.extend(in_commit.map(|(path, file)| (text_of(&path), Some(file.id))));
        submodules.retain(|path, _| !path.is_empty() && !tracker.parts.contains_key(path));
        Ok(submodules)
    }

    /// Whether the folder `submodule` holds exactly `commit`, as after `git submodule update --init`.
    fn is_checkout_of(&self, submodule: &str, commit: Option<&ObjectId>, now: &Trees) -> bool {
        let compare = || {
            let expected =
                Git::at(&self.worktree.top.join(submodule)).resolve(&format!("{}^{{tree}}", commit?)).ok()??;
            Some(self.worktree.repository.git.resolve(&format!("{}:{submodule}", now.get("")?)).ok()?? == expected)
        };
        compare() == Some(true)
    }

    /// `original` with the agent's change alone, if that can be told apart from what had changed in the file before.
    fn merge(&self, original: &Version, change: &Difference) -> Result<Option<Version>> {
        let git = &self.worktree.repository.git;
        let (Some(old), Some(new)) = (&change.old, &change.new) else { return Ok(None) };
        let mut files = Vec::new();
        for (name, version) in [("ours", original), ("base", old), ("theirs", new)] {
            let file = self.worktree.own_file(name);
            fs::write(&file, git.run(&["cat-file", "blob", version.id.as_str()], b"")?)
                .cannot("write", file.display())?;
            files.push(file.to_string_lossy().into_owned());
        }
        if git.text(&["merge-file", "--quiet", &files[0], &files[1], &files[2]]).is_err() {
            return Ok(None);
        }
        Ok(Some(Version { mode: new.mode, id: git.id(&["hash-object", "-w", "--no-filters", &files[0]])? }))
    }

    fn commit(
        &self,
        landing: &[Difference],
        left_out: &[Difference],
        subject: Option<String>,
        collected: &mut Collected,
    ) -> Result<()> {
        let git = &self.worktree.repository.git;
        let Notes { base, start, .. } = &self.notes;
        let tree = if landing.is_empty() { start.clone() } else { changed_tree(git, Some(start), landing)? };
        let mut commit = base.clone();
        if tree != git.id(&["rev-parse", &format!("{base}^{{tree}}")])? {
            commit = git.commit_tree(&tree, base, subject.as_ref().unwrap_or(&self.notes.subject))?;
        }
        let mut head = commit.clone();
        if !left_out.is_empty() {
            head = git.commit_tree(&changed_tree(git, Some(&tree), left_out)?, &commit, LEFT_OUT)?;
        }
        if head == *base {
            return Ok(());
        }
        let (branch, head) = create_branch(git, self.task_id(), &head)?;
        if left_out.is_empty() {
            commit = head.clone();
        }
        collected.changes.branch = Some(branch.clone());
        collected.kept = Some(KeptWork {
            branch: branch.clone(),
            base: base.clone(),
            commit: commit.clone(),
            head: head.clone(),
            has_own_subject: subject.is_some(),
        });
        let commit = Some(commit).filter(|commit| commit != base);
        let is_only_agents_work = left_out.is_empty();
        collected.work = Some(BranchWork { branch, head, base: base.clone(), commit, subject, is_only_agents_work });
        Ok(())
    }

    /// Accounts for the files that are in no commit: the task's folder, what git ignores, and what it cannot store.
    fn copy_back(&self, tracker: &ChangeTracker, collected: &mut Collected) -> Result<()> {
        let workspace = &self.worktree.repository.workspace;
        let folder = self.worktree.folder();
        let root = io::Root::at(&folder)?;
        let own_folder = task_folder(self.task_id());
        let mut copied = CopiedBack::default();
        if let Some(own) =
            own_folder.as_deref().filter(|own| is_plain_path(&folder.join(own)) && folder.join(own).is_dir())
        {
            copied.add(&self.worktree.own_file("task"), &folder.join(own), workspace, own);
        }

        let mut ignored = Vec::new();
        let mut new_ignored = Vec::new();
        for (prefix, part) in tracker.parts.iter().filter(|(_, part)| part.scanner.git.folder.is_dir()) {
            let scanner = &part.scanner;
            collected.unsaved.extend(scanner.unrecorded()?.iter().map(|path| self.shown(&scanner.on_disk(path))));
            let present: Vec<&GitPath> =
                scanner.ignored.iter().filter(|at| is_plain_path(&scanner.on_disk(at))).collect();
            let still_ignored = scanner.ignored_among(&present)?;
            for path in present {
                let on_disk = scanner.on_disk(path);
                if !still_ignored.contains(path)
                    && files_in(&on_disk, |_| true).any(|file| self.is_written(file.path()))
                {
                    collected.unsaved.push(self.shown(&on_disk));
                } else if !self.notes.set_up.ignored.get(prefix).is_some_and(|earlier| earlier.contains(&text_of(path)))
                {
                    new_ignored.push(on_disk.clone());
                }
                ignored.push(on_disk);
            }
        }

        let mut rescued = BTreeSet::new();
        for listed in self.notes.artifacts.iter().map(|path| root.join(path)).filter(|at| is_plain_path(at)) {
            if ignored.iter().any(|entry| listed.starts_with(entry)) {
                rescued.insert(listed);
            } else {
                rescued.extend(new_ignored.iter().filter(|entry| entry.starts_with(&listed)).cloned());
            }
        }
        for source in &rescued {
            let path = self.shown(source);
            let Some(own) = &own_folder else {
                collected.unsaved.push(path);
                continue;
            };
            let copy = path::join(own, path.trim_start_matches("../"));
            copied.add(&self.worktree.own_file("nothing"), source, workspace, &copy);
            collected.moved_artifacts.push((path, copy));
        }
        for entry in new_ignored {
            let lost = files_in(&entry, |file| !rescued.contains(file.path())).take(FEW_FILES + 1);
            let files: Vec<String> = lost.map(|file| self.shown(file.path())).collect();
            collected.changes.ignored.extend(if files.len() > FEW_FILES {
                vec![self.shown(&entry) + "/"]
            } else {
                files
            });
        }
        collected
            .changes
            .ignored
            .extend([QUEUE, LOG].into_iter().filter(|own| folder.join(own).exists()).map(String::from));
        collected.changes.files = copied.changed;
        collected.set_aside = copied.set_aside;
        collected.unsaved.extend(copied.failed);
        Ok(())
    }

    /// A path in the worktree as a path from the workspace.
    fn shown(&self, file: &Path) -> String {
        let from_top = file.strip_prefix(&self.worktree.top).unwrap_or(file).to_string_lossy();
        self.worktree.repository.workspace_path(&from_top.replace(std::path::MAIN_SEPARATOR, "/"))
    }
}

fn track(tracker: &mut ChangeTracker, files: impl Iterator<Item = GitPath>) {
    if let Some(part) = tracker.parts.get_mut("") {
        files.for_each(|file| part.scanner.track(file));
    }
}

/// Whether something is at `path`, with no link on the way there. A link could lead to any file of the user's.
fn is_plain_path(path: &Path) -> bool {
    let is_real = |folder: &Path| dunce::canonicalize(folder).is_ok_and(|real| real == folder);
    path.symlink_metadata().is_ok() && path.parent().is_some_and(is_real)
}
