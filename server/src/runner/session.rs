//! What all the jobs of one command share: the settings, the sandbox, the time, the money and the provider's backoff.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::outcome::{Scope, Stop};
use super::process::Signals;
use super::redact::Redactor;
use super::reporter::{Console, Reporter};
use super::sandbox::Sandbox;
use crate::git::Repository;
use crate::io::{self, Disk, Exit, Result, Root, lock};
use crate::model::Settings;
use crate::prompt;
use crate::tasks::log::dollars;
use crate::text::shell;
use crate::workspace::Workspace;

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The agent: a path, or a name on `PATH`.
    pub program: PathBuf,
    /// Arguments for `roo`, after those from the settings.
    pub arguments: Vec<String>,
    /// Show the first command and its prompt; start nothing and write nothing.
    pub dry_run: bool,
    pub is_sandboxed: bool,
    /// Absolute paths that the sandbox opens, besides those in the settings.
    pub allow_write: Vec<PathBuf>,
    pub allow_read: Vec<PathBuf>,
}

pub struct Session {
    pub(super) root: Root,
    /// As they were at the start, so that no agent can raise its own limits or change `verify`.
    pub(super) settings: Settings,
    pub(super) options: Options,
    /// `None` if git does not track the workspace.
    pub(super) repository: Option<Repository>,
    pub(super) sandbox: Sandbox,
    pub(super) signals: Signals,
    pub(super) reporter: Reporter,
    /// Tells this command's events from those of others in the log.
    pub(super) run_id: String,
    state: Mutex<State>,
}

struct State {
    deadline: Option<Instant>,
    dollars: f64,
    has_unknown_cost: bool,
    /// No agent starts before this.
    backoff_end: Instant,
}

impl Session {
    pub fn new(root: Root, settings: Settings, options: Options, console: Box<dyn Console>) -> Result<Self> {
        let repository =
            Repository::find(&root).map_err(|error| format!("cannot track what an agent changes: {error}"))?;
        Ok(Self::in_repository(repository, root, settings, options, console))
    }

    pub(super) fn in_repository(
        repository: Option<Repository>,
        root: Root,
        settings: Settings,
        options: Options,
        console: Box<dyn Console>,
    ) -> Self {
        let agent = &settings.agent;
        let arguments = [&agent.args, &options.arguments].into_iter().chain(agent.mode_args.values()).flatten();
        let variables =
            std::env::vars_os().filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
        let redactor = Redactor::new(variables, &arguments.cloned().collect::<Vec<_>>());
        let now = Instant::now();
        let deadline = limit(agent.max_runtime).and_then(|runtime| now.checked_add(runtime));
        Self {
            sandbox: Sandbox::new(options.is_sandboxed, &root, agent, &options.allow_write, &options.allow_read),
            signals: Signals::default(),
            reporter: Reporter::new(root.clone(), redactor, console),
            run_id: format!("{:08x}", fastrand::u32(..)),
            state: Mutex::new(State { deadline, dollars: 0.0, has_unknown_cost: false, backoff_end: now }),
            root,
            settings,
            options,
            repository,
        }
    }

    pub(super) fn redactor(&self) -> &Redactor {
        &self.reporter.redactor
    }

    pub(super) fn is_expert(&self, mode: &str) -> bool {
        self.settings.experts.iter().any(|expert| expert == mode)
    }

    /// The arguments for `roo` from the settings, then those from the command line.
    pub(super) fn extra_arguments(&self, mode: &str) -> Vec<String> {
        let agent = &self.settings.agent;
        let of_mode = agent.mode_args.get(mode).into_iter().flatten();
        agent.args.iter().chain(of_mode).chain(&self.options.arguments).cloned().collect()
    }

    /// The agent's command line without its keys. It is only for showing: no shell starts the agent.
    pub(super) fn describe_command(&self, arguments: &[String]) -> String {
        let program = self.options.program.to_string_lossy().into_owned();
        shell::command(&[vec![program], self.redactor().hide_arguments(arguments)].concat())
    }

    /// Why any work on the task `id` has to end: a signal, `roo-ls stop`, or the deadline.
    pub(super) fn interruption(&self, id: &str) -> Option<Stop> {
        if let Some(signal) = self.signals.caught() {
            let stop = Stop::failure(format!("Interrupted by {}.", Signals::name(signal)), "").ending_the_run();
            return Some(Stop { exit: Exit::Signal(signal), ..stop });
        }
        if self.signals.is_task_stopped(id) {
            return Some(Stop { scope: Scope::Requested, ..Stop::failure("Stopped by `roo-ls stop`.", "") });
        }
        lock(&self.state).deadline.filter(|deadline| Instant::now() >= *deadline)?;
        let cause = format!("The limit of {} s for the whole run was reached.", self.settings.agent.max_runtime);
        Some(Stop::failure(cause, "--max-runtime raises it.").ending_the_run())
    }

    /// Why an agent of the task `id` has to end, or may not start: an interruption, or the budget.
    pub(super) fn cancel_reason(&self, id: &str) -> Option<Stop> {
        let (spent, budget) = (lock(&self.state).dollars, self.settings.agent.max_cost);
        let over_budget = || {
            let cause = format!("The budget of {} is exceeded: {} is spent.", dollars(budget), dollars(spent));
            Stop::failure(cause, "--max-cost raises it.").ending_the_run()
        };
        self.interruption(id).or_else(|| (budget > 0.0 && spent > budget + 1e-9).then(over_budget))
    }

    /// Why no further task or round may start.
    pub(super) fn reason_to_end(&self) -> Option<Stop> {
        let cause = "An agent left no record of its cost, so the budget cannot be kept.";
        let uncounted = || Stop::failure(cause, "With --max-cost 0, the run goes on without one.").ending_the_run();
        self.cancel_reason("").or_else(|| lock(&self.state).has_unknown_cost.then(uncounted))
    }

    pub(super) fn spend(&self, dollars: f64) {
        lock(&self.state).dollars += dollars;
    }

    /// Notes that an agent has finished without a known cost.
    pub(super) fn spend_unknown(&self) {
        if self.settings.agent.max_cost > 0.0 {
            lock(&self.state).has_unknown_cost = true;
            self.reporter.warn("an agent left no record of its cost, so the budget cannot count it");
        }
    }

    /// Keeps every job from starting an agent for a while. They all use the provider that is in trouble.
    pub(super) fn back_off(&self, duration: Duration) {
        let mut state = lock(&self.state);
        state.backoff_end = state.backoff_end.max(Instant::now() + duration);
    }

    pub(super) fn is_backing_off(&self) -> bool {
        Instant::now() < lock(&self.state).backoff_end
    }

    pub(super) fn can_ask(&self) -> bool {
        self.reporter.is_interactive() && !self.options.dry_run && self.signals.caught().is_none()
    }

    /// Asks on the terminal, while no agent runs. The time that the person takes does not count towards the deadline.
    pub(super) fn ask(&self, prompt: &str) -> Option<String> {
        let asked = self.can_ask().then(Instant::now)?;
        let typed = self.signals.uncaught(|| self.reporter.ask(prompt));
        let mut state = lock(&self.state);
        state.deadline = state.deadline.and_then(|deadline| deadline.checked_add(asked.elapsed()));
        typed
    }
}

/// Roo's configuration as it is now, without the tasks. An ephemeral `roo` has no global modes, so the home folder is
/// left out.
pub fn load_config(root: &Root) -> Workspace {
    let snapshot = io::load(root, &io::Scope { outside: true, without_tasks: true, ..io::Scope::default() }, None);
    let options = prompt::Options { outside: true, ..prompt::Options::default() };
    Workspace::new(snapshot, Arc::new(Disk::new(root.clone())), options)
}

/// A limit from the settings, where 0 stands for none.
pub fn limit(seconds: u64) -> Option<Duration> {
    (seconds > 0).then(|| Duration::from_secs(seconds))
}
