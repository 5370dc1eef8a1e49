//! The queue and the log on disk.
//!
//! A change either happens whole and is logged, or fails with a message and leaves the queue as it was.

mod files;
mod lock;
mod writer;

use std::hash::{BuildHasher, RandomState};

pub use lock::Lock;
use writer::Writer;

use super::{Error, LogReader, Result, Root};
use crate::edits::task::{self, NewTask};
use crate::tasks::briefing::LinkTarget;
use crate::tasks::log::Record;
use crate::tasks::{self, LOG, LogSummary, QueueFile, Transition, ids};
use crate::workspace::Workspace;

/// The queue as it is on disk; empty if there is none.
pub fn read(root: &Root) -> Result<QueueFile> {
    Ok(files::Opened::read(root)?.file)
}

pub fn read_log(root: &Root) -> Result<std::sync::Arc<LogSummary>> {
    let mut reader = LogReader::default();
    reader.refresh(root)?;
    Ok(reader.summary)
}

/// Makes the transition that `plan` works out from the queue on disk.
pub fn change(
    root: &Root,
    mut plan: impl FnMut(&QueueFile) -> std::result::Result<Transition, String>,
) -> Result<Transition> {
    Writer::new(root, None).change(|file| plan(file).map_err(Error))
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

/// Appends an event that goes with no change to the queue.
pub fn log(root: &Root, record: Record) -> Result<()> {
    root.writable(LOG)?;
    let _lock = Lock::for_writing(root)?;
    writer::append_records(root, &[record])
}

pub fn fresh_id(kind: &str) -> String {
    // The hasher's keys come from the system, so processes that start in the same instant still differ.
    ids::compose(kind, jiff::Timestamp::now(), RandomState::new().hash_one(std::process::id()) as u32)
}
