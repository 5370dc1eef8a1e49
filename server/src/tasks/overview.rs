//! The queue and the log seen together, as `queue list` and an editor's task view show them.

use serde::Serialize;

use super::log::{History, State};
use super::{LogSummary, Queue, Task};

const RECENT: usize = 10;

#[derive(Clone, Debug, Default, Serialize)]
pub struct Overview {
    /// Next first.
    pub tasks: Vec<Item>,
    /// Tasks that left the queue without a word in the log. Retrying one restores it.
    pub lost: Vec<Item>,
    /// The last tasks that ended, latest first.
    pub recent: Vec<Item>,
    /// The Planner's open question, if there is one.
    pub plan: Option<Item>,
}

#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Item {
    pub task_id: Option<String>,
    pub mode: Option<String>,
    pub goal: Option<String>,
    pub briefing: Option<String>,
    /// `queued`, `started`, `stopped`, `waiting`, `unassigned`, `done`, `failed` or `lost`.
    pub state: &'static str,
    /// What a waiting task asks, if the log knows.
    pub question: Option<String>,
    /// The words of the event that led to the state.
    pub message: Option<String>,
    /// Its line in the queue, or in the log if it is not queued. Counted from 1.
    pub line: usize,
}

impl Overview {
    pub fn of(queue: &Queue, log: &LogSummary) -> Self {
        let queued = |task: &Task| {
            let history = task.id().and_then(|id| log.history(id));
            Item::new(Some(task), history, state_of(task, history))
        };
        let lost = |found| Item { state: "lost", ..Item::logged(found) };
        let ended = log.recent_outcomes(RECENT).into_iter().filter(|(id, _)| queue.task(id).is_none());
        Self {
            tasks: queue.tasks.iter().map(queued).collect(),
            lost: log.lost_tasks(queue).into_iter().map(lost).collect(),
            recent: ended.map(Item::logged).collect(),
            plan: log.waiting_plan().map(Item::logged),
        }
    }

    /// What an answer would go to: the first task that waits, or else the Planner.
    pub fn waiting(&self) -> Option<&Item> {
        self.tasks.iter().find(|item| item.state == State::Waiting.name()).or(self.plan.as_ref())
    }
}

/// Where a queued task stands, in one word.
pub fn state_of(task: &Task, history: Option<&History>) -> &'static str {
    match history.map(|history| history.state) {
        _ if history.is_some_and(|history| history.is_finished) => State::Done.name(),
        _ if task.awaits_answer(history) => State::Waiting.name(),
        _ if task.is_ambiguous() => "unassigned",
        Some(state @ (State::Started | State::Stopped)) => state.name(),
        _ => State::Queued.name(),
    }
}

impl Task {
    /// Whether the task waits for an answer: its line says so, or a question was logged and the line not yet marked.
    pub fn awaits_answer(&self, history: Option<&History>) -> bool {
        self.is_waiting() || history.is_some_and(|history| history.state == State::Waiting)
    }
}

impl Item {
    fn new(task: Option<&Task>, history: Option<&History>, state: &'static str) -> Self {
        let owned = |text: Option<&str>| text.map(str::to_owned);
        Self {
            task_id: owned(task.and_then(Task::id)),
            mode: owned(task.and_then(Task::mode)),
            goal: owned(task.and_then(Task::goal)),
            briefing: task.and_then(Task::briefing),
            state,
            question: history.filter(|_| state == State::Waiting.name()).and_then(|history| history.question.clone()),
            message: history.map(|history| history.since.message.clone()).filter(|message| !message.is_empty()),
            line: task.map_or(0, |task| task.line),
        }
    }

    fn logged((id, history): (&str, &History)) -> Self {
        let kept = Queue::parse(history.queue_line.as_deref().unwrap_or_default());
        let item = Self::new(kept.tasks.first(), Some(history), history.state.name());
        Self { task_id: Some(id.to_owned()), line: history.since.line, ..item }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn joins_the_queue_with_the_log() {
        let queue = r#"{"taskId": "A", "status": "NeedsClarificationInQueue"}
            {"taskId": "B", "suggested_mode": "AMBIGUOUS_EXPERT_CHOICE"}
            {"taskId": "C"}"#;
        let log = r#"{"task_id": "A", "event_type": "USER_CLARIFICATION_REQUEST", "details": {"question": "Which?"}}
            {"task_id": "D", "event_type": "EXPERT_REPORT", "details": {"status": "Failed", "error_details": "503"}}
            {"task_id": "E", "event_type": "TASK_QUEUED", "agent_slug": "roo-ls", "details": {"task": {"goal_for_expert": "G"}}}"#;
        let overview = Overview::of(&Queue::parse(queue), &LogSummary::read(log.as_bytes()).unwrap());
        assert_eq!(
            overview.tasks.iter().map(|item| item.state).collect::<Vec<_>>(),
            ["waiting", "unassigned", "queued"]
        );
        assert_eq!(overview.waiting().unwrap().question.as_deref(), Some("Which?"));
        assert_eq!((overview.recent[0].state, overview.recent[0].message.as_deref()), ("failed", Some("503")));
        assert_eq!((overview.lost[0].goal.as_deref(), overview.lost[0].line), (Some("G"), 3));
    }
}
