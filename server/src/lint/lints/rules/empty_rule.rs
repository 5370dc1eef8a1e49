use crate::lint::prelude::*;
use crate::text::is_blank;

declare_lint! {
    /// A rule file is blank.
    ///
    /// In a rules folder it still counts: Roo sends its heading, and it switches `.roorules` off.
    LINT = {
        id: "empty-rule", level: Info, run: Each(&[Role::Rule], check),
        bad: "@@ .roo/rules/.gitkeep",
        good: "@@ .roo/rules/style.md\nUse tabs.",
    }
}

fn check(workspace: &Workspace, document: &Document, findings: &mut Findings) {
    if is_blank(document.text()) {
        let is_single_file = workspace
            .snapshot
            .place_match(&document.path)
            .is_some_and(|found| found.place.shape == layout::Shape::File);
        let effect = if is_single_file { "Roo skips it" } else { "Roo sends a heading with nothing under it" };
        findings.add(Location::file(workspace, &document.path), format!("this rule file is blank; {effect}"));
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn says_what_roo_makes_of_it() {
        let fixture = "
@@ AGENTS.md

^ Roo skips it
@@ .roo/rules/AGENTS.md

^ Roo sends a heading
@@ .roo/rules/a.md
A.
";
        crate::testing::assert_lint(&super::LINT, fixture);
    }
}
