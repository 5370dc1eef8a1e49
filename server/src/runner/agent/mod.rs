//! The `roo` program: how it is found and started, and what its output means.

pub mod cost;
pub mod error;
pub mod report;
pub mod stream;
pub mod supervise;
pub mod transcript;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use super::process::{self, Waited, Watchdog};
use crate::io::{Error, Result, find_program};

pub const DEFAULT_PROGRAM: &str = "roo";

const VERSION_TIMEOUT: Duration = Duration::from_secs(60);
const HOW_TO_INSTALL: &str = "install the Roo Code or Zoo Code command-line agent, or name it with --agent PROGRAM \
                              (in VS Code, the setting roo-ls.agent)";

/// The arguments before the user's own. Programs that stand in for `roo` rely on them.
pub fn arguments(mode: &str, prompt_file: &str) -> Vec<String> {
    let fixed = ["--print", "--ephemeral", "--exit-on-error", "--output-format", "stream-json"];
    fixed.into_iter().chain(["--mode", mode, "--prompt-file", prompt_file]).map(str::to_owned).collect()
}

/// The command that runs `program` with `folder` as its workspace.
pub fn command(program: &Path, folder: &Path) -> Command {
    let mut command = Command::new(program);
    command.current_dir(folder);
    if process::is_on_share(folder) {
        command.arg("--workspace").arg(folder);
    }
    command
}

pub fn locate(name: &Path) -> Result<PathBuf> {
    let problem = if name.components().count() > 1 { "is not a program" } else { "is not on PATH" };
    find_program(name).ok_or_else(|| Error::Refused(format!("`{}` {problem}; {HOW_TO_INSTALL}", name.display())))
}

/// Fails unless `name --version` works, which needs no key. A signal meanwhile is left for the caller to notice.
pub fn check_program(name: &Path, caught_signal: impl Fn() -> Option<u8>) -> Result<()> {
    let program = locate(name)?;
    let mut command = Command::new(&program);
    command.arg("--version");
    let problem = match process::run(command, &Watchdog::new(None), Some(VERSION_TIMEOUT), caught_signal) {
        Ok((Waited::Exited(status), _)) if !status.success() => format!("ends with {status}"),
        Ok((Waited::TimedOut(limit), _)) => format!("does not end within {} s", limit.as_secs()),
        Ok(_) => return Ok(()),
        Err(error) => format!("does not start ({error})"),
    };
    Err(Error::Refused(format!("`{} --version` {problem}; {HOW_TO_INSTALL}", program.display())))
}
