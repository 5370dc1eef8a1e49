//! One entry of the log, read from any of the shapes that the prompts have asked for.

use std::borrow::Cow;

use crate::syntax::jsonl::Fields;

/// The `agent_slug` of the events that this program writes on its own behalf.
pub const OWN_SLUG: &str = "roo-ls";

/// The event types that this program writes or draws conclusions from.
pub mod kind {
    pub const QUEUED: &str = "TASK_QUEUED";
    pub const REQUEUED: &str = "TASK_REQUEUED";
    pub const REMOVED: &str = "TASK_REMOVED";
    pub const MOVED: &str = "TASK_MOVED";
    pub const ASSIGNED: &str = "TASK_ASSIGNED";
    pub const REPAIRED: &str = "QUEUE_REPAIRED";
    pub const DISPATCH: &str = "QUEUE_DISPATCH";
    pub const REPORT: &str = "EXPERT_REPORT";
    pub const QUESTION: &str = "USER_CLARIFICATION_REQUEST";
    pub const ANSWER: &str = "USER_DECISION";
    pub const INVALID_TASK: &str = "INVALID_TASK_IN_QUEUE";
    pub const AGENT_ERROR: &str = "AGENT_ERROR";
    pub const AGENT_RETRY: &str = "AGENT_RETRY";
    /// The agent says that it is done, which is still to be shown.
    pub const PROOF_STARTED: &str = "PROOF_STARTED";
    /// A further agent follows.
    pub const PROOF_FAILED: &str = "PROOF_FAILED";
    /// What was in the worktree of a runner that was killed is on a branch now.
    pub const WORK_KEPT: &str = "WORK_KEPT";
    pub const LOOP_STARTED: &str = "LOOP_STARTED";
    pub const LOOP_ROUND: &str = "LOOP_ROUND";
    pub const LOOP_ENDED: &str = "LOOP_ENDED";
    pub const PLAN_REQUEST: &str = "PLAN_REQUEST";
    pub const PLAN_INVALID: &str = "PLAN_REPORT_INVALID";
    /// The Navigator's name for [`DISPATCH`].
    pub const DEQUEUED: &str = "TASK_DEQUEUED";
    /// The Navigator's name for [`REPORT`].
    pub const REPORT_RECEIVED: &str = "EXPERT_REPORT_RECEIVED";
    /// The Navigator's name for [`QUESTION`].
    pub const NEEDS_CLARIFICATION: &str = "EXPERT_NEEDS_CLARIFICATION";
}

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
pub enum Status {
    Done,
    Failed,
    NeedsClarification,
    Advice,
}

impl Status {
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
pub struct Event<'a> {
    pub fields: Fields<'a>,
    /// Empty where `details` is a string, as it was in early versions.
    pub details: Fields<'a>,
}

impl<'a> Event<'a> {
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
    pub fn kind(&self) -> Cow<'a, str> {
        self.fields.first_text(&["event_type", "event"]).unwrap_or_default()
    }

    /// What happened, in the writer's words; empty if there are none.
    pub fn message(&self) -> Cow<'a, str> {
        let own = self.details.first_text(&["error_details", "message", "question", "clarification_question"]);
        own.or_else(|| self.fields.first_text(&["details", "description", "message"])).unwrap_or_default()
    }

    pub fn question(&self) -> Cow<'a, str> {
        self.details.first_text(&["question", "clarification_question"]).unwrap_or_else(|| self.message())
    }

    /// The status of the report that this event records. Early versions wrote it in prose: `…, Status: Done`.
    pub fn status(&self) -> Option<Status> {
        if let Some(status) = self.details.text("status").or_else(|| self.fields.text("status")) {
            return Status::parse(&status);
        }
        let prose = self.message().to_ascii_lowercase();
        let (_, rest) = prose.split_once("status:")?;
        Status::parse(rest.split(|c: char| !c.is_ascii_alphabetic()).find(|word| !word.is_empty())?)
    }

    /// The files that a report names.
    pub fn outputs(&self) -> Vec<String> {
        self.fields.parsed("output_references").unwrap_or_default()
    }

    pub fn is_own(&self) -> bool {
        self.agent().is_some_and(|agent| agent == OWN_SLUG)
    }

    /// The queue line that this event keeps.
    pub fn task(&self) -> Option<&'a str> {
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
            let event = Event::parse(object);
            let read = (event.task_id().unwrap(), event.kind(), event.status());
            assert_eq!(read, ("A".into(), "E".into(), Some(Status::Done)), "{object}");
        }
    }
}
