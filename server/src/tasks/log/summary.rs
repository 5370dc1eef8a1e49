//! What the log says, in memory that grows with the number of tasks and not with the number of events.

use std::io::{self, Read};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::entry::Entry;
use super::history::History;
use crate::syntax::jsonl::{Bookmark, Filler, Row, Stream, StreamedRow};
use crate::tasks::usage::Usage;
use crate::text::Span;

/// How many faults are kept. The others are only counted.
const MAX_FAULTS: usize = 20;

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
    /// Whether it is known that no runner is running in the workspace. Whoever reads the log from disk sets it.
    pub is_runner_gone: bool,
    /// The end of the last row, unless further lines could change what has been read.
    pub bookmark: Option<Bookmark>,
}

impl LogSummary {
    pub fn read(reader: impl Read) -> io::Result<Self> {
        Self::default().resume(reader, Bookmark::START)
    }

    /// Reads the rest of the log. `reader` is positioned at `from`, which is this summary's bookmark.
    pub fn resume(mut self, reader: impl Read, from: Bookmark) -> io::Result<Self> {
        let mut stream = Stream::resume(reader, from);
        while let Some(streamed) = stream.next_row()? {
            // A log in the wrong encoding has that fault on every line. It is reported once.
            let is_repeat = self.is_misencoded && streamed.row.is_misencoded();
            self.is_misencoded |= streamed.row.is_misencoded();
            if let Some((fault, span)) = Fault::of_row(&streamed.row).filter(|_| !is_repeat) {
                self.add_fault(fault, &streamed, span);
            }
            for object in &streamed.row.objects {
                self.add_entry(&streamed, *object);
            }
            self.bookmark = streamed.is_settled.then(|| streamed.bookmark(streamed.row.span.end));
        }
        Ok(self)
    }

    fn add_entry(&mut self, streamed: &StreamedRow, object: Span) {
        let text = streamed.text(object);
        let entry = Entry::parse(&text);
        for (fault, value) in Fault::of_entry(&entry) {
            // Replacing bytes that are not UTF-8 moves offsets; then the whole object is marked.
            let span = if text.len() == object.len() { Span::of(value, &text).shifted(object.start) } else { object };
            self.add_fault(fault, streamed, span);
        }
        let Some(id) = entry.task_id() else { return };
        let history = match self.tasks.get_mut(&*id) {
            Some(history) => history,
            None => self.tasks.entry(id.into()).or_default(),
        };
        Arc::make_mut(history).add(&entry, streamed.row.line);
    }

    fn add_fault(&mut self, fault: Fault, streamed: &StreamedRow, span: Span) {
        let is_first_past_limit = matches!(fault, Fault::TooLarge(_)) && self.too_large().next().is_none();
        let line = || {
            let (line, text, span) = streamed.excerpt(span);
            FaultyLine { fault, line, text, span }
        };
        if self.faults.len() < MAX_FAULTS {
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

    /// What the agents of the last command took, unless no agent has ever started.
    pub fn last_run(&self) -> Option<Usage> {
        let latest = self.tasks.values().max_by_key(|history| history.work().start_line)?;
        let mut usage = Usage::default();
        for history in self.tasks.values().filter(|history| history.counter.run == latest.counter.run) {
            usage += history.counter.in_last_run();
        }
        (usage.turns > 0).then_some(usage)
    }

    /// Every task that the log mentions, in no order.
    pub fn histories(&self) -> impl Iterator<Item = (&str, &History)> {
        self.tasks.iter().map(|(id, history)| (&**id, &**history))
    }
}

/// What is wrong with a line of the log.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fault {
    /// Not one object on one line, with the reader's reason.
    Syntax(String),
    TooLarge(String),
    Timestamp,
    Severity,
}

/// A fault with enough of its surroundings to show it, since the log's text is not kept.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FaultyLine {
    pub fault: Fault,
    /// Counted from 1.
    pub line: usize,
    /// That line, or the start of one that is too long.
    pub text: String,
    /// The fault in `text`.
    pub span: Span,
}

impl Fault {
    /// Why a row is not one object on one line. A literal `\n` after the object is so usual that it does not count.
    fn of_row(row: &Row) -> Option<(Self, Span)> {
        let is_usual = row.objects.len() <= 1 && !row.is_spread && row.unreadable.is_none();
        if is_usual && !matches!(row.filler, Some((Filler::List, _))) {
            return None;
        }
        let (span, reason) = row.flaw()?;
        Some((if row.is_too_large() { Self::TooLarge(reason) } else { Self::Syntax(reason) }, span))
    }

    /// The values of `entry` that are present and invalid, each as written.
    fn of_entry<'a>(entry: &Entry<'a>) -> impl Iterator<Item = (Self, &'a str)> {
        let is_time =
            |text: &str| text.parse::<jiff::Timestamp>().is_ok() || text.parse::<jiff::civil::DateTime>().is_ok();
        let timestamp = entry.fields.raw("timestamp").filter(|_| !entry.timestamp().is_some_and(|text| is_time(&text)));
        let is_documented = |raw: &str| entry.severity().is_some_and(|known| known.name() == raw.trim_matches('"'));
        let severity = entry.fields.raw("severity").filter(|raw| !is_documented(raw));
        timestamp.map(|raw| (Self::Timestamp, raw)).into_iter().chain(severity.map(|raw| (Self::Severity, raw)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tasks::log::Exchange;
    use crate::tasks::log::entry::OWN_SLUG;

    fn event(agent: &str, id: &str, kind: &str, details: &str) -> String {
        format!(r#"{{"agent_slug": "{agent}", "task_id": "{id}", "event_type": "{kind}", "details": {{{details}}}}}"#)
    }

    fn read(lines: &[String]) -> LogSummary {
        LogSummary::read(lines.join("\n").as_bytes()).unwrap()
    }

    #[test]
    fn the_last_report_decides_until_the_task_is_queued_again() {
        let report = |id, status| event("x", id, "EXPERT_REPORT_RECEIVED", &format!(r#""status": "{status}""#));
        let log = read(&[
            report("A", "Failed"),
            report("A", "Done"),
            report("B", "Done"),
            report("B", "Failed"),
            report("C", "Done"),
            event(OWN_SLUG, "C", "TASK_REQUEUED", ""),
        ]);
        assert_eq!(["A", "B", "C"].map(|id| log.history(id).unwrap().is_finished), [true, false, false]);
    }

    #[test]
    fn going_on_from_a_bookmark_gives_what_reading_it_all_gives() {
        let done = event("x", "A", "EXPERT_REPORT", r#""status": "Done""#);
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

    /// The usage of one task, whose events come a minute apart.
    fn usage(events: &[(&str, &str)]) -> String {
        let line = |(minute, (kind, details)): (usize, &(&str, &str))| {
            event(OWN_SLUG, "A", kind, details).replacen(
                '{',
                &format!(r#"{{"timestamp": "2026-01-05T09:{minute:02}:00Z", "#),
                1,
            )
        };
        read(&events.iter().enumerate().map(line).collect::<Vec<_>>()).history("A").unwrap().usage().describe()
    }

    #[test]
    fn a_turn_counts_once_wherever_the_log_ends() {
        let events = [
            ("QUEUE_DISPATCH", ""),
            ("PROOF_STARTED", r#""turn": {"cost": {"totalCost": 0.1}, "seconds": 5}"#),
            ("PROOF_FAILED", r#""cost": {"totalCost": 0.1}, "seconds": 7"#),
            ("PROOF_STARTED", r#""turn": {"cost": {"totalCost": 0.2}, "seconds": 1}"#),
            ("AGENT_ERROR", ""),
            ("PROOF_STARTED", ""),
            ("EXPERT_REPORT", ""),
        ];
        let totals: Vec<String> = (1..=events.len()).map(|length| usage(&events[..length])).collect();
        assert_eq!(totals[..3], ["1 turn, 0 s, cost unknown", "1 turn, 5 s, $0.10", "1 turn, 7 s, $0.10"]);
        assert_eq!(totals[3..], ["2 turns, 8 s, $0.30"; 4]);
    }

    #[test]
    fn a_log_without_seconds_is_timed_by_its_timestamps() {
        let events = [("QUEUE_DISPATCH", ""), ("AGENT_RETRY", ""), ("EXPERT_REPORT", r#""cost": {"totalCost": 2}"#)];
        assert_eq!(usage(&events), "2 turns, 2 min 0 s, at least $2.00");
    }

    #[test]
    fn the_last_run_has_only_its_own_turns() {
        let turn = |id, run, dollars| {
            let cost = format!(r#""cost": {{"totalCost": {dollars}}}, "seconds": 1"#);
            [
                event(OWN_SLUG, id, "QUEUE_DISPATCH", &format!(r#""run": "{run}""#)),
                event(OWN_SLUG, id, "AGENT_ERROR", &cost),
            ]
        };
        let log = read(&[turn("A", 1, 8), turn("B", 1, 4), turn("A", 2, 2), turn("C", 2, 1)].concat());
        assert_eq!(log.last_run().unwrap().describe(), "2 turns, 2 s, $3.00");
    }

    #[test]
    fn keeps_the_last_events_and_every_answer() {
        let mut lines = vec![event("x", "A", "NOTE", ""); 9];
        lines.push(event("x", "A", "USER_CLARIFICATION_REQUEST", r#""message": "Unclear.", "question": "Which?""#));
        lines.push(event(OWN_SLUG, "A", "USER_DECISION", r#""answer": "This.""#));
        let log = read(&lines);
        let history = log.history("A").unwrap();
        assert_eq!(history.event_count, 11);
        assert_eq!(history.recent.iter().map(|brief| brief.line).collect::<Vec<_>>(), [7, 8, 9, 10, 11]);
        assert_eq!(history.work().exchanges, [Exchange { question: "Which?".into(), answer: "This.".into() }]);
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
        assert_eq!(log.faults.len(), MAX_FAULTS);
        assert_eq!(log.more_faults.as_ref().map(|(first, count)| (first.line, *count)), Some((21, 30)));
        assert_eq!(log.too_large().map(|(line, _)| line.line).collect::<Vec<_>>(), [51]);
    }
}
