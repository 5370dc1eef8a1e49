//! The activity log. It grows without limit, so it is read as a stream and only a summary is kept.

mod event;
mod history;
mod problem;

use std::io::{self, BufRead};

pub use event::{Event, OWN_SLUG, Severity, Status, kind};
pub use history::{Brief, Exchange, History, State};
pub use problem::{Problem, ProblemKind};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Queue;
use crate::syntax::jsonl::{Stream, StreamedRow};
use crate::text::Span;

/// How many problems are kept. The others are only counted.
pub const MOST_PROBLEMS: usize = 20;

/// What the log says, in memory that grows with the number of tasks and not with the number of events.
#[derive(Clone, Debug, Default)]
pub struct LogSummary {
    tasks: FxHashMap<String, History>,
    pub event_count: usize,
    /// The first [`MOST_PROBLEMS`] problems, in order.
    pub problems: Vec<Problem>,
    /// The first problem that did not fit among those, and how many did not.
    pub more_problems: Option<(Problem, usize)>,
    /// The first line that passes a limit, if it is not among the problems above.
    pub late_too_large: Option<Problem>,
}

impl LogSummary {
    pub fn read(reader: impl BufRead) -> io::Result<Self> {
        let mut summary = Self::default();
        let mut stream = Stream::new(reader);
        while let Some(streamed) = stream.next_row()? {
            if let Some((kind, span, message)) = problem::of_syntax(&streamed) {
                summary.note_problem(kind, &streamed, span, message);
            }
            streamed.row.objects.iter().for_each(|object| summary.note_event(&streamed, *object));
        }
        Ok(summary)
    }

    fn note_event(&mut self, streamed: &StreamedRow, object: Span) {
        let text = streamed.text(object);
        let event = Event::parse(&text);
        self.event_count += 1;
        for (value, message) in problem::of_fields(&event) {
            // Replacing bytes that are not UTF-8 moves offsets; then the whole object is marked.
            let span = if text.len() == object.len() { Span::of(value, &text).shifted(object.start) } else { object };
            self.note_problem(ProblemKind::Field, streamed, span, message);
        }
        let Some(id) = event.task_id() else { return };
        match self.tasks.get_mut(&*id) {
            Some(history) => history.record(&event, streamed.row.line),
            None => self.tasks.entry(id.into_owned()).or_default().record(&event, streamed.row.line),
        }
    }

    fn note_problem(&mut self, kind: ProblemKind, streamed: &StreamedRow, span: Span, message: String) {
        let problem = || Problem::new(kind, streamed, span, message);
        if self.problems.len() < MOST_PROBLEMS {
            self.problems.push(problem());
        } else if kind == ProblemKind::TooLarge && self.too_large().next().is_none() {
            self.late_too_large = Some(problem());
        } else {
            self.more_problems.get_or_insert_with(|| (problem(), 0)).1 += 1;
        }
    }

    /// The kept problems that are about a limit.
    pub fn too_large(&self) -> impl Iterator<Item = &Problem> {
        self.problems.iter().chain(&self.late_too_large).filter(|problem| problem.kind == ProblemKind::TooLarge)
    }

    pub fn history(&self, task_id: &str) -> Option<&History> {
        self.tasks.get(task_id)
    }

    /// Every task that the log mentions, in no order.
    pub fn histories(&self) -> impl Iterator<Item = (&str, &History)> {
        self.tasks.iter().map(|(id, history)| (id.as_str(), history))
    }

    /// Whether the last report on the task says `Done`.
    pub fn is_finished(&self, task_id: &str) -> bool {
        self.history(task_id).is_some_and(|history| history.is_finished)
    }

    /// The last `most` tasks that ended as done or failed, latest first.
    pub fn recent_outcomes(&self, most: usize) -> Vec<(&str, &History)> {
        let ended = self.in_order(|_, history| matches!(history.state, State::Done | State::Failed));
        ended.into_iter().rev().take(most).collect()
    }

    /// The tasks that this program queued and that left the queue without a word in the log, oldest first.
    pub fn lost_tasks(&self, queue: &Queue) -> Vec<(&str, &History)> {
        let queued: FxHashSet<&str> = queue.ids().collect();
        self.in_order(|id, history| history.should_be_queued() && !queued.contains(id))
    }

    /// The latest plan, if the Planner has asked a question about it and has not finished since.
    pub fn waiting_plan(&self) -> Option<(&str, &History)> {
        let is_open =
            |history: &History| history.question.is_some() && !matches!(history.state, State::Done | State::Failed);
        self.in_order(|_, history| history.is_plan).pop().filter(|(_, history)| is_open(history))
    }

    fn in_order(&self, is_wanted: impl Fn(&str, &History) -> bool) -> Vec<(&str, &History)> {
        let mut found: Vec<_> = self.histories().filter(|(id, history)| is_wanted(id, history)).collect();
        found.sort_by_key(|(id, history)| (history.since.line, *id));
        found
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn event(agent: &str, id: &str, kind: &str, details: &str) -> String {
        format!(r#"{{"agent_slug": "{agent}", "task_id": "{id}", "event_type": "{kind}", "details": {{{details}}}}}"#)
    }

    fn queued(id: &str) -> String {
        event(OWN_SLUG, id, kind::QUEUED, &format!(r#""task": {{"taskId": "{id}"}}"#))
    }

    fn read(lines: &[String]) -> LogSummary {
        LogSummary::read(lines.join("\n").as_bytes()).unwrap()
    }

    #[test]
    fn the_last_report_decides_until_the_task_is_queued_again() {
        let report = |id, status| event("x", id, kind::REPORT_RECEIVED, &format!(r#""status": "{status}""#));
        let log = read(&[
            report("A", "Failed"),
            report("A", "Done"),
            report("B", "Done"),
            report("B", "Failed"),
            report("C", "Done"),
            event(OWN_SLUG, "C", kind::REQUEUED, ""),
        ]);
        assert_eq!(["A", "B", "C", "D"].map(|id| log.is_finished(id)), [true, false, false, false]);
        assert_eq!(log.recent_outcomes(9).iter().map(|(id, _)| *id).collect::<Vec<_>>(), ["B", "A"]);
    }

    #[test]
    fn a_task_is_lost_if_it_left_the_queue_without_a_word() {
        let log = read(&[
            queued("still-there"),
            queued("lost"),
            event(OWN_SLUG, "lost", kind::MOVED, ""),
            queued("removed"),
            event(OWN_SLUG, "removed", kind::REMOVED, ""),
            queued("taken"),
            event("rooroo-navigator", "taken", "ANYTHING", ""),
        ]);
        let lost = log.lost_tasks(&Queue::parse(r#"{"taskId": "still-there"}"#));
        assert_eq!(lost.iter().map(|(id, _)| *id).collect::<Vec<_>>(), ["lost"]);
        assert_eq!(lost[0].1.queue_line.as_deref(), Some(r#"{"taskId": "lost"}"#));
    }

    #[test]
    fn keeps_the_last_events_and_every_answer() {
        let mut lines = vec![event("x", "A", "NOTE", ""); 9];
        lines.push(event("x", "A", kind::QUESTION, r#""message": "Unclear.", "question": "Which?""#));
        lines.push(event(OWN_SLUG, "A", kind::ANSWER, r#""answer": "This.""#));
        let log = read(&lines);
        let history = log.history("A").unwrap();
        assert_eq!(history.event_count, 11);
        assert_eq!(history.recent.iter().map(|brief| brief.line).collect::<Vec<_>>(), [7, 8, 9, 10, 11]);
        assert_eq!(history.exchanges, [Exchange { question: "Which?".into(), answer: "This.".into() }]);
    }

    #[test]
    fn reports_bad_values_and_passes_over_what_is_usual() {
        let lines = [
            r#"{"timestamp": "2026-01-05T10:00:00.123+01:00", "severity": "WARN"}\n"#,
            r#"{"timestamp": "2026-01-05T10:00:00", "severity": null}"#,
            r#"{"timestamp": "{now}", "severity": "warning"}"#,
            "not json",
        ];
        let log = read(&lines.map(str::to_owned));
        let found: Vec<_> = log.problems.iter().map(|p| (p.line, p.span.text(&p.text))).collect();
        assert_eq!(found, [(3, r#""{now}""#), (3, r#""warning""#), (4, "not json")]);
        assert!(log.problems[1].message.ends_with("did you mean `WARN`?"));
    }

    #[test]
    fn counts_the_problems_that_it_does_not_keep() {
        let mut lines = vec!["no".to_owned(); 50];
        lines.push(format!("{}1{}", r#"{"a":"#.repeat(300), "}".repeat(300)));
        let log = read(&lines);
        assert_eq!(log.problems.len(), MOST_PROBLEMS);
        assert_eq!(log.more_problems.as_ref().map(|(first, count)| (first.line, *count)), Some((21, 30)));
        assert_eq!(log.too_large().map(|problem| problem.line).collect::<Vec<_>>(), [51]);
    }
}
