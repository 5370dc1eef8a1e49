use super::Refusals;
use crate::lint::prelude::*;
use crate::model::modes::{DeclaredGroup, Fault};

declare_lint! {
    /// A mode lists the same tool group twice.
    ///
    /// Roo then drops every mode of the file. To allow several kinds of file, give `edit` one `fileRegex` with
    /// alternatives.
    LINT = {
        id: "duplicate-group", level: Error, run: Each(&[Role::Modes], check),
        bad: "@@ .roomodes\ncustomModes:\n  - groups: [read, edit, read]",
        good: "@@ .roomodes\ncustomModes:\n  - groups: [read, edit]",
    }
}

fn check(_: &Workspace, document: &Document, findings: &mut Findings) {
    Refusals::each(document, findings, |fault, refusals| {
        let Fault::DuplicateGroup { list, first, repeat } = fault else { return };
        let [first, repeat] = [*first, *repeat].map(|index| DeclaredGroup { list, index });
        let message = format!("group `{}` is listed twice", repeat.name().unwrap_or_default());
        let finding = refusals.add(repeat.name_node().span, message);
        finding.related(document.at(first.name_node().span), "first listed here");

        let removal = |group: DeclaredGroup<'_>| edit::remove_item(document.text(), list, group.index);
        let options = |group: DeclaredGroup<'_>| {
            group.options().map(|options| ["fileRegex", "description"].map(|key| options.text(key).map(str::to_owned)))
        };
        // If the options differ, dropping either changes what the mode may edit. The restricted one is the safer guess.
        if options(first) == options(repeat) {
            finding.safe_edit("Remove the repeat", removal(repeat));
        } else if first.options().is_none() {
            finding.risky_edit("Keep only the one with options", removal(first));
        } else {
            finding.risky_edit("Keep only the first", removal(repeat));
        }
    });
}

#[cfg(test)]
mod tests {
    #[test]
    fn keeps_the_restricted_one_and_only_when_asked() {
        let fixture = r"
@@ .roomodes
customModes:
  - groups: [edit, [edit, {fileRegex: a}]]
                    ^^^^ group `edit` is listed twice
";
        let checked = crate::testing::assert_lint(&super::LINT, fixture);
        checked.has_safe_fixes(0).fixes_line_to("- groups: [[edit, {fileRegex: a}]]");
    }
}
