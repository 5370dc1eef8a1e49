use crate::lint::prelude::*;
use crate::lint::{find, suppress};

declare_lint! {
    /// The settings of roo-ls have a mistake: an unknown key or lint code, a wrong type, or a malformed glob.
    ///
    /// An editor shows it on `.roo/roo-ls.yaml`. The command line prints it and exits with status 2, so that a
    /// misspelt setting can never switch a check off unnoticed.
    LINT = {
        id: "invalid-settings", level: Error, run: Once(check),
        bad: "@@ .roo/roo-ls.yaml\nlints: { broken-links: error }",
        good: "@@ .roo/roo-ls.yaml\nlints: { broken-link: error }",
    }
}

fn check(workspace: &Workspace, findings: &mut Findings) {
    let Some(content) = workspace.snapshot.content(layout::SETTINGS) else { return };
    let file = workspace.settings_file();
    let mut problems = file.problems.clone();
    if let Some(root) = &file.root {
        let entries = |key| root.get(key).map(Node::entries).unwrap_or_default();
        let items = |key| root.get(key).map(Node::items).unwrap_or_default();
        let ignores = entries("per-file-ignores");
        let codes = entries("lints").iter().map(|entry| &entry.key).chain(ignores.iter().flat_map(|e| e.value.items()));
        problems.extend(codes.filter_map(|code| Some((code.span, find(code.as_str().unwrap_or_default()).err()?))));
        let globs = ignores.iter().map(|entry| &entry.key).chain(items("exclude"));
        let too_many = format!("there are more globs than the limit of {}", words::thousands(suppress::MOST_GLOBS));
        problems.extend(globs.clone().nth(suppress::MOST_GLOBS).map(|glob| (glob.span, too_many)));
        problems.extend(globs.take(suppress::MOST_GLOBS).filter_map(|glob| {
            Some((glob.span, format!("this is not a valid glob: {}", suppress::glob(glob.as_str()?).err()?.kind())))
        }));
    }
    if workspace.snapshot.is_private(layout::SETTINGS) && !problems.is_empty() {
        findings.add(Location::file(workspace, layout::SETTINGS), "the settings that this link leads to are not valid");
        return;
    }
    for (span, message) in problems {
        findings.add(Location::new(layout::SETTINGS, content, span), message);
    }
}
