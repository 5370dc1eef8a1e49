//! How a command ends.

use crate::io;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Fine,
    /// Errors were found, or a task failed.
    Failed,
    /// Bad usage, bad settings or an I/O failure.
    Unusable,
    /// A person has to decide.
    Undecided,
    /// What a signal or the language client calls for.
    Code(u8),
}

impl Status {
    pub fn code(self) -> u8 {
        match self {
            Self::Fine => 0,
            Self::Failed => 1,
            Self::Unusable => 2,
            Self::Undecided => 3,
            Self::Code(code) => code,
        }
    }
}

/// Why a command stops early.
#[derive(Debug)]
pub enum Failure {
    /// The file, the cause and the way out. It is printed after `error: `.
    Message(String),
    /// The cause has been printed.
    Reported,
    /// Nobody is reading any more.
    ClosedPipe,
}

pub type Outcome<T = Status> = Result<T, Failure>;

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::Message(error.to_string())
    }
}

impl From<String> for Failure {
    fn from(message: String) -> Self {
        Self::Message(message)
    }
}
