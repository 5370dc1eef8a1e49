use super::{Refusals, head};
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

/// What people call the groups.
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
        Fault::GroupShape { list, index } => misshapen(text, DeclaredGroup { list, index: *index }, refusals),
        _ => {}
    });
}

fn unknown_name(text: &str, group: DeclaredGroup<'_>, refusals: &mut Refusals<'_>) {
    let (node, name) = (group.name_node(), group.name().unwrap_or_default());
    let known = fields::names(&fields::GROUPS);
    let by_synonym =
        SYNONYMS.iter().find(|(_, others)| others.contains(&&*words::folded(name))).map(|(group, _)| *group);
    let by_tool = tools::GRANTED_BY.iter().find(|(tool, _)| *tool == name).map(|(_, group)| *group);
    let meant = words::nearest(name, known.clone()).or(by_synonym).or(by_tool);
    let hint =
        meant.map_or_else(|| format!("; the groups are {}", words::list(known, "and")), |_| words::did_you_mean(meant));
    let finding =
        refusals.add(head(text, node.span), format!("there is no group `{}`{hint}", words::excerpt(name, 60)));

    // A list that is longer than any real one is not searched again for each of its items.
    let mut listed = (0..group.list.items().len().min(100)).map(|index| DeclaredGroup { index, ..group });
    let twin = listed.find(|other| meant.is_some() && other.name() == meant);
    let is_case_slip = meant.is_some_and(|meant| meant.eq_ignore_ascii_case(name));
    if let (Some(meant), None) = (meant, twin) {
        finding.edit(is_case_slip, format!("Change it to `{meant}`"), [edit::set_string(text, node, meant)]);
    } else if group.options().is_none() {
        // Options are a restriction, so an item that has some is never just dropped.
        let is_repeat = is_case_slip && twin.is_some_and(|twin| twin.options().is_none());
        finding.edit(is_repeat, "Remove it", edit::remove_item(text, group.list, group.index));
    }
}

fn misshapen(text: &str, group: DeclaredGroup<'_>, refusals: &mut Refusals<'_>) {
    let item = group.item();
    let span =
        if item.span.is_empty() { crate::text::line_around(text, item.span.start) } else { head(text, item.span) };
    let found = item.as_list().map_or(item.kind().into(), |items| format!("a list of {}", items.len()));
    let finding = refusals
        .add(span, format!("a group is a name or a pair such as `[edit, {{fileRegex: …}}]`, and this is {found}"));
    let before = group.index.checked_sub(1).map(|index| (index, &group.list.items()[index]));
    let rewrite = |index, (name, options)| edit::replace_item(text, group.list, index, &spell(name, options));
    if item.is_null() {
        finding.risky_edit("Remove the empty item", edit::remove_item(text, group.list, group.index));
    } else if let Some(intended) = intended(item) {
        finding.risky_edit("Rewrite it in that form", rewrite(group.index, intended));
    } else if let Some((index, name)) = before.and_then(|(index, node)| Some((index, node.as_str()?)))
        && item.get("fileRegex").is_some()
    {
        let mut edits = rewrite(index, (name, vec![item]));
        edits.extend(edit::remove_item(text, group.list, group.index));
        finding.risky_edit(format!("Make these the options of `{}`", words::excerpt(name, 20)), edits);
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

/// In JSON, which is right in a file of either language.
fn spell(name: &str, options: Vec<&Node>) -> String {
    let entries = options.into_iter().flat_map(Node::entries).filter(|entry| &*entry.name != name);
    let pairs: Vec<String> = entries
        .filter_map(|e| Some(format!("{}: {}", edit::quoted(&e.name), edit::quoted(e.value.as_str()?))))
        .collect();
    if pairs.is_empty() { edit::quoted(name) } else { format!("[{}, {{{}}}]", edit::quoted(name), pairs.join(", ")) }
}

#[cfg(test)]
mod tests {
    use crate::testing::{Fixture, assert_lint};

    #[test]
    fn only_letter_case_is_mended_unasked() {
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
