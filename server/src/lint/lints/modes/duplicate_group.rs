use super::Refusals;
use crate::lint::prelude::*;
use crate::model::file_regex;
use crate::model::modes::{DeclaredGroup, Fault};
use crate::syntax::Style;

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
        let [one, other] = [first, repeat].map(|group| group.options().filter(|options| !options.entries().is_empty()));
        // If the options differ, any fix changes what the mode may edit. A restriction is never dropped.
        match (one, other) {
            _ if [first, repeat].iter().any(|group| group.item().items().len() > 2) => finding,
            (one, other) if one.map(Node::to_json) == other.map(Node::to_json) => {
                finding.safe_edit("Remove the duplicate", removal(repeat))
            }
            (None, _) => finding.unsafe_edit("Keep only the one with options", removal(first)),
            (_, None) => finding.unsafe_edit("Keep only the one with options", removal(repeat)),
            _ if first.item().style == Style::Alias => finding,
            (Some(one), Some(other)) => {
                let edits = merge(document.text(), one, other).map(|edits| [edits, removal(repeat)].concat());
                finding.unsafe_edit("Merge the two into one that allows both", edits.unwrap_or_default())
            }
        };
    });
}

/// Edits that add the options `other` to `options`. `None` if one of them would be lost.
fn merge(text: &str, options: &Node, other: &Node) -> Option<Vec<Edit>> {
    let mut edits = Vec::new();
    for entry in other.entries() {
        let Some(own) = options.get(&entry.name) else {
            edits.extend(edit::insert_entry(
                text,
                options,
                usize::MAX,
                &entry.name,
                &edit::inline(&entry.value.to_json()),
            ));
            continue;
        };
        let joined = match (&*entry.name, own.as_str(), entry.value.as_str()) {
            _ if own.to_json() == entry.value.to_json() => continue,
            ("fileRegex", Some(one), Some(other)) => file_regex::union(&[one, other])?,
            ("description", Some(one), Some(other)) => format!("{one}; {other}"),
            _ => return None,
        };
        edits.push(edit::set_string(text, own, &joined));
    }
    (options.style != Style::Alias).then_some(edits)
}

#[cfg(test)]
mod tests {
    #[test]
    fn no_pattern_is_dropped() {
        let fixture = r"
@@ .roomodes
customModes:
  - groups: [[edit, {fileRegex: a}], [edit, {fileRegex: b, description: B}], [edit, {fileRegex: c}]]
                                      ^^^^ twice
                                                                              ^^^^ twice
";
        let merged = r#"- groups: [[edit, {fileRegex: a|b|c, description: "B"}]]"#;
        crate::testing::assert_lint(&super::LINT, fixture).has_safe_fixes(0).fixes_line_to(merged);
    }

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
