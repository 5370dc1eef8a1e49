//! The requests whose method starts with `roo-ls/`. An editor uses them to show modes and tasks in its own views.
//!
//! `docs/protocol.md` describes them for the authors of clients.

use std::sync::Arc;

use lsp_types::Url;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tower_lsp::jsonrpc::{Error, Result};

use super::request::{Request, parse};
use super::{create, modes, rename, runs, tasks};
use crate::ide;
use crate::io::lock;
use crate::lsp::convert;
use crate::lsp::masking::Exact;
use crate::lsp::protocol::EXTENSION_PREFIX;
use crate::lsp::state::server::Server;
use crate::lsp::state::view::View;
use crate::runner::Session;
use crate::snapshot::layout;

/// Answers one request. This runs on the thread pool, so it may be slow and may use the disk.
///
/// `folders` holds each workspace folder as it was when the request arrived.
pub fn answer(server: &Server, folders: &[Arc<View>], method: &str, params: Value) -> Result<Value> {
    let request = || {
        let UriParam { uri } = parse(&params)?;
        let view = folder_of(server, folders, &uri);
        let view = view.ok_or_else(|| Error::invalid_params(format!("{uri} is not in an open folder")))?;
        Ok(Request { server, view, uri, params: &params })
    };
    Ok(match method.strip_prefix(EXTENSION_PREFIX).unwrap_or_default() {
        "folders" => folders.iter().map(|view| json!(FolderInfo::of(view))).collect(),
        "modes" => json!(modes::list(&request()?)),
        "sources" => json!(modes::sources(&request()?)?),
        "inspect" => modes::inspect(&request()?)?,
        "modeAt" => {
            // An editor asks this about every file that it shows, so a file outside the folders is not an error.
            parse::<UriParam>(&params)?;
            let Ok(request) = request() else { return Ok(Value::Null) };
            json!(modes::at(&request)?)
        }
        "newMode" => json!(create::mode(&request()?)?),
        "newRule" => json!(create::rule(&request()?)?),
        "init" => json!(create::init(&request()?)?),
        "finishRename" => json!(rename::finish(&request()?)?),
        "tasks" => json!(tasks::list(&request()?)),
        "experts" => json!(tasks::experts(&request()?.view.shown)),
        "changeQueue" => json!(tasks::change(&request()?)?),
        "reload" => json!(request()?.reload()),
        "runCommands" => json!(runs::commands(&request()?)?),
        "checkSandbox" => json!(Session::check_sandbox(&request()?.view.handle.root).map_err(convert::failure)?),
        "transcript" => json!(runs::transcript(&request()?)?),
        "stop" => json!(runs::stop(&request()?)?),
        _ => return Err(Error { data: Some(method.into()), ..Error::method_not_found() }),
    })
}

#[derive(Deserialize)]
struct UriParam {
    uri: Url,
}

fn folder_of<'a>(server: &Server, folders: &'a [Arc<View>], uri: &Url) -> Option<&'a View> {
    let previewed = lock(&server.previews).identify(uri).map(|key| key.folder);
    let file = previewed.or_else(|| convert::file_path(uri))?;
    let handle = server.state().folder_of(&file)?.handle.clone();
    folders.iter().map(|view| &**view).find(|view| Arc::ptr_eq(&view.handle, &handle))
}

/// An item of the reply to `roo-ls/folders`.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct FolderInfo {
    uri: Exact<Url>,
    name: String,
    is_configured: bool,
    has_team: bool,
    has_experts: bool,
}

impl FolderInfo {
    fn of(view: &View) -> Self {
        let (handle, snapshot) = (&view.handle, &view.shown.snapshot);
        Self {
            uri: Exact(handle.uri.clone()),
            name: handle.path.file_name().unwrap_or(handle.path.as_os_str()).to_string_lossy().into_owned(),
            is_configured: snapshot.children("").any(|(name, _)| layout::marks_workspace(name)),
            has_team: ide::enqueue::has_team(&view.shown),
            has_experts: !ide::enqueue::experts(&view.shown).is_empty(),
        }
    }
}
