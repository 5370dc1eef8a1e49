//! The files under `.rooroo/`: the queue, the activity log, and where briefings lie.

pub mod briefing;
mod check;
pub mod edit;
pub mod log;
pub mod overview;
mod task;

pub use check::{explain_non_expert, nearest_expert};
pub use log::LogSummary;
pub use overview::Overview;
pub use task::{Key, Task};

use crate::syntax::jsonl::{self, Row};
use crate::text::path;

pub const FOLDER: &str = ".rooroo";
pub const QUEUE: &str = ".rooroo/queue.jsonl";
pub const LOG: &str = ".rooroo/logs/activity.jsonl";
/// Holds one folder for each task, named by its id.
pub const TASKS: &str = ".rooroo/tasks";

/// What every task id starts with.
pub const ID_PREFIX: &str = "ROO#";
/// What the Planner writes in place of a mode when it cannot choose.
pub const AMBIGUOUS_EXPERT: &str = "AMBIGUOUS_EXPERT_CHOICE";
/// The `status` of a task that waits for an answer.
pub const WAITING: &str = "NeedsClarificationInQueue";
pub const PLANNER: &str = "rooroo-planner";

/// Where a task's briefing lies unless its queue line says otherwise.
pub fn briefing_path(task_id: &str) -> String {
    format!("{TASKS}/{task_id}/context.md")
}

/// Where the Planner writes the overview of a plan.
pub fn plan_path(plan_id: &str) -> String {
    format!("{FOLDER}/plans/{plan_id}_plan_overview.md")
}

/// The task whose briefing lies at `path` by default: the inverse of [`briefing_path`].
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

/// The pending tasks, next first.
#[derive(Clone, Debug, Default)]
pub struct Queue {
    pub tasks: Vec<Task>,
    /// The rows that are not one object on one line. Their whole objects are among the tasks all the same.
    pub flawed: Vec<Row>,
}

impl Queue {
    pub fn parse(text: &str) -> Self {
        let mut queue = Self::default();
        for row in jsonl::bounded_rows(text) {
            let nodes = row.objects.iter().filter_map(|object| jsonl::tree(text, *object));
            queue.tasks.extend(nodes.map(|node| Task { node, line: row.line }));
            if row.flaw().is_some() {
                queue.flawed.push(row);
            }
        }
        queue
    }

    /// The first task with this id.
    pub fn task(&self, id: &str) -> Option<&Task> {
        self.position(id).map(|index| &self.tasks[index])
    }

    /// The index of the first task with this id.
    pub fn position(&self, id: &str) -> Option<usize> {
        self.tasks.iter().position(|task| task.id() == Some(id))
    }

    pub fn ids(&self) -> impl Iterator<Item = &str> {
        self.tasks.iter().filter_map(Task::id)
    }

    /// The line and the cause of each text that could not be read.
    pub fn unreadable(&self) -> impl Iterator<Item = (usize, String)> {
        self.flawed.iter().filter_map(|row| Some((row.line, row.unreadable.as_ref()?.cause.describe())))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_every_whole_task_and_names_the_rest() {
        let queue = Queue::parse(
            "{\n \"taskId\": \"A\"\n}{\"task_id\": \"B\"}\\n\n{\"taskId\": \"cut\n[]\n{\"taskId\": \"C\"}",
        );
        assert_eq!(queue.ids().collect::<Vec<_>>(), ["A", "B", "C"]);
        assert_eq!(queue.unreadable().map(|(line, _)| line).collect::<Vec<_>>(), [4]);
        assert_eq!(queue.flawed.len(), 3);
    }

    #[test]
    fn a_briefings_path_names_its_task() {
        assert_eq!(task_of_briefing(&briefing_path("ROO#A")), Some("ROO#A"));
        assert_eq!(task_of_briefing(".rooroo/tasks/ROO#A/notes/context.md"), None);
    }
}
