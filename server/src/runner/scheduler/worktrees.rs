//! What a run does about worktrees before its first task.

use std::sync::Arc;

use super::state::Scheduler;
use crate::git::{Baseline, Repository, Worktree};
use crate::io::Result;
use crate::runner::job::Trunk;
use crate::runner::telling::listing;
use crate::tasks::log::{Record, Severity, kind};
use crate::tasks::{State, TaskBoard, order};
use crate::text::words;

impl Scheduler<'_, '_> {
    /// Clears away the worktrees of a runner that was killed, and refuses `--jobs` where no work could land.
    pub fn prepare(&mut self) -> Result<()> {
        let session = self.runner.session;
        if let Some(repository) = Repository::find(&session.root).ok().filter(|_| !session.options.dry_run) {
            match Worktree::left_over(&repository) {
                Ok(worktrees) => worktrees.into_iter().for_each(|worktree| self.salvage(worktree)),
                Err(error) => {
                    self.runner.warn(&format!("cannot look for worktrees that an earlier run has left: {error}"))
                }
            }
        }
        if self.request.jobs.is_some() {
            let repository = &self.trunk()?.repository;
            let (missing, unlanded) = (repository.not_in_worktrees(), repository.unlanded());
            if !unlanded.is_empty() {
                self.runner.note(&listing("Work of earlier runs that has not landed", &unlanded));
            }
            if !missing.is_empty() {
                self.runner
                    .warn(&listing("agents start from the last commit, and do not see what is uncommitted", &missing));
            }
        }
        Ok(())
    }

    pub fn trunk(&mut self) -> Result<Arc<Trunk>> {
        let trunk = self.trunk.take().map_or_else(|| Trunk::open(&self.runner.session.root).map(Arc::new), Ok)?;
        Ok(self.trunk.insert(trunk).clone())
    }

    fn salvage(&mut self, worktree: Worktree) {
        let Some(baseline) = Baseline::recall(&worktree) else { return };
        let id = &baseline.task_id;
        let work = match baseline.clear(&worktree, "HEAD", |paths| vec![None; paths.len()]) {
            Ok(work) => work,
            Err(error) => {
                let folder = worktree.abandon();
                return self.runner.warn(&format!(
                    "cannot save the unfinished work on `{id}`: {error}. It stays in {}",
                    folder.display()
                ));
            }
        };
        let inner = work.submodules.iter().map(|(at, branch)| format!("the branch `{branch}` of the submodule {at}"));
        let aside = work.returned.newer.iter().map(|(_, aside)| format!("the file {aside}"));
        let places: Vec<String> =
            work.branch.iter().map(|branch| format!("the branch `{branch}`")).chain(inner).chain(aside).collect();
        if !places.is_empty() {
            let message =
                format!("An earlier run left unfinished work on {id}. It is kept in {}.", places.join(" and "));
            self.runner.note(&message);
            let record =
                Record::new(kind::WORK_KEPT, Some(id), &message).severity(Severity::Warn).detail("branch", work.branch);
            let _ = self.runner.log(record).inspect_err(|error| self.runner.warn(&error.to_string()));
        }
    }

    /// For a dry run with `jobs`: which tasks would start now, and what the others wait for.
    pub fn preview(&mut self, overview: TaskBoard, jobs: usize) {
        let (mut starting, mut waiting) = (Vec::new(), Vec::new());
        for (task, holds) in overview.with_blockers() {
            let name = words::excerpt(task.id.unwrap_or("-"), 70);
            let reason = match task.state {
                State::Done | State::Failed => continue,
                State::Waiting => "an answer".to_owned(),
                _ if !holds.is_empty() => order::describe_blockers(&holds),
                State::Unassigned => "an expert to be chosen".to_owned(),
                _ if starting.len() == jobs => "a free job".to_owned(),
                _ => {
                    let goal = task.queued.and_then(|task| task.goal()).unwrap_or_default();
                    starting.push(format!("{name}  {}", words::excerpt(goal, 80)));
                    continue;
                }
            };
            waiting.push(format!("{name}  for {reason}"));
        }
        for (headline, lines) in
            [("Could start now:", starting), ("Waiting:", waiting)].iter().filter(|(_, lines)| !lines.is_empty())
        {
            self.runner.tell(headline, &[&lines.join("\n")]);
        }
    }
}
