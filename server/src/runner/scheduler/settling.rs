//! Brings the end of a job into the log, the queue and the summary, in that order.

use super::state::{Decision, Order, Scheduler};
use super::summary::Fate;
use crate::io::Result;
use crate::runner::job::{Finish, Verdict};
use crate::runner::outcome::Outcome;
use crate::runner::telling::{question_record, stop_record};
use crate::tasks::log::{Parked, Status};
use crate::tasks::{TaskBoard, WAITING, ids};
use crate::text::words;

impl Scheduler<'_, '_> {
    pub fn settle(&mut self, order: &Order, finish: Finish) -> Result<()> {
        let (Finish { verdict, mut effects, turn, spent }, id, mode) = (finish, &*order.assignment.id, &*order.mode);
        self.runner.excuse_new_briefings(&mut effects, &order.queue);
        self.is_damaged |= !effects.forbidden.is_empty();
        self.stops_in_a_row = if matches!(&verdict, Verdict::Stopped(stop) if stop.outcome == Outcome::Failed) {
            self.stops_in_a_row + 1
        } else {
            0
        };
        let proof = order
            .assignment
            .proof
            .as_deref()
            .filter(|_| matches!(&verdict, Verdict::Reported(report) if report.status == Status::Done));
        let record = match &verdict {
            Verdict::Reported(report) => self.runner.report_record(id, mode, report).task(&order.source),
            Verdict::Asked(question, suggestions) => question_record(id, question, suggestions),
            Verdict::Stopped(stop) => stop_record(id, stop),
        };
        let record = proof.iter().fold(record, |record, command| record.text("proof", command));
        let logged = self.runner.log(effects.added_to(record.ending(turn), &self.runner.session.root));
        if let Some(trunk) = order.trunk.as_ref().filter(|_| logged.is_ok()) {
            effects.obsolete.iter().for_each(|branch| trunk.repository.let_go(branch));
        }
        // With either the log or the queue up to date, the work is not repeated; the dispatch kept the line.
        let stored = match &verdict {
            Verdict::Reported(_) => self.runner.queue.change(|current| Ok(current.finish(id))).map(drop),
            Verdict::Asked(..) if logged.is_ok() => {
                self.runner.queue.change(|current| Ok(current.put_first(id, WAITING))).map(drop)
            }
            _ => Ok(()),
        };
        match verdict {
            Verdict::Reported(report) => {
                self.runner.tell_report(id, &report);
                self.runner.tell_more(&proof.map(|command| format!("Proven by: {command}")).unwrap_or_default());
                self.runner.tell_effects(mode, &effects);
                if report.status == Status::Done {
                    self.summary.add(
                        id,
                        if proof.is_some() { Fate::Proven } else { Fate::Done },
                        &order.assignment.goal,
                        spent,
                    );
                } else {
                    self.runner.note(&format!("It left the queue; {} puts it back.", ids::command("queue retry", id)));
                    self.summary.add(id, Fate::Failed, report.error_details.as_ref().unwrap_or(&report.message), spent);
                    self.set_aside(id, Outcome::Failed);
                }
            }
            Verdict::Asked(question, suggestions) => {
                self.summary.add(id, Fate::Asked, &question, spent);
                self.raise(id, Decision::Question(question, suggestions));
                self.runner.tell_effects(mode, &effects);
            }
            Verdict::Stopped(stop) => {
                self.runner.tell(&format!("Stopped: {id}"), &[&stop.cause]);
                self.runner.tell_effects(mode, &effects);
                let next = match &effects.parked {
                    Some(Parked { report: Some(_), .. }) => {
                        ", which lands the branch without an agent; to have the task done afresh, delete that branch"
                    }
                    _ => "",
                };
                self.runner
                    .note(&format!("{} The task stays in the queue for the next `roo-ls run`{next}.", stop.advice));
                self.summary.add(id, Fate::Stopped, &stop.cause, spent);
                self.set_aside(id, stop.outcome);
                if stop.is_final {
                    self.halt(stop.outcome);
                } else if self.agenda.has_room()
                    && self.stops_in_a_row >= self.runner.session.settings.agent.max_consecutive_failures
                {
                    self.runner.note(&format!(
                        "The run ends after {} in a row without a report.",
                        words::count(self.stops_in_a_row, "task")
                    ));
                    self.halt(stop.outcome);
                }
            }
        }
        self.summary.add_branches(id, effects.branches);
        logged.and(stored)
    }

    /// Tells what was done and what is left. `is_drained` says that the run would have gone on, had a task been ready.
    pub fn conclude(mut self, is_drained: bool) -> Outcome {
        let left = self.runner.queue.read().ok().zip(self.runner.read_log().ok());
        let overview = left.as_ref().map(|(file, log)| TaskBoard { queue: &file.queue, log });
        let count = overview.map(|overview| overview.queue.tasks.len());
        if let Some(overview) = overview.filter(|_| is_drained || self.summary.has_turns()) {
            self.summary.add_waiting(overview);
        }
        if let Some(text) = self.summary.render(is_drained) {
            self.runner.result(&text);
        }
        match count {
            Some(0) if is_drained => self.runner.note("The queue is empty."),
            Some(_) if is_drained && !self.summary.has_held() => self.outcome = self.outcome.max(Outcome::Undecided),
            Some(_) if is_drained => {
                self.runner.note(
                    "No task is ready. `roo-ls queue retry ID` puts a failed one back, `roo-ls queue remove ID` lets a \
                     failed step go, and `roo-ls run ID` runs a task regardless.",
                );
                self.outcome = self.outcome.max(Outcome::Undecided);
            }
            Some(count @ 1..) if self.outcome == Outcome::Done && !self.runner.session.options.dry_run => {
                self.runner
                    .note(&format!("{} still queued; `roo-ls run` starts the next.", words::count(count, "task")));
            }
            _ => {}
        }
        self.outcome
    }
}
