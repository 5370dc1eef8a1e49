//! Runs a command other than the agent: a proof, a set-up, or a commit with its hooks.

use std::io;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use super::group::{Group, TICK, Watchdog};
use super::tail::Drain;
use crate::runner::outcome::Stop;

pub enum Ran {
    Passed,
    /// How it failed, as the predicate of a sentence.
    Failed(String),
    Interrupted(Stop),
}

#[cfg(unix)]
pub fn shell(script: &str, folder: &Path) -> Command {
    let mut command = Command::new("/bin/sh");
    command.args(["-c", script]).current_dir(folder);
    command
}

#[cfg(windows)]
pub fn shell(script: &str, folder: &Path) -> Command {
    use std::os::windows::process::CommandExt;
    // `cmd` stops at a line break, and would pass a script of which it has run one line.
    let mut script = script.lines().map(str::trim).filter(|line| !line.is_empty()).collect::<Vec<_>>().join(" && ");
    if is_on_share(folder) {
        script = format!("(pushd \"{}\" || exit 1) & {script}", folder.display());
    }
    let mut command = Command::new("cmd.exe");
    command.args(["/D", "/S", "/C"]).raw_arg(format!("\"{script}\"")).current_dir(folder);
    command
}

/// `cmd`, and so any `.cmd` program, starts in `C:\Windows` in place of such a folder.
pub fn is_on_share(folder: &Path) -> bool {
    cfg!(windows) && folder.to_string_lossy().starts_with(r"\\")
}

/// Runs `command`, and leaves none of its processes behind. Returns the end of what it wrote to both outputs.
pub fn run(
    mut command: Command,
    limit: Option<Duration>,
    interruption: impl Fn() -> Option<Stop>,
) -> io::Result<(Ran, String)> {
    let (output, writer) = io::pipe()?;
    command.stdout(writer.try_clone()?).stderr(writer);
    let (watchdog, began) = (Watchdog::new(None), Instant::now());
    let mut group = Group::spawn(command, &watchdog)?;
    let output = Drain::of(output);
    let ran = loop {
        match (group.exit_status(), interruption(), limit.filter(|limit| began.elapsed() >= *limit)) {
            (Some(status), ..) if status.success() => break Ran::Passed,
            (_, Some(stop), _) => break Ran::Interrupted(stop),
            (Some(status), ..) => break Ran::Failed(format!("ends with {status}")),
            (.., Some(limit)) => break Ran::Failed(format!("does not end within {} s", limit.as_secs())),
            _ => std::thread::sleep(TICK / 4),
        }
    };
    drop(group);
    Ok((ran, output.finish()))
}
