//! The layout of the tables that `build.rs` writes and the tokeniser reads. Both compile this file.
//!
//! The vocabulary holds fingerprints, not the tokens' bytes. That halves its size and makes a search one access to
//! memory. The price is that about one search in 10^12 for something that is no token finds one.

/// May stand in the first, capitalised part of a word.
pub const UPPER: u8 = 1;
/// May stand in the second part of a word.
pub const LOWER: u8 = 2;
/// May stand before a word as part of its piece.
pub const PREFIX: u8 = 4;
pub const NUMBER: u8 = 8;
pub const SIGN: u8 = 16;
pub const SPACE: u8 = 32;

/// How many code points one block of the class table covers.
pub const BLOCK: usize = 256;

/// How many slots of the vocabulary a search can start at.
pub const HOMES: usize = 240_000;

/// One token: from the top, its distance from its home slot, its fingerprint and its rank. The distance is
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

/// Where the search for a hash starts. It depends on the bits that the fingerprint leaves out.
#[inline]
pub fn home(hash: u64) -> usize {
    (((hash >> 32) * HOMES as u64) >> 32) as usize
}

/// How many slots the table of common tokens has. Each holds the fingerprint of the commonest token that falls on it.
/// One search in 4 · 10^9 errs there, which can only make a bound too low by that piece's length.
pub const COMMON: usize = 1 << 16;

/// The slot in the table of common tokens for this hash, and what it holds if it is that token's.
#[inline]
pub fn common(hash: u64) -> (usize, [u8; 4]) {
    ((hash >> 48) as usize % COMMON, (hash as u32).to_le_bytes())
}

/// The hash of the first `length` bytes of `window`. It is the same on every platform, since the build may run on
/// another one than the binary.
///
/// Most pieces are short, and their length is not predictable. Reading on into the window and masking the surplus
/// spares a branch on it.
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

/// How many bytes the hash takes in at once.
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
