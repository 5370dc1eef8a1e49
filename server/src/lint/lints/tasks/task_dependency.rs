use crate::lint::prelude::*;
use crate::tasks::order;

/// How many unknown ids get a suggestion, each of which looks at the whole queue.
const MAX_HINTS: usize = 20;

declare_lint! {
    /// A task's `depends_on` forms a cycle, or names a task that is in neither the queue nor the log.
    ///
    /// `roo-ls run` starts a task once all its dependencies are done, so such a task waits forever. A step of a plan
    /// that has no `depends_on` waits for the step before it, which can also complete a cycle.
    LINT = {
        id: "task-dependency", level: Error, run: Each(&[Role::Queue], check),
        bad: "@@ .rooroo/queue.jsonl\n{\"taskId\": \"ROO#A\", \"depends_on\": [\"ROO#B\"]}\n{\"taskId\": \"ROO#B\", \"depends_on\": [\"ROO#A\"]}",
        good: "@@ .rooroo/queue.jsonl\n{\"taskId\": \"ROO#A\"}\n{\"taskId\": \"ROO#B\", \"depends_on\": [\"ROO#A\"]}",
    }
}

fn check(workspace: &Workspace, document: &Document, findings: &mut Findings) {
    let queue = super::queue_of(document);
    let named = queue
        .tasks
        .iter()
        .flat_map(|task| task.dependencies().into_iter().flatten().map(move |dependency| (task, dependency)));
    let unknown = named.filter(|(_, (id, _))| queue.task(id).is_none() && workspace.log().history(id).is_none());
    for (count, (task, (id, span))) in unknown.enumerate() {
        let others = queue.ids().filter(|other| task.id() != Some(other));
        let hint = if count < MAX_HINTS { words::did_you_mean(words::nearest(id, others)) } else { String::new() };
        let (title, id) = (task.title(), words::excerpt(id, 80));
        findings.add(
            document.at(span),
            format!("{title} waits for `{id}`, which neither the queue nor the log knows{hint}"),
        );
    }
    for cycle in order::cycles(&queue) {
        findings.add(document.at(cycle.span), cycle.describe());
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn marks_unknown_tasks_and_each_cycle_once() {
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
