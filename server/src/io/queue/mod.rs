//! The queue and the log on disk.
//!
//! A change either happens whole and is logged, or fails with a message and leaves the queue as it was.

mod files;
mod lock;
pub mod stop;
mod writer;

use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;

pub use lock::Lock;
use writer::Writer;

use super::{Error, LogReader, Result, Root};
use crate::edits::task::{self, NewTask};
use crate::snapshot::Content;
use crate::tasks::briefing::LinkTarget;
use crate::tasks::log::Record;
use crate::tasks::{self, LOG, LogSummary, QueueFile, Transition, ids};
use crate::workspace::Workspace;

/// The queue of a program that reads and changes it again and again. Each text of it is parsed once.
pub struct Store<'a> {
    root: &'a Root,
    known: Option<Arc<Content>>,
}

impl<'a> Store<'a> {
    pub fn new(root: &'a Root) -> Self {
        Self { root, known: None }
    }

    /// The queue as it is on disk; empty if there is none.
    pub fn read(&mut self) -> Result<QueueFile> {
        let file = files::Opened::read(self.root, self.known.as_ref())?.file;
        self.known = Some(file.content.clone());
        Ok(file)
    }

    /// Makes the transition that `plan` works out from the queue on disk.
    pub fn change(
        &mut self,
        mut plan: impl FnMut(&QueueFile) -> std::result::Result<Transition, String>,
    ) -> Result<Transition> {
        let mut writer = Writer::new(self.root, None);
        writer.known = self.known.take();
        let outcome = writer.change(|file| plan(file).map_err(Error::Refused));
        self.known = writer.known;
        outcome
    }
}

pub fn read(root: &Root) -> Result<QueueFile> {
    Store::new(root).read()
}

pub fn read_log(root: &Root) -> Result<Arc<LogSummary>> {
    let mut reader = LogReader::default();
    reader.refresh(root)?;
    Ok(reader.summary)
}

pub fn change(
    root: &Root,
    plan: impl FnMut(&QueueFile) -> std::result::Result<Transition, String>,
) -> Result<Transition> {
    Store::new(root).change(plan)
}

/// As [`change`], for a transition that needs the log. Returns the whole id of its task.
pub fn change_task(
    root: &Root,
    plan: impl Fn(&QueueFile, &LogSummary) -> std::result::Result<Transition, String>,
) -> Result<String> {
    let log = read_log(root)?;
    Ok(change(root, |file| plan(file, &log))?.task_id)
}

/// Writes the briefing, queues the task and logs it. Returns its id.
pub fn add(root: &Root, workspace: &Workspace, request: &NewTask) -> Result<String> {
    let addition = request.prepare(workspace, fresh_id("TASK"))?;
    let briefing = addition.text.as_deref().map(|text| (addition.briefing.as_str(), text));
    Ok(Writer::new(root, briefing).change(|file| Ok(addition.transition(file)?))?.task_id)
}

/// Writes a briefing whose goal is still open, and queues nothing. Returns its path.
pub fn draft(root: &Root, workspace: &Workspace, links: &[LinkTarget]) -> Result<String> {
    let path = tasks::briefing_path(&fresh_id("TASK"));
    root.create(&path, task::briefing(workspace, "", links)?.as_bytes())?;
    Ok(path)
}

/// Appends an event that goes with no change to the queue. See [`Record::to_line`] for `redact`.
pub fn log(root: &Root, record: Record, redact: &dyn Fn(&str) -> String) -> Result<()> {
    root.writable(LOG)?;
    let _lock = Lock::for_writing(root)?;
    writer::append_records(root, &[record], redact)
}

pub fn fresh_id(kind: &str) -> String {
    // The hasher's keys come from the system, so processes that start in the same instant still differ.
    ids::compose(kind, jiff::Timestamp::now(), RandomState::new().hash_one(std::process::id()) as u32)
}
