use super::{Refusals, first_line_of};
use crate::lint::prelude::*;
use crate::model::file_regex;
use crate::model::modes::Fault;
use crate::syntax::{Entry, Style, Value};
use crate::target::fields::{self, Expected};

declare_lint! {
    /// A field of a mode has the wrong type, or no value.
    ///
    /// Roo does not treat a key without a value as absent, nor an unquoted `2024` as text. Either makes it drop every
    /// mode of the file. `slug`, `name` and `roleDefinition` must not be empty, and `source` must be `project` or
    /// `global`. If the target is Zoo, `allowedMcpServers` must be a list of names.
    LINT = {
        id: "field-type", level: Error, run: Each(&[Role::Modes], check),
        bad: "@@ .roomodes\ncustomModes:\n  - slug: 2024\n    whenToUse:",
        good: "@@ .roomodes\ncustomModes:\n  - slug: \"2024\"",
    }
}

fn check(_: &Workspace, document: &Document, findings: &mut Findings) {
    let text = document.text();
    Refusals::each(document, findings, |fault, refusals| {
        let Fault::FieldType { owner, index, expected } = fault else { return };
        let entry = &owner.entries()[*index];
        let (name, value) = (&entry.name, &entry.value);
        let removal = || edit::remove_entry(text, owner, *index);
        let is_collection = value.as_list().is_some() || value.as_map().is_some();
        let span = if is_collection { entry.key.span } else { first_line_of(text, value.span) };
        match expected {
            Expected::Names => {
                server_list(text, entry, |span, message| refusals.add(span, message));
            }
            _ if value.is_null() || value.as_str() == Some("") => empty(text, entry, *expected, removal(), refusals),
            Expected::Source => {
                let finding = refusals.add(span, "`source` must be `project` or `global`");
                finding.unsafe_edit("Remove it; Roo sets it from the file's location", removal());
            }
            Expected::List => {
                let message = format!("`{name}` must be a list such as `[read, edit]`, and is {}", value.kind());
                offer_list(value, refusals.add(span, message));
            }
            _ => offer_text(text, entry, refusals.add(span, format!("`{name}` must be text, and is {}", value.kind()))),
        }
    });
}

fn empty(text: &str, entry: &Entry, expected: Expected, removal: Vec<Edit>, refusals: &mut Refusals<'_>) {
    let after = text[entry.value.span.end..].trim_start_matches([' ', '\t']);
    let is_cut_off = after.strip_prefix('#').is_some_and(|rest| !rest.starts_with(char::is_whitespace));
    let (advice, is_optional) = match expected {
        // In `whenToUse: #1 for reviews` the value has become a comment, which must not be removed with the key.
        _ if is_cut_off => ("quote a text that starts with `#`", false),
        Expected::NonEmptyText => ("give it a text", false),
        Expected::List => ("list the groups, or write `[]` for none", false),
        // Without its `fileRegex` the mode could edit anything, so removing the key is not a safe fix.
        _ if &*entry.name == "fileRegex" => ("give it a pattern, or remove it to allow every file", false),
        _ => ("give it a value, or remove the key", true),
    };
    let finding = refusals.add(entry.span(), format!("`{}` is empty; {advice}", entry.name));
    if is_optional {
        finding.safe_edit("Remove the key", removal);
    }
}

/// Calls `add` for an `allowedMcpServers` that is not a list of names. No fix allows a server that is not named.
pub(super) fn server_list<'a>(
    text: &str,
    Entry { name, key, value }: &Entry,
    add: impl FnOnce(Span, String) -> &'a mut Finding,
) -> &'a mut Finding {
    if let Some(invalid) = value.items().iter().find(|item| item.as_str().is_none()) {
        let message = format!("each item of `{name}` must be a server's name, and this is {}", invalid.kind());
        let finding = add(if invalid.span.is_empty() { key.span } else { first_line_of(text, invalid.span) }, message);
        let is_number = matches!(invalid.value, Value::Number(_)) && invalid.style == Style::Plain;
        let quoting = is_number.then(|| Edit::replace(invalid.span, edit::quoted(invalid.span.text(text))));
        return finding.unsafe_edit("Quote it", Vec::from_iter(quoting));
    }
    let span = if value.as_str().is_some() { first_line_of(text, value.span) } else { key.span };
    let finding = add(span, format!("`{name}` must be a list such as `[docs]`, and is {}", value.kind()));
    let names = value.as_str().unwrap_or_default().split(',').map(str::trim).filter(|name| !name.is_empty());
    match names.collect::<Vec<_>>()[..] {
        ["*" | "all"] => finding.message += "; leave it out to allow every server",
        [] if value.is_null() || value.as_str().is_some() => {
            finding.message += "; write `[]` to allow no server, or leave it out to allow all";
            let list = if value.span.is_empty() { " []" } else { "[]" };
            finding.unsafe_edit("Allow no server", [Edit::replace(value.span, list)]);
        }
        [] => {}
        ref names => {
            finding.unsafe_edit("Make it a list", [edit::set_value(text, value, &names.into())]);
        }
    }
    finding
}

fn offer_list(value: &Node, finding: &mut Finding) {
    let names: Vec<&str> =
        value.as_str().unwrap_or_default().split([',', ' ']).filter(|name| !name.is_empty()).collect();
    let known = fields::names(&fields::GROUPS).chain([fields::REMOVED_GROUP]).filter(|group| names.contains(group));
    if !names.is_empty() && known.count() == names.len() {
        let spell = |name: &&str| if value.style == Style::Plain { name.to_string() } else { edit::quoted(name) };
        let list = format!("[{}]", names.iter().map(spell).collect::<Vec<_>>().join(", "));
        finding.unsafe_edit("Make it a list", [Edit::replace(value.span, list)]);
    }
}

fn offer_text(text: &str, Entry { name, value, .. }: &Entry, finding: &mut Finding) {
    let (name, written) = (&**name, value.span.text(text));
    let is_plain_word = match name {
        "slug" => fields::is_valid_slug(written),
        "fileRegex" => false,
        _ => written.chars().all(|c| c.is_ascii_alphanumeric() || ".+-".contains(c)),
    };
    let is_label = ["slug", "name"].contains(&name);
    match &value.value {
        Value::Number(_) if is_plain_word => {
            finding.message += "; put it in quotes";
            finding.safe_edit("Quote it", [Edit::replace(value.span, edit::quoted(written))]);
        }
        // In any other field, `false` is probably meant to turn the field off, and not as text for the model.
        Value::Bool(_) if is_plain_word && is_label => {
            finding.unsafe_edit("Quote it", [Edit::replace(value.span, edit::quoted(written))]);
        }
        Value::List(items) if value.style == Style::Alias || items.is_empty() || is_label => {}
        Value::List(items) if name == "fileRegex" => {
            let patterns: Option<Vec<&str>> = items.iter().map(Node::as_str).collect();
            if let Some(joined) = patterns.and_then(|patterns| file_regex::union(&patterns)) {
                finding.unsafe_edit("Join the patterns with `|`", [edit::set_string(text, value, &joined)]);
            }
        }
        Value::List(items) => {
            let bullet = if value.style == Style::Block { "- " } else { "" };
            // YAML parses `- Note: be brief` as a mapping, but its author meant it as a line of text.
            let as_written = |item: &Node| Some(item.span.text(text)).filter(|line| !line.contains('\n'));
            let line = |item: &Node| Some(format!("{bullet}{}", item.as_str().or_else(|| as_written(item))?));
            if let Some(lines) = items.iter().map(line).collect::<Option<Vec<_>>>() {
                finding.unsafe_edit("Join the lines into one text", [edit::set_string(text, value, &lines.join("\n"))]);
            }
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::assert_lint;

    #[test]
    fn quotes_a_number_as_it_is_written() {
        let fixture = "
@@ .roomodes
customModes:
  - slug: 012
          ^^^ `slug` must be text, and is a number; put it in quotes
    groups: read, edit
            ^^^^^^^^^^ `groups` must be a list
";
        assert_lint(&super::LINT, fixture).fixes_line_to("- slug: \"012\"").fixes_line_to("groups: [read, edit]");
    }

    #[test]
    fn only_prose_is_joined_by_lines_and_no_fix_is_an_error_itself() {
        let text =
            "customModes:\n  - {slug: 1.5, name: [A, B], whenToUse: false, groups: [[edit, {fileRegex: [a, b]}]]}\n";
        let fixed = crate::testing::Fixture::default().write(".roomodes", text).fix(&super::LINT).read(".roomodes");
        assert_eq!(fixed, text.replace("[a, b]", "\"a|b\""));
    }

    #[test]
    fn joins_a_list_unless_a_comment_would_be_lost() {
        let fixture = "
@@ .roomodes
customModes:
  - customInstructions:
    ^^^^^^^^^^^^^^^^^^ must be text
      - Be kind.
      - Note: be brief
    whenToUse:
    ^^^^^^^^^ must be text
      - Always. # mine
      - Really.
";
        let workspace = assert_lint(&super::LINT, fixture).fixes_line_to("- Always. # mine").fixture.workspace();
        assert_eq!(
            workspace.modes().files[0].items()[0].text("customInstructions"),
            Some("- Be kind.\n- Note: be brief")
        );
    }

    #[test]
    fn removing_an_empty_key_is_safe_only_if_nothing_depends_on_it() {
        let fixture = "
@@ .roomodes
customModes:
  - description:
    ^^^^^^^^^^^^ `description` is empty
    whenToUse: #1 for reviews
    ^^^^^^^^^^ quote a text that starts with `#`
    groups: [[edit, {fileRegex: null}]]
                     ^^^^^^^^^^^^^^^ give it a pattern
";
        assert_lint(&super::LINT, fixture).has_safe_fixes(1);
    }
}
