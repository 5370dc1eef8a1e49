//! The commands `roo-ls.export` and `roo-ls.import`, which use Roo's format for sharing a mode with its rules.

use lsp_types::Url;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tower_lsp::jsonrpc::{Error, Result};

use super::create::WrittenFiles;
use super::request::Request;
use crate::edits::{self, ImportError, Proposal};
use crate::io;
use crate::lsp::convert::{self, failure};
use crate::lsp::masking::Exact;
use crate::workspace::Workspace;

#[derive(Deserialize)]
struct ExportParams {
    mode: String,
}

/// The result of `roo-ls.export`.
#[derive(Serialize)]
pub struct Exported {
    text: Exact<String>,
    remarks: Vec<String>,
    /// The file that was written, if any.
    #[serde(skip_serializing_if = "Option::is_none")]
    open: Option<Exact<Url>>,
}

/// An interactive client shows the text itself. Other clients can only open a file, so one is written for them.
pub fn export(request: &Request) -> Result<Exported> {
    let ExportParams { mode } = request.params()?;
    let export = edits::export(&request.view.shown, &mode).map_err(failure)?;
    let mut open = None;
    if !request.server.capabilities().is_interactive {
        let path = request.view.shown.free_name(&format!("{mode}-export.yaml"));
        request.write(|saved| Proposal::of_file(saved, &path, &export.text).map_err(failure))?;
        open = Some(request.view.uri(&path));
    }
    request.show_result(open.as_ref(), &export.remarks);
    Ok(Exported { text: Exact(export.text), remarks: export.remarks, open: open.map(Exact) })
}

#[derive(Deserialize)]
struct ImportParams {
    /// A URI, or a path relative to the workspace folder.
    file: String,
    #[serde(default)]
    force: bool,
}

pub fn import(request: &Request) -> Result<WrittenFiles> {
    let ImportParams { file, force } = request.params()?;
    let by_uri = Url::parse(&file).ok().and_then(|uri| convert::file_path(&uri));
    let file = by_uri.unwrap_or_else(|| request.view.handle.path.join(file));
    let name = file.file_name().unwrap_or(file.as_os_str()).to_string_lossy();
    let export = io::read_content(&file, &name).map_err(failure)?;
    let propose = |saved: &Workspace| {
        edits::import(saved, &name, &export, force).map_err(|error| {
            let data = match &error {
                ImportError::Conflict(obstacles) => Some(json!({ "obstacles": obstacles })),
                ImportError::Other(_) => None,
            };
            Error { data, ..failure(error.describe("force")) }
        })
    };
    Ok(WrittenFiles::of(request, request.write(propose)?).show(request))
}
