//! Creates a mode, a rule, a skill, a slash command or an initial configuration.
//!
//! For a mode or a rule, the server only proposes an edit. That fits the editor's unsaved text and can be undone, and a
//! client may request it on each keystroke to validate a name.

use lsp_types::{Location, Url, WorkspaceEdit};
use serde::{Deserialize, Serialize};
use tower_lsp::jsonrpc::{Error, Result};

use super::request::Request;
use crate::edits::modes::NewMode;
use crate::edits::prompts::NewPrompt;
use crate::edits::slug::slug_from_name;
use crate::edits::{Creation, Proposal, rules};
use crate::lsp::convert::{self, failure};
use crate::lsp::edits;
use crate::lsp::masking::Exact;
use crate::snapshot::layout;
use crate::text::{Span, path};
use crate::workspace::Workspace;

/// The reply to `roo-ls/newMode` and `roo-ls/newRule`.
#[derive(Serialize)]
pub struct ProposedEdit {
    edit: Exact<WorkspaceEdit>,
    #[serde(skip_serializing_if = "Option::is_none")]
    slug: Option<Exact<String>>,
    path: String,
    /// Where to put the cursor once the edit is applied.
    location: Exact<Location>,
}

/// The reply to each request or command that writes files.
#[derive(Serialize)]
pub struct WrittenFiles {
    written: Vec<String>,
    /// The file to show first.
    open: Option<Exact<Url>>,
    remarks: Vec<String>,
}

pub fn mode(request: &Request) -> Result<ProposedEdit> {
    let new: NewMode = request.params()?;
    let proposed = propose(request, new.create(&request.view.shown).map_err(failure)?)?;
    Ok(ProposedEdit { slug: Some(Exact(slug_from_name(&new.name))), ..proposed })
}

#[derive(Deserialize)]
struct NewRule {
    title: String,
    mode: Option<String>,
}

pub fn rule(request: &Request) -> Result<ProposedEdit> {
    let (workspace, NewRule { title, mode }) = (&request.view.shown, request.params()?);
    if let Some(slug) = mode.as_deref().filter(|slug| workspace.modes().get(slug).is_none()) {
        return Err(Error::invalid_params(workspace.modes().explain_unknown(slug)));
    }
    propose(request, rules::create(workspace, mode.as_deref(), &title).map_err(failure)?)
}

fn propose(request: &Request, Creation { change, content, cursor }: Creation) -> Result<ProposedEdit> {
    let (view, path) = (request.view, change.path());
    let edit = edits::workspace_edit(view, &request.server.capabilities(), std::slice::from_ref(&change));
    let edit = edit.ok_or_else(|| failure(format!("this editor cannot create {path} for a language server")))?;
    let location = Location::new(view.uri(path), convert::range(&content, Span::at(cursor), view.unit));
    Ok(ProposedEdit { edit: Exact(edit), slug: None, path: path.into(), location: Exact(location) })
}

#[derive(Deserialize)]
struct InitParams {
    #[serde(default)]
    team: bool,
}

/// Does what `roo-ls init` does. It writes to disk, because an edit would open each of the team's many files.
pub fn init(request: &Request) -> Result<WrittenFiles> {
    let InitParams { team } = request.params()?;
    let proposal = request.write(|saved| crate::edits::init(saved, team).map_err(failure))?;
    Ok(WrittenFiles::of(request, proposal))
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct DryRunParam {
    #[serde(default)]
    dry_run: bool,
}

pub fn skill(request: &Request) -> Result<Option<WrittenFiles>> {
    new_file(request, |new, workspace| new.skill(workspace).map_err(failure))
}

pub fn command(request: &Request) -> Result<Option<WrittenFiles>> {
    new_file(request, |new, workspace| new.command(workspace).map_err(failure))
}

/// Writes the file to disk, since some editors would leave an edit in an unsaved buffer. A dry run returns `None`.
fn new_file(request: &Request, plan: fn(&NewPrompt, &Workspace) -> Result<Proposal>) -> Result<Option<WrittenFiles>> {
    let new: NewPrompt = request.params()?;
    if request.params::<DryRunParam>()?.dry_run {
        plan(&new, &request.view.shown)?;
        return Ok(None);
    }
    let proposal = request.write(|_| plan(&new, &request.view.shown))?;
    Ok(Some(WrittenFiles::of(request, proposal).show(request)))
}

impl WrittenFiles {
    pub fn of(request: &Request, proposal: Proposal) -> Self {
        let written: Vec<String> = proposal.plan.files.into_keys().collect();
        let modes_file = written.iter().find(|path| *path == layout::ROOMODES);
        let first_rule = written.iter().find(|path| path::is_within(path, layout::RULES));
        let open = modes_file.or(first_rule).or(written.first()).map(|path| Exact(request.view.uri(path)));
        Self { written, open, remarks: proposal.remarks }
    }

    /// Opens the file and shows the remarks, unless the client does that itself.
    pub fn show(self, request: &Request) -> Self {
        request.show_result(self.open.as_ref().map(|file| &file.0), &self.remarks);
        self
    }
}
