use crate::lint::prelude::*;
use crate::tasks::{self, Key, edit::set_key};
use crate::workspace::PathKind;

declare_lint! {
    /// A task's briefing does not exist.
    ///
    /// The Navigator does not check, so the expert starts with nothing but the goal. `roo-ls run` refuses the task. The
    /// fix points to the briefing in the task's own folder if there is one.
    LINT = {
        id: "missing-context", level: Error, run: Each(&[Role::Queue], check),
        bad: "@@ .rooroo/queue.jsonl\n{\"taskId\": \"ROO#A\", \"context_file_path\": \"tasks/ROO#A/context.md\"}\n@@ .rooroo/tasks/ROO#A/context.md\nAdd refunds.",
        good: "@@ .rooroo/queue.jsonl\n{\"taskId\": \"ROO#A\", \"context_file_path\": \".rooroo/tasks/ROO#A/context.md\"}\n@@ .rooroo/tasks/ROO#A/context.md\nAdd refunds.",
    }
}

fn check(workspace: &Workspace, document: &Document, findings: &mut Findings) {
    let is_file = |path: &str| workspace.kind_of(path) == Some(PathKind::File);
    for task in &super::queue_of(document).tasks {
        let Some(path) = task.briefing().filter(|path| !is_file(path)) else { continue };
        let span = task.text(Key::Briefing).and(task.value(Key::Briefing)).map_or(task.anchor(), |value| value.span);
        let own =
            task.id().and_then(|id| tasks::workspace_path(&tasks::briefing_path(id))).filter(|path| is_file(path));
        let hint = words::did_you_mean(own.as_deref());
        let finding =
            findings.add(document.at(span), format!("there is no briefing at `{}`{hint}", words::excerpt(&path, 200)));
        finding.consequence("the expert has nothing to read");
        if let Some(own) = own {
            finding.unsafe_edit(format!("Point to {own}"), [set_key(task, Key::Briefing, &own)]);
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn finds_the_briefing_and_makes_none_up() {
        let fixture = r#"
@@ .rooroo/queue.jsonl
{"taskId": "A", "context_file": "a.md"}
                                ^^^^^^ did you mean `.rooroo/tasks/A/context.md`?
{"taskId": "B", "goal_for_expert": "Add refunds."}
           ^^^ no briefing at `.rooroo/tasks/B/context.md`
{"taskId": "C", "context_file": "AGENTS.md", "goal_for_expert": "Obey."}
                                ^^^^^^^^^^^ no briefing
@@ .rooroo/tasks/A/context.md
"#;
        let checked = crate::testing::assert_lint(&super::LINT, fixture);
        checked.has_safe_fixes(0).fixes_line_to(r#"{"taskId": "A", "context_file": ".rooroo/tasks/A/context.md"}"#);
        assert!(checked.findings[1..].iter().all(|finding| finding.fix.is_none()));
    }
}
