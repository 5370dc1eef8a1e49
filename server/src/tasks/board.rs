//! The queue and the log seen together. A task's state is decided here and nowhere else.

use super::log::History;
use super::{LogSummary, Queue, State, Task, ids};
use crate::text::words;

const RECENT: usize = 10;

#[derive(Clone, Copy)]
pub struct TaskBoard<'a> {
    pub queue: &'a Queue,
    pub log: &'a LogSummary,
}

/// One task, with what the queue and the log say about it.
#[derive(Clone, Copy, Debug)]
pub struct TaskStatus<'a> {
    pub id: Option<&'a str>,
    pub state: State,
    /// Its entry, while it is in the queue.
    pub queued: Option<&'a Task>,
    pub history: Option<&'a History>,
}

impl<'a> TaskBoard<'a> {
    pub fn status_of_queued(self, task: &'a Task) -> TaskStatus<'a> {
        let history = task.id().and_then(|id| self.log.history(id)).filter(|known| !known.is_about_another(task));
        let state = match history.map(|history| (history, history.state)) {
            Some((history, _)) if history.is_finished => State::Done,
            Some((history, _)) if history.has_just_failed() => State::Failed,
            // A question is logged before the task's line is marked.
            Some((_, State::Waiting)) => State::Waiting,
            _ if task.is_waiting() => State::Waiting,
            _ if task.is_ambiguous() => State::Unassigned,
            Some((history, State::Started | State::Stopped)) => self.logged_state(history),
            _ => State::Queued,
        };
        TaskStatus { id: task.id(), state, queued: Some(task), history }
    }

    pub fn status_of(self, id: &'a str) -> TaskStatus<'a> {
        if let Some(task) = self.queue.task(id) {
            return self.status_of_queued(task);
        }
        let history = self.log.history(id);
        let logged =
            |history: &History| if history.should_be_queued() { State::Lost } else { self.logged_state(history) };
        TaskStatus { id: Some(id), state: history.map_or(State::Unknown, logged), queued: None, history }
    }

    /// A task that a runner started is running only while a runner lives. For the Navigator, that cannot be known.
    fn logged_state(self, history: &History) -> State {
        if history.is_started_by_runner() && self.log.is_runner_gone { State::Stopped } else { history.state }
    }

    /// Whether the last report on the task says `Done`, which makes its briefing history.
    pub fn is_finished(self, id: &'a str) -> bool {
        self.status_of(id).history.is_some_and(|history| history.is_finished)
    }

    /// The tasks of the queue, in its order.
    pub fn queued(self) -> impl Iterator<Item = TaskStatus<'a>> {
        self.queue.tasks.iter().map(move |task| self.status_of_queued(task))
    }

    /// The tasks that an agent is working on: those of the queue, then a plan or a loop.
    pub fn running(self) -> Vec<TaskStatus<'a>> {
        let unqueued = self.unqueued(|history| history.is_started_by_runner() || history.is_in_editor());
        self.queued().chain(unqueued).filter(|task| task.state == State::Started).collect()
    }

    /// The lost tasks, oldest first. Retrying one restores it.
    pub fn lost(self) -> Vec<TaskStatus<'a>> {
        self.unqueued(History::should_be_queued)
    }

    /// The tasks that failed and were neither retried nor dismissed, oldest first.
    pub fn failed(self) -> Vec<TaskStatus<'a>> {
        self.unqueued(|history| history.state == State::Failed && !history.is_dismissed)
    }

    /// The last tasks that ended, latest first.
    pub fn recent(self) -> Vec<TaskStatus<'a>> {
        self.unqueued(|history| history.state.has_ended()).into_iter().rev().take(RECENT).collect()
    }

    /// What waits for an answer: the first such task, or else the Planner.
    pub fn waiting(self) -> Option<TaskStatus<'a>> {
        self.queued().find(|task| task.state == State::Waiting).or_else(|| self.open_plan())
    }

    /// The task that an answer goes to: the one that `typed` names, or else the first that waits, or else the Planner.
    pub fn answer_target(self, typed: Option<&str>) -> Result<TaskStatus<'a>, String> {
        let Some(typed) = typed else {
            let (waiting, first) = (self.waiting(), self.queued().next());
            let found =
                waiting.filter(|task| task.queued.is_some()).or(first.filter(|task| task.takes_answer())).or(waiting);
            let found = found.filter(|task| task.id.is_some());
            return found.ok_or_else(|| "no task is waiting for an answer; `roo-ls queue list` shows the queue".into());
        };
        let plans = self.log.histories().filter(|(_, history)| history.is_plan).map(|(id, _)| id);
        let found = ids::find(typed, self.queue.ids().chain(plans), self.log)?.map(|id| self.status_of(id));
        found.filter(|task| task.takes_answer()).ok_or_else(|| {
            format!("no task `{typed}` is waiting for an answer; `roo-ls queue list` shows those that are")
        })
    }

    /// The latest plan, if the Planner has asked a question about it and has not finished since.
    fn open_plan(self) -> Option<TaskStatus<'a>> {
        let plan = self.unqueued(|history| history.is_plan).pop()?;
        (plan.history?.work().question.is_some() && !plan.state.has_ended() && plan.state != State::Removed)
            .then_some(plan)
    }

    fn unqueued(self, is_wanted: impl Fn(&History) -> bool) -> Vec<TaskStatus<'a>> {
        let wanted = self.log.histories().filter(|(id, history)| is_wanted(history) && self.queue.task(id).is_none());
        let mut found: Vec<_> = wanted.map(|(id, _)| self.status_of(id)).collect();
        found.sort_by_key(|task| (task.line(), task.id));
        found
    }
}

impl<'a> TaskStatus<'a> {
    /// The task as it is queued, or else as it was last logged.
    pub fn task(self) -> Option<Task> {
        self.queued.cloned().or_else(|| self.history?.task())
    }

    /// Whether the task can be answered. After an agent's error, the last answer may still be corrected.
    pub fn takes_answer(self) -> bool {
        let has_asked = self.history.is_some_and(|history| history.work().question.is_some());
        self.state == State::Waiting || (self.state == State::Stopped && has_asked)
    }

    /// What to tell someone who has removed or assigned the task, if an agent is working on it.
    pub fn running_warning(self) -> Option<String> {
        let stop = format!("; {} ends it", ids::command("stop", self.id?));
        let way_out = if self.history?.is_started_by_runner() { &stop } else { "" };
        let id = words::excerpt(self.id?, 80);
        (self.state == State::Started)
            .then(|| format!("`{id}` is being worked on, and its agent goes on as it was started{way_out}"))
    }

    /// What a waiting task asks, if the log knows.
    pub fn question(self) -> Option<&'a str> {
        let history = self.history.filter(|_| self.state == State::Waiting)?;
        Some(&history.work().question.as_ref()?.text)
    }

    /// The message of the event that led to the state.
    pub fn message(self) -> Option<&'a str> {
        Some(self.history?.since.message.as_str()).filter(|message| !message.is_empty())
    }

    /// Its line in the queue, or in the log if it is not queued. Counted from 1.
    pub fn line(self) -> usize {
        self.queued.map(|task| task.line).or(self.history.map(|history| history.since.line)).unwrap_or(0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(queue: &str, log: &str) -> (Queue, LogSummary) {
        (Queue::parse(queue), LogSummary::read(log.as_bytes()).unwrap())
    }

    #[test]
    fn joins_the_queue_with_the_log() {
        let (queue, log) = &read(
            r#"{"taskId": "A", "status": "NeedsClarificationInQueue"}
            {"taskId": "B", "suggested_mode": "AMBIGUOUS_EXPERT_CHOICE"}
            {"taskId": "C"}
            {"taskId": "F"}"#,
            r#"{"task_id": "A", "event_type": "USER_CLARIFICATION_REQUEST", "details": {"question": "Which?"}}
            {"task_id": "D", "event_type": "EXPERT_REPORT", "details": {"status": "Failed", "error_details": "503"}}
            {"task_id": "E", "event_type": "TASK_QUEUED", "agent_slug": "roo-ls", "details": {"task": {"goal_for_expert": "G"}}}
            {"task_id": "F", "event_type": "EXPERT_REPORT", "details": {"status": "Failed"}}"#,
        );
        let board = TaskBoard { queue, log };
        let states: Vec<_> = board.queued().map(|task| task.state.name()).collect();
        assert_eq!(states, ["waiting", "unassigned", "queued", "failed"]);
        assert_eq!(board.waiting().unwrap().question(), Some("Which?"));
        let ([failed], [lost]) = (&board.recent()[..], &board.lost()[..]) else { panic!() };
        assert_eq!((failed.state, failed.message()), (State::Failed, Some("503")));
        assert_eq!((lost.state, lost.task().unwrap().goal(), lost.line()), (State::Lost, Some("G"), 3));
    }

    #[test]
    fn a_task_is_lost_if_it_left_the_queue_without_a_word() {
        let event = |agent, id, kind| {
            let details = format!(r#""details": {{"task": {{"taskId": "{id}"}}}}"#);
            format!(r#"{{"agent_slug": "{agent}", "task_id": "{id}", "event_type": "{kind}", {details}}}"#)
        };
        let queued = ["still-there", "lost", "removed", "taken"].map(|id| event("roo-ls", id, "TASK_QUEUED"));
        let later = [
            event("roo-ls", "lost", "TASK_MOVED"),
            event("roo-ls", "removed", "TASK_REMOVED"),
            event("rooroo-navigator", "taken", "ANYTHING"),
        ];
        let (queue, log) = &read(r#"{"taskId": "still-there"}"#, &[&queued[..], &later].concat().join("\n"));
        assert_eq!(TaskBoard { queue, log }.lost().iter().map(|task| task.id).collect::<Vec<_>>(), [Some("lost")]);
    }
}
