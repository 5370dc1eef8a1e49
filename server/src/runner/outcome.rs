//! How work ends.

use crate::io::Error;

/// How a command ended. Of several, the last in this order counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    #[default]
    Done,
    /// A person has to decide.
    Undecided,
    Failed,
    /// A failure of I/O or of the set-up, which has been told.
    Unusable,
    Signalled(u8),
}

/// Why work ended without a report.
#[derive(Clone, Debug)]
pub struct Stop {
    pub cause: String,
    /// What to do about it; may be empty.
    pub advice: String,
    pub outcome: Outcome,
    /// Whether any other task would meet the same, so that even a run that keeps going ends.
    pub is_final: bool,
}

impl Stop {
    pub fn failure(cause: impl Into<String>, advice: impl Into<String>) -> Self {
        Self { cause: cause.into(), advice: advice.into(), outcome: Outcome::Failed, is_final: false }
    }

    pub fn for_all(self) -> Self {
        Self { is_final: true, ..self }
    }
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self { outcome: Outcome::Unusable, ..Self::failure(format!("error: {error}"), "").for_all() }
    }
}
