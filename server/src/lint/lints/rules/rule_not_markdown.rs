use crate::lint::prelude::*;

declare_lint! {
    /// A file in a rules folder is not Markdown.
    ///
    /// Roo sends every file of the folder, so an editor's `style.md~` or a merge's `style.md.orig` is sent too. Teams
    /// that keep only `*.md` there can switch this on.
    LINT = {
        id: "rule-not-markdown", level: Off, run: Once(check),
        bad: "@@ .roo/rules/style.md.orig\nUse spaces.",
        good: "@@ .roo/rules/style.md\nUse tabs.",
    }
}

fn check(workspace: &Workspace, findings: &mut Findings) {
    for file in workspace.rules().sets().flat_map(|(_, set)| &set.files).filter(|file| file.folder.is_some()) {
        if !path::split_extension(path::name(&file.found_at)).1.eq_ignore_ascii_case("md") {
            findings
                .add(Location::file(workspace, &file.found_at), "this is not a `.md` file, but Roo sends it anyway");
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_files_that_a_folder_sends_count() {
        let fixture = "
@@ .roo/rules/a.MD
@@ .roo/rules/a.md.orig
Old.
^ not a `.md` file
@@ .roo/rules/a.md.bak
@@ .roorules-code
Single.
";
        crate::testing::assert_lint(&super::LINT, fixture);
    }
}
