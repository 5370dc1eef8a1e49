//! The side of a command that faces the user and the log. Jobs reach both only through it.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::agent::{loadable, program};
use super::console::Console;
use super::job::{Effects, Event, Job};
use super::outcome::Outcome;
use super::process::Watchdog;
use super::session::Session;
use crate::git::Ledger;
use crate::io::queue::{self, Lock, Store, stop};
use crate::io::{LogReader, Result, scratch};
use crate::model::settings::Verify;
use crate::tasks::log::{Record, Severity, kind};
use crate::tasks::{self, LogSummary};
use crate::text::words;
use crate::workspace::Workspace;

pub struct Runner<'a> {
    pub(super) session: &'a Session,
    pub(super) queue: Store<'a>,
    /// Private, so that nothing that is said can carry a key.
    console: &'a mut dyn Console,
    log: LogReader,
    lock: Option<Lock>,
    ledgers_watchdog: Option<Watchdog>,
    has_found_program: bool,
    warned: BTreeSet<String>,
}

impl<'a> Runner<'a> {
    pub fn new(session: &'a Session, console: &'a mut dyn Console) -> Self {
        let (log, lock, ledgers_watchdog, has_found_program, warned) = Default::default();
        Self {
            session,
            queue: Store::new(&session.root),
            console,
            log,
            lock,
            ledgers_watchdog,
            has_found_program,
            warned,
        }
    }

    /// Becomes the workspace's one runner, and clears up after one that was killed.
    pub(super) fn lock(&mut self) -> Result<()> {
        if self.lock.is_some() || self.session.options.dry_run {
            return Ok(());
        }
        let root = self.session.root.clone();
        self.lock = Some(Lock::for_running(&root)?);
        scratch::sweep(&root, &[Job::PURPOSE, Ledger::PURPOSE]);
        stop::take(&root);
        let signals = self.session.signals.clone();
        std::thread::spawn(move || {
            loop {
                std::thread::sleep(Duration::from_millis(100));
                if stop::take(&root) {
                    signals.terminate();
                }
            }
        });
        self.close_orphans()
    }

    /// Ends in the log what an earlier runner left started, so that it does not pass for this one's work.
    fn close_orphans(&mut self) -> Result<()> {
        let log = self.read_log()?;
        let mut orphans: Vec<_> = log.histories().filter(|(_, history)| history.is_started_by_runner()).collect();
        orphans.sort_by_key(|(_, history)| history.since.line);
        for (id, history) in orphans {
            self.warn(&format!("`{id}` was started before and has no outcome in the log, since its runner was killed"));
            let record = Record::new(kind::AGENT_ERROR, Some(id), "The runner was killed before there was an outcome.");
            // The time until now was not the agent's.
            let turn = history
                .spending
                .open_turn()
                .cloned()
                .map(|turn| tasks::log::Turn { seconds: turn.seconds.or(Some(0.0)), ..turn });
            self.log(record.severity(Severity::Error).ending(turn))?;
        }
        Ok(())
    }

    pub(super) fn read_log(&mut self) -> Result<Arc<LogSummary>> {
        self.log.follow(&self.session.root)
    }

    pub(super) fn log(&self, record: Record) -> Result<()> {
        queue::log(&self.session.root, record.hiding(|text| self.session.redactor.hide(text)))
    }

    /// Refuses a mode that roo would not load, before anything is written.
    pub(super) fn check_mode(&mut self, workspace: &Workspace, mode: &str) -> Result<()> {
        if let Some(caveat) = loadable::check(workspace, mode)?.caveat {
            self.warn_once(caveat);
        }
        if let Verify::ByMode(commands) = &self.session.settings.agent.verify {
            for stranger in
                commands.keys().filter(|slug| !workspace.knows_mode(slug) && workspace.modes().get(slug).is_none())
            {
                let hint = words::did_you_mean(words::nearest(stranger, workspace.modes().slugs()));
                self.warn_once(format!("`verify` has a command for `{stranger}`, which is no mode{hint}"));
            }
        }
        Ok(())
    }

    /// Refuses a `roo` that is missing or does not start.
    pub(super) fn check_program(&mut self) -> Result<()> {
        if !self.has_found_program && !self.session.options.dry_run {
            program::detect(&program::locate(&self.session.options.program)?, self.session)?;
            self.has_found_program = true;
        }
        Ok(())
    }

    /// What notes the workspace's files, if git looks after them.
    pub(super) fn open_ledger(&mut self) -> Option<Ledger> {
        let opened = Ledger::open(&self.session.root);
        let ledger = opened
            .inspect_err(|error| self.warn(&format!("cannot tell which files an agent changes: {error}")))
            .ok()??;
        self.ledgers_watchdog = Some(Watchdog::new(Some(ledger.folder.path())));
        Some(ledger)
    }

    /// Does what an event of the job `id` asks for.
    pub(super) fn take(&mut self, id: &str, event: Event) -> Result<()> {
        let shown = |text: &str, most| words::excerpt(&self.session.redactor.hide(text), most);
        match event {
            Event::Began(title) => self.console.start(id, &shown(&title, 170)),
            Event::Doing(activity) => self.console.activity(id, &shown(&activity, 120)),
            Event::Cost(dollars) => self.console.cost(id, dollars),
            Event::Note(note) => self.note(&note),
            Event::Warning(warning) => self.warn_once(warning),
            Event::Record(record) => return self.log(record),
        }
        Ok(())
    }

    /// Runs a job on this thread.
    pub(super) fn with_job<T>(&mut self, id: &str, mode: &str, title: String, work: impl FnOnce(&mut Job) -> T) -> T {
        let session = self.session;
        let result = work(&mut Job::new(session, id, mode, title, &mut |event| self.take(id, event)));
        self.end_job(id);
        result
    }

    pub(super) fn end_job(&mut self, id: &str) {
        self.console.stop(id);
    }

    /// Leaves out the briefings of tasks that someone queued while an agent worked. `earlier` is the queue before.
    pub(super) fn excuse_new_briefings(&mut self, effects: &mut Effects, earlier: &tasks::Queue) {
        if !effects.changed.iter().any(|path| tasks::task_of_briefing(path).is_some()) {
            return;
        }
        let Ok(now) = self.queue.read() else { return };
        let is_new = |path: &str| {
            tasks::task_of_briefing(path).is_some_and(|id| now.queue.task(id).is_some() && earlier.task(id).is_none())
        };
        effects.changed.retain(|path| !is_new(path));
        effects.forbidden.retain(|(change, _)| !is_new(&change.path));
    }

    /// Shows the command and the prompt of a call that is not made.
    pub(super) fn rehearse(&mut self, mode: &str, prompt: &str) -> Outcome {
        self.show_command(
            &program::arguments(self.session, mode, "PROMPT_FILE"),
            &format!("PROMPT_FILE holds:\n\n{prompt}"),
        )
    }

    pub(super) fn show_command(&mut self, arguments: &[String], remark: &str) -> Outcome {
        let program = self.session.options.program.to_string_lossy().into_owned();
        let words: Vec<String> = [program].into_iter().chain(self.session.redactor.hide_arguments(arguments)).collect();
        // Only for showing: no shell starts the agent.
        let command = crate::text::shell::command(&words);
        self.result(format!("{command}\n\n{remark}").trim_end());
        Outcome::Done
    }

    pub(super) fn can_ask(&self) -> bool {
        self.console.is_attended() && !self.session.options.dry_run && self.session.signals.caught().is_none()
    }

    /// Asks on a terminal, while no agent runs. A number picks from `choices`.
    pub(super) fn choose(&mut self, prompt: &str, choices: &[String]) -> Option<String> {
        let asked = self.can_ask().then(Instant::now)?;
        let typed = self.session.signals.uncaught(|| self.console.ask(prompt))?;
        self.session.postpone_deadline(asked.elapsed());
        let picked = typed.parse::<usize>().ok().and_then(|number| choices.get(number.checked_sub(1)?));
        Some(picked.cloned().unwrap_or(typed))
    }

    pub(super) fn result(&mut self, text: &str) {
        self.console.result(&self.session.redactor.hide(text));
    }

    pub(super) fn note(&mut self, text: &str) {
        self.console.note(&self.session.redactor.hide(text.trim()));
    }

    pub(super) fn warn(&mut self, text: &str) {
        self.console.warn(&self.session.redactor.hide(text));
    }

    pub(super) fn error(&mut self, text: &str) {
        self.console.error(&self.session.redactor.hide(text));
    }

    pub(super) fn warn_once(&mut self, warning: String) {
        if !self.warned.contains(&warning) {
            self.warn(&warning);
            self.warned.insert(warning);
        }
    }
}
