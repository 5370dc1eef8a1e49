//! Starts the agents and commands of one assignment, one after another, and counts its turns.

use std::process::Command;
use std::time::{Duration, Instant};

use super::agent::cost::CostMeter;
use super::agent::error::{AgentError, ErrorKind, is_crash};
use super::agent::stream::{Message, ToolCall};
use super::agent::supervise::{Reply, Supervisor};
use super::agent::transcript::Transcript;
use super::assignment::Assignment;
use super::outcome::Stop;
use super::place::Place;
use super::process::{self, TICK, Waited, Watchdog};
use super::redact::Unredacted;
use super::sandbox::{self, Access};
use super::session::{Session, limit};
use super::{agent, prompt};
use crate::io::scratch::PrivateDir;
use crate::io::{self, Context};
use crate::tasks::log::{Cost, Event, Record, Turn, Usage};
use crate::text::{last_bytes, words};

const FIRST_BACKOFF: Duration = Duration::from_secs(5);
const MAX_BACKOFF: Duration = Duration::from_secs(300);
/// How much of the end of a failed command's output is passed on.
const OUTPUT_LINES: usize = 100;
const OUTPUT_BYTES: usize = 6000;
const MAX_TOOL_CRASHES: usize = 5;
const SANDBOX_HINT: &str =
    "The sandbox may have refused a write. `--allow-write PATH`, or `agent.allow-write`, opens a path.";

/// The result of `verify`, `setup` or another command that has to pass.
pub enum Check {
    Passed,
    /// What failed, in one line, and then the end of its output.
    Failed(String),
}

pub struct Job<'a> {
    pub session: &'a Session,
    pub assignment: &'a Assignment,
    /// The turns that have ended.
    pub usage: Usage,
    /// The files that the last agent says it wrote.
    pub artifacts: Vec<String>,
    /// The errors of roo's own tools that crashed.
    pub tool_crashes: Vec<String>,
    /// The turn that no event has ended yet: its start, and its cost.
    turn: Option<(Instant, Option<Cost>)>,
    transcript: Option<Transcript<'a>>,
}

impl<'a> Job<'a> {
    /// Names the private folders that serve as the `TMPDIR` of agents and commands.
    pub const PURPOSE: &'static str = "agent";

    pub fn new(session: &'a Session, assignment: &'a Assignment) -> Self {
        let usage = Usage::default();
        Self {
            session,
            assignment,
            usage,
            artifacts: Vec::new(),
            tool_crashes: Vec::new(),
            turn: None,
            transcript: None,
        }
    }

    pub fn show_activity(&self, activity: &str) {
        self.session.reporter.activity(&self.assignment.id, activity);
    }

    pub fn record(&self, event: Event, message: &str) -> Record {
        Record::new(event, Some(&self.assignment.id), message)
    }

    pub fn log(&self, record: Record) -> io::Result<()> {
        self.session.reporter.log(record)
    }

    pub fn turn_so_far(&self) -> Option<Turn> {
        let (started, cost) = self.turn.clone()?;
        Some(Turn { cost, seconds: Some(started.elapsed().as_millis() as f64 / 1000.0) })
    }

    /// Ends the turn, if there is one. The caller logs it with its last event.
    pub fn end_turn(&mut self) -> Option<Turn> {
        let turn = self.turn_so_far()?;
        self.usage += turn.usage();
        self.turn = None;
        Some(turn)
    }

    /// Takes in the turn of an agent that worked elsewhere.
    pub fn adopt_turn(&mut self, duration: Duration, cost: Option<Cost>, answer: &Unredacted) {
        self.start_turn();
        self.turn = Some((Instant::now().checked_sub(duration).unwrap_or_else(Instant::now), cost));
        self.transcribe("answer", answer.expose());
    }

    fn start_turn(&mut self) {
        self.turn = Some((Instant::now(), None));
        self.transcript = Some(Transcript::begin(&self.session.root, &self.assignment.id, &self.session.reporter));
    }

    fn transcribe(&mut self, kind: &str, text: &str) {
        if let Some(transcript) = &mut self.transcript {
            transcript.add(kind, text);
        }
    }

    /// Sends one message to a fresh agent, and to further ones while the provider is in trouble.
    pub fn run_agent(&mut self, place: &Place, message: &str) -> Result<Reply, Stop> {
        let most = self.session.settings.agent.max_consecutive_failures;
        let mut attempt = 1;
        let mut backoff = FIRST_BACKOFF;
        let mut prompt = message.to_owned();
        loop {
            let error = match self.run_process(place, &prompt)? {
                Ok(reply) => return Ok(reply),
                Err(error) if error.kind == ErrorKind::Transient && attempt < most => error,
                Err(error) => return Err(error.into()),
            };
            self.session.back_off(backoff);
            attempt += 1;
            let cause = words::excerpt(&error.cause, 200);
            let note = format!(
                "{}. Attempt {attempt} of {most} follows in {} s.",
                cause.trim_end_matches('.'),
                backoff.as_secs()
            );
            self.session.reporter.note(&note);
            let turn = self.end_turn();
            self.log(Record { turn, ..self.record(Event::AgentRetry, &note) })?;
            backoff = MAX_BACKOFF.min(backoff * 2);
            prompt = prompt::after_provider_error(message, &cause);
        }
    }

    /// Waits until an agent may start, or tells why none will.
    pub fn wait_for_backoff(&self) -> Result<(), Stop> {
        loop {
            match self.session.cancel_reason(&self.assignment.id) {
                Some(stop) => return Err(stop),
                None if self.session.is_backing_off() => self.show_activity("waiting for the provider"),
                None => return Ok(()),
            }
            std::thread::sleep(TICK);
        }
    }

    fn run_process(&mut self, place: &Place, prompt: &str) -> Result<Result<Reply, AgentError>, Stop> {
        let (session, assignment) = (self.session, self.assignment);
        self.wait_for_backoff()?;
        // roo leaves the API key in its temporary folder.
        let private = PrivateDir::new(&session.root, Self::PURPOSE)?;
        let watchdog = Watchdog::new(Some(private.path()));
        let prompt_file = private.write("prompt.md", prompt.as_bytes())?;
        let mut command = agent::command(&agent::locate(&session.options.program)?, &place.folder);
        command.args(agent::arguments(assignment.mode(), &prompt_file.to_string_lossy()));
        command.args(session.extra_arguments(assignment.mode()));
        let command = confined(command, place, &private)?;

        session.reporter.note(&format!("Running {}", assignment.title(session)));
        self.show_activity("starting");
        self.start_turn();
        self.transcribe("prompt", prompt);
        let mut meter = CostMeter::new(private.path());
        let mut metered = Instant::now();
        let mut reported_cost = None;
        let supervisor = Supervisor {
            redactor: session.redactor(),
            idle_timeout: limit(session.settings.agent.idle_timeout),
            cancel_reason: &|| session.cancel_reason(&assignment.id),
            needs_approval: &|call| approval_advice(session, assignment, call),
            on_message: &mut |message| {
                if metered.elapsed() >= TICK
                    || matches!(message, Message::Result(..) | Message::Error(_) | Message::Tool(..))
                {
                    metered = Instant::now();
                    self.charge(meter.read());
                }
                if let Message::Result(_, cost) = message {
                    reported_cost.clone_from(cost);
                }
                self.on_message(message);
            },
        };
        let result = supervisor.run(command, &watchdog);
        self.charge(meter.read().or(reported_cost));
        // The watchdog stays until the key is gone.
        drop(private);
        if matches!((&result, &self.turn), (Ok(Ok(_)), Some((_, None)))) {
            session.spend_unknown();
        }
        result
    }

    fn on_message(&mut self, message: &Message) {
        let redactor = self.session.redactor();
        match message {
            Message::Tool(_, text) => self.show_activity(&redactor.redact(text)),
            Message::Thinking => self.show_activity("thinking"),
            Message::Error(error) if is_crash(error.expose()) => {
                let error = words::excerpt(&redactor.redact(error), 200);
                if self.tool_crashes.len() < MAX_TOOL_CRASHES && !self.tool_crashes.contains(&error) {
                    self.tool_crashes.push(error);
                }
            }
            _ => {}
        }
        if let Some(transcript) = &mut self.transcript {
            transcript.on_message(message);
        }
    }

    fn charge(&mut self, now: Option<Cost>) {
        let (Some((_, known)), Some(now)) = (&mut self.turn, now) else { return };
        let dollars = now.dollars;
        let before = known.replace(now).map(|cost| cost.dollars);
        if before != Some(dollars) {
            self.session.spend(dollars - before.unwrap_or_default());
            self.session.reporter.cost(&self.assignment.id, self.usage.cost.unwrap_or_default() + dollars);
        }
    }

    /// Runs `verify`, if the assignment has that command.
    pub fn verify(&mut self, place: &Place) -> Result<Check, Stop> {
        self.assignment.verify.as_deref().map_or(Ok(Check::Passed), |script| self.run_script("verify", script, place))
    }

    /// Runs `setup`, if there is that command.
    pub fn set_up(&mut self, place: &Place) -> Result<Check, Stop> {
        let script = self.session.settings.agent.setup.trim();
        if script.is_empty() { Ok(Check::Passed) } else { self.run_script("setup", script, place) }
    }

    fn run_script(&mut self, name: &str, script: &str, place: &Place) -> Result<Check, Stop> {
        let mut command = process::shell(script, &place.folder);
        command.env("ROO_LS_WORKSPACE", self.session.root.path());
        self.run_command(&format!("{name} command `{}`", self.session.redactor().excerpt(script, 300)), command, place)
    }

    /// Runs a command in the sandbox, under the limits of `verify`. `subject` is a noun for it.
    pub fn run_command(&mut self, subject: &str, command: Command, place: &Place) -> Result<Check, Stop> {
        let session = self.session;
        self.show_activity(subject);
        let private = PrivateDir::new(&session.root, Self::PURPOSE)?;
        let watchdog = Watchdog::new(Some(private.path()));
        let timeout = limit(session.settings.agent.verify_timeout);
        let ran = process::run(confined(command, place, &private)?, &watchdog, timeout, || {
            session.interruption(&self.assignment.id)
        });
        let (waited, output) = ran.cannot("start", format_args!("the {subject}"))?;
        Ok(match self.check_of(subject, waited, &output)? {
            Check::Failed(failure) if place.policy.is_some() && sandbox::has_refused_write(&failure) => {
                Check::Failed(format!("{failure}\n{SANDBOX_HINT}"))
            }
            check => check,
        })
    }

    /// Puts how a command ended into words, and into the transcript.
    pub fn check_of(&mut self, subject: &str, waited: Waited<Stop>, output: &Unredacted) -> Result<Check, Stop> {
        let failure = match waited {
            Waited::Cancelled(stop) => return Err(stop),
            Waited::Exited(status) if status.success() => None,
            Waited::Exited(status) => Some(format!("failed with {status}")),
            Waited::TimedOut(limit) => Some(format!("did not end within {} s", limit.as_secs())),
        };
        let plain = Unredacted::new(anstream::adapter::strip_str(output.expose()).to_string());
        let output = self.session.redactor().redact(&plain);
        let text = format!("The {subject} {}.\n{}", failure.as_deref().unwrap_or("passed"), last_lines(&output));
        self.transcribe("check", &text);
        Ok(if failure.is_some() { Check::Failed(text.trim_end().to_owned()) } else { Check::Passed })
    }
}

/// `command` with `private` as its temporary folder, and in the sandbox unless that is off.
fn confined(mut command: Command, place: &Place, private: &PrivateDir) -> io::Result<Command> {
    command.envs(["TMPDIR", "TMP", "TEMP"].map(|name| (name, private.path())));
    let Some(mut policy) = place.policy.clone() else { return Ok(command) };
    policy.rules.insert(private.path().into(), Access::Write);
    sandbox::confine(&command, &policy)
}

/// If roo will wait for an approval of `call`, says how to avoid that.
fn approval_advice(session: &Session, assignment: &Assignment, call: &ToolCall) -> Option<String> {
    if session
        .extra_arguments(assignment.mode())
        .iter()
        .any(|argument| argument == "-a" || argument == "--require-approval")
    {
        return Some("Leave `--require-approval` out of roo's arguments.".into());
    }
    let settings =
        std::env::home_dir().and_then(|home| io::read_limited(&home.join(".roo/cli-settings.json"), 1 << 20).ok()?);
    if settings.is_some_and(|json| {
        serde_json::from_slice(&json).is_ok_and(|all: serde_json::Value| all["requireApproval"] == true)
    }) {
        return Some("Switch `requireApproval` off in ~/.roo/cli-settings.json.".into());
    }
    match call {
        ToolCall::Mcp { server, tool } => {
            let known = assignment.permissions.config.servers().all.iter().find(|known| *known.name == **server)?;
            let is_allowed = known.list("alwaysAllow").any(|allowed| allowed == tool || allowed == "*");
            (!is_allowed).then(|| format!("Add `{tool}` to `alwaysAllow` of the server `{server}` in {}.", known.path))
        }
        ToolCall::Command(command) if command.expose().contains("${!") => {
            Some("roo never runs a command that holds `${!`; say in the briefing how to do without it.".into())
        }
        _ => None,
    }
}

fn last_lines(output: &str) -> &str {
    let output = output.trim_end();
    let by_lines = output.rmatch_indices('\n').nth(OUTPUT_LINES - 1).map_or(0, |(at, _)| at + 1);
    last_bytes(&output[by_lines..], OUTPUT_BYTES)
}
