use std::cell::LazyCell;

use serde_json::json;

use super::suspicious_file_regex::find_problem;
use crate::edits::rules;
use crate::lint::fix;
use crate::lint::prelude::*;
use crate::model::file_regex;
use crate::model::modes::{ModesFile, is_as_expected};
use crate::snapshot::{Content, limits};
use crate::syntax::Entry;
use crate::target::fields::{self, Term};

declare_lint! {
    /// A mode, or a group's options, has a key that Roo does not know.
    ///
    /// Roo silently ignores the key. A misspelt `customInstructions` is never sent, and a misspelt `fileRegex` leaves
    /// editing unrestricted. Roo does not support YAML's `<<` merge key. It reads `rulesFiles` only when a mode is
    /// imported, and the fix moves those rules into files. A key that resembles no known key and does not look like a
    /// setting, such as `version`, is an info and is reported once per file.
    LINT = {
        id: "unknown-field", level: Warning, run: Each(&[Role::Modes], check),
        bad: "@@ .roomodes\ncustomModes:\n  - when_to_use: Before a merge.",
        good: "@@ .roomodes\ncustomModes:\n  - whenToUse: Before a merge.",
    }
}

/// Other names that people use for the keys, in lower case and without separators.
const SYNONYMS: [(&str, &[&str]); 6] = [
    ("slug", &["id"]),
    ("roleDefinition", &["role", "systemprompt", "prompt", "persona"]),
    ("customInstructions", &["instructions", "rules"]),
    ("whenToUse", &["when", "usewhen"]),
    ("groups", &["tools", "toolgroups", "permissions"]),
    ("fileRegex", &["regex", "pattern", "filepattern", "files", "glob"]),
];

/// Words that suggest a key is meant to configure the mode, and is not just metadata.
const SETTING_WORDS: &str = "allow allowed deny denied disabled extends hidden inherit inherits instruction instructions mcp model \
                      permission permissions prompt provider readonly regex restriction restrictions rule rules temperature \
                      tool tools";
/// Further such words, for a key in a group's options.
const OPTION_WORDS: &str = "command commands exclude file files glob include path paths pattern patterns";

fn check(workspace: &Workspace, document: &Document, findings: &mut Findings) {
    let file = document.modes();
    let in_modes = file.declared().map(|mode| (mode.node, &fields::FIELDS[..]));
    let groups = file.declared().flat_map(|mode| mode.groups()).filter(|group| !group.is_removed());
    let in_options = groups.filter_map(|group| Some((group.options()?, &fields::OPTIONS[..])));

    // A custom key such as `version` is reported once per file: its name, first span, number of further uses, and
    // whether any use is meant to have an effect.
    let mut custom_keys: Vec<(&str, Span, usize, bool)> = Vec::new();
    for (owner, terms) in in_modes.chain(in_options) {
        let absent = LazyCell::new(|| Vec::from_iter(fields::names(terms).filter(|name| owner.get(name).is_none())));
        let mut renamed = Vec::new();
        for (index, entry) in
            owner.entries().iter().enumerate().filter(|(_, entry)| fields::find(terms, &entry.name).is_none())
        {
            let name = words::excerpt(&entry.name, 60);
            if name == "rulesFiles" {
                exported_rules(workspace, document, owner, index, findings);
            } else if let Some(meant) = meant(&entry.name, terms).filter(|meant| absent.contains(meant)) {
                let effect = if meant == "fileRegex" { ", so editing is unrestricted" } else { "" };
                let message = format!("Roo drops the unknown key `{name}`{effect}; did you mean `{meant}`?");
                let finding = findings.add(document.at(entry.key.span), message);
                if !renamed.contains(&meant) && fits(meant, &entry.value) {
                    renamed.push(meant);
                    let tokens = super::tokens_in(meant, entry.value.as_str().unwrap_or_default());
                    let title = fix::adding(&format!("Rename it to `{meant}`"), tokens);
                    finding.unsafe_edit(title, [edit::set_string(document.text(), &entry.key, meant)]);
                }
            } else if let Some((.., count, matters)) =
                custom_keys.iter_mut().take(100).find(|(key, ..)| **key == *entry.name)
            {
                *count += 1;
                *matters |= is_meant_as_setting(entry, terms);
            } else if custom_keys.len() < limits::COUNTED_FINDINGS {
                custom_keys.push((&entry.name, entry.key.span, 0, is_meant_as_setting(entry, terms)));
            }
        }
    }
    for (key, span, others, matters) in custom_keys {
        let also =
            if others == 0 { String::new() } else { format!(", here and in {}", words::count(others, "other place")) };
        findings
            .add(
                document.at(span),
                format!("Roo drops the unknown key `{}`{also}{}", words::excerpt(key, 60), advice(key)),
            )
            .info_if(!matters);
    }

    let top = file.parsed.root.as_ref().filter(|_| file.list().is_some() && file.parsed.errors.is_empty());
    for entry in top.map(Node::entries).unwrap_or_default() {
        if fields::find(&fields::FIELDS, &entry.name).is_some() && !["name", "description"].contains(&&*entry.name) {
            findings
                .add(document.at(entry.key.span), format!("Roo drops `{}` here; indent it into its mode", entry.name));
        }
    }
}

/// Whether the author of an unknown key expects it to have an effect.
fn is_meant_as_setting(Entry { name, value, .. }: &Entry, terms: &'static [Term]) -> bool {
    let spaced =
        name.chars().take(100).flat_map(|c| c.is_uppercase().then_some(' ').into_iter().chain(c.to_lowercase()));
    let is_option = fields::find(terms, "fileRegex").is_some();
    let is_setting_word = |word: &str| {
        SETTING_WORDS.split_whitespace().chain(OPTION_WORDS.split(' ').filter(|_| is_option)).any(|known| known == word)
    };
    let has_setting_word =
        spaced.collect::<String>().split([' ', '_', '-']).chain([&*words::folded(name)]).any(is_setting_word);
    // If the real key is present too, a short value under one of its synonyms is just a label.
    let is_label = value.as_str().is_none_or(|text| text.split_whitespace().nth(4).is_none());
    let is_near = &**name == "<<"
        || words::nearest(name, fields::names(terms)).is_some()
        || (!is_label && meant(name, terms).is_some());
    !value.is_empty() && (has_setting_word || is_near || meant(name, &fields::OPTIONS).is_some())
}

/// Reports a `rulesFiles` key, the entry at `index` of a mode that was pasted from an export.
fn exported_rules(workspace: &Workspace, document: &Document, mode: &Node, index: usize, findings: &mut Findings) {
    let is_project = Role::of(&document.path) == Some(Role::Modes);
    // Any other file is an export.
    if !is_project && path::name(&document.path) != layout::GLOBAL_MODES_NAME {
        return;
    }
    let Entry { key, value, .. } = &mode.entries()[index];
    let slug = mode.text("slug").filter(|slug| fields::is_valid_slug(slug) && slug.len() <= 200);
    let folder = layout::for_mode(layout::RULES, slug.or(Some("<slug>")));
    let message =
        format!("Roo reads `rulesFiles` only when it imports a mode, and drops it here; the rules belong in {folder}/");
    let finding = findings.add(document.at(key.span), message).info_if(value.is_empty());
    let Some(mut changes) = slug.filter(|_| is_project).and_then(|slug| rules::unpack(workspace, slug, value)) else {
        return;
    };
    let tokens = changes.iter().map(|change| match change {
        Change::Create { text, .. } => crate::tokens::count(text),
        _ => 0,
    });
    let title = match changes[..] {
        [] => "Remove it; the folder has all of its rules".into(),
        _ => fix::adding(&format!("Move the rules into {folder}/"), tokens.sum()),
    };
    changes.push(Change::Edit { path: document.path.clone(), edits: edit::remove_entry(document.text(), mode, index) });
    finding.fix(Fix::new_unsafe(title, changes));
}

/// Whether `value` would be valid under `key`. An invalid value under a known key makes Roo reject the whole file.
fn fits(key: &str, value: &Node) -> bool {
    match (key, value.as_str()) {
        ("fileRegex", Some(pattern)) => file_regex::validate(pattern).is_ok() && find_problem(pattern).is_none(),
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

        "fileRegex" => ", so editing is unrestricted; it belongs in `groups`, as `[edit, {fileRegex: …}]`",
        _ => "",
    }
}

#[cfg(test)]
mod tests {
    use crate::model::settings::Level;
    use crate::testing::Fixture;

    #[test]
    fn a_key_is_a_warning_only_if_it_asks_for_something() {
        for (entry, level) in [
            ("version: 2", Level::Info),
            ("outputFiles: [a]", Level::Info),
            ("id: 7", Level::Info),
            ("roleDefinition: R, role: Health monitor", Level::Info),
            ("roleDefinition: R, role: You watch every service closely.", Level::Warning),
            ("mcp_servers: []", Level::Info),
            ("mcp_servers: [a]", Level::Warning),
            ("preferredModel: a", Level::Warning),
            ("fileRegex: a", Level::Warning),
            ("readOnly: true", Level::Warning),
            ("Name: B", Level::Warning),
            ("groups: [[edit, {excludePaths: [a]}]]", Level::Warning),
        ] {
            let text = format!("customModes: [{{slug: a, name: A, {entry}}}]");
            assert_eq!(
                Fixture::default().write(".roomodes", text).findings_of(&super::LINT)[0].level,
                level,
                "{entry}"
            );
        }
    }

    #[test]
    fn pasted_rules_become_files_and_replace_none() {
        let start = "customModes:\n  - slug: a # mine\n";
        let pasted = |name| {
            let fixture = Fixture::new("@@ .roo/rules-a/same.md\n# Title\n@@ .roo/rules-a/other.md\nOther.\n");
            let file = format!("      - relativePath: {name}\n        content: |-\n          # Title\n");
            fixture.write(".roomodes", format!("{start}    rulesFiles:\n{file}")).fix(&super::LINT);
            fixture
        };
        let moved = pasted("rules-a/new.md");
        assert_eq!([moved.read(".roomodes"), moved.read(".roo/rules-a/new.md")], [start, "# Title\n"]);
        assert_eq!(pasted("same.md").read(".roomodes"), start);
        for name in ["other.md", "../rules/a.md", "/a.md", "a.log"] {
            assert!(pasted(name).read(".roomodes").contains(name));
        }
    }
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
