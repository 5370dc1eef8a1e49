//! Prepares the tokeniser's tables, so that the binary uses them in place instead of building them at each start.

#![allow(clippy::disallowed_methods)]

#[path = "src/tokens/format.rs"]
mod format;

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

use format::{BLOCK, COMMON, HOMES, LOWER, NUMBER, PREFIX, SPACE, SYMBOL, Slot, UPPER};
use regex_syntax::hir::{Class, HirKind};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// The classes of characters in the pattern of o200k_base.
const CLASSES: [(u8, &str); 6] = [
    (UPPER, r"[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]"),
    (LOWER, r"[\p{Ll}\p{Lm}\p{Lo}\p{M}]"),
    (PREFIX, r"[^\r\n\p{L}\p{N}]"),
    (NUMBER, r"\p{N}"),
    (SYMBOL, r"[^\s\p{L}\p{N}]"),
    (SPACE, r"\s"),
];

const EMPTY: Slot = Slot(0);

fn main() -> Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rerun-if-changed=src/tokens/format.rs");
    let out = PathBuf::from(env::var_os("OUT_DIR").ok_or("cargo sets OUT_DIR")?);
    let encoding = tiktoken_rs::o200k_base()?;
    // The special tokens come after a gap in the ranks.
    let tokens: Vec<Vec<u8>> = (0..).map_while(|rank| encoding.decode_bytes(&[rank]).ok()).collect();
    fs::write(out.join("vocabulary.bin"), vocabulary(&tokens)?)?;
    fs::write(out.join("common.bin"), common(&tokens))?;
    let (index, blocks) = classes()?;
    fs::write(out.join("class-index.bin"), index)?;
    fs::write(out.join("class-blocks.bin"), blocks)?;
    Ok(())
}

/// The table of common tokens. A lower rank means a more common token, so those are written last and win their slot.
fn common(tokens: &[Vec<u8>]) -> Vec<u8> {
    let mut slots = vec![[0; 4]; COMMON];
    for bytes in tokens.iter().rev().filter(|bytes| bytes.len() > 1) {
        let (slot, fingerprint) = format::common(format::hash(bytes, bytes.len()));
        slots[slot] = fingerprint;
    }
    slots.into_flattened()
}

/// The hash table of all ordinary tokens. It is ordered by home slot, so a search can stop early.
fn vocabulary(tokens: &[Vec<u8>]) -> Result<Vec<u8>> {
    let mut tokens: Vec<(u64, u32)> = tokens.iter().map(|bytes| format::hash(bytes, bytes.len())).zip(0..).collect();
    tokens.sort_by_key(|&(hash, rank)| (format::home(hash), rank));

    let mut slots = Vec::new();
    for &(hash, rank) in &tokens {
        let home = format::home(hash);
        slots.resize(slots.len().max(home), EMPTY);
        slots.push(Slot::new(hash, slots.len() - home, rank).ok_or("a token is too far from its home slot")?);
    }
    slots.resize(slots.len().max(HOMES), EMPTY);
    let table: Vec<u8> = slots.iter().flat_map(|slot| slot.0.to_le_bytes()).collect();
    if tokens.iter().any(|&(hash, rank)| format::find(&table, hash) != Some(rank)) {
        return Err("two tokens have the same fingerprint".into());
    }
    Ok(table)
}

/// The character class table in two levels: for each range of code points a block number, and the distinct blocks.
fn classes() -> Result<(Vec<u8>, Vec<u8>)> {
    let mut classes = vec![0; char::MAX as usize + 1];
    for (bit, pattern) in CLASSES {
        let HirKind::Class(Class::Unicode(class)) = regex_syntax::parse(pattern)?.into_kind() else {
            return Err(format!("`{pattern}` is not a class of characters").into());
        };
        for range in class.iter() {
            classes[range.start() as usize..=range.end() as usize].iter_mut().for_each(|classes| *classes |= bit);
        }
    }
    let (mut index, mut blocks) = (Vec::new(), Vec::<&[u8]>::new());
    for block in classes.chunks(BLOCK) {
        let number = blocks.iter().position(|known| *known == block).unwrap_or(blocks.len());
        if number == blocks.len() {
            blocks.push(block);
        }
        index.push(u8::try_from(number)?);
    }
    Ok((index, blocks.concat()))
}
