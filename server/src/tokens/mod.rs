//! Token counts in the encoding o200k_base. The tables are prepared by `build.rs`, so there is nothing to set up.

mod format;
mod merge;
mod pieces;
#[cfg(test)]
mod tests;

use std::cell::Cell;

use crate::text::Span;

static VOCABULARY: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/vocabulary.bin"));
static COMMON: &[u8; 4 * format::COMMON] = include_bytes!(concat!(env!("OUT_DIR"), "/common.bin"));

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
    RECENT.with(|recent| {
        let (mut start, mut tokens) = (0, 0);
        while start < text.len() {
            let end = pieces::piece_end(text, start);
            while start < end {
                let length = (end - start).min(LONGEST_PIECE);
                tokens += recent.count(&text.as_bytes()[start..], length);
                start += length;
            }
        }
        tokens
    })
}

/// The part of `text` between its first and its last seam, which are where counts add up. Nothing that is put around
/// `text` changes the tokens there.
pub fn between_seams(text: &str) -> Option<Span> {
    let is_seam = |at: &usize| text.as_bytes().get(*at).is_some_and(|byte| byte.is_ascii_graphic() && *byte != b'/');
    let mut seams = memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at + 1).filter(is_seam);
    Some(Span::new(seams.next()?, seams.next_back()?))
}

/// Which tokens a [`Saving`] looks for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Search {
    /// These save about half of English text. Their table is an eighth of the vocabulary's, and so is sooner in memory.
    Common,
    All,
}

/// How many tokens fewer than bytes a text is sure to have, as far as it has been read. This spares the merging: only
/// the pieces that are one token count.
#[derive(Debug, Default)]
pub struct Saving {
    read: usize,
    saved: usize,
}

impl Saving {
    /// Reads on in `text`, which is the same each time, until `wanted` is saved. Returns all that is.
    pub fn reach(&mut self, text: &str, wanted: usize, search: Search) -> usize {
        while self.saved < wanted && self.read < text.len() {
            let (window, length) = (&text.as_bytes()[self.read..], pieces::piece_end(text, self.read) - self.read);
            if (2..=LONGEST_PIECE).contains(&length) {
                let hash = format::hash(window, length);
                let is_token = is_common(hash) || (search == Search::All && rank(hash).is_some());
                self.saved += (length - 1) * usize::from(is_token);
            }
            self.read += length;
        }
        self.saved
    }
}

#[inline]
fn is_common(hash: u64) -> bool {
    let (slot, fingerprint) = format::common(hash);
    COMMON.as_chunks().0[slot] == fingerprint
}

#[inline]
fn rank(hash: u64) -> Option<u32> {
    format::find(VOCABULARY, hash)
}
