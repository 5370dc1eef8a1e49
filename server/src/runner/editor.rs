//! `queue dispatch` and `queue report`: the bookkeeping of `run` for an agent that works in the editor.

use std::sync::OnceLock;
use std::time::Duration;

use serde::Serialize;

use super::agent::report::Report;
use super::agent::supervise::Reply;
use super::assignment::{Assignment, Kind};
use super::attempt;
use super::checkout::{InPlace, Tracking};
use super::job::Job;
use super::outcome::{Outcome, Stop};
use super::place::Place;
use super::prompt;
use super::redact::Unredacted;
use super::sandbox::Sandbox;
use super::scheduler::{Request, Scheduler, Step, how_to_answer};
use super::session::Session;
use super::settle::{Runner, texts_of};
use crate::io::{Exit, Result, Root};
use crate::model::settings::Agent;
use crate::tasks::briefing::LinkTarget;
use crate::tasks::log::{Cost, History};
use crate::tasks::{Agenda, Extent, Next, PLANNER, State, TaskBoard, ids};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Dispatched {
    pub task_id: String,
    pub mode: String,
    /// What `run` would send to the agent.
    pub message: String,
}

/// What came back from the editor.
pub enum Handed {
    /// The expert's final answer.
    Answer(String),
    /// Why there is none, as when the user cancelled the chat.
    Error(String),
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Reported {
    pub task_id: String,
    pub outcome: &'static str,
    pub message: String,
    /// The next step of the task's plan, if that follows without asking.
    pub next: Option<String>,
}

impl Runner<'_> {
    /// Logs the start of `task`, or of the first task that is ready. With an `answer`, that is the task which asked.
    pub fn dispatch(&mut self, task: Option<&str>, answer: Option<&str>) -> Result<(Exit, Option<Dispatched>)> {
        let may_go_on = self.take_over()?;
        let mut chosen = task.map(str::to_owned);
        if let Some(answer) = answer {
            let (id, _) = self.answerable(answer, task)?;
            self.store_answer(&id, answer)?;
            chosen = Some(id);
        }
        if !may_go_on {
            return Ok((self.exit, None));
        }
        let (file, log) = (self.queue.read()?, self.read_log()?);
        let open_plans =
            log.histories().filter(|(_, history)| history.is_plan && !history.state.has_ended()).map(|(id, _)| id);
        let plan =
            chosen.as_deref().and_then(|typed| ids::find(typed, open_plans.chain(file.queue.ids()), &log).ok()?);
        if let Some((id, history)) =
            plan.and_then(|id| Some((id, log.history(id)?))).filter(|(_, history)| history.is_plan)
        {
            if history.state == State::Waiting {
                self.show_question(id, &history.work().question.clone().unwrap_or_default());
                self.session.reporter.note(&how_to_answer(id, true));
                return Ok((Exit::NeedsPerson, None));
            }
            return self.dispatch_to_planner(Assignment::plan(self.session, id, None, Some(history))?, Some(history));
        }
        let mut scheduler = Scheduler::new(self, Request { extent: Extent::Once, keeps_going: false, jobs: None });
        scheduler.is_in_editor = true;
        if let Some(typed) = &chosen {
            scheduler.agenda.choose(file.find(typed, &log)?.0);
        }
        match scheduler.next_step(&OnceLock::new()) {
            Step::Start(assignment) => {
                Ok((Exit::Success, Some(self.hand_out(&assignment, log.history(&assignment.id))?)))
            }
            last => Ok((scheduler.conclude(&last), None)),
        }
    }

    /// Logs the start of a new planning task.
    pub fn dispatch_plan(&mut self, goal: &str, links: &[LinkTarget]) -> Result<(Exit, Option<Dispatched>)> {
        if !self.take_over()? {
            return Ok((self.exit, None));
        }
        let (assignment, briefing) = self.new_plan(goal, links)?;
        self.session.root.create(&assignment.briefing, briefing.as_bytes())?;
        self.dispatch_to_planner(assignment, None)
    }

    fn dispatch_to_planner(
        &mut self,
        assignment: Assignment,
        history: Option<&History>,
    ) -> Result<(Exit, Option<Dispatched>)> {
        let assignment = Assignment { is_in_editor: true, ..assignment };
        self.session.reporter.log(assignment.start_record(self.session))?;
        Ok((Exit::Success, Some(self.hand_out(&assignment, history)?)))
    }

    /// Records the workspace and composes the message. `history` is from before this start.
    fn hand_out(&self, assignment: &Assignment, history: Option<&History>) -> Result<Dispatched> {
        let session = self.session;
        // A task that is handed out again, as after a reload, keeps the record from before its first agent.
        let is_out_already =
            history.is_some_and(is_dispatched) && InPlace::started_with(&session.root, &assignment.id).is_some();
        if !is_out_already {
            InPlace::new(session, assignment, &mut Tracking::default()).record_start()?;
        }
        let place = Place::workspace(session, &assignment.permissions.protected_paths(&session.root));
        let message = prompt::compose(session, assignment, &place, assignment.earlier.last_failure.as_deref());
        Ok(Dispatched { task_id: assignment.id.clone(), mode: assignment.mode().to_owned(), message })
    }

    /// Verifies and settles a task that was dispatched. `dollars` is what its agent has cost, if that is known.
    pub fn report(&mut self, typed: &str, handed: Handed, dollars: Option<f64>) -> Result<(Exit, Reported)> {
        let session = self.session;
        self.take_over()?;
        let log = self.read_log()?;
        let dispatched = log.histories().filter(|(_, history)| is_dispatched(history)).map(|(id, _)| id);
        let (id, history) =
            ids::find(typed, dispatched, &log)?.and_then(|id| Some((id, log.history(id)?))).ok_or_else(|| {
                format!(
                    "no task `{typed}` is dispatched, so there is nothing to report; `roo-ls queue dispatch` starts one"
                )
            })?;
        let task = history.task();
        let started = InPlace::started_with(&session.root, id);
        let logged_mode = task.as_ref().and_then(|task| task.mode()).unwrap_or(PLANNER);
        let mode = started.as_ref().map_or(logged_mode, |(mode, _)| mode);
        let kind = if history.is_plan { Kind::Plan } else { Kind::Task };
        let mut assignment = Assignment::new(session, id, kind, mode, "")?;
        assignment.is_in_editor = true;
        assignment.earlier = history.work().clone();
        assignment.queue_line.clone_from(&history.queue_line);
        if let Some((_, verify)) = &started {
            // The command counts as it was before the agent could change it.
            assignment.verify.clone_from(verify);
        }

        let since = history.since.timestamp.parse::<jiff::Timestamp>().ok();
        let duration = since.and_then(|since| Duration::try_from(jiff::Timestamp::now().duration_since(since)).ok());
        let mut job = Job::new(session, &assignment);
        let (Handed::Answer(text) | Handed::Error(text)) = &handed;
        let text = Unredacted::new(text);
        job.adopt_turn(duration.unwrap_or_default(), dollars.map(|dollars| Cost { dollars, ..Cost::default() }), &text);
        let reply = match handed {
            Handed::Answer(_) => Ok(Reply::Answer(text)),
            Handed::Error(_) => Err(Stop::failure(session.redactor().redact(&text), "")),
        };
        let mut tracking = Tracking::default();
        let attempt = attempt::take_reply(job, &mut InPlace::reopen(session, &assignment, &mut tracking)?, reply);
        self.settle(&assignment, &attempt)?;

        let (file, log) = (self.queue.read()?, self.read_log()?);
        let board = TaskBoard { queue: &file.queue, log: &log };
        self.stop_at_checkpoint(board, |other| other == id);
        let outcome = match attempt.outcome {
            Outcome::Done(_) => "done",
            Outcome::Failed(_) => "failed",
            Outcome::Unfinished { .. } => "unverified",
            Outcome::Stopped(_) => "stopped",
            Outcome::Question(_) => {
                session.reporter.note(&how_to_answer(id, true));
                self.raise_exit(Exit::NeedsPerson);
                "question"
            }
        };
        let mut next = None;
        if let Some(task) = task.filter(|_| self.exit == Exit::Success) {
            let mut agenda = Agenda::new(Extent::Plan, 1, false);
            agenda.take(&task, &file.queue);
            if let Next::Take(status) = agenda.next(board) {
                session.reporter.note("Its plan goes on: `roo-ls queue dispatch` starts the next step.");
                next = status.id.map(str::to_owned);
            }
        }
        let mut message = texts_of(&attempt.outcome).join("\n").trim().to_owned();
        if let Outcome::Done(Report { advice: Some((mode, goal)), .. }) = &attempt.outcome {
            message += &format!("\nNothing was queued, since one task for {mode} will do: {goal}");
        }
        Ok((self.exit, Reported { task_id: id.to_owned(), outcome, message, next }))
    }
}

impl Session {
    /// Fails as a run would if the sandbox does not work here. It opens no path that the workspace's settings name.
    pub fn check_sandbox(root: &Root) -> Result<()> {
        Sandbox::new(true, root, &Agent::default(), &[], &[]).check(root, Job::PURPOSE)
    }
}

fn is_dispatched(history: &History) -> bool {
    history.state == State::Started && history.is_in_editor()
}
