//! Starts and supervises the `roo` process, and keeps the queue and the log for it.

#![allow(clippy::disallowed_methods)]

mod agent;
mod changes;
mod chat;
mod console;
mod group;
mod job;
mod loadable;
mod messages;
mod plan;
mod program;
mod redact;
mod report;
mod rounds;
mod signals;
mod stream;
mod supervise;
mod tasks;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::{Duration, Instant};

pub use console::Console;
use console::Redacted;
pub use program::DEFAULT as DEFAULT_PROGRAM;
use redact::Redactor;
use signals::Signals;
pub use tasks::Extent;

use crate::io::queue::{self, Lock};
use crate::io::{self, Context, Result, Root};
use crate::model::Settings;
use crate::prompt;
use crate::tasks::log::Record;
use crate::workspace::Workspace;

/// How a command ended, short of an error of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Done,
    Failed,
    /// A person has to decide.
    Undecided,
    Signalled(u8),
}

#[derive(Clone, Debug)]
pub struct Options {
    /// A path, or a name on `PATH`.
    pub program: PathBuf,
    /// Arguments for `roo`, after those from the settings.
    pub arguments: Vec<String>,
    /// Show the first command and its prompt; start nothing and write nothing.
    pub dry_run: bool,
}

pub struct Runner<'a> {
    root: Root,
    /// As they were at the start: an agent must not be able to raise its own limits.
    settings: Settings,
    options: Options,
    console: Redacted<'a>,
    signals: Signals,
    redactor: Redactor,
    deadline: Option<Instant>,
    /// The program, once it has been seen to start.
    detected: Option<PathBuf>,
    lock: Option<Lock>,
    warned: BTreeSet<String>,
}

impl<'a> Runner<'a> {
    /// From here on, SIGINT and SIGTERM end a command in good order.
    pub fn new(root: Root, settings: Settings, options: Options, console: &'a mut dyn Console) -> Result<Self> {
        let agent = &settings.agent;
        let lists = [&agent.args, &options.arguments].into_iter().chain(agent.mode_args.values());
        let variables =
            std::env::vars_os().filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
        let redactor = Redactor::new(variables, &lists.flatten().cloned().collect::<Vec<_>>());
        let runtime = Some(Duration::from_secs(agent.max_runtime)).filter(|runtime| !runtime.is_zero());
        let deadline = runtime.and_then(|runtime| Instant::now().checked_add(runtime));
        let signals = Signals::catch().cannot("catch", "signals")?;
        let console = Redacted(console, redactor.clone());
        let (detected, lock, warned) = Default::default();
        Ok(Self { root, settings, options, console, signals, redactor, deadline, detected, lock, warned })
    }

    /// The workspace as it is now. An ephemeral `roo` has no global modes, so the home folder is left out.
    fn workspace(&self) -> Workspace {
        io::open(&self.root, None, prompt::Options { outside: true, ..<_>::default() }, BTreeSet::new())
    }

    fn log(&self, record: Record) -> Result<()> {
        queue::log(&self.root, record.hiding(|text| self.redactor.hide(text)))
    }

    fn lock(&mut self) -> Result<()> {
        if self.lock.is_none() && !self.options.dry_run {
            self.lock = Some(Lock::for_running(&self.root)?);
        }
        Ok(())
    }

    fn program(&mut self) -> Result<PathBuf> {
        if let Some(program) = &self.detected {
            return Ok(program.clone());
        }
        let program = program::locate(&self.options.program)?;
        program::detect(&program, &self.signals)?;
        Ok(self.detected.insert(program).clone())
    }

    fn is_expert(&self, mode: &str) -> bool {
        self.settings.experts.iter().any(|expert| expert == mode)
    }

    fn warn_once(&mut self, warning: String) {
        if !self.warned.contains(&warning) {
            self.console.warn(&warning);
            self.warned.insert(warning);
        }
    }
}
