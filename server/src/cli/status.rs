//! Exit statuses, and the reasons why a command stops early.

use crate::io;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Fine,
    /// Errors were found, or a task failed.
    Failed,
    /// Bad usage, bad settings or an I/O failure.
    Unusable,
    /// The user has to make a decision or answer a question.
    Undecided,
    /// An exit code that a signal or the language client determines.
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
    /// A message that names the file, the cause and the remedy. It is printed after `error: `.
    Message(String),
    /// The cause has been printed.
    Reported,
    /// Stdout was closed by its reader.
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
