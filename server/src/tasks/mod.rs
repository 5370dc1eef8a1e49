//! The queue and the activity log: what they say, where each task stands, and how the queue changes.

mod agenda;
mod board;
pub mod briefing;
pub mod edit;
mod experts;
mod fault;
pub mod ids;
pub mod log;
pub mod order;
mod paths;
mod queue;
mod state;
mod task;
#[cfg(test)]
mod tests;
mod transition;

pub use agenda::{Agenda, Extent, Next};
pub use board::{TaskBoard, TaskStatus};
pub use experts::{PLANNER, check_expert, nearest_expert};
pub use fault::Fault;
pub use log::LogSummary;
pub use paths::{
    FOLDER, LOG, OWN_FILES, QUEUE, REJECTED, STOP_REQUEST, TASKS, TRANSCRIPTS, briefing_path, plan_path,
    task_of_briefing, workspace_path,
};
pub use queue::{CONFLICT, Queue};
pub use state::State;
pub use task::{Key, Task, WAITING};
pub use transition::{QueueFile, Transition};
