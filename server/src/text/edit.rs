//! Minimal changes to a text.

use super::Span;

/// Replaces the bytes of `span` by `text`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    pub span: Span,
    pub text: String,
}

impl Edit {
    pub fn replace(span: Span, text: impl Into<String>) -> Self {
        Self { span, text: text.into() }
    }

    pub fn insert(offset: usize, text: impl Into<String>) -> Self {
        Self::replace(Span::at(offset), text)
    }

    pub fn delete(span: Span) -> Self {
        Self::replace(span, "")
    }
}

/// Applies `edits`, whose spans all refer to the unedited `text`. Insertions at the same offset keep their order. An
/// edit that overlaps an earlier one is skipped.
pub fn apply_edits<'a>(text: &str, edits: impl IntoIterator<Item = &'a Edit>) -> String {
    let mut edits: Vec<&Edit> = edits.into_iter().collect();
    edits.sort_by_key(|edit| edit.span);
    let mut result = String::with_capacity(text.len());
    let mut done = 0;
    for edit in edits {
        if let (Some(kept), Some(_)) = (text.get(done..edit.span.start), text.get(edit.span.range())) {
            result.push_str(kept);
            result.push_str(&edit.text);
            done = edit.span.end;
        }
    }
    result + &text[done..]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn applies_in_text_order_and_skips_overlaps() {
        let edits = [
            Edit::replace(Span::new(4, 7), "2"),
            Edit::insert(0, "a"),
            Edit::insert(0, "b"),
            Edit::delete(Span::new(5, 9)),
        ];
        assert_eq!(apply_edits("one two three", &edits), "abone 2 three");
    }
}
