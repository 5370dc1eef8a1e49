//! Where the npm package `yaml`, which Roo uses, differs from granit.

use crate::syntax::layout::{char_at, rest};
use crate::syntax::source::Source;
use crate::text::{BOM, Span};

/// Characters that are plain text to Roo, and that granit refuses or reads as a line end, are moved to this block of
/// private-use characters while it parses.
const STAND_INS: u32 = 0x10_fe00;
/// Such characters beyond Latin-1. They come after the first 256 stand-ins.
const HIGH: [char; 3] = [BOM, '\u{fffe}', '\u{ffff}'];

/// The source with stand-ins, if it needs any.
pub fn with_stand_ins<'a>(source: &Source<'a>) -> Option<Source<'a>> {
    const CHUNK: usize = 64;
    let text = source.text();
    let is_suspect = |byte: u8| (byte < 0x20 && byte != b'\n') | (byte == 0x7f) | (byte == 0xc2) | (byte == 0xef);
    // A fold, unlike `any`, compiles to vector instructions.
    let chunks = text.as_bytes().chunks(CHUNK).enumerate();
    let suspects = chunks.filter(|(_, chunk)| chunk.iter().fold(false, |found, &byte| found | is_suspect(byte)));
    let offsets = suspects.flat_map(|(index, chunk)| index * CHUNK..index * CHUNK + chunk.len());
    let mut replacements = offsets
        .filter(|&at| is_suspect(text.as_bytes()[at]))
        .filter_map(|at| Some((char_at(text, at), stand_in(&text[at..])?.to_string())))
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
    text.chars().map(|c| original(c).unwrap_or(c)).collect()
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
