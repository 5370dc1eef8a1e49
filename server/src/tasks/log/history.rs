//! What the log says about one task.

use std::collections::VecDeque;
use std::sync::OnceLock;

use super::{Event, Severity, Spending, Status, kind};
use crate::syntax::jsonl;
use crate::tasks::{Queue, State, Task};
use crate::text::words;

/// How many of a task's events are kept.
const RECENT: usize = 5;
/// How many bytes of a report or a failure are kept for later agents, and how many of a report's files.
const HANDED_OVER: usize = 4000;
const MOST_ARTIFACTS: usize = 50;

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

/// What an expert said of its finished work.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Handover {
    pub message: String,
    pub artifacts: Vec<String>,
}

/// Work that waits on a branch for its task to go on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parked {
    pub branch: String,
    /// The commit that it builds on, and the branch that it was to land on.
    pub base: String,
    pub onto: String,
    /// The expert's report, if the work is finished and only has to land.
    pub report: Option<Handover>,
}

#[derive(Clone, Debug, Default)]
pub struct History {
    /// The line of its first event.
    pub first_line: usize,
    /// The state after the last event that tells one. The queue has a say too: see [`crate::tasks::TaskBoard`].
    pub state: State,
    /// The event that brought the task into its state.
    pub since: EventSummary,
    pub event_count: usize,
    /// The last few events, oldest first.
    pub recent: VecDeque<EventSummary>,
    /// Its queue line as last logged, from which it can be put back.
    pub queue_line: Option<String>,
    /// The last question that was asked, answered or not.
    pub question: Option<String>,
    /// Every answer so far. Agents remember nothing, so each is sent again.
    pub exchanges: Vec<Exchange>,
    /// Whether its last report says `Done`, and it was not queued anew after that.
    pub is_finished: bool,
    /// Whether this program sent it to the Planner. Such a task has no queue line.
    pub is_plan: bool,
    pub spending: Spending,
    /// Its last report of `Done`.
    pub handover: Option<Box<Handover>>,
    /// How its last try ended, if that was badly.
    pub setback: Option<String>,
    pub parked: Option<Box<Parked>>,
    /// The steps of its plan that stood before it when it started.
    pub overtook: Vec<String>,
    /// Whether it has failed, and a person has said that its plan may go on without it.
    pub is_let_go: bool,
    /// Whether this program wrote its last event, and the one that brought it into its state.
    is_last_event_own: bool,
    is_state_own: bool,
    plan: OnceLock<Option<String>>,
}

impl Handover {
    fn of(message: &str, event: &Event) -> Self {
        let artifacts = event.outputs().into_iter().take(MOST_ARTIFACTS).map(|path| shortened(&path)).collect();
        Self { message: handed_over(message), artifacts }
    }
}

impl History {
    pub(super) fn record(&mut self, event: &Event, line: usize) {
        let brief = EventSummary {
            line,
            timestamp: shortened(&event.timestamp().unwrap_or_default()),
            kind: shortened(&event.kind()),
            severity: event.severity(),
            message: shortened(&event.message()),
        };
        let logged = || Queue::parse(event.task()?).tasks.pop();
        if self.has_outcome() && logged().is_some_and(|task| self.is_about_another(&task)) {
            let Self { first_line, event_count, recent, spending, .. } = std::mem::take(self);
            *self = Self { first_line, event_count, recent, spending, ..Self::default() };
        }
        self.is_last_event_own = event.is_own();
        if let Some(state) = self.advance(event, &brief.kind) {
            (self.state, self.since, self.is_state_own) = (state, brief.clone(), self.is_last_event_own);
            self.is_let_go = false;
        }
        self.remember(event, &brief.kind);
        self.spending.record(event, &brief.kind, &brief.timestamp);
        if let Some(task) = event.task() {
            (self.queue_line, self.plan) = (Some(jsonl::on_one_line(task)), OnceLock::new());
        }
        self.first_line = if self.event_count == 0 { line } else { self.first_line };
        self.event_count += 1;
        if self.recent.len() == RECENT {
            self.recent.pop_front();
        }
        self.recent.push_back(brief);
    }

    /// Notes what `event` adds, and returns the state that it leads to, if it tells.
    fn advance(&mut self, event: &Event, event_kind: &str) -> Option<State> {
        Some(match event_kind {
            kind::QUEUED => {
                (self.is_finished, self.question, self.exchanges) = (false, None, Vec::new());
                State::Queued
            }
            kind::REQUEUED => {
                self.is_finished = false;
                State::Queued
            }
            kind::PLAN_REQUEST => {
                self.is_plan = event.is_own();
                State::Started
            }
            kind::DISPATCH | kind::DEQUEUED | kind::LOOP_STARTED => State::Started,
            // A task that was removed while its agent worked is not expected back in the queue.
            kind::PROOF_STARTED | kind::AGENT_ERROR if self.state == State::Removed => return None,
            kind::PROOF_STARTED => State::Started,
            kind::REPORT | kind::REPORT_RECEIVED | kind::LOOP_ENDED => {
                let status = event.status();
                self.is_finished = status == Some(Status::Done);
                match status? {
                    Status::Done | Status::Advice => State::Done,
                    Status::Failed => State::Failed,
                    Status::NeedsClarification => self.ask(event),
                }
            }
            kind::QUESTION | kind::NEEDS_CLARIFICATION => self.ask(event),
            kind::ANSWER => {
                self.add_answer(&event.details.text("answer")?);
                State::Queued
            }
            kind::AGENT_ERROR => State::Stopped,
            kind::INVALID_TASK | kind::PLAN_INVALID => State::Failed,
            kind::REMOVED if !self.state.has_ended() => State::Removed,
            _ => return None,
        })
    }

    /// Notes what the task's next agent, and those of the tasks after it, have to know.
    fn remember(&mut self, event: &Event, event_kind: &str) {
        let details = &event.details;
        match (event_kind, self.state) {
            (kind::QUEUED, _) => (self.setback, self.parked) = (None, None),
            (kind::DISPATCH, _) => self.overtook = details.parsed("overtook").unwrap_or_default(),
            (kind::REPORT | kind::REPORT_RECEIVED, State::Done) => {
                self.handover = Some(Handover::of(&event.message(), event).into());
                (self.setback, self.parked) = (None, None);
            }
            (kind::REPORT | kind::REPORT_RECEIVED, State::Failed) | (kind::PROOF_FAILED, _) => {
                (self.setback, self.parked) = (Some(handed_over(&event.message())), None);
            }
            (kind::AGENT_ERROR, _) => self.setback = Some(handed_over(&event.message())),
            (kind::REMOVED, State::Failed) => self.is_let_go = details.raw("was_left_over").is_none(),
            _ => {}
        }
        let Some(branch) = details.text("branch") else { return };
        if let Some((base, onto)) = details.text("base").zip(details.text("onto")) {
            let report = details.text("report").map(|message| Handover::of(&message, event));
            self.parked = Some(Parked { branch: branch.into(), base: base.into(), onto: onto.into(), report }.into());
        } else if let Some(setback) = &mut self.setback {
            *setback =
                handed_over(&format!("{setback}\nIts work is not in your files, but on the git branch `{branch}`."));
        }
    }

    pub fn usage(&self) -> super::Usage {
        self.spending.total()
    }

    /// The plan that it was last logged with.
    pub fn plan(&self) -> Option<&str> {
        self.plan.get_or_init(|| Some(self.task()?.plan()?.to_owned())).as_deref()
    }

    /// What the proof said, if that is how its last try ended.
    pub fn failed_verification(&self) -> Option<&str> {
        self.setback.as_deref().filter(|setback| setback.starts_with("The proof `"))
    }

    /// Whether this program has started it, and has logged no outcome.
    pub fn is_started_by_runner(&self) -> bool {
        self.state == State::Started && self.is_state_own
    }

    fn ask(&mut self, event: &Event) -> State {
        self.question = Some(event.question().into_owned()).filter(|question| !question.is_empty());
        State::Waiting
    }

    /// The task as it was last logged.
    pub fn task(&self) -> Option<Task> {
        Queue::parse(self.queue_line.as_ref()?).tasks.pop()
    }

    /// Whether this is the story of a task that has ended, and `task` has merely been given the same id.
    pub fn is_about_another(&self, task: &Task) -> bool {
        self.has_outcome() && self.task().is_some_and(|ended| ended.goal().is_some() && !ended.is_same_work(task))
    }

    fn has_outcome(&self) -> bool {
        self.is_finished || self.state.has_ended()
    }

    /// A second answer to the same question replaces the first.
    pub fn add_answer(&mut self, answer: &str) {
        let question = self.question.clone().unwrap_or_default();
        self.exchanges.pop_if(|last| last.question == question && self.state == State::Stopped);
        self.exchanges.push(Exchange { question, answer: answer.to_owned() });
    }

    /// Whether the last word on the task is a report of failure, so that it should have left the queue.
    pub fn has_just_failed(&self) -> bool {
        let last_kind = self.recent.back().map(|last| last.kind.as_str());
        self.state == State::Failed && last_kind == Some(kind::REPORT)
    }

    /// Whether this program left the task in the queue, and nobody has logged anything about it since.
    pub fn should_be_queued(&self) -> bool {
        let is_pending = matches!(self.state, State::Queued | State::Stopped | State::Waiting);
        is_pending && self.is_last_event_own && self.queue_line.is_some()
    }
}

fn handed_over(text: &str) -> String {
    words::abridged(text, HANDED_OVER)
}

fn shortened(text: &str) -> String {
    const MOST: usize = 200;
    if text.len() <= MOST { text.to_owned() } else { words::excerpt(text, MOST) }
}
