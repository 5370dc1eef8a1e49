use crate::lint::prelude::*;

declare_lint! {
    /// A file or folder of the configuration cannot be read, so nothing in it is checked.
    ///
    /// Roo, run by the same user, skips it too. `roo-ls --check` names it whatever the settings say, and exits
    /// with status 2.
    LINT = {
        id: "unreadable-file", level: Warning, run: Once(check),
        bad: "@@ .roo/rules/style.md (not readable)",
        good: "@@ .roo/rules/style.md\nUse tabs.",
    }
}

fn check(workspace: &Workspace, findings: &mut Findings) {
    for (entry, cause) in workspace.unreadable() {
        findings.add(
            Location::file(workspace, entry),
            format!("{entry} is not checked, because it cannot be read: {cause}"),
        );
    }
}
