//! The transitions of a queue, as pure functions of its text. They serve the file on disk and an editor's buffer alike.

use rustc_hash::FxHashSet;

use super::{Record, ids};
use crate::io::{Error, Result};
use crate::syntax::jsonl::{self, Cause};
use crate::tasks::log::{State, kind};
use crate::tasks::{Key, LogSummary, QUEUE, Queue, Task, edit};
use crate::text::{Edit, apply_edits, line_ending, words};

/// A queue as it stands.
pub struct Current<'a> {
    pub text: &'a str,
    pub queue: Queue,
}

/// What a transition does.
#[derive(Debug, Default)]
pub struct Change {
    /// The task that it is about, with its whole id.
    pub task_id: String,
    pub edits: Vec<Edit>,
    /// What to log.
    pub records: Vec<Record>,
    /// Text that leaves the queue without being a task, and has to be kept elsewhere.
    pub rejected: Vec<String>,
    /// How many tasks the queue gains.
    growth: isize,
}

impl Change {
    pub fn logging(mut self, record: Record) -> Self {
        self.records.push(record);
        self
    }
}

impl<'a> Current<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, queue: Queue::parse(text) }
    }

    /// Fails if only the start of the queue could be read.
    pub fn require_whole(&self) -> Result<()> {
        let last = self.queue.flawed.last().and_then(|row| Some((row.line, &row.unreadable.as_ref()?.cause)));
        match last {
            Some((line, cause @ Cause::TooMany)) => {
                Err(Error(format!("{QUEUE}:{line}: {}; shorten it", cause.describe())))
            }
            _ => Ok(()),
        }
    }

    /// The text after `change`.
    pub fn apply(&self, change: &Change) -> Result<String> {
        self.require_whole()?;
        let text = apply_edits(self.text, &change.edits);
        // Two broken lines can form an object around a task that comes to stand alone between them.
        let broken = if change.rejected.is_empty() { unreadable_bytes(&self.queue) } else { 0 };
        let expected = self.queue.tasks.len().saturating_add_signed(change.growth);
        let is_harmed = |after: Queue| after.tasks.len() != expected || unreadable_bytes(&after) < broken;
        if broken > 0 && is_harmed(Queue::parse(&text)) {
            return Err(Error(format!(
                "the broken lines of {QUEUE} would swallow a task; run `roo-ls queue repair` first"
            )));
        }
        Ok(text)
    }

    /// Adds all the tasks of `lines`, one on each, or none if one's id is taken.
    pub fn add(&self, lines: &[String], front: bool) -> Result<Change> {
        let mut change = self.insert(lines, front);
        let mut taken: FxHashSet<String> = self.queue.ids().map(str::to_owned).collect();
        for (line, task) in lines.iter().filter_map(|line| Some((line, Queue::parse(line).tasks.pop()?))) {
            change.task_id = task.id().unwrap_or_default().to_owned();
            if !taken.insert(change.task_id.clone()) {
                return Err(Error(format!("{} is in the queue already", task.title())));
            }
            let message = format!("Queued for {}.", task.mode().unwrap_or_default());
            change.records.push(Record::new(kind::QUEUED, task.id(), &message).task(line));
        }
        Ok(change)
    }

    /// Takes out every copy of a task. For a lost task, this ends the reminders.
    pub fn remove(&self, typed: &str, log: &LogSummary) -> Result<Change> {
        let lost = log.lost_tasks(&self.queue).into_iter().map(|(id, _)| id);
        let id = ids::find(typed, self.queue.ids().chain(lost), log)?.ok_or_else(|| not_queued(typed))?;
        let record = || Record::new(kind::REMOVED, Some(id), "Removed from the queue.");
        // The first copy is logged last, so it is the one that a retry restores.
        let copies = || self.queue.tasks.iter().rev().filter(|task| task.id() == Some(id));
        let mut records: Vec<Record> = copies().map(|task| record().task(self.source(task))).collect();
        records.extend(records.is_empty().then(record));
        let edits: Vec<Edit> = copies().map(|task| edit::removal(self.text, task)).collect();
        Ok(Change { task_id: id.to_owned(), growth: -(edits.len() as isize), edits, records, ..Change::default() })
    }

    /// Puts a task back as the log last saw it. A failed one goes first, since the tasks after it may build on it.
    pub fn retry(&self, typed: &str, log: &LogSummary) -> Result<Change> {
        let queued: FxHashSet<&str> = self.queue.ids().collect();
        let gone = log.histories().map(|(id, _)| id).filter(|id| !queued.contains(id));
        let found = if queued.contains(typed) { None } else { ids::find(typed, gone, log)? };
        let Some((id, history)) = found.and_then(|id| Some((id, log.history(id)?))) else {
            return Err(Error(match ids::find(typed, queued, log)? {
                Some(id) => format!("task `{id}` is in the queue already"),
                None => format!("the log knows no task `{typed}`; `roo-ls log` shows those that it does"),
            }));
        };
        let is_its_own = |line: &&String| Queue::parse(line).task(id).is_some();
        let Some(line) = history.queue_line.as_ref().filter(is_its_own) else {
            return Err(Error(format!(
                "the log does not hold the queue line of task `{id}`; queue its briefing anew with `roo-ls queue add --briefing`"
            )));
        };
        let records = vec![Record::new(kind::REQUEUED, Some(id), "Put back in the queue.").task(line)];
        let change = self.insert(std::slice::from_ref(line), history.state == State::Failed);
        Ok(Change { task_id: id.to_owned(), records, ..change })
    }

    /// Moves a task to `position`, counted from 1.
    pub fn move_to(&self, typed: &str, position: usize, log: &LogSummary) -> Result<Change> {
        let (id, from) = self.find(typed, log)?;
        let count = self.queue.tasks.len();
        if !(1..=count).contains(&position) {
            return Err(Error(format!("there is no position {position}; choose one from 1 to {count}")));
        }
        let edits = self.moving(from, position - 1, self.source(&self.queue.tasks[from]));
        let record = Record::new(kind::MOVED, Some(id), &format!("Moved from position {} to {position}.", from + 1));
        let records = if edits.is_empty() { Vec::new() } else { vec![record] };
        Ok(Change { task_id: id.to_owned(), edits, records, ..Change::default() })
    }

    pub fn assign(&self, typed: &str, mode: &str, log: &LogSummary) -> Result<Change> {
        let (id, index) = self.find(typed, log)?;
        let task = &self.queue.tasks[index];
        let edit = edit::setting(task, Key::Mode, mode);
        let record =
            Record::new(kind::ASSIGNED, Some(id), &format!("Assigned to {mode}.")).task(&self.edited(task, &edit));
        Ok(Change { task_id: id.to_owned(), edits: vec![edit], records: vec![record], ..Change::default() })
    }

    /// Leaves one object on each line, and nothing else.
    pub fn repair(&self) -> Change {
        let rows = &self.queue.flawed;
        let line_end = line_ending(self.text);
        let edits: Vec<Edit> = rows.iter().map(|row| edit::tidying(self.text, row, line_end)).collect();
        let unreadable = rows.iter().filter_map(|row| row.unreadable.as_ref());
        let rejected: Vec<String> = unreadable.map(|rest| rest.span.text(self.text).to_owned()).collect();
        let message = format!("Mended {}, of which {} unreadable.", words::count(rows.len(), "line"), rejected.len());
        let records = rows.first().map(|_| Record::new(kind::REPAIRED, None, &message)).into_iter().collect();
        Change { edits, records, rejected, ..Change::default() }
    }

    /// Takes out a task whose outcome is in the log. It may have gone meanwhile.
    pub fn finish(&self, id: &str) -> Change {
        let edits: Vec<Edit> = self.queue.task(id).map(|task| edit::removal(self.text, task)).into_iter().collect();
        Change { task_id: id.to_owned(), growth: -(edits.len() as isize), edits, ..Change::default() }
    }

    /// Makes a task the first, with this status. It may have gone meanwhile.
    pub fn put_first(&self, id: &str, status: &str) -> Change {
        let edits = self.queue.position(id).map(|index| {
            let task = &self.queue.tasks[index];
            let edit = edit::setting(task, Key::Status, status);
            if index == 0 { vec![edit] } else { self.moving(index, 0, &self.edited(task, &edit)) }
        });
        Change { task_id: id.to_owned(), edits: edits.unwrap_or_default(), ..Change::default() }
    }

    /// The task as it is written.
    pub fn source(&self, task: &Task) -> &'a str {
        task.node.span.text(self.text)
    }

    fn edited(&self, task: &Task, edit: &Edit) -> String {
        edit::applied_to(self.text, task, std::slice::from_ref(edit))
    }

    fn find(&self, typed: &str, log: &LogSummary) -> Result<(&str, usize)> {
        let id = ids::find(typed, self.queue.ids(), log)?;
        id.and_then(|id| Some((id, self.queue.position(id)?))).ok_or_else(|| not_queued(typed))
    }

    fn insert(&self, lines: &[String], front: bool) -> Change {
        let index = if front { 0 } else { self.queue.tasks.len() };
        let edits = vec![edit::insertion(self.text, &self.queue, index, lines)];
        Change { edits, growth: lines.len() as isize, ..Change::default() }
    }

    fn moving(&self, from: usize, to: usize, object: &str) -> Vec<Edit> {
        if from == to {
            return Vec::new();
        }
        let line = jsonl::on_one_line(object);
        let insertion = edit::insertion(self.text, &self.queue, to + usize::from(to > from), &[line]);
        vec![edit::removal(self.text, &self.queue.tasks[from]), insertion]
    }
}

fn unreadable_bytes(queue: &Queue) -> usize {
    queue.flawed.iter().filter_map(|row| row.unreadable.as_ref()).map(|rest| rest.span.len()).sum()
}

fn not_queued(typed: &str) -> Error {
    Error(format!("no task `{typed}` is in the queue; `roo-ls queue list` shows those that are"))
}
