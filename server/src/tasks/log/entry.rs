//! One line of the log as it is written. Models write it too, so each field is looked for in every known spelling.

use std::borrow::Cow;

use crate::syntax::jsonl::Fields;

/// The `agent_slug` of the events that roo-ls writes on its own behalf.
pub const OWN_SLUG: &str = "roo-ls";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    Info,
    Warn,
    Error,
    Critical,
}

impl Severity {
    pub const ALL: [Self; 4] = [Self::Info, Self::Warn, Self::Error, Self::Critical];

    pub fn name(self) -> &'static str {
        match self {
            Self::Info => "INFO",
            Self::Warn => "WARN",
            Self::Error => "ERROR",
            Self::Critical => "CRITICAL",
        }
    }

    /// The severity that `text` means, in any letter case.
    pub fn parse(text: &str) -> Option<Self> {
        let text = if text.eq_ignore_ascii_case("warning") { "WARN" } else { text };
        Self::ALL.into_iter().find(|severity| severity.name().eq_ignore_ascii_case(text))
    }
}

/// The `status` of a report.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReportStatus {
    Done,
    Failed,
    NeedsClarification,
    Advice,
}

impl ReportStatus {
    pub fn name(self) -> &'static str {
        match self {
            Self::Done => "Done",
            Self::Failed => "Failed",
            Self::NeedsClarification => "NeedsClarification",
            Self::Advice => "Advice",
        }
    }

    pub fn parse(text: &str) -> Option<Self> {
        let word = text.replace(['_', '-', ' '], "");
        let all = [Self::Done, Self::Failed, Self::NeedsClarification, Self::Advice];
        all.into_iter().find(|status| status.name().eq_ignore_ascii_case(&word))
    }
}

#[derive(Debug)]
pub struct Entry<'a> {
    pub fields: Fields<'a>,
    /// Empty where `details` is a string, as it was in early versions of rooroo.
    pub details: Fields<'a>,
}

impl<'a> Entry<'a> {
    pub fn parse(object: &'a str) -> Self {
        let fields = Fields::of(object);
        Self { details: fields.object("details"), fields }
    }

    pub fn timestamp(&self) -> Option<Cow<'a, str>> {
        self.fields.text("timestamp")
    }

    pub fn agent(&self) -> Option<Cow<'a, str>> {
        self.fields.text("agent_slug")
    }

    pub fn severity(&self) -> Option<Severity> {
        Severity::parse(self.fields.text("severity")?.trim())
    }

    pub fn task_id(&self) -> Option<Cow<'a, str>> {
        const NAMES: [&str; 2] = ["task_id", "taskId"];
        self.fields.first_text(&NAMES).or_else(|| self.details.first_text(&NAMES))
    }

    /// The event's type; empty if it has none.
    pub fn event_type(&self) -> Cow<'a, str> {
        self.fields.first_text(&["event_type", "event"]).unwrap_or_default()
    }

    /// What happened, in the writer's words; empty if there are none.
    pub fn message(&self) -> Cow<'a, str> {
        let detail = self.details.first_text(&["error_details", "message", "question", "clarification_question"]);
        detail.or_else(|| self.fields.first_text(&["details", "description", "message"])).unwrap_or_default()
    }

    pub fn question(&self) -> Cow<'a, str> {
        self.details.first_text(&["question", "clarification_question"]).unwrap_or_else(|| self.message())
    }

    /// The status of the report that this event records. Early versions of rooroo wrote it in prose: `…, Status: Done`.
    pub fn status(&self) -> Option<ReportStatus> {
        if let Some(status) = self.details.text("status").or_else(|| self.fields.text("status")) {
            return ReportStatus::parse(&status);
        }
        let prose = self.message().to_ascii_lowercase();
        let (_, rest) = prose.split_once("status:")?;
        ReportStatus::parse(rest.split(|c: char| !c.is_ascii_alphabetic()).find(|word| !word.is_empty())?)
    }

    /// The files that a report names.
    pub fn artifacts(&self) -> Vec<String> {
        self.fields.parsed("output_references").unwrap_or_default()
    }

    /// Whether roo-ls wrote this entry on its own behalf.
    pub fn is_own(&self) -> bool {
        self.agent().is_some_and(|agent| agent == OWN_SLUG)
    }

    /// The copy of the task's queue line, if the entry has one.
    pub fn queue_line(&self) -> Option<&'a str> {
        self.details.raw("task").filter(|raw| raw.starts_with('{'))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_the_shapes_of_every_version() {
        for object in [
            r#"{"task_id": "A", "event_type": "E", "details": {"status": "Done"}}"#,
            r#"{"task_id": null, "event_type": "E", "details": {"taskId": "A", "status": "done"}}"#,
            r#"{"task_id": "A", "event_type": "E", "details": "Report from rooroo-analyzer, Status: Done"}"#,
            r#"{"task_id": "A", "event": "E", "description": "status: 'Done'."}"#,
        ] {
            let event = Entry::parse(object);
            let read = (event.task_id().unwrap(), event.event_type(), event.status());
            assert_eq!(read, ("A".into(), "E".into(), Some(ReportStatus::Done)), "{object}");
        }
    }
}
