//! The requests that rename a mode, and that finish a rename which the editor has only partly applied or undone.

use lsp_types::{Position, PrepareRenameResponse, Url, WorkspaceEdit};
use serde::{Deserialize, Serialize};
use tower_lsp::jsonrpc::{Error, Result};

use super::file::File;
use super::request::Request;
use crate::edits::change::Change;
use crate::ide::rename::{self, Rename};
use crate::io::lock;
use crate::lsp::capabilities::ClientCapabilities;
use crate::lsp::convert::failure;
use crate::lsp::edits;
use crate::lsp::masking::Exact;
use crate::lsp::state::handle::TrackedRename;
use crate::lsp::state::view::View;
use crate::text::Span;

pub fn prepare(file: &File, position: Position) -> Result<Option<PrepareRenameResponse>> {
    let Some((slug, span)) = slug_at(file, position)? else { return Ok(None) };
    Ok(Some(PrepareRenameResponse::RangeWithPlaceholder { range: file.range(span), placeholder: slug }))
}

pub fn rename(file: &File, position: Position, new: &str) -> Result<Option<WorkspaceEdit>> {
    let Some((old, _)) = slug_at(file, position)? else { return Ok(None) };
    let (workspace, new, mut renames) = (&file.view.shown, new.trim(), lock(&file.view.handle.renames));
    let is_reversed = |done: &&TrackedRename| !done.is_undo && done.rename.from == new && done.rename.to == old;
    let changes = if new == old {
        Vec::new()
    } else if let Some(done) = renames.iter().find(is_reversed)
        && !rename::is_defined_here(workspace, new)
    {
        // This may give back the slug of a built-in or global mode, which a new rename would refuse.
        done.rename.reversed().remaining(workspace).map_err(Error::invalid_params)?
    } else {
        let (rename, changes) = Rename::plan(workspace, &old, new).map_err(Error::invalid_params)?;
        // The new slug must not look like the undo or redo of an earlier rename.
        renames.retain(|earlier| earlier.rename.from != new && earlier.rename.to != new);
        // Until the editor applies the edit, the workspace is as it would be after an undo.
        renames.push(TrackedRename { rename: rename.reversed(), is_undo: true });
        changes
    };
    workspace_edit(file.view, &file.capabilities, &changes).map(Some)
}

#[derive(Deserialize)]
struct FinishParams {
    from: String,
    to: String,
}

/// The reply to `roo-ls/finishRename`.
#[derive(Serialize)]
pub struct RemainingWork {
    /// The edit that completes the rename, or `None` if it is complete.
    edit: Option<Exact<WorkspaceEdit>>,
    /// The files that are not yet on disk as they should be.
    unsaved: Exact<Vec<Url>>,
}

/// Compares the workspace with what it should be after a rename. Returns `None` if the slug has changed again since.
pub fn finish(request: &Request) -> Result<Option<RemainingWork>> {
    let (FinishParams { from, to }, (view, saved)) = (request.params()?, request.saved()?);
    let renames = lock(&view.handle.renames);
    let found = renames.iter().map(|tracked| &tracked.rename).find(|rename| rename.from == from && rename.to == to);
    let Some(rename) = found.filter(|_| rename::is_defined_here(&view.shown, &to)) else { return Ok(None) };
    let changes = rename.remaining(&view.shown).map_err(failure)?;
    let edit = workspace_edit(&view, &request.server.capabilities(), &changes)?;
    let unsaved = rename.remaining(&saved).map_err(failure)?.iter().map(|change| view.uri(change.path())).collect();
    Ok(Some(RemainingWork { edit: (!changes.is_empty()).then_some(Exact(edit)), unsaved: Exact(unsaved) }))
}

fn workspace_edit(view: &View, capabilities: &ClientCapabilities, changes: &[Change]) -> Result<WorkspaceEdit> {
    let edit = edits::workspace_edit(view, capabilities, changes);
    edit.ok_or_else(|| failure("this editor cannot move the files that are named after the mode; rename them by hand"))
}

fn slug_at(file: &File, position: Position) -> Result<Option<(String, Span)>> {
    let Some(document) = file.document() else { return Ok(None) };
    rename::slug_at(&file.view.shown, document, file.offset(position)).map_err(failure)
}
