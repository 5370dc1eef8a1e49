//! Looks at the task whose turn has come, and either makes an order of it or deals with it on the spot.

use super::state::{Decision, Order, Scheduler};
use super::summary::Fate;
use crate::io::{Error, Result};
use crate::runner::agent::loadable;
use crate::runner::agent::messages::{self, Assignment, Listener};
use crate::runner::outcome::Outcome;
use crate::tasks::log::{History, Parked, Record, Severity, Usage, kind};
use crate::tasks::{self, Fault, Key, QUEUE, QueueFile, State, Task, TaskBoard, TaskStatus, WAITING, ids};
use crate::text::path;
use crate::workspace::PathKind;

impl Scheduler<'_, '_> {
    /// The order for a task that an agent is to work on now. Its start is logged.
    pub fn admit(&mut self, current: &QueueFile, overview: TaskBoard, standing: TaskStatus) -> Result<Option<Order>> {
        let (Some(task), Some(id)) = (standing.queued, standing.id) else {
            return Err(Error::Refused(format!(
                "{QUEUE}:{}: the next task has no `taskId`; give it one, or delete it",
                standing.line()
            )));
        };
        // The log speaks of a task by its id, so its report would also pass for that of a different task.
        if let Some(twin) = current.queue.tasks.iter().find(|other| other.id() == Some(id) && !other.is_same_work(task))
        {
            let (line, other) = (task.line, twin.line);
            return self.refuse(
                id,
                Error::Refused(format!(
                    "{QUEUE}:{line}: line {other} has another task with the id `{id}`; give one a new id"
                )),
            );
        }
        let history = standing.history.cloned().unwrap_or_default();
        match (standing.state, task.mode().filter(|mode| self.runner.session.is_expert(mode))) {
            (State::Done | State::Failed, _) => self.recover(id, task, current.source(task), &history)?,
            (State::Waiting, _) => {
                if !task.is_waiting() && !self.runner.session.options.dry_run {
                    self.runner.queue.change(|current| Ok(current.put_first(id, WAITING)))?;
                }
                let unknown = "The task waits for an answer; its question is not in the log.";
                self.raise(id, Decision::Question(standing.question().unwrap_or(unknown).to_owned(), Vec::new()));
            }
            (State::Unassigned, _) => self.raise(id, self.choice_of_expert(task)),
            (_, None) => self.reject(id, task, current.source(task))?,
            (_, Some(mode)) => {
                return match self.order(current, overview, task, mode, &history) {
                    Ok(order) => self.dispatch(order, overview, task),
                    Err(refusal) => self.refuse(id, refusal),
                };
            }
        }
        Ok(None)
    }

    /// A task that cannot start as it is stays queued.
    fn refuse(&mut self, id: &str, refusal: Error) -> Result<Option<Order>> {
        self.runner.error(&refusal.to_string());
        self.summary.add(id, Fate::Stopped, &refusal.to_string(), Usage::default());
        self.set_aside(id, Outcome::Unusable);
        Ok(None)
    }

    /// What the expert is told, if roo would load it and it has a briefing to read.
    pub fn order(
        &mut self,
        current: &QueueFile,
        overview: TaskBoard,
        task: &Task,
        mode: &str,
        history: &History,
    ) -> Result<Order> {
        let (session, id) = (self.runner.session, task.id().unwrap_or_default());
        let refuse = |reason: &str| {
            let remove = ids::command("queue remove", id);
            Error::Refused(format!("{QUEUE}:{}: task `{id}` {reason}, or drop the task with {remove}", task.line))
        };
        if task.faults().any(|fault| fault == Fault::WrongType(Key::DependsOn)) {
            return Err(refuse("has a `depends_on` that is no list of task ids; mend it"));
        }
        let configuration = session.configuration();
        let briefing = task.briefing().filter(|briefing| !path::leaves_root(&session.root.real(briefing)));
        let briefing = briefing.ok_or_else(|| refuse("has its briefing outside the workspace; mend the path"))?;
        if configuration.kind_of(&briefing) != Some(PathKind::File) {
            return Err(refuse(&format!("has no briefing; write {briefing}")));
        }
        loadable::check_briefing(&configuration, &briefing)?;
        self.runner.check_mode(&configuration, mode)?;
        let handover =
            |(id, done): (&str, &History)| (id.to_owned(), done.handover.as_deref().cloned().unwrap_or_default());
        let assignment = Assignment {
            id: id.to_owned(),
            briefing,
            goal: task.goal().unwrap_or("Do what the context file says.").to_owned(),
            exchanges: history.exchanges.clone(),
            foundations: overview.foundations(task).into_iter().map(handover).collect(),
            setback: history.setback.clone(),
            proof: session.settings.agent.verify.command(mode).map(|command| session.redactor.hide(command)),
            listener: Listener::of(&configuration, loadable::check(&configuration, mode)?.mode),
        };
        let (source, queue) = (current.source(task).to_owned(), current.queue.clone());
        // Work that waits on a branch goes on in a worktree, with or without `--jobs`.
        let parked = history.parked.as_deref().cloned();
        let trunk = (self.request.jobs.is_some() || parked.is_some()).then(|| self.trunk()).transpose()?;
        Ok(Order { assignment, mode: mode.to_owned(), source, configuration, queue, trunk, parked })
    }

    pub fn rehearse(&mut self, order: &Order) -> Outcome {
        let message = messages::execute(&order.assignment);
        match &order.parked {
            Some(Parked { branch, report: Some(_), .. }) => {
                self.runner
                    .result(&format!("Would land {} from the branch `{branch}`, with no agent.", order.assignment.id));
                Outcome::Done
            }
            _ if order.trunk.is_some() => self.runner.rehearse(&order.mode, &messages::in_worktree(&message, None)),
            _ => self.runner.rehearse(&order.mode, &message),
        }
    }

    fn dispatch(&mut self, order: Order, overview: TaskBoard, task: &Task) -> Result<Option<Order>> {
        if self.runner.session.options.dry_run {
            self.rehearse(&order);
            self.agenda.halt();
            return Ok(None);
        }
        self.runner.check_program()?;
        // Work that only has to land takes no turn; its job logs the start of the proof.
        if order.parked.as_ref().is_none_or(|parked| parked.report.is_none()) {
            let record = Record::new(kind::DISPATCH, task.id(), &format!("Sent to {}.", order.mode));
            self.runner.log(record.task(&order.source).paths("overtook", &overview.overtaken_by(task)))?;
        }
        self.agenda.take(task);
        Ok(Some(order))
    }

    /// Finishes the bookkeeping for a task whose outcome is in the log already.
    fn recover(&mut self, id: &str, task: &Task, source: &str, history: &History) -> Result<()> {
        let state = if history.is_finished { "Done" } else { "Failed" };
        self.runner.tell(&format!("{state} earlier: {id}"), &[&history.since.message]);
        if self.runner.session.options.dry_run {
            self.runner.note("A run would start no agent for it, and would take it out of the queue.");
            self.agenda.halt();
            return Ok(());
        }
        let record = Record::new(kind::REMOVED, Some(id), "Its outcome was in the log already.");
        let record = record.detail("was_left_over", Some(true)).task(source);
        self.runner.queue.change(|current| Ok(current.finish(id).logging(record.clone())))?;
        let retry = ids::command("queue retry", id);
        self.runner.note(&format!("The log has its outcome, so it was not run again; {retry} puts it back."));
        self.agenda.take(task);
        if !history.is_finished {
            self.summary.add(id, Fate::Failed, &history.since.message, Usage::default());
            self.set_aside(id, Outcome::Failed);
        }
        Ok(())
    }

    /// Drops a task that is for no expert, as the Navigator does.
    fn reject(&mut self, id: &str, task: &Task, source: &str) -> Result<()> {
        let session = self.runner.session;
        let stranger = task.mode().and_then(|mode| tasks::check_expert(&session.settings.experts, mode).err());
        let reason = stranger.unwrap_or_else(|| format!("it has no `{}`", Key::Mode.name()));
        if session.options.dry_run {
            self.runner.tell(&format!("Would fail: {id}"), &[&reason]);
        } else {
            let record = Record::new(kind::INVALID_TASK, Some(id), &reason).severity(Severity::Critical).task(source);
            self.runner.queue.change(|current| Ok(current.finish(id).logging(record.clone())))?;
            self.runner.tell(&format!("Failed: {id}"), &[&reason]);
            let retry = ids::command("queue retry", id);
            self.runner.note(&format!("It left the queue. {retry} puts it back, for `roo-ls queue assign`."));
            self.summary.add(id, Fate::Failed, &reason, Usage::default());
        }
        self.agenda.take(task);
        self.set_aside(id, Outcome::Failed);
        Ok(())
    }
}
