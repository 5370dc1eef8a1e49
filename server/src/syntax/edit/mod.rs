//! Minimal edits to YAML and JSON that keep comments, quoting and line endings.
//!
//! Each function takes the text that the node was parsed from. There are no edits for a collection that is an alias, or
//! for an index out of range. Pass new source unindented and with LF line endings; it is adjusted to match the file.

mod insert;
mod remove;
mod strings;
#[cfg(test)]
mod tests;

pub use insert::{append_item, insert_entry, replace_item};
pub use remove::{remove_entry, remove_item};
pub use strings::{inline, quoted, set_string, set_value};

use super::layout::{before_on_line, char_at, rest, skip_trivia, starts_line};
use super::{Node, Style, Value};
use crate::text::{Edit, Span, line_ending};

/// The number of items or entries.
fn child_count(parent: &Node) -> usize {
    parent.items().len() + parent.entries().len()
}

/// An item or an entry as written: from its dash, anchor or key to the end of its value.
fn child(text: &str, parent: &Node, index: usize) -> Option<Span> {
    let bare = |index: usize| match &parent.value {
        _ if parent.style == Style::Alias => None,
        Value::List(items) => items.get(index).map(|item| item.span),
        _ => parent.entries().get(index).map(|entry| entry.span()),
    };
    let own = bare(index)?;
    let from = match index.checked_sub(1).and_then(bare) {
        Some(previous) => comma_after(text, previous).unwrap_or(previous).end,
        None => parent.span.start + usize::from(has_brackets(text, parent)),
    };
    Some(Span::new(skip_trivia(text, from).min(own.start), own.end))
}

fn comma_after(text: &str, child: Span) -> Option<Span> {
    Some(char_at(text, skip_trivia(text, child.end))).filter(|next| next.text(text) == ",")
}

/// False for block collections, and for the mapping in `[key: value]`.
fn has_brackets(text: &str, node: &Node) -> bool {
    node.style == Style::Flow
        && rest(text, node.span.start).starts_with(if node.as_map().is_some() { '{' } else { '[' })
}

/// The indentation that puts a new line in the column of `at`.
fn margin(text: &str, at: usize) -> String {
    let visible = before_on_line(text, at).chars().filter(|c| !matches!(c, '\u{200b}'..='\u{200d}'));
    visible.map(|c| if c == '\t' { c } else { ' ' }).collect()
}

/// Converts `source` to the line endings of `text`, and puts `margin` before each line except the first.
fn reindented(text: &str, source: &str, margin: &str) -> String {
    let line_end = line_ending(text);
    let mut lines = source.trim_end_matches('\n').split('\n');
    let first = lines.next().unwrap_or_default();
    let later = lines.flat_map(|line| [line_end, if line.is_empty() { "" } else { margin }, line]);
    std::iter::once(first).chain(later).collect()
}

/// Replaces a block collection with a one-line value, which moves up to its key's line unless a comment is in between.
fn collapse(text: &str, collection: Span, source: &str) -> Edit {
    let before = text.get(..collection.start).unwrap_or_default().trim_end();
    if before.ends_with(':') && !before_on_line(text, before.len()).contains('#') {
        return Edit::replace(Span::new(before.len(), collection.end), format!(" {source}"));
    }
    // A block list may start in its key's column, but any other value must be indented further.
    let indent = if starts_line(text, collection.start) && !before.is_empty() { "  " } else { "" };
    Edit::replace(collection, format!("{indent}{source}"))
}
