use super::{broken_front_matter, readable_documents, unknown_mode};
use crate::lint::prelude::*;
use crate::model::command::{self, CommandFile, Fault, NAME_RULE};
use crate::model::front_matter;
use crate::syntax::Style;

declare_lint! {
    /// A slash command is not listed, cannot be typed, loses its text, or has front matter that Roo cannot use.
    ///
    /// A command is a `.md` file directly in `.roo/commands/`, named with letters, digits, `_`, `.` and `-`. Broken
    /// front matter is sent as part of the prompt. `description`, `argument-hint` and `mode` must be text, and an
    /// unquoted `[file]` is a list.
    LINT = {
        id: "invalid-command", level: Warning, run: Once(check),
        bad: "@@ .roo/commands/review.md\n---\nargument-hint: [file]\nmode: reviewer\n---\nReview the file.",
        good: "@@ .roo/commands/review.md\n---\nargument-hint: \"[file]\"\nmode: ask\n---\nReview the file.",
    }
}

fn check(workspace: &Workspace, findings: &mut Findings) {
    for document in readable_documents(workspace, Role::Command) {
        let file = CommandFile::read(&document.path, document.text());
        for fault in &file.faults {
            report(workspace, document, file.name, fault, findings);
        }
        if let Some(mode) = &file.mode {
            unknown_mode(workspace, document, mode, "Roo will not switch", findings);
        }
    }
    for (file, problem) in command::misplaced_files(&workspace.snapshot, layout::COMMANDS) {
        findings.add(Location::file(workspace, file), problem.to_string());
    }
}

fn report(workspace: &Workspace, document: &Document, name: &str, fault: &Fault, findings: &mut Findings) {
    match fault {
        Fault::InvalidName => {
            findings.add(Location::file(workspace, &document.path), format!("`/{name}` cannot be typed: {NAME_RULE}"));
        }
        Fault::LosesBody => {
            broken_front_matter(document, &front_matter::Fault::Unclosed, findings)
                .consequence("the command sends no text");
        }
        Fault::FrontMatter(fault) => {
            broken_front_matter(document, fault, findings).consequence("Roo sends it as part of the prompt");
        }
        Fault::NotAString { key, value, span } => {
            let message = format!("Roo drops `{key}`, because it is {} and not text; put it in quotes", value.kind());
            let (finding, written) = (findings.add(document.at(*span), message), span.text(document.text()));
            if value.style != Style::Block && !written.contains('\n') {
                finding.unsafe_edit("Quote it", [Edit::replace(*span, edit::quoted(written))]);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn finds_commands_that_are_not_listed() {
        let fixture = "
@@ .roo/commands/git/commit.md
Commit.
^ move those of git/ up
@@ .roo/commands/git/push.md
@@ .roo/commands/ship it.md
Ship.
^ `/ship it` cannot be typed
@@ .roo/commands/test.txt
Test.
^ only `.md` files
@@ .roo/commands/helper.sh
@@ .roo/commands/fix.md
---
^^^ no closing `---`
description: Fix it

# Do the thing
";
        crate::testing::assert_lint(&super::LINT, fixture);
    }
}
