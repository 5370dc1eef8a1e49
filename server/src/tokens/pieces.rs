//! Splits text into the pieces that are encoded one by one. This is the pattern of o200k_base, written out by hand
//! because compiling it would take longer than a whole check.

use super::format::{BLOCK, LOWER, NUMBER, PREFIX, SPACE, SYMBOL, UPPER};

static INDEX: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/class-index.bin"));
static BLOCKS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/class-blocks.bin"));

/// The end of the piece that begins at `start`, which is before the end of the text.
pub fn piece_end(text: &str, start: usize) -> usize {
    let (first, second) = step(text, start);
    if let Some(end) = word_end(text, start, first, second) {
        return end + contraction_length(&text.as_bytes()[end..]);
    }
    if first & NUMBER != 0 {
        let one_more = |at| Some(step(text, at)).filter(|(class, _)| class & NUMBER != 0).map_or(at, |(_, next)| next);
        return one_more(one_more(second));
    }
    if first & SYMBOL != 0 || (text.as_bytes()[start] == b' ' && step(text, second).0 & SYMBOL != 0) {
        let end = run_end(text, second, SYMBOL);
        return end + text.as_bytes()[end..].iter().take_while(|byte| matches!(byte, b'\r' | b'\n' | b'/')).count();
    }
    space_end(text, start)
}

/// A word is an optional space or symbol, then upper-case letters, then lower-case ones. Combining marks and letters
/// without case count as both.
#[inline]
fn word_end(text: &str, start: usize, first: u8, second: usize) -> Option<usize> {
    let letters = if first & PREFIX != 0 { second } else { start };
    let (mut at, mut caseless_end) = (letters, None);
    loop {
        let (class, next) = step(text, at);
        match (class & UPPER != 0, class & LOWER != 0) {
            (false, true) => return Some(run_end(text, next, LOWER)),
            (false, false) => break,
            (true, true) => caseless_end = Some(next),
            (true, false) => {}
        }
        at = next;
    }
    // The pattern prefers a word that ends in a lower-case letter, even if that is only a combining mark in the prefix.
    caseless_end.or((first & LOWER != 0).then_some(second)).or((at > letters).then_some(at))
}

#[inline]
fn contraction_length(rest: &[u8]) -> usize {
    if rest.first() != Some(&b'\'') {
        return 0;
    }
    // A case-insensitive pattern treats the long s (`ſ`) as an `s`.
    let endings = ["'s", "'t", "'re", "'ve", "'m", "'ll", "'d", "'ſ"];
    let is_next =
        |ending: &&str| rest.get(..ending.len()).is_some_and(|next| next.eq_ignore_ascii_case(ending.as_bytes()));
    endings.into_iter().find(is_next).map_or(0, str::len)
}

/// A whitespace piece ends after its last line ending. If it has none, its last character belongs to the next piece.
fn space_end(text: &str, start: usize) -> usize {
    let end = run_end(text, start, SPACE);
    match text.as_bytes()[start..end].iter().rposition(|byte| matches!(byte, b'\r' | b'\n')) {
        Some(at) => start + at + 1,
        None => Some(text.floor_char_boundary(end - 1)).filter(|&last| last > start && end < text.len()).unwrap_or(end),
    }
}

#[inline]
fn run_end(text: &str, mut at: usize, wanted: u8) -> usize {
    loop {
        let (class, next) = step(text, at);
        if class & wanted == 0 {
            return at;
        }
        at = next;
    }
}

/// The classes of the character at `at`, and its end. The end of the text has no class.
#[inline(always)]
fn step(text: &str, at: usize) -> (u8, usize) {
    match text.as_bytes().get(at) {
        Some(&byte @ ..0x80) => (BLOCKS[usize::from(byte)], at + 1),
        _ => step_beyond_ascii(text, at),
    }
}

fn step_beyond_ascii(text: &str, at: usize) -> (u8, usize) {
    let Some(c) = text[at..].chars().next() else { return (0, at) };
    let block = usize::from(INDEX[c as usize / BLOCK]);
    (BLOCKS[block * BLOCK + c as usize % BLOCK], at + c.len_utf8())
}
