//! What the fuzz targets check. This module exists only in a build made by `cargo fuzz`; see `docs/robustness.md`.
//!
//! Each `check` takes arbitrary bytes, and panics if an invariant does not hold for them.

pub mod briefings;
pub mod fixes;
pub mod framing;
pub mod front_matter;
pub mod jsonl;
mod memory;
pub mod references;
pub mod reports;
pub mod trees;

use crate::text::Span;

#[track_caller]
fn assert_fits(span: Span, text: &str) {
    assert!(text.get(span.range()).is_some(), "{span:?} does not lie on characters of {text:?}");
}
