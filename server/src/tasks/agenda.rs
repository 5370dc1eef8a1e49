//! Which task a run takes up next. The scheduler does what this says, and tells it how each task ended.

use rustc_hash::FxHashSet;

use super::{State, Task, TaskBoard, TaskStatus};

/// How far a run goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    Once,
    /// As long as the tasks are steps of one plan that proceeds by itself.
    Plan,
    All,
}

#[derive(Debug)]
pub enum Next<'a> {
    /// Its state tells what has to be done about it.
    Take(TaskStatus<'a>),
    /// Nothing more can start before a task that is at work has ended.
    Busy,
    /// The run has gone as far as it was asked to, or was halted.
    Enough,
    /// No task is ready, if any is left.
    Drained,
}

#[derive(Debug)]
pub struct Agenda {
    extent: Extent,
    /// How many tasks may be at work at once.
    slots: usize,
    keeps_going: bool,
    /// The task that comes first, whatever it waits for.
    chosen: Option<String>,
    at_work: FxHashSet<String>,
    /// Tasks that stay queued, and that this run does not take up again.
    set_aside: FxHashSet<String>,
    last: Option<Task>,
    is_halted: bool,
}

impl Agenda {
    pub fn new(extent: Extent, slots: usize, keeps_going: bool) -> Self {
        let (chosen, at_work, set_aside, last, is_halted) = Default::default();
        Self { extent, slots, keeps_going, chosen, at_work, set_aside, last, is_halted }
    }

    pub fn next<'a>(&self, overview: TaskBoard<'a>) -> Next<'a> {
        let unless_busy = |next| if self.at_work.is_empty() { next } else { Next::Busy };
        if !self.has_room() {
            return unless_busy(Next::Enough);
        }
        if let Some(task) = self.chosen.as_deref().and_then(|id| overview.queue.task(id)) {
            return Next::Take(overview.status_of_queued(task));
        }
        let is_free = |id: &str| !self.at_work.contains(id) && !self.set_aside.contains(id);
        let is_due = |index: usize, state: State| state.has_ended() || (index == 0 && state == State::Waiting);
        let mut tasks = overview.with_blockers().enumerate().filter(|(_, (task, _))| task.id.is_none_or(is_free));
        match tasks.find(|(index, (task, holds))| holds.is_empty() || is_due(*index, task.state)) {
            Some((_, (task, _))) if task.queued.is_some_and(|task| self.reaches(task)) => Next::Take(task),
            Some(_) => unless_busy(Next::Enough),
            None if overview.queue.tasks.is_empty() => unless_busy(Next::Drained),
            None if overview.queue.tasks.iter().any(|task| self.reaches(task)) => unless_busy(Next::Drained),
            None => unless_busy(Next::Enough),
        }
    }

    fn reaches(&self, task: &Task) -> bool {
        match (&self.last, self.extent) {
            (None, _) | (_, Extent::All) => true,
            (Some(last), Extent::Plan) => last.leads_to(task),
            (Some(_), Extent::Once) => false,
        }
    }

    /// Puts a task before all others, also in a run that was halted for it.
    pub fn choose(&mut self, id: &str) {
        self.set_aside.remove(id);
        (self.chosen, self.is_halted) = (Some(id.to_owned()), false);
    }

    /// Counts a task towards the run's extent.
    pub fn take(&mut self, task: &Task) {
        (self.chosen, self.last) = (None, Some(task.clone()));
    }

    pub fn start(&mut self, id: &str) {
        self.at_work.insert(id.to_owned());
    }

    pub fn end(&mut self, id: &str) {
        self.at_work.remove(id);
    }

    /// A task has failed, or needs a person. That halts the run, unless it keeps going.
    pub fn set_aside(&mut self, id: &str) {
        self.set_aside.insert(id.to_owned());
        let was_all = self.chosen.take_if(|chosen| chosen == id).is_some() && self.extent == Extent::Once;
        self.is_halted |= was_all || !self.keeps_going;
    }

    /// No further task starts. Those at work go on.
    pub fn halt(&mut self) {
        self.is_halted = true;
    }

    /// Whether a task could start, if one is ready.
    pub fn has_room(&self) -> bool {
        !self.is_halted && self.at_work.len() < self.slots
    }

    pub fn at_work(&self) -> usize {
        self.at_work.len()
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use serde_json::json;

    use super::*;
    use crate::snapshot::Content;
    use crate::tasks::log::{Record, kind};
    use crate::tasks::{LogSummary, QueueFile};

    /// A random queue, worked through with random failures, questions and kills.
    struct World {
        random: fastrand::Rng,
        file: QueueFile,
        log: String,
        /// For each task, those that have to land first.
        needs: Vec<Vec<String>>,
        landed: BTreeSet<String>,
    }

    impl World {
        fn new(seed: u64) -> Self {
            let mut random = fastrand::Rng::with_seed(seed);
            let count = random.usize(1..10);
            let mut order: Vec<usize> = (0..count).collect();
            random.shuffle(&mut order);
            let (mut needs, mut text, mut steps) = (vec![Vec::new(); count], String::new(), Vec::new());
            for number in order {
                let mut task = json!({ "taskId": number.to_string() });
                if random.u8(..3) == 0 {
                    (task["plan_id"], needs[number]) = ("P".into(), steps.clone());
                    steps.push(number.to_string());
                } else {
                    needs[number] = (0..number).filter(|_| random.u8(..3) == 0).map(|n| n.to_string()).collect();
                    task["depends_on"] = json!(needs[number]);
                }
                text += &format!("{task}\n");
            }
            Self {
                random,
                file: QueueFile::new(Content::new(text)),
                log: String::new(),
                needs,
                landed: BTreeSet::new(),
            }
        }

        fn note(&mut self, kind: &'static str, id: &str, status: Option<&str>) {
            let source = self.file.source(self.file.queue.task(id).unwrap());
            let record = Record::new(kind, Some(id), "").detail("status", status).task(source);
            self.log += &(record.to_line(jiff::Timestamp::UNIX_EPOCH) + "\n");
        }

        fn take_out(&mut self, id: &str) {
            self.file = self.file.after(&self.file.finish(id)).unwrap();
        }

        /// One run, which may be killed between the log and the queue.
        fn run(&mut self, slots: usize, keeps_going: bool, is_troubled: bool) {
            let (mut agenda, mut at_work) = (Agenda::new(Extent::All, slots, keeps_going), Vec::new());
            loop {
                let (queue, log) = (self.file.queue.clone(), LogSummary::read(self.log.as_bytes()).unwrap());
                match agenda.next(TaskBoard { queue: &queue, log: &log }) {
                    Next::Take(task) if task.state.has_ended() => self.take_out(task.id.unwrap()),
                    Next::Take(task) => {
                        let id = task.id.unwrap().to_owned();
                        let needs = &self.needs[id.parse::<usize>().unwrap()];
                        assert!(needs.iter().all(|need| self.landed.contains(need)), "{id} started early");
                        self.note(kind::DISPATCH, &id, None);
                        agenda.take(task.queued.unwrap());
                        agenda.start(&id);
                        at_work.push(id);
                        assert!(at_work.len() <= slots);
                    }
                    Next::Busy => {
                        let id = at_work.swap_remove(self.random.usize(..at_work.len()));
                        let fate = if is_troubled { self.random.u8(..8) } else { 7 };
                        agenda.end(&id);
                        match fate {
                            0 => self.note(kind::AGENT_ERROR, &id, None),
                            1 => self.note(kind::REPORT, &id, Some("Failed")),
                            _ => self.note(kind::REPORT, &id, Some("Done")),
                        }
                        assert!(fate < 2 || self.landed.insert(id.clone()), "{id} landed twice");
                        if is_troubled && self.random.u8(..6) == 0 {
                            return;
                        }
                        (fate > 0).then(|| self.take_out(&id));
                        (fate < 2).then(|| agenda.set_aside(&id));
                    }
                    Next::Enough | Next::Drained => return assert!(at_work.is_empty()),
                }
            }
        }
    }

    #[test]
    fn no_task_starts_early_or_lands_twice_and_none_that_is_ready_is_left() {
        let mut whole_queues = 0;
        for seed in 0..300 {
            let mut world = World::new(seed);
            for _ in 0..3 {
                let (slots, keeps_going) = (world.random.usize(1..5), world.random.bool());
                world.run(slots, keeps_going, true);
            }
            world.run(3, true, false);
            for id in world.file.queue.ids() {
                let needs = &world.needs[id.parse::<usize>().unwrap()];
                assert!(!needs.iter().all(|need| world.landed.contains(need)), "seed {seed}: {id} was left");
            }
            whole_queues += usize::from(world.landed.len() == world.needs.len());
        }
        assert!(whole_queues > 50, "only {whole_queues} queues were finished");
    }
}
