//! Runs processes so that they end with the runner, however it ends, and keeps the end of their output.

mod group;
mod signals;

use std::io::{self, Read};
use std::path::Path;
use std::process::{Command, ExitStatus};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

pub use group::{Group, Watchdog, ask_to_end};
pub use signals::Signals;

use super::redact::Unredacted;
use crate::io::lock;

/// How often a running process is looked at.
pub const TICK: Duration = Duration::from_millis(20);
/// How long a process that has answered may take to clean up, and how long the output of one that has ended may trail.
pub const GRACE: Duration = Duration::from_secs(2);
/// How many bytes of the end of an output are kept.
const KEPT_BYTES: usize = 64 * 1024;

/// How waiting for a command ended. `T` is the caller's reason to give up.
pub enum Waited<T> {
    Exited(ExitStatus),
    TimedOut(Duration),
    Cancelled(T),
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

/// Whether `folder` is on a Windows network share. `cmd`, and so any `.cmd` program, cannot start in such a folder.
pub fn is_on_share(folder: &Path) -> bool {
    cfg!(windows) && folder.to_string_lossy().starts_with(r"\\")
}

/// Runs `command`, and leaves none of its processes behind. Returns the end of what it wrote to both outputs.
pub fn run<T>(
    mut command: Command,
    watchdog: &Watchdog,
    limit: Option<Duration>,
    cancel_reason: impl Fn() -> Option<T>,
) -> io::Result<(Waited<T>, Unredacted)> {
    let (output, writer) = io::pipe()?;
    command.stdout(writer.try_clone()?).stderr(writer);
    let mut group = Group::spawn(command, watchdog)?;
    let output = TailReader::start(output);
    let waited = wait(|| group.exit_status(), limit, cancel_reason);
    drop(group);
    Ok((waited, output.finish()))
}

/// Runs `command` in roo-ls's own process group, where it can ask on the terminal. Returns its stdout and its stderr.
pub fn run_in_foreground<T>(
    mut command: Command,
    limit: Option<Duration>,
    cancel_reason: impl Fn() -> Option<T>,
) -> io::Result<(Waited<T>, [Unredacted; 2])> {
    let (stdout, stdout_writer) = io::pipe()?;
    let (stderr, stderr_writer) = io::pipe()?;
    let mut child = command.stdout(stdout_writer).stderr(stderr_writer).spawn()?;
    drop(command);
    let outputs = [stdout, stderr].map(TailReader::start);
    let waited = wait(|| child.try_wait().ok().flatten(), limit, cancel_reason);
    let _ = child.kill().and_then(|()| child.wait());
    Ok((waited, outputs.map(TailReader::finish)))
}

fn wait<T>(
    mut exit_status: impl FnMut() -> Option<ExitStatus>,
    limit: Option<Duration>,
    cancel_reason: impl Fn() -> Option<T>,
) -> Waited<T> {
    let started = Instant::now();
    loop {
        // A command that a Ctrl-C has killed counts as cancelled, not as failed.
        match (exit_status(), cancel_reason(), limit) {
            (Some(status), ..) if status.success() => return Waited::Exited(status),
            (_, Some(reason), _) => return Waited::Cancelled(reason),
            (Some(status), ..) => return Waited::Exited(status),
            (.., Some(limit)) if started.elapsed() >= limit => return Waited::TimedOut(limit),
            _ => thread::sleep((started.elapsed() / 8).clamp(Duration::from_micros(500), TICK)),
        }
    }
}

/// The end of an output of any length.
#[derive(Default)]
pub struct Tail(Vec<u8>);

impl Tail {
    pub fn push(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
        if self.0.len() > 2 * KEPT_BYTES {
            // Cutting at white space leaves no half of a key, which could not be recognised and hidden.
            let from = self.0.len() - KEPT_BYTES;
            let rest_of_word =
                self.0[from..].iter().take(KEPT_BYTES / 2).take_while(|byte| !byte.is_ascii_whitespace());
            self.0.drain(..from + rest_of_word.count());
        }
    }

    pub fn take(&mut self) -> Unredacted {
        Unredacted::new(String::from_utf8_lossy(&std::mem::take(&mut self.0)))
    }
}

/// Reads a pipe into a [`Tail`] on a thread of its own, so that the writer never blocks.
pub struct TailReader {
    tail: Arc<Mutex<Tail>>,
    reader: thread::JoinHandle<()>,
}

impl TailReader {
    pub fn start(mut pipe: impl Read + Send + 'static) -> Self {
        let tail = Arc::<Mutex<Tail>>::default();
        let shared = Arc::downgrade(&tail);
        let reader = thread::spawn(move || {
            let mut chunk = [0; 8192];
            while let (Ok(length @ 1..), Some(tail)) = (pipe.read(&mut chunk), shared.upgrade()) {
                lock(&tail).push(&chunk[..length]);
            }
        });
        Self { tail, reader }
    }

    /// What was read. A process that left the group may keep the pipe open, so the wait for its end is bounded.
    pub fn finish(self) -> Unredacted {
        let end = Instant::now() + GRACE;
        while !self.reader.is_finished() && Instant::now() < end {
            thread::sleep(Duration::from_micros(500));
        }
        lock(&self.tail).take()
    }
}
