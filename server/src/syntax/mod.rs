//! Parsers. Each returns what it could read, with spans into the original text, and never fails or panics.

mod cleaning;
mod comments;
#[cfg(test)]
#[path = "../../tests/differential/compare.rs"]
mod differential;
pub mod edit;
pub mod json;
pub mod jsonl;
mod layout;
pub mod markdown;
pub mod markers;
mod modes;
mod rewritten;
#[cfg(test)]
mod testing;
mod tree;
pub mod yaml;

pub use comments::comments;
pub use modes::parse_modes;
pub use tree::{Entry, Node, Parsed, Style, SyntaxError, Value};

/// The maximum nesting of lists and mappings. It is low enough that code can walk a tree recursively.
pub const MAX_DEPTH: usize = 256;

/// The maximum number of keys and values in one text. Even the densest valid modes file of 16 MiB has fewer.
const MAX_VALUES: usize = 3_000_000;

/// A parser gives up on the rest of a text after this many errors.
const MAX_ERRORS: usize = 50;
