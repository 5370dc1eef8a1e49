//! A new mode, a new rule, and a first configuration.
//!
//! The first two only propose an edit. It fits the editor's unsaved text and can be undone, and a client may ask for it
//! on each keystroke to learn whether a name will do.

use serde::Deserialize;
use serde_json::{Value, json};
use tower_lsp::jsonrpc::{Error, Result};

use super::request::Request;
use crate::edits::modes::NewMode;
use crate::edits::{Creation, rules};
use crate::lsp::convert::{self, failure};
use crate::lsp::edits;
use crate::snapshot::layout;
use crate::text::{Span, path};

pub fn mode(request: &Request) -> Result<Value> {
    propose(request, request.params::<NewMode>()?.create(&request.view.shown).map_err(failure)?)
}

#[derive(Deserialize)]
struct NewRule {
    title: String,
    mode: Option<String>,
}

pub fn rule(request: &Request) -> Result<Value> {
    let (workspace, NewRule { title, mode }) = (&request.view.shown, request.params()?);
    if let Some(slug) = mode.as_deref().filter(|slug| workspace.modes().get(slug).is_none()) {
        return Err(Error::invalid_params(workspace.modes().explain_unknown(slug)));
    }
    propose(request, rules::create(workspace, mode.as_deref(), &title).map_err(failure)?)
}

fn propose(request: &Request, Creation { change, content, cursor }: Creation) -> Result<Value> {
    let (view, path) = (request.view, change.path());
    let edit = edits::workspace_edit(view, &request.server.capabilities(), std::slice::from_ref(&change));
    let edit = edit.ok_or_else(|| failure(format!("this editor cannot create {path} for a language server")))?;
    let location = lsp_types::Location::new(view.uri(path), convert::range(&content, Span::at(cursor), view.unit));
    Ok(json!({ "edit": edit, "path": path, "location": location }))
}

#[derive(Deserialize)]
struct Init {
    #[serde(default)]
    team: bool,
}

/// As `roo-ls init`. It writes to the disk, because a team is more files than anyone wants opened.
pub fn init(request: &Request) -> Result<Value> {
    let (site, Init { team }) = (&request.view.site, request.params()?);
    let view = request.server.reload(site).ok_or_else(Error::content_modified)?;
    let stored = request.server.state().folder(site).ok_or_else(Error::content_modified)?.stored.clone();
    let proposal = crate::edits::init(&view.checked.with_snapshot(stored.confined.clone()), team).map_err(failure)?;
    let is_unsaved = |path: &&String| {
        let [typed, saved] = [&view.checked.snapshot, &stored.confined].map(|files| files.content(path));
        typed.map(|content| content.bytes()) != saved.map(|content| content.bytes())
    };
    if let Some(path) = proposal.plan.files.keys().find(is_unsaved) {
        return Err(failure(format!("{path} has unsaved changes; save it first")));
    }
    let written = site.root.apply(&proposal.plan);
    request.reload();
    written.map_err(failure)?;

    let files = || proposal.plan.files.keys();
    let modes_file = files().find(|path| *path == layout::ROOMODES);
    let first_rule = || files().find(|path| path::is_within(path, layout::RULES));
    Ok(json!({
        "written": files().collect::<Vec<_>>(),
        "open": modes_file.or_else(first_rule).or(files().next()).map(|path| view.uri(path)),
        "remarks": proposal.remarks,
    }))
}
