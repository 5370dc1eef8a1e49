//! The requests whose method starts with `roo-ls/`: what an editor needs to show modes and tasks in views of its own.
//!
//! `docs/protocol.md` describes them for the authors of clients.

use std::sync::Arc;

use lsp_types::Url;
use serde::Deserialize;
use serde_json::{Value, json};
use tower_lsp::jsonrpc::{Error, Result};

use super::request::{Request, parse};
use super::{create, modes, runs, tasks};
use crate::ide;
use crate::io::lock;
use crate::lsp::convert;
use crate::lsp::protocol::EXTENSION_PREFIX;
use crate::lsp::state::server::Server;
use crate::lsp::state::view::View;
use crate::snapshot::layout;

/// Answers one request, on a thread of the pool, so it may take its time and use the disk.
///
/// `folders` has each workspace folder as it was when the request arrived.
pub fn answer(server: &Server, folders: &[Arc<View>], method: &str, params: Value) -> Result<Value> {
    let handler = match method.strip_prefix(EXTENSION_PREFIX).unwrap_or_default() {
        "folders" => return Ok(folders.iter().map(|view| describe(view)).collect()),
        "modes" => modes::list,
        "sources" => modes::sources,
        "inspect" => modes::inspect,
        "modeAt" => modes::at,
        "newMode" => create::mode,
        "newRule" => create::rule,
        "init" => create::init,
        "tasks" => tasks::list,
        "experts" => tasks::experts,
        "changeQueue" => tasks::change,
        "runCommands" => runs::commands,
        "transcript" => runs::transcript,
        "stop" => runs::stop,
        _ => return Err(Error { data: Some(method.into()), ..Error::method_not_found() }),
    };
    let Subject { uri } = parse(&params)?;
    match folder_of(server, folders, &uri) {
        Some(view) => handler(&Request { server, view, uri, params }),
        // An editor asks this about every file that it shows.
        None if method == "roo-ls/modeAt" => Ok(Value::Null),
        None => Err(Error::invalid_params(format!("{uri} lies in no open folder"))),
    }
}

#[derive(Deserialize)]
struct Subject {
    uri: Url,
}

fn folder_of<'a>(server: &Server, folders: &'a [Arc<View>], uri: &Url) -> Option<&'a View> {
    let previewed = lock(&server.previews).identify(uri).map(|key| key.folder);
    let file = previewed.or_else(|| convert::file_path(uri))?;
    let site = server.state().folder_of(&file)?.site.clone();
    folders.iter().map(|view| &**view).find(|view| Arc::ptr_eq(&view.site, &site))
}

fn describe(view: &View) -> Value {
    let (site, snapshot) = (&view.site, &view.shown.snapshot);
    json!({
        "uri": site.uri,
        "name": site.base.file_name().unwrap_or(site.base.as_os_str()).to_string_lossy(),
        "isConfigured": snapshot.children("").any(|(name, _)| layout::marks_workspace(name)),
        "hasTeam": ide::enqueue::has_team(&view.shown),
        "hasExperts": !ide::enqueue::experts(&view.shown).is_empty(),
    })
}
