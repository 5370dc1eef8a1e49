use crate::lint::prelude::*;
use crate::tasks::{LOG, QUEUE, ids};

declare_lint! {
    /// A task that roo-ls queued has left the queue, and the log does not say why.
    ///
    /// The Navigator of the original rooroo overwrites the queue with the lines that it read before an expert started,
    /// and so drops what was added meanwhile. The log has the whole line: `roo-ls queue retry` puts the task back, and
    /// `roo-ls queue remove` discards it.
    LINT = {
        id: "lost-task", level: Info, run: Once(check),
        bad: "@@ .rooroo/queue.jsonl\n@@ .rooroo/logs/activity.jsonl\n{\"agent_slug\": \"roo-ls\", \"task_id\": \"ROO#A\", \"event_type\": \"TASK_QUEUED\", \"details\": {\"task\": {\"taskId\": \"ROO#A\"}}}",
        good: "@@ .rooroo/queue.jsonl\n{\"taskId\": \"ROO#A\"}\n@@ .rooroo/logs/activity.jsonl\n{\"agent_slug\": \"roo-ls\", \"task_id\": \"ROO#A\", \"event_type\": \"TASK_QUEUED\", \"details\": {\"task\": {\"taskId\": \"ROO#A\"}}}",
    }
}

fn check(workspace: &Workspace, findings: &mut Findings) {
    let snapshot = &workspace.snapshot;
    // If the queue exists but could not be read, it is unknown which tasks have left it.
    if snapshot.is_file(QUEUE)
        && snapshot.content(QUEUE).is_none_or(|content| super::fatal_misencoding(content).is_some())
    {
        return;
    }
    for id in workspace.tasks().lost().into_iter().filter_map(|task| task.id) {
        let (id, retry) = (words::excerpt(id, 80), ids::command("queue retry", id));
        let message = format!("task `{id}` left the queue, and the log does not say why; {retry} restores it");
        findings.add(Location::file(workspace, if snapshot.is_file(QUEUE) { QUEUE } else { LOG }), message);
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn is_reported_on_the_queue() {
        let fixture = r#"
@@ .rooroo/queue.jsonl
{"taskId": "B"}
^ `roo-ls queue retry
@@ .rooroo/logs/activity.jsonl
{"agent_slug": "roo-ls", "task_id": "A", "event_type": "TASK_QUEUED", "details": {"task": {"taskId": "A"}}}
{"agent_slug": "roo-ls", "task_id": "B", "event_type": "TASK_QUEUED", "details": {"task": {"taskId": "B"}}}
"#;
        crate::testing::assert_lint(&super::LINT, fixture);
    }
}
