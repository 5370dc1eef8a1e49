//! Damage to a file as a whole, whatever its language: the wrong encoding, a code fence, a merge conflict.

use super::source::Source;
use super::{MAX_ERRORS, Parsed, SyntaxError};
use crate::text::{Edit, Span, lines, whole_lines};

/// Larger UTF-16 files are reported, but not decoded.
const MAX_DECODED: usize = 1 << 20;

/// How many lines of prose, or of conflict markers, are cleared away.
const MAX_LINES: usize = 10_000;

/// Reports the damage in `parsed`, and returns the text without it. Only for a text that is known not to parse.
pub fn clear<'a>(source: &Source<'a>, parsed: &mut Parsed) -> Source<'a> {
    let decoded = decode_utf16(source, parsed);
    let unfenced = remove_fence(&decoded, parsed);
    resolve_conflicts(&unfenced, parsed)
}

/// Whether this is UTF-16 that was read as UTF-8, which leaves a NUL beside each ASCII character.
pub fn is_utf16(text: &str) -> bool {
    let head = &text.as_bytes()[..text.len().min(64)];
    let nuls = head.iter().filter(|&&byte| byte == 0).count();
    nuls >= 2 && nuls * 4 >= head.len() && nuls * 3 <= head.len() * 2
}

fn decode_utf16<'a>(source: &Source<'a>, parsed: &mut Parsed) -> Source<'a> {
    let text = source.text();
    if !is_utf16(text) {
        return source.clone();
    }
    let whole = Span::new(0, text.len());
    let mut error = SyntaxError::new(Span::at(0), "the file is saved as UTF-16, and Roo reads UTF-8; save it as UTF-8");
    // Reading the file as UTF-8 has destroyed the byte order mark, and with it any character beyond ASCII.
    let body = text.trim_start_matches(char::REPLACEMENT_CHARACTER);
    let is_ascii = |high: usize| body.as_bytes().chunks(2).all(|unit| unit.get(high) == Some(&0) && unit.is_ascii());
    if is_ascii(0) || is_ascii(1) {
        error = error.with_repair("Convert to UTF-8", [Edit::replace(whole, body.replace('\0', ""))]);
    }
    parsed.errors.push(source.locate(error));
    parsed.unsure.push(source.original(whole));
    if text.len() > MAX_DECODED {
        return source.replaced([(whole, "")]);
    }
    let noise = text.matches(|c: char| c == char::REPLACEMENT_CHARACTER || (c.is_control() && !c.is_whitespace()));
    source.replaced(noise.map(|part| (Span::of(part, text), "")))
}

/// A file that was pasted from a chat, fence and all, perhaps with a sentence before and after.
fn remove_fence<'a>(source: &Source<'a>, parsed: &mut Parsed) -> Source<'a> {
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
fn resolve_conflicts<'a>(source: &Source<'a>, parsed: &mut Parsed) -> Source<'a> {
    let text = source.text();
    let is_marker =
        |line: &str| ["<<<<<<<", "|||||||", "=======", ">>>>>>>"].contains(&line.split(' ').next().unwrap_or(""));
    let markers: Vec<(Span, &str)> = lines(text).filter(|(_, line)| is_marker(line)).take(MAX_LINES).collect();
    let mut edits = Vec::new();
    for conflict in markers.chunk_by(|(_, a), (_, b)| !a.starts_with('>') && !b.starts_with('<')) {
        let (first, last) = (conflict[0], conflict[conflict.len() - 1]);
        let is_whole = conflict.len() > 2 && first.1.starts_with('<') && last.1.starts_with('>');
        let removed = match is_whole {
            true => vec![first.0, conflict[1].0.to(last.0)],
            false => conflict.iter().map(|(span, _)| *span).collect(),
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
