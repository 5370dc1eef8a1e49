//! `roo-ls.export` and `roo-ls.import`: a mode with its rules, in Roo's format for sharing.

use lsp_types::Url;
use serde::Deserialize;
use serde_json::{Value, json};
use tower_lsp::jsonrpc::{Error, Result};

use super::create;
use super::request::Request;
use crate::edits::{self, ImportError, Proposal};
use crate::io;
use crate::lsp::convert::{self, failure};
use crate::workspace::Workspace;

#[derive(Deserialize)]
struct Export {
    mode: String,
}

/// An interactive client shows the text itself. Any other can only open a file, so it gets one.
pub fn export(request: &Request) -> Result<Value> {
    let Export { mode } = request.params()?;
    let export = edits::export(&request.view.shown, &mode).map_err(failure)?;
    let mut result = json!({ "text": export.text, "remarks": export.remarks });
    if !request.server.capabilities().is_interactive {
        let path = request.view.shown.free_name(&format!("{mode}-export.yaml"));
        request.write(|saved| Proposal::of_file(saved, &path, &export.text).map_err(failure))?;
        result["open"] = json!(request.view.uri(&path));
    }
    Ok(result)
}

#[derive(Deserialize)]
struct Import {
    /// A URI, or a path from the workspace folder.
    file: String,
    #[serde(default)]
    force: bool,
}

pub fn import(request: &Request) -> Result<Value> {
    let Import { file, force } = request.params()?;
    let by_uri = Url::parse(&file).ok().and_then(|uri| convert::file_path(&uri));
    let file = by_uri.unwrap_or_else(|| request.view.site.base.join(file));
    let name = file.file_name().unwrap_or(file.as_os_str()).to_string_lossy();
    let export = io::read_content(&file, &name).map_err(failure)?;
    let propose = |saved: &Workspace| {
        edits::import(saved, &name, &export, force).map_err(|error| {
            let data = match &error {
                ImportError::InTheWay(obstacles) => Some(json!({ "obstacles": obstacles })),
                ImportError::Other(_) => None,
            };
            Error { data, ..failure(error.describe("force")) }
        })
    };
    create::written(request, &request.write(propose)?)
}
