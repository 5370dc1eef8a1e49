//! Parsers. Each returns what it could read, with spans into the original text, and never fails or panics.

pub mod jsonl;
pub mod markdown;
mod tree;

pub use tree::{Entry, Node, Parsed, Repair, Style, SyntaxError, Value};
