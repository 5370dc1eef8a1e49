//! Finds text that breaks a file in any language: a code fence around the content, and merge conflict markers.

use super::rewritten::Rewritten;
use super::{MAX_ERRORS, Parsed, SyntaxError};
use crate::text::{Edit, Span, lines, whole_lines};

/// The maximum number of lines of prose, or of conflict markers, that are removed.
const MAX_LINES: usize = 10_000;

/// Adds errors for the markers to `parsed`, and returns the text without them. Call it only after parsing has failed.
pub fn clear<'a>(source: &Rewritten<'a>, parsed: &mut Parsed) -> Rewritten<'a> {
    let unfenced = remove_fence(source, parsed);
    resolve_conflicts(&unfenced, parsed)
}

/// The lines that git writes around and between the sides of a conflict.
pub fn conflict_markers(text: &str) -> impl Iterator<Item = (Span, &str)> {
    let is_marker =
        |line: &str| ["<<<<<<<", "|||||||", "=======", ">>>>>>>"].contains(&line.split(' ').next().unwrap_or(""));
    lines(text).filter(move |(_, line)| is_marker(line))
}

/// Handles a file that was pasted from a chat with its code fence, and perhaps with a sentence before and after it.
fn remove_fence<'a>(source: &Rewritten<'a>, parsed: &mut Parsed) -> Rewritten<'a> {
    let text = source.text();
    let is_fence = |line: &str| line.starts_with("```") || line.starts_with("~~~");
    let is_content = |line: &str| {
        let key = line.split_once(':').map(|(key, _)| key.trim_start_matches([' ', '-']));
        line.trim_start().starts_with(['{', '[']) || key.is_some_and(|key| !key.contains([' ', '#']))
    };
    let first = lines(text).find(|(_, line)| is_fence(line) || is_content(line));
    let Some((opening, _)) = first.filter(|(_, line)| is_fence(line)) else { return source.clone() };
    let closing = lines(text).filter(|(span, line)| span.start > opening.end && is_fence(line)).last();

    let fences = || std::iter::once(opening).chain(closing.map(|(span, _)| span));
    let body = Span::new(opening.start, closing.map_or(text.len(), |(span, _)| span.end));
    let is_prose = |(span, line): &(Span, &str)| !body.covers(*span) && !line.is_empty() && !line.starts_with('#');
    let prose: Vec<Span> = lines(text).filter(is_prose).take(MAX_LINES).map(|(span, _)| span).collect();
    let title = if prose.is_empty() { "Remove the code fence" } else { "Remove the code fence and the text around it" };
    let edits: Vec<Edit> = fences().chain(prose).map(|line| Edit::delete(whole_lines(text, line))).collect();
    let unfenced = source.edited(&edits);
    let message = "the content is wrapped in a Markdown code fence; keep only what is inside it";
    parsed.errors.push(source.locate(SyntaxError::new(opening, message).with_repair(title, edits)));
    unfenced
}

/// Keeps the first side of each conflict.
fn resolve_conflicts<'a>(source: &Rewritten<'a>, parsed: &mut Parsed) -> Rewritten<'a> {
    let markers: Vec<(Span, &str)> = conflict_markers(source.text()).take(MAX_LINES).collect();
    let mut edits = Vec::new();
    for conflict in markers.chunk_by(|(_, a), (_, b)| !a.starts_with('>') && !b.starts_with('<')) {
        let (first, last) = (conflict[0], conflict[conflict.len() - 1]);
        let is_whole = conflict.len() > 2 && first.1.starts_with('<') && last.1.starts_with('>');
        let removed = if is_whole {
            vec![first.0, conflict[1].0.to(last.0)]
        } else {
            conflict.iter().map(|(span, _)| *span).collect()
        };
        edits.extend(removed.into_iter().map(Edit::delete));
        if parsed.errors.len() < MAX_ERRORS {
            let message = "unresolved merge conflict; keep the lines that you want, and delete the markers";
            parsed.errors.push(source.locate(SyntaxError::new(first.0, message)));
            parsed.unsure.push(source.original(first.0.to(last.0)));
        }
    }
    source.edited(&edits)
}
