//! What the scheduler knows in the course of one command.

use std::collections::VecDeque;
use std::sync::Arc;

use super::summary::Summary;
use crate::io::Error;
use crate::runner::agent::messages::Assignment;
use crate::runner::front::Runner;
use crate::runner::job::Trunk;
use crate::runner::outcome::Outcome;
use crate::tasks::log::Parked;
use crate::tasks::{Agenda, Extent, Queue};
use crate::workspace::Workspace;

/// What a run is asked to do.
#[derive(Clone, Copy, Debug)]
pub struct Request {
    pub extent: Extent,
    /// Whether a failure or a question holds up only what depends on it.
    pub keeps_going: bool,
    /// How many tasks may run at once, each in a worktree. Without a number, one runs in the workspace.
    pub jobs: Option<usize>,
}

pub struct Scheduler<'r, 'a> {
    pub runner: &'r mut Runner<'a>,
    pub request: Request,
    pub agenda: Agenda,
    pub summary: Summary,
    /// Once a task has needed it.
    pub trunk: Option<Arc<Trunk>>,
    /// What a person could settle at once, on a terminal.
    pub decisions: VecDeque<(String, Decision)>,
    /// How many tasks in a row have ended without a report.
    pub stops_in_a_row: usize,
    /// Whether an agent has changed a file that it may not, so that the next one would build on that.
    pub is_damaged: bool,
    pub outcome: Outcome,
}

pub enum Decision {
    /// With the answers that the agent suggests.
    Question(String, Vec<String>),
    /// What the task is about, and the experts to choose from.
    Expert(String, Vec<String>),
}

/// All that a job needs, and all that is needed to settle it.
pub struct Order {
    pub assignment: Assignment,
    pub mode: String,
    /// The task's text in the queue.
    pub source: String,
    /// The configuration and the queue when the task started.
    pub configuration: Workspace,
    pub queue: Arc<Queue>,
    /// For a job in worktrees: where its work lands, and what an earlier job has left for it.
    pub trunk: Option<Arc<Trunk>>,
    pub parked: Option<Parked>,
}

impl<'r, 'a> Scheduler<'r, 'a> {
    pub fn new(runner: &'r mut Runner<'a>, request: Request) -> Self {
        let agenda = Agenda::new(request.extent, request.jobs.unwrap_or(1), request.keeps_going);
        let (trunk, decisions, stops_in_a_row, is_damaged, outcome) = Default::default();
        Self { runner, request, agenda, summary: Summary::new(), trunk, decisions, stops_in_a_row, is_damaged, outcome }
    }

    /// The task has not become done, and this run does not take it up again.
    pub fn set_aside(&mut self, id: &str, outcome: Outcome) {
        self.agenda.set_aside(id);
        self.outcome = self.outcome.max(outcome);
    }

    /// Starts no further task. Those at work are seen to their end.
    pub fn halt(&mut self, outcome: Outcome) {
        self.agenda.halt();
        self.decisions.clear();
        self.outcome = self.outcome.max(outcome);
    }

    pub fn fail(&mut self, error: &Error) {
        self.runner.error(&error.to_string());
        self.halt(Outcome::Unusable);
    }
}
