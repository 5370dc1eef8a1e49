//! Utilities for plain text: spans, edits, lines, paths and the wording of messages.

pub mod diff;
pub mod duration;
mod edit;
mod lines;
pub mod markup;
mod page;
pub mod path;
pub mod safe;
pub mod secrets;
pub mod shell;
mod span;
pub mod table;
pub mod words;

pub use edit::{Edit, apply_edits};
pub use lines::{LineIndex, Position, Unit, line_around, line_ending, lines, whole_lines};
pub use page::Page;
pub use span::Span;

/// The byte order mark, as the first character of a decoded file.
pub const BOM: char = '\u{feff}';

/// Trims like JavaScript's `String.prototype.trim`, which removes U+FEFF and keeps U+0085.
pub fn js_trim(text: &str) -> &str {
    text.trim_matches(is_space)
}

/// Whether JavaScript counts `c` as whitespace.
pub fn is_space(c: char) -> bool {
    c == BOM || (c.is_whitespace() && c != '\u{85}')
}

/// Whether Roo considers `text` empty.
pub fn is_blank(text: &str) -> bool {
    js_trim(text).is_empty()
}

/// The end of `text`: as many whole characters as fit into `max` bytes.
pub fn last_bytes(text: &str, max: usize) -> &str {
    &text[text.ceil_char_boundary(text.len().saturating_sub(max))..]
}

#[cfg(test)]
mod tests {
    #[test]
    fn trims_like_javascript() {
        assert_eq!(super::js_trim("\u{feff}\u{a0} a\r\nb\u{3000}\n"), "a\r\nb");
        assert_eq!(super::js_trim("\u{85}a\u{200b}"), "\u{85}a\u{200b}");
    }
}
