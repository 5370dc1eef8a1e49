use rustc_hash::FxHashSet;

use crate::lint::prelude::*;
use crate::prompt::Reason;
use crate::snapshot::Kind;

declare_lint! {
    /// A symbolic link in the configuration is broken.
    ///
    /// Roo silently skips it. In a rules folder, Roo joins a relative target to the link's path as text, so a link that
    /// works in a shell can still break if a folder above it is a link too.
    ///
    /// Where git does not create symbolic links, as on Windows by default, it writes a file that contains the link's
    /// target. For a rule, Roo then sends that path.
    LINT = {
        id: "broken-symlink", level: Warning, run: Once(check),
        bad: "@@ .roo/rules/style.md -> ../docs/style.md\n@@ docs/style.md\nUse tabs.",
        good: "@@ .roo/rules/style.md -> ../../docs/style.md\n@@ docs/style.md\nUse tabs.",
    }
}

fn check(workspace: &Workspace, findings: &mut Findings) {
    let skipped = workspace.rules().sets().flat_map(|(_, set)| &set.skipped);
    let broken: FxHashSet<&str> = skipped.filter(|s| s.reason == Reason::BrokenLink).map(|s| s.path.as_str()).collect();
    for (link, entry) in super::followed_links(workspace) {
        let target = entry
            .link
            .as_deref()
            .filter(|target| !path::leaves_root(target))
            .unwrap_or("a place outside the workspace");
        let message = match entry.kind {
            Kind::Missing => format!("this link leads to {target}, which does not exist, so Roo skips it"),
            _ if broken.contains(link) => format!(
                "Roo reads this link as one to {target}, which does not exist, because a folder above it is a link too"
            ),
            _ => continue,
        };
        findings.add(Location::file(workspace, link), message);
    }
    let rules = super::sets_in_use(workspace).flat_map(|(_, set)| &set.files);
    for rule in rules.filter(|rule| is_link_as_text(workspace, &rule.path, &rule.content.text)) {
        let message = "this is a link that git has written as a file, so Roo sends its path and not the rule; \
            set `core.symlinks` and check it out again, or put the text here";
        findings.add(Location::file(workspace, &rule.path), message);
    }
}

/// Whether `file` looks like a link that git checked out as text: just the target, without a line ending.
fn is_link_as_text(workspace: &Workspace, file: &str, text: &str) -> bool {
    let target = || path::normalize(&path::join(path::parent(file), text));
    (1..256).contains(&text.len())
        && text.contains(['/', '.'])
        && !text.contains(char::is_whitespace)
        && !path::leaves_root(&target())
        && workspace.probe.kind(&target()).is_some()
}

#[cfg(test)]
mod tests {
    #[test]
    fn finds_a_link_that_git_wrote_as_a_file() {
        let fixture = crate::testing::Fixture::new("@@ docs/a.md\nUse tabs.\n@@ .roo/rules/b.md\nTabs.");
        fixture.write(".roo/rules/a.md", "../../docs/a.md").write("AGENTS.md", "docs/a.md\n");
        let found: Vec<_> = fixture.findings_of(&super::LINT).into_iter().map(|found| found.location.path).collect();
        assert_eq!(found, [".roo/rules/a.md"]);
    }

    #[cfg(unix)]
    #[test]
    fn follows_a_link_as_roo_does() {
        let fixture = "@@ .roo/rules -> ../ai/roo/rules\n@@ ai/roo/rules/a.md -> ../../a.md\n@@ ai/a.md\nText.\n@@ .roomodes -> gone";
        assert_eq!(
            crate::testing::Fixture::new(fixture).findings(),
            [".roo/rules/a.md:1 broken-symlink", ".roomodes:1 broken-symlink"]
        );
    }
}
