//! Puts a task's commit on the user's branch: one task at a time, and only if the proof passes on the very commit.
//!
//! That commit is made in a fresh worktree, so nothing helps the proof that does not land with it.

use std::sync::Mutex;

use super::turns::{Job, Proof};
use crate::git::{Advance, Repository, Worktree};
use crate::io::{Error, Result, Root, lock};
use crate::runner::outcome::{Outcome, Stop};
use crate::text::words;

/// How often a landing starts over because the user has committed meanwhile.
const MOST_RACES: usize = 10;

/// The branch that work lands on.
pub struct Trunk {
    pub repository: Repository,
    pub branch: String,
    landing: Mutex<()>,
}

pub enum Landing {
    /// With the commit, unless the branch had all of the work already.
    Done(Option<String>),
    /// A fresh agent may mend this.
    Failed(String),
    Stopped(Stop),
}

impl Trunk {
    pub fn open(root: &Root) -> Result<Self> {
        let refuse = |reason: String| Error::Refused(format!("cannot work in worktrees: {reason}"));
        let repository =
            Repository::find(root).map_err(|error| refuse(format!("{error}; they need a git branch with a commit")))?;
        let branch = repository.branch_to_land_on().map_err(|error| refuse(error.to_string()))?;
        Ok(Self { repository, branch, landing: Mutex::default() })
    }

    /// The commit to build on, while the workspace is on the branch.
    pub fn head(&self) -> Result<std::result::Result<String, Stop>> {
        if self.repository.current_branch().as_ref() == Some(&self.branch) {
            return self.repository.head(&self.branch).map(Ok);
        }
        Ok(Err(self.switched()))
    }

    fn switched(&self) -> Stop {
        let cause = format!("The workspace is no longer on the branch `{}`, so nothing lands there.", self.branch);
        blocked(cause, "The next run lands on the branch that is checked out then.").for_all()
    }

    /// Lands the changes of `work`. Without any, only the proof runs. `more` is what a worktree is furnished with.
    pub fn land(&self, job: &mut Job, work: Option<&str>, message: &str, more: &[String]) -> Result<Landing> {
        if work.is_none() && job.session.settings.agent.verify.command(job.mode).is_none() {
            return Ok(Landing::Done(None));
        }
        job.doing("waiting to land");
        let _turn = lock(&self.landing);
        for _ in 0..MOST_RACES {
            if let Some(landing) = self.attempt(job, work, message, more)? {
                return Ok(landing);
            }
        }
        let cause = format!("The branch `{}` moved on during each of {MOST_RACES} proofs.", self.branch);
        Ok(Landing::Stopped(blocked(cause, "Run again once it is at rest.")))
    }

    /// `None` if the branch has moved meanwhile, so that the proof says nothing about it.
    fn attempt(&self, job: &mut Job, work: Option<&str>, message: &str, more: &[String]) -> Result<Option<Landing>> {
        let head = match (job.session.interruption(), self.head()?) {
            (Some(stop), _) | (_, Err(stop)) => return Ok(Some(Landing::Stopped(stop))),
            (None, Ok(head)) => head,
        };
        job.doing("landing");
        let worktree = Worktree::add(&self.repository, &head)?;
        let conflicts = work.map(|work| worktree.pick(work)).transpose()?.unwrap_or_default();
        if !conflicts.is_empty() {
            let (files, branch) = (words::list(&conflicts, "and"), &self.branch);
            return Ok(Some(Landing::Failed(format!(
                "The work conflicts with newer commits on `{branch}`, in {files}."
            ))));
        }
        let furnished = worktree.furnish(more)?;
        if let Some(landing) = unless_passed(job.set_up(&worktree.folder())?) {
            return Ok(Some(landing));
        }
        let mut commit = None;
        if !furnished.picked.is_empty() {
            match job.check("command `git commit`", worktree.commit_command(&furnished, message)?)? {
                Proof::Passed => commit = Some(worktree.committed(&furnished)?),
                Proof::Stopped(stop) => return Ok(Some(Landing::Stopped(stop))),
                Proof::Failed(failure) => {
                    return Ok(Some(Landing::Stopped(blocked(
                        failure,
                        "Mend what the hook or git objects to, and run again.",
                    ))));
                }
            }
        }
        if let Some(landing) = unless_passed(job.prove(&worktree.folder())?) {
            return Ok(Some(landing));
        }
        let Some(commit) = commit else { return Ok(Some(Landing::Done(None))) };
        Ok(Some(Landing::Stopped(match self.repository.advance(&self.branch, &head, &commit)? {
            Advance::Done => return Ok(Some(Landing::Done(Some(commit)))),
            Advance::Outrun => return Ok(None),
            Advance::Switched => self.switched(),
            Advance::InTheWay(files) => blocked(
                format!("Your uncommitted changes are in the way, in {}.", words::list(&files, "and")),
                "They are untouched. Commit them or set them aside, and run again.",
            ),
            Advance::Refused(error) => blocked(
                format!("The branch `{}` cannot be moved: {error}", self.branch),
                "See `git status`, and run again.",
            ),
        })))
    }
}

fn unless_passed(proof: Proof) -> Option<Landing> {
    match proof {
        Proof::Passed => None,
        Proof::Failed(failure) => Some(Landing::Failed(failure)),
        Proof::Stopped(stop) => Some(Landing::Stopped(stop)),
    }
}

/// What only the user can clear away.
fn blocked(cause: String, advice: &str) -> Stop {
    Stop { outcome: Outcome::Undecided, ..Stop::failure(cause, advice) }
}
