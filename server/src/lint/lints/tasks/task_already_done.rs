use crate::lint::prelude::*;
use crate::tasks::State;
use crate::tasks::edit::remove_task;

declare_lint! {
    /// A task is still queued, although the last report on it in the log says `Done`.
    ///
    /// The Navigator would have the work done again. To run a finished task once more on purpose, remove it and use
    /// `roo-ls queue retry`, which says so in the log.
    LINT = {
        id: "task-already-done", level: Warning, run: Each(&[Role::Queue], check),
        bad: "@@ .rooroo/queue.jsonl\n{\"taskId\": \"ROO#A\"}\n@@ .rooroo/logs/activity.jsonl\n{\"task_id\": \"ROO#A\", \"event_type\": \"EXPERT_REPORT\", \"details\": {\"status\": \"Done\"}}",
        good: "@@ .rooroo/queue.jsonl\n{\"taskId\": \"ROO#B\"}\n@@ .rooroo/logs/activity.jsonl\n{\"task_id\": \"ROO#A\", \"event_type\": \"EXPERT_REPORT\", \"details\": {\"status\": \"Done\"}}",
    }
}

fn check(workspace: &Workspace, document: &Document, findings: &mut Findings) {
    for task in &super::queue_of(document).tasks {
        if workspace.tasks().status_of_queued(task).state == State::Done {
            let finding =
                findings.add(document.at(task.anchor()), format!("the log says that {} is done", task.title()));
            finding.consequence("the Navigator would run it again");
            finding.unsafe_edit("Remove the finished task", [remove_task(document.text(), task)]);
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn removes_only_the_finished_task() {
        let fixture = r#"
@@ .rooroo/queue.jsonl
{"taskId": "A"}
           ^^^ task `A` is done
{"taskId": "B"}
@@ .rooroo/logs/activity.jsonl
{"event_type": "EXPERT_REPORT_RECEIVED", "details": {"taskId": "A", "status": "Done"}}\n
{"event_type": "EXPERT_REPORT_RECEIVED", "details": {"taskId": "B", "status": "Failed"}}\n
"#;
        let checked = crate::testing::assert_lint(&super::LINT, fixture);
        assert_eq!(checked.has_safe_fixes(0).fixture.read(".rooroo/queue.jsonl"), "{\"taskId\": \"B\"}\n");
    }
}
