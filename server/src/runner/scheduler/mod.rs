//! `run` and `answer`. The scheduler alone changes the queue; each job works on a thread of its own.
//!
//! An outcome is logged before the queue is changed. Whatever moment the program dies at, the next run can tell from
//! the log whether a task still needs an agent.

mod admission;
mod commands;
mod decisions;
mod dispatch;
mod settling;
mod state;
mod summary;
mod worktrees;

pub use state::Request;
