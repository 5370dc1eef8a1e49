use crate::lint::prelude::*;
use crate::tasks::{self, Key, edit::set_key};

declare_lint! {
    /// A task is for a mode that is not one of the experts.
    ///
    /// The Navigator deletes such a task when it comes up, and so does `roo-ls run`. The experts are `rooroo-developer`,
    /// `rooroo-analyzer` and `rooroo-documenter`, unless `experts` in the settings lists others.
    LINT = {
        id: "invalid-expert", level: Error, run: Each(&[Role::Queue], check),
        bad: "@@ .rooroo/queue.jsonl\n{\"taskId\": \"ROO#A\", \"suggested_mode\": \"developer\"}",
        good: "@@ .rooroo/queue.jsonl\n{\"taskId\": \"ROO#A\", \"suggested_mode\": \"rooroo-developer\"}",
    }
}

fn check(workspace: &Workspace, document: &Document, findings: &mut Findings) {
    let experts = &workspace.settings().experts;
    for (task, mode, span) in super::modes_of(&super::queue_of(document)) {
        if task.is_ambiguous() {
            continue;
        }
        let Err(refusal) = tasks::check_expert(experts, mode) else { continue };
        let finding = findings.add(document.at(span), refusal);
        finding.consequence("the Navigator deletes the task");
        if let Some(meant) = tasks::nearest_expert(experts, mode) {
            finding.unsafe_edit(format!("Assign it to `{meant}`"), [set_key(task, Key::Mode, meant)]);
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn goes_by_the_settings_and_guesses_only_a_near_name() {
        let fixture = r#"
@@ .roo/roo-ls.yaml
experts: [code, team-tester]
@@ .rooroo/queue.jsonl
{"suggested_mode": "tester"}
                   ^^^^^^^^ did you mean `team-tester`?
{"suggested_mode": "ask"}
                   ^^^^^ use `code` or `team-tester`
{"suggested_mode": "code"}
{"suggested_mode": "AMBIGUOUS_EXPERT_CHOICE"}
"#;
        let checked = crate::testing::assert_lint(&super::LINT, fixture);
        checked.fixes_line_to(r#"{"suggested_mode": "team-tester"}"#).fixes_line_to(r#"{"suggested_mode": "ask"}"#);
    }
}
