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
