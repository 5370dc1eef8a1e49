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
    let text = passage.text;

    let code = passage.fences.iter().flat_map(move |fence| lines(fence.text(text)));
    let strings = code.flat_map(|(_, line)| line.split('"').skip(1).step_by(2));
    let words = strings.flat_map(|string| string.split(' ')).map(|word| word.trim_end_matches(['.', ',', ';']));
    let words = words.filter(|word| word.contains('-') && word.chars().all(is_in_slug));
    let in_strings = words.map(move |word| Span::of(word, text));
    marked(text, passage.span).chain(in_strings.map(|span| ModeReference { span, token: span, form: ModeForm::Code }))
}

/// The references `within` a text that say they are to a mode. No Markdown has to be parsed for these.
pub(super) fn stated(text: &str, within: Span) -> impl Iterator<Item = ModeReference> {
    marked(text, within).filter(|reference| reference.form != ModeForm::Code)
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

/// The word that the mark at `at` opens, that word with its marks, and how it names a mode.
fn after_mark(text: &str, at: usize) -> Option<(&str, &str, ModeForm)> {
    let (before, mark, rest) = (&text[..at], &text[at..=at], &text[at + 1..]);
    let is_tag = mark == ">";
    let rest = if is_tag { rest.trim_start() } else { rest };
    let (word, after) = rest.split_at(rest.bytes().position(|byte| !is_in_slug(byte.into())).filter(|end| *end > 0)?);
    if is_tag {
        return after.trim_start().starts_with("</mode>").then_some((word, word, ModeForm::Tag));
    }
    let after = after.strip_prefix(mark)?;
    let token = &text[at..text.len() - after.len()];
    let previous = before.trim_end_matches([' ', '*', ':', '=', '"', '\'', '`']);
    let next = after.trim_start_matches([' ', '*']);
    let is_mode = |word: &str| word.eq_ignore_ascii_case("mode");
    let is_before = (previous.split_at_checked(previous.len().saturating_sub(4)))
        .is_some_and(|(rest, word)| is_mode(word) && !rest.ends_with(char::is_alphabetic));
    if is_before || next.split_at_checked(4).is_some_and(|(word, rest)| is_mode(word) && !rest.starts_with(is_in_slug))
    {
        return Some((word, token, ModeForm::Called));
    }
    (mark == "`" && word.contains('-')).then_some((word, token, ModeForm::Code))
}
