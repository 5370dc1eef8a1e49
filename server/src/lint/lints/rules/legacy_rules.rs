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
    for (file, mode) in workspace.rules().single_files().filter(|(_, mode)| super::is_in_use(workspace, *mode)) {
        let folder = layout::for_mode(layout::RULES, mode);
        let message = format!("any file in {folder}/ would switch this one off; `roo-ls migrate` moves it there");
        findings.add(Location::file(workspace, file), message);
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_a_file_in_use_is_reported() {
        let fixture = "
@@ .roorules-code
In use.
^ any file in .roo/rules-code/ would switch
@@ .clinerules-code
Shadowed.
@@ .roorules-nobody
For no mode.
";
        crate::testing::assert_lint(&super::LINT, fixture);
    }
}
