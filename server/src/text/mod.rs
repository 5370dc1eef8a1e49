//! Plain text and nothing else: spans, edits, lines, paths and words.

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

/// Trims as JavaScript's `String.prototype.trim` does: U+FEFF goes, U+0085 stays.
pub fn js_trim(text: &str) -> &str {
    text.trim_matches(is_space)
}

pub fn is_space(c: char) -> bool {
    c == BOM || (c.is_whitespace() && c != '\u{85}')
}

/// Whether Roo sees nothing in this text.
pub fn is_blank(text: &str) -> bool {
    js_trim(text).is_empty()
}

#[cfg(test)]
mod tests {
    #[test]
    fn trims_like_javascript() {
        assert_eq!(super::js_trim("\u{feff}\u{a0} a\r\nb\u{3000}\n"), "a\r\nb");
        assert_eq!(super::js_trim("\u{85}a\u{200b}"), "\u{85}a\u{200b}");
    }
}
