//! What the log says about one task.

use std::collections::VecDeque;

use super::{Event, OWN_SLUG, Severity, Status, kind};
use crate::syntax::jsonl;
use crate::tasks::{Queue, State, Task};
use crate::text::words;

/// How many of a task's events are kept.
const RECENT: usize = 5;

/// An event, cut down to what a listing shows.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Brief {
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
    /// The state after the last event that tells one. The queue has a say too: see [`crate::tasks::Overview`].
    pub state: State,
    /// The event that brought the task into its state.
    pub since: Brief,
    pub event_count: usize,
    /// The last few events, oldest first.
    pub recent: VecDeque<Brief>,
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
    /// Whether this program wrote its last event.
    is_last_event_own: bool,
}

impl History {
    pub(super) fn record(&mut self, event: &Event, line: usize) {
        let brief = Brief {
            line,
            timestamp: shortened(&event.timestamp().unwrap_or_default()),
            kind: shortened(&event.kind()),
            severity: event.severity(),
            message: shortened(&event.message()),
        };
        let logged = || Queue::parse(event.task()?).tasks.pop();
        if self.has_outcome() && logged().is_some_and(|task| self.is_about_another(&task)) {
            *self = Self { event_count: self.event_count, recent: std::mem::take(&mut self.recent), ..Self::default() };
        }
        if let Some(state) = self.advance(event, &brief.kind) {
            (self.state, self.since) = (state, brief.clone());
        }
        if let Some(task) = event.task() {
            self.queue_line = Some(jsonl::on_one_line(task));
        }
        self.is_last_event_own = event.agent().is_some_and(|agent| agent == OWN_SLUG);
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
                self.is_plan = event.agent().is_some_and(|agent| agent == OWN_SLUG);
                State::Started
            }
            kind::DISPATCH | kind::DEQUEUED => State::Started,
            kind::REPORT | kind::REPORT_RECEIVED => {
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

fn shortened(text: &str) -> String {
    const MOST: usize = 200;
    if text.len() <= MOST { text.to_owned() } else { words::excerpt(text, MOST) }
}
