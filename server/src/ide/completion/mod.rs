//! Completion, which has to work in text that does not parse yet.

mod context;
mod front_matter;
mod modes;
mod paths;
mod prose;
mod queue;
mod servers;
mod settings;

use context::{Context, Slot};

use crate::model::front_matter::FrontMatter;
use crate::snapshot::Role;
use crate::syntax::edit;
use crate::text::{Span, line_around};
use crate::workspace::{Document, Workspace};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Key,
    Value,
    Snippet,
    File,
    Folder,
}

#[derive(Clone, Debug)]
pub struct Item {
    pub label: String,
    pub kind: Kind,
    /// The text to insert. Its continuation lines are indented relative to the cursor's line.
    pub text: String,
    /// Whether `text` has tab stops, such as `$1` or `${1:example}`. If so, a backslash escapes the next character.
    pub is_snippet: bool,
    /// The documentation, in Markdown.
    pub documentation: Option<String>,
}

pub struct Completions {
    /// The text that an item replaces.
    pub span: Span,
    /// The items, with the best first.
    pub items: Vec<Item>,
    /// Whether further typing can produce items that are not in this list.
    pub is_partial: bool,
}

type Suggest = fn(&Workspace, &Writer) -> Vec<Item>;

pub fn complete(workspace: &Workspace, document: &Document, offset: usize) -> Option<Completions> {
    let (text, whole) = (document.text(), Span::new(0, document.text().len()));
    let front =
        || FrontMatter::find(text).filter(|span| span.start < offset && (offset < span.end || span.end == text.len()));
    let (within, suggest): (Span, Suggest) = match document.role {
        Role::Skill if let Some(front) = front() => (front, front_matter::in_skill),
        Role::Command if let Some(front) = front() => (front, front_matter::in_command),
        Role::Briefing | Role::History | Role::Rule | Role::Skill | Role::Command => {
            return prose::complete(workspace, document, offset);
        }
        Role::Modes if let Some(found) = prose::complete(workspace, document, offset) => return Some(found),
        Role::Modes => (whole, modes::suggest),
        Role::Mcp => (whole, servers::suggest),
        Role::Settings => (whole, settings::suggest),
        Role::Queue => (line_around(text, offset), queue::suggest),
        _ => return None,
    };
    let context = context::at(text, within, offset)?;
    let before = Span::new(line_around(text, offset).start, context.span.start).text(text).trim_start();
    let is_quoted = context.is_json || context.span.text(text).starts_with(['"', '\'']);
    let writer = Writer { margin: " ".repeat(before.chars().count()), is_quoted, context };
    Some(Completions { items: suggest(workspace, &writer), span: writer.context.span, is_partial: false })
}

/// Writes items in the style of the text around the cursor.
struct Writer {
    context: Context,
    is_quoted: bool,
    /// The spaces between the indentation of the cursor's line and the column where an item begins.
    margin: String,
}

impl Writer {
    fn path(&self) -> Vec<&str> {
        self.context.path.iter().map(String::as_str).collect()
    }

    fn is_new(&self, name: &str) -> bool {
        !self.context.siblings.iter().any(|sibling| sibling == name)
    }

    fn takes_key(&self) -> bool {
        self.context.slot != Slot::Value
    }

    fn name(&self, name: &str) -> String {
        // YAML reads these characters as syntax.
        let needs_quotes = name.contains(['*', ',', '[', ']', '{', '}']);
        if self.is_quoted || needs_quotes { edit::quoted(name) } else { name.to_owned() }
    }

    /// Builds the item for a key. `value` is the snippet to insert after the colon.
    fn key(&self, name: &str, value: &str, documentation: &str) -> Item {
        let (key, is_snippet) = (self.name(name), !self.context.has_colon);
        let text = if is_snippet { format!("{key}: {value}") } else { key };
        Item { label: name.into(), kind: Kind::Key, text, is_snippet, documentation: Some(documentation.into()) }
    }

    /// Returns the snippet for an empty string value.
    fn blank(&self) -> &'static str {
        if self.context.is_json { "\"$1\"" } else { "$1" }
    }

    fn value(&self, name: &str, documentation: Option<String>) -> Item {
        Item { label: name.into(), kind: Kind::Value, text: self.name(name), is_snippet: false, documentation }
    }

    fn snippet(&self, label: &str, text: &str, documentation: &str) -> Item {
        let text = text.replace('\n', &format!("\n{}", self.margin));
        Item {
            label: label.into(),
            kind: Kind::Snippet,
            text,
            is_snippet: true,
            documentation: Some(documentation.into()),
        }
    }

    /// Builds the item for a mode's slug, with the mode's purpose as documentation.
    fn mode(&self, workspace: &Workspace, slug: &str) -> Item {
        self.value(slug, workspace.modes().get(slug).and_then(|mode| mode.purpose()).map(crate::text::markup::plain))
    }

    fn booleans(&self) -> Vec<Item> {
        ["true", "false"].map(|word| Item { text: word.into(), ..self.value(word, None) }).into()
    }
}

/// Converts a snippet to plain text by replacing each tab stop with its example.
pub fn without_tab_stops(snippet: &str) -> String {
    let (mut text, mut chars, mut is_in_example) = (String::new(), snippet.chars(), false);
    while let Some(c) = chars.next() {
        match c {
            '\\' => text.extend(chars.next()),
            '$' if chars.next() == Some('{') => is_in_example = chars.by_ref().any(|c| c == ':'),
            '$' => {}
            '}' if is_in_example => is_in_example = false,
            _ => text.push(c),
        }
    }
    text
}
