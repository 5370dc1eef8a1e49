//! The error type of everything that does I/O.

use std::{fmt, io};

/// Its text names the file, the cause and, where one is known, the way out.
#[derive(Debug)]
pub enum Error {
    /// The operating system could not do `action`, such as "read .roomodes".
    System { action: String, source: io::Error },
    /// roo-ls declines to do what was asked, for the reason given.
    Refused(String),
}

pub type Result<T> = std::result::Result<T, Error>;

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::System { action, source } => write!(f, "cannot {action}: {}{}", cause(source), advice(source)),
            Self::Refused(reason) => f.write_str(reason),
        }
    }
}

impl std::error::Error for Error {}

/// The pure layers give the reason for a refusal as a string.
impl From<String> for Error {
    fn from(reason: String) -> Self {
        Self::Refused(reason)
    }
}

pub trait Context<T> {
    /// Turns an I/O failure into an error that reads "cannot `verb` `path`: …".
    fn cannot(self, verb: &str, path: impl fmt::Display) -> Result<T>;
}

impl<T> Context<T> for io::Result<T> {
    fn cannot(self, verb: &str, path: impl fmt::Display) -> Result<T> {
        self.map_err(|source| Error::System { action: format!("{verb} {path}"), source })
    }
}

fn advice(error: &io::Error) -> &'static str {
    use io::ErrorKind::*;
    match error.kind() {
        _ if super::busy::is_in_use(error) => "; close the program that has it open, and try again",
        PermissionDenied if cfg!(windows) => "; close any program that has it open, and check its permissions",
        PermissionDenied | ReadOnlyFilesystem => "; check its permissions and those of its folder",
        StorageFull | QuotaExceeded | FileTooLarge => "; free some space and try again",
        NotADirectory | IsADirectory | AlreadyExists => "; move what is in the way and try again",
        _ => "",
    }
}

/// An I/O error without its number or the name of a temporary file.
pub fn cause(error: &io::Error) -> String {
    error.to_string().split(" (os error").next().unwrap_or_default().trim_end_matches('.').to_lowercase()
}
