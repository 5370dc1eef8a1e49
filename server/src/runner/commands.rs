//! `run`, `answer`, `plan`, `loop` and `undo`.

use super::assignment::{Assignment, Kind};
use super::attempt::{self, Attempt};
use super::checkout::{InPlace, Tracking, Trunk};
use super::job::Job;
use super::outcome::Outcome;
use super::place::Place;
use super::reporter::listing;
use super::scheduler::{ANSWER_PROMPT, Request, Scheduler, how_to_answer};
use super::settle::Runner;
use super::summary::caveats;
use crate::edits::task;
use crate::git::{self, Undo};
use crate::io::queue::{self, Lock};
use crate::io::{Exit, Result};
use crate::tasks::briefing::LinkTarget;
use crate::tasks::log::{Event, FlaggedFile, Record, ReportStatus, Usage};
use crate::tasks::{self, State, TaskBoard, ids, order};
use crate::text::{is_blank, words};

impl Runner<'_> {
    /// `task` is the one to start with, whatever it waits for: its id, or a unique part of that.
    pub fn run(&mut self, request: Request, task: Option<&str>) -> Result<Exit> {
        if !self.take_over()? {
            return Ok(self.exit);
        }
        self.check_jobs(request)?;
        let (file, log) = (self.queue.read()?, self.read_log()?);
        if let Some(jobs) = request.jobs.filter(|_| self.session.options.dry_run && task.is_none()) {
            self.show_ready(TaskBoard { queue: &file.queue, log: &log }, jobs);
        }
        let mut scheduler = Scheduler::new(self, request);
        if let Some(typed) = task {
            scheduler.agenda.choose(file.find(typed, &log)?.0);
        }
        Ok(scheduler.run())
    }

    /// Answers `task`, or else the first task that waits, or else the Planner, and goes on.
    pub fn answer(&mut self, answer: &str, request: Request, task: Option<&str>) -> Result<Exit> {
        let session = self.session;
        if !session.options.dry_run && Lock::has_runner(&session.root) && self.pass_answer_on(answer, task)? {
            return Ok(Exit::Success);
        }
        let may_go_on = self.take_over()?;
        let (id, mut assignment) = self.answerable(answer, task)?;
        self.check_jobs(request)?;
        if let Some(assignment) = &mut assignment {
            if session.options.dry_run {
                let log = self.read_log()?;
                assignment.earlier.add_answer(&self.resolve_answer(log.history(&id), answer));
                let uses_worktrees = request.jobs.is_some() || assignment.earlier.pending.is_some();
                self.dry_run(assignment, &Place::for_dry_run(session, &assignment.permissions, uses_worktrees)?);
                return Ok(Exit::Success);
            }
            self.check_agent(true)?;
        }
        if !session.options.dry_run {
            self.store_answer(&id, answer)?;
        }
        match assignment {
            _ if !may_go_on => Ok(self.exit),
            Some(Assignment { kind: Kind::Plan, .. }) => self.run_planner(&id, None),
            _ => {
                let mut scheduler = Scheduler::new(self, request);
                scheduler.agenda.choose(&id);
                Ok(scheduler.run())
            }
        }
    }

    /// Stores the answer for a queued task while another runner is running, which then takes the task up.
    fn pass_answer_on(&mut self, answer: &str, task: Option<&str>) -> Result<bool> {
        let (file, log) = (self.queue.read()?, self.read_log()?);
        let status = TaskBoard { queue: &file.queue, log: &log }.answer_target(task).ok();
        let waiting =
            status.filter(|status| status.queued.is_some() && status.state == State::Waiting && !is_blank(answer));
        let Some(id) = waiting.and_then(|status| status.id) else { return Ok(false) };
        self.store_answer(id, answer)?;
        self.session
            .reporter
            .result(&format!("Answered {id}. The run that is under way takes it up, or else the next."));
        Ok(true)
    }

    /// The task that an answer goes to, with its assignment if its mode is an expert. Fails if that could not run.
    pub(super) fn answerable(&mut self, answer: &str, task: Option<&str>) -> Result<(String, Option<Assignment>)> {
        if is_blank(answer) {
            return Err("the answer is blank".to_owned().into());
        }
        let (session, file, log) = (self.session, self.queue.read()?, self.read_log()?);
        file.require_merged()?;
        let board = TaskBoard { queue: &file.queue, log: &log };
        let status = board.answer_target(task)?;
        let id = status.id.unwrap_or_default();
        let assignment = match status.queued {
            Some(task) => task
                .mode()
                .filter(|mode| session.is_expert(mode))
                .map(|mode| Assignment::task(session, &file, board, task, mode)),
            None => Some(Assignment::plan(session, id, None, status.history)),
        };
        Ok((id.to_owned(), assignment.transpose()?))
    }

    /// Refuses `--jobs` where no work could land, and names what its agents will not see.
    fn check_jobs(&self, request: Request) -> Result<()> {
        if request.jobs.is_none() {
            return Ok(());
        }
        let (repository, reporter) = (Trunk::open(self.session)?.repository, &self.session.reporter);
        let (unlanded, uncommitted) = (repository.unmerged_branches()?, repository.uncommitted_files()?);
        if !unlanded.is_empty() {
            reporter.note(&listing("Work of earlier runs that has not landed", &unlanded));
        }
        if !uncommitted.is_empty() {
            reporter
                .warn(&listing("agents start from the last commit, and do not see what is uncommitted", &uncommitted));
        }
        Ok(())
    }

    /// For a dry run with `jobs`: which tasks would start now, and what the others wait for.
    fn show_ready(&self, board: TaskBoard, jobs: usize) {
        let mut starting = Vec::new();
        let mut waiting = Vec::new();
        for (task, blockers) in board.with_blockers() {
            let name = words::excerpt(task.id.unwrap_or("-"), 70);
            let reason = match task.state {
                State::Done | State::Failed => continue,
                State::Waiting => "an answer".to_owned(),
                _ if !blockers.is_empty() => order::describe_blockers(&blockers),
                State::Unassigned => "an expert to be chosen".to_owned(),
                _ if starting.len() == jobs => "a free job".to_owned(),
                _ => {
                    let goal = task.queued.and_then(|task| task.goal()).unwrap_or_default();
                    starting.push(format!("{name}  {}", self.session.redactor().excerpt(goal, 80)));
                    continue;
                }
            };
            waiting.push(format!("{name}  for {reason}"));
        }
        for (headline, lines) in [("Could start now:", starting), ("Waiting:", waiting)] {
            if !lines.is_empty() {
                self.session.reporter.section(headline, &lines);
            }
        }
    }

    /// Has the Planner split `goal`, and queues all of its tasks or none.
    pub fn plan(&mut self, goal: &str, links: &[LinkTarget]) -> Result<Exit> {
        if !self.take_over()? {
            return Ok(self.exit);
        }
        let (assignment, briefing) = self.new_plan(goal, links)?;
        if self.session.options.dry_run {
            self.dry_run(&assignment, &Place::for_dry_run(self.session, &assignment.permissions, false)?);
            return Ok(Exit::Success);
        }
        self.check_agent(true)?;
        self.session.root.create(&assignment.briefing, briefing.as_bytes())?;
        self.run_planner(&assignment.id, Some(goal))
    }

    /// The assignment for a new plan, and the text of its briefing, which is not written yet.
    pub(super) fn new_plan(&mut self, goal: &str, links: &[LinkTarget]) -> Result<(Assignment, String)> {
        task::check_goal(goal)?;
        let assignment = Assignment::plan(self.session, &queue::fresh_id("PLAN"), Some(goal), None)?;
        let briefing = task::briefing(&assignment.permissions.config, goal, links)?;
        // A plan that could not be queued should not be paid for.
        self.queue.read()?;
        self.session.root.writable(tasks::QUEUE).and(self.session.root.writable(tasks::LOG))?;
        Ok((assignment, briefing))
    }

    /// Runs the Planner, and again after each question that is answered on the terminal.
    fn run_planner(&mut self, id: &str, goal: Option<&str>) -> Result<Exit> {
        let session = self.session;
        let mut tracking = Tracking::default();
        let mut usage = Usage::default();
        loop {
            let log = self.read_log()?;
            let assignment = Assignment::plan(session, id, goal, log.history(id))?;
            session.reporter.log(assignment.start_record(session))?;
            let attempt = self.run_in_place(&assignment, &mut tracking)?;
            usage += attempt.usage;
            if !matches!(attempt.outcome, Outcome::Question(_)) {
                break;
            }
            let answer = if self.exit == Exit::Success { session.ask(ANSWER_PROMPT) } else { None };
            let Some(answer) = answer else {
                session.reporter.note(&how_to_answer(id, false));
                self.raise_exit(Exit::NeedsPerson);
                break;
            };
            self.store_answer(id, &answer)?;
        }
        session.reporter.result(&format!("Summary: {}{}", usage.describe(), caveats(session)));
        Ok(self.exit)
    }

    fn run_in_place(&mut self, assignment: &Assignment, tracking: &mut Tracking) -> Result<Attempt> {
        let attempt =
            attempt::run(Job::new(self.session, assignment), &mut InPlace::new(self.session, assignment, tracking));
        self.settle(assignment, &attempt).map(|()| attempt)
    }

    /// Gives `prompt` to a fresh agent each round, until one makes the completion promise and `verify` agrees.
    pub fn run_loop(&mut self, prompt: &str, mode: &str) -> Result<Exit> {
        let session = self.session;
        if is_blank(prompt) {
            return Err("the prompt is blank; say what the agent should work on".to_owned().into());
        }
        if session.settings.agent.completion_promise.trim().lines().count() != 1 {
            return Err("`completion-promise` in .roo/roo-ls.yaml must be one line of text".to_owned().into());
        }
        if !self.take_over()? {
            return Ok(self.exit);
        }
        let id = queue::fresh_id("LOOP");
        let first = Assignment::new(session, &id, Kind::Round { number: 1, last_answer: None }, mode, prompt)?;
        first.check(session)?;
        if session.options.dry_run {
            self.dry_run(&first, &Place::for_dry_run(session, &first.permissions, false)?);
            return Ok(Exit::Success);
        }
        self.check_agent(true)?;
        session.reporter.log(first.start_record(session))?;
        let mut usage = Usage::default();
        let (exit, reason) =
            self.run_rounds(first, &mut usage).unwrap_or_else(|error| (Exit::Error, format!("error: {error}")));
        self.raise_exit(exit);
        session.reporter.note(&reason);
        session.reporter.result(&format!("Summary: {}{}", usage.describe(), caveats(session)));
        let status = if exit == Exit::Success { ReportStatus::Done } else { ReportStatus::Failed };
        session.reporter.log(Record::new(Event::LoopEnded(Some(status)), Some(&id), reason.trim()))?;
        Ok(self.exit)
    }

    /// How the loop ended, and why.
    fn run_rounds(&mut self, mut round: Assignment, usage: &mut Usage) -> Result<(Exit, String)> {
        let (session, agent) = (self.session, &self.session.settings.agent);
        let mut tracking = Tracking::default();
        let mut stalled = 0;
        for number in 1..=agent.max_iterations {
            if let Some(stop) = session.reason_to_end() {
                return Ok((stop.exit, format!("{} {}", stop.cause, stop.advice)));
            }
            let attempt = self.run_in_place(&round, &mut tracking)?;
            *usage += attempt.usage;
            let (answer, failure) = match attempt.outcome {
                Outcome::Unfinished { answer, failure } => (answer, failure),
                Outcome::Done(report) => {
                    let verified =
                        report.verified_by.map(|command| format!(", and verified by `{command}`")).unwrap_or_default();
                    return Ok((Exit::Success, format!("Complete after {}{verified}.", words::count(number, "round"))));
                }
                Outcome::Question(_) => {
                    return Ok((
                        Exit::NeedsPerson,
                        "The agent asks a question. Put the answer into the prompt, and start again.".into(),
                    ));
                }
                Outcome::Stopped(stop) => {
                    return Ok((stop.exit, format!("{} The work so far stays in the files.", stop.advice)));
                }
                Outcome::Failed(report) => return Ok((Exit::Failed, report.message)),
            };
            if !attempt.changes.forbidden.is_empty() {
                return Ok((Exit::NeedsPerson, "No further round starts, since it would build on that change.".into()));
            }
            stalled = if session.repository.is_some() && attempt.changes.files.is_empty() { stalled + 1 } else { 0 };
            if agent.max_stalled_rounds > 0 && stalled >= agent.max_stalled_rounds {
                let rounds = words::count(stalled, "round");
                let advice = "Make the prompt more specific, or raise `max-stalled-rounds`.";
                return Ok((
                    Exit::Failed,
                    format!("The loop has stalled: {rounds} in a row changed no file. {advice}"),
                ));
            }
            let kind = Kind::Round { number: number + 1, last_answer: Some(answer) };
            round = Assignment::new(session, &round.id, kind, round.mode(), &round.goal)?;
            round.earlier.last_failure = failure;
            round.check(session)?;
        }
        let verified = if round.verify.is_some() { "verified " } else { "" };
        let (promise, rounds) = (agent.completion_promise.trim(), words::count(agent.max_iterations, "round"));
        Ok((
            Exit::Failed,
            format!("No {verified}`{promise}` after {rounds}. Start again to go on, or raise --max-iterations."),
        ))
    }

    /// Puts back the files that a task changed in place.
    pub fn undo(&mut self, typed: &str) -> Result<Exit> {
        let (session, reporter) = (self.session, &self.session.reporter);
        self.take_over()?;
        let log = self.read_log()?;
        let found = ids::find(typed, log.histories().map(|(id, _)| id), &log)?
            .and_then(|id| Some((id, log.history(id)?.work())));
        let (id, work) = found.ok_or_else(|| {
            format!("the log knows no task `{typed}`; `roo-ls log --summary` shows those that it does")
        })?;
        let Some(repository) = session.repository.as_ref().filter(|_| !work.undo.is_empty()) else {
            return Err(match &work.landed {
                Some(landed) => {
                    format!("`{id}` worked in a worktree; `git revert {}` takes back its commit", landed.commit.short())
                }
                None if session.repository.is_none() => "changes are recorded only in a git repository".to_owned(),
                None => format!("no changes of `{id}` are left to undo"),
            }
            .into());
        };
        match git::undo(repository, &work.undo)? {
            Undo::Conflict(files) => {
                reporter.error(&listing(
                    &format!("nothing was undone, because this has changed since {id} wrote it"),
                    &files,
                ));
                Ok(Exit::NeedsPerson)
            }
            Undo::Restored { files, recorded } => {
                reporter.section(&format!("Undone: {id}"), &[listing("Restored", &files)]);
                if let Some(tree) = work.undo.last().and_then(|trees| trees.get("")) {
                    reporter.note(&format!(
                        "The task's versions are not lost: `git show {}:new/PATH` prints one.",
                        tree.short()
                    ));
                }
                let message = format!("Restored {}.", words::count(files.len(), "file"));
                let mut record = Record::new(Event::Undone, Some(id), &message);
                // What git ignores was not recorded, so a forbidden change to it is still there.
                let remaining = work.forbidden.iter().filter(|path| !recorded.contains(path));
                record.changes.forbidden =
                    remaining.map(|path| FlaggedFile { path: path.clone(), reason: String::new() }).collect();
                if !record.changes.forbidden.is_empty() {
                    reporter.warn(&listing(
                        "git does not track this, so it was not restored",
                        &FlaggedFile::paths(&record.changes.forbidden),
                    ));
                }
                reporter.log(record).map(|()| Exit::Success)
            }
        }
    }
}
