//! Completion in a modes file.

use super::context::{ITEM, Slot};
use super::{Item, Writer};
use crate::ide::vocabulary;
use crate::model::mcp::McpFile;
use crate::snapshot::layout;
use crate::target::fields::is_valid_slug;
use crate::target::fields::{self, LIST_KEY, Term};
use crate::workspace::Workspace;

/// The example texts match [`crate::model::placeholders`], so that each is reported until it is replaced.
const MODE_IN_YAML: &str = "slug: ${1:my-mode}
name: ${2:My mode}
roleDefinition: ${3:You are an expert in this project.}
whenToUse: ${4:Say when another mode should hand work to this one.}
groups: [${5:read}]";

const MODE_IN_JSON: &str = r#"{
  "slug": "${1:my-mode}",
  "name": "${2:My mode}",
  "roleDefinition": "${3:You are an expert in this project.}",
  "whenToUse": "${4:Say when another mode should hand work to this one.}",
  "groups": ["${5:read}"]
}"#;

pub fn suggest(workspace: &Workspace, writer: &Writer) -> Vec<Item> {
    let context = &writer.context;
    match (&writer.path()[..], context.slot) {
        ([], Slot::Key | Slot::Start) if writer.is_new(LIST_KEY) => vec![list(writer)],
        ([], Slot::Key) | ([LIST_KEY], Slot::Start) if !context.is_in_brackets => vec![dashed(new_mode(writer))],
        ([LIST_KEY, ITEM], Slot::Key) => fields(writer).collect(),
        ([LIST_KEY, ITEM], Slot::Start) => [new_mode(writer)].into_iter().chain(fields(writer)).collect(),
        ([LIST_KEY, ITEM], Slot::Value) => vec![new_mode(writer)],
        ([LIST_KEY, ITEM, "groups", below @ ..], _) => in_groups(writer, below),
        ([LIST_KEY, ITEM, "source"], Slot::Value) => ["project", "global"].map(|at| writer.value(at, None)).into(),
        ([LIST_KEY, ITEM, "slug"], Slot::Value) => {
            let slugs =
                workspace.rules().by_mode.keys().filter(|slug| is_valid_slug(slug) && !workspace.knows_mode(slug));
            slugs.map(|slug| writer.value(slug, Some("There are rules for this slug, and no mode.".into()))).collect()
        }
        ([LIST_KEY, ITEM, "allowedMcpServers", ITEM], _) => {
            let file = workspace.snapshot.content(layout::MCP).map(|content| McpFile::of(content));
            let names = file.iter().flat_map(|file| file.servers()).filter(|server| writer.is_new(&server.name));
            names.map(|server| writer.value(&server.name, None)).collect()
        }
        _ => Vec::new(),
    }
}

fn list(writer: &Writer) -> Item {
    let mut item = writer.key(LIST_KEY, "[$1]", vocabulary::MODES_LIST);
    if item.is_snippet && !writer.context.is_in_brackets {
        item.text = format!("{LIST_KEY}:\n  - {}", MODE_IN_YAML.replace('\n', "\n    "));
    }
    item
}

fn new_mode(writer: &Writer) -> Item {
    let text = if writer.context.is_in_brackets { MODE_IN_JSON } else { MODE_IN_YAML };
    writer.snippet("new mode", text, "A mode with the fields that Roo requires, and `whenToUse`.")
}

/// Turns `item` into a list item, for a line that has no dash yet.
fn dashed(item: Item) -> Item {
    Item { text: format!("- {}", item.text.replace('\n', "\n  ")), ..item }
}

fn fields(writer: &Writer) -> impl Iterator<Item = Item> {
    keys(writer, &fields::FIELDS)
}

fn keys(writer: &Writer, terms: &'static [Term]) -> impl Iterator<Item = Item> {
    terms.iter().filter(|term| writer.is_new(term.name)).map(|term| {
        let value = match term.name {
            "groups" | "allowedMcpServers" => "[$1]",
            // In single quotes, neither a backslash nor any other character of a regex is special to YAML.
            "fileRegex" if !writer.context.is_json => "'$1'",
            _ => writer.blank(),
        };
        writer.key(term.name, value, term.meaning)
    })
}

fn in_groups(writer: &Writer, below: &[&str]) -> Vec<Item> {
    let context = &writer.context;
    let names = || {
        let unused = fields::GROUPS.iter().filter(|group| writer.is_new(group.name));
        unused.map(|group| writer.value(group.name, Some(group.meaning.into())))
    };
    let entries = || names().chain(writer.is_new("edit").then(|| narrowed_edit(writer)));
    match (below, context.slot) {
        ([], Slot::Start) => entries().map(dashed).collect(),
        ([], Slot::Value) => names().map(|item| Item { text: format!("[{}]", item.text), ..item }).collect(),
        ([ITEM], Slot::Start | Slot::Value) => entries().collect(),
        ([ITEM, ITEM], Slot::Start | Slot::Value) if context.index == 0 => names().collect(),
        ([ITEM, ITEM], _) if writer.takes_key() => keys(writer, &fields::OPTIONS).collect(),
        _ => Vec::new(),
    }
}

fn narrowed_edit(writer: &Writer) -> Item {
    let text = match (writer.context.is_json, writer.context.is_in_brackets) {
        (true, _) => r#"["edit", { "fileRegex": "${1:\\\\.md\$}", "description": "${2:Markdown files}" }]"#,
        (_, true) => r"[edit, { fileRegex: '${1:\\.md\$}', description: ${2:Markdown files} }]",
        _ => "- edit\n- fileRegex: '${1:\\\\.md\\$}'\n  description: ${2:Markdown files}",
    };
    writer.snippet("edit, some files only", text, "The `edit` group, narrowed by a `fileRegex`.")
}
