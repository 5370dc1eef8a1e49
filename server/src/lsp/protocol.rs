//! The commands and messages that roo-ls adds to the protocol, and those that are newer than `lsp_types`.

use lsp_types::notification::Notification;
use lsp_types::request::Request;
use lsp_types::{Location, TextDocumentIdentifier, Url};
use serde::{Deserialize, Serialize};

use super::masking::Exact;

pub const PREVIEW: &str = "roo-ls.preview";
pub const INSPECT: &str = "roo-ls.inspect";
pub const APPLY_FIX: &str = "roo-ls.applyFix";
pub const ENQUEUE: &str = "roo-ls.enqueue";
pub const DRAFT: &str = "roo-ls.draft";
pub const NEW_SKILL: &str = "roo-ls.newSkill";
pub const NEW_COMMAND: &str = "roo-ls.newCommand";
pub const IMPORT: &str = "roo-ls.import";
pub const EXPORT: &str = "roo-ls.export";
pub const COMMANDS: [&str; 9] = [PREVIEW, INSPECT, ENQUEUE, DRAFT, APPLY_FIX, NEW_SKILL, NEW_COMMAND, IMPORT, EXPORT];

pub const PREVIEW_SCHEME: &str = "roo-preview";
pub const CONTENT_METHOD: &str = "workspace/textDocumentContent";

/// Every method with this prefix reaches the service as [`EXTENSION_METHOD`], with `[method, params]` as parameters.
pub const EXTENSION_PREFIX: &str = "roo-ls/";
pub const EXTENSION_METHOD: &str = "roo-ls/*";

pub enum RefreshContent {}

impl Request for RefreshContent {
    type Params = TextDocumentIdentifier;
    type Result = ();
    const METHOD: &'static str = "workspace/textDocumentContent/refresh";
}

/// Sent after each full check of a folder, if the client has set `notifyChanges`.
pub enum DidChange {}

#[derive(Deserialize, Serialize)]
pub struct DidChangeParams {
    pub folder: Exact<Url>,
}

impl Notification for DidChange {
    type Params = DidChangeParams;
    const METHOD: &'static str = "roo-ls/didChange";
}

/// Sent to an interactive client when it has applied or undone the rename of a mode.
pub enum DidRename {}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct DidRenameParams {
    pub folder: Exact<Url>,
    pub from: Exact<String>,
    pub to: Exact<String>,
    pub is_undo: bool,
    pub is_complete: bool,
    pub previews: Vec<MovedPreview>,
    /// The mentions of the old slug that the rename has left unchanged.
    pub leftovers: Exact<Vec<Location>>,
}

/// An open preview, and the one to show in its place.
#[derive(Deserialize, Serialize)]
pub struct MovedPreview {
    pub uri: Exact<Url>,
    pub target: Exact<Url>,
}

impl Notification for DidRename {
    type Params = DidRenameParams;
    const METHOD: &'static str = "roo-ls/didRename";
}
