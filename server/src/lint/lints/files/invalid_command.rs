use super::{broken_front_matter, documents, unknown_mode};
use crate::lint::prelude::*;
use crate::model::front_matter::FrontMatter;

declare_lint! {
    /// A slash command is not listed, cannot be typed, or has front matter that Roo cannot use.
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

const FOLDER: &str = ".roo/commands";

fn check(workspace: &Workspace, findings: &mut Findings) {
    for document in documents(workspace, Role::Command) {
        let name = path::split_extension(path::name(&document.path)).0;
        if !name.chars().all(|c| c.is_ascii_alphanumeric() || "_.-".contains(c)) {
            let message = format!(
                "`/{name}` cannot be typed: a command's name holds only ASCII letters, digits, `_`, `.` and `-`"
            );
            findings.add(Location::file(workspace, &document.path), message);
        }
        if let Some(matter) = FrontMatter::parse(document.text()) {
            match broken_front_matter(document, &matter, findings) {
                Some(finding) => drop(finding.stake("Roo sends it as part of the prompt")),
                None => check_fields(workspace, document, &matter, findings),
            }
        }
    }
    let snapshot = &workspace.snapshot;
    for (at, entry) in snapshot.children(FOLDER).filter(|(at, _)| !path::name(at).starts_with('.')) {
        if let Some((first, _)) = snapshot.descendants(at).find(|(at, entry)| entry.is_file() && at.ends_with(".md")) {
            findings.add(
                Location::file(workspace, first),
                format!("Roo lists no command from a subfolder; move those of {at}/ up"),
            );
        } else if entry.is_file()
            && ["", "txt", "mdc", "markdown", "prompt", "toml"].contains(&path::split_extension(path::name(at)).1)
        {
            findings.add(Location::file(workspace, at), "Roo lists only `.md` files as commands");
        }
    }
}

fn check_fields(workspace: &Workspace, document: &Document, matter: &FrontMatter, findings: &mut Findings) {
    for key in ["description", "argument-hint", "mode"] {
        let Some(node) = matter.get(key).filter(|node| !node.is_null()) else { continue };
        let location = document.at(matter.locate(node.span));
        match node.as_str() {
            Some(slug) if key == "mode" => unknown_mode(workspace, location, slug, "Roo will not switch", findings),
            Some(_) => {}
            None => {
                let (span, written) = (location.span, location.span.text(document.text()));
                let finding = findings.add(
                    location,
                    format!("Roo drops `{key}`, because it is {} and not text; put it in quotes", node.kind()),
                );
                if node.style != crate::syntax::Style::Block && !written.contains('\n') {
                    finding.risky_edit("Quote it", [Edit::replace(span, edit::quoted(written))]);
                }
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
^ move those of .roo/commands/git/ up
@@ .roo/commands/git/push.md
@@ .roo/commands/ship it.md
Ship.
^ `/ship it` cannot be typed
@@ .roo/commands/test.txt
Test.
^ only `.md` files
@@ .roo/commands/helper.sh
";
        crate::testing::assert_lint(&super::LINT, fixture);
    }
}
