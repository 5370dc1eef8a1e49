//! The events that roo-ls writes to the log or draws conclusions from.

use super::changes::KeptWork;
use super::entry::{Entry, ReportStatus, Severity};
use crate::tasks::usage::Turn;

#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    Queued,
    Requeued,
    /// `was_left_over` is set if the runner only took out a task whose outcome was in the log already.
    Removed {
        was_left_over: bool,
    },
    Moved,
    Assigned,
    DependenciesSet,
    Repaired,
    Started(Start),
    /// The agent reported `Done`, which is still to be verified. Has what its turn has cost so far.
    VerificationStarted(Option<Turn>),
    /// Another attempt follows.
    VerificationFailed,
    /// The provider failed, and another agent follows.
    AgentRetry,
    /// The agent ended without a report.
    AgentError,
    Report(ReportDetails),
    Question(Question),
    Answer(String),
    InvalidTask,
    InvalidPlan,
    /// What was in a worktree is on a branch now.
    WorkKept(Option<KeptWork>),
    LoopRound(usize),
    LoopEnded(Option<ReportStatus>),
    Undone,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum WorkKind {
    #[default]
    Task,
    Plan,
    Loop,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Start {
    pub kind: WorkKind,
    /// The same for everything that one command starts.
    pub run: Option<String>,
    pub is_sandboxed: Option<bool>,
    /// Whether `queue dispatch` handed the task to an agent that roo-ls does not run.
    pub is_in_editor: bool,
    /// The steps of the task's plan that were queued before it and had not run.
    pub overtook: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ReportDetails {
    /// `None` if a model logged a report without a known status.
    pub status: Option<ReportStatus>,
    pub error_details: Option<String>,
    /// The `verify` command that passed.
    pub verified_by: Option<String>,
    /// Whether the task failed because its last attempt did not pass verification.
    pub failed_verification: bool,
    pub missing_artifacts: Vec<String>,
    /// The Planner's tasks as it wrote them, so that a plan that is not queued is not lost either.
    pub queue_lines: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Question {
    pub text: String,
    /// The answers that the agent suggests.
    pub suggestions: Vec<String>,
}

impl Event {
    /// The `event_type` in the log.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Queued => "TASK_QUEUED",
            Self::Requeued => "TASK_REQUEUED",
            Self::Removed { .. } => "TASK_REMOVED",
            Self::Moved => "TASK_MOVED",
            Self::Assigned => "TASK_ASSIGNED",
            Self::DependenciesSet => "TASK_DEPENDENCIES_SET",
            Self::Repaired => "QUEUE_REPAIRED",
            Self::Started(Start { kind: WorkKind::Task, .. }) => "QUEUE_DISPATCH",
            Self::Started(Start { kind: WorkKind::Plan, .. }) => "PLAN_REQUEST",
            Self::Started(Start { kind: WorkKind::Loop, .. }) => "LOOP_STARTED",
            Self::VerificationStarted(_) => "PROOF_STARTED",
            Self::VerificationFailed => "PROOF_FAILED",
            Self::AgentRetry => "AGENT_RETRY",
            Self::AgentError => "AGENT_ERROR",
            Self::Report(_) => "EXPERT_REPORT",
            Self::Question(_) => "USER_CLARIFICATION_REQUEST",
            Self::Answer(_) => "USER_DECISION",
            Self::InvalidTask => "INVALID_TASK_IN_QUEUE",
            Self::InvalidPlan => "PLAN_REPORT_INVALID",
            Self::WorkKept(_) => "WORK_KEPT",
            Self::LoopRound(_) => "LOOP_ROUND",
            Self::LoopEnded(_) => "LOOP_ENDED",
            Self::Undone => "TASK_UNDONE",
        }
    }

    /// The event that `entry` records, also under the names that rooroo's Navigator uses. `None` for any other type.
    pub(super) fn read(entry: &Entry) -> Option<Self> {
        let details = &entry.details;
        let text = |name| details.text(name).map(String::from);
        let start = |kind| Start {
            kind,
            run: text("run"),
            is_sandboxed: details.parsed("sandbox"),
            is_in_editor: details.raw("in_editor").is_some(),
            overtook: details.parsed("overtook").unwrap_or_default(),
        };
        let question = || Question {
            text: entry.question().into_owned(),
            suggestions: details.parsed("suggestions").unwrap_or_default(),
        };
        Some(match &*entry.event_type() {
            "TASK_QUEUED" => Self::Queued,
            "TASK_REQUEUED" => Self::Requeued,
            "TASK_REMOVED" => Self::Removed { was_left_over: details.raw("was_left_over").is_some() },
            "TASK_MOVED" => Self::Moved,
            "TASK_ASSIGNED" => Self::Assigned,
            "TASK_DEPENDENCIES_SET" => Self::DependenciesSet,
            "QUEUE_REPAIRED" => Self::Repaired,
            "QUEUE_DISPATCH" | "TASK_DEQUEUED" => Self::Started(start(WorkKind::Task)),
            "PLAN_REQUEST" => Self::Started(start(WorkKind::Plan)),
            "LOOP_STARTED" => Self::Started(start(WorkKind::Loop)),
            "PROOF_STARTED" => Self::VerificationStarted(Turn::read(&details.object("turn"))),
            "PROOF_FAILED" => Self::VerificationFailed,
            "AGENT_RETRY" => Self::AgentRetry,
            "AGENT_ERROR" => Self::AgentError,
            "EXPERT_REPORT" | "EXPERT_REPORT_RECEIVED" => match entry.status() {
                Some(ReportStatus::NeedsClarification) => Self::Question(question()),
                status => Self::Report(ReportDetails {
                    status,
                    error_details: text("error_details"),
                    verified_by: text("proof"),
                    // Logs of roo-ls 0.1.0 have nothing but the wording to tell this by.
                    failed_verification: details.raw("failed_verification").is_some()
                        || entry.message().starts_with("The proof `"),
                    missing_artifacts: details.parsed("missing_artifacts").unwrap_or_default(),
                    queue_lines: text("queue_lines"),
                }),
            },
            "USER_CLARIFICATION_REQUEST" | "EXPERT_NEEDS_CLARIFICATION" => Self::Question(question()),
            "USER_DECISION" => Self::Answer(text("answer")?),
            "INVALID_TASK_IN_QUEUE" => Self::InvalidTask,
            "PLAN_REPORT_INVALID" => Self::InvalidPlan,
            "WORK_KEPT" => Self::WorkKept(details.parsed("kept")),
            "LOOP_ROUND" => Self::LoopRound(details.parsed("round").unwrap_or_default()),
            "LOOP_ENDED" => Self::LoopEnded(entry.status()),
            "TASK_UNDONE" => Self::Undone,
            _ => return None,
        })
    }

    /// The severity with which the event is logged, unless something about it is worse.
    pub(super) fn severity(&self) -> Severity {
        match self {
            Self::InvalidTask => Severity::Critical,
            Self::AgentError
            | Self::InvalidPlan
            | Self::Report(ReportDetails { status: Some(ReportStatus::Failed), .. })
            | Self::LoopEnded(Some(ReportStatus::Failed)) => Severity::Error,
            Self::VerificationFailed | Self::AgentRetry | Self::Question(_) => Severity::Warn,
            _ => Severity::Info,
        }
    }
}

impl Question {
    /// The suggestion that `typed` picks by its number. A number that is itself one of the suggestions picks no other.
    pub fn suggestion_picked_by(&self, typed: &str) -> Option<&str> {
        let typed = typed.trim();
        if self.suggestions.iter().any(|suggestion| suggestion.trim() == typed) || typed.starts_with('+') {
            return None;
        }
        let index = typed.parse::<usize>().ok()?.checked_sub(1)?;
        self.suggestions.get(index).map(String::as_str)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_picks_a_suggestion_unless_it_is_one_or_is_out_of_range() {
        let question = Question { text: String::new(), suggestions: ["Euro", "3", "Yen"].map(String::from).into() };
        let picked = ["1", " 2 ", "3", "4", "0", "Euro"].map(|typed| question.suggestion_picked_by(typed));
        assert_eq!(picked, [Some("Euro"), Some("3"), None, None, None, None]);
    }
}
