//! How a piece of work ends.

use super::agent::report::Report;
use crate::git;
use crate::io::{self, Exit};
use crate::tasks::log::Question;

/// How the work on a task, a plan or a round of a loop ended.
pub enum Outcome {
    /// The work is finished, and verified if there is anything to verify it with.
    Done(Report),
    Failed(Report),
    /// Another agent is to go on: a round did not make the completion promise, or verification failed with `failure`.
    Unfinished {
        answer: String,
        failure: Option<String>,
    },
    Question(Question),
    Stopped(Stop),
}

/// Why work ended without a report. A task that is stopped stays queued.
#[derive(Clone, Debug)]
pub struct Stop {
    pub cause: String,
    /// What to do about it; may be empty.
    pub advice: String,
    pub exit: Exit,
    pub scope: Scope,
}

/// What a [`Stop`] applies to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// This task, at the user's request. The run goes on.
    Requested,
    /// This task. The run goes on only with `--keep-going`.
    Task,
    /// Any other task would meet the same, so the run ends.
    Run,
}

impl Stop {
    pub fn failure(cause: impl Into<String>, advice: impl Into<String>) -> Self {
        Self { cause: cause.into(), advice: advice.into(), exit: Exit::Failed, scope: Scope::Task }
    }

    /// For an obstacle that only the user can clear away.
    pub fn blocked(cause: impl Into<String>, advice: impl Into<String>) -> Self {
        Self { exit: Exit::NeedsPerson, ..Self::failure(cause, advice) }
    }

    pub fn ending_the_run(self) -> Self {
        Self { scope: Scope::Run, ..self }
    }
}

impl From<io::Error> for Stop {
    fn from(error: io::Error) -> Self {
        Self { exit: Exit::Error, ..Self::failure(format!("error: {error}"), "").ending_the_run() }
    }
}

impl From<git::Error> for Stop {
    fn from(error: git::Error) -> Self {
        io::Error::from(error).into()
    }
}
