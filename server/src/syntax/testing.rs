//! What the tests of the parsers share.

use super::Parsed;

/// The value of a text that must be accepted.
#[track_caller]
pub fn accepted(parsed: Parsed) -> serde_json::Value {
    assert!(parsed.errors.is_empty(), "{:?}", parsed.errors);
    parsed.root.map_or(serde_json::Value::Null, |root| root.to_json())
}
