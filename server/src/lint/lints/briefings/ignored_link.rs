use crate::lint::prelude::*;
use crate::model::briefing::Briefing;
use crate::workspace::PathKind;

declare_lint! {
    /// A briefing links to a file that `.rooignore` blocks.
    ///
    /// Roo will refuse to let the expert read it.
    LINT = {
        id: "ignored-link", level: Warning, run: Each(&[Role::Briefing], check),
        bad: "@@ .rooroo/tasks/ROO#1/context.md\nSee [the settings](.env).\n@@ .rooignore\n.env\n@@ .env\nPORT=80",
        good: "@@ .rooroo/tasks/ROO#1/context.md\nSee [the settings](.env.example).\n@@ .rooignore\n.env\n@@ .env.example\nPORT=80",
    }
}

fn check(workspace: &Workspace, document: &Document, findings: &mut Findings) {
    for link in Briefing::of(&document.content).links.iter().filter(|_| workspace.rooignore().is_some()) {
        let Some(target) = workspace.resolve_link(&document.path, link) else { continue };
        if let Some(block) = workspace.blocked(&target, workspace.kind_of(&target) == Some(PathKind::Folder)) {
            findings.add(
                document.at(link.target_span),
                format!("the expert cannot read {target}: it is blocked by {}", block.describe()),
            );
        }
    }
}

#[cfg(test)]
mod tests {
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
