use super::{Refusals, first_line_of};
use crate::lint::prelude::*;
use crate::model::modes::{DeclaredGroup, Fault};
use crate::target::fields;
use crate::target::tools;

declare_lint! {
    /// An item of `groups` is not a group that Roo knows, or is neither `name` nor `[name, options]`.
    ///
    /// The groups are `read`, `edit`, `command`, `mcp` and `modes`, in lower case. Any other item makes Roo drop every
    /// mode of the file. A group with options is a list of exactly two items inside the list of groups.
    LINT = {
        id: "invalid-group", level: Error, run: Each(&[Role::Modes], check),
        bad: "@@ .roomodes\ncustomModes:\n  - groups:\n      - Read\n      - edit: { fileRegex: \\.md$ }",
        good: "@@ .roomodes\ncustomModes:\n  - groups:\n      - read\n      - [edit, { fileRegex: \\.md$ }]",
    }
}

/// Other names that people use for the groups.
const SYNONYMS: [(&str, &[&str]); 4] = [
    ("read", &["view", "search", "readonly"]),
    ("edit", &["write", "modify", "create"]),
    ("command", &["shell", "terminal", "execute", "exec", "bash", "run", "cmd"]),
    ("mcp", &["mcpservers", "usemcp"]),
];

fn check(_: &Workspace, document: &Document, findings: &mut Findings) {
    let text = document.text();
    Refusals::each(document, findings, |fault, refusals| match fault {
        Fault::GroupName { list, index } => unknown_name(text, DeclaredGroup { list, index: *index }, refusals),
        Fault::GroupShape { list, index } => wrong_shape(text, DeclaredGroup { list, index: *index }, refusals),
        _ => {}
    });
}

fn group_meant(name: &str) -> Option<&'static str> {
    let by_synonym = || SYNONYMS.iter().find(|(_, others)| others.contains(&&*words::folded(name))).map(|(it, _)| *it);
    let by_tool = || tools::group_of(name);
    words::nearest(name, fields::names(&fields::GROUPS)).or_else(by_synonym).or_else(by_tool)
}

fn unknown_name(text: &str, group: DeclaredGroup<'_>, refusals: &mut Refusals<'_>) {
    let (node, name) = (group.name_node(), group.name().unwrap_or_default());
    let known = fields::names(&fields::GROUPS);
    let meant = group_meant(name);
    let hint =
        meant.map_or_else(|| format!("; the groups are {}", words::list(known, "and")), |_| words::did_you_mean(meant));
    let finding =
        refusals.add(first_line_of(text, node.span), format!("there is no group `{}`{hint}", words::excerpt(name, 60)));

    // Only the start of a very long list is searched, since this runs for each of its items.
    let mut listed = (0..group.list.items().len().min(100)).map(|index| DeclaredGroup { index, ..group });
    // If several items mean the same group, the one with options is renamed, or else the first.
    let rank = |group: &DeclaredGroup<'_>| (group.options().is_none(), group.index);
    let is_same_group = |other: &DeclaredGroup<'_>| {
        other.name() == meant || (rank(other) < rank(&group) && other.name().and_then(group_meant) == meant)
    };
    let duplicate = meant.and_then(|_| listed.find(is_same_group));
    let is_case_typo = meant.is_some_and(|meant| meant.eq_ignore_ascii_case(name));
    if let (Some(meant), None) = (meant, duplicate) {
        finding.edit(is_case_typo, format!("Change it to `{meant}`"), [edit::set_string(text, node, meant)]);
    } else if group.options().is_none() {
        // Options are a restriction, so an item that has any is never simply removed.
        let is_repeat = is_case_typo
            && duplicate.is_some_and(|duplicate| duplicate.name() == meant && duplicate.options().is_none());
        finding.edit(is_repeat, "Remove it", edit::remove_item(text, group.list, group.index));
    }
}

fn wrong_shape(text: &str, group: DeclaredGroup<'_>, refusals: &mut Refusals<'_>) {
    let item = group.item();
    let span = if item.span.is_empty() {
        crate::text::line_around(text, item.span.start)
    } else {
        first_line_of(text, item.span)
    };
    let found = item.as_list().map_or(item.kind().into(), |items| format!("a list of {}", items.len()));
    let finding = refusals
        .add(span, format!("a group is a name or a pair such as `[edit, {{fileRegex: …}}]`, and this is {found}"));
    let before = group.index.checked_sub(1).map(|index| (index, &group.list.items()[index]));
    let rewrite = |index, name, options| Some(edit::replace_item(text, group.list, index, &spell(name, options)?));
    if item.is_null() {
        finding.unsafe_edit("Remove the empty item", edit::remove_item(text, group.list, group.index));
    } else if let Some((name, options)) = intended(item) {
        finding.unsafe_edit("Rewrite it in that form", rewrite(group.index, name, options).unwrap_or_default());
    } else if let Some((index, _)) = before.filter(|(_, node)| node.as_str() == Some("edit"))
        && item.get("fileRegex").is_some()
        && let Some(mut edits) = rewrite(index, "edit", vec![item])
    {
        edits.extend(edit::remove_item(text, group.list, group.index));
        finding.unsafe_edit("Make these the options of `edit`", edits);
    }
}

/// The name and the mappings of options in `[edit]`, `[edit, {…}, {…}]`, `edit: {…}` or `{edit: , fileRegex: …}`.
fn intended(item: &Node) -> Option<(&str, Vec<&Node>)> {
    let is_options = |node: &&Node| node.as_map().is_some();
    if let [name, rest @ ..] = item.items() {
        let is_clear = rest.iter().all(|node| is_options(&node) || node.is_null());
        return name.as_str().filter(|_| is_clear).map(|name| (name, rest.iter().filter(is_options).collect()));
    }
    let entry = item.entries().first().filter(|entry| fields::find(&fields::GROUPS, &entry.name).is_some())?;
    let value = &entry.value;
    let is_clear = value.is_null()
        || is_options(&value)
        || (value.as_list().is_some() && value.items().iter().all(|n| is_options(&n)));
    is_clear.then(|| (&*entry.name, [item, value].into_iter().chain(value.items()).filter(is_options).collect()))
}

/// Formats a group as source. `None` if an option would be lost, is really another group, or would be invalid.
fn spell(name: &str, options: Vec<&Node>) -> Option<String> {
    let mut merged = serde_json::Map::new();
    for entry in options.into_iter().flat_map(Node::entries).filter(|entry| &*entry.name != name) {
        let (value, is_group) = (entry.value.to_json(), fields::find(&fields::GROUPS, &entry.name).is_some());
        if is_group || merged.insert(entry.name.to_string(), value).is_some() {
            return None;
        }
    }
    let has_texts = fields::names(&fields::OPTIONS).filter_map(|key| merged.get(key)).all(|value| value.is_string());
    let group = if merged.is_empty() { name.into() } else { serde_json::json!([name, merged]) };
    has_texts.then(|| edit::inline(&group))
}

#[cfg(test)]
mod tests {
    use crate::testing::{Fixture, assert_lint};

    #[test]
    fn only_the_fix_for_letter_case_is_safe() {
        let fixture = "
@@ .roomodes
customModes:
  - groups: [Read, write, web]
             ^^^^ did you mean `read`?
                   ^^^^^ did you mean `edit`?
                          ^^^ the groups are `read`, `edit`, `command`, `mcp` and `modes`
";
        assert_lint(&super::LINT, fixture).has_safe_fixes(1).fixes_line_to("- groups: [read, edit]");
    }

    #[test]
    fn no_fix_drops_an_option_or_a_comment_or_repeats_a_group() {
        for (groups, fixed) in [
            ("[write, modify]", "[edit]"),
            ("[{edit: {max: 3}}]", r#"[["edit", {"max": 3}]]"#),
            ("[{edit: {fileRegex: [a, b]}}]", ""),
            ("[[edit, {fileRegex: a}, {fileRegex: b}]]", ""),
            ("[edit, read, {fileRegex: a}]", ""),
            ("\n    - edit: # docs only\n        fileRegex: a", ""),
        ] {
            let file = |groups| format!("customModes:\n  - groups: {groups}\n");
            let after = Fixture::default().write(".roomodes", file(groups)).fix(&super::LINT).read(".roomodes");
            assert_eq!(after, file(if fixed.is_empty() { groups } else { fixed }));
        }
    }

    #[test]
    fn a_rewritten_group_keeps_its_restriction() {
        for groups in [
            "\n      - edit:\n          fileRegex: \\.md$",
            "\n      - edit:\n        fileRegex: \\.md$",
            "\n      - edit\n      - fileRegex: \\.md$",
            " [[edit, {fileRegex: \\.md$}, {description: Docs}]]",
            " [read, edit, {fileRegex: \\.md$}]",
        ] {
            let fixture = Fixture::default();
            let text = format!("customModes:\n  - slug: a\n    name: A\n    roleDefinition: R\n    groups:{groups}\n");
            fixture.write(".roomodes", text).fix(&super::LINT);
            assert_eq!(fixture.workspace().modes().get("a").unwrap().edit_pattern(), Some(r"\.md$"), "{groups}");
        }
    }
}
