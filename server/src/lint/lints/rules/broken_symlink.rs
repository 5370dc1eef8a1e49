use rustc_hash::FxHashSet;

use crate::lint::prelude::*;
use crate::prompt::Reason;
use crate::snapshot::Kind;

declare_lint! {
    /// A symbolic link in the configuration leads to nothing.
    ///
    /// Roo skips it without a word. In a rules folder Roo joins a relative target to the link's path as text, so a
    /// link that works in a shell can still break when a folder above it is a link too.
    LINT = {
        id: "broken-symlink", level: Warning, run: Once(check),
        bad: "@@ .roo/rules/style.md -> ../docs/style.md\n@@ docs/style.md\nUse tabs.",
        good: "@@ .roo/rules/style.md -> ../../docs/style.md\n@@ docs/style.md\nUse tabs.",
    }
}

fn check(workspace: &Workspace, findings: &mut Findings) {
    let skipped = workspace.rules().sets().flat_map(|(_, set)| &set.skipped);
    let broken: FxHashSet<&str> = skipped.filter(|s| s.reason == Reason::BrokenLink).map(|s| s.path.as_str()).collect();
    for (at, entry) in super::followed_links(workspace) {
        let target = entry
            .link
            .as_deref()
            .filter(|target| !path::leaves_root(target))
            .unwrap_or("a place outside the workspace");
        let message = match entry.kind {
            Kind::Missing => format!("this link leads to {target}, which does not exist, so Roo skips it"),
            _ if broken.contains(at) => format!(
                "Roo reads this link as one to {target}, which does not exist, because a folder above it is a link too"
            ),
            _ => continue,
        };
        findings.add(Location::file(workspace, at), message);
    }
}

#[cfg(all(test, unix))]
mod tests {
    #[test]
    fn follows_a_link_as_roo_does() {
        let fixture = "@@ .roo/rules -> ../ai/roo/rules\n@@ ai/roo/rules/a.md -> ../../a.md\n@@ ai/a.md\nText.\n@@ .roomodes -> gone";
        assert_eq!(
            crate::testing::Fixture::new(fixture).findings(),
            [".roo/rules/a.md:1 broken-symlink", ".roomodes:1 broken-symlink"]
        );
    }
}
