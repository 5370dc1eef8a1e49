//! A new mode, rule, skill or slash command, and a first configuration.
//!
//! The first two only propose an edit. It fits the editor's unsaved text and can be undone, and a client may ask for it
//! on each keystroke to learn whether a name will do.

use serde::Deserialize;
use serde_json::{Value, json};
use tower_lsp::jsonrpc::{Error, Result};

use super::request::Request;
use crate::edits::modes::NewMode;
use crate::edits::prompts::NewPrompt;
use crate::edits::{Creation, Proposal, rules};
use crate::lsp::convert::{self, failure};
use crate::lsp::edits;
use crate::snapshot::layout;
use crate::text::{Span, path};
use crate::workspace::Workspace;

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
    let Init { team } = request.params()?;
    written(request, &request.write(|saved| crate::edits::init(saved, team).map_err(failure))?)
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Trial {
    #[serde(default)]
    dry_run: bool,
}

pub fn skill(request: &Request) -> Result<Value> {
    new_file(request, NewPrompt::skill)
}

pub fn command(request: &Request) -> Result<Value> {
    new_file(request, NewPrompt::command)
}

type Refusable = std::result::Result<Proposal, String>;

/// On disk, so that it is there in editors that would leave it as an unsaved buffer.
fn new_file(request: &Request, plan: fn(&NewPrompt, &Workspace) -> Refusable) -> Result<Value> {
    let (wanted, Trial { dry_run }): (NewPrompt, _) = (request.params()?, request.params()?);
    let propose = || plan(&wanted, &request.view.shown).map_err(failure);
    if dry_run { propose().map(|_| Value::Null) } else { written(request, &request.write(|_| propose())?) }
}

/// Tells which files were written, and which to show.
pub fn written(request: &Request, proposal: &Proposal) -> Result<Value> {
    let view = request.view;
    let files = || proposal.plan.files.keys();
    let modes_file = files().find(|path| *path == layout::ROOMODES);
    let first_rule = || files().find(|path| path::is_within(path, layout::RULES));
    Ok(json!({
        "written": files().collect::<Vec<_>>(),
        "open": modes_file.or_else(first_rule).or(files().next()).map(|path| view.uri(path)),
        "remarks": proposal.remarks,
    }))
}
