//! Why a command stops early.

use crate::io::{self, Exit};

#[derive(Debug)]
pub enum Failure {
    /// A message that names the file, the cause and the remedy. It is printed after `error: `.
    Message(String),
    /// The cause has been printed.
    Reported,
    /// Stdout was closed by its reader.
    ClosedPipe,
}

pub type CommandResult<T = Exit> = Result<T, Failure>;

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
