//! Watches one process of the agent from its start to its end.

use std::io::{self, BufReader, Read};
use std::process::{Command, ExitStatus};
use std::sync::mpsc::{Receiver, RecvTimeoutError, sync_channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use super::group::Group;
use super::signals::Signals;
use super::stream::{self, Answer, Message};

const TICK: Duration = Duration::from_millis(50);
/// How long an agent that has answered may take to clean up, and how long the output of one that has ended may trail.
const GRACE: Duration = Duration::from_secs(2);
/// How much of the end of stderr is kept.
const KEPT_STDERR: usize = 64 * 1024;

pub struct Limits<'a> {
    /// The longest time without a line on stdout. roo writes to stderr also while it is stuck.
    pub idle: Option<Duration>,
    pub deadline: Option<Instant>,
    pub signals: &'a Signals,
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
    OutOfTime,
    Signalled(u8),
}

/// Runs `command` to its ending, and leaves none of its processes behind. `observe` hears each message, and
/// [`Message::Alive`] several times a second.
pub fn supervise(command: Command, limits: &Limits, observe: &mut dyn FnMut(&Message)) -> io::Result<Ending> {
    let (mut group, stdout, stderr) = Group::spawn(command)?;
    let messages = read_messages(stdout);
    let stderr = Tail::of(stderr);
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
                Message::Result(answer) => return Ok(linger(&mut group, limits, answer)),
                Message::Question(question, suggestions) => return Ok(Ending::Asked(question, suggestions)),
                Message::MistakeLimit => return Ok(Ending::MistakeLimit),
                Message::Error(content) => error = Some(content),
                Message::Thinking | Message::Tool(..) => error = None,
                Message::Alive => {}
            }
        }
        exit = exit.or_else(|| Some((group.exit_status()?, Instant::now())));
        match exit {
            // A child of the agent can hold the pipe open after the agent has gone.
            Some((status, since)) if is_drained || since.elapsed() > GRACE => {
                drop(group);
                let died = || Ending::Died { status, error, stderr: stderr.finish() };
                return Ok(limits.signals.caught().map_or_else(died, Ending::Signalled));
            }
            Some(_) => {}
            None => match limits.reached(last_line, error.as_deref()) {
                Some(ending) => return Ok(ending),
                None if is_drained => thread::sleep(TICK / 5),
                None => {}
            },
        }
    }
}

impl Limits<'_> {
    fn reached(&self, last_line: Instant, error: Option<&str>) -> Option<Ending> {
        let is_idle = self.idle.is_some_and(|idle| last_line.elapsed() >= idle);
        self.interruption().or(is_idle.then(|| Ending::Idle(error.map(str::to_owned))))
    }

    /// What ends the work whatever the agent does: a signal, or the deadline.
    pub fn interruption(&self) -> Option<Ending> {
        let is_late = self.deadline.is_some_and(|deadline| Instant::now() >= deadline);
        self.signals.caught().map(Ending::Signalled).or(is_late.then_some(Ending::OutOfTime))
    }

    /// Waits for `duration`, unless an interruption comes first.
    pub fn pause(&self, duration: Duration) -> Option<Ending> {
        let end = Instant::now() + duration;
        while self.interruption().is_none() && Instant::now() < end {
            thread::sleep(TICK);
        }
        self.interruption()
    }
}

/// Gives an agent that has answered a moment to remove its temporary state. The answer counts whatever follows.
fn linger(group: &mut Group, limits: &Limits, answer: Answer) -> Ending {
    let end = Instant::now() + GRACE;
    while group.exit_status().is_none() && limits.signals.caught().is_none() && Instant::now() < end {
        thread::sleep(TICK / 5);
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

/// The end of a pipe's output, which a thread keeps reading so that the writer never blocks.
struct Tail {
    bytes: Arc<Mutex<Vec<u8>>>,
    reader: thread::JoinHandle<()>,
}

impl Tail {
    fn of(mut pipe: impl Read + Send + 'static) -> Self {
        let bytes = Arc::new(Mutex::new(Vec::new()));
        let shared = Arc::clone(&bytes);
        let reader = thread::spawn(move || {
            let mut chunk = [0; 8192];
            while let Ok(length @ 1..) = pipe.read(&mut chunk) {
                let mut kept = shared.lock().unwrap_or_else(PoisonError::into_inner);
                kept.extend_from_slice(&chunk[..length]);
                if kept.len() > 2 * KEPT_STDERR {
                    // Cutting at white space leaves no half of a key, which could not be recognized and hidden.
                    let from = kept.len() - KEPT_STDERR;
                    let cut = kept[from..].iter().position(u8::is_ascii_whitespace).map_or(kept.len(), |at| from + at);
                    kept.drain(..cut);
                }
            }
        });
        Self { bytes, reader }
    }

    /// What was read. A process that left the group may keep the pipe open, so the wait for its end is bounded.
    fn finish(self) -> String {
        let end = Instant::now() + GRACE;
        while !self.reader.is_finished() && Instant::now() < end {
            thread::sleep(TICK / 5);
        }
        String::from_utf8_lossy(&self.bytes.lock().unwrap_or_else(PoisonError::into_inner)).into_owned()
    }
}
