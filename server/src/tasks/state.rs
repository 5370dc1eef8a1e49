//! The states that a task can be in.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum State {
    /// Not queued, and the log does not give a state.
    #[default]
    Unknown,
    Queued,
    /// The Planner could not choose its expert.
    Unassigned,
    /// Sent to an agent, with no outcome yet.
    Started,
    /// It waits for the answer to a question.
    Waiting,
    /// The agent ended without a report, and the task stayed queued.
    Stopped,
    Done,
    Failed,
    Removed,
    /// It left the queue with no event in the log.
    Lost,
}

impl State {
    pub fn name(self) -> &'static str {
        match self {
            Self::Unknown => "unknown",
            Self::Queued => "queued",
            Self::Unassigned => "unassigned",
            Self::Started => "started",
            Self::Waiting => "waiting",
            Self::Stopped => "stopped",
            Self::Done => "done",
            Self::Failed => "failed",
            Self::Removed => "removed",
            Self::Lost => "lost",
        }
    }

    /// Whether the task has an outcome.
    pub fn has_ended(self) -> bool {
        matches!(self, Self::Done | Self::Failed)
    }
}
