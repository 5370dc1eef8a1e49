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

/// A hash that is the same on every platform, since the build may run on another one than the binary.
#[inline]
pub fn hash(bytes: &[u8]) -> u64 {
    let mix = |state: u64, word: u64| {
        let product = u128::from(state ^ word) * 0x9e37_79b9_7f4a_7c15;
        (product >> 64) as u64 ^ product as u64
    };
    let length = bytes.len();
    let seed = (length as u64 + 1).wrapping_mul(0xd6e8_feb8_6659_fd93);
    // Reads that overlap cover any length without a loop over single bytes.
    let state = if let Some(last) = bytes.last_chunk() {
        let words = bytes[..length - 1].as_chunks().0.iter().chain([last]);
        words.fold(seed, |state, word| mix(state, u64::from_le_bytes(*word)))
    } else if let (Some(first), Some(last)) = (bytes.first_chunk(), bytes.last_chunk()) {
        mix(seed, u64::from(u32::from_le_bytes(*first)) << 32 | u64::from(u32::from_le_bytes(*last)))
    } else if let (Some(&first), Some(&last)) = (bytes.first(), bytes.last()) {
        mix(seed, u64::from(u32::from_le_bytes([first, bytes[length / 2], last, 0])))
    } else {
        seed
    };
    mix(state, 0)
}
