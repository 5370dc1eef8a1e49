//! The pending tasks.

use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use super::Task;
use crate::snapshot::Content;
use crate::syntax::jsonl::{self, Row};
use crate::syntax::markers::conflict_markers;
use crate::text::Span;

/// What is wrong with a queue that has a [`Queue::conflict`].
pub const CONFLICT: &str = "unresolved merge conflict; keep the tasks that you want, and delete the markers";

#[derive(Debug, Default)]
pub struct Queue {
    /// Next first.
    pub tasks: Vec<Task>,
    /// The rows that are not one object on one line. Their whole objects are among the tasks all the same.
    pub flawed: Vec<Row>,
    /// The first marker of a merge conflict, and its line. The tasks are then those of all sides.
    pub conflict: Option<(Span, usize)>,
    positions: OnceLock<FxHashMap<String, usize>>,
}

impl Queue {
    pub fn of(content: &Content) -> Arc<Self> {
        content.memo(Self::parse)
    }

    pub fn parse(text: &str) -> Self {
        let mut queue = Self::default();
        for row in jsonl::bounded_rows(text) {
            let nodes = row.objects.iter().filter_map(|object| jsonl::tree(text, *object));
            queue.tasks.extend(nodes.map(|node| Task { node, line: row.line }));
            if row.flaw().is_some() {
                let is_marker = conflict_markers(row.span.text(text)).next().is_some();
                queue.conflict = queue.conflict.or(is_marker.then_some((row.span, row.line)));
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
        let last_first = || self.tasks.iter().enumerate().rev();
        let index = || last_first().filter_map(|(index, task)| Some((task.id()?.to_owned(), index))).collect();
        self.positions.get_or_init(index).get(id).copied()
    }

    pub fn ids(&self) -> impl Iterator<Item = &str> {
        self.tasks.iter().filter_map(Task::id)
    }

    /// The line and the cause of each text that could not be read. A conflict is one cause, and stands for all.
    pub fn unreadable(&self) -> impl Iterator<Item = (usize, String)> {
        let rows = self.flawed.iter().filter(|_| self.conflict.is_none());
        let causes = rows.filter_map(|row| Some((row.line, row.unreadable.as_ref()?.cause.describe())));
        self.conflict.map(|(_, line)| (line, CONFLICT.to_owned())).into_iter().chain(causes)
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
}
