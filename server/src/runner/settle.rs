//! Puts the end of an attempt into the log, into the queue and on the screen, in that order.
//!
//! Because the log comes first, the next run can tell whether a task still needs an agent, wherever this one died.

use std::sync::Arc;

use super::agent::report::Report;
use super::assignment::{Assignment, Kind};
use super::attempt::Attempt;
use super::job::Job;
use super::outcome::Outcome;
use super::place::Place;
use super::plan::Plan;
use super::reporter::{MAX_SHOWN, listing, numbered};
use super::session::Session;
use super::{agent, prompt};
use crate::io::queue::{Lock, Store};
use crate::io::{Exit, LogReader, Result, start_records};
use crate::tasks::log::{
    Changes, Event, History, PendingWork, Question, Record, ReportDetails, ReportStatus, Severity,
};
use crate::tasks::{LogSummary, WAITING, ids};
use crate::text::{safe, words};

/// The side of a command that owns the queue. It stays on the main thread.
pub struct Runner<'a> {
    pub(super) session: &'a Session,
    pub(super) queue: Store<'a>,
    log: LogReader,
    pub(super) lock: Option<Lock>,
    has_checked_agent: bool,
    /// The worst that has happened so far.
    pub(super) exit: Exit,
}

impl<'a> Runner<'a> {
    pub fn new(session: &'a Session) -> Self {
        let queue = Store::new(&session.root);
        Self { session, queue, log: LogReader::default(), lock: None, has_checked_agent: false, exit: Exit::Success }
    }

    pub(super) fn read_log(&mut self) -> Result<Arc<LogSummary>> {
        self.log.follow(&self.session.root)
    }

    pub(super) fn raise_exit(&mut self, exit: Exit) {
        self.exit = self.exit.max(exit);
    }

    /// Fails if `roo` is missing or does not start, unless `needs_program` is false, or if the sandbox does not work.
    pub(super) fn check_agent(&mut self, needs_program: bool) -> Result<()> {
        let session = self.session;
        if !self.has_checked_agent {
            if needs_program {
                agent::check_program(&session.options.program, || session.signals.caught())?;
            }
            session.sandbox.check(&session.root, Job::PURPOSE)?;
            self.has_checked_agent = needs_program;
        }
        Ok(())
    }

    /// Shows the command, the sandbox and the prompt of an agent that is not started.
    pub(super) fn dry_run(&self, assignment: &Assignment, place: &Place) {
        let session = self.session;
        let arguments =
            [agent::arguments(assignment.mode(), "PROMPT_FILE"), session.extra_arguments(assignment.mode())];
        let prompt = prompt::compose(session, assignment, place, assignment.earlier.last_failure.as_deref());
        let (command, policy) = (session.describe_command(&arguments.concat()), place.describe_policy(&session.root));
        session.reporter.result(&format!("{command}\n\n{policy}\n\nPROMPT_FILE holds:\n\n{}", prompt.trim_end()));
    }

    /// Logs `attempt`, changes the queue and shows the outcome. It is shown even if the disk is full.
    pub(super) fn settle(&mut self, assignment: &Assignment, attempt: &Attempt) -> Result<()> {
        let (session, id) = (self.session, assignment.id.as_str());
        let logged = session.reporter.log(self.record_of(assignment, attempt));
        if logged.is_ok() {
            start_records::remove(&session.root, id);
        }
        // With either the log or the queue up to date, the work is not repeated. The log has the task's line already.
        let stored = match (&assignment.kind, &attempt.outcome) {
            (Kind::Task, Outcome::Done(_) | Outcome::Failed(_)) => {
                self.queue.change(|file| Ok(file.finish(id))).map(drop)
            }
            (Kind::Task, Outcome::Question(_)) if logged.is_ok() => {
                self.queue.change(|file| Ok(file.put_first(id, WAITING))).map(drop)
            }
            (Kind::Plan, Outcome::Done(report)) if report.status == ReportStatus::Done => {
                let lines = Plan::of(report).queue_lines();
                self.queue.change(|file| file.add(&lines, false)).map(drop)
            }
            (Kind::Plan, Outcome::Failed(Report { failed_verification: true, error_details: Some(problems), .. })) => {
                session.reporter.log(Record::new(Event::InvalidPlan, Some(id), problems))
            }
            _ => Ok(()),
        };
        let mut unlanded = Vec::new();
        if matches!(assignment.kind, Kind::Task) {
            unlanded = self.tidy_branches(id).unwrap_or_else(|error| {
                session.reporter.warn(&format!("cannot look at the branches of {id}: {error}"));
                attempt.changes.branch.iter().map(ToString::to_string).collect()
            });
        }
        self.show(assignment, attempt, &unlanded, stored.is_ok());
        self.raise_exit(exit_of(attempt, &assignment.kind));
        logged.and(stored)
    }

    /// Deletes the branches of a finished task whose work has landed. Returns the task's branches that remain.
    pub(super) fn tidy_branches(&mut self, id: &str) -> Result<Vec<String>> {
        let log = self.read_log()?;
        let (Some(repository), Some(history)) = (&self.session.repository, log.history(id)) else {
            return Ok(Vec::new());
        };
        let work = history.work();
        let mut remaining = Vec::new();
        for branch in &work.branches {
            if history.is_finished {
                repository.delete_if_landed(branch, work.landed.as_ref())?;
            }
            if repository.head_of(&branch.name)?.is_some() {
                remaining.push(branch.name.to_string());
            }
        }
        Ok(remaining)
    }

    fn record_of(&self, assignment: &Assignment, attempt: &Attempt) -> Record {
        let new = |event, message: &str| Record::new(event, Some(&assignment.id), message);
        let artifacts = Some(attempt.artifacts.clone());
        let record = match (&assignment.kind, &attempt.outcome) {
            (Kind::Round { number, .. }, outcome) => {
                let severity = match outcome {
                    Outcome::Stopped(_) | Outcome::Failed(_) => Severity::Error,
                    Outcome::Question(_) | Outcome::Unfinished { failure: Some(_), .. } => Severity::Warn,
                    _ => Severity::Info,
                };
                let message = format!("Round {number}: {}", texts_of(outcome).join("\n"));
                Record { severity, ..new(Event::LoopRound(*number), message.trim_end()) }
            }
            (_, Outcome::Done(report) | Outcome::Failed(report)) => {
                let details = ReportDetails {
                    status: Some(report.status),
                    error_details: report.error_details.clone().filter(|_| report.status == ReportStatus::Failed),
                    verified_by: report.verified_by.clone(),
                    failed_verification: report.failed_verification,
                    missing_artifacts: self.missing_artifacts(attempt),
                    queue_lines: report.queue_lines.as_ref().map(|lines| self.session.redactor().redact(lines)),
                };
                let record = Record {
                    expert: Some(assignment.mode().into()),
                    artifacts,
                    ..new(Event::Report(details), &report.message)
                };
                assignment.with_queue_line(record)
            }
            (_, Outcome::Unfinished { failure, .. }) => {
                Record { artifacts, ..new(Event::VerificationFailed, failure.as_deref().unwrap_or_default()) }
            }
            (_, Outcome::Question(question)) => {
                let artifacts = artifacts.filter(|paths| !paths.is_empty());
                Record { artifacts, ..new(Event::Question(question.clone()), &words::excerpt(&question.text, 200)) }
            }
            (_, Outcome::Stopped(stop)) => new(Event::AgentError, &stop.cause),
        };
        Record {
            turn: attempt.turn.clone(),
            tool_crashes: attempt.tool_crashes.clone(),
            changes: attempt.changes.clone(),
            ..record
        }
    }

    fn missing_artifacts(&self, attempt: &Attempt) -> Vec<String> {
        let is_missing =
            |path: &&String| matches!(attempt.outcome, Outcome::Done(_)) && !self.session.root.join(path).exists();
        attempt.artifacts.iter().filter(is_missing).cloned().collect()
    }

    fn show(&self, assignment: &Assignment, attempt: &Attempt, unlanded: &[String], is_stored: bool) {
        let (reporter, id, changes) = (&self.session.reporter, &assignment.id, &attempt.changes);
        let headline = match (&assignment.kind, &attempt.outcome) {
            (Kind::Round { number, .. }, _) => format!("Round {number}:"),
            (_, Outcome::Done(report) | Outcome::Failed(report)) => format!("{}: {id}", report.status.name()),
            (_, Outcome::Unfinished { .. }) => format!("Not verified: {id}"),
            (_, Outcome::Question(_)) => format!("Question: {id}"),
            (_, Outcome::Stopped(_)) => format!("Stopped: {id}"),
        };
        let mut texts = texts_of(&attempt.outcome);
        texts.push(listing("Artifacts", &attempt.artifacts));
        texts.push(listing("Listed as an artifact, but missing", &self.missing_artifacts(attempt)));
        if let Outcome::Done(Report { verified_by: Some(command), .. }) = &attempt.outcome {
            texts.push(format!("Verified by: {command}"));
        }
        texts.push(listing("Changed", &changes.files));
        texts.extend(
            changes.landed.iter().map(|landed| format!("Landed: {} on {}", landed.commit.short(), landed.onto)),
        );
        let left_out: Vec<String> =
            changes.left_out.iter().map(|file| format!("{} ({})", file.path, file.reason)).collect();
        texts.push(listing("Left out", &left_out));
        texts.push(listing("Not kept, since git ignores it", &changes.ignored));
        texts.push(listing("Work that has not landed is on the branch", unlanded));
        texts.push(listing("Files that are nowhere else are in the worktree", changes.worktree.as_slice()));
        reporter.section(&headline, &texts);

        if let (Kind::Plan, Outcome::Done(report), true) = (&assignment.kind, &attempt.outcome, is_stored) {
            self.show_plan(report);
        }
        for crash in &attempt.tool_crashes {
            reporter.warn(&format!(
                "one of roo's own tools crashed in {id}, so an edit may be missing or a file empty: {crash}\n\
                 The edit tools of Zoo Code 3.78's `roo` always do; use another version, or run the task in the editor."
            ));
        }
        self.warn_of_changes(id, changes);
        if let Some(next) = next_step(assignment, attempt) {
            reporter.note(&next);
        }
    }

    fn show_plan(&self, report: &Report) {
        let reporter = &self.session.reporter;
        if report.status == ReportStatus::Done {
            let steps = Plan::of(report).steps();
            reporter.section(&format!("Queued {}:", words::count(steps.len(), "task")), &steps);
            return reporter.note("`roo-ls run` starts the first task of the queue.");
        }
        if let Some((mode, goal)) = &report.advice {
            reporter.section("One task will do:", &[format!("Mode: {mode}"), format!("Goal: {goal}")]);
        }
        reporter.note("Nothing was queued; `roo-ls queue add` takes the advice.");
    }

    pub(super) fn warn_of_changes(&self, id: &str, changes: &Changes) {
        let reporter = &self.session.reporter;
        for file in changes.forbidden.iter().take(MAX_SHOWN) {
            reporter.warn(&format!("{id} made a forbidden change to {}: {}", safe::line(&file.path), file.reason));
        }
        if changes.forbidden.len() > MAX_SHOWN {
            reporter
                .warn(&format!("{id} did so to {}", words::count(changes.forbidden.len() - MAX_SHOWN, "more file")));
        }
        if !changes.tests.is_empty() {
            reporter.warn(&listing(&format!("{id} deleted a test file, or removed lines from one"), &changes.tests));
        }
        if !changes.forbidden.is_empty() && changes.undo.is_some() {
            reporter.note(&format!(
                "Nothing was undone. {} puts back the files that git does not ignore.",
                ids::command("undo", id)
            ));
        }
    }

    pub(super) fn show_question(&self, id: &str, question: &Question) {
        self.session
            .reporter
            .section(&format!("Question: {id}"), &[question.text.clone(), numbered(&question.suggestions)]);
    }

    /// What a person's answer to the task's question means. A number picks one of the agent's suggestions.
    pub(super) fn resolve_answer(&self, history: Option<&History>, typed: &str) -> String {
        let reporter = &self.session.reporter;
        let question = history.and_then(|history| history.work().question.as_ref());
        if let Some(picked) = question.and_then(|question| question.suggestion_picked_by(typed)) {
            reporter.note(&format!("Answering with suggestion {}: {picked}", typed.trim()));
            return picked.to_owned();
        }
        let answer = self.session.redactor().hide(typed);
        if answer != typed {
            reporter.warn("a key in the answer was hidden, also from the agent; name its environment variable instead");
        }
        answer
    }

    /// Logs an answer, and puts its task first.
    pub(super) fn store_answer(&mut self, id: &str, typed: &str) -> Result<()> {
        let log = self.read_log()?;
        let answer = self.resolve_answer(log.history(id), typed);
        self.queue.change(|file| Ok(file.answer(id, &answer))).map(drop)
    }
}

/// The exit status that one attempt calls for, wherever it falls in a run.
fn exit_of(attempt: &Attempt, kind: &Kind) -> Exit {
    let changes = &attempt.changes;
    let has_leftovers = !changes.forbidden.is_empty() || !changes.left_out.is_empty() || changes.worktree.is_some();
    let of_outcome = match (&attempt.outcome, kind) {
        (Outcome::Stopped(stop), _) => stop.exit,
        (Outcome::Failed(_), _) | (Outcome::Unfinished { .. }, Kind::Task | Kind::Plan) => Exit::Failed,
        // A question counts only if it is still open when the command ends.
        _ => Exit::Success,
    };
    of_outcome.max(if has_leftovers { Exit::NeedsPerson } else { Exit::Success })
}

/// What an outcome says, in paragraphs.
pub fn texts_of(outcome: &Outcome) -> Vec<String> {
    match outcome {
        Outcome::Done(report) => vec![report.message.clone()],
        Outcome::Failed(report) => vec![report.message.clone(), report.error_details.clone().unwrap_or_default()],
        Outcome::Unfinished { answer, failure } => vec![answer.clone(), failure.clone().unwrap_or_default()],
        Outcome::Question(question) => vec![question.text.clone(), numbered(&question.suggestions)],
        Outcome::Stopped(stop) => vec![stop.cause.clone()],
    }
}

fn next_step(assignment: &Assignment, attempt: &Attempt) -> Option<String> {
    let id = &assignment.id;
    let command = if assignment.is_in_editor { "queue dispatch" } else { "run" };
    Some(match (&assignment.kind, &attempt.outcome) {
        (Kind::Task, Outcome::Failed(_)) => {
            format!("It left the queue; {} puts it back.", ids::command("queue retry", id))
        }
        (Kind::Task, Outcome::Stopped(stop)) => {
            let then = match &attempt.changes.pending {
                Some(PendingWork { report: Some(_), only_with_jobs: false, .. }) => {
                    ", which lands the branch without an agent; to have the task done afresh, delete that branch"
                }
                _ => "",
            };
            format!("{} The task stays in the queue for the next `roo-ls {command}`{then}.", stop.advice)
        }
        (Kind::Task | Kind::Plan, Outcome::Unfinished { .. }) => {
            format!("Attempts are left; {} passes this on to the next agent.", ids::command("queue dispatch", id))
        }
        (Kind::Plan, Outcome::Failed(report)) if report.failed_verification => {
            "Nothing was queued. Plan again, or fix the Planner's lines, which are in the log.".into()
        }
        (Kind::Plan, Outcome::Failed(_)) => "Nothing was queued.".into(),
        (Kind::Plan, Outcome::Stopped(stop)) => format!("{} Nothing was queued.", stop.advice),
        _ => return None,
    })
}
