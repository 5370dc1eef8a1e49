//! Where the npm package `yaml`, which Roo uses, differs from granit.

use granit_parser::ErrorKind;

use super::builder::{Cause, Failure};
use crate::syntax::json::unicode_escape;
use crate::syntax::layout::{char_at, line_end, rest, skip_trivia};
use crate::syntax::rewritten::Rewritten;
use crate::text::{BOM, Edit, Span};

/// Characters that are plain text to Roo, and that granit refuses or reads as a line end, are moved to this block of
/// private-use characters while it parses.
const STAND_INS: u32 = 0x10_fe00;
/// Such characters beyond Latin-1. They come after the first 256 stand-ins.
const HIGH: [char; 3] = [BOM, '\u{fffe}', '\u{ffff}'];

/// A text with more such characters than this is binary, and may as well be refused.
const MAX_STAND_INS: usize = 1 << 20;

/// To Roo, a lone CR is text, and yet ends a `:` or a `---` as a space would. This stands for such a CR.
const CR_AFTER_SIGN: &str = " \u{10ff0d}";

/// The source with stand-ins, if it needs any.
pub fn with_stand_ins<'a>(source: &Rewritten<'a>) -> Option<Rewritten<'a>> {
    const CHUNK: usize = 64;
    let text = source.text();
    let is_suspect = |byte: u8| (byte < 0x20 && byte != b'\n') | (byte == 0x7f) | (byte == 0xc2) | (byte == 0xef);
    // A fold, unlike `any`, compiles to vector instructions.
    let chunks = text.as_bytes().chunks(CHUNK).enumerate();
    let suspects = chunks.filter(|(_, chunk)| chunk.iter().fold(false, |found, &byte| found | is_suspect(byte)));
    let offsets = suspects.flat_map(|(index, chunk)| index * CHUNK..index * CHUNK + chunk.len());
    let mut replacements = offsets
        .filter(|&at| is_suspect(text.as_bytes()[at]))
        .filter_map(|at| {
            let stand_in = stand_in(&text[at..])?;
            let ends_sign = text[at..].starts_with('\r') && (text[..at].ends_with(':') || text[..at].ends_with("---"));
            Some((char_at(text, at), if ends_sign { CR_AFTER_SIGN.to_owned() } else { stand_in.to_string() }))
        })
        .take(MAX_STAND_INS)
        .peekable();
    replacements.peek().is_some().then(|| source.replaced(replacements))
}

fn stand_in(text: &str) -> Option<char> {
    let index = match text.chars().next()? {
        '\t' | '\u{85}' => return None,
        '\r' if text.starts_with("\r\n") => return None,
        c if c.is_control() => c as usize,
        c => 256 + HIGH.iter().position(|&high| high == c)?,
    };
    char::from_u32(STAND_INS + index as u32)
}

/// Undoes [`with_stand_ins`] in a value.
pub fn restore(text: &str) -> String {
    let original = |c: char| match (c as u32).checked_sub(STAND_INS)? {
        index @ ..256 => char::from_u32(index),
        index => HIGH.get(index as usize - 256).copied(),
    };
    let text = text.replace(CR_AFTER_SIGN, "\r").replace(CR_AFTER_SIGN.trim_start(), "\r");
    text.chars().map(|c| original(c).unwrap_or(c)).collect()
}

/// If granit has refused what Roo accepts: edits that keep the meaning and that granit accepts.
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
        // Roo takes a text that ends with an escaped quote for closed.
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
    const MOST: usize = 10_000;
    let mut done = start;
    let lone = escapes(text, start).filter(|&at| {
        let Some((c, length)) = unicode_escape(&text[at..]).filter(|_| at >= done) else { return false };
        done = at + length;
        c == char::REPLACEMENT_CHARACTER && !text[at..done].eq_ignore_ascii_case(r"\ufffd")
    });
    lone.take(MOST).map(|at| Edit::replace(Span::new(at, at + LENGTH), r"\ufffd")).collect()
}

/// The offsets of the escapes in the double-quoted string that starts at `start`.
pub fn escapes(text: &str, start: usize) -> impl Iterator<Item = usize> {
    let next = |from: usize| {
        let at = from + memchr::memchr2(b'\\', b'"', text.as_bytes().get(from..)?)?;
        text[at..].starts_with('\\').then_some(at)
    };
    std::iter::successors(next(start + 1), move |at| next(at + 2))
}

/// Roo's value for a block scalar that the text ends in, where that differs from granit's `value`. `column` is
/// that of its key.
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

/// The first later line of a scalar or a flow collection that is not indented past `column`, its parent's. Unlike the
/// YAML specification, Roo lets the final bracket stand in that column.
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
