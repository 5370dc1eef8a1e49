use rustc_hash::FxHashSet;

use crate::lint::prelude::*;
use crate::tasks::Task;
use crate::workspace::PathKind;

declare_lint! {
    /// `.rooignore` blocks a file that a briefing links to, or a queued task's briefing itself.
    ///
    /// Roo will refuse to let the expert read it.
    LINT = {
        id: "ignored-link", level: Warning, run: Once(check),
        bad: "@@ .rooroo/tasks/ROO#1/context.md\nSee [the settings](.env).\n@@ .rooignore\n.env\n@@ .env\nPORT=80",
        good: "@@ .rooroo/tasks/ROO#1/context.md\nSee [the settings](.env.example).\n@@ .rooignore\n.env\n@@ .env.example\nPORT=80",
    }
}

fn check(workspace: &Workspace, findings: &mut Findings) {
    if workspace.rooignore().is_none() {
        return;
    }
    let queued: FxHashSet<String> = workspace.queue().tasks.iter().filter_map(Task::briefing).collect();
    for document in super::briefings(workspace) {
        let own = if queued.contains(&document.path) { workspace.blocked(&document.path, false) } else { None };
        if let Some(block) = &own {
            let message = format!("the expert cannot read this briefing: it is blocked by {}", block.describe());
            findings.add(Location::file(workspace, &document.path), message);
        }
        for link in document.references().links() {
            let Some(target) = workspace.resolve_link(document, link) else { continue };
            let block = workspace.blocked(&target, workspace.kind_of(&target) == Some(PathKind::Folder));
            if let Some(block) = block.filter(|block| own.as_ref() != Some(block)) {
                let message = format!("the expert cannot read {target}: it is blocked by {}", block.describe());
                findings.add(document.at(link.target_span), message);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_blocked_briefing_is_one_finding_while_its_task_is_queued() {
        let fixture = r#"
@@ .rooignore
.rooroo/
@@ .rooroo/queue.jsonl
{"taskId": "A"}
@@ .rooroo/tasks/A/context.md
See [the other](../B/context.md).
^ cannot read this briefing: it is blocked by `.rooroo/` (.rooignore:1)
@@ .rooroo/tasks/B/context.md
Not queued.
"#;
        crate::testing::assert_lint(&super::LINT, fixture);
    }
    #[test]
    fn names_the_line_that_blocks() {
        let fixture = "
@@ .rooignore
# Keys
secrets/
@@ secrets/a.env
@@ docs/a.md
@@ .rooroo/tasks/T/context.md
[a](secrets/a.env) [b](docs/a.md) [c](secrets/gone)
    ^^^^^^^^^^^^^ blocked by `secrets/` (.rooignore:2)
";
        crate::testing::assert_lint(&super::LINT, fixture);
    }
}
