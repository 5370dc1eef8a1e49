//! What the log says about one task.

use std::collections::VecDeque;
use std::sync::OnceLock;

use super::changes::{BranchName, FlaggedFile, KeptWork, Landed, PendingWork, ReportSummary, Trees};
use super::entry::{Entry, ReportStatus, Severity};
use super::event::{Event, Question, Start, WorkKind};
use super::record::Record;
use crate::syntax::jsonl;
use crate::tasks::usage::{Usage, UsageCounter};
use crate::tasks::{Queue, State, Task};
use crate::text::words;

/// How many of a task's events are kept.
const RECENT_EVENTS: usize = 5;
/// How many bytes of a report or a failure are kept for later agents.
const MAX_TEXT_BYTES: usize = 4000;
/// How many paths of one list are kept.
const MAX_PATHS: usize = 50;

/// An event, cut down to what a listing shows.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct EventSummary {
    /// Its line in the log, counted from 1.
    pub line: usize,
    pub timestamp: String,
    pub kind: String,
    pub severity: Option<Severity>,
    pub message: String,
}

/// A question of the expert's, and the answer that it got.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Exchange {
    pub question: String,
    pub answer: String,
}

#[derive(Clone, Debug, Default)]
pub struct History {
    /// The line of the task's first event.
    pub first_line: usize,
    /// The state according to the log alone. [`crate::tasks::TaskBoard`] also takes the queue into account.
    pub state: State,
    /// The event that brought the task into its state.
    pub since: EventSummary,
    pub event_count: usize,
    /// The last few events, oldest first.
    pub recent: VecDeque<EventSummary>,
    /// The queue line as last logged, from which the task can be put back.
    pub queue_line: Option<String>,
    /// Whether the last report says `Done`, and the task was not queued again after that.
    pub is_finished: bool,
    /// Whether roo-ls sent the task to the Planner. Such a task has no queue line.
    pub is_plan: bool,
    /// Whether a person has dismissed the task's current state with `queue remove`.
    pub is_dismissed: bool,
    pub counter: UsageCounter,
    /// Boxed, because a long log has many tasks with no more than a state.
    work: Option<Box<Work>>,
    is_last_event_report: bool,
    is_last_event_own: bool,
    /// Whether roo-ls wrote [`Self::since`].
    is_state_own: bool,
    plan: OnceLock<Option<String>>,
}

/// What the agents that worked on a task have left behind.
#[derive(Clone, Debug, Default)]
pub struct Work {
    /// The last start, and its line in the log.
    pub start: Start,
    pub start_line: usize,
    /// The last question that was asked, answered or not.
    pub question: Option<Question>,
    /// Every answer so far. Agents remember nothing, so each is sent again.
    pub exchanges: Vec<Exchange>,
    /// The last report of `Done`.
    pub report: Option<ReportSummary>,
    /// The files that any attempt changed or listed.
    pub files: Vec<String>,
    /// How the last attempt ended, if that was badly.
    pub last_failure: Option<String>,
    pub is_verification_failure: bool,
    /// How many attempts have failed verification since the last outcome.
    pub failed_verifications: usize,
    /// Forbidden changes in place, and test files that lost lines, until they are undone or dismissed.
    pub forbidden: Vec<String>,
    pub changed_tests: Vec<String>,
    /// What `roo-ls undo` would restore, oldest first.
    pub undo: Vec<Trees>,
    pub pending: Option<PendingWork>,
    pub landed: Option<Landed>,
    /// The branches that were made for the task, which may be gone by now.
    pub branches: Vec<TaskBranch>,
    /// The worktrees that were not deleted, until they are dismissed.
    pub worktrees: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct TaskBranch {
    pub name: BranchName,
    /// `None` if the log does not say what roo-ls put on the branch.
    pub kept: Option<KeptWork>,
    /// The forbidden changes that are on it.
    pub forbidden: Vec<String>,
    pub is_dismissed: bool,
}

impl History {
    pub(super) fn add(&mut self, entry: &Entry, line: usize) {
        let summary = EventSummary {
            line,
            timestamp: shortened(&entry.timestamp().unwrap_or_default()),
            kind: shortened(&entry.event_type()),
            severity: entry.severity(),
            message: shortened(&entry.message()),
        };
        let logged_task = || Queue::parse(entry.queue_line()?).tasks.pop();
        if self.has_outcome() && logged_task().is_some_and(|task| self.is_about_another(&task)) {
            self.start_over();
        }
        self.is_last_event_own = entry.is_own();
        self.is_last_event_report = false;
        if let Some(record) = Record::read(entry) {
            if let Some(state) = self.next_state(&record.event) {
                self.state = state;
                self.since = summary.clone();
                self.is_state_own = self.is_last_event_own;
                self.is_dismissed = false;
            }
            self.count(&record, &summary);
            self.remember(record, line);
        }
        if let Some(queue_line) = entry.queue_line() {
            self.queue_line = Some(jsonl::on_one_line(queue_line));
            self.plan = OnceLock::new();
        }
        if self.event_count == 0 {
            self.first_line = line;
        }
        self.event_count += 1;
        if self.recent.len() == RECENT_EVENTS {
            self.recent.pop_front();
        }
        self.recent.push_back(summary);
    }

    /// Forgets an ended task whose id now belongs to another. Its cost and its bad news stay.
    fn start_over(&mut self) {
        let Self { first_line, event_count, recent, counter, work, .. } = std::mem::take(self);
        *self = Self { first_line, event_count, recent, counter, ..Self::default() };
        if let Some(Work { forbidden, changed_tests, undo, mut branches, worktrees, .. }) = work.map(|work| *work) {
            // The new task's work is no later version of theirs.
            branches.iter_mut().for_each(|branch| branch.kept = None);
            *self.work_mut() = Work { forbidden, changed_tests, undo, branches, worktrees, ..Work::default() };
        }
    }

    /// The state that `event` leads to, or `None` if it leaves the state as it is.
    fn next_state(&self, event: &Event) -> Option<State> {
        let of_status = |status| if status == ReportStatus::Failed { State::Failed } else { State::Done };
        Some(match event {
            // A task that was removed while its agent worked is not expected back in the queue.
            Event::VerificationStarted(_) | Event::AgentError if self.state == State::Removed => return None,
            Event::Queued | Event::Requeued | Event::Answer(_) => State::Queued,
            Event::VerificationFailed if self.is_in_editor() => State::Queued,
            Event::Started(_) | Event::VerificationStarted(_) => State::Started,
            Event::Report(report) => of_status(report.status?),
            Event::LoopEnded(status) => of_status((*status)?),
            Event::Question(_) => State::Waiting,
            Event::AgentError => State::Stopped,
            Event::InvalidTask | Event::InvalidPlan => State::Failed,
            Event::Removed { .. } if !self.state.has_ended() => State::Removed,
            _ => return None,
        })
    }

    fn count(&mut self, record: &Record, event: &EventSummary) {
        let turn = record.turn.clone();
        match &record.event {
            Event::Started(start) => {
                let run = start.run.clone().unwrap_or_else(|| event.line.to_string());
                self.counter.start_turn(run, &event.timestamp);
            }
            Event::VerificationStarted(Some(so_far)) => self.counter.update_turn(so_far.clone(), &event.timestamp),
            // Logs that have no `seconds` here do not mention the next turn in later events either.
            Event::AgentRetry if turn.as_ref().is_none_or(|turn| turn.seconds.is_none()) => {
                self.counter.end_turn(turn, &event.timestamp);
                self.counter.update_turn(Default::default(), &event.timestamp);
            }
            Event::AgentRetry
            | Event::Report(_)
            | Event::Question(_)
            | Event::AgentError
            | Event::VerificationFailed
            | Event::LoopRound(_) => self.counter.end_turn(turn, &event.timestamp),
            _ => {}
        }
    }

    /// Keeps what a person, the task's next agent, and the agents of the tasks after it need to know.
    fn remember(&mut self, record: Record, line: usize) {
        match &record.event {
            Event::Queued | Event::Requeued | Event::Question(_) => self.is_finished = false,
            Event::Report(report) => {
                self.is_finished = report.status == Some(ReportStatus::Done);
                self.is_last_event_report = true;
            }
            Event::LoopEnded(status) => self.is_finished = *status == Some(ReportStatus::Done),
            Event::Started(Start { kind: WorkKind::Plan, .. }) => self.is_plan = self.is_last_event_own,
            Event::Removed { was_left_over: false } => self.is_dismissed = true,
            _ => {}
        }
        let is_bookkeeping = matches!(record.event, Event::Queued | Event::Moved | Event::Assigned);
        if self.work.is_some() || !is_bookkeeping {
            self.work_mut().add(record, line);
        }
    }

    pub fn work(&self) -> &Work {
        static NONE: OnceLock<Work> = OnceLock::new();
        self.work.as_deref().unwrap_or_else(|| NONE.get_or_init(Work::default))
    }

    fn work_mut(&mut self) -> &mut Work {
        self.work.get_or_insert_default()
    }

    pub fn usage(&self) -> Usage {
        self.counter.total()
    }

    /// The plan that the task was last logged with.
    pub fn plan(&self) -> Option<&str> {
        self.plan.get_or_init(|| Some(self.task()?.plan()?.to_owned())).as_deref()
    }

    /// What went wrong in verification, if that is how the last attempt ended.
    pub fn failed_verification(&self) -> Option<&str> {
        let work = self.work();
        work.last_failure.as_deref().filter(|_| work.is_verification_failure)
    }

    /// Whether `queue dispatch` last handed the task out.
    pub fn is_in_editor(&self) -> bool {
        self.work().start.is_in_editor
    }

    /// Whether a runner has started the task, and has logged no outcome.
    pub fn is_started_by_runner(&self) -> bool {
        self.state == State::Started && self.is_state_own && !self.is_in_editor()
    }

    /// The task as it was last logged.
    pub fn task(&self) -> Option<Task> {
        Queue::parse(self.queue_line.as_ref()?).tasks.pop()
    }

    /// Whether this is the history of a task that has ended, and `task` has merely been given the same id.
    pub fn is_about_another(&self, task: &Task) -> bool {
        self.has_outcome() && self.task().is_some_and(|ended| ended.goal().is_some() && !ended.is_same_work(task))
    }

    fn has_outcome(&self) -> bool {
        self.is_finished || self.state.has_ended()
    }

    /// Whether the task's last event is a report of failure, so that it should have left the queue.
    pub fn has_just_failed(&self) -> bool {
        self.state == State::Failed && self.is_last_event_report
    }

    /// Whether roo-ls left the task in the queue, and nobody else has logged anything about it since.
    pub fn should_be_queued(&self) -> bool {
        let is_pending = matches!(self.state, State::Queued | State::Stopped | State::Waiting);
        is_pending && self.is_last_event_own && self.queue_line.is_some()
    }
}

impl Work {
    fn add(&mut self, record: Record, line: usize) {
        let Record { event, message, artifacts, changes, .. } = record;
        let artifacts = artifacts.unwrap_or_default();
        let text = words::abridged(&message, MAX_TEXT_BYTES);
        let mut kept = None;
        match event {
            Event::Queued => {
                self.question = None;
                self.exchanges.clear();
                self.end_attempts(None, false);
            }
            Event::Started(start) => {
                self.start = start;
                self.start_line = line;
                // Finished work lands with no new start, so this one does the task afresh.
                self.pending.take_if(|pending| pending.report.is_some());
            }
            Event::Question(question) => self.question = Some(question).filter(|question| !question.text.is_empty()),
            Event::Answer(answer) => self.add_answer(&answer),
            Event::Report(report) if report.status == Some(ReportStatus::Failed) => {
                self.end_attempts(Some(text), report.failed_verification);
            }
            Event::Report(report) if report.status.is_some() => {
                let mut summary = ReportSummary { message: text, artifacts: Vec::new() };
                add_paths(&mut summary.artifacts, &artifacts);
                self.report = Some(summary);
                self.end_attempts(None, false);
            }
            Event::VerificationFailed => {
                self.last_failure = Some(text);
                self.is_verification_failure = true;
                self.failed_verifications += 1;
                self.pending = None;
            }
            Event::AgentError => {
                self.last_failure = Some(text);
                self.is_verification_failure = false;
            }
            Event::WorkKept(work) => kept = work,
            Event::Undone => {
                self.undo.clear();
                self.files.clear();
                self.forbidden.clear();
                self.changed_tests.clear();
            }
            Event::Removed { was_left_over: false } => {
                self.forbidden.clear();
                self.changed_tests.clear();
                self.worktrees.clear();
                self.branches.iter_mut().for_each(|branch| branch.is_dismissed = true);
            }
            _ => {}
        }

        add_paths(&mut self.files, &artifacts);
        add_paths(&mut self.files, &changes.files);
        add_paths(&mut self.changed_tests, &changes.tests);
        add_paths(&mut self.worktrees, changes.worktree.as_slice());
        // A forbidden change that was left out is only on a branch. Any other is in the user's files.
        let (left_out, in_place): (Vec<String>, Vec<String>) = FlaggedFile::paths(&changes.forbidden)
            .into_iter()
            .partition(|path| changes.left_out.iter().any(|file| file.path == *path));
        add_paths(&mut self.forbidden, &in_place);
        if let Some(name) = changes.branch {
            self.add_branch(name, kept, &left_out);
        }
        self.undo.extend(changes.undo);
        self.landed = changes.landed.or(self.landed.take());
        self.pending = changes.pending.or(self.pending.take());
    }

    fn end_attempts(&mut self, failure: Option<String>, is_verification_failure: bool) {
        self.last_failure = failure;
        self.is_verification_failure = is_verification_failure;
        self.failed_verifications = 0;
        self.pending = None;
    }

    fn add_branch(&mut self, name: BranchName, kept: Option<KeptWork>, forbidden: &[String]) {
        if kept.is_some() || self.branch(&name).is_none() {
            self.branches.retain(|branch| branch.name != name);
            let mut branch = TaskBranch { name, kept, forbidden: Vec::new(), is_dismissed: false };
            add_paths(&mut branch.forbidden, forbidden);
            self.branches.push(branch);
        }
    }

    pub fn branch(&self, name: &BranchName) -> Option<&TaskBranch> {
        self.branches.iter().find(|branch| branch.name == *name)
    }

    /// A second answer to the same question replaces the first.
    pub fn add_answer(&mut self, answer: &str) {
        let question = self.question.as_ref().map(|question| question.text.clone()).unwrap_or_default();
        self.exchanges.pop_if(|last| last.question == question);
        self.exchanges.push(Exchange { question, answer: answer.to_owned() });
    }
}

/// Adds those of `paths` that are new, as far as there is room.
fn add_paths(list: &mut Vec<String>, paths: &[String]) {
    for path in paths.iter().take(MAX_PATHS).map(|path| shortened(path)) {
        if list.len() < MAX_PATHS && !list.contains(&path) {
            list.push(path);
        }
    }
}

fn shortened(text: &str) -> String {
    const MAX: usize = 200;
    if text.len() <= MAX { text.to_owned() } else { words::excerpt(text, MAX) }
}
