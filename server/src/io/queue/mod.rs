//! Changes to the queue and the log.
//!
//! [`Current`] holds the transitions, which are pure. The functions here carry them out on disk: each either happens
//! whole and is logged, or fails with a message and leaves the queue as it was. Wherever they take `typed`, that is a
//! task's id or a unique part of it, and they return the whole id.

#![allow(clippy::disallowed_methods)]

mod add;
mod change;
mod files;
pub mod ids;
mod lock;
#[cfg(test)]
mod model_test;
mod record;
mod writer;

pub use add::{NewTask, add, check_goal, compose, draft};

pub use change::{Change, Current};
pub use files::{open, read_log};
pub use lock::Lock;
pub use record::Record;
use writer::Writer;

use crate::io::{Error, Result, Root};
pub use crate::tasks::briefing::Link;
use crate::tasks::{LOG, explain_non_expert};

/// Where `repair` keeps what it cannot read.
pub const REJECTED: &str = ".rooroo/queue.rejected";

/// The text of the queue on disk; empty if there is none.
pub fn read(root: &Root) -> Result<String> {
    Ok(files::Stored::read(root)?.lossy())
}

/// Makes the change that `transition` works out from the queue on disk.
pub fn change(root: &Root, transition: impl FnMut(&Current) -> Result<Change>) -> Result<Change> {
    Writer::new(root, None).change(transition)
}

pub fn remove(root: &Root, typed: &str) -> Result<String> {
    let log = read_log(root)?;
    Ok(change(root, |current| current.remove(typed, &log))?.task_id)
}

pub fn retry(root: &Root, typed: &str) -> Result<String> {
    let log = read_log(root)?;
    Ok(change(root, |current| current.retry(typed, &log))?.task_id)
}

/// `position` counts from 1.
pub fn move_to(root: &Root, typed: &str, position: usize) -> Result<String> {
    let log = read_log(root)?;
    Ok(change(root, |current| current.move_to(typed, position, &log))?.task_id)
}

pub fn assign(root: &Root, experts: &[String], typed: &str, mode: &str) -> Result<String> {
    check_expert(experts, mode)?;
    let log = read_log(root)?;
    Ok(change(root, |current| current.assign(typed, mode, &log))?.task_id)
}

/// Appends an event that goes with no change to the queue.
pub fn log(root: &Root, record: Record) -> Result<()> {
    root.writable(LOG)?;
    let _lock = Lock::for_writing(root)?;
    writer::append_records(root, &[record])
}

pub fn check_expert(experts: &[String], mode: &str) -> Result<()> {
    if experts.iter().any(|expert| expert == mode) {
        return Ok(());
    }
    Err(Error(explain_non_expert(experts, mode)))
}
