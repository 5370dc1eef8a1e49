use crate::lint::prelude::*;
use crate::syntax::markers::conflict_markers;

declare_lint! {
    /// A file still has the markers of a merge conflict.
    ///
    /// Roo reads both sides, and the markers too. An example of a conflict in a code block, or in a rule that is about
    /// conflicts, is not reported.
    LINT = {
        id: "merge-conflict", level: Warning, run: Each(ROLES, check),
        bad: "@@ .roo/rules/style.md\n<<<<<<< HEAD\nUse tabs.\n=======\nUse spaces.\n>>>>>>> main",
        good: "@@ .roo/rules/style.md\nUse tabs.",
    }
}

const ROLES: &[Role] = &[Role::Modes, Role::Rule, Role::RooIgnore, Role::Skill, Role::Command, Role::Briefing];

fn check(workspace: &Workspace, document: &Document, findings: &mut Findings) {
    let text = document.text();
    if memchr::memmem::find(text.as_bytes(), b"<<<<<<< ").is_none() || super::has_syntax_error(workspace, document) {
        return;
    }
    // XML has no code blocks, so an example in it cannot be told from a real conflict.
    if document.path.ends_with(".xml") && text.to_ascii_lowercase().contains("conflict") {
        return;
    }
    let is_fence = |line: &str| line.trim_start().starts_with("```") || line.trim_start().starts_with("~~~");
    let fences: Vec<usize> =
        crate::text::lines(text).filter(|(_, line)| is_fence(line)).map(|(at, _)| at.start).collect();
    let is_fenced = |span: Span| fences.partition_point(|fence| *fence < span.start) % 2 == 1;
    let markers: Vec<(Span, &str)> = conflict_markers(text).filter(|(_, line)| !line.starts_with('|')).collect();
    for three in markers.windows(3) {
        let [(opening, ours), (_, "======="), (_, theirs)] = *three else { continue };
        // Roo's own tool for edits writes `<<<<<<< SEARCH`.
        let is_git = ours.starts_with("<<<<<<< ") && theirs.starts_with(">>>>>>> ") && !theirs.ends_with(" REPLACE");
        if is_git && !is_fenced(opening) {
            findings
                .add(document.at(opening), "this merge conflict is not resolved, so Roo reads both sides; keep one");
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::Fixture;

    #[test]
    fn ignores_examples_and_files_with_syntax_errors() {
        let conflict = "<<<<<<< HEAD\r\na\r\n||||||| base\r\n=======\r\nb\r\n>>>>>>> main\r\n";
        let fixture = Fixture::new(&format!(
            "@@ .rooignore\n.env\n{conflict}@@ .roomodes\ncustomModes: []\n{conflict}@@ .roo/rules/a.md\n```\n{conflict}```
<<<<<<< SEARCH\na\n=======\nb\n>>>>>>> REPLACE\n@@ .roo/rules/b.xml\n<conflict>\n{conflict}</conflict>"
        ));
        let found = fixture.findings();
        let conflicts: Vec<_> = found.iter().filter(|finding| finding.ends_with("merge-conflict")).collect();
        assert_eq!(conflicts, [".rooignore:2 merge-conflict"]);
    }
}
