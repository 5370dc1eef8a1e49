use crate::lint::prelude::*;

declare_lint! {
    /// The Planner could not choose an expert for a task, and wrote `AMBIGUOUS_EXPERT_CHOICE`.
    ///
    /// `roo-ls run` stops there and asks, while the Navigator of the original rooroo deletes the task. Choose with
    /// `roo-ls queue assign`.
    LINT = {
        id: "ambiguous-expert", level: Warning, run: Each(&[Role::Queue], check),
        bad: "@@ .rooroo/queue.jsonl\n{\"taskId\": \"ROO#A\", \"suggested_mode\": \"AMBIGUOUS_EXPERT_CHOICE\"}",
        good: "@@ .rooroo/queue.jsonl\n{\"taskId\": \"ROO#A\", \"suggested_mode\": \"rooroo-analyzer\"}",
    }
}

fn check(workspace: &Workspace, document: &Document, findings: &mut Findings) {
    let experts = &workspace.settings().experts;
    for (task, _, span) in super::modes_of(&super::queue_of(document)).filter(|(task, ..)| task.is_ambiguous()) {
        let offered: Vec<_> =
            experts.iter().filter(|expert| task.expert_options().any(|mode| mode == *expert)).collect();
        let choices = if offered.is_empty() { words::list(experts, "or") } else { words::list(offered, "or") };
        let message = format!("{} has no expert yet; choose {choices} with `roo-ls queue assign`", task.title());
        findings.add(document.at(span), message).consequence("the queue stops here");
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn names_the_planners_options() {
        let fixture = r#"
@@ .rooroo/queue.jsonl
{"suggested_mode": "AMBIGUOUS_EXPERT_CHOICE", "expert_options": ["rooroo-analyzer", "x", "rooroo-documenter"]}
                   ^^^^^^^^^^^^^^^^^^^^^^^^^ choose `rooroo-analyzer` or `rooroo-documenter` with
"#;
        crate::testing::assert_lint(&super::LINT, fixture);
    }
}
