use serde_json::json;

use super::suspicious_file_regex::suspect;
use crate::lint::fix;
use crate::lint::prelude::*;
use crate::model::file_regex;
use crate::model::modes::{ModesFile, is_as_expected};
use crate::snapshot::Content;
use crate::target::fields::{self, Term};

declare_lint! {
    /// A mode, or a group's options, has a key that Roo does not know.
    ///
    /// Roo drops it without a word. A misspelt `customInstructions` is never sent, and a misspelt `fileRegex` leaves
    /// editing unrestricted. YAML's `<<` merges nothing in Roo, and `rulesFiles` counts only when a mode is imported.
    LINT = {
        id: "unknown-field", level: Warning, run: Each(&[Role::Modes], check),
        bad: "@@ .roomodes\ncustomModes:\n  - when_to_use: Before a merge.",
        good: "@@ .roomodes\ncustomModes:\n  - whenToUse: Before a merge.",
    }
}

/// What people call the keys, in lower case and without separators.
const SYNONYMS: [(&str, &[&str]); 6] = [
    ("slug", &["id"]),
    ("roleDefinition", &["role", "systemprompt", "prompt", "persona"]),
    ("customInstructions", &["instructions", "rules"]),
    ("whenToUse", &["when", "usewhen"]),
    ("groups", &["tools", "toolgroups", "permissions"]),
    ("fileRegex", &["regex", "pattern", "filepattern", "files", "glob"]),
];

fn check(_: &Workspace, document: &Document, findings: &mut Findings) {
    let file = document.modes();
    let in_modes = file.declared().map(|mode| (mode.node, &fields::FIELDS[..]));
    let groups = file.declared().flat_map(|mode| mode.groups()).filter(|group| !group.is_removed());
    let in_options = groups.filter_map(|group| Some((group.options()?, &fields::OPTIONS[..])));

    // A key that a whole file uses for its own ends, such as `version`, is one decision and gets one remark.
    let mut own_keys: Vec<(&str, Span, usize)> = Vec::new();
    for (owner, terms) in in_modes.chain(in_options) {
        let mut renamed = Vec::new();
        for entry in owner.entries().iter().filter(|entry| fields::find(terms, &entry.name).is_none()) {
            let name = words::excerpt(&entry.name, 60);
            if let Some(meant) = meant(&entry.name, terms).filter(|meant| owner.get(meant).is_none()) {
                let effect = if meant == "fileRegex" { ", so editing is unrestricted" } else { "" };
                let message = format!("Roo drops the unknown key `{name}`{effect}; did you mean `{meant}`?");
                let finding = findings.add(document.at(entry.key.span), message);
                if !renamed.contains(&meant) && fits(meant, &entry.value) {
                    renamed.push(meant);
                    let tokens = super::tokens_in(meant, entry.value.as_str().unwrap_or_default());
                    let title = fix::adding(&format!("Rename it to `{meant}`"), tokens);
                    finding.risky_edit(title, [edit::set_string(document.text(), &entry.key, meant)]);
                }
            } else if let Some((.., count)) = own_keys.iter_mut().take(100).find(|(key, ..)| **key == *entry.name) {
                *count += 1;
            } else {
                own_keys.push((&entry.name, entry.key.span, 0));
            }
        }
    }
    for (key, span, others) in own_keys {
        let also =
            if others == 0 { String::new() } else { format!(", here and in {}", words::count(others, "other place")) };
        findings.add(
            document.at(span),
            format!("Roo drops the unknown key `{}`{also}{}", words::excerpt(key, 60), advice(key)),
        );
    }

    let top = file.parsed.root.as_ref().filter(|_| file.list().is_some() && file.parsed.errors.is_empty());
    for entry in top.map(Node::entries).unwrap_or_default() {
        if fields::find(&fields::FIELDS, &entry.name).is_some() && !["name", "description"].contains(&&*entry.name) {
            findings
                .add(document.at(entry.key.span), format!("Roo drops `{}` here; indent it into its mode", entry.name));
        }
    }
}

/// Whether `value` would do its work under `key`. Under a key that Roo knows, a wrong value costs the whole file.
fn fits(key: &str, value: &Node) -> bool {
    match (key, value.as_str()) {
        ("fileRegex", Some(pattern)) => file_regex::validate(pattern).is_ok() && suspect(pattern).is_none(),
        (fields::SERVERS_KEY, _) => is_as_expected(value, fields::Expected::Names),
        ("groups", None) => {
            let mode = json!({ "slug": "a", "name": "A", "roleDefinition": "A", "groups": value.to_json() });
            ModesFile::read(layout::ROOMODES, &Content::new(edit::inline(&json!({ fields::LIST_KEY: [mode] })))).loads()
        }
        ("slug", Some(slug)) => fields::is_valid_slug(slug),
        ("source", Some(source)) => ["project", "global"].contains(&source),
        (_, text) => key != "groups" && text.is_some_and(|text| !text.is_empty()),
    }
}

pub(super) fn meant(key: &str, terms: &'static [Term]) -> Option<&'static str> {
    let by_synonym = || SYNONYMS.iter().find(|(_, others)| others.contains(&&*words::folded(key)));
    words::nearest(key, fields::names(terms)).or_else(|| Some(fields::find(terms, by_synonym()?.0)?.name))
}

fn advice(key: &str) -> &'static str {
    match key {
        "<<" => "; its YAML has no merge keys, so write the fields out",
        "rulesFiles" => "; put the rules in `.roo/rules-<slug>/`",
        "fileRegex" => ", so editing is unrestricted; it belongs in `groups`, as `[edit, {fileRegex: …}]`",
        _ => "",
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_key_is_renamed_only_if_its_value_fits() {
        let text = "customModes:\n  - {rules: [a], tools: [grep], whenNotToUse: A, role: A, persona: B}\n  \
                    - {groups: [[edit, {glob: src/*.ts}]]}\n  - {tools: [read]}\n";
        let fixed = crate::testing::Fixture::default().write(".roomodes", text).fix(&super::LINT).read(".roomodes");
        assert_eq!(fixed, text.replace("role", "roleDefinition").replace("tools: [read]", "groups: [read]"));
    }

    #[test]
    fn a_key_of_the_authors_own_is_reported_once() {
        let fixture = "
@@ .roomodes
customModes:
  - version: 1
    ^^^^^^^ `version`, here and in 1 other place
    instructions: Be brief.
    ^^^^^^^^^^^^ did you mean `customInstructions`?
  - version: 1
    allowedMcpServers: [docs]
whenToUse: Always.
^^^^^^^^^ indent it into its mode
";
        crate::testing::assert_lint(&super::LINT, fixture).fixes_line_to("customInstructions: Be brief.");
    }
}
