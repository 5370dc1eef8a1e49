//! Byte-pair encoding: starting from single bytes, join the neighbours that form the token of lowest rank, the
//! leftmost first, until no neighbours form a token.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::format::{STRIDE, hash};
use super::rank;

/// The rank given to bytes that are not a token.
const NONE: u32 = u32::MAX;

/// The rank of the bytes from `start` to `end` of a padded piece. `end` may lie past the piece.
#[inline]
fn rank_of(padded: &[u8], start: usize, end: usize) -> u32 {
    if end + STRIDE > padded.len() { NONE } else { rank(hash(&padded[start..], end - start)).unwrap_or(NONE) }
}

/// The number of tokens in a piece.
pub fn count(piece: &[u8]) -> usize {
    let padded = &[piece, &[0; STRIDE]].concat();
    // For each part, by its start: the starts of its neighbours, and the rank that it has together with the next.
    let mut next: Vec<usize> = (1..=piece.len() + 1).collect();
    let mut previous: Vec<Option<usize>> = (0..=piece.len()).map(|at| at.checked_sub(1)).collect();
    let mut ranks: Vec<u32> = (0..piece.len()).map(|at| rank_of(padded, at, at + 2)).collect();
    let candidate = |rank: u32, at: usize| (rank != NONE).then_some(Reverse(u64::from(rank) << 32 | at as u64));
    let mut candidates: BinaryHeap<_> =
        ranks.iter().enumerate().filter_map(|(at, &rank)| candidate(rank, at)).collect();

    let mut parts = piece.len();
    while let Some(best) = candidates.pop() {
        let at = best.0 as u32 as usize;
        if candidate(ranks[at], at) != Some(best) {
            continue;
        }
        let joined = next[at];
        ranks[joined] = NONE;
        next[at] = next[joined];
        previous[next[at]] = Some(at);
        parts -= 1;
        for start in std::iter::once(at).chain(previous[at]) {
            ranks[start] = rank_of(padded, start, next[next[start]]);
            candidates.extend(candidate(ranks[start], start));
        }
    }
    parts
}
