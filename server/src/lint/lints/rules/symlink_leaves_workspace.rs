use crate::lint::prelude::*;
use crate::snapshot::Kind;

declare_lint! {
    /// A symbolic link in the configuration leads out of the workspace.
    ///
    /// What it leads to differs from one machine to the next, and a link in a cloned repository can make Roo send a
    /// private file to the model. A check never prints or changes anything outside.
    LINT = {
        id: "symlink-leaves-workspace", level: Warning, run: Once(check),
        bad: "@@ .roo/rules/notes.md -> ../../../notes.md\n@@ ../notes.md\nMy own notes.",
        good: "@@ .roo/rules/notes.md -> ../../docs/notes.md\n@@ docs/notes.md\nThe team's notes.",
    }
}

fn check(workspace: &Workspace, findings: &mut Findings) {
    for (link, entry) in super::followed_links(workspace) {
        if matches!(entry.kind, Kind::Outside)
            || (link == layout::SETTINGS && path::leaves_root(workspace.snapshot.real_path(link)))
        {
            let message = "this link leads out of the workspace, so what Roo reads here differs between machines and is not checked";
            findings.add(Location::file(workspace, link), message);
        }
    }
    // A link that is also an entry of the snapshot is configuration itself, and was reported above.
    for link in
        workspace.snapshot.places.unsearched_links.iter().filter(|link| workspace.snapshot.entry(link).is_none())
    {
        let message =
            "this link leads out of the workspace, and Roo looks behind it for subfolder rules, which are not checked";
        findings.add(Location::file(workspace, link), message);
    }
}

#[cfg(all(test, unix))]
mod tests {
    #[test]
    fn nothing_behind_the_link_is_named() {
        let fixture = "@@ .roo -> ../mine\n@@ ../mine/rules/10-a.md\n@@ ../mine/rules/2-b.md -> gone\n@@ ../mine/rules-x/a.md\n@@ ../mine/mcp.json\n{";
        assert_eq!(crate::testing::Fixture::new(fixture).findings(), [".roo:1 symlink-leaves-workspace"]);
    }
}
