//! What the log says, in memory that grows with the number of tasks and not with the number of events.

use std::io::{self, Read};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Event, Fault, FaultyLine, History};
use crate::syntax::jsonl::{Bookmark, Stream, StreamedRow};
use crate::text::Span;

/// How many faults are kept. The others are only counted.
const MOST_FAULTS: usize = 20;

/// A clone shares the histories, so that going on from a summary that is still in use costs little.
#[derive(Clone, Debug, Default)]
pub struct LogSummary {
    tasks: FxHashMap<Arc<str>, Arc<History>>,
    /// The first faults, in order.
    pub faults: Vec<FaultyLine>,
    /// The first fault that did not fit among those, and how many did not.
    pub more_faults: Option<(FaultyLine, usize)>,
    /// The first line that passes a limit, if it is not among the faults above.
    late_too_large: Option<FaultyLine>,
    is_misencoded: bool,
    /// Whether it is known that no runner is at work in the workspace. The log's reader finds that out.
    pub is_runner_gone: bool,
    /// The end of the last row, unless further lines could change what has been read.
    pub bookmark: Option<Bookmark>,
}

impl LogSummary {
    pub fn read(reader: impl Read) -> io::Result<Self> {
        Self::default().resume(reader, Bookmark::START)
    }

    /// Takes in the rest of the log. `reader` stands at `from`, which is this summary's bookmark.
    pub fn resume(mut self, reader: impl Read, from: Bookmark) -> io::Result<Self> {
        let mut stream = Stream::resume(reader, from);
        while let Some(streamed) = stream.next_row()? {
            if let Some((fault, span)) = Fault::of_row(&streamed.row)
                && !(streamed.row.is_misencoded() && std::mem::replace(&mut self.is_misencoded, true))
            {
                self.note_fault(fault, &streamed, span);
            }
            streamed.row.objects.iter().for_each(|object| self.note_event(&streamed, *object));
            self.bookmark = streamed.is_settled.then(|| streamed.bookmark(streamed.row.span.end));
        }
        Ok(self)
    }

    fn note_event(&mut self, streamed: &StreamedRow, object: Span) {
        let text = streamed.text(object);
        let event = Event::parse(&text);
        for (fault, value) in Fault::of_event(&event) {
            // Replacing bytes that are not UTF-8 moves offsets; then the whole object is marked.
            let span = if text.len() == object.len() { Span::of(value, &text).shifted(object.start) } else { object };
            self.note_fault(fault, streamed, span);
        }
        let Some(id) = event.task_id() else { return };
        let history = match self.tasks.get_mut(&*id) {
            Some(history) => history,
            None => self.tasks.entry(id.into()).or_default(),
        };
        Arc::make_mut(history).record(&event, streamed.row.line);
    }

    fn note_fault(&mut self, fault: Fault, streamed: &StreamedRow, span: Span) {
        let is_first_past_limit = matches!(fault, Fault::TooLarge(_)) && self.too_large().next().is_none();
        let line = || FaultyLine::new(fault, streamed, span);
        if self.faults.len() < MOST_FAULTS {
            self.faults.push(line());
        } else if is_first_past_limit {
            self.late_too_large = Some(line());
        } else {
            self.more_faults.get_or_insert_with(|| (line(), 0)).1 += 1;
        }
    }

    /// The kept lines that pass a limit, each with that limit in words.
    pub fn too_large(&self) -> impl Iterator<Item = (&FaultyLine, &str)> {
        self.faults.iter().chain(&self.late_too_large).filter_map(|line| match &line.fault {
            Fault::TooLarge(limit) => Some((line, limit.as_str())),
            _ => None,
        })
    }

    pub fn history(&self, task_id: &str) -> Option<&History> {
        self.tasks.get(task_id).map(|history| &**history)
    }

    /// Every task that the log mentions, in no order.
    pub fn histories(&self) -> impl Iterator<Item = (&str, &History)> {
        self.tasks.iter().map(|(id, history)| (&**id, &**history))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tasks::log::{Exchange, OWN_SLUG, kind};

    fn event(agent: &str, id: &str, kind: &str, details: &str) -> String {
        format!(r#"{{"agent_slug": "{agent}", "task_id": "{id}", "event_type": "{kind}", "details": {{{details}}}}}"#)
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
        assert_eq!(["A", "B", "C"].map(|id| log.history(id).unwrap().is_finished), [true, false, false]);
    }

    #[test]
    fn going_on_from_a_bookmark_gives_what_reading_it_all_gives() {
        let done = event("x", "A", kind::REPORT, r#""status": "Done""#);
        let pieces = [
            &done,
            r#"{"task_id": "B", "severity": 1}\n"#,
            "{\"details\":",
            "{",
            "  \"task_id\": \"A\"",
            "}",
            "no",
            "",
        ];
        let told = |log: &LogSummary| format!("{:?}", (log.history("A"), log.history("B"), &log.faults, log.bookmark));
        let (mut random, mut resumed) = (fastrand::Rng::with_seed(5), 0);
        for _ in 0..3000 {
            let mut line = |_| random.choice(pieces).unwrap().to_owned() + random.choice(["\n", "\r\n"]).unwrap();
            let [start, more] = [3, 2].map(|count| (0..count).map(&mut line).collect::<String>());
            let (earlier, whole) = (LogSummary::read(start.as_bytes()).unwrap(), start + &more);
            let Some(from) = earlier.bookmark else { continue };
            let later = earlier.resume(&whole.as_bytes()[from.offset as usize..], from).unwrap();
            assert_eq!(told(&later), told(&LogSummary::read(whole.as_bytes()).unwrap()), "{whole}");
            resumed += 1;
        }
        assert!(resumed > 500, "only {resumed} logs had a bookmark");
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
        let found: Vec<_> = log.faults.iter().map(|p| (p.line, p.span.text(&p.text))).collect();
        assert_eq!(found, [(3, r#""{now}""#), (3, r#""warning""#), (4, "not json")]);
        assert_eq!((&log.faults[0].fault, &log.faults[1].fault), (&Fault::Timestamp, &Fault::Severity));
    }

    #[test]
    fn counts_the_problems_that_it_does_not_keep() {
        let mut lines = vec!["no".to_owned(); 50];
        lines.push(format!("{}1{}", r#"{"a":"#.repeat(300), "}".repeat(300)));
        let log = read(&lines);
        assert_eq!(log.faults.len(), MOST_FAULTS);
        assert_eq!(log.more_faults.as_ref().map(|(first, count)| (first.line, *count)), Some((21, 30)));
        assert_eq!(log.too_large().map(|(line, _)| line.line).collect::<Vec<_>>(), [51]);
    }
}
