//! The `roo-ls/` requests, asked of the real program as an editor's views ask them.

mod creating;
mod installed;
mod modes;
mod tasks;

use serde_json::json;

use crate::common::{Editor, Sandbox};

const REVIEW: &str = "\
customModes:
  - slug: review
    name: Review
    roleDefinition: You review.
    whenToUse: Before a merge.
    customInstructions: Be kind.
    groups: [read, [edit, { fileRegex: md$ }]]
";

/// An editor that offers no more than the views need.
fn start(sandbox: Sandbox) -> Editor {
    let edits = json!({ "workspace": { "workspaceEdit": { "resourceOperations": ["create", "rename"] } } });
    Editor::start(sandbox, |params, sandbox| *params = json!({ "rootUri": sandbox.uri(""), "capabilities": edits }))
}
