//! The answer to a hover.

use crate::text::Span;

pub struct Hover {
    pub span: Span,
    pub markdown: String,
}

impl Hover {
    pub(super) fn new(span: Span, paragraphs: impl IntoIterator<Item = String>) -> Self {
        Self { span, markdown: paragraphs.into_iter().collect::<Vec<_>>().join("\n\n") }
    }

    /// Builds the hover that explains a key or another fixed name.
    pub(super) fn of_term(span: Span, name: &str, meaning: &str) -> Self {
        Self::new(span, [format!("`{name}`: {meaning}")])
    }
}
