//! Finds the words in a text that may name a file.

use percent_encoding::percent_decode_str;

use super::file::{FileForm, FileReference, split_lines};
use super::instruction;
use super::passage::Passage;
use crate::syntax::markdown::{Link, MAX_LINKS};
use crate::text::{Span, path, words};

const MAX_PATH_LEN: usize = 400;
/// The extensions by which a name without a folder is known to be a file's, and not a property's or a host's.
const EXTENSIONS: [&str; 17] = [
    "md", "mdc", "txt", "rst", "json", "yaml", "yml", "toml", "xml", "sql", "py", "sh", "ps1", "js", "mjs", "ts", "rb",
];

/// Finds the paths in `passage` that are not the target of one of `links`.
pub(super) fn find<'a>(passage: &'a Passage, links: &'a [Link]) -> impl Iterator<Item = FileReference> + 'a {
    let paths = words(passage.span.text(passage.text)).filter_map(|word| read_word(word, passage));
    paths.chain(names(passage)).filter_map(|found| {
        match links.get(links.partition_point(|link| link.target_span.end <= found.span.start)) {
            Some(link) if link.target_span.intersects(found.span) => None,
            Some(link) if link.span.intersects(found.span) => {
                found.path.contains('/').then_some(FileReference { form: FileForm::Label, ..found })
            }
            _ => Some(found),
        }
    })
}

/// The names without a folder that the agent is told to read, follow or run.
fn names<'a>(passage: &'a Passage) -> impl Iterator<Item = FileReference> + 'a {
    let text = passage.span.text(passage.text);
    let is_in_name = |c: char| c.is_ascii_alphanumeric() || "_-.".contains(c);
    let candidates = memchr::memchr_iter(b'.', text.as_bytes()).filter_map(move |dot| {
        let end = text.len() - text[dot + 1..].trim_start_matches(|c: char| c.is_ascii_alphanumeric()).len();
        let extension = &text[dot + 1..end];
        let goes_on = || text[end..].trim_start_matches('.').starts_with(|c| is_in_name(c) || "/(".contains(c));
        if !EXTENSIONS.contains(&extension) || goes_on() {
            return None;
        }
        let before = text[..dot].trim_end_matches(is_in_name);
        let name = &text[before.len()..end];
        let is_whole = before.ends_with([' ', '\n', '`', '"', '\'', '(']) || before.ends_with(" **");
        // In prose, a word such as Next.js is the name of a product.
        let is_code = before.ends_with('`') || instruction::ends_in_interpreter(before);
        let is_file = extension != "js" || (is_code && !name.starts_with(char::is_uppercase));
        let is_meant = is_whole && is_file && before.len() < dot && name.len() <= MAX_PATH_LEN;
        is_meant.then_some((before, name))
    });
    let instructed = candidates.take(MAX_LINKS).filter(|(before, _)| instruction::ends_in_instruction(before));
    instructed.map(|(_, name)| reference(name, name, FileForm::Word, passage))
}

/// The words that hold a `/` other than that of a closing XML tag.
fn words(text: &str) -> impl Iterator<Item = &str> {
    let ends_word = |c: char| c.is_whitespace() || "`\"',;|=".contains(c) || !(c.is_ascii() || c.is_alphanumeric());
    let mut rest = text;
    let around_slashes = std::iter::from_fn(move || {
        let slash = memchr::memchr_iter(b'/', rest.as_bytes()).find(|at| !rest[..*at].ends_with('<'))?;
        let (before, after) = rest.split_at(slash);
        let start = before.trim_end_matches(|c| !ends_word(c)).len();
        let (word, later) = rest[start..].split_at(before.len() - start + after.find(ends_word).unwrap_or(after.len()));
        rest = later;
        Some(word)
    });
    around_slashes.flat_map(|word| word.split("](")).filter(|word| word.len() <= MAX_PATH_LEN)
}

fn read_word(word: &str, passage: &Passage) -> Option<FileReference> {
    let before = &passage.text[..Span::of(word, passage.text).start];
    let word = trimmed(without_tags(word));
    let word = if before.ends_with('`') { word } else { without_unspaced_prose(word) };
    let (target, form) = word.strip_prefix("@/").map_or((word, FileForm::Word), |rest| (rest, FileForm::Mention));
    let (written, _) = split_lines(target);
    let top = path::top(written);
    let is_name = !top.is_empty() && top.chars().all(|c| c.is_alphanumeric() || "._-".contains(c));
    let is_path = is_name && (written.contains('/') || form == FileForm::Mention) && !written.contains("//");
    is_path.then(|| reference(word, target, form, passage))
}

/// `word` is all of the reference, and `target` is that without the `@/` of a mention.
fn reference(word: &str, target: &str, form: FileForm, passage: &Passage) -> FileReference {
    let (written, lines) = split_lines(target);
    let [span, target_span, path_span] = [word, target, written].map(|part| Span::of(part, passage.text));
    // Markdown sees no link in code, in HTML or in a definition below a paragraph, but a reader does.
    let before = &passage.text[..span.start];
    let is_encoded = before.ends_with("](") || before.trim_end_matches([' ', '\t']).ends_with("]:");
    let path = if is_encoded { percent_decode_str(written).decode_utf8_lossy().into() } else { written.into() };
    let (is_file_url, is_fenced, passage) = (false, passage.is_fenced(span.start), passage.span);
    FileReference { span, target_span, path_span, path, is_encoded, lines, is_file_url, form, is_fenced, passage }
}

/// The text before a closing XML tag, without the opening tag.
fn without_tags(word: &str) -> &str {
    let Some((content, _)) = word.split_once("</") else { return word };
    content.strip_prefix('<').and_then(|tagged| tagged.split_once('>')).map_or(content, |(_, content)| content)
}

/// Strips the words around an ASCII path in a script that has no spaces, such as Chinese.
fn without_unspaced_prose(word: &str) -> &str {
    let inner = word.trim_matches(words::is_wide);
    if inner.is_ascii() && !inner.starts_with('/') && !inner.ends_with('/') { inner } else { word }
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
