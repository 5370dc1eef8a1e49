//! The account at the end of a run, for someone who has not watched it.

use std::time::Instant;

use rustc_hash::FxHashMap;

use crate::tasks::log::{Usage, duration};
use crate::tasks::{State, TaskBoard, order};
use crate::text::{safe, words};

/// How many tasks that only wait are listed. `queue list` has them all.
const MOST_WAITING: usize = 50;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fate {
    Proven,
    /// On the agent's word.
    Done,
    Failed,
    /// It stays queued.
    Stopped,
    Asked,
    Held,
}

struct Entry {
    id: String,
    fate: Fate,
    /// The goal of a task that is done; of any other, why it is not.
    about: String,
    spent: Usage,
    /// Those with its work that has not landed.
    branches: Vec<String>,
}

pub struct Summary {
    began: Instant,
    entries: Vec<Entry>,
    positions: FxHashMap<String, usize>,
    spent: Usage,
}

impl Fate {
    fn name(self) -> &'static str {
        match self {
            Self::Proven => "proven",
            Self::Done => "done",
            Self::Failed => "failed",
            Self::Stopped => "stopped",
            Self::Asked | Self::Held => "waiting",
        }
    }
}

impl Summary {
    pub fn new() -> Self {
        Self { began: Instant::now(), entries: Vec::new(), positions: FxHashMap::default(), spent: Usage::default() }
    }

    /// A task that comes again, as after an answer, keeps its place and its costs.
    pub fn add(&mut self, id: &str, fate: Fate, about: &str, spent: Usage) {
        self.spent += spent;
        let mut entry = Entry { id: id.to_owned(), fate, about: about.to_owned(), spent, branches: Vec::new() };
        match self.positions.get(id) {
            Some(&at) => {
                entry.spent += self.entries[at].spent;
                self.entries[at] = entry;
            }
            None => {
                self.positions.insert(id.to_owned(), self.entries.len());
                self.entries.push(entry);
            }
        }
    }

    pub fn add_branches(&mut self, id: &str, branches: Vec<String>) {
        if let Some(&at) = self.positions.get(id) {
            self.entries[at].branches = branches;
        }
    }

    /// Whether a task waits for another.
    pub fn has_held(&self) -> bool {
        self.entries.iter().any(|entry| entry.fate == Fate::Held)
    }

    pub fn has_turns(&self) -> bool {
        self.spent.turns > 0
    }

    /// Adds the queued tasks that cannot start. One that merely stands behind a task that can is not among them.
    pub fn add_waiting(&mut self, overview: TaskBoard) {
        let tasks: Vec<_> = overview.with_blockers().collect();
        let is_ready = |(task, holds): &(crate::tasks::TaskStatus, Vec<_>)| {
            holds.is_empty()
                && task.state == State::Queued
                && task.id.is_some_and(|id| !self.positions.contains_key(id))
        };
        let can_go_on = tasks.iter().any(is_ready);
        for (task, holds) in tasks {
            let Some(id) = task.id.filter(|id| !self.positions.contains_key(*id)) else { continue };
            let (fate, about) = match task.state {
                State::Waiting => (Fate::Asked, task.question().unwrap_or("its question is not in the log").to_owned()),
                State::Unassigned => (Fate::Held, "for an expert to be chosen".to_owned()),
                _ if holds.is_empty() || (can_go_on && holds.iter().all(|hold| hold.state == State::Queued)) => {
                    continue;
                }
                _ => (Fate::Held, format!("for {}", order::describe_blockers(&holds))),
            };
            self.add(id, fate, &about, Usage::default());
        }
    }

    /// `None` if there is nothing to tell. A lone task that has just been shown is not listed again.
    pub fn render(&mut self, is_drained: bool) -> Option<String> {
        self.entries.sort_by_key(|entry| entry.fate);
        let is_listed = self.entries.len() > 1 || (is_drained && self.has_held());
        if !self.has_turns() && !is_listed {
            return None;
        }
        let groups = self.entries.chunk_by(|a, b| a.fate.name() == b.fate.name());
        let counts: Vec<String> = groups
            .map(|group| match group[0].fate {
                Fate::Proven => format!("{} done and proven", group.len()),
                Fate::Done => format!("{} done without a proof", group.len()),
                fate => format!("{} {}", group.len(), fate.name()),
            })
            .collect();
        let mut text = format!("Summary: {}", counts.join(", "));
        if self.has_turns() {
            let (turns, time) = (words::count(self.spent.turns, "turn"), duration(self.began.elapsed().as_secs_f64()));
            text += &format!("; {turns} in {time}, {}", self.spent.describe_cost());
        }
        let shown = self.entries.iter().filter(|entry| entry.fate != Fate::Held).count() + MOST_WAITING;
        for entry in self.entries.iter().filter(|_| is_listed).take(shown) {
            let spent = if entry.spent.turns > 0 { format!(" ({})", entry.spent.describe()) } else { String::new() };
            let asks = if entry.fate == Fate::Asked { "for an answer: " } else { "" };
            let about = words::excerpt(&entry.about, if entry.fate <= Fate::Done { 80 } else { 400 });
            text += &format!("\n  {:<7}  {}  {asks}{about}{spent}", entry.fate.name(), safe::line(&entry.id));
            if !entry.branches.is_empty() {
                text += &format!("\n           not landed: {}", entry.branches.join(", "));
            }
        }
        if self.entries.len() > shown {
            text +=
                &format!("\n  and {} more; `roo-ls queue list` shows what each waits for", self.entries.len() - shown);
        }
        Some(text)
    }
}
