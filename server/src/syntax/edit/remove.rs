//! Removing an item or an entry.

use super::{child, child_count, collapse, comma_after, has_brackets};
use crate::syntax::Node;
use crate::syntax::layout::{is_space, rest, skip_spaces, starts_line};
use crate::text::{Edit, Span, whole_lines};

/// Removes an item with its dash or comma. A list that loses its only item becomes `[]`.
pub fn remove_item(text: &str, list: &Node, index: usize) -> Vec<Edit> {
    remove(text, list, index, "[]")
}

/// Removes a key and its value. A mapping that loses its only entry becomes `{}`.
pub fn remove_entry(text: &str, map: &Node, index: usize) -> Vec<Edit> {
    remove(text, map, index, "{}")
}

fn remove(text: &str, parent: &Node, index: usize, empty: &str) -> Vec<Edit> {
    let Some(span) = child(text, parent, index) else { return Vec::new() };
    let has_comment = |start: usize, end: usize| Span::new(start, end).text(text).contains('#');
    let is_only = child_count(parent) == 1;
    if !has_brackets(text, parent) {
        let next = child(text, parent, index + 1).filter(|next| !has_comment(span.end, next.start));
        return vec![match next {
            _ if is_only => collapse(text, span, empty),
            // The first key of a list item is removed, so the next key moves up to the dash.
            Some(next) if !starts_line(text, span.start) => Edit::delete(Span::new(span.start, next.start)),
            _ => delete(text, span),
        }];
    }
    if is_only && !has_comment(parent.span.start, span.start) && !has_comment(span.end, parent.span.end) {
        return vec![Edit::replace(parent.span, empty)];
    }
    let previous = index.checked_sub(1).and_then(|index| child(text, parent, index));
    match (comma_after(text, span), previous) {
        (Some(comma), _) if !has_comment(span.end, comma.start) => vec![delete(text, span.to(comma))],
        (Some(comma), _) => vec![delete(text, span), Edit::delete(comma)],
        (None, Some(previous)) if !has_comment(previous.end, span.start) => {
            vec![Edit::delete(Span::new(previous.end, span.end))]
        }
        (None, previous) => {
            let comma = previous.and_then(|previous| comma_after(text, previous));
            comma.map(Edit::delete).into_iter().chain([delete(text, span)]).collect()
        }
    }
}

/// Deletes `span` with the spaces after it, and with its lines if nothing else is on them.
fn delete(text: &str, span: Span) -> Edit {
    let end = skip_spaces(text, span.end);
    let before = text.get(..span.start).unwrap_or_default().trim_end_matches(is_space);
    let ends_line = matches!(text.as_bytes().get(end), None | Some(b'\n' | b'\r'));
    Edit::delete(match (starts_line(text, span.start), ends_line) {
        // The last line has no line ending to delete, so delete the one before it.
        (true, true) if rest(text, end).is_empty() => {
            let kept = before.strip_suffix('\n').unwrap_or(before);
            Span::new(kept.strip_suffix('\r').unwrap_or(kept).len(), end)
        }
        (true, true) => whole_lines(text, span),
        (false, true) => Span::new(before.len(), end),
        (_, false) => Span::new(span.start, end),
    })
}
