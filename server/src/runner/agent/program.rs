//! Finds the `roo` program, and makes sure that it starts.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use crate::io::{Error, Result, find_program};
use crate::runner::process::{self, Ran};
use crate::runner::session::Session;

pub const DEFAULT: &str = "roo";

const PATIENCE: Duration = Duration::from_secs(60);
const ADVICE: &str = "install the Roo Code or Zoo Code command-line agent, or name it with --agent PROGRAM \
                      (in VS Code, the setting roo-ls.agent)";

/// Everything after the program's name. Programs that stand in for `roo` rely on it.
pub fn arguments(session: &Session, mode: &str, prompt_file: &str) -> Vec<String> {
    let fixed = ["--print", "--ephemeral", "--exit-on-error", "--output-format", "stream-json"];
    let own = fixed.into_iter().chain(["--mode", mode, "--prompt-file", prompt_file]).map(str::to_owned);
    own.chain(session.further_arguments(mode)).collect()
}

/// `program`, at work in `folder`.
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
    find_program(name).ok_or_else(|| Error::Refused(format!("`{}` {problem}; {ADVICE}", name.display())))
}

/// Runs `program --version`, which needs no key. A signal meanwhile is left for the caller to notice.
pub fn detect(program: &Path, session: &Session) -> Result<()> {
    let mut command = Command::new(program);
    command.arg("--version");
    let problem = match process::run(command, Some(PATIENCE), || session.interruption()) {
        Ok((Ran::Passed | Ran::Interrupted(_), _)) => return Ok(()),
        Ok((Ran::Failed(how), _)) => how,
        Err(error) => format!("does not start ({error})"),
    };
    Err(Error::Refused(format!("`{} --version` {problem}; {ADVICE}", program.display())))
}
