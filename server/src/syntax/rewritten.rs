//! A text that was rewritten before parsing, with a mapping of its spans back to the original.

use std::borrow::Cow;
use std::rc::Rc;

use super::SyntaxError;
use crate::text::{BOM, Edit, Span};

/// The parser's input: the original text after any number of rewrites, such as Roo's cleaning or error recovery.
#[derive(Clone)]
pub struct Rewritten<'a> {
    text: Cow<'a, str>,
    /// The length of what was skipped at the start of the original.
    origin: usize,
    /// The changes of each rewrite in text order, oldest rewrite first.
    rewrites: Vec<Rc<Vec<Replacement>>>,
}

struct Replacement {
    old: Span,
    new: Span,
}

impl<'a> Rewritten<'a> {
    /// The text without a leading byte order mark.
    pub fn new(original: &'a str) -> Self {
        let text = original.strip_prefix(BOM).unwrap_or(original);
        Self { text: text.into(), origin: original.len() - text.len(), rewrites: Vec::new() }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// Applies replacements, which must be in text order. One that overlaps the previous one is skipped.
    pub fn replaced(&self, replacements: impl IntoIterator<Item = (Span, impl AsRef<str>)>) -> Self {
        let (mut text, mut changes, mut done) = (String::new(), Vec::new(), 0);
        for (old, replacement) in replacements {
            let Some(kept) = self.text.get(done..old.start) else { continue };
            if !self.text.is_char_boundary(old.end) {
                continue;
            }
            text.push_str(kept);
            let start = text.len();
            text.push_str(replacement.as_ref());
            changes.push(Replacement { old, new: Span::new(start, text.len()) });
            done = old.end;
        }
        if changes.is_empty() {
            return self.clone();
        }
        text.push_str(&self.text[done..]);
        let rewrites = self.rewrites.iter().cloned().chain([Rc::new(changes)]).collect();
        Self { text: text.into(), origin: self.origin, rewrites }
    }

    pub fn edited<'e>(&self, edits: impl IntoIterator<Item = &'e Edit>) -> Self {
        let mut edits: Vec<_> = edits.into_iter().map(|edit| (edit.span, &edit.text)).collect();
        edits.sort_by_key(|(span, _)| *span);
        self.replaced(edits)
    }

    /// Maps `span` back to the original text. Deleted text at either end is not included.
    pub fn original(&self, span: Span) -> Span {
        let undo = |span: Span, changes: &Rc<Vec<Replacement>>| {
            let end = old_end(changes, span.end);
            Span::new(old_start(changes, span.start).min(end), end)
        };
        self.rewrites.iter().rev().fold(span, undo).shifted(self.origin)
    }

    /// Maps the spans of an error and its repair back to the original text.
    pub fn locate(&self, mut error: SyntaxError) -> SyntaxError {
        error.span = self.original(error.span);
        for edit in error.repair.iter_mut().flat_map(|repair| &mut repair.edits) {
            edit.span = self.original(edit.span);
        }
        error
    }
}

fn old_start(changes: &[Replacement], offset: usize) -> usize {
    match changes[..changes.partition_point(|change| change.new.start <= offset)].last() {
        Some(change) if offset < change.new.end => change.old.start,
        Some(change) => change.old.end + (offset - change.new.end),
        None => offset,
    }
}

fn old_end(changes: &[Replacement], offset: usize) -> usize {
    match changes[..changes.partition_point(|change| change.new.start < offset)].last() {
        Some(change) => change.old.end + offset.saturating_sub(change.new.end),
        None => offset,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn maps_spans_back_through_several_rewrites() {
        let original = "\u{feff}a—b\u{200b} c";
        let cleaned = Rewritten::new(original).replaced([(Span::new(1, 4), "-"), (Span::new(5, 8), "")]);
        let source = cleaned.edited(&[Edit::insert(0, ">> ")]);
        assert_eq!(source.text(), ">> a-b c");
        for (start, end, expected) in [(3, 6, "a—b"), (4, 5, "—"), (6, 8, " c"), (0, 2, "")] {
            assert_eq!(source.original(Span::new(start, end)).text(original), expected);
        }
    }
}
