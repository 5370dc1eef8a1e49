use rustc_hash::{FxHashMap, FxHashSet};

use crate::lint::prelude::*;
use crate::tasks::{Task, edit as queue_edit};

declare_lint! {
    /// Two tasks in the queue have the same id.
    ///
    /// The id names the task's folder and its events in the log. The Navigator does not check it, so the work is done
    /// twice. The fix removes a duplicate with the same goal, expert and briefing, and gives any other a new id.
    LINT = {
        id: "duplicate-task", level: Error, run: Each(&[Role::Queue], check),
        bad: "@@ .rooroo/queue.jsonl\n{\"taskId\": \"ROO#A\"}\n{\"taskId\": \"ROO#A\"}",
        good: "@@ .rooroo/queue.jsonl\n{\"taskId\": \"ROO#A\"}\n{\"taskId\": \"ROO#B\"}",
    }
}

fn check(_: &Workspace, document: &Document, findings: &mut Findings) {
    let queue = super::queue_of(document);
    let taken: FxHashSet<&str> = queue.ids().collect();
    let mut seen: FxHashMap<&str, (&Task, usize)> = FxHashMap::default();
    for (task, id) in queue.tasks.iter().filter_map(|task| Some((task, task.id()?))) {
        let Some((first, number)) = seen.get_mut(id) else {
            seen.insert(id, (task, 1));
            continue;
        };
        let earlier = document.at(first.anchor());
        let finding =
            findings.add(document.at(task.anchor()), format!("{} is already on line {}", task.title(), earlier.line()));
        finding.related(earlier, "first queued here");
        if task.is_same_work(first) {
            finding.consequence("the Navigator runs it twice");
            finding.unsafe_edit("Remove the duplicate", [queue_edit::remove_task(document.text(), task)]);
        } else {
            *number = (*number + 1..).find(|next| !taken.contains(&*format!("{id}_{next}"))).unwrap_or_default();
            let free = format!("{id}_{number}");
            finding.consequence("the log cannot tell the two apart");
            finding
                .unsafe_edit(format!("Rename this one to `{}`", words::excerpt(&free, 80)), super::new_id(task, &free));
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn removes_a_repeat_and_renames_another_task() {
        let fixture = r#"
@@ .rooroo/queue.jsonl
{"taskId": "A", "goal_for_expert": "One."}
{"taskId": "A", "goal_for_expert": "One."}
           ^^^ already on line 1
{"taskId": "A", "goal_for_expert": "Two."}
           ^^^ already on line 1
"#;
        let text =
            crate::testing::assert_lint(&super::LINT, fixture).has_safe_fixes(0).fixture.read(".rooroo/queue.jsonl");
        let renamed =
            r#"{"taskId": "A_2", "goal_for_expert": "Two.", "context_file_path": ".rooroo/tasks/A/context.md"}"#;
        assert_eq!(text.lines().collect::<Vec<_>>(), [r#"{"taskId": "A", "goal_for_expert": "One."}"#, renamed]);
    }

    #[test]
    fn the_same_goal_for_another_expert_is_no_repeat() {
        let line = |mode| format!("{{\"taskId\": \"A\", \"suggested_mode\": \"{mode}\"}}\n");
        let fixture = crate::testing::Fixture::new(&format!("@@ .rooroo/queue.jsonl\n{}{}", line("a"), line("b")));
        assert_eq!(fixture.fix(&super::LINT).workspace().queue().ids().collect::<Vec<_>>(), ["A", "A_2"]);
    }
}
