//! Starts a job's agents and commands, and keeps count of its turns.

use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use super::transcript::Transcript;
use crate::io::scratch::PrivateDir;
use crate::io::{Context, Result, transcripts};
use crate::runner::agent::meter::Meter;
use crate::runner::agent::stream::Message;
use crate::runner::agent::supervise::{Ending, Limits, supervise};
use crate::runner::agent::{fault, messages, program};
use crate::runner::outcome::Stop;
use crate::runner::process::{self, Ran, TICK, Watchdog};
use crate::runner::session::{Session, limit};
use crate::tasks::log::{Cost, Record, Severity, Turn, Usage, kind};
use crate::text::words;

const FIRST_PAUSE: Duration = Duration::from_secs(5);
const LONGEST_PAUSE: Duration = Duration::from_secs(300);
/// How much of the end of a failed command's output is passed on, in lines and in bytes.
const LAST_OUTPUT: (usize, usize) = (100, 6000);

pub enum Event {
    /// An agent starts on what the text names.
    Began(String),
    Doing(String),
    /// The dollars of the whole job so far.
    Cost(f64),
    Note(String),
    Warning(String),
    /// The job waits until this is in the log.
    Record(Record),
}

/// How a call ended. An answer is as the agent gave it, since masking could change what it says; no other text in it
/// holds a key.
pub enum Reply {
    Answer(String),
    /// The agent asked by its own means: the question, and the answers that it suggests.
    Question(String, Vec<String>),
    Stopped(Stop),
}

/// Whether a command has shown that the work is good.
pub enum Proof {
    Passed,
    /// What failed, with the end of its output. It holds no key.
    Failed(String),
    Stopped(Stop),
}

pub struct Job<'a> {
    pub session: &'a Session,
    pub id: &'a str,
    pub mode: &'a str,
    pub title: String,
    /// Whether events and transcripts are kept. A loop may run in a workspace that has no log.
    pub is_logged: bool,
    /// The turns that have ended.
    pub spent: Usage,
    report: &'a mut dyn FnMut(Event) -> Result<()>,
    /// The turn that no event has ended yet: its start, and its cost.
    turn: Option<(Instant, Option<Cost>)>,
    transcript: Transcript<'a>,
    activity: String,
}

impl<'a> Job<'a> {
    /// Of the private folder that is an agent's `TMPDIR`.
    pub const PURPOSE: &'static str = "agent";

    pub fn new(
        session: &'a Session,
        id: &'a str,
        mode: &'a str,
        title: String,
        report: &'a mut dyn FnMut(Event) -> Result<()>,
    ) -> Self {
        let (transcript, (spent, turn, activity)) = (Transcript::new(None, &session.redactor), Default::default());
        Self { session, id, mode, title, is_logged: true, spent, report, turn, transcript, activity }
    }

    /// For any event but a record, which alone can fail.
    pub fn tell(&mut self, event: Event) {
        let _ = (self.report)(event);
    }

    pub fn doing(&mut self, activity: &str) {
        if self.activity != activity {
            activity.clone_into(&mut self.activity);
            self.tell(Event::Doing(activity.to_owned()));
        }
    }

    pub fn log(&mut self, record: Record) -> Result<()> {
        if self.is_logged { (self.report)(Event::Record(record)) } else { Ok(()) }
    }

    pub fn turn_so_far(&self) -> Option<Turn> {
        let (began, cost) = self.turn.clone()?;
        Some(Turn { cost, seconds: Some(began.elapsed().as_millis() as f64 / 1000.0) })
    }

    /// Ends the turn, if there is one. The caller logs it with its last event.
    pub fn end_turn(&mut self) -> Option<Turn> {
        let turn = self.turn_so_far().inspect(|turn| self.spent += turn.spent());
        self.turn = None;
        turn
    }

    /// Sends one message to a fresh agent in `folder`, and to further ones while the provider is in trouble.
    pub fn call(&mut self, folder: &Path, message: &str) -> Result<Reply> {
        let most = self.session.settings.agent.max_consecutive_failures;
        let (mut attempt, mut pause, mut prompt) = (1, FIRST_PAUSE, message.to_owned());
        loop {
            let ending = self.attempt(folder, &prompt)?;
            let error = match &ending {
                Ending::Died { error: Some(error), .. } if fault::is_passing(error) && attempt < most => error,
                _ => return Ok(self.reply(ending)),
            };
            self.session.pause(pause);
            let (error, seconds) = (words::excerpt(&self.session.redactor.hide(error), 200), pause.as_secs());
            (attempt, pause) = (attempt + 1, LONGEST_PAUSE.min(pause * 2));
            let told = format!(
                "The provider answered {}. Attempt {attempt} of {most} follows in {seconds} s.",
                error.trim_end_matches('.')
            );
            self.tell(Event::Note(told.clone()));
            let record =
                Record::new(kind::AGENT_RETRY, Some(self.id), &told).severity(Severity::Warn).ending(self.end_turn());
            self.log(record)?;
            prompt = messages::after_fault(message, &error);
        }
    }

    /// Waits until an agent may start, or tells why none will.
    pub fn await_leave(&mut self) -> Option<Stop> {
        while self.session.is_paused() && self.session.objection().is_none() {
            self.doing("waiting for the provider");
            std::thread::sleep(TICK);
        }
        self.session.objection()
    }

    fn attempt(&mut self, folder: &Path, prompt: &str) -> Result<Ending> {
        let session = self.session;
        if let Some(stop) = self.await_leave() {
            return Ok(Ending::Cut(stop));
        }
        let program = program::locate(&session.options.program)?;
        // roo leaves the API key in its temporary folder.
        let private = PrivateDir::new(&session.root, Self::PURPOSE)?;
        let watchdog = Watchdog::new(Some(private.path()));
        let mut command = program::command(&program, folder);
        let prompt_file = private.write("prompt.md", prompt.as_bytes())?;
        command.args(program::arguments(session, self.mode, &prompt_file.to_string_lossy()));
        command.envs(["TMPDIR", "TMP", "TEMP"].map(|name| (name, private.path())));
        self.begin_turn(prompt);

        let (mut meter, mut metered) = (Meter::new(private.path()), Instant::now());
        let limits = Limits { idle: limit(session.settings.agent.idle_timeout), objection: &|| session.objection() };
        let ending = supervise(command, &watchdog, &limits, &mut |message| {
            if metered.elapsed() >= TICK
                || matches!(message, Message::Result(_) | Message::Error(_) | Message::Tool(..))
            {
                metered = Instant::now();
                self.charge(meter.read());
            }
            self.hear(message);
        });
        let reported = if let Ok(Ending::Answered(answer)) = &ending { answer.cost.clone() } else { None };
        self.charge(meter.read().or(reported));
        drop(private);
        self.transcribe(Transcript::add_output);
        let is_blind = session.settings.agent.max_cost > 0.0 && matches!(self.turn, Some((_, None)));
        if is_blind && matches!(ending, Ok(Ending::Answered(_))) {
            self.tell(Event::Warning("an agent left no record of its cost, so the budget cannot count it".into()));
        }
        ending.cannot("start", program.display())
    }

    fn begin_turn(&mut self, prompt: &str) {
        self.turn = Some((Instant::now(), None));
        self.tell(Event::Began(self.title.clone()));
        self.doing("starting");
        self.transcript = Transcript::new(None, &self.session.redactor);
        let (session, id, is_logged) = (self.session, self.id, self.is_logged);
        self.transcribe(|transcript| {
            let writer = is_logged.then(|| transcripts::Writer::begin(&session.root, id)).transpose()?;
            *transcript = Transcript::new(writer, &session.redactor);
            transcript.add("prompt", prompt)
        });
    }

    fn hear(&mut self, message: &Message) {
        match message {
            Message::Tool(name, subject) => self.doing(&format!("{name} {subject}")),
            Message::Thinking => self.doing("thinking"),
            _ => {}
        }
        self.transcribe(|transcript| transcript.hear(message));
    }

    /// The work goes on without a transcript.
    fn transcribe(&mut self, write: impl FnOnce(&mut Transcript<'a>) -> Result<()>) {
        if let Err(error) = write(&mut self.transcript) {
            self.tell(Event::Warning(format!("a transcript is not kept whole: {error}")));
        }
    }

    fn charge(&mut self, now: Option<Cost>) {
        let Some(((_, known), now)) = self.turn.as_mut().zip(now) else { return };
        let (dollars, before) = (now.dollars, known.replace(now).map(|cost| cost.dollars));
        if before != Some(dollars) {
            self.session.spend(dollars - before.unwrap_or_default());
            self.tell(Event::Cost(self.spent.cost.unwrap_or_default() + dollars));
        }
    }

    fn reply(&self, ending: Ending) -> Reply {
        let hide = |text: &str| self.session.redactor.hide(text);
        Reply::Stopped(match ending {
            Ending::Answered(answer) => return Reply::Answer(answer.text),
            Ending::Asked(question, suggestions) => {
                return Reply::Question(hide(&question), suggestions.iter().map(|answer| hide(answer)).collect());
            }
            Ending::Died { status, error, stderr } => {
                fault::death(status, error.map(|text| hide(&text)).as_deref(), &hide(&stderr))
            }
            Ending::MistakeLimit => Stop::failure(
                "The model reached roo's limit of consecutive mistakes.",
                "Try a stronger model, or a clearer goal.",
            ),
            Ending::Idle(error) => {
                let after = error.map(|error| format!(" after the error `{}`", words::excerpt(&hide(&error), 200)));
                let seconds = self.session.settings.agent.idle_timeout;
                let cause = format!("The agent printed nothing for {seconds} s{}.", after.unwrap_or_default());
                Stop::failure(cause, "If its commands are that slow, raise --idle-timeout.")
            }
            Ending::Cut(stop) => stop,
        })
    }

    /// Runs the proof of the job's mode in `folder`. Without one, the agent is taken at its word.
    pub fn prove(&mut self, folder: &Path) -> Result<Proof> {
        let Some(script) = self.session.settings.agent.verify.command(self.mode) else { return Ok(Proof::Passed) };
        self.run_script("proof", script, folder)
    }

    /// Runs `setup` in `folder`, if there is one.
    pub fn set_up(&mut self, folder: &Path) -> Result<Proof> {
        let script = self.session.settings.agent.setup.trim();
        if script.is_empty() { Ok(Proof::Passed) } else { self.run_script("setup", script, folder) }
    }

    fn run_script(&mut self, name: &str, script: &str, folder: &Path) -> Result<Proof> {
        let mut command = process::shell(script, folder);
        command.env("ROO_LS_WORKSPACE", self.session.root.path());
        self.check(&format!("{name} `{script}`"), command)
    }

    /// Runs a command under the limits of a proof. `subject` is a noun for it.
    pub fn check(&mut self, subject: &str, command: Command) -> Result<Proof> {
        let session = self.session;
        self.doing(subject);
        let ran = process::run(command, limit(session.settings.agent.verify_timeout), || session.interruption());
        let (ran, output) = ran.cannot("start", format_args!("the {subject}"))?;
        let output = last_lines(&session.redactor.hide(&anstream::adapter::strip_str(&output).to_string()));
        let (told, proof): (String, fn(String) -> Proof) = match ran {
            Ran::Interrupted(stop) => return Ok(Proof::Stopped(stop)),
            Ran::Passed => (format!("The {subject} passes."), |_| Proof::Passed),
            Ran::Failed(how) => (format!("The {subject} {how}."), Proof::Failed),
        };
        let told =
            session.redactor.hide(&told) + if output.is_empty() { "" } else { " The end of its output:\n" } + &output;
        self.transcribe(|transcript| transcript.add("check", &told));
        Ok(proof(told))
    }
}

fn last_lines(output: &str) -> String {
    let output = output.trim_end();
    let by_lines = output.rmatch_indices('\n').nth(LAST_OUTPUT.0 - 1).map_or(0, |(at, _)| at + 1);
    output[by_lines.max(output.ceil_char_boundary(output.len().saturating_sub(LAST_OUTPUT.1)))..].to_owned()
}
