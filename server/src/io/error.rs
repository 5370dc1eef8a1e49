//! Failures that a person has to read.

use std::{fmt, io};

/// A failure in words: the file, the cause and, where one is known, the way out.
#[derive(Debug)]
pub struct Error(pub String);

pub type Result<T> = std::result::Result<T, Error>;

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Error {}

/// The pure layers refuse in words.
impl From<String> for Error {
    fn from(refusal: String) -> Self {
        Self(refusal)
    }
}

pub trait Context<T> {
    /// Words an I/O failure as "cannot `verb` `path`: …".
    fn cannot(self, verb: &str, path: impl fmt::Display) -> Result<T>;
}

impl<T> Context<T> for io::Result<T> {
    fn cannot(self, verb: &str, path: impl fmt::Display) -> Result<T> {
        use io::ErrorKind::*;
        self.map_err(|error| {
            let advice = match error.kind() {
                _ if super::busy::is_in_use(&error) => "; close the program that has it open, and try again",
                PermissionDenied if cfg!(windows) => "; close any program that has it open, and check its permissions",
                PermissionDenied | ReadOnlyFilesystem => "; check its permissions and those of its folder",
                StorageFull | QuotaExceeded | FileTooLarge => "; free some space and try again",
                NotADirectory | IsADirectory | AlreadyExists => "; move what is in the way and try again",
                _ => "",
            };
            Error(format!("cannot {verb} {path}: {}{advice}", cause(&error)))
        })
    }
}

/// An I/O error without its number or the name of a temporary file.
pub fn cause(error: &io::Error) -> String {
    error.to_string().split(" (os error").next().unwrap_or_default().trim_end_matches('.').to_lowercase()
}
