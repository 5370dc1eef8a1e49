//! What all the jobs of one command share: the settings, the time, the money and the provider's patience.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::outcome::{Outcome, Stop};
use super::process::Signals;
use super::redact::Redactor;
use crate::io::{self, Context, Disk, Result, Root, Scope, lock};
use crate::model::Settings;
use crate::prompt;
use crate::tasks::log::dollars;
use crate::workspace::Workspace;

#[derive(Clone, Debug)]
pub struct Options {
    /// A path, or a name on `PATH`.
    pub program: std::path::PathBuf,
    /// Arguments for `roo`, after those from the settings.
    pub arguments: Vec<String>,
    /// Show the first command and its prompt; start nothing and write nothing.
    pub dry_run: bool,
}

pub struct Session {
    pub(super) root: Root,
    /// As they were at the start: an agent must not be able to raise its own limits, or to edit its proof away.
    pub(super) settings: Settings,
    pub(super) options: Options,
    pub(super) signals: Signals,
    pub(super) redactor: Redactor,
    deadline: Mutex<Option<Instant>>,
    dollars: Mutex<f64>,
    /// No agent starts before this.
    pause_end: Mutex<Instant>,
}

impl Session {
    /// From here on, a signal ends a command in good order.
    pub fn new(root: Root, settings: Settings, options: Options) -> Result<Self> {
        let agent = &settings.agent;
        let lists = [&agent.args, &options.arguments].into_iter().chain(agent.mode_args.values());
        let variables =
            std::env::vars_os().filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
        let redactor = Redactor::new(variables, &lists.flatten().cloned().collect::<Vec<_>>());
        let deadline = limit(agent.max_runtime).and_then(|runtime| Instant::now().checked_add(runtime)).into();
        let signals = Signals::catch().cannot("catch", "signals")?;
        Ok(Self {
            root,
            settings,
            options,
            signals,
            redactor,
            deadline,
            dollars: 0.0.into(),
            pause_end: Instant::now().into(),
        })
    }

    /// Roo's configuration as it is now, without the tasks. An ephemeral `roo` has no global modes, so the home folder
    /// is left out.
    pub(super) fn configuration(&self) -> Workspace {
        let snapshot = io::load(&self.root, &Scope { outside: true, without_tasks: true, ..Scope::default() }, None);
        Workspace::new(
            snapshot,
            Arc::new(Disk::new(self.root.clone())),
            prompt::Options { outside: true, ..<_>::default() },
        )
    }

    pub(super) fn is_expert(&self, mode: &str) -> bool {
        self.settings.experts.iter().any(|expert| expert == mode)
    }

    /// The arguments for `roo` from the settings, then those from the command line.
    pub(super) fn further_arguments(&self, mode: &str) -> impl Iterator<Item = String> {
        let agent = &self.settings.agent;
        agent.args.iter().chain(agent.mode_args.get(mode).into_iter().flatten()).chain(&self.options.arguments).cloned()
    }

    /// What ends any work: a signal, or the deadline.
    pub(super) fn interruption(&self) -> Option<Stop> {
        if let Some(signal) = self.signals.caught() {
            let stop = Stop::failure(format!("Interrupted by {}.", Signals::name(signal)), "").for_all();
            return Some(Stop { outcome: Outcome::Signalled(signal), ..stop });
        }
        lock(&self.deadline).filter(|deadline| Instant::now() >= *deadline)?;
        let cause = format!("The limit of {} s for the whole run was reached.", self.settings.agent.max_runtime);
        Some(Stop::failure(cause, "--max-runtime raises it.").for_all())
    }

    /// What ends an agent, and keeps any other from starting: an interruption, or the budget.
    pub(super) fn objection(&self) -> Option<Stop> {
        let (spent, most) = (*lock(&self.dollars), self.settings.agent.max_cost);
        self.interruption().or_else(|| {
            let cause = || format!("The budget of {} is passed: {} is spent.", dollars(most), dollars(spent));
            (most > 0.0 && spent > most + 1e-9).then(|| Stop::failure(cause(), "--max-cost raises it.").for_all())
        })
    }

    pub(super) fn spend(&self, dollars: f64) {
        *lock(&self.dollars) += dollars;
    }

    /// The time that a person takes is not the agents'.
    pub(super) fn postpone_deadline(&self, by: Duration) {
        let mut deadline = lock(&self.deadline);
        *deadline = deadline.and_then(|deadline| deadline.checked_add(by));
    }

    /// Keeps every job from starting an agent for a while. They all use the provider that is in trouble.
    pub(super) fn pause(&self, duration: Duration) {
        let mut end = lock(&self.pause_end);
        *end = (*end).max(Instant::now() + duration);
    }

    pub(super) fn is_paused(&self) -> bool {
        Instant::now() < *lock(&self.pause_end)
    }
}

/// A limit from the settings, where 0 stands for none.
pub fn limit(seconds: u64) -> Option<Duration> {
    (seconds > 0).then(|| Duration::from_secs(seconds))
}
