use crate::lint::prelude::*;
use crate::lint::suppress::Comments;
use crate::lint::{all, find};

declare_lint! {
    /// An ignore comment names a lint that does not exist.
    ///
    /// Such a comment silences nothing.
    LINT = {
        id: "unknown-ignore-code", level: Warning, run: Each(ROLES, check),
        bad: "@@ .roo/rules/tools.md\nNever use insert_content. <!-- roo-ls: ignore[removed-tools] -->",
        good: "@@ .roo/rules/tools.md\nNever use insert_content. <!-- roo-ls: ignore[removed-tool] -->",
    }
}

const ROLES: &[Role] = &[Role::Modes, Role::Rule, Role::RooIgnore, Role::Skill, Role::Command, Role::Briefing];

fn check(_: &Workspace, document: &Document, findings: &mut Findings) {
    for &span in Comments::of(&document.content).0.iter().flat_map(|comment| &comment.codes).take(10_000) {
        let code = span.text(document.text());
        // Text that explains the comment to a reader uses this word.
        let Some(message) = find(code).err().filter(|_| !code.eq_ignore_ascii_case("code")) else { continue };
        let finding = findings.add(document.at(span), message);
        if let Some(meant) = words::nearest(code, all().map(|lint| lint.id)) {
            finding.risky_edit(format!("Change it to `{meant}`"), [Edit::replace(span, meant)]);
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn suggests_the_nearest_code_and_spares_an_explanation() {
        let fixture = "
@@ .roorules
<!-- roo-ls: ignore[secret, empty-rules] -->
                            ^^^^^^^^^^^ did you mean `empty-rule`?
Write <!-- roo-ls: ignore[code] --> to silence a lint.
";
        crate::testing::assert_lint(&super::LINT, fixture).fixes_line_to("<!-- roo-ls: ignore[secret, empty-rule] -->");
    }
}
