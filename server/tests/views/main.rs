//! The `roo-ls/` requests, asked of the real program as an editor's views ask them.

#![allow(clippy::disallowed_methods)]

mod client;
mod creating;
mod modes;
#[allow(dead_code, reason = "each suite uses a part of it")]
#[path = "../common/sandbox.rs"]
mod sandbox;
mod tasks;

use serde_json::Value;

const REVIEW: &str = "\
customModes:
  - slug: review
    name: Review
    roleDefinition: You review.
    whenToUse: Before a merge.
    customInstructions: Be kind.
    groups: [read, [edit, { fileRegex: md$ }]]
";

/// One field of each item of a list.
fn column(list: &Value, key: &str) -> Value {
    list.as_array().unwrap().iter().map(|item| item[key].clone()).collect()
}
