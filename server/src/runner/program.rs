//! Finds the `roo` program, and makes sure that it starts.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use super::signals::Signals;
use super::supervise::{Ending, Limits, supervise};
use crate::io::{Context, Error, Result};

pub const DEFAULT: &str = "roo";

const ADVICE: &str = "install the Roo Code or Zoo Code command-line agent, or name it with --agent PROGRAM";

/// The absolute path of a program that is named by a path, or by a name on `PATH`.
///
/// Relative folders on `PATH` are passed over. The agent starts in the workspace, whose files must not choose it.
pub fn locate(name: &Path) -> Result<PathBuf> {
    let folders = env::var_os("PATH").unwrap_or_default();
    let folders = env::join_paths(env::split_paths(&folders).filter(|folder| folder.is_absolute()));
    // An empty list would stand for the current folder.
    let folders = folders.ok().filter(|folders| !folders.is_empty());
    let problem = if name.components().count() > 1 { "is not a program" } else { "is not on PATH" };
    which::which_in(name, folders, env::current_dir().cannot("find", name.display())?)
        .map_err(|_| Error(format!("`{}` {problem}; {ADVICE}", name.display())))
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
