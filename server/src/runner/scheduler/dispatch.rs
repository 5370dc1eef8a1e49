//! The scheduler's loop: starts what the agenda allows, and listens to the jobs.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use super::state::{Order, Scheduler};
use crate::git::Ledger;
use crate::io::{Error, Result};
use crate::runner::job::{self, Event, Finish, InPlace, Isolated, Job, Site};
use crate::runner::outcome::Outcome;
use crate::runner::session::Session;
use crate::runner::telling::SHOWN;
use crate::tasks::{Next, QUEUE, TaskBoard, ids};
use crate::text::words;

/// How often a run with a free slot looks for tasks that were queued meanwhile.
const LOOK_AGAIN: Duration = Duration::from_secs(1);

enum Step {
    Start(Box<Order>),
    Again,
    Wait,
    /// With whether no task is ready.
    End(bool),
}

enum Message {
    /// For a record, the job waits to hear whether it was logged.
    Event(Arc<Order>, Event, Option<Sender<Result<()>>>),
    /// `None` if the job has panicked.
    End(Arc<Order>, Option<Box<Finish>>),
}

impl Scheduler<'_, '_> {
    pub fn drive(mut self) -> Outcome {
        let (session, ledger) = (self.runner.session, OnceLock::new());
        let (sender, receiver) = channel();
        let is_drained = std::thread::scope(|scope| {
            loop {
                let step = self.step().unwrap_or_else(|error| {
                    self.fail(&error);
                    Step::Again
                });
                match step {
                    Step::Start(order) => {
                        let ledger =
                            order.trunk.is_none().then(|| ledger.get_or_init(|| self.runner.open_ledger()).as_ref());
                        let (ledger, sender) = (ledger.flatten(), sender.clone());
                        scope.spawn(move || carry_out(session, order.into(), ledger, &sender));
                    }
                    Step::Again => {}
                    Step::Wait => self.listen(&receiver),
                    Step::End(_) if self.decide() => {}
                    Step::End(is_drained) => return is_drained,
                }
            }
        });
        self.conclude(is_drained)
    }

    fn step(&mut self) -> Result<Step> {
        if !self.agenda.has_room() {
            return Ok(if self.agenda.at_work() > 0 { Step::Wait } else { Step::End(false) });
        }
        let (current, log) = (self.runner.queue.read()?, self.runner.read_log()?);
        current.require_whole().and(current.require_merged())?;
        let overview = TaskBoard { queue: &current.queue, log: &log };
        self.warn_of_strays(overview);
        let standing = match self.agenda.next(overview) {
            Next::Take(standing) => standing,
            Next::Busy => return Ok(Step::Wait),
            Next::Enough => return Ok(Step::End(false)),
            Next::Drained => return Ok(Step::End(true)),
        };
        if let Some(stop) = self.runner.session.objection() {
            self.runner.note(&format!("{} {}", stop.cause, stop.advice));
            self.halt(stop.outcome);
        } else if self.is_damaged {
            self.runner.note("No further task starts, since it would build on that change. Look at it, and run again.");
            self.halt(Outcome::Undecided);
        } else if let Some(order) = self.admit(&current, overview, standing)? {
            self.agenda.start(&order.assignment.id);
            return Ok(Step::Start(order.into()));
        }
        Ok(Step::Again)
    }

    /// Names what was meant to run and will not.
    fn warn_of_strays(&mut self, overview: TaskBoard) {
        for (line, cause) in overview.queue.unreadable().take(SHOWN) {
            self.runner.warn_once(format!("{QUEUE}:{line}: {cause}, and is passed over"));
        }
        for id in overview.lost().into_iter().filter_map(|task| task.id).take(SHOWN) {
            self.runner.warn_once(format!(
                "task `{id}` got lost from the queue; {} restores it",
                ids::command("queue retry", id)
            ));
        }
    }

    /// Handles events until a job ends, or it is time to look at the queue.
    fn listen(&mut self, receiver: &Receiver<Message>) {
        let until = std::time::Instant::now() + LOOK_AGAIN;
        while let Ok(message) = receiver.recv_timeout(until.saturating_duration_since(std::time::Instant::now())) {
            match message {
                Message::Event(order, event, reply) => {
                    let taken = self.runner.take(&order.assignment.id, event);
                    let _ = reply.map(|reply| reply.send(taken));
                }
                Message::End(order, finish) => {
                    let id = &order.assignment.id;
                    self.agenda.end(id);
                    self.runner.end_job(id);
                    let finish = finish.ok_or_else(|| {
                        Error::Refused(format!("the job for `{id}` crashed; the task stays in the queue"))
                    });
                    if let Err(error) = finish.and_then(|finish| self.settle(&order, *finish)) {
                        self.fail(&error);
                    }
                    return;
                }
            }
        }
    }
}

/// The whole life of a job's thread.
fn carry_out(session: &Session, order: Arc<Order>, ledger: Option<&Ledger>, sender: &Sender<Message>) {
    let mut report = |event: Event| {
        let (reply, replied) = matches!(event, Event::Record(_)).then(channel).unzip();
        let _ = sender.send(Message::Event(order.clone(), event, reply));
        replied.and_then(|replied| replied.recv().ok()).unwrap_or(Ok(()))
    };
    let Order { assignment, mode, configuration, trunk, parked, .. } = &*order;
    let title = format!("{} ({mode}) {}", assignment.id, words::excerpt(&session.redactor.hide(&assignment.goal), 170));
    let job = Job::new(session, &assignment.id, mode, title, &mut report);
    let site: &mut dyn Site = match trunk {
        Some(trunk) => &mut Isolated::new(trunk, configuration, assignment, parked.as_ref()),
        None => &mut InPlace::new(configuration, ledger),
    };
    let work = || job::work(job, site, assignment.clone());
    let finish = catch_unwind(AssertUnwindSafe(work)).ok().map(Box::new);
    let _ = sender.send(Message::End(order, finish));
}
