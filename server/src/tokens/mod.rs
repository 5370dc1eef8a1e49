//! Token counts in the encoding o200k_base. The tables are prepared by `build.rs`, so there is nothing to set up.

mod format;
mod merge;
mod pieces;
#[cfg(test)]
mod tests;

use std::cell::Cell;

static VOCABULARY: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/vocabulary.bin"));

/// A longer piece, such as one unbroken run of letters, is counted in parts of this many bytes. Each cut can change
/// the count by a token or two.
const LONGEST_PIECE: usize = 4096;

/// The number of counts that each thread remembers.
const REMEMBERED: usize = 8192;

thread_local! {
    /// Recent pieces. A text repeats its own words, and this keeps them close together, away from the large vocabulary.
    static RECENT: Recent = Recent(vec![Cell::new(0); REMEMBERED].into());
}

/// Each slot holds a piece's hash, with the count in place of the low bits that chose the slot.
struct Recent(Box<[Cell<u64>]>);

const _: () = assert!(REMEMBERED.is_power_of_two() && LONGEST_PIECE < REMEMBERED);

impl Recent {
    /// The number of tokens in the first `length` bytes of `window`.
    #[inline(always)]
    fn count(&self, window: &[u8], length: usize) -> usize {
        const LOW_BITS: u64 = REMEMBERED as u64 - 1;
        let hash = format::hash(window, length);
        let slot = &self.0[(hash & LOW_BITS) as usize];
        if (slot.get() ^ hash) > LOW_BITS {
            let count = if rank(hash).is_some() { 1 } else { merge::count(&window[..length]) };
            slot.set(hash & !LOW_BITS | count as u64);
        }
        (slot.get() & LOW_BITS) as usize
    }
}

/// The number of tokens in `text`, as tiktoken's `encode_ordinary` gives it.
///
/// The counts of two texts add up to that of both if the first ends with `\n` and the second starts with neither white
/// space nor `/`.
pub fn count(text: &str) -> usize {
    RECENT.with(|recent| sum(text, |window, length| recent.count(window, length)))
}

/// A number that [`count`] does not exceed. It spares the merging: a piece that is no token counts one for each byte.
pub fn at_most(text: &str) -> usize {
    sum(text, |window, length| if length > 1 && rank(format::hash(window, length)).is_none() { length } else { 1 })
}

/// Adds up what `tokens_in` gives for each piece, which is the first so many bytes of a window.
#[inline(always)]
fn sum(text: &str, tokens_in: impl Fn(&[u8], usize) -> usize) -> usize {
    let (mut start, mut tokens) = (0, 0);
    while start < text.len() {
        let end = pieces::piece_end(text, start);
        while start < end {
            let length = (end - start).min(LONGEST_PIECE);
            tokens += tokens_in(&text.as_bytes()[start..], length);
            start += length;
        }
    }
    tokens
}

#[inline]
fn rank(hash: u64) -> Option<u32> {
    format::find(VOCABULARY, hash)
}
