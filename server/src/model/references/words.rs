//! Finds the words in a text that may name a file.

use percent_encoding::percent_decode_str;

use super::file::{FileForm, FileReference, split_lines};
use super::passage::Passage;
use crate::syntax::markdown::Link;
use crate::text::{Span, path};

const MAX_PATH_LEN: usize = 400;

/// Finds the paths in `passage` that are not the target of one of `links`.
pub(super) fn find<'a>(passage: &'a Passage, links: &'a [Link]) -> impl Iterator<Item = FileReference> + 'a {
    words(passage.span.text(passage.text)).filter_map(|word| {
        let found = read_word(word, passage)?;
        match links.get(links.partition_point(|link| link.target_span.end <= found.span.start)) {
            Some(link) if link.target_span.intersects(found.span) => None,
            Some(link) if link.span.intersects(found.span) => Some(FileReference { form: FileForm::Label, ..found }),
            _ => Some(found),
        }
    })
}

/// The words that hold a `/`.
fn words(text: &str) -> impl Iterator<Item = &str> {
    let ends_word = |c: char| c.is_whitespace() || "`\"',;|=".contains(c) || !(c.is_ascii() || c.is_alphanumeric());
    let mut rest = text;
    let around_slashes = std::iter::from_fn(move || {
        let (before, after) = rest.split_at(rest.find('/')?);
        let start = before.trim_end_matches(|c| !ends_word(c)).len();
        let (word, later) = rest[start..].split_at(before.len() - start + after.find(ends_word).unwrap_or(after.len()));
        rest = later;
        Some(word)
    });
    around_slashes.flat_map(|word| word.split("](")).filter(|word| word.len() <= MAX_PATH_LEN)
}

fn read_word(word: &str, passage: &Passage) -> Option<FileReference> {
    let word = trimmed(word);
    let (target, form) = word.strip_prefix("@/").map_or((word, FileForm::Word), |rest| (rest, FileForm::Mention));
    let (written, lines) = split_lines(target);
    let top = path::top(written);
    let is_name = !top.is_empty() && top.chars().all(|c| c.is_alphanumeric() || "._-".contains(c));
    let is_path = is_name && (written.contains('/') || form == FileForm::Mention) && !written.contains("//");
    is_path.then(|| {
        let [span, target_span, path_span] = [word, target, written].map(|part| Span::of(part, passage.text));
        // Markdown sees no link in code, in HTML or in a definition below a paragraph, but a reader does.
        let before = &passage.text[..span.start];
        let is_encoded = before.ends_with("](") || before.trim_end_matches([' ', '\t']).ends_with("]:");
        let path = if is_encoded { percent_decode_str(written).decode_utf8_lossy().into() } else { written.into() };
        let (is_file_url, is_fenced, passage) = (false, passage.is_fenced(span.start), passage.span);
        FileReference { span, target_span, path_span, path, is_encoded, lines, is_file_url, form, is_fenced, passage }
    })
}

/// Strips emphasis, brackets and punctuation around `word`. A closing bracket is kept if the word also opens it.
fn trimmed(word: &str) -> &str {
    let is_emphasized = word.starts_with('_') && word.trim_end_matches(['.', ':']).ends_with('_');
    let mut word = word.trim_start_matches(|c| "*([".contains(c) || (is_emphasized && c == '_'));
    loop {
        let is_unmatched = |open, close| word.matches(open).count() < word.matches(close).count();
        let should_strip = match word.chars().next_back() {
            Some('.' | ':' | '!' | '?' | '\\') => true,
            Some('*') => !word.trim_end_matches('*').ends_with(['/', '.', '-', '_']),
            Some('_') => is_emphasized,
            Some(')') => is_unmatched('(', ')'),
            Some(']') => is_unmatched('[', ']'),
            _ => false,
        };
        if !should_strip {
            return word;
        }
        word = &word[..word.len() - 1];
    }
}
