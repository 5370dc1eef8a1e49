use crate::lint::prelude::*;
use crate::tasks::order;

/// How many unknown ids get a suggestion, each of which looks at the whole queue.
const MOST_HINTS: usize = 20;

declare_lint! {
    /// A task's `depends_on` makes a circle, or names a task that neither the queue nor the log knows.
    ///
    /// `roo-ls run` starts a task once all of those are done, so such a task waits for ever. A step of a plan that has
    /// no `depends_on` waits for the step before it, which can close a circle too.
    LINT = {
        id: "task-dependency", level: Error, run: Each(&[Role::Queue], check),
        bad: "@@ .rooroo/queue.jsonl\n{\"taskId\": \"ROO#A\", \"depends_on\": [\"ROO#B\"]}\n{\"taskId\": \"ROO#B\", \"depends_on\": [\"ROO#A\"]}",
        good: "@@ .rooroo/queue.jsonl\n{\"taskId\": \"ROO#A\"}\n{\"taskId\": \"ROO#B\", \"depends_on\": [\"ROO#A\"]}",
    }
}

fn check(workspace: &Workspace, document: &Document, findings: &mut Findings) {
    let queue = super::queue_of(document);
    let named = queue.tasks.iter().flat_map(|task| task.dependencies().into_iter().flatten().map(move |at| (task, at)));
    let unknown = named.filter(|(_, (id, _))| queue.task(id).is_none() && workspace.log().history(id).is_none());
    for (count, (task, (id, span))) in unknown.enumerate() {
        let others = queue.ids().filter(|other| task.id() != Some(other));
        let hint = words::did_you_mean((count < MOST_HINTS).then(|| words::nearest(id, others)).flatten());
        let (title, id) = (task.title(), words::excerpt(id, 80));
        findings.add(
            document.at(span),
            format!("{title} waits for `{id}`, which neither the queue nor the log knows{hint}"),
        );
    }
    for circle in order::cycles(&queue) {
        findings.add(document.at(circle.span), circle.describe());
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn marks_unknown_tasks_and_each_circle_once() {
        let fixture = r#"
@@ .rooroo/queue.jsonl
{"taskId": "A", "depends_on": ["LOGGED", "B", "SETUP_1"]}
                                         ^^^ `A` → `B` → `A`
                                              ^^^^^^^^^ did you mean `SETUP_01`?
{"taskId": "B", "depends_on": ["A"]}
{"taskId": "SETUP_01", "depends_on": ["B", "SETUP_01"]}
                                           ^^^^^^^^^^ `SETUP_01` → `SETUP_01`
{"taskId": "S1", "plan_id": "P", "depends_on": ["S2"]}
                                                ^^^^ waits for the one before it
{"taskId": "S2", "plan_id": "P"}
@@ .rooroo/logs/activity.jsonl
{"task_id": "LOGGED", "event_type": "EXPERT_REPORT", "details": {"status": "Failed"}}
"#;
        crate::testing::assert_lint(&super::LINT, fixture);
    }
}
