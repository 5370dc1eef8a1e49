use crate::lint::prelude::*;

declare_lint! {
    /// Rules are in a single `.roorules` or `.clinerules` file.
    ///
    /// That works until anyone adds a file to the matching rules folder, in the project or in their own `~/.roo`.
    /// `roo-ls migrate` moves the file into the folder.
    LINT = {
        id: "legacy-rules", level: Info, run: Once(check),
        bad: "@@ .roorules\nUse tabs.",
        good: "@@ .roo/rules/01-style.md\nUse tabs.",
    }
}

fn check(workspace: &Workspace, findings: &mut Findings) {
    for (mode, set) in super::sets_in_use(workspace) {
        for file in
            set.files.iter().filter(|file| file.folder.is_none() && layout::single_file_mode(&file.path).is_some())
        {
            let message = format!(
                "any file in .roo/{}/ would switch this one off; `roo-ls migrate` moves it there",
                layout::for_mode("rules", mode)
            );
            findings.add(Location::file(workspace, &file.path), message);
        }
    }
}
