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
const REMEMBERED: usize = 2048;

thread_local! {
    /// The hash and the count of recent pieces of several tokens. Merging is slow, and a text repeats its own words.
    static RECENT: [Cell<(u64, usize)>; REMEMBERED] = const { [const { Cell::new((0, 0)) }; REMEMBERED] };
}

/// The number of tokens in `text`, as tiktoken's `encode_ordinary` gives it.
///
/// The counts of two texts add up to that of both if the first ends with `\n` and the second starts with neither white
/// space nor `/`.
pub fn count(text: &str) -> usize {
    let count_piece = |piece: &[u8]| match piece.len() {
        1 => 1,
        ..=LONGEST_PIECE => count_part(piece),
        _ => piece.chunks(LONGEST_PIECE).map(count_part).sum(),
    };
    pieces::pieces(text).map(count_piece).sum()
}

#[inline]
fn count_part(bytes: &[u8]) -> usize {
    let hash = format::hash(bytes);
    if rank(hash).is_some() {
        return 1;
    }
    RECENT.with(|recent| {
        let slot = &recent[hash as usize % REMEMBERED];
        if slot.get().0 != hash {
            slot.set((hash, merge::count(bytes)));
        }
        slot.get().1
    })
}

#[inline]
fn rank(hash: u64) -> Option<u32> {
    format::find(VOCABULARY, hash)
}
