//! Adding or replacing an item or an entry.

use super::strings::can_be_plain;
use super::{child, child_count, comma_after, has_brackets, margin, quoted, reindented};
use crate::syntax::layout::{before_on_line, char_at, indentation, line_end, rest, skip_spaces, starts_line};
use crate::syntax::{Node, Style};
use crate::text::{Edit, Span, line_ending};

/// Adds `key` after the entry at `after_index`, or last if there is none. The key is quoted like its neighbour.
pub fn insert_entry(text: &str, map: &Node, after_index: usize, key: &str, value_source: &str) -> Vec<Edit> {
    let index = after_index.min(child_count(map).saturating_sub(1));
    let has_plain_keys = map.entries().get(index).is_some_and(|entry| entry.key.style == Style::Plain);
    let key = if has_plain_keys && can_be_plain(key, false) { key.to_owned() } else { quoted(key) };
    let space = if value_source.starts_with('\n') { "" } else { " " };
    let mut edits = insert(text, map, index, &format!("{key}:{space}{value_source}"));
    if map.style == Style::Flow && !has_brackets(text, map) {
        edits.insert(0, Edit::insert(map.span.start, "{"));
        edits.push(Edit::insert(map.span.end, "}"));
    }
    edits
}

/// Adds a last item: block YAML without the dash for a block list, JSON for a flow list.
pub fn append_item(text: &str, list: &Node, item_source: &str) -> Vec<Edit> {
    let last = child_count(list).saturating_sub(1);
    match list.style {
        Style::Block => insert(text, list, last, &format!("- {}", reindented("", item_source, "  "))),
        _ => insert(text, list, last, item_source),
    }
}

/// Replaces an item. `item_source` has the same form as for [`append_item`].
pub fn replace_item(text: &str, list: &Node, index: usize, item_source: &str) -> Vec<Edit> {
    let Some(span) = child(text, list, index) else { return Vec::new() };
    if list.style == Style::Block {
        let source = reindented(text, item_source, &(margin(text, span.start) + "  "));
        return vec![Edit::replace(Span::new(char_at(text, span.start).end, span.end), format!(" {source}"))];
    }
    vec![Edit::replace(span, reindented_for_flow(text, item_source, span.start))]
}

fn insert(text: &str, parent: &Node, after: usize, source: &str) -> Vec<Edit> {
    let Some(previous) = child(text, parent, after) else {
        return if has_brackets(text, parent) { vec![insert_first_child(text, parent, source)] } else { Vec::new() };
    };
    let on_new_line = |margin: &str| format!("{}{margin}{}", line_ending(text), reindented(text, source, margin));
    if parent.style == Style::Block {
        return vec![Edit::insert(line_end(text, previous.end), on_new_line(&margin(text, previous.start)))];
    }
    if !starts_line(text, previous.start) {
        return vec![Edit::insert(previous.end, format!(", {}", reindented_for_flow(text, source, previous.start)))];
    }
    let margin = margin(text, previous.start);
    // Insert after a trailing comment, so that it stays on the line that it describes.
    let comma = comma_after(text, previous);
    let end = comma.unwrap_or(previous).end;
    match (rest(text, skip_spaces(text, end)).starts_with('#'), comma) {
        (true, Some(_)) => vec![Edit::insert(line_end(text, end), on_new_line(&margin) + ",")],
        (true, None) => vec![Edit::insert(end, ","), Edit::insert(line_end(text, end), on_new_line(&margin))],
        (false, _) => vec![Edit::insert(previous.end, format!(",{}", on_new_line(&margin)))],
    }
}

/// Puts the first child between a pair of brackets.
fn insert_first_child(text: &str, parent: &Node, source: &str) -> Edit {
    let inside = Span::new(parent.span.start + 1, parent.span.end.saturating_sub(1).max(parent.span.start + 1));
    let before = before_on_line(text, parent.span.start);
    let is_nested = before.contains(['[', '{']);
    let outer = if is_nested { flow_margin(text, parent.span.start) } else { key_margin(before) };
    let inner = format!("{outer}{}", if outer.starts_with('\t') { "\t" } else { "  " });
    let (line_end, source) = (line_ending(text), reindented(text, source, &inner));
    match inside.text(text).trim() {
        "" if source.contains('\n') => Edit::replace(inside, format!("{line_end}{inner}{source}{line_end}{outer}")),
        "" => Edit::replace(inside, source),
        _ => Edit::insert(inside.start, source),
    }
}

/// Indents `source` as a flow value at `at`. The margin is computed only if needed, since the line may be very long.
fn reindented_for_flow(text: &str, source: &str, at: usize) -> String {
    if source.contains('\n') { reindented(text, source, &flow_margin(text, at)) } else { source.to_owned() }
}

/// The indentation for continuation lines of a flow value at `at`. YAML requires more than the line's key has.
fn flow_margin(text: &str, at: usize) -> String {
    if starts_line(text, at) { margin(text, at) } else { key_margin(before_on_line(text, at)) + "  " }
}

/// The indentation of a line, with the dashes of list items counted as spaces.
fn key_margin(line: &str) -> String {
    let content = line.trim_start_matches([' ', '\t', '-']);
    let lead = if content.len() < line.len() { &line[..line.len() - content.len()] } else { indentation(line) };
    lead.replace('-', " ")
}
