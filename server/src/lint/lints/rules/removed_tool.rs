use super::{and_elsewhere, instructions, tool_mentions};
use crate::lint::prelude::*;
use crate::target::tools::REMOVED;

declare_lint! {
    /// Instructions name a tool that Roo no longer has.
    ///
    /// The model tries to call it, fails, and wastes a turn. Each tool is reported once per file.
    LINT = {
        id: "removed-tool", level: Info, run: Each(super::INSTRUCTING, check),
        bad: "@@ .roo/rules/edits.md\nAppend with `insert_content`.",
        good: "@@ .roo/rules/edits.md\nAppend with `apply_diff`.",
    }
}

fn check(_: &Workspace, document: &Document, findings: &mut Findings) {
    let mut found = [(None, 0); REMOVED.len()];
    for (span, word) in instructions(document).into_iter().flat_map(|(span, _)| tool_mentions(document, span)) {
        if let Some(index) = REMOVED.iter().position(|(tool, ..)| *tool == word) {
            found[index] = (found[index].0.or(Some(span)), found[index].1 + 1);
        }
    }
    for ((first, count), (tool, version, today)) in found.into_iter().zip(REMOVED) {
        if let Some(span) = first {
            findings
                .add(document.at(span), format!("Roo {version} removed `{tool}`{}; use {today}", and_elsewhere(count)));
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_tool_is_reported_once_with_a_count() {
        let fixture = "
@@ .roorules
Use insert_content, and insert_content again, but not my_insert_content.
    ^^^^^^^^^^^^^^ (2 mentions here); use `apply_diff`
";
        crate::testing::assert_lint(&super::LINT, fixture);
    }
}
