//! The requests whose method starts with `roo-ls/`: what an editor needs to show modes and tasks in views of its own.

use std::sync::Arc;

use serde_json::Value;
use tower_lsp::jsonrpc::{Error, Result};

use super::server::Server;
use super::view::View;

/// Answers one request, on a thread of the pool, so it may take its time and use the disk.
///
/// `folders` has each workspace folder as it was when the request arrived. [`View::shown`] is the workspace to list
/// modes and tasks from, [`View::uri`] and [`View::location`] translate for the client, [`super::preview::uri`] names a
/// mode's preview, and [`Server::reload`] takes in what a request has written.
pub fn answer(_server: &Server, _folders: &[Arc<View>], method: &str, _params: Value) -> Result<Value> {
    Err(Error { data: Some(method.into()), ..Error::method_not_found() })
}
