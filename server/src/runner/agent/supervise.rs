//! Watches one process of the agent from its start to its end.

use std::io::{self, BufReader, Read};
use std::process::{Command, ExitStatus};
use std::sync::mpsc::{Receiver, RecvTimeoutError, sync_channel};
use std::thread;
use std::time::{Duration, Instant};

use super::stream::{self, Answer, Message};
use crate::runner::outcome::Stop;
use crate::runner::process::{Drain, GRACE, Group, TICK, Watchdog};

/// How soon to look again at a process that is about to end.
const MOMENT: Duration = Duration::from_millis(2);

pub struct Limits<'a> {
    /// The longest time without a line on stdout. roo writes to stderr also while it is stuck.
    pub idle: Option<Duration>,
    /// Tells why the agent has to end whatever it does.
    pub objection: &'a dyn Fn() -> Option<Stop>,
}

#[derive(Debug)]
pub enum Ending {
    Answered(Answer),
    /// The question, and the answers that the agent suggests.
    Asked(String, Vec<String>),
    MistakeLimit,
    /// It ended by itself with no answer. `error` is its last error event, if nothing followed that.
    Died {
        status: ExitStatus,
        error: Option<String>,
        stderr: String,
    },
    /// With its last error event, if nothing followed that.
    Idle(Option<String>),
    Cut(Stop),
}

/// Runs `command` to its ending, and leaves none of its processes behind. `observe` hears each message, and
/// [`Message::Alive`] many times a second.
pub fn supervise(
    mut command: Command,
    watchdog: &Watchdog,
    limits: &Limits,
    observe: &mut dyn FnMut(&Message),
) -> io::Result<Ending> {
    let ((stdout, out), (stderr, err)) = (io::pipe()?, io::pipe()?);
    command.stdout(out).stderr(err);
    let mut group = Group::spawn(command, watchdog)?;
    let (messages, stderr) = (read_messages(stdout), Drain::of(stderr));
    let mut last_line = Instant::now();
    let mut error = None;
    let mut exit: Option<(ExitStatus, Instant)> = None;
    loop {
        let received = messages.recv_timeout(TICK);
        observe(received.as_ref().unwrap_or(&Message::Alive));
        let is_drained = received == Err(RecvTimeoutError::Disconnected);
        if let Ok(message) = received {
            last_line = Instant::now();
            match message {
                Message::Result(answer) => return Ok(linger(&mut group, limits, answer, observe)),
                Message::Question(question, suggestions) => return Ok(Ending::Asked(question, suggestions)),
                Message::MistakeLimit => return Ok(Ending::MistakeLimit),
                Message::Error(content) => error = Some(content),
                Message::Thinking | Message::Tool(..) => error = None,
                Message::Alive | Message::Said(_) | Message::Output(..) => {}
            }
        }
        exit = exit.or_else(|| Some((group.exit_status()?, Instant::now())));
        match exit {
            // A child of the agent can hold the pipe open after the agent has gone.
            Some((status, since)) if is_drained || since.elapsed() > GRACE => {
                drop(group);
                let died = || Ending::Died { status, error, stderr: stderr.finish() };
                return Ok((limits.objection)().map_or_else(died, Ending::Cut));
            }
            Some(_) => {}
            None if let Some(stop) = (limits.objection)() => return Ok(Ending::Cut(stop)),
            None if limits.idle.is_some_and(|idle| last_line.elapsed() >= idle) => return Ok(Ending::Idle(error)),
            None if is_drained => thread::sleep(MOMENT),
            None => {}
        }
    }
}

/// Gives an agent that has answered a moment to end in good order. The answer counts whatever follows.
fn linger(group: &mut Group, limits: &Limits, answer: Answer, observe: &mut dyn FnMut(&Message)) -> Ending {
    let end = Instant::now() + GRACE;
    while group.exit_status().is_none() && (limits.objection)().is_none() && Instant::now() < end {
        observe(&Message::Alive);
        thread::sleep(MOMENT);
    }
    Ending::Answered(answer)
}

/// The channel is short, so that an agent that floods its output is slowed down instead of filling memory.
fn read_messages(stdout: impl Read + Send + 'static) -> Receiver<Message> {
    let (sender, receiver) = sync_channel(16);
    thread::spawn(move || {
        let mut reader = BufReader::new(stdout);
        while let Ok(Some(message)) = stream::next_message(&mut reader) {
            if sender.send(message).is_err() {
                break;
            }
        }
    });
    receiver
}
