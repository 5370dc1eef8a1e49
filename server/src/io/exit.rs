//! The program's exit statuses.

/// How a command ends. Of several, the last in this order counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exit {
    #[default]
    Success,
    /// A person has to decide, or to answer a question.
    NeedsPerson,
    /// Errors were found, or a task failed.
    Failed,
    /// Bad usage, bad settings or an I/O failure.
    Error,
    Signal(u8),
}

impl Exit {
    pub fn code(self) -> u8 {
        match self {
            Self::Success => 0,
            Self::Failed => 1,
            Self::Error => 2,
            Self::NeedsPerson => 3,
            Self::Signal(signal) => 128 + signal,
        }
    }
}
