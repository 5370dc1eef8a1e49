//! An event with the fields that any event may have, and its line in the log.

use jiff::Timestamp;
use serde::{Serialize, Serializer};
use serde_json::value::{RawValue, to_raw_value};

use super::changes::{BranchName, Changes, FlaggedFile, KeptWork, Landed, ObjectId, PendingWork, ReportSummary, Trees};
use super::entry::{Entry, OWN_SLUG, ReportStatus, Severity};
use super::event::Event;
use crate::syntax::jsonl;
use crate::tasks::usage::{Cost, Turn};
use crate::text::secrets;

/// The most bytes of one text or list that are logged, so that no line passes the limit of the log's readers.
const MAX_VALUE_BYTES: usize = 32 * 1024;
/// The longest queue line that the log can keep.
pub const MAX_TASK_BYTES: usize = jsonl::LINE_LIMIT / 2;

#[derive(Clone, Debug, PartialEq)]
pub struct Record {
    pub event: Event,
    pub task_id: Option<String>,
    pub message: String,
    pub severity: Severity,
    /// The expert whose report this is. `None` for an event of roo-ls itself.
    pub expert: Option<String>,
    /// The task as it is queued, from which it can be put back.
    pub queue_line: Option<String>,
    /// Set on the last event of a turn.
    pub turn: Option<Turn>,
    /// The files that the agent says it wrote.
    pub artifacts: Option<Vec<String>>,
    /// The errors of roo's own tools that crashed.
    pub tool_crashes: Vec<String>,
    pub changes: Changes,
}

impl Record {
    pub fn new(event: Event, task_id: Option<&str>, message: &str) -> Self {
        Self {
            severity: event.severity(),
            event,
            task_id: task_id.map(str::to_owned),
            message: message.to_owned(),
            expert: None,
            queue_line: None,
            turn: None,
            artifacts: None,
            tool_crashes: Vec::new(),
            changes: Changes::default(),
        }
    }

    pub fn with_queue_line(self, line: &str) -> Self {
        Self { queue_line: Some(jsonl::on_one_line(line)), ..self }
    }

    /// `None` if the entry's type is unknown.
    pub(super) fn read(entry: &Entry) -> Option<Self> {
        let details = &entry.details;
        Some(Self {
            event: Event::read(entry)?,
            task_id: entry.task_id().map(String::from),
            message: entry.message().into_owned(),
            severity: entry.severity().unwrap_or(Severity::Info),
            expert: entry.agent().filter(|_| !entry.is_own()).map(String::from),
            queue_line: entry.queue_line().map(jsonl::on_one_line),
            turn: Turn::read(details),
            artifacts: entry.fields.parsed("output_references"),
            tool_crashes: details.parsed("tool_crashes").unwrap_or_default(),
            changes: read_changes(entry),
        })
    }

    /// The line for the log, without its line end. Credentials are masked in all text; `redact` hides those that only
    /// the caller can recognise.
    pub fn to_line(&self, now: Timestamp, redact: &dyn Fn(&str) -> String) -> String {
        let mut details = Details { fields: Vec::new(), redact };
        details.add("message", &self.message);
        details.add_event(&self.event);
        details.add("task", &self.queue_line.as_deref().map(QueueLine));
        if let Some(turn) = &self.turn {
            details.add("cost", &turn.cost);
            details.add("seconds", &turn.seconds);
        }
        details.add("tool_crashes", &self.tool_crashes);
        details.add_changes(&self.changes);

        let pending_artifacts = self.changes.pending.as_ref().and_then(|work| Some(&work.report.as_ref()?.artifacts));
        let artifacts = self.artifacts.as_ref().or(pending_artifacts);
        let output_references = artifacts.map(|paths| details.bounded_list("output_references", paths));
        let has_bad_news =
            !self.changes.forbidden.is_empty() || !self.changes.tests.is_empty() || !self.tool_crashes.is_empty();
        let severity = if has_bad_news { self.severity.max(Severity::Warn) } else { self.severity };
        if let Some(id) = self.task_id.as_deref().filter(|_| self.changes.undo.is_some() && has_bad_news) {
            details.add("restore", &format!("roo-ls undo {}", crate::text::shell::quoted(id)));
        }
        jsonl::to_line(&Line {
            timestamp: now.strftime("%Y-%m-%dT%H:%M:%SZ").to_string(),
            agent_slug: self.expert.as_deref().unwrap_or(OWN_SLUG),
            severity: severity.name(),
            task_id: self.task_id.as_deref(),
            event_type: self.event.name(),
            details,
            output_references,
        })
    }
}

fn read_changes(entry: &Entry) -> Changes {
    let details = &entry.details;
    let list = |name| details.parsed::<Vec<String>>(name).unwrap_or_default();
    let flagged = |name| list(name).into_iter().map(|path| FlaggedFile { path, reason: String::new() }).collect();
    let pending = || {
        Some(PendingWork {
            base: details.parsed("base")?,
            branch: details.parsed("branch")?,
            onto: details.parsed("onto")?,
            report: details.parsed("report").map(|message| ReportSummary { message, artifacts: entry.artifacts() }),
            head: details.parsed("head"),
            only_with_jobs: details.raw("only_with_jobs").is_some(),
        })
    };
    let landed = || {
        let commit = details.parsed("commit")?;
        Some(Landed { commit, onto: details.parsed("landed_on")?, source: details.parsed("landed_from") })
    };
    Changes {
        files: list("changed_files"),
        forbidden: flagged("forbidden_files"),
        tests: list("changed_tests"),
        undo: details.parsed("undo"),
        landed: landed(),
        left_out: flagged("left_out"),
        ignored: list("ignored_files"),
        worktree: details.parsed("worktree"),
        branch: details.parsed("branch"),
        pending: pending(),
    }
}

#[derive(Serialize)]
struct Line<'a> {
    timestamp: String,
    agent_slug: &'a str,
    severity: &'a str,
    task_id: Option<&'a str>,
    event_type: &'a str,
    details: Details<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    output_references: Option<Vec<String>>,
}

/// The `details` object of a line that is being written.
struct Details<'a> {
    fields: Vec<(String, Box<RawValue>)>,
    redact: &'a dyn Fn(&str) -> String,
}

impl Details<'_> {
    fn add(&mut self, name: &str, value: &impl Detail) {
        value.add_to(self, name);
    }

    fn add_event(&mut self, event: &Event) {
        match event {
            Event::Removed { was_left_over } => self.add("was_left_over", &was_left_over.then_some(true)),
            Event::Started(start) => {
                self.add("run", &start.run);
                self.add("sandbox", &start.is_sandboxed);
                self.add("in_editor", &start.is_in_editor.then_some(true));
                self.add("overtook", &start.overtook);
            }
            Event::VerificationStarted(turn) => self.add("turn", turn),
            Event::Report(report) => {
                self.add("status", &report.status);
                self.add("error_details", &report.error_details);
                self.add("proof", &report.verified_by);
                self.add("failed_verification", &report.failed_verification.then_some(true));
                self.add("missing_artifacts", &report.missing_artifacts);
                self.add("queue_lines", &report.queue_lines);
            }
            Event::Question(question) => {
                self.add("question", &question.text);
                self.add("suggestions", &question.suggestions);
            }
            Event::Answer(answer) => self.add("answer", answer),
            Event::WorkKept(kept) => self.add("kept", kept),
            Event::LoopRound(number) => self.add("round", number),
            Event::LoopEnded(status) => self.add("status", status),
            _ => {}
        }
    }

    fn add_changes(&mut self, changes: &Changes) {
        self.add("changed_files", &changes.files);
        self.add("forbidden_files", &FlaggedFile::paths(&changes.forbidden));
        self.add("changed_tests", &changes.tests);
        self.add("undo", &changes.undo);
        self.add("left_out", &FlaggedFile::paths(&changes.left_out));
        self.add("ignored_files", &changes.ignored);
        self.add("worktree", &changes.worktree);
        if let Some(landed) = &changes.landed {
            self.add("commit", &landed.commit);
            self.add("landed_on", &landed.onto);
            self.add("landed_from", &landed.source);
        }
        let Some(pending) = &changes.pending else { return self.add("branch", &changes.branch) };
        self.add("branch", &pending.branch);
        self.add("base", &pending.base);
        self.add("onto", &pending.onto);
        self.add("report", &pending.report.as_ref().map(|report| report.message.clone()));
        self.add("head", &pending.head);
        self.add("only_with_jobs", &pending.only_with_jobs.then_some(true));
    }

    fn add_exact(&mut self, name: &str, value: &impl Serialize) {
        if let Ok(json) = to_raw_value(value) {
            self.fields.push((name.to_owned(), json));
        }
    }

    fn masked(&self, text: &str) -> String {
        secrets::mask(&(self.redact)(text)).into_owned()
    }

    /// As many of `texts` as fit, masked. The field `<name>_omitted` counts the others.
    fn bounded_list(&mut self, name: &str, texts: &[String]) -> Vec<String> {
        let mut kept = Vec::new();
        let mut size = 0;
        for text in texts {
            let text = self.masked(text);
            size += jsonl::to_line(&text).len() + 1;
            if size > MAX_VALUE_BYTES {
                self.add_exact(&format!("{name}_omitted"), &(texts.len() - kept.len()));
                break;
            }
            kept.push(text);
        }
        kept
    }
}

impl Serialize for Details<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.fields.iter().map(|(name, value)| (name, value)))
    }
}

/// A value in `details`. Its type decides how it is written: text is masked and cut to size, and only the types that
/// hold no free text are written exactly.
trait Detail {
    fn add_to(&self, details: &mut Details, name: &str);
}

impl Detail for String {
    fn add_to(&self, details: &mut Details, name: &str) {
        let mut text = details.masked(self);
        if text.len() > MAX_VALUE_BYTES {
            text.truncate(text.floor_char_boundary(MAX_VALUE_BYTES));
            text.push('…');
        }
        details.add_exact(name, &text);
    }
}

impl Detail for Vec<String> {
    fn add_to(&self, details: &mut Details, name: &str) {
        if !self.is_empty() {
            let list = details.bounded_list(name, self);
            details.add_exact(name, &list);
        }
    }
}

impl<T: Detail> Detail for Option<T> {
    fn add_to(&self, details: &mut Details, name: &str) {
        if let Some(value) = self {
            value.add_to(details, name);
        }
    }
}

impl Detail for ReportStatus {
    fn add_to(&self, details: &mut Details, name: &str) {
        details.add_exact(name, &self.name());
    }
}

/// A task's JSON object, which is logged byte for byte so that it can be put back.
struct QueueLine<'a>(&'a str);

impl Detail for QueueLine<'_> {
    fn add_to(&self, details: &mut Details, name: &str) {
        if self.0.len() <= MAX_TASK_BYTES
            && let Ok(json) = RawValue::from_string(self.0.to_owned())
        {
            details.add_exact(name, &json);
        }
    }
}

macro_rules! exact_details {
    ($($type:ty),+) => {$(
        impl Detail for $type {
            fn add_to(&self, details: &mut Details, name: &str) {
                details.add_exact(name, self);
            }
        }
    )+};
}

exact_details!(bool, usize, f64, Cost, Turn, ObjectId, BranchName, KeptWork, Trees);

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tasks::log::{Question, ReportDetails, Start, WorkKind};

    fn line(record: &Record) -> String {
        record.to_line(Timestamp::UNIX_EPOCH, &|text| text.replace("sesame", "***"))
    }

    #[test]
    fn has_the_six_fields_and_masks_text_but_not_the_queue_line() {
        let record =
            Record::new(Event::Queued, Some("ROO#A"), "Open\nsesame.").with_queue_line("{\n \"sesame\": 1.10\n}");
        let expected = concat!(
            r#"{"timestamp":"1970-01-01T00:00:00Z","agent_slug":"roo-ls","severity":"INFO","task_id":"ROO#A","#,
            r#""event_type":"TASK_QUEUED","details":{"message":"Open\n***.","task":{"sesame": 1.10}}}"#
        );
        assert_eq!(line(&record), expected);
    }

    #[test]
    fn every_event_is_read_back_as_it_was_written() {
        let id = |digit: &str| ObjectId::try_from(digit.repeat(40)).unwrap();
        let branch = |name: &str| BranchName(name.into());
        let list = || vec!["a".to_owned()];
        let turn = Turn { cost: Some(Cost { dollars: 0.5, ..Cost::default() }), seconds: Some(2.0) };
        let start = |kind| Start {
            kind,
            run: Some("1".into()),
            is_sandboxed: Some(false),
            is_in_editor: true,
            overtook: list(),
        };
        let report = ReportDetails {
            status: Some(ReportStatus::Failed),
            error_details: Some("Text.".into()),
            verified_by: Some("make".into()),
            failed_verification: true,
            missing_artifacts: list(),
            queue_lines: Some("{}".into()),
        };
        let kept =
            KeptWork { branch: branch("b"), base: id("1"), commit: id("2"), head: id("3"), has_own_subject: true };
        let flagged = vec![FlaggedFile { path: "f".into(), reason: String::new() }];
        let changes = Changes {
            files: list(),
            forbidden: flagged.clone(),
            tests: list(),
            undo: Some([(String::new(), id("4"))].into()),
            landed: Some(Landed { commit: id("5"), onto: branch("main"), source: Some(id("6")) }),
            left_out: flagged,
            ignored: list(),
            worktree: Some("/w".into()),
            branch: Some(branch("b")),
            pending: Some(PendingWork {
                branch: branch("b"),
                base: id("7"),
                onto: branch("main"),
                report: Some(ReportSummary { message: "Text.".into(), artifacts: list() }),
                head: Some(id("8")),
                only_with_jobs: true,
            }),
        };
        for event in [
            Event::Queued,
            Event::Requeued,
            Event::Removed { was_left_over: true },
            Event::Moved,
            Event::Assigned,
            Event::Repaired,
            Event::Started(start(WorkKind::Task)),
            Event::Started(start(WorkKind::Plan)),
            Event::Started(start(WorkKind::Loop)),
            Event::VerificationStarted(Some(turn.clone())),
            Event::VerificationFailed,
            Event::AgentRetry,
            Event::AgentError,
            Event::Report(report),
            Event::Question(Question { text: "Which?".into(), suggestions: list() }),
            Event::Answer("This.".into()),
            Event::InvalidTask,
            Event::InvalidPlan,
            Event::WorkKept(Some(kept)),
            Event::LoopRound(2),
            Event::LoopEnded(Some(ReportStatus::Done)),
            Event::Undone,
        ] {
            let record = Record {
                severity: Severity::Error,
                expert: Some("code".into()),
                turn: Some(turn.clone()),
                artifacts: Some(list()),
                tool_crashes: list(),
                changes: changes.clone(),
                ..Record::new(event, Some("ROO#A"), "Text.").with_queue_line("{}")
            };
            assert_eq!(Record::read(&Entry::parse(&line(&record))), Some(record));
        }
    }

    #[test]
    fn an_endless_report_fits_on_a_line_and_a_list_that_is_cut_says_so() {
        let text = "\u{1}é".repeat(1 << 20);
        let paths = vec!["p".repeat(400); 5000];
        let mut record = Record::new(Event::Answer(text.clone()), None, &text);
        record.changes.files = paths.clone();
        record.artifacts = Some(paths);
        let written = line(&record);
        assert!(written.len() < jsonl::LINE_LIMIT);
        let json: serde_json::Value = serde_json::from_str(&written).unwrap();
        let details = &json["details"];
        assert_eq!(details["changed_files_omitted"], 5000 - details["changed_files"].as_array().unwrap().len());
        assert_eq!(details["output_references_omitted"], 5000 - json["output_references"].as_array().unwrap().len());
    }
}
