use super::duplicate_rule::are_near_copies;
use super::{moves, sets_in_use};
use crate::lint::prelude::*;
use crate::prompt::Reason;
use crate::text::js_trim;

declare_lint! {
    /// Roo skips a rule file because another source wins.
    ///
    /// Any file in `.roo/rules/`, even a `.gitkeep`, switches `.roorules` off, and the same holds for each mode's
    /// folder and file. `.roorules` hides `.clinerules`, and `AGENTS.md` hides `AGENT.md`. With `--home`, a file in
    /// `~/.roo` can be the winner too. If Roo sends the same text from another file, this is an info.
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
            let (Reason::Shadowed { by, folder }, Some(content)) = (&skipped.reason, snapshot.content(&skipped.path))
            else {
                continue;
            };
            let sent = || set.files.iter().chain(&workspace.rules().agents.files);
            // One file that is linked under two names, for two tools, is not a mistake.
            if sent().any(|file| snapshot.real_path(&file.path) == snapshot.real_path(&skipped.path)) {
                continue;
            }
            let finding = findings.add(
                Location::file(workspace, &skipped.path),
                format!("Roo never sends this file: {}", skipped.reason),
            );
            finding.related(Location::file(workspace, by), "sent instead");
            finding.cause(Cause::Named(folder.as_deref().unwrap_or(by).into()));
            if let Some(copy) = sent().find(|file| js_trim(&file.content.text) == js_trim(&content.text)) {
                finding.info().message += &format!("; {} has the same text, so an edit here would be lost", copy.path);
            } else if let Some(other) = sent().find(|file| are_near_copies(&file.content, content)) {
                // Moving it in would send two versions of one text.
                finding.message += &format!("; {} has much of its text, so move over only what is missing", other.path);
            } else {
                finding.fix = moves::into_rules(workspace, &skipped.path, mode);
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
    fn a_copy_of_what_is_sent_does_no_harm() {
        let found = Fixture::new("@@ .roo/rules/a.md\nOne.\n@@ .clinerules\nOne.\n").findings_of(&super::LINT);
        assert!(found[0].level == crate::model::settings::Level::Info && found[0].fix.is_none());
    }

    #[test]
    fn another_version_of_what_is_sent_is_not_moved_in() {
        let rules: String = (0..5).map(|n| format!("Keep module number {n} free of global state.\n")).collect();
        let fixture =
            format!("@@ .roorules\n{rules}Use tabs.\n@@ .clinerules\nUse spaces.\n^ much of its text\n{rules}");
        assert!(assert_lint(&super::LINT, &fixture).findings[0].fix.is_none());
    }

    #[cfg(unix)]
    #[test]
    fn a_link_to_the_winner_and_a_blank_file_are_fine() {
        let fixture =
            Fixture::new("@@ AGENTS.md\nOne.\n@@ AGENT.md -> AGENTS.md\n@@ .roo/rules/a.md\nA.\n@@ .roorules\n \n");
        assert!(fixture.findings_of(&super::LINT).is_empty());
    }
}
