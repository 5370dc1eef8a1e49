//! The characters that Roo replaces throughout a modes file before it parses it.

use super::rewritten::Rewritten;
use crate::text::Span;

/// The text with which Roo replaces `c`, or `None` if it keeps the character.
pub fn replacement(c: char) -> Option<&'static str> {
    match c {
        '\u{a0}' => Some(" "),
        '\u{200b}'..='\u{200d}' => Some(""),
        '\u{2010}'..='\u{2015}' | '\u{2212}' => Some("-"),
        '‘' | '’' => Some("'"),
        '“' | '”' => Some("\""),
        _ => None,
    }
}

/// The text as Roo passes it to its YAML parser. It is not copied if nothing has to be replaced.
pub fn clean(text: &str) -> Rewritten<'_> {
    let source = Rewritten::new(text);
    let text = source.text();
    // In UTF-8, every character that is replaced starts with one of these two bytes.
    let replacements = memchr::memchr2_iter(0xc2, 0xe2, text.as_bytes()).filter_map(|at| {
        let c = text[at..].chars().next()?;
        Some((Span::new(at, at + c.len_utf8()), replacement(c)?))
    });
    source.replaced(replacements)
}
