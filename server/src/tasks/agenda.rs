//! Which task a run starts next. The scheduler does what this says, and tells it how each task ended.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Queue, State, Task, TaskBoard, TaskStatus};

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
    /// The task's state tells what has to be done about it.
    Take(TaskStatus<'a>),
    /// Nothing more can start before a running task has ended.
    Busy,
    /// The run has gone as far as it was asked to, or was halted.
    Finished,
    /// The run would go on, but no task is ready.
    NoneReady,
}

/// Why a run does not start a task again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SetAside {
    /// It failed, or its agent ended without a report. This halts the run, unless that keeps going.
    Failed,
    /// It needs an answer or an expert. This halts the run likewise, until it has one.
    NeedsInput,
    /// A person stopped it, or it comes after a checkpoint. The run goes on with the other tasks.
    Skipped,
}

#[derive(Debug)]
pub struct Agenda {
    extent: Extent,
    /// How many tasks may run at once.
    slots: usize,
    keeps_going: bool,
    /// The tasks that come first, whatever they wait for.
    chosen: Vec<String>,
    running: FxHashSet<String>,
    set_aside: FxHashMap<String, SetAside>,
    last: Option<Task>,
    is_halted: bool,
}

impl Agenda {
    pub fn new(extent: Extent, slots: usize, keeps_going: bool) -> Self {
        Self {
            extent,
            slots,
            keeps_going,
            chosen: Vec::new(),
            running: FxHashSet::default(),
            set_aside: FxHashMap::default(),
            last: None,
            is_halted: false,
        }
    }

    pub fn next<'a>(&mut self, board: TaskBoard<'a>) -> Next<'a> {
        // An answer or an expert may come from the terminal, an editor or another command.
        for id in self.needing_input() {
            if matches!(board.status_of(&id).state, State::Queued | State::Stopped) {
                self.choose(&id);
            }
        }
        let unless_busy = |next| if self.running.is_empty() { next } else { Next::Busy };
        if !self.has_room() {
            return unless_busy(Next::Finished);
        }
        if let Some(task) = self.chosen.iter().find_map(|id| board.queue.task(id)) {
            return Next::Take(board.status_of_queued(task));
        }
        let is_free = |id: &str| !self.running.contains(id) && !self.set_aside.contains_key(id);
        let is_due = |index: usize, state: State| state.has_ended() || (index == 0 && state == State::Waiting);
        let mut tasks = board.with_blockers().enumerate().filter(|(_, (task, _))| task.id.is_none_or(is_free));
        match tasks.find(|(index, (task, blockers))| blockers.is_empty() || is_due(*index, task.state)) {
            Some((_, (task, _))) if task.queued.is_some_and(|task| self.includes(task)) => Next::Take(task),
            Some(_) => unless_busy(Next::Finished),
            None if board.queue.tasks.is_empty() => unless_busy(Next::NoneReady),
            None if board.queue.tasks.iter().any(|task| self.includes(task)) => unless_busy(Next::NoneReady),
            None => unless_busy(Next::Finished),
        }
    }

    /// Whether `task` is within the run's extent.
    fn includes(&self, task: &Task) -> bool {
        match (&self.last, self.extent) {
            (None, _) | (_, Extent::All) => true,
            (Some(last), Extent::Plan) => last.leads_to(task),
            (Some(_), Extent::Once) => false,
        }
    }

    /// Puts a task before all others.
    pub fn choose(&mut self, id: &str) {
        self.set_aside.remove(id);
        self.chosen.push(id.to_owned());
    }

    /// Counts a task of `queue` towards the run's extent.
    pub fn take(&mut self, task: &Task, queue: &Queue) {
        self.chosen.retain(|id| Some(id.as_str()) != task.id());
        self.last = Some(task.clone());
        if task.is_checkpoint() {
            let later = queue.tasks.iter().skip_while(|other| other.id() != task.id()).skip(1);
            for id in later.filter(|other| other.plan() == task.plan()).filter_map(Task::id) {
                self.set_aside.entry(id.to_owned()).or_insert(SetAside::Skipped);
            }
        }
    }

    pub fn start(&mut self, id: &str) {
        self.running.insert(id.to_owned());
    }

    pub fn end(&mut self, id: &str) {
        self.running.remove(id);
    }

    pub fn set_aside(&mut self, id: &str, reason: SetAside) {
        self.set_aside.insert(id.to_owned(), reason);
        // A run that was to do this one task must not take another in its place.
        if self.extent == Extent::Once && self.chosen.iter().any(|chosen| chosen == id) {
            self.keeps_going = false;
        }
        self.chosen.retain(|chosen| chosen != id);
    }

    pub fn needing_input(&self) -> Vec<String> {
        let needing = self.set_aside.iter().filter(|(_, reason)| **reason == SetAside::NeedsInput);
        needing.map(|(id, _)| id.clone()).collect()
    }

    /// No further task starts. Those that are running go on.
    pub fn halt(&mut self) {
        self.is_halted = true;
    }

    pub fn is_halted(&self) -> bool {
        self.is_halted
    }

    /// Whether a task could start, if one is ready.
    pub fn has_room(&self) -> bool {
        let is_held_up = !self.keeps_going && self.set_aside.values().any(|reason| *reason != SetAside::Skipped);
        !self.is_halted && !is_held_up && self.running.len() < self.slots
    }

    pub fn is_busy(&self) -> bool {
        !self.running.is_empty()
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use serde_json::json;

    use super::*;
    use crate::snapshot::Content;
    use crate::tasks::log::{Event, Record, ReportDetails, ReportStatus, Start};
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

    fn report(status: ReportStatus) -> Event {
        Event::Report(ReportDetails { status: Some(status), ..ReportDetails::default() })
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

        fn log(&mut self, event: Event, id: &str) {
            let source = self.file.source(self.file.queue.task(id).unwrap());
            let record = Record::new(event, Some(id), "").with_queue_line(source);
            self.log += &(record.to_line(jiff::Timestamp::UNIX_EPOCH, &str::to_owned) + "\n");
        }

        fn take_out(&mut self, id: &str) {
            self.file = self.file.after(&self.file.finish(id)).unwrap();
        }

        /// One run, which may be killed between the log and the queue.
        fn run(&mut self, slots: usize, keeps_going: bool, is_troubled: bool) {
            let (mut agenda, mut running) = (Agenda::new(Extent::All, slots, keeps_going), Vec::new());
            loop {
                let (queue, log) = (self.file.queue.clone(), LogSummary::read(self.log.as_bytes()).unwrap());
                match agenda.next(TaskBoard { queue: &queue, log: &log }) {
                    Next::Take(task) if task.state.has_ended() => self.take_out(task.id.unwrap()),
                    Next::Take(task) => {
                        let id = task.id.unwrap().to_owned();
                        let needs = &self.needs[id.parse::<usize>().unwrap()];
                        assert!(needs.iter().all(|need| self.landed.contains(need)), "{id} started early");
                        self.log(Event::Started(Start::default()), &id);
                        agenda.take(task.queued.unwrap(), &queue);
                        agenda.start(&id);
                        running.push(id);
                        assert!(running.len() <= slots);
                    }
                    Next::Busy => {
                        let id = running.swap_remove(self.random.usize(..running.len()));
                        let outcome = if is_troubled { self.random.u8(..8) } else { 7 };
                        agenda.end(&id);
                        match outcome {
                            0 => self.log(Event::AgentError, &id),
                            1 => self.log(report(ReportStatus::Failed), &id),
                            _ => self.log(report(ReportStatus::Done), &id),
                        }
                        assert!(outcome < 2 || self.landed.insert(id.clone()), "{id} landed twice");
                        if is_troubled && self.random.u8(..6) == 0 {
                            return;
                        }
                        if outcome > 0 {
                            self.take_out(&id);
                        }
                        if outcome < 2 {
                            agenda.set_aside(&id, SetAside::Failed);
                        }
                    }
                    Next::Finished | Next::NoneReady => return assert!(running.is_empty()),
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
