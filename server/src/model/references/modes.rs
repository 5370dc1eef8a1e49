//! The words of a text that may name a mode.

use super::passage::Passage;
use crate::text::{Span, lines};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ModeForm {
    /// `<mode>x</mode>`, which takes a slug and nothing else.
    Tag,
    /// In backticks or quotes, next to the word "mode".
    Called,
    /// A word with a hyphen, in backticks or in a string of fenced code. It is a mode only if there is one of that slug.
    Code,
}

#[derive(Debug)]
pub struct ModeReference {
    pub span: Span,
    /// With its quotes.
    pub token: Span,
    pub form: ModeForm,
}

pub(super) fn find<'a>(passage: &'a Passage) -> impl Iterator<Item = ModeReference> + 'a {
    let (text, own) = (passage.text, passage.span.text(passage.text));
    let marked = marked(own).map(move |(word, token, form)| (Span::of(word, text), Span::of(token, text), form));

    let code = passage.fences.iter().flat_map(move |fence| lines(fence.text(text)));
    let strings = code.flat_map(|(_, line)| line.split('"').skip(1).step_by(2));
    let words = strings.flat_map(|string| string.split(' ')).map(|word| word.trim_end_matches(['.', ',', ';']));
    let words = words.filter(|word| word.contains('-') && word.chars().all(is_in_slug));
    let in_strings = words.map(move |word| (Span::of(word, text), Span::of(word, text), ModeForm::Code));
    marked.chain(in_strings).map(|(span, token, form)| ModeReference { span, token, form })
}

/// The words in quotes or in a `<mode>` tag that may be slugs, each also with its marks.
pub fn marked(text: &str) -> impl Iterator<Item = (&str, &str, ModeForm)> {
    const TAG: &str = "<mode>";
    let tags = memchr::memmem::find_iter(text.as_bytes(), TAG).map(|at| at + TAG.len() - 1);
    tags.chain(memchr::memchr3_iter(b'`', b'"', b'\'', text.as_bytes())).filter_map(|at| after_mark(text, at))
}

fn is_in_slug(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '-' || c == '_'
}

/// The word that the mark at `at` opens, that word with its marks, and how it names a mode.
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
    let previous = before.trim_end_matches([' ', '*', ':', '=', '"', '\'', '`']).rsplit(|c: char| !c.is_alphabetic());
    let next = after.trim_start_matches([' ', '*']).split(|c: char| !is_in_slug(c));
    if previous.take(1).chain(next.take(1)).any(|word| word.eq_ignore_ascii_case("mode")) {
        return Some((word, token, ModeForm::Called));
    }
    (mark == "`" && word.contains('-')).then_some((word, token, ModeForm::Code))
}
