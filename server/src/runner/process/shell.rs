//! Runs a command other than the agent: a proof, a set-up, or a commit with its hooks.

use std::io;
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
pub fn shell(script: &str) -> Command {
    let mut command = Command::new("/bin/sh");
    command.args(["-c", script]);
    command
}

#[cfg(windows)]
pub fn shell(script: &str) -> Command {
    use std::os::windows::process::CommandExt;
    let mut command = Command::new("cmd.exe");
    command.args(["/D", "/S", "/C"]).raw_arg(format!("\"{script}\""));
    command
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
