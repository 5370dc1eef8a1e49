//! Finds the words in a text that may name a mode.

use super::passage::Passage;
use crate::text::{Span, lines};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ModeForm {
    /// `<mode>x</mode>`, whose content can only be a slug.
    Tag,
    /// In backticks or quotes, next to the word "mode".
    Explicit,
    /// A hyphenated word in backticks, or in a string in fenced code. It counts only if a mode has that slug.
    Code,
}

#[derive(Debug)]
pub struct ModeReference {
    pub span: Span,
    /// The span of the word including its quotes.
    pub token: Span,
    pub form: ModeForm,
}

pub(super) fn find<'a>(passage: &'a Passage) -> impl Iterator<Item = ModeReference> + 'a {
    let text = passage.text;

    let code = passage.fences.iter().flat_map(move |fence| lines(fence.text(text)));
    let strings = code.flat_map(|(_, line)| line.split('"').skip(1).step_by(2));
    let words = strings.flat_map(|string| string.split(' ')).map(|word| word.trim_end_matches(['.', ',', ';']));
    let words = words.filter(|word| word.contains('-') && word.chars().all(is_in_slug));
    let in_strings = words.map(move |word| Span::of(word, text));
    marked(text, passage.span).chain(in_strings.map(|span| ModeReference { span, token: span, form: ModeForm::Code }))
}

/// The words in quotes or in a `<mode>` tag that may be slugs.
fn marked(text: &str, within: Span) -> impl Iterator<Item = ModeReference> {
    const TAG: &str = "<mode>";
    let own = within.text(text);
    let tags = memchr::memmem::find_iter(own.as_bytes(), TAG).map(|at| at + TAG.len() - 1);
    let marks = tags.chain(memchr::memchr3_iter(b'`', b'"', b'\'', own.as_bytes()));
    let found = marks.filter_map(|at| after_mark(own, at));
    found.map(|(word, token, form)| ModeReference { span: Span::of(word, text), token: Span::of(token, text), form })
}

fn is_in_slug(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '-' || c == '_'
}

/// Reads the word after the quote or tag that ends at `at`. Returns the word, the word with its quotes, and its form.
fn after_mark(text: &str, at: usize) -> Option<(&str, &str, ModeForm)> {
    let (before, mark, rest) = (&text[..at], &text[at..=at], &text[at + 1..]);
    let is_tag = mark == ">";
    let rest = if is_tag { rest.trim_start() } else { rest };
    let (word, after) = rest.split_at(rest.find(|c| !is_in_slug(c)).filter(|end| *end > 0)?);
    if is_tag {
        return after.trim_start().starts_with("</mode>").then_some((word, word, ModeForm::Tag));
    }
    let after = after.strip_prefix(mark)?;
    let token = &text[at..text.len() - after.len()];
    let previous = before.trim_end_matches([' ', '*', ':', '=', '"', '\'', '`']);
    let next = after.trim_start_matches([' ', '*']);
    let previous_word = previous.rsplit(|c: char| !c.is_alphabetic()).next().unwrap_or_default();
    let next_word = next.split(|c: char| !is_in_slug(c)).next().unwrap_or_default();
    if previous_word.eq_ignore_ascii_case("mode") || next_word.eq_ignore_ascii_case("mode") {
        return Some((word, token, ModeForm::Explicit));
    }
    (mark == "`" && word.contains('-')).then_some((word, token, ModeForm::Code))
}
