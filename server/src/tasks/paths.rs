//! Where the files of tasks are.

pub use crate::snapshot::layout::{LOG, QUEUE, ROOROO as FOLDER, TASKS};
use crate::text::path;

/// Keeps what leaves the queue without being a task.
pub const REJECTED: &str = ".rooroo/queue.rejected";

/// Holds a folder for each task, with a file for each of its turns.
pub const TRANSCRIPTS: &str = ".rooroo/logs/transcripts";
/// Holds a record of the files for each task that has started and has no outcome yet.
pub const START_RECORDS: &str = ".rooroo/logs/started";
/// Exists for a moment, while `roo-ls stop` waits for the runner to notice.
pub const STOP_REQUEST: &str = ".roo-ls-stop";
/// What roo-ls writes while an agent works, and so is no part of the agent's work.
pub const OWN_FILES: [&str; 6] = [QUEUE, LOG, REJECTED, TRANSCRIPTS, START_RECORDS, STOP_REQUEST];

/// Where a task's briefing is unless its queue line says otherwise.
pub fn briefing_path(task_id: &str) -> String {
    format!("{TASKS}/{task_id}/context.md")
}

/// The folder for a task's briefing and artifacts, unless its id cannot be the name of one.
pub fn task_folder(task_id: &str) -> Option<String> {
    let briefing = briefing_path(task_id);
    (task_of_briefing(&path::normalize(&briefing)) == Some(task_id)).then(|| path::parent(&briefing).to_owned())
}

/// Where the Planner writes the overview of a plan.
pub fn plan_path(plan_id: &str) -> String {
    format!("{FOLDER}/plans/{plan_id}_plan_overview.md")
}

/// The task whose briefing is at `path` by default: the inverse of [`briefing_path`].
pub fn task_of_briefing(path: &str) -> Option<&str> {
    path::below(path, TASKS)?.strip_suffix("/context.md").filter(|id| !id.contains('/'))
}

/// A path from the queue or a report, normalized and relative to the root. `None` if it leaves the workspace.
pub fn workspace_path(written: &str) -> Option<String> {
    let written = written.trim().replace('\\', "/");
    // Some versions of the prompts left this placeholder in every path.
    let inner = written.strip_prefix("{{workspace}}/").unwrap_or(&written);
    (!path::leaves_root(inner)).then(|| path::normalize(inner))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_briefings_path_names_its_task() {
        assert_eq!(task_of_briefing(&briefing_path("ROO#A")), Some("ROO#A"));
        assert_eq!(task_of_briefing(".rooroo/tasks/ROO#A/notes/context.md"), None);
    }
}
