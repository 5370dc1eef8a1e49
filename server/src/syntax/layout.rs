//! Helpers for the text between the values of YAML or JSON: whitespace, comments and indentation.

use crate::text::{BOM, Span};

/// Whether `c` is whitespace within a line, including the characters that Roo replaces with a space or removes.
pub fn is_space(c: char) -> bool {
    matches!(c, ' ' | '\t' | '\u{a0}' | '\u{200b}'..='\u{200d}')
}

/// The first offset from `at` that is not white space within the line.
pub fn skip_spaces(text: &str, at: usize) -> usize {
    text.len() - rest(text, at).trim_start_matches(is_space).len()
}

/// The first offset from `at` that is neither white space nor part of a `#` comment.
pub fn skip_trivia(text: &str, at: usize) -> usize {
    let mut rest = rest(text, at);
    loop {
        rest = rest.trim_start_matches(|c| is_space(c) || c == '\n' || c == '\r');
        if !rest.starts_with('#') {
            return text.len() - rest.len();
        }
        rest = &rest[rest.find('\n').unwrap_or(rest.len())..];
    }
}

/// The text from `at` onwards. Empty if `at` is not a valid offset.
pub fn rest(text: &str, at: usize) -> &str {
    text.get(at..).unwrap_or_default()
}

/// The end of the line that holds `at`, before its line end.
pub fn line_end(text: &str, at: usize) -> usize {
    let rest = rest(text, at);
    text.len() - rest.len() + memchr::memchr2(b'\n', b'\r', rest.as_bytes()).unwrap_or(rest.len())
}

/// The part of its line that precedes `at`.
pub fn before_on_line(text: &str, at: usize) -> &str {
    let before = text.get(..at).unwrap_or_default();
    match memchr::memrchr2(b'\n', b'\r', before.as_bytes()) {
        Some(line_end) => &before[line_end + 1..],
        None => before.strip_prefix(BOM).unwrap_or(before),
    }
}

/// Whether only indentation precedes `at` on its line.
pub fn starts_line(text: &str, at: usize) -> bool {
    let before = text.get(..at).unwrap_or_default().trim_end_matches(is_space);
    before.is_empty() || before.ends_with(['\n', '\r', BOM])
}

/// The white space at the start of `line`.
pub fn indentation(line: &str) -> &str {
    &line[..skip_spaces(line, 0)]
}

/// The character at `at`; an empty span at the end of the text.
pub fn char_at(text: &str, at: usize) -> Span {
    Span::new(at, at + rest(text, at).chars().next().map_or(0, char::len_utf8))
}

/// `span` without the white space around its text.
pub fn trimmed(text: &str, span: Span) -> Span {
    text.get(span.range()).map_or(span, |part| Span::of(part.trim_ascii(), text))
}
