//! Keys that occur twice in one mapping.

use rustc_hash::FxHashSet;

use crate::syntax::{Entry, Style, SyntaxError, Value};
use crate::text::safe;
use crate::text::words::excerpt;

/// The entries whose key has occurred before.
pub fn repeats(entries: &[Entry]) -> Vec<&Entry> {
    let mut seen = FxHashSet::default();
    entries.iter().filter(|entry| is_comparable(entry) && !seen.insert(identity(entry))).collect()
}

pub fn error(repeat: &Entry) -> SyntaxError {
    let name = safe::escaped(&excerpt(&repeat.name, 40)).into_owned();
    SyntaxError::new(repeat.key.span, format!("duplicate key `{name}`; keep one of the two, or merge their values"))
}

/// Keys are compared as values, so `1` and `"1"` differ, and an alias differs from both.
fn identity(entry: &Entry) -> (bool, bool, &str) {
    (entry.key.style == Style::Alias, entry.key.as_str().is_some(), &entry.name)
}

fn is_comparable(entry: &Entry) -> bool {
    entry.key.style != Style::Alias && !matches!(entry.key.value, Value::List(_) | Value::Map(_))
}
