//! The layout of the tables that `build.rs` writes and the tokeniser reads. Both compile this file.
//!
//! The vocabulary stores fingerprints instead of the tokens' bytes. That halves its size and makes a lookup a single
//! memory access. In return, about one lookup in 10^12 of something that is not a token gives a false match.

/// Class of the characters allowed in the first, upper-case part of a word.
pub const UPPER: u8 = 1;
/// Class of the characters allowed in the second, lower-case part of a word.
pub const LOWER: u8 = 2;
/// Class of the characters that can precede a word as part of the same piece.
pub const PREFIX: u8 = 4;
pub const NUMBER: u8 = 8;
pub const SYMBOL: u8 = 16;
pub const SPACE: u8 = 32;

/// How many code points one block of the class table covers.
pub const BLOCK: usize = 256;

/// The number of home slots in the vocabulary. A token's home is the slot at which its lookup starts.
pub const HOMES: usize = 240_000;

/// One token. From the high bits down: its distance from its home slot, its fingerprint and its rank. The distance is
/// stored plus one, so that a slot of all zeros is empty.
#[derive(Clone, Copy)]
pub struct Slot(pub u64);

impl Slot {
    const RANK_BITS: u32 = 18;
    const FINGERPRINT_BITS: u32 = 40;
    const DISTANCE_SHIFT: u32 = Self::RANK_BITS + Self::FINGERPRINT_BITS;

    /// `None` if the distance does not fit.
    pub fn new(hash: u64, distance: usize, rank: u32) -> Option<Self> {
        let fingerprint = hash & ((1 << Self::FINGERPRINT_BITS) - 1);
        let distance = (distance as u64 + 1).checked_mul(1 << Self::DISTANCE_SHIFT)?;
        Some(Self(distance | fingerprint << Self::RANK_BITS | u64::from(rank)))
    }
}

/// The rank of the token with this hash.
#[inline]
pub fn find(table: &[u8], hash: u64) -> Option<u32> {
    let mut wanted = Slot::new(hash, 0, 0)?.0;
    for bytes in table.as_chunks().0.get(home(hash)..)? {
        let slot = u64::from_le_bytes(*bytes);
        if (slot ^ wanted) >> Slot::RANK_BITS == 0 {
            return Some((slot ^ wanted) as u32);
        }
        // An empty slot, or a token with a later home, ends the search.
        if slot >> Slot::DISTANCE_SHIFT < wanted >> Slot::DISTANCE_SHIFT {
            break;
        }
        wanted = wanted.checked_add(1 << Slot::DISTANCE_SHIFT)?;
    }
    None
}

/// The slot at which the lookup of `hash` starts. It is computed from the high bits, and the fingerprint from the low.
#[inline]
pub fn home(hash: u64) -> usize {
    (((hash >> 32) * HOMES as u64) >> 32) as usize
}

/// The number of slots in the table of common tokens. Each holds the fingerprint of the most common token that maps to
/// it. One lookup in 4 · 10^9 is a false match, which makes a bound too low by at most that piece's length.
pub const COMMON: usize = 1 << 16;

/// The slot for `hash` in the table of common tokens, and the fingerprint to compare with that slot.
#[inline]
pub fn common(hash: u64) -> (usize, [u8; 4]) {
    ((hash >> 48) as usize % COMMON, (hash as u32).to_le_bytes())
}

/// Hashes the first `length` bytes of `window`. The result is the same on every platform, since the build script may
/// run on a different one than the binary.
///
/// Most pieces are short, and their length is unpredictable. Reading a whole block of the window and masking the extra
/// bytes avoids a branch on the length.
#[inline(always)]
pub fn hash(window: &[u8], length: usize) -> u64 {
    let state = match window.first_chunk() {
        Some(block) if (1..=STRIDE).contains(&length) => {
            absorb(0, u128::from_le_bytes(*block) & u128::MAX >> (128 - 8 * length))
        }
        _ => absorb_all(&window[..length]),
    };
    mix(state ^ 0xa076_1d64_78bd_642f, length as u64 ^ 0xe703_7ed1_a0b4_28db)
}

/// The number of bytes that the hash processes at once.
pub const STRIDE: usize = 16;

fn absorb_all(bytes: &[u8]) -> u64 {
    bytes.chunks(STRIDE).fold(0, |state, chunk| {
        let mut block = [0; STRIDE];
        block[..chunk.len()].copy_from_slice(chunk);
        absorb(state, u128::from_le_bytes(block))
    })
}

#[inline(always)]
fn absorb(state: u64, block: u128) -> u64 {
    mix(block as u64 ^ state ^ 0x9e37_79b9_7f4a_7c15, (block >> 64) as u64 ^ 0xd6e8_feb8_6659_fd93)
}

#[inline(always)]
fn mix(a: u64, b: u64) -> u64 {
    let product = u128::from(a) * u128::from(b);
    (product >> 64) as u64 ^ product as u64
}
