use crate::lint::prelude::*;
use crate::tasks::ids::PREFIX;

declare_lint! {
    /// A task's id does not start with `ROO#`.
    ///
    /// The prefix is the one rule for ids that every version of rooroo keeps. An id without it was usually made up by a
    /// model that lost track of the format, and may not be unique.
    LINT = {
        id: "task-id", level: Warning, run: Each(&[Role::Queue], check),
        bad: "@@ .rooroo/queue.jsonl\n{\"taskId\": \"task-1\"}",
        good: "@@ .rooroo/queue.jsonl\n{\"taskId\": \"ROO#TASK_20260105090000_A1B2\"}",
    }
}

fn check(_: &Workspace, document: &Document, findings: &mut Findings) {
    for task in &super::queue_of(document).tasks {
        if let Some(id) = task.id().filter(|id| !id.starts_with(PREFIX)) {
            let message =
                format!("the id `{}` does not start with `{PREFIX}`, as rooroo's ids do", words::excerpt(id, 80));
            findings.add(document.at(task.anchor()), message);
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn wants_the_prefix_and_no_more() {
        let fixture = r#"
@@ .rooroo/queue.jsonl
{"taskId": "ROO#DEV123"}
{"taskId": "roo#1"}
           ^^^^^^^ does not start with `ROO#`
"#;
        crate::testing::assert_lint(&super::LINT, fixture);
    }
}
