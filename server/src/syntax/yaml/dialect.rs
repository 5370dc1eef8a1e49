//! Where the npm package `yaml`, which Roo uses, differs from granit.

use granit_parser::ErrorKind;

use super::builder::{Cause, Failure};
use crate::syntax::json::unicode_escape;
use crate::syntax::layout::{char_at, line_end, rest, skip_trivia};
use crate::syntax::rewritten::Rewritten;
use crate::text::{BOM, Edit, Span};

/// Some characters are ordinary text to Roo, but granit rejects them or reads them as a line ending. During parsing
/// they are replaced with private-use characters from this code point on.
const SUBSTITUTES_START: u32 = 0x10_fe00;
/// The substituted characters beyond Latin-1. Their substitutes come after the first 256.
const HIGH: [char; 3] = [BOM, '\u{fffe}', '\u{ffff}'];

/// A text with more such characters than this is binary, so it does not matter if it is rejected.
const MAX_SUBSTITUTES: usize = 1 << 20;

/// To Roo a lone CR is text, but it also ends a `:` or a `---` as a space would. This is the substitute for such a CR.
const CR_AFTER_INDICATOR: &str = " \u{10ff0d}";

/// The source with those characters substituted, or `None` if it has none.
pub fn with_substitutes<'a>(source: &Rewritten<'a>) -> Option<Rewritten<'a>> {
    const CHUNK: usize = 64;
    let text = source.text();
    let may_need_substitute =
        |byte: u8| (byte < 0x20 && byte != b'\n') | (byte == 0x7f) | (byte == 0xc2) | (byte == 0xef);
    // A fold, unlike `any`, compiles to vector instructions.
    let chunks = text.as_bytes().chunks(CHUNK).enumerate();
    let candidates =
        chunks.filter(|(_, chunk)| chunk.iter().fold(false, |found, &byte| found | may_need_substitute(byte)));
    let offsets = candidates.flat_map(|(index, chunk)| index * CHUNK..index * CHUNK + chunk.len());
    let mut replacements = offsets
        .filter(|&at| may_need_substitute(text.as_bytes()[at]))
        .filter_map(|at| {
            let substitute = substitute(&text[at..])?;
            let ends_indicator =
                text[at..].starts_with('\r') && (text[..at].ends_with(':') || text[..at].ends_with("---"));
            Some((
                char_at(text, at),
                if ends_indicator { CR_AFTER_INDICATOR.to_owned() } else { substitute.to_string() },
            ))
        })
        .take(MAX_SUBSTITUTES)
        .peekable();
    replacements.peek().is_some().then(|| source.replaced(replacements))
}

fn substitute(text: &str) -> Option<char> {
    let index = match text.chars().next()? {
        '\t' | '\u{85}' => return None,
        '\r' if text.starts_with("\r\n") => return None,
        c if c.is_control() => c as usize,
        c => 256 + HIGH.iter().position(|&high| high == c)?,
    };
    char::from_u32(SUBSTITUTES_START + index as u32)
}

/// Undoes [`with_substitutes`] in a value.
pub fn restore(text: &str) -> String {
    let original = |c: char| match (c as u32).checked_sub(SUBSTITUTES_START)? {
        index @ ..256 => char::from_u32(index),
        index => HIGH.get(index as usize - 256).copied(),
    };
    let text = text.replace(CR_AFTER_INDICATOR, "\r").replace(CR_AFTER_INDICATOR.trim_start(), "\r");
    text.chars().map(|c| original(c).unwrap_or(c)).collect()
}

/// If granit has rejected something that Roo accepts, returns edits that keep the meaning and that granit accepts.
pub fn workaround(text: &str, failure: &Failure) -> Option<Vec<Edit>> {
    let (Cause::Granit(kind), at) = (&failure.cause, failure.at) else { return None };
    let edits = match kind {
        // `{groups:[read]}`
        ErrorKind::FlowMappingValueAdjacentCollection => vec![Edit::insert(at + 1, " ")],
        _ if failure.outermost_flow.is_some() && text[..at].ends_with('?') && text[at..].starts_with(['[', '{']) => {
            vec![Edit::insert(at, " ")]
        }
        ErrorKind::InvalidLowSurrogateHexEscape
        | ErrorKind::InvalidLowSurrogate
        | ErrorKind::MissingLowSurrogate
        | ErrorKind::UnpairedLowSurrogate => lone_surrogates(text, at),
        // Within brackets, a tab after the indentation is only white space.
        ErrorKind::TabInPlainScalar if failure.outermost_flow.is_some() => {
            let end = line_end(text, at);
            let gap = Span::new(end, skip_trivia(text, end));
            let tab = gap.text(text).find('\t').filter(|&tab| !gap.text(text)[tab..].contains('\n'))?;
            vec![Edit::delete(Span::new(gap.start + tab, gap.end))]
        }
        // Roo treats a string as closed if the text ends with an escaped quote.
        ErrorKind::UnclosedQuotedScalar if text.len() > at + 1 && text.ends_with(char_at(text, at).text(text)) => {
            vec![Edit::insert(text.len(), char_at(text, at).text(text))]
        }
        _ => return None,
    };
    Some(edits).filter(|edits| !edits.is_empty())
}

/// Replaces each half of a surrogate pair that lacks the other, in the string that starts at `start`.
fn lone_surrogates(text: &str, start: usize) -> Vec<Edit> {
    const LENGTH: usize = r"\ufffd".len();
    const MAX_EDITS: usize = 10_000;
    let mut done = start;
    let lone = escapes(text, start).filter(|&at| {
        let Some((c, length)) = unicode_escape(&text[at..]).filter(|_| at >= done) else { return false };
        done = at + length;
        c == char::REPLACEMENT_CHARACTER && !text[at..done].eq_ignore_ascii_case(r"\ufffd")
    });
    lone.take(MAX_EDITS).map(|at| Edit::replace(Span::new(at, at + LENGTH), r"\ufffd")).collect()
}

/// The offsets of the escapes in the double-quoted string that starts at `start`.
pub fn escapes(text: &str, start: usize) -> impl Iterator<Item = usize> {
    let next = |from: usize| {
        let at = from + memchr::memchr2(b'\\', b'"', text.as_bytes().get(from..)?)?;
        text[at..].starts_with('\\').then_some(at)
    };
    std::iter::successors(next(start + 1), move |at| next(at + 2))
}

/// Roo's value for a block scalar at the very end of the text, if it differs from granit's `value`. `column` is the
/// column of the scalar's key.
pub fn final_block_scalar(text: &str, span: Span, column: usize, value: &str) -> Option<String> {
    let after = rest(text, span.end).trim_start_matches([' ', '\r', '\n']);
    let body = rest(text, line_end(text, span.start)).split_once('\n').filter(|_| after.is_empty())?.1;
    if body.trim_ascii().is_empty() {
        let is_kept = span.text(text).contains('+') && (body.contains('\n') || body.len() > column);
        return Some("\n".repeat(if is_kept { body.matches('\n').count().max(1) } else { 0 }));
    }
    // The first half of a CRLF still counts as a line end.
    let (head, tail) =
        value.rsplit_once('\r').filter(|_| restore(&text[text.floor_char_boundary(text.len() - 1)..]) == "\r")?;
    Some(format!("{head}{tail}"))
}

/// Whether a tab is among the white space before the key or the dash at `at`.
pub fn follows_tab(text: &str, at: usize) -> bool {
    text.get(..at).is_some_and(|before| before.trim_end_matches(' ').ends_with('\t'))
}

/// Finds the first continuation line of a scalar or flow collection that is not indented past its parent's `column`.
/// Unlike the YAML specification, Roo allows the final bracket to be in that column.
pub fn dedented_line(text: &str, span: Span, column: usize) -> Option<usize> {
    let is_flow = rest(text, span.start).starts_with(['[', '{']);
    memchr::memchr_iter(b'\n', span.text(text).as_bytes()).find_map(|at| {
        let line = &text[span.start + at + 1..];
        let spaces = line.bytes().take_while(|&byte| byte == b' ').count();
        let content = if is_flow { line.trim_start_matches([' ', '\t']) } else { &line[spaces..] };
        let start = text.len() - content.len();
        let is_exempt = content.starts_with(['\r', '\n'])
            || (is_flow && (content.starts_with('#') || (spaces == column && start + 1 == span.end)));
        (spaces <= column && !is_exempt).then_some(start)
    })
}
