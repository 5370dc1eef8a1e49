//! The two ways into a run.

use super::state::{Request, Scheduler};
use crate::io::{Error, Result};

use crate::runner::front::Runner;
use crate::runner::outcome::Outcome;
use crate::tasks::{TaskBoard, TaskStatus, ids};
use crate::text::is_blank;

impl Runner<'_> {
    /// `task` is the one to start with, whatever it waits for: its id, or a unique part of that.
    pub fn run(&mut self, request: Request, task: Option<&str>) -> Result<Outcome> {
        self.lock()?;
        let mut scheduler = Scheduler::new(self, request);
        scheduler.prepare()?;
        let (current, log) = (scheduler.runner.queue.read()?, scheduler.runner.read_log()?);
        match (task, request.jobs) {
            (Some(typed), _) => scheduler.agenda.choose(current.find(typed, &log)?.0),
            (None, Some(jobs)) if scheduler.runner.session.options.dry_run => {
                scheduler.preview(TaskBoard { queue: &current.queue, log: &log }, jobs);
            }
            _ => {}
        }
        Ok(scheduler.drive())
    }

    /// Answers `task`, or else the first task that waits, or else the Planner, and goes on.
    pub fn answer(&mut self, answer: &str, request: Request, task: Option<&str>) -> Result<Outcome> {
        if is_blank(answer) {
            return Err(Error::Refused("the answer is blank".into()));
        }
        self.lock()?;
        let (current, log) = (self.queue.read()?, self.read_log()?);
        current.require_merged()?;
        let overview = TaskBoard { queue: &current.queue, log: &log };
        let (id, task, standing) =
            match task.map_or(Ok(overview.answerable()), |typed| named(overview, typed).map(Some))? {
                Some(standing @ TaskStatus { id: Some(id), queued: Some(task), .. }) => (id, task, standing),
                Some(TaskStatus { id: Some(id), history: Some(history), .. }) => {
                    return self.resume_plan(id, history, answer);
                }
                _ => {
                    return Err(Error::Refused(
                        "no task is waiting for an answer; `roo-ls queue list` shows the queue".into(),
                    ));
                }
            };
        let mut scheduler = Scheduler::new(self, request);
        scheduler.prepare()?;
        if let Some(mode) = task.mode().filter(|mode| scheduler.runner.session.is_expert(mode)) {
            let mut history = standing.history.cloned().unwrap_or_default();
            history.add_answer(answer);
            let order = scheduler.order(&current, overview, task, mode, &history)?;
            if scheduler.runner.session.options.dry_run {
                return Ok(scheduler.rehearse(&order));
            }
            scheduler.runner.check_program()?;
        }
        if !scheduler.runner.session.options.dry_run {
            scheduler.take_answer(id, answer)?;
        }
        Ok(scheduler.drive())
    }
}

fn named<'a>(overview: TaskBoard<'a>, typed: &str) -> Result<TaskStatus<'a>> {
    let plans = overview.log.histories().filter(|(_, history)| history.is_plan).map(|(id, _)| id);
    let found = ids::find(typed, overview.queue.ids().chain(plans), overview.log)?.map(|id| overview.status_of(id));
    found.filter(|task| task.takes_answer()).ok_or_else(|| {
        Error::Refused(format!("no task `{typed}` is waiting for an answer; `roo-ls queue list` shows those that are"))
    })
}
