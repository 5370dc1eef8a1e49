//! Splits one line of YAML by its appearance alone, for text that the parser has rejected.

use crate::syntax::layout::{skip_spaces, trimmed};
use crate::text::{Span, line_around};

/// The maximum number of lines that a search looks at, in either direction.
const MAX_SEARCH_LINES: usize = 2000;

#[derive(Clone, Copy)]
pub struct Line<'a> {
    text: &'a str,
    /// Without the line end.
    pub span: Span,
    /// Without the white space around it.
    pub content: Span,
    /// The content after the dashes of list items.
    pub body: Span,
    /// A word or a quoted string that is followed by a colon.
    pub key: Option<Span>,
    /// The body after the key and the anchor, with any comment.
    pub value: Span,
}

impl<'a> Line<'a> {
    pub fn at(text: &'a str, offset: usize) -> Self {
        let span = line_around(text, offset);
        let content = trimmed(text, span);
        let from = |start: usize| Span::new(skip_spaces(text, start).min(content.end), content.end);
        let mut body = content;
        while matches!(body.text(text).as_bytes(), [b'-'] | [b'-', b' ' | b'\t', ..]) {
            body = from(body.start + 1);
        }
        let key = key_length(body.text(text)).map(|length| Span::new(body.start, body.start + length));
        let mut value = key.map_or(body, |key| from(key.end + 1));
        if value.text(text).starts_with('&') {
            value = from(value.text(text).find(' ').map_or(value.end, |length| value.start + length));
        }
        Self { text, span, content, body, key, value }
    }

    pub fn content(&self) -> &'a str {
        self.content.text(self.text)
    }

    pub fn body(&self) -> &'a str {
        self.body.text(self.text)
    }

    /// The value without its comment.
    pub fn value(&self) -> &'a str {
        let value = self.value.text(self.text);
        if value.starts_with('#') { "" } else { value.split(" #").next().unwrap_or(value).trim_end() }
    }

    pub fn margin(&self) -> Span {
        Span::new(self.span.start, self.content.start)
    }

    pub fn indent(&self) -> usize {
        self.margin().len()
    }

    /// The column of the key, or of whatever else follows the dashes.
    pub fn column(&self) -> usize {
        self.body.start - self.span.start
    }

    pub fn is_item(&self) -> bool {
        self.body.start > self.content.start
    }

    /// Whether the key looks like the name of a field, and not like a capitalised word of a sentence.
    pub fn has_field(&self) -> bool {
        self.key.is_some_and(|key| !key.text(self.text).starts_with(|c: char| c.is_uppercase() || c.is_numeric()))
    }

    /// Whether a value starts on this line, after a key or a dash.
    pub fn has_key_or_dash(&self) -> bool {
        self.key.is_some() || self.is_item()
    }

    /// The column that the later lines of this line's value must be indented past.
    pub fn parent_column(&self) -> usize {
        if self.key.is_some() { self.column() } else { self.column().saturating_sub(2) }
    }

    /// The lines below that are not blank.
    pub fn below(self) -> impl Iterator<Item = Self> {
        let next = |line: &Self| {
            let rest = line.text[line.span.end..].trim_ascii_start();
            (!rest.is_empty()).then(|| Self::at(line.text, line.text.len() - rest.len()))
        };
        std::iter::successors(next(&self), next).take(MAX_SEARCH_LINES)
    }

    /// The lines above that are neither blank nor comments, nearest first.
    pub fn above(self) -> impl Iterator<Item = Self> {
        let previous = |line: &Self| {
            let before = line.text[..line.span.start].trim_ascii_end();
            (!before.is_empty()).then(|| Self::at(line.text, before.len()))
        };
        std::iter::successors(previous(&self), previous)
            .take(MAX_SEARCH_LINES)
            .filter(|line| !line.content().starts_with('#'))
    }

    /// The line above, followed by each line that is indented less than the previous result.
    pub fn ancestors(self) -> impl Iterator<Item = Self> {
        let mut min_indent = usize::MAX;
        self.above().filter(move |line| {
            let is_outside = line.indent() < min_indent;
            min_indent = min_indent.min(line.indent());
            is_outside
        })
    }

    /// The span of the value including its continuation lines.
    pub fn extent(self) -> Span {
        let last = self.below().take_while(|line| line.indent() > self.parent_column()).last();
        last.map_or(self.value, |last| self.value.to(last.content))
    }
}

fn key_length(body: &str) -> Option<usize> {
    let length = match body.chars().next()? {
        quote @ ('"' | '\'') => body[1..].find(quote)? + 2,
        _ => word_length(body),
    };
    (length > 0 && matches!(body.as_bytes()[length..], [b':'] | [b':', b' ' | b'\t', ..])).then_some(length)
}

/// The length of the name that `text` starts with.
pub fn word_length(text: &str) -> usize {
    text.find(|c: char| !c.is_alphanumeric() && !"_-$<.".contains(c)).unwrap_or(text.len())
}
