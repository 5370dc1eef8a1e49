//! Watches one process of the agent from its start to its end.

use std::io::{self, BufReader, Read};
use std::process::{Command, ExitStatus};
use std::sync::mpsc::{Receiver, RecvTimeoutError, sync_channel};
use std::thread;
use std::time::{Duration, Instant};

use super::error::AgentError;
use super::stream::{self, Message, ToolCall};
use crate::io::Context;
use crate::runner::outcome::Stop;
use crate::runner::process::{GRACE, Group, TICK, TailReader, Watchdog};
use crate::runner::redact::{Redactor, Unredacted};
use crate::tasks::log::Question;
use crate::text::words;

/// How soon to look again at a process that is about to end.
const MOMENT: Duration = Duration::from_millis(1);
/// How long an agent may be silent after a call that needs an approval, which nobody can give.
const APPROVAL_TIMEOUT: Duration = Duration::from_secs(5);

pub enum Reply {
    Answer(Unredacted),
    /// The agent used roo's own tool for asking.
    Question(Question),
}

pub struct Supervisor<'a> {
    pub redactor: &'a Redactor,
    /// The longest time without a line on stdout. roo writes to stderr also while it is stuck.
    pub idle_timeout: Option<Duration>,
    /// Tells why the agent has to end, whatever it is doing.
    pub cancel_reason: &'a dyn Fn() -> Option<Stop>,
    /// If roo waits for an approval of this call, says how to avoid that.
    pub needs_approval: &'a dyn Fn(&ToolCall) -> Option<String>,
    /// Gets each message, and [`Message::Alive`] many times a second.
    pub on_message: &'a mut dyn FnMut(&Message),
}

impl Supervisor<'_> {
    /// Runs `command` until it replies or fails, and leaves none of its processes behind.
    pub fn run(mut self, mut command: Command, watchdog: &Watchdog) -> Result<Result<Reply, AgentError>, Stop> {
        let name = command.get_program().display().to_string();
        let start = || {
            let (stdout, stdout_writer) = io::pipe()?;
            let (stderr, stderr_writer) = io::pipe()?;
            command.stdout(stdout_writer).stderr(stderr_writer);
            Ok((Group::spawn(command, watchdog)?, read_messages(stdout), TailReader::start(stderr)))
        };
        let (mut group, messages, stderr) = start().cannot("start", name)?;
        let mut last_line = Instant::now();
        // The last error event and the last tool call, while nothing has followed them.
        let mut error: Option<String> = None;
        let mut call: Option<(String, Option<String>)> = None;
        let mut exit: Option<(ExitStatus, Instant)> = None;
        loop {
            let received = messages.recv_timeout(TICK);
            (self.on_message)(received.as_ref().unwrap_or(&Message::Alive));
            let is_closed = received == Err(RecvTimeoutError::Disconnected);
            if let Ok(message) = received {
                last_line = Instant::now();
                call.take_if(|_| message != Message::Alive);
                match message {
                    Message::Result(answer, _) => {
                        self.wait_for_exit(&mut group);
                        return Ok(Ok(Reply::Answer(answer)));
                    }
                    Message::Question(text, suggestions) => {
                        let suggestions = suggestions.iter().map(|answer| self.redactor.redact(answer)).collect();
                        return Ok(Ok(Reply::Question(Question { text: self.redactor.redact(&text), suggestions })));
                    }
                    Message::MistakeLimit => {
                        let cause = "The model reached roo's limit of consecutive mistakes.";
                        return Ok(Err(AgentError::of_task(cause, "Try a stronger model, or a clearer goal.")));
                    }
                    Message::Error(text) => error = Some(self.redactor.redact(&text)),
                    Message::Tool(kind, text) => {
                        error = None;
                        call = Some((words::excerpt(&self.redactor.redact(&text), 200), (self.needs_approval)(&kind)));
                    }
                    Message::Thinking => error = None,
                    Message::Alive | Message::Said(_) | Message::Output(..) => {}
                }
            }
            exit = exit.or_else(|| Some((group.exit_status()?, Instant::now())));
            if let Some((status, since)) = exit {
                // A child of the agent can hold the pipe open after the agent has gone.
                if is_closed || since.elapsed() > GRACE {
                    drop(group);
                    let error = AgentError::of_exit(status, error.as_deref(), &self.redactor.redact(&stderr.finish()));
                    return (self.cancel_reason)().map_or(Ok(Err(error)), Err);
                }
            } else if let Some(stop) = (self.cancel_reason)() {
                return Err(stop);
            } else if let Some(error) = self.silence_error(last_line.elapsed(), error.as_deref(), call.as_ref()) {
                return Ok(Err(error));
            } else if is_closed {
                thread::sleep(MOMENT);
            }
        }
    }

    /// The error for an agent that has been silent for this long, if that is too long.
    fn silence_error(
        &self,
        silence: Duration,
        error: Option<&str>,
        call: Option<&(String, Option<String>)>,
    ) -> Option<AgentError> {
        let idle = self.idle_timeout.filter(|timeout| silence >= *timeout);
        if let Some((call, Some(advice))) = call.filter(|_| idle.is_some() || silence >= APPROVAL_TIMEOUT) {
            return Some(AgentError::of_task(
                format!("roo waits for an approval that nobody can give: {call}"),
                advice,
            ));
        }
        let seconds = idle?.as_secs();
        let (after, advice) = match (error, call) {
            (Some(error), _) => (format!(" after the error `{}`", words::excerpt(error, 200)), ""),
            (None, Some((call, _))) => {
                (format!(" after the call `{call}`"), "roo may be waiting for an approval of it. ")
            }
            (None, None) => (String::new(), ""),
        };
        let advice = format!("{advice}If its commands are that slow, raise --idle-timeout.");
        Some(AgentError::of_task(format!("The agent printed nothing for {seconds} s{after}."), advice))
    }

    /// Gives an agent that has answered a moment to end in good order. The answer counts whatever follows.
    fn wait_for_exit(&mut self, group: &mut Group) {
        let end = Instant::now() + GRACE;
        while group.exit_status().is_none() && (self.cancel_reason)().is_none() && Instant::now() < end {
            (self.on_message)(&Message::Alive);
            thread::sleep(MOMENT);
        }
    }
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
