//! Becomes the workspace's one runner, and accounts for what a runner that was killed has left.

use super::assignment::{Assignment, Kind};
use super::checkout::{InPlace, Tracking, keep_work};
use super::job::Job;
use super::permissions::Permissions;
use super::session::Session;
use super::settle::Runner;
use crate::git::{ChangeTracker, Repository, Workbench, Worktree};
use crate::io::queue::Lock;
use crate::io::{Context, Exit, Result, Root, scratch, start_records};
use crate::tasks::log::{Changes, Event, History, Record, Severity, Turn};
use crate::tasks::{LogSummary, State};

impl Runner<'_> {
    /// Takes the lock and cleans up. Returns whether work may go on: after a forbidden change, a person looks first.
    pub(super) fn take_over(&mut self) -> Result<bool> {
        let session = self.session;
        if session.options.dry_run {
            return Ok(true);
        }
        session.signals.catch().cannot("catch", "signals")?;
        self.lock = Some(Lock::for_running(&session.root)?);
        session.signals.listen_for_stop(&session.root);
        scratch::sweep(&session.root, &[Job::PURPOSE, ChangeTracker::PURPOSE]);
        let may_go_on = self.close_orphans()?;
        if let Some(repository) = &session.repository {
            repository.finish_interrupted_landing()?;
            for worktree in Worktree::left_over(repository)?.into_iter().filter(Worktree::has_unsaved_work) {
                if let Err(error) = self.salvage(worktree) {
                    session.reporter.warn(&error.to_string());
                }
            }
            self.tidy_landed_branches(repository)?;
        }
        if !may_go_on {
            session.reporter.note("No agent starts, since it would build on that change. Look at it, and run again.");
        }
        Ok(may_go_on)
    }

    /// Logs an end for what an earlier runner left started, with the changes that it made in place.
    fn close_orphans(&mut self) -> Result<bool> {
        let (session, log) = (self.session, self.read_log()?);
        let mut is_clean = true;
        for (id, history) in orphans(&session.root, &log) {
            session
                .reporter
                .warn(&format!("`{id}` was started before and has no outcome in the log, since its runner was killed"));
            let changes = changes_of_orphan(session, id)?;
            // The time until now was not the agent's.
            let turn =
                history.counter.open_turn().map(|turn| Turn { seconds: turn.seconds.or(Some(0.0)), ..turn.clone() });
            let record = Record::new(Event::AgentError, Some(id), "The runner was killed before there was an outcome.");
            session.reporter.log(Record { turn, changes: changes.clone(), ..record })?;
            start_records::remove(&session.root, id);
            self.warn_of_changes(id, &changes);
            is_clean &= changes.forbidden.is_empty();
        }
        if !is_clean {
            self.raise_exit(Exit::NeedsPerson);
        }
        Ok(is_clean)
    }

    fn salvage(&mut self, worktree: Worktree) -> Result<()> {
        let session = self.session;
        let workbench = match Workbench::reopen(worktree) {
            Ok(workbench) => workbench,
            Err(worktree) => {
                let folder = worktree.top.display().to_string();
                worktree.keep();
                return Err(format!(
                    "an earlier run left unfinished work in {folder}; copy what you need, then remove it"
                )
                .into());
            }
        };
        let id = workbench.task_id().to_owned();
        let permissions = Permissions::new(session, workbench.mode())?;
        let changes = keep_work(session, workbench, &permissions, &[], Severity::Warn)?.changes;
        if let Some(branch) = &changes.branch {
            session
                .reporter
                .note(&format!("An earlier run left unfinished work on {id}. It is kept on the branch `{branch}`."));
        }
        self.warn_of_changes(&id, &changes);
        if !changes.forbidden.is_empty() || changes.worktree.is_some() {
            self.raise_exit(Exit::NeedsPerson);
        }
        Ok(())
    }

    /// A runner may have been killed between logging a task as done and deleting its branch.
    fn tidy_landed_branches(&mut self, repository: &Repository) -> Result<()> {
        let log = self.read_log()?;
        let mut finished: Vec<_> =
            log.histories().filter(|(_, history)| history.is_finished && !history.work().branches.is_empty()).collect();
        if !finished.is_empty() {
            let existing = repository.task_branches()?;
            finished
                .retain(|(_, history)| history.work().branches.iter().any(|branch| existing.contains(&branch.name)));
        }
        for (id, _) in finished {
            if let Err(error) = self.tidy_branches(id) {
                self.session.reporter.warn(&format!("cannot look at the branches of {id}: {error}"));
            }
        }
        Ok(())
    }
}

/// The tasks that a runner started and did not end, oldest first. Only meaningful while no other runner lives.
pub fn orphans<'a>(root: &Root, log: &'a LogSummary) -> Vec<(&'a str, &'a History)> {
    let was_removed_while_running = |id: &str, history: &History| {
        history.state == State::Removed && !history.is_in_editor() && InPlace::started_with(root, id).is_some()
    };
    let is_orphan =
        |(id, history): &(&str, &History)| history.is_started_by_runner() || was_removed_while_running(id, history);
    let mut orphans: Vec<_> = log.histories().filter(is_orphan).collect();
    orphans.sort_by_key(|(_, history)| history.since.line);
    orphans
}

/// What such a task has changed in place.
pub fn changes_of_orphan(session: &Session, id: &str) -> Result<Changes> {
    let Some((mode, _)) = InPlace::started_with(&session.root, id) else { return Ok(Changes::default()) };
    let assignment = Assignment::new(session, id, Kind::Task, &mode, "")?;
    let mut tracking = Tracking::default();
    let mut checkout = InPlace::reopen(session, &assignment, &mut tracking)?;
    checkout.attribute_to_agent()?;
    checkout.changes()
}
