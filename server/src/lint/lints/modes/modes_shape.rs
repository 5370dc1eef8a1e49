use super::{Refusals, first_line_of};
use crate::lint::prelude::*;
use crate::model::modes::Fault;
use crate::syntax::Style;
use crate::target::fields::LIST_KEY;
use crate::text::{line_around, line_ending, lines};

declare_lint! {
    /// A modes file has content, but no `customModes` list of modes.
    ///
    /// Roo loads nothing from such a file, and when the key is missing or misspelt it does not say so. An empty file,
    /// comments alone and `customModes:` without a value are fine.
    LINT = {
        id: "modes-shape", level: Error, run: Each(&[Role::Modes], check),
        bad: "@@ .roomodes\ncustom_modes:\n  - slug: review",
        good: "@@ .roomodes\ncustomModes:\n  - slug: review",
    }
}

fn check(_: &Workspace, document: &Document, findings: &mut Findings) {
    let text = document.text();
    Refusals::each(document, findings, |fault, refusals| match fault {
        Fault::NoList { root } => no_list(text, root, refusals),
        Fault::NotAList { list } => {
            let message = format!("`{LIST_KEY}` must be a list of modes, and is {}", list.kind());
            let finding = refusals.add(first_line_of(text, list.span), message);
            if is_mode(list) {
                finding.message += "; start each mode with `- `";
                finding.unsafe_edit("Make it a list of one mode", wrap_in_list(text, list, ""));
            } else if let Some(first) = list.entries().first().filter(|first| first.value.as_map().is_some()) {
                finding.message += &format!("; start each mode like `- slug: {}`", words::excerpt(&first.name, 60));
                finding.unsafe_edit(
                    "Make each key the slug of an item",
                    keys_to_items(document, list).unwrap_or_default(),
                );
            }
        }
        Fault::NotAMode { list, index } => {
            let item = &list.items()[*index];
            let span =
                if item.span.is_empty() { line_around(text, item.span.start) } else { first_line_of(text, item.span) };
            let finding =
                refusals.add(span, format!("each item of `{LIST_KEY}` must be a mode, and this is {}", item.kind()));
            if item.is_null() {
                finding.unsafe_edit("Remove the empty item", edit::remove_item(text, list, *index));
            }
        }
        _ => {}
    });
}

fn is_mode(node: &Node) -> bool {
    node.get("slug").is_some()
}

fn no_list(text: &str, root: &Node, refusals: &mut Refusals<'_>) {
    if refusals.add_if_markdown() {
        return;
    }
    let holds_modes = |node: &Node| node.items().first().is_some_and(is_mode);
    let misspelt = root.entries().iter().find(|entry| words::nearest(&entry.name, [LIST_KEY]).is_some());
    if let Some(entry) = misspelt.or_else(|| root.entries().iter().find(|entry| holds_modes(&entry.value))) {
        let message = format!("Roo reads modes from `{LIST_KEY}`, not from `{}`", words::excerpt(&entry.name, 60));
        let renaming = [edit::set_string(text, &entry.key, LIST_KEY)];
        refusals.add(entry.key.span, message).unsafe_edit(format!("Rename it to `{LIST_KEY}`"), renaming);
        return;
    }
    let is_bare = is_mode(root) || holds_modes(root);
    let problem = if is_bare { "modes must be in a list under" } else { "the file has content, but no list under" };
    let finding = refusals.add(first_line_of(text, root.span), format!("{problem} the key `{LIST_KEY}`"));
    if is_bare {
        finding.unsafe_edit(format!("Put it under `{LIST_KEY}`"), under_key(text, root));
    }
}

fn under_key(text: &str, root: &Node) -> Vec<Edit> {
    let is_flow = root.style == Style::Flow;
    let opening = if is_flow { format!("{{\"{LIST_KEY}\": ") } else { format!("{LIST_KEY}:{}", line_ending(text)) };
    let start = if is_flow { root.span.start } else { line_around(text, root.span.start).start };
    let mut edits = vec![Edit::insert(start, opening)];
    if is_mode(root) {
        edits.extend(wrap_in_list(text, root, "  "));
    }
    edits.extend(is_flow.then(|| Edit::insert(root.span.end, "}")));
    edits
}

/// Turns `review:` into `- slug: review`, for each mode of a block mapping whose fields are indented by two.
fn keys_to_items(document: &Document, modes: &Node) -> Option<Vec<Edit>> {
    let column = |span: Span| span.start - document.content.line_at(span.start).start;
    let item = |entry: &crate::syntax::Entry| {
        let (key, mode) = (entry.key.span, &entry.value);
        let fits = mode.style == Style::Block && mode.as_map().is_some() && column(mode.span) == column(key) + 2;
        let start = if is_mode(mode) { "-".into() } else { format!("- slug: {}", key.text(document.text())) };
        (fits && document.text()[key.end..].starts_with(':'))
            .then(|| Edit::replace(Span::new(key.start, key.end + 1), start))
    };
    modes.entries().iter().map(item).collect()
}

/// Turns a mapping into a list of that one mapping, moved right by `margin`.
fn wrap_in_list(text: &str, mode: &Node, margin: &str) -> Vec<Edit> {
    if mode.style != Style::Block {
        return vec![Edit::insert(mode.span.start, "["), Edit::insert(mode.span.end, "]")];
    }
    let later = lines(mode.span.text(text)).skip(1).filter(|(_, line)| !line.is_empty());
    let indents = later.map(|(line, _)| Edit::insert(mode.span.start + line.start, format!("{margin}  ")));
    [Edit::insert(mode.span.start, format!("{margin}- "))].into_iter().chain(indents).collect()
}

#[cfg(test)]
mod tests {
    use crate::testing::Fixture;

    #[test]
    fn puts_top_level_modes_under_the_key() {
        let flow = r#"{"slug": "a", "name": "A", "roleDefinition": "R", "groups": []}"#;
        let block = "slug: a\r\nname: A\r\nroleDefinition: |\r\n  R\r\ngroups: []\r\n";
        let texts = [
            flow.to_owned(),
            format!("[{flow}]"),
            format!("# mine\n- {flow}\n"),
            format!("modes:\n  - {flow}\n"),
            format!("customModes:\n  -\n  - {flow}\n"),
            block.to_owned(),
            format!("customModes:\r\n  a:\r\n    {}", block.replace('\n', "\n    ")),
            "customModes:\n  a:\n    name: A\n    roleDefinition: R\n    groups: []\n".into(),
            format!("customModes:\r\n  {}", block.replace('\n', "\n  ")),
        ];
        for text in texts {
            let fixture = Fixture::default();
            fixture.write(".roomodes", &text).fix(&super::LINT);
            assert!(fixture.workspace().modes().get("a").is_some(), "{text}\n{}", fixture.read(".roomodes"));
        }
    }
}
