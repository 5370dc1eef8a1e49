//! The queue and the activity log: what they say, where each task stands, and how the queue changes.

pub mod briefing;
pub mod edit;
mod experts;
mod fault;
pub mod ids;
pub mod log;
mod overview;
mod paths;
mod queue;
mod state;
mod task;
#[cfg(test)]
mod tests;
mod transition;

pub use experts::{PLANNER, check_expert, nearest_expert};
pub use log::LogSummary;
pub use overview::{Overview, Standing};
pub use paths::{FOLDER, LOG, QUEUE, REJECTED, TASKS, briefing_path, plan_path, task_of_briefing, workspace_path};
pub use queue::{CONFLICT, Queue};
pub use state::State;
pub use task::{Key, Task, WAITING};
pub use transition::{QueueFile, Transition};
