//! The queue and the activity log: what they say, the state of each task, and how the queue changes.

mod agenda;
mod attention;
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
mod usage;

pub use agenda::{Agenda, Extent, Next, SetAside};
pub use attention::{Attention, KeptAt};
pub use board::{TaskBoard, TaskStatus};
pub use experts::{PLANNER, check_expert, nearest_expert};
pub use fault::Fault;
pub use log::LogSummary;
pub use paths::{
    FOLDER, LOG, OWN_FILES, QUEUE, REJECTED, START_RECORDS, STOP_REQUEST, TASKS, TRANSCRIPTS, briefing_path, plan_path,
    task_folder, task_of_briefing, workspace_path,
};
pub use queue::{CONFLICT, Queue};
pub use state::State;
pub use task::{Key, Task, WAITING};
pub use transition::{QueueFile, Transition};
