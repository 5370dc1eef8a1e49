//! The changes that a queue can undergo, as pure functions of its bytes and of the log.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::edit::{self, Splice};
use super::log::{Event, Record};
use super::{CONFLICT, Key, LogSummary, QUEUE, Queue, State, Task, TaskBoard, ids, order};
use crate::snapshot::Content;
use crate::syntax::jsonl::Cause;
use crate::text::{Edit, Span, words};

/// A queue as it is written.
pub struct QueueFile {
    pub content: Arc<Content>,
    pub queue: Arc<Queue>,
}

#[derive(Debug, Default)]
pub struct Transition {
    /// The task that it is about, with its whole id.
    pub task_id: String,
    pub splices: Vec<Splice>,
    /// What to log.
    pub records: Vec<Record>,
    /// Lines that leave the queue without being tasks, and have to be kept elsewhere.
    pub rejected: Vec<u8>,
    /// How many tasks the queue gains.
    growth: isize,
}

impl Transition {
    fn of(id: &str, splices: impl IntoIterator<Item = impl Into<Splice>>, growth: isize) -> Self {
        Self {
            task_id: id.to_owned(),
            splices: splices.into_iter().map(Into::into).collect(),
            growth,
            ..Self::default()
        }
    }

    pub fn with_record(mut self, record: Record) -> Self {
        self.records.push(record);
        self
    }
}

impl QueueFile {
    pub fn new(content: Arc<Content>) -> Self {
        Self { queue: Queue::of(&content), content }
    }

    /// Fails if only the start of the queue could be read.
    pub fn require_whole(&self) -> Result<(), String> {
        match self.queue.flawed.last().and_then(|row| Some((row.line, &row.unreadable.as_ref()?.cause))) {
            Some((line, cause @ Cause::TooMany)) => Err(format!("{QUEUE}:{line}: {}; shorten it", cause.describe())),
            _ => Ok(()),
        }
    }

    /// Fails while the queue has a merge conflict: it then holds the tasks of both sides.
    pub fn require_merged(&self) -> Result<(), String> {
        self.queue.conflict.map_or(Ok(()), |(_, line)| Err(format!("{QUEUE}:{line}: {CONFLICT}")))
    }

    /// The file after `transition`.
    pub fn after(&self, transition: &Transition) -> Result<Self, String> {
        self.require_whole()?;
        let bytes = edit::spliced(&self.content, Span::new(0, self.content.text.len()), &transition.splices);
        let after = Self::new(Content::from_bytes(bytes));
        let limit = |_| format!("{QUEUE} would pass the limit on its entries; run or remove some tasks first");
        after.require_whole().map_err(limit)?;
        // Two broken lines can form an object around a task that comes to stand alone between them.
        let broken = if transition.rejected.is_empty() { self.unreadable().map(Span::len).sum() } else { 0 };
        let expected = self.queue.tasks.len().saturating_add_signed(transition.growth);
        if broken > 0
            && (after.queue.tasks.len() != expected || after.unreadable().map(Span::len).sum::<usize>() < broken)
        {
            return Err(format!("the broken lines of {QUEUE} would swallow a task; run `roo-ls queue repair` first"));
        }
        Ok(after)
    }

    /// Adds all the tasks of `lines`, one on each, or none if one's id is taken.
    pub fn add(&self, lines: &[String], front: bool) -> Result<Transition, String> {
        let mut transition = self.insert("", lines, front);
        let mut added = FxHashSet::default();
        for (line, task) in lines.iter().filter_map(|line| Some((line, Queue::parse(line).tasks.pop()?))) {
            transition.task_id = task.id().unwrap_or_default().to_owned();
            if self.queue.task(&transition.task_id).is_some() || !added.insert(transition.task_id.clone()) {
                return Err(format!("{} is in the queue already", task.title()));
            }
            let message = format!("Queued for {}.", task.mode().unwrap_or_default());
            transition.records.push(Record::new(Event::Queued, task.id(), &message).with_queue_line(line));
        }
        Ok(transition)
    }

    /// Takes every copy of a task out of the queue, and dismisses whatever about it needs attention.
    pub fn remove(&self, typed: &str, log: &LogSummary) -> Result<Transition, String> {
        let attention = TaskBoard { queue: &self.queue, log }.attention(&|_| true);
        let dismissible = attention.iter().map(|item| item.task_id.as_str());
        let id = match ids::find(typed, self.queue.ids(), log)? {
            Some(id) => id,
            None => ids::find(typed, dismissible, log)?.ok_or_else(|| not_queued(typed))?,
        };
        let record = |message| Record::new(Event::Removed { was_left_over: false }, Some(id), message);
        // The first copy is logged last, so it is the one that a retry restores.
        let copies: Vec<&Task> = self.queue.tasks.iter().rev().filter(|task| task.id() == Some(id)).collect();
        let mut records: Vec<Record> =
            copies.iter().map(|task| record("Removed from the queue.").with_queue_line(self.source(task))).collect();
        if copies.is_empty() {
            records.push(record("Dismissed."));
        }
        Ok(Transition { records, ..self.take_out(id, &copies) })
    }

    /// Puts a task back as the log last saw it. A failed one goes first, since the tasks after it may build on it.
    pub fn retry(&self, typed: &str, log: &LogSummary) -> Result<Transition, String> {
        let gone = log.histories().map(|(id, _)| id).filter(|id| self.queue.task(id).is_none());
        let found = if self.queue.task(typed).is_some() { None } else { ids::find(typed, gone, log)? };
        let Some((id, history)) = found.and_then(|id| Some((id, log.history(id)?))) else {
            return Err(match ids::find(typed, self.queue.ids(), log)? {
                Some(id) => format!("task `{id}` is in the queue already"),
                None => format!("the log knows no task `{typed}`; `roo-ls log` shows those that it does"),
            });
        };
        let is_its_own = history.task().is_some_and(|task| task.id() == Some(id));
        let Some(line) = history.queue_line.as_ref().filter(|_| is_its_own) else {
            return Err(format!(
                "the log does not hold the queue line of task `{id}`; queue its briefing anew with `roo-ls queue add --briefing`"
            ));
        };
        let record = Record::new(Event::Requeued, Some(id), "Put back in the queue.").with_queue_line(line);
        Ok(self.insert(id, std::slice::from_ref(line), history.state == State::Failed).with_record(record))
    }

    /// Moves a task to `position`, counted from 1.
    pub fn move_to(&self, typed: &str, position: usize, log: &LogSummary) -> Result<Transition, String> {
        let (id, from) = self.find(typed, log)?;
        let count = self.queue.tasks.len();
        if !(1..=count).contains(&position) {
            return Err(format!("there is no position {position}; choose one from 1 to {count}"));
        }
        let record = Record::new(Event::Moved, Some(id), &format!("Moved from position {} to {position}.", from + 1));
        let transition = Transition::of(id, self.move_splices(from, position - 1, None), 0);
        Ok(if transition.splices.is_empty() { transition } else { transition.with_record(record) })
    }

    pub fn assign(&self, typed: &str, mode: &str, log: &LogSummary) -> Result<Transition, String> {
        let (id, index) = self.find(typed, log)?;
        let record = Record::new(Event::Assigned, Some(id), &format!("Assigned to {mode}."));
        Ok(self.set_key(&self.queue.tasks[index], Key::Mode, mode, record))
    }

    /// Makes a task wait for exactly the tasks with these whole ids. With none, a step of a plan is ready at once.
    pub fn set_dependencies(&self, typed: &str, others: &[String], log: &LogSummary) -> Result<Transition, String> {
        let (id, index) = self.find(typed, log)?;
        if let Some(unknown) = others.iter().find(|other| !TaskBoard { queue: &self.queue, log }.knows(other)) {
            return Err(format!("`{id}` cannot depend on `{unknown}`, which is in neither the queue nor the log"));
        }
        let named = if others.is_empty() { "no task".to_owned() } else { others.join(", ") };
        let record = Record::new(Event::DependenciesSet, Some(id), &format!("Now depends on {named}."));
        let transition = self.set_key(&self.queue.tasks[index], Key::DependsOn, others, record);
        // A cycle that is there already must not keep the user from breaking another.
        let cycles = |file: &Self| order::cycles(&file.queue).iter().map(order::Cycle::describe).collect::<Vec<_>>();
        let before = cycles(self);
        cycles(&self.after(&transition)?).into_iter().find(|cycle| !before.contains(cycle)).map_or(Ok(transition), Err)
    }

    /// Leaves one object on each line, and nothing else.
    pub fn repair(&self) -> Result<Transition, String> {
        self.require_merged()?;
        let (rows, unreadable) = (&self.queue.flawed, self.unreadable().count());
        let message = format!("Repaired {}, of which {unreadable} unreadable.", words::count(rows.len(), "line"));
        Ok(Transition {
            records: if rows.is_empty() { Vec::new() } else { vec![Record::new(Event::Repaired, None, &message)] },
            rejected: self
                .unreadable()
                .flat_map(|span| [self.content.bytes_at(span), b"\n"])
                .flatten()
                .copied()
                .collect(),
            ..Transition::of("", rows.iter().map(|row| edit::tidy_row(&self.content, row)), 0)
        })
    }

    /// Takes out a task whose outcome is in the log. It may have gone meanwhile.
    pub fn finish(&self, id: &str) -> Transition {
        self.take_out(id, self.queue.task(id).as_slice())
    }

    /// Logs the answer to a task's question, and makes the task the next to run. The Planner's task has no queue line.
    pub fn answer(&self, id: &str, answer: &str) -> Transition {
        let message = format!("Answered: {}", words::excerpt(answer, 200));
        self.put_first(id, "queued").with_record(Record::new(Event::Answer(answer.to_owned()), Some(id), &message))
    }

    /// Makes a task the first, with this status. It may have gone meanwhile.
    pub fn put_first(&self, id: &str, status: &str) -> Transition {
        let marked = |index: usize| {
            self.move_splices(index, 0, Some(edit::set_key(&self.queue.tasks[index], Key::Status, status)))
        };
        Transition::of(id, self.queue.position(id).map(marked).unwrap_or_default(), 0)
    }

    /// The task as it is written.
    pub fn source(&self, task: &Task) -> &str {
        task.node.span.text(&self.content.text)
    }

    fn unreadable(&self) -> impl Iterator<Item = Span> {
        self.queue.flawed.iter().filter_map(|row| Some(row.unreadable.as_ref()?.span))
    }

    /// The queued task that a person means: its whole id and its index.
    pub fn find(&self, typed: &str, log: &LogSummary) -> Result<(&str, usize), String> {
        let id = ids::find(typed, self.queue.ids(), log)?;
        id.and_then(|id| Some((id, self.queue.position(id)?))).ok_or_else(|| not_queued(typed))
    }

    /// `record` gets the changed line, so that a retry restores the task with this change.
    fn set_key(&self, task: &Task, key: Key, value: impl serde::Serialize, record: Record) -> Transition {
        let edit = edit::set_key(task, key, value);
        let line = edit::line_of(&self.content, task, [edit.clone()]);
        let record = record.with_queue_line(&String::from_utf8_lossy(&line));
        Transition::of(task.id().unwrap_or_default(), [edit], 0).with_record(record)
    }

    fn insert(&self, id: &str, lines: &[String], front: bool) -> Transition {
        let index = if front { 0 } else { self.queue.tasks.len() };
        Transition::of(id, [edit::insert_lines(&self.content.text, &self.queue, index, lines)], lines.len() as isize)
    }

    fn take_out(&self, id: &str, tasks: &[&Task]) -> Transition {
        Transition::of(
            id,
            tasks.iter().map(|task| edit::remove_task(&self.content.text, task)),
            -(tasks.len() as isize),
        )
    }

    /// Moves the task at `from`, and changes it by `edit` on the way.
    fn move_splices(&self, from: usize, to: usize, edit: Option<Edit>) -> Vec<Splice> {
        let (text, task) = (&self.content.text, &self.queue.tasks[from]);
        if from == to {
            return edit.into_iter().map(Splice::from).collect();
        }
        let line = edit::line_of(&self.content, task, edit);
        vec![
            edit::remove_task(text, task).into(),
            edit::insert_lines(text, &self.queue, to + usize::from(to > from), &[line]),
        ]
    }
}

fn not_queued(typed: &str) -> String {
    format!("no task `{typed}` is in the queue; `roo-ls queue list` shows those that are")
}
