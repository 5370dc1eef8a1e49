//! `run` and `answer`: the Navigator's loop.
//!
//! An outcome is logged before the queue is changed. Whatever moment the program dies at, the next run can tell from
//! the log whether the first task still needs an agent.

use super::agent::Call;
use super::job::{self, Verdict};
use super::messages::{self, Assignment};
use super::{Console, Outcome, Runner};
use crate::io::queue;
use crate::io::{Error, LogReader, Result};
use crate::tasks::log::{History, Record, Severity, Status, kind};
use crate::tasks::{self, Key, Overview, QUEUE, QueueFile, Standing, State, Task, WAITING};
use crate::text::{is_blank, words};
use crate::workspace::{PathKind, Workspace};

/// How far a run goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    Once,
    /// As long as the tasks are steps of one plan that proceeds by itself.
    Plan,
    All,
}

/// What follows an attempt at the first task.
enum Step {
    /// The task is done and has left the queue.
    Finished,
    /// A person has just decided something, so the task can be looked at again.
    Again,
    End(Outcome),
}

/// The first task, with all that is known about it.
struct First<'a> {
    id: &'a str,
    task: &'a Task,
    /// Its text in the queue.
    source: &'a str,
    history: &'a History,
}

impl Runner<'_> {
    pub fn run(&mut self, extent: Extent) -> Result<Outcome> {
        self.lock()?;
        let (mut last, mut log) = (None::<Task>, LogReader::default());
        loop {
            let current = queue::read(&self.root)?;
            current.require_whole().and(current.require_merged())?;
            let overview = Overview { queue: &current.queue, log: log.refresh(&self.root)? };
            self.warn_of_strays(overview);
            let Some(next @ Standing { queued: Some(task), .. }) = overview.next() else {
                self.console.note("The queue is empty.");
                return Ok(Outcome::Done);
            };
            if last
                .as_ref()
                .is_some_and(|last| extent == Extent::Once || (extent == Extent::Plan && !last.leads_to(task)))
            {
                let left = words::count(current.queue.tasks.len(), "task");
                self.console.note(&format!("{left} still queued; `roo-ls run` starts the next."));
                return Ok(Outcome::Done);
            }
            if let Some(stop) = self.interruption() {
                self.console.note(format!("{} {}", stop.cause, stop.advice).trim_end());
                return Ok(stop.outcome);
            }
            last = match self.take_first(&current, task, next)? {
                Step::Finished => Some(task.clone()),
                Step::Again => None,
                Step::End(outcome) => return Ok(outcome),
            };
        }
    }

    /// Answers the task that waits, or else the Planner, and goes on.
    pub fn answer(&mut self, answer: &str, extent: Extent) -> Result<Outcome> {
        if is_blank(answer) {
            return Err(Error("the answer is blank".into()));
        }
        self.lock()?;
        let (workspace, current, log) = (self.workspace(), queue::read(&self.root)?, queue::read_log(&self.root)?);
        current.require_merged()?;
        let (id, task, history) = match (Overview { queue: &current.queue, log: &log }).answerable() {
            Some(Standing { id: Some(id), queued: Some(task), history, .. }) => (id, task, history),
            Some(Standing { id: Some(id), history: Some(history), .. }) => {
                return self.resume_plan(id, history, answer);
            }
            _ => return Err(Error("no task is waiting for an answer; `roo-ls queue list` shows the queue".into())),
        };
        if let Some(mode) = task.mode().filter(|mode| self.is_expert(mode)) {
            self.prepare(&workspace, mode)?;
        }
        if self.options.dry_run {
            let mut history = history.cloned().unwrap_or_default();
            history.add_answer(answer);
            let first = First { id, task, source: current.source(task), history: &history };
            return Ok(self.rehearse(task.mode().unwrap_or_default(), &first.message(&workspace)?));
        }
        self.take_answer(id, answer)?;
        self.run(extent)
    }

    /// Names what was meant to run and will not.
    fn warn_of_strays(&mut self, overview: Overview) {
        for (line, cause) in overview.queue.unreadable().take(job::SHOWN) {
            self.warn_once(format!("{QUEUE}:{line}: {cause}, and is passed over"));
        }
        for id in overview.lost().into_iter().filter_map(|task| task.id).take(job::SHOWN) {
            self.warn_once(format!("task `{id}` got lost from the queue; `roo-ls queue retry '{id}'` restores it"));
        }
    }

    fn take_first(&mut self, current: &QueueFile, task: &Task, standing: Standing) -> Result<Step> {
        let place = format!("{QUEUE}:{}", task.line);
        let id = task
            .id()
            .ok_or_else(|| Error(format!("{place}: the first task has no `taskId`; give it one, or delete it")))?;
        let source = current.source(task);
        // The log speaks of a task by its id, so its report would also pass for that of a different task.
        if let Some(twin) = current.queue.tasks.iter().find(|other| other.id() == Some(id) && !other.is_same_work(task))
        {
            return Err(Error(format!(
                "{place}: line {} has another task with the id `{id}`; give one a new id",
                twin.line
            )));
        }
        let history = standing.history.cloned().unwrap_or_default();
        let first = First { id, task, source, history: &history };
        match (standing.state, task.mode().filter(|mode| self.is_expert(mode))) {
            (State::Done | State::Failed, _) => self.recover(&first),
            (State::Waiting, _) => {
                if !task.is_waiting() && !self.options.dry_run {
                    queue::change(&self.root, |current| Ok(current.put_first(id, WAITING)))?;
                }
                let unknown = "The task waits for an answer; its question is not in the log.";
                self.ask(id, standing.question().unwrap_or(unknown), &[])
            }
            (State::Unassigned, _) => self.settle_expert(&first),
            (_, Some(mode)) => self.dispatch(&first, mode),
            (_, None) => self.reject(&first),
        }
    }

    /// Finishes the bookkeeping for a task whose outcome is in the log already.
    fn recover(&mut self, first: &First) -> Result<Step> {
        let First { id, history, .. } = first;
        let state = if history.is_finished { "Done" } else { "Failed" };
        self.tell(&format!("{state} earlier: {id}"), &[&history.since.message]);
        if self.options.dry_run {
            self.console.note("A run would start no agent for it, and would take it out of the queue.");
            return Ok(Step::End(Outcome::Done));
        }
        let record = Record::new(kind::REMOVED, Some(id), "Its outcome was in the log already.").task(first.source);
        queue::change(&self.root, |current| Ok(current.finish(id).logging(record.clone())))?;
        self.console.note(&format!(
            "The log has its outcome, so it was not run again; `roo-ls queue retry '{id}'` puts it back."
        ));
        Ok(if history.is_finished { Step::Finished } else { Step::End(Outcome::Failed) })
    }

    fn ask(&mut self, id: &str, question: &str, suggestions: &[String]) -> Result<Step> {
        match self.put_question(id, question, suggestions) {
            Some(answer) => self.take_answer(id, &answer).map(|()| Step::Again),
            None => Ok(Step::End(Outcome::Undecided)),
        }
    }

    fn take_answer(&mut self, id: &str, answer: &str) -> Result<()> {
        let record = self.answer_record(id, answer);
        queue::change(&self.root, |current| Ok(current.put_first(id, "queued").logging(record.clone()))).map(drop)
    }

    fn settle_expert(&mut self, first: &First) -> Result<Step> {
        let First { id, task, .. } = first;
        let offered: Vec<String> =
            task.expert_options().filter(|mode| self.is_expert(mode)).map(str::to_owned).collect();
        let choices = if offered.is_empty() { self.settings.experts.clone() } else { offered };
        let numbered: Vec<String> = (1..).zip(&choices).map(|(number, mode)| format!("{number}. {mode}")).collect();
        let texts =
            [task.goal().unwrap_or_default(), task.text(Key::AmbiguityNote).unwrap_or_default(), &numbered.join("\n")];
        self.tell(&format!("Needs an expert: {id}"), &texts);
        while let Some(mode) = self.choose("Which one (or nothing, to choose later)", &choices) {
            match tasks::check_expert(&self.settings.experts, &mode) {
                Ok(()) => {
                    return queue::change_task(&self.root, |file, log| file.assign(id, &mode, log))
                        .map(|_| Step::Again);
                }
                Err(refusal) => self.console.warn(&refusal),
            }
        }
        self.console.note(&format!("Choose with `roo-ls queue assign '{id}' MODE`."));
        Ok(Step::End(Outcome::Undecided))
    }

    /// Drops a task that is for no expert, as the Navigator does.
    fn reject(&mut self, first: &First) -> Result<Step> {
        let id = first.id;
        let stranger = first.task.mode().and_then(|mode| tasks::check_expert(&self.settings.experts, mode).err());
        let reason = stranger.unwrap_or_else(|| format!("it has no `{}`", Key::Mode.name()));
        if self.options.dry_run {
            self.tell(&format!("Would fail: {id}"), &[&reason]);
        } else {
            let record =
                Record::new(kind::INVALID_TASK, Some(id), &reason).severity(Severity::Critical).task(first.source);
            queue::change(&self.root, |current| Ok(current.finish(id).logging(record.clone())))?;
            self.tell(&format!("Failed: {id}"), &[&reason]);
            self.console.note(&format!(
                "It left the queue. `roo-ls queue retry '{id}'` puts it back, for `roo-ls queue assign`."
            ));
        }
        Ok(Step::End(Outcome::Failed))
    }

    fn dispatch(&mut self, first: &First, mode: &str) -> Result<Step> {
        let id = first.id;
        let workspace = self.workspace();
        let prompt = first.message(&workspace)?;
        self.prepare(&workspace, mode)?;
        if self.options.dry_run {
            return Ok(Step::End(self.rehearse(mode, &prompt)));
        }
        if first.history.state == State::Started {
            self.console.warn(&format!("task `{id}` was started before and has no outcome in the log; it runs again"));
        }
        self.log(Record::new(kind::DISPATCH, Some(id), &format!("Sent to {mode}.")).task(first.source))?;
        let goal = first.task.goal().unwrap_or_default();
        let call = Call { mode, prompt: &prompt, title: &format!("{id} ({mode}) {goal}"), task_id: Some(id) };
        let (reply, effects) = self.watch(&workspace, &call)?;

        match Verdict::of(reply, &[Status::Done, Status::Failed], &self.redactor) {
            Verdict::Reported(report, cost) => {
                let record = job::report_record(id, mode, &report, cost.as_ref()).task(first.source);
                let logged = self.log(effects.added_to(record));
                // With either the log or the queue up to date, the work is not repeated; the dispatch kept the line.
                let removed = queue::change(&self.root, |current| Ok(current.finish(id)));
                self.tell_report(id, mode, &report, &effects);
                logged.and(removed)?;
                if report.status == Status::Done {
                    return Ok(Step::Finished);
                }
                self.console.note(&format!("It left the queue; `roo-ls queue retry '{id}'` puts it back."));
                Ok(Step::End(Outcome::Failed))
            }
            Verdict::Asked(question, suggestions) => {
                self.log(effects.added_to(job::question_record(id, &question, &suggestions)))?;
                queue::change(&self.root, |current| Ok(current.put_first(id, WAITING)))?;
                self.tell_effects(mode, &effects);
                self.ask(id, &question, &suggestions)
            }
            Verdict::Stopped(stop) => self
                .stopped(id, mode, &stop, &effects, "The task stays in the queue for the next `roo-ls run`.")
                .map(Step::End),
        }
    }
}

impl First<'_> {
    /// What the expert is told, if it has a briefing to read.
    fn message(&self, workspace: &Workspace) -> Result<String> {
        let Self { id, task, history, .. } = self;
        let refuse = |reason: &str| {
            Error(format!(
                "{QUEUE}:{}: task `{id}` {reason}, or drop the task with `roo-ls queue remove '{id}'`",
                task.line
            ))
        };
        let is_inside = |path: &String| !crate::text::path::leaves_root(workspace.snapshot.real_path(path));
        let briefing = task.briefing().filter(is_inside);
        let briefing = briefing.ok_or_else(|| refuse("has its briefing outside the workspace; mend the path"))?;
        if workspace.kind_of(&briefing) != Some(PathKind::File) {
            return Err(refuse(&format!("has no briefing; write {briefing}")));
        }
        let goal = task.goal().unwrap_or("Do what the context file says.");
        Ok(messages::execute(&Assignment { id, briefing: &briefing, goal, exchanges: &history.exchanges }))
    }
}
