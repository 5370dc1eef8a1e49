use super::{moves, sets_in_use};
use crate::lint::prelude::*;
use crate::prompt::Reason;
use crate::text::js_trim;

declare_lint! {
    /// Roo skips a rule file because another source wins.
    ///
    /// Any file in `.roo/rules/`, even a `.gitkeep`, switches `.roorules` off, and the same holds for each mode's
    /// folder and file. `.roorules` hides `.clinerules`, and `AGENTS.md` hides `AGENT.md`. With `--home`, a file in
    /// `~/.roo` can be the winner too.
    LINT = {
        id: "shadowed-rules", level: Warning, run: Once(check),
        bad: "@@ .roo/rules/01-style.md\nUse tabs.\n@@ .roorules\nRun the tests first.",
        good: "@@ .roo/rules/01-style.md\nUse tabs.\n@@ .roo/rules/02-tests.md\nRun the tests first.",
    }
}

fn check(workspace: &Workspace, findings: &mut Findings) {
    let snapshot = &workspace.snapshot;
    for (mode, set) in sets_in_use(workspace) {
        for skipped in &set.skipped {
            let (Reason::Shadowed { by, .. }, Some(content)) = (&skipped.reason, snapshot.content(&skipped.path))
            else {
                continue;
            };
            let sent = || set.files.iter().chain(&workspace.rules().agents.files);
            // One file under two names, for two tools, is no mistake.
            if sent().any(|file| snapshot.real_path(&file.path) == snapshot.real_path(&skipped.path)) {
                continue;
            }
            let finding = findings.add(
                Location::file(workspace, &skipped.path),
                format!("Roo never sends this file: {}", skipped.reason),
            );
            finding.related(Location::file(workspace, by), "sent instead");
            match sent().find(|file| js_trim(&file.content.text) == js_trim(&content.text)) {
                Some(twin) => {
                    finding.message += &format!("; {} has the same text, so an edit here would be lost", twin.path)
                }
                None => finding.fix = moves::into_rules(workspace, &skipped.path, mode),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::{Fixture, assert_lint};

    #[test]
    fn moving_one_file_in_does_not_hide_the_other() {
        let fixture = "@@ .roorules\nOne.\n@@ .clinerules\nTwo.\n^ .roorules takes precedence\n";
        let fixture = assert_lint(&super::LINT, fixture).fixture;
        assert_eq!(
            fixture.read(".roo/rules/01-roorules.md") + &fixture.read(".roo/rules/02-clinerules.md"),
            "One.\nTwo.\n"
        );
    }

    #[test]
    fn a_link_to_the_winner_and_a_blank_file_are_fine() {
        let fixture =
            Fixture::new("@@ AGENTS.md\nOne.\n@@ AGENT.md -> AGENTS.md\n@@ .roo/rules/a.md\nA.\n@@ .roorules\n \n");
        assert!(fixture.findings_of(&super::LINT).is_empty());
    }
}
