//! Finds the `roo` program, and makes sure that it starts.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use super::signals::Signals;
use super::supervise::{Ending, Limits, supervise};
use crate::io::{Error, Result, find_program};

pub const DEFAULT: &str = "roo";

const ADVICE: &str = "install the Roo Code or Zoo Code command-line agent, or name it with --agent PROGRAM";

pub fn locate(name: &Path) -> Result<PathBuf> {
    let problem = if name.components().count() > 1 { "is not a program" } else { "is not on PATH" };
    find_program(name).ok_or_else(|| Error(format!("`{}` {problem}; {ADVICE}", name.display())))
}

/// Runs `program --version`, which needs no key. A signal meanwhile is left for the caller to notice.
pub fn detect(program: &Path, signals: &Signals) -> Result<()> {
    let mut command = Command::new(program);
    command.arg("--version");
    let deadline = std::time::Instant::now() + Duration::from_secs(60);
    let limits = Limits { idle: None, deadline: Some(deadline), signals };
    let problem = match supervise(command, &limits, &mut |_| {}) {
        Ok(Ending::Died { status, .. }) if !status.success() => format!("ends with {status}"),
        Ok(Ending::OutOfTime) => "does not answer within a minute".to_owned(),
        Ok(_) => return Ok(()),
        Err(error) => format!("does not start ({error})"),
    };
    Err(Error(format!("`{} --version` {problem}; {ADVICE}", program.display())))
}
