use std::collections::BTreeMap;

use crate::lint::prelude::*;
use crate::model::references::{self, ModeForm};

declare_lint! {
    /// Instructions name a mode that does not exist, but resembles one that does.
    ///
    /// The model's switch to it fails. A mode is named by `<mode>x</mode>`, or in backticks or quotes next to the word
    /// "mode". List the modes that are defined outside the repository under `known-modes`.
    LINT = {
        id: "unknown-mode-reference", level: Warning, run: Once(check),
        bad: "@@ .roo/rules/flow.md\nPlan in the `archtect` mode.",
        good: "@@ .roo/rules/flow.md\nPlan in the `architect` mode.",
    }
}

/// The maximum number of comparisons between unknown names and slugs.
const MAX_COMPARISONS: usize = 1_000_000;

/// Finding the references means parsing Markdown, which is too slow to do before an editor's first answer.
fn check(workspace: &Workspace, findings: &mut Findings) {
    for document in workspace.documents().iter().filter(|document| references::ROLES.contains(&document.role)) {
        check_document(workspace, document, findings);
    }
}

fn check_document(workspace: &Workspace, document: &Document, findings: &mut Findings) {
    let references = document.references();
    let mut unknown: BTreeMap<&str, Vec<_>> = BTreeMap::new();
    for reference in references.modes.iter().filter(|reference| reference.form != ModeForm::Code) {
        let name = reference.span.text(document.text());
        // A slug that has a rules folder is not a typo. `unknown-mode-rules` reports that its mode is missing.
        if !workspace.knows_mode(name) && !workspace.snapshot.is_folder(&layout::for_mode(layout::RULES, Some(name))) {
            unknown.entry(name).or_default().push(reference);
        }
    }
    let modes = workspace.modes();
    for (name, uses) in unknown.into_iter().take(MAX_COMPARISONS / modes.all.len()) {
        let slugs = modes.intended_slugs().chain(workspace.settings().known_modes.iter().map(String::as_str));
        let Some(meant) = words::nearest(name, slugs.filter(|slug| could_be_typo(name, slug))) else { continue };
        // Prose may refer to a mode by its display name.
        let letters = |text: &str| words::folded(text).replace(|c: char| !c.is_alphanumeric(), "");
        let is_name = name.eq_ignore_ascii_case(meant)
            || (name.contains(char::is_uppercase) && modes.all.iter().any(|mode| letters(&mode.name) == letters(name)));
        let wrong: Vec<Span> = uses
            .iter()
            .filter(|reference| reference.form == ModeForm::Tag || !is_name)
            .map(|reference| reference.span)
            .collect();
        let Some(&first) = wrong.first() else { continue };
        let message = format!("there is no mode `{name}`{}", words::did_you_mean(Some(meant)));
        let edits: Vec<Edit> = wrong.iter().map(|&span| Edit::replace(span, meant)).collect();
        findings.add(document.at(first), message).unsafe_edit(format!("Change it to `{meant}`"), edits);
    }
}

/// Whether `name` could be a typo of `slug`. Other things have modes too, so `preview` is not taken for `review`.
fn could_be_typo(name: &str, slug: &str) -> bool {
    let [name, slug] = [name, slug].map(words::folded);
    let is_other_word = name.len() == slug.len() && slug.len() <= 5 && !name.chars().all(|c| slug.contains(c));
    (name.chars().next() == slug.chars().next() || slug.len() > 8) && !is_other_word
}

#[cfg(test)]
mod tests {
    #[test]
    fn marks_typos_once_and_ignores_other_words() {
        let fixture = r#"
@@ .roorules
Switch to the `debgu` mode, then to mode "debgu".
               ^^^^^ did you mean `debug`?
The `node` mode, `core` mode, `task` mode, `strict` mode, `Code` mode, `debgu` and <mode>mode</mode>.
<mode>Code</mode>
      ^^^^ did you mean `code`?
@@ .roo/rules-debug2/a.md
You are the `debug2` mode.
"#;
        crate::testing::assert_lint(&super::LINT, fixture)
            .fixes_line_to(r#"Switch to the `debug` mode, then to mode "debug"."#);
    }

    #[test]
    fn reads_a_field_through_its_escapes_and_only_the_whole_word_mode() {
        let fixture = r#"
@@ .roomodes
customModes:
  - {slug: a, name: A, groups: [], roleDefinition: "Use \"debgu\" mode, not démode 'codee' or 'codee' modes."}
                                                          ^^^^^ did you mean `debug`?
"#;
        crate::testing::assert_lint(&super::LINT, fixture);
    }
}
