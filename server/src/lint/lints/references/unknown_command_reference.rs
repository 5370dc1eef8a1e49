use std::collections::BTreeMap;

use crate::lint::prelude::*;
use crate::model::references;

declare_lint! {
    /// Instructions name a slash command that does not exist, but resembles one that does.
    ///
    /// A command is named by `/name` in backticks. Another agent's `/spec:build` is `/spec-build` in Roo, where a name
    /// cannot hold a `:`. This is a warning if only such a separator differs. Otherwise it is an info, because the word
    /// may be a route of a web server, or a global command.
    LINT = {
        id: "unknown-command-reference", level: Warning, run: Each(references::ROLES, check),
        bad: "@@ .roo/rules/flow.md\nFinish with `/spec:build`.\n@@ .roo/commands/spec-build.md\nBuild the plan.",
        good: "@@ .roo/rules/flow.md\nFinish with `/spec-build`.\n@@ .roo/commands/spec-build.md\nBuild the plan.",
    }
}

/// The maximum number of comparisons between unknown names and commands.
const MAX_COMPARISONS: usize = 100_000;

fn check(workspace: &Workspace, document: &Document, findings: &mut Findings) {
    let text = document.text();
    let mut uses: BTreeMap<&str, Vec<Span>> = BTreeMap::new();
    for at in memchr::memmem::find_iter(text.as_bytes(), "`/").take(MAX_COMPARISONS) {
        let rest = &text[at + 2..];
        let after = rest.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || "_-.:".contains(c));
        let name = &rest[..rest.len() - after.len()];
        if !name.is_empty() && after.starts_with(['`', ' ']) {
            uses.entry(name).or_default().push(Span::of(name, text));
        }
    }
    if uses.is_empty() {
        return;
    }
    let known = || workspace.commands().all.iter().map(|command| &*command.name);
    for (name, spans) in uses.into_iter().take(MAX_COMPARISONS / known().len().max(1)) {
        let dashed = name.replace([':', '.'], "-");
        let Some(meant) = words::nearest(&dashed, known()).filter(|_| known().all(|known| known != name)) else {
            continue;
        };
        let is_respelled = words::folded(&dashed) == words::folded(meant);
        // Short words are often one letter apart, as `/test` and `/text` are.
        let is_other_word = !is_respelled && name.len() <= 4;
        if is_other_word || workspace.is_taken(name) || workspace.skills().all.iter().any(|skill| skill.name == name) {
            continue;
        }
        let message = format!("there is no command `/{name}`{}", words::did_you_mean(Some(&format!("/{meant}"))));
        let edits: Vec<Edit> = spans.iter().filter(|_| is_respelled).map(|span| Edit::replace(*span, meant)).collect();
        let finding = findings.add(document.at(spans[0]), message).info_if(!is_respelled);
        finding.unsafe_edit(format!("Change it to `/{meant}`"), edits);
    }
}

#[cfg(test)]
mod tests {
    use crate::model::settings::Level::{Info, Warning};

    #[test]
    fn marks_each_near_name_once() {
        let fixture = "
@@ .roo/commands/spec-build.md
@@ .roo/commands/review.md
@@ .roo/commands/test.md
@@ .roo/rules/a.md
Run `/spec:build now` or `/spec:build`.
      ^^^^^^^^^^ did you mean `/spec-build`?
Run `/reveiw`, `/review`, `/deploy`, `/text` and `/reviews/1`.
      ^^^^^^ did you mean `/review`?
";
        let checked = crate::testing::assert_lint(&super::LINT, fixture);
        checked.fixes_line_to("Run `/spec-build now` or `/spec-build`.");
        assert_eq!(checked.findings.iter().map(|finding| finding.level).collect::<Vec<_>>(), [Warning, Info]);
    }
}
