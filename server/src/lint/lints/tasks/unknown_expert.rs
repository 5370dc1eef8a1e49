use crate::lint::prelude::*;

declare_lint! {
    /// A task is for an expert that the workspace does not define.
    ///
    /// It can only be dispatched where that mode is a global one. If it is, list it under `known-modes` in the settings.
    /// `roo-ls init --team` adds the rooroo modes.
    LINT = {
        id: "unknown-expert", level: Info, run: Each(&[Role::Queue], check),
        bad: "@@ .rooroo/queue.jsonl\n{\"taskId\": \"ROO#A\", \"suggested_mode\": \"rooroo-developer\"}",
        good: "@@ .rooroo/queue.jsonl\n{\"taskId\": \"ROO#A\", \"suggested_mode\": \"rooroo-developer\"}\n@@ .roo/roo-ls.yaml\nknown-modes: [rooroo-developer]",
    }
}

fn check(workspace: &Workspace, document: &Document, findings: &mut Findings) {
    let experts = &workspace.settings().experts;
    for (_, mode, span) in super::modes_of(&super::queue_of(document)) {
        if experts.iter().any(|expert| expert == mode) && !workspace.knows_mode(mode) {
            let advice = if mode.starts_with("rooroo-") { "run `roo-ls init --team`" } else { "add it to .roomodes" };
            let message =
                format!("mode `{mode}` is not defined in this workspace; {advice}, or list it in `known-modes`");
            findings.add(document.at(span), message);
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn leaves_a_mode_that_is_no_expert_to_its_own_lint() {
        let fixture = r#"
@@ .roo/roo-ls.yaml
experts: [code, tester]
@@ .rooroo/queue.jsonl
{"suggested_mode": "code"}
{"suggested_mode": "other"}
{"suggested_mode": "tester"}
                   ^^^^^^^^ not defined in this workspace
"#;
        crate::testing::assert_lint(&super::LINT, fixture);
    }
}
