//! Hovers in a modes file. They explain keys and groups, and show the effect of `whenToUse` and `fileRegex`.

use super::Hover;
use crate::ide::vocabulary;
use crate::model::file_regex;
use crate::model::modes::{Declared, DeclaredGroup, Group, Mode, ModesFile, Source};
use crate::syntax::{Entry, Node};
use crate::target::fields::{self, Term};
use crate::text::markup::{self, code};
use crate::text::{is_blank, words};
use crate::workspace::{Access, Workspace};

const MAX_FILES: usize = 12;

pub fn hover(workspace: &Workspace, file: &ModesFile, offset: usize) -> Option<Hover> {
    let list = file.parsed.root.as_ref()?.entry(fields::LIST_KEY)?;
    if list.key.span.touches(offset) {
        return Some(Hover::of_term(list.key.span, fields::LIST_KEY, vocabulary::MODES_LIST));
    }
    let mode = Declared { node: file.items().iter().find(|mode| mode.span.touches(offset))? };
    let entry = entry_at(mode.node, offset)?;
    let is_on_key = entry.key.span.touches(offset);
    let is_fallback = is_on_key && &*entry.name == "roleDefinition" && mode.node.text("whenToUse").is_none_or(is_blank);
    if &*entry.name == "whenToUse" || is_fallback {
        let lead = if is_fallback { "Without `whenToUse`, every mode is told:" } else { "Every mode is told:" };
        let line = as_written(mode).listing().map(|line| {
            format!("{lead}\n\n{}", markup::block("text", &line.split_inclusive('\n').take(40).collect::<String>()))
        });
        return explain(&fields::FIELDS, entry, offset, line);
    }
    if is_on_key {
        return explain(&fields::FIELDS, entry, offset, None);
    }
    in_group(workspace, mode, mode.groups().find(|group| group.item().span.touches(offset))?, offset)
}

fn entry_at(mapping: &Node, offset: usize) -> Option<&Entry> {
    mapping.entries().iter().find(|entry| entry.span().touches(offset))
}

fn explain(terms: &'static [Term], entry: &Entry, offset: usize, more: Option<String>) -> Option<Hover> {
    let term = fields::find(terms, &entry.name)?;
    let span = if entry.key.span.touches(offset) { entry.key.span } else { entry.value.span };
    Some(Hover::new(span, [Hover::of_term(span, term.name, term.meaning).markdown].into_iter().chain(more)))
}

fn in_group(workspace: &Workspace, mode: Declared, group: DeclaredGroup, offset: usize) -> Option<Hover> {
    if group.name_node().span.touches(offset) {
        let term = fields::find(&fields::GROUPS, group.name()?)?;
        return Some(Hover::of_term(group.name_node().span, term.name, term.meaning));
    }
    let entry = entry_at(group.options()?, offset)?;
    let pattern = entry.value.as_str().filter(|_| &*entry.name == "fileRegex" && group.name() == Some("edit"));
    let files = pattern.filter(|pattern| file_regex::validate(pattern).is_ok()).map(|pattern| {
        let edit = Group { name: "edit".into(), file_regex: Some(pattern.into()), ..Group::default() };
        editable_files(workspace, &Mode { groups: vec![edit], ..as_written(mode) })
    });
    explain(&fields::OPTIONS, entry, offset, files)
}

/// Builds the mode from its own fields, which also works while an error elsewhere keeps the file from loading.
fn as_written(mode: Declared) -> Mode {
    Mode::from_declared(mode, "", Source::Project)
}

fn editable_files(workspace: &Workspace, mode: &Mode) -> String {
    let files = workspace.probe.files();
    let paths: Vec<&str> = files.iter().map(String::as_str).collect();
    let access = workspace.access(mode, &paths);
    let allowed: Vec<_> = paths.iter().zip(&access).filter(|(_, access)| **access == Access::Allowed).collect();
    let count = |is_counted: fn(&Access) -> bool| access.iter().filter(|access| is_counted(access)).count();

    let all = words::count(paths.len(), "file");
    let mut paragraphs = match allowed.len() {
        0 => vec![format!("It allows none of the workspace's {all}.")],
        some => vec![
            format!("It allows {} of the workspace's {all}:", words::thousands(some)),
            markup::list(allowed.iter().map(|(path, _)| code(path)), MAX_FILES),
        ],
    };
    if let blocked @ 1.. = count(|access| matches!(access, Access::Ignored(_))) {
        paragraphs.push(format!("`.rooignore` blocks {}.", words::count(blocked, "other file")));
    }
    if let unknown @ 1.. = count(|access| matches!(access, Access::Unknown(_))) {
        paragraphs.push(format!("Cannot tell for {}: matching takes too long.", words::count(unknown, "file")));
    }
    paragraphs.join("\n\n")
}
