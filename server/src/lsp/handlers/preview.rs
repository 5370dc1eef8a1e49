//! The commands `roo-ls.preview` and `roo-ls.inspect`, and the text of their virtual documents.

use std::path::Path;
use std::sync::Arc;

use lsp_types::{Command, Position, Url};
use serde::Deserialize;
use serde_json::{Value, json};
use tower_lsp::jsonrpc::{Error, Result};

use super::pool::on_pool;
use crate::ide;
use crate::ide::preview::Subject;
use crate::io::lock;
use crate::lsp::convert::{self, failure};
use crate::lsp::masking::Exact;
use crate::lsp::protocol;
use crate::lsp::state::previews::{self, Key};
use crate::lsp::state::server::Server;
use crate::lsp::state::view::View;

#[derive(Default, Deserialize)]
pub struct Argument {
    mode: Option<String>,
    /// A file, a workspace folder or a preview. It selects the folder, and the mode if `mode` is absent.
    uri: Option<Url>,
    /// The cursor in that file. It defaults to the position of the last edit.
    position: Option<Position>,
    #[serde(default)]
    whole: bool,
}

pub fn command(title: String, slug: &str, uri: &Url) -> Command {
    Command::new(title, protocol::PREVIEW.into(), Some(vec![json!({ "mode": slug, "uri": uri })]))
}

pub fn inspect_command(title: String, slug: &str, uri: &Url) -> Command {
    Command { command: protocol::INSPECT.into(), ..command(title, slug, uri) }
}

pub async fn show(server: &Arc<Server>, argument: Argument, is_inspection: bool) -> Result<Value> {
    let shown = argument.uri.as_ref().and_then(|uri| lock(&server.previews).identify(uri));
    let named = shown.as_ref().map(|key| key.folder.clone()).or_else(|| convert::file_path(argument.uri.as_ref()?));
    let (handle, file, cursor) = {
        let state = server.state();
        let file = named.or_else(|| state.last_configuration.clone()).or_else(|| state.last_file.clone());
        let folder = file.as_deref().and_then(|file| state.folder_of(file)).or(state.folders.first());
        let handle =
            folder.ok_or_else(|| failure("no workspace is open, so there is nothing to preview"))?.handle.clone();
        let cursor = argument.position.or_else(|| state.buffers.get(file.as_ref()?)?.last_edit);
        (handle, file, cursor)
    };
    let server = server.clone();
    on_pool(move |_| {
        // Reload, because the watcher may not have seen a file that was just saved.
        let view = server.reload(&handle).ok_or_else(Error::content_modified)?;
        let of_file = || {
            let document = view.document(&view.path_of(&file?))?;
            let offset = cursor.map(|at| convert::offset(&document.content, at, view.unit));
            ide::preview::mode_of(&view.shown, &document, offset)
        };
        let of_shown = || Some(Subject::named(&shown?.name).slug()?.to_owned());
        let slug = argument.mode.or_else(|| of_shown().or_else(of_file).filter(|_| !is_inspection));
        let name = match slug.as_deref() {
            slug if is_inspection => Subject::Inspection(slug),
            slug if argument.whole => Subject::Whole(slug.unwrap_or(ide::preview::DEFAULT_MODE)),
            slug => Subject::Instructions(slug.unwrap_or(ide::preview::DEFAULT_MODE)),
        }
        .name();
        let text = ide::preview::text(&view.shown, &name).map_err(Error::invalid_params)?;
        let uri = preview_uri(&server, &view, name, &text)?;
        // An edit in the meantime has not refreshed this preview, because it was not registered yet.
        view.handle.inbox.post(|work| work.has_new_preview = true);
        if !server.capabilities().is_interactive {
            server.client.open(uri.clone());
        }
        Ok(json!({ "uri": Exact(uri), "text": Exact(text) }))
    })
    .await
}

fn preview_uri(server: &Server, view: &View, name: String, text: &str) -> Result<Url> {
    if server.capabilities().virtual_documents {
        let (uri, key) = (previews::uri(&view.handle, &name), Key { folder: view.handle.path.clone(), name });
        // A client may show the text from the result without ever requesting the document.
        let mut previews = lock(&server.previews);
        if !previews.is_open(&key) {
            previews.serve(key, uri.clone(), text.into());
        }
        return Ok(uri);
    }
    let buffers = server.state().buffers.clone();
    let is_outdated = |file: &Path| buffers.get(file).is_some_and(|buffer| !buffer.has_text(text));
    let written =
        lock(&server.previews).write(Key { folder: view.handle.path.clone(), name }, text.into(), is_outdated);
    let file =
        written.map_err(|error| failure(format!("cannot write the preview to the temporary folder: {error}")))?;

    Url::from_file_path(file).map_err(|()| Error::internal_error())
}

pub async fn content(server: &Arc<Server>, uri: Url) -> Result<Value> {
    let key = lock(&server.previews).identify(&uri);
    let view = key.as_ref().and_then(|key| Some(server.state().folder_of(&key.folder)?.view.clone()));
    let (key, view) =
        key.zip(view).ok_or_else(|| Error::invalid_params(format!("{uri} is not a preview of an open folder")))?;
    let (key, server) = (Key { folder: view.handle.path.clone(), ..key }, server.clone());
    on_pool(move |_| {
        let text = match ide::preview::text(&view.shown, &key.name) {
            Ok(text) => text,
            Err(_) if lock(&server.previews).is_open(&key) => ide::preview::text_or_error(&view.shown, &key.name),
            Err(reason) => return Err(Error::invalid_params(reason)),
        };
        lock(&server.previews).serve(key, uri, text.clone());
        view.handle.inbox.post(|work| work.has_new_preview = true);
        Ok(json!({ "text": Exact(text) }))
    })
    .await
}
