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
const MAX_PIECE_LEN: usize = 4096;

/// The number of piece counts that each thread caches.
const CACHE_SLOTS: usize = 8192;

thread_local! {
    /// Token counts of recent pieces. Texts repeat their words, and this is faster to access than the large vocabulary.
    static CACHE: CountCache = CountCache(vec![Cell::new(0); CACHE_SLOTS].into());
}

/// Each slot holds a piece's hash, with the count in place of the low bits that chose the slot.
struct CountCache(Box<[Cell<u64>]>);

const _: () = assert!(CACHE_SLOTS.is_power_of_two() && MAX_PIECE_LEN < CACHE_SLOTS);

impl CountCache {
    /// The number of tokens in the first `length` bytes of `window`.
    #[inline(always)]
    fn count(&self, window: &[u8], length: usize) -> usize {
        const LOW_BITS: u64 = CACHE_SLOTS as u64 - 1;
        let hash = format::hash(window, length);
        let slot = &self.0[(hash & LOW_BITS) as usize];
        if (slot.get() ^ hash) > LOW_BITS {
            let count = if rank(hash).is_some() { 1 } else { merge::count(&window[..length]) };
            slot.set(hash & !LOW_BITS | count as u64);
        }
        (slot.get() & LOW_BITS) as usize
    }
}

/// The number of tokens in `text`, equal to the result of tiktoken's `encode_ordinary`.
///
/// The count of two joined texts is the sum of their counts if the first ends with `\n` and the second starts with
/// neither whitespace nor `/`.
pub fn count(text: &str) -> usize {
    CACHE.with(|cache| {
        let (mut start, mut tokens) = (0, 0);
        while start < text.len() {
            let end = pieces::piece_end(text, start);
            while start < end {
                let length = (end - start).min(MAX_PIECE_LEN);
                tokens += cache.count(&text.as_bytes()[start..], length);
                start += length;
            }
        }
        tokens
    })
}

/// The part of `text` between the first and the last line start at which counts add up (see [`count`]). Its tokens are
/// the same whatever is put around `text`.
pub fn stable_part(text: &str) -> Option<Span> {
    let is_boundary =
        |at: &usize| text.as_bytes().get(*at).is_some_and(|byte| byte.is_ascii_graphic() && *byte != b'/');
    let mut boundaries = memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at + 1).filter(is_boundary);
    Some(Span::new(boundaries.next()?, boundaries.next_back()?))
}

/// Which tokens a [`Saving`] looks for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Search {
    /// Only the most common tokens, which save about half of the bytes of English text. Their table is an eighth of the
    /// size of the vocabulary, so it is paged in faster.
    Common,
    All,
}

/// A lower bound on how many fewer tokens than bytes a text has, computed incrementally. It is cheaper than counting
/// because it does no merging: a piece of `n` bytes that is a single token saves `n - 1`, and other pieces nothing.
#[derive(Debug, Default)]
pub struct Saving {
    read: usize,
    saved: usize,
}

impl Saving {
    /// Continues through `text` until at least `wanted` is saved, and returns the saving so far. Every call must pass
    /// the same text.
    pub fn reach(&mut self, text: &str, wanted: usize, search: Search) -> usize {
        while self.saved < wanted && self.read < text.len() {
            let (window, length) = (&text.as_bytes()[self.read..], pieces::piece_end(text, self.read) - self.read);
            if (2..=MAX_PIECE_LEN).contains(&length) {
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
