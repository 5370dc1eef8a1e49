//! The user's branch, and the way from a task's work to a verified commit on top of it.
//!
//! The commit is verified in a fresh worktree, so nothing helps `verify` that does not land with it.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard};

use crate::git::{Advance, Repository, Staged, Worktree};
use crate::io::{self, Context, Root, lock};
use crate::runner::checkout::Landing;
use crate::runner::job::{Check, Job};
use crate::runner::outcome::Stop;
use crate::runner::place::{Place, Use};
use crate::runner::process;
use crate::runner::session::{Session, limit};
use crate::snapshot::layout::Base;
use crate::tasks::log::{BranchName, ObjectId};
use crate::tasks::task_folder;
use crate::text::{path, words};

pub struct Trunk<'a> {
    pub repository: &'a Repository,
    pub branch: BranchName,
    /// Held from the start of a verification to the end of its landing.
    landing: Mutex<()>,
    /// Whether a failed `verify` has been tried in an untouched worktree.
    has_tried_untouched: AtomicBool,
}

/// A verified commit that is ready to land. No other task lands while this exists.
pub struct Candidate<'a> {
    pub head: ObjectId,
    /// `None` if the branch has all of the work already.
    pub commit: Option<ObjectId>,
    _turn: MutexGuard<'a, ()>,
}

impl<'a> Trunk<'a> {
    pub fn open(session: &'a Session) -> io::Result<Self> {
        let refuse = |reason: &dyn std::fmt::Display| io::Error::Refused(format!("cannot work in worktrees: {reason}"));
        let no_repository = "git does not track the workspace, and they need a git branch with a commit";
        let repository = session.repository.as_ref().ok_or_else(|| refuse(&no_repository))?;
        let branch = repository.branch_to_land_on().map_err(|error| refuse(&error))?;
        Ok(Self { repository, branch, landing: Mutex::default(), has_tried_untouched: AtomicBool::new(false) })
    }

    /// The commit to build on, while the workspace is on the branch.
    pub fn head(&self) -> Result<ObjectId, Stop> {
        let is_on_branch = self.repository.current_branch()?.as_ref() == Some(&self.branch);
        self.repository.head_of(&self.branch)?.filter(|_| is_on_branch).ok_or_else(|| self.switched())
    }

    fn switched(&self) -> Stop {
        let cause = format!("The workspace is no longer on the branch `{}`, so nothing lands there.", self.branch);
        Stop::blocked(cause, "The next run lands on the branch that is checked out then.").ending_the_run()
    }

    pub fn add_worktree(&self, commit: &ObjectId) -> Result<Worktree<'a>, Stop> {
        Worktree::add(self.repository, commit).map_err(|error| Stop {
            cause: format!("A worktree cannot be checked out: {error}"),
            advice: "Some projects work only in their own folder, such as those with git-crypt. Run without --jobs."
                .into(),
            ..error.into()
        })
    }

    pub fn place(&self, job: &Job, worktree: &Worktree, purpose: Use) -> io::Result<Place> {
        let top = Root::at(&worktree.top)?;
        Place::worktree(job.session, &job.assignment.permissions, self.repository, &top, &worktree.dirs, purpose)
    }

    /// Makes the commit with which `work` would land now, and verifies it. `Err` in the result says what failed.
    pub fn verify(
        &self,
        job: &mut Job,
        work: Option<&ObjectId>,
        message: &str,
    ) -> Result<Result<Candidate<'_>, String>, Stop> {
        job.show_activity("waiting to land");
        let turn = lock(&self.landing);
        job.session.interruption(&job.assignment.id).map_or(Ok(()), Err)?;
        let head = self.head()?;
        job.show_activity("landing");
        let mut worktree = self.add_worktree(&head)?;
        let conflicts = work.map(|work| worktree.cherry_pick(work)).transpose()?.unwrap_or_default();
        if !conflicts.is_empty() {
            let files = words::list(&conflicts, "and");
            return Ok(Err(format!("The work conflicts with newer commits on `{}`, in {files}.", self.branch)));
        }
        let staged = worktree.staged(&head)?;
        let mut commit = None;
        if !staged.is_empty() && self.repository.has_commit_hooks() {
            if let Check::Failed(failure) = self.set_up(job, &worktree, &staged)? {
                return Ok(Err(failure));
            }
            let (tree, message) = self.run_hooks(job, &worktree, &staged, message)?;
            let made = commit.insert(self.commit(job, &worktree, &tree, &head, &message)?);
            if job.assignment.verify.is_some() {
                // Whatever else the hooks have written must not help.
                worktree = self.add_worktree(made)?;
            }
        } else if !staged.is_empty() {
            worktree.set_head(commit.insert(self.commit(job, &worktree, &staged.tree, &head, message)?))?;
        }
        if job.assignment.verify.is_some()
            && let Check::Failed(failure) = self.set_up_and_verify(job, worktree, &staged)?
        {
            return Ok(Err(failure));
        }
        Ok(Ok(Candidate { head, commit, _turn: turn }))
    }

    fn set_up(&self, job: &mut Job, worktree: &Worktree, staged: &Staged) -> Result<Check, Stop> {
        worktree.copy_config(&extra_paths(job), staged)?;
        self.run_setup(job, worktree)
    }

    pub fn run_setup(&self, job: &mut Job, worktree: &Worktree) -> Result<Check, Stop> {
        if job.session.settings.agent.setup.trim().is_empty() {
            return Ok(Check::Passed);
        }
        job.set_up(&self.place(job, worktree, Use::Work)?)
    }

    fn set_up_and_verify(&self, job: &mut Job, worktree: Worktree, staged: &Staged) -> Result<Check, Stop> {
        match self.set_up(job, &worktree, staged)? {
            Check::Passed => job.verify(&self.place(job, &worktree, Use::Work)?),
            failed => Ok(failed),
        }
    }

    /// Has the user's hooks judge a commit of what is staged. Returns the tree and the message as they leave them.
    fn run_hooks(
        &self,
        job: &mut Job,
        worktree: &Worktree,
        staged: &Staged,
        message: &str,
    ) -> Result<(ObjectId, String), Stop> {
        const ADVICE: &str = "Fix what the hook objects to on the task's branch, and run again. If that is the subject, reword \
                              the branch's last commit, or set `agent.commit-subject`.";
        let place = self.place(job, worktree, Use::Hooks)?;
        for command in worktree.commands_with_hooks(staged, &worktree.write_message(message)?)? {
            if let Check::Failed(failure) = job.run_command("command `git commit`", command, &place)? {
                return Err(Stop::blocked(failure, ADVICE));
            }
        }
        let (tree, mut message) = worktree.result_of_hooks(staged)?;
        let trailer = Repository::trailer(&job.assignment.id);
        if !message.lines().any(|line| line == trailer.trim_end()) {
            message = format!("{}\n\n{trailer}", message.trim_end());
        }
        Ok((tree, message))
    }

    /// Makes the commit outside the sandbox, where signing finds its key and can ask for a passphrase.
    fn commit(
        &self,
        job: &mut Job,
        worktree: &Worktree,
        tree: &ObjectId,
        parent: &ObjectId,
        message: &str,
    ) -> Result<ObjectId, Stop> {
        let session = job.session;
        let command = self.repository.commit_command(tree, parent, &worktree.write_message(message)?)?;
        let timeout = limit(session.settings.agent.verify_timeout);
        let run = || process::run_in_foreground(command, timeout, || session.interruption(&job.assignment.id));
        let (waited, [stdout, stderr]) = session.reporter.without_progress(run).cannot("start", "git")?;
        match job.check_of("command `git commit-tree`", waited, &stderr)? {
            Check::Passed => Ok(ObjectId::try_from(stdout.expose().trim().to_owned()).map_err(io::Error::Refused)?),
            Check::Failed(failure) => {
                let advice =
                    "If your commits are signed, unlock the key first, or run on a terminal to be asked for it.";
                Err(Stop::blocked(failure, advice).ending_the_run())
            }
        }
    }

    /// Stops the run if `verify` fails in every worktree, whatever an agent does. That is tried once for each command.
    pub fn require_working_worktrees(&self, job: &mut Job) -> Result<(), Stop> {
        if job.assignment.verify.is_none() || self.has_tried_untouched.swap(true, Ordering::SeqCst) {
            return Ok(());
        }
        let _turn = lock(&self.landing);
        let head = self.head()?;
        let worktree = self.add_worktree(&head)?;
        let staged = worktree.staged(&head)?;
        let Check::Failed(failure) = self.set_up_and_verify(job, worktree, &staged)? else { return Ok(()) };
        let protected = job.assignment.permissions.protected_paths(&job.session.root);
        if let Check::Failed(_) = job.verify(&Place::workspace(job.session, &protected))? {
            return Ok(());
        }
        let cause =
            format!("`verify` passes in the workspace, and fails in a worktree that no agent has touched.\n{failure}");
        let advice = "It needs something that is not committed, such as an ignored file or a folder beside the repository. \
                      Have `setup` provide that from $ROO_LS_WORKSPACE, or run without --jobs.";
        Err(Stop::blocked(cause, advice).ending_the_run())
    }

    pub fn land(&self, candidate: &Candidate) -> Result<Landing, Stop> {
        let Some(commit) = &candidate.commit else { return Ok(Landing::Landed) };
        match self.repository.advance(&self.branch, &candidate.head, commit)? {
            Advance::Done => Ok(Landing::Landed),
            Advance::HeadMoved => Ok(Landing::HeadMoved),
            Advance::Switched => Err(self.switched()),
            Advance::InTheWay(files) => Err(Stop::blocked(
                format!("Your uncommitted changes are in the way, in {}.", words::list(&files, "and")),
                "They are untouched. Commit them or set them aside, and run again.",
            )),
            Advance::Failed(error) => Err(Stop::blocked(
                format!("The branch `{}` cannot be moved: {error}", self.branch),
                "Your files are as they were. Remove the cause, and run again.",
            )),
        }
    }
}

/// What a worktree needs beyond the configuration at the workspace's root.
pub fn extra_paths(job: &Job) -> Vec<String> {
    let assignment = job.assignment;
    let subfolders =
        assignment.permissions.config.snapshot.places.subfolders.iter().filter(|at| !path::is_outside_or_git(at));
    let nested = subfolders.flat_map(|folder| Base::Subfolder.top_names().map(|name| path::join(folder, name)));
    let tasks =
        assignment.dependencies.iter().map(|(id, _)| id).chain([&assignment.id]).filter_map(|id| task_folder(id));
    nested.chain(tasks).chain([assignment.briefing.clone()]).collect()
}
