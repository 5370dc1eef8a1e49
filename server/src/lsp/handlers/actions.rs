//! Code actions. Fixes are listed first, followed by the other actions at the cursor.

use std::sync::Arc;

use lsp_types::{
    CodeAction, CodeActionContext, CodeActionKind, CodeActionOrCommand, CodeActionResponse, Command, Range, Url,
    WorkspaceEdit,
};
use serde::{Deserialize, Serialize};
use serde_json::json;
use tower_lsp::jsonrpc::{Error, Result};

use super::file::{File, with_file};
use super::pool::on_pool;
use super::{enqueue, preview};
use crate::edits::change::{Change, Plan};
use crate::ide::actions::{self, Action};
use crate::lint::{self, Finding, Fix, Selection};
use crate::lsp::convert::{self, code_action, failure};
use crate::lsp::edits;
use crate::lsp::protocol;
use crate::lsp::state::diagnostics;
use crate::lsp::state::server::Server;
use crate::text::Span;

pub fn list(file: &File, range: Range, context: &CodeActionContext) -> Option<CodeActionResponse> {
    let span = convert::span(&file.content, range, file.view.unit);
    let is_wanted = |kind: &CodeActionKind| {
        let covers = |only: &CodeActionKind| format!("{}.", kind.as_str()).starts_with(&format!("{}.", only.as_str()));
        context.only.as_ref().is_none_or(|only| only.is_empty() || only.iter().any(covers))
    };
    let is_listed = file.view.checked.snapshot.entry(&file.path).is_some();
    let wants_fixes = [CodeActionKind::QUICKFIX, CodeActionKind::SOURCE_FIX_ALL].iter().any(is_wanted);
    let pass = if is_listed && wants_fixes { Some(file.view.findings(file.is_cancelled)?) } else { None };
    let own: Vec<&Finding> = pass.iter().flat_map(|pass| pass.of_file(&file.path)).collect();

    let mut found = fixes(file, &own, span);
    if is_wanted(&CodeActionKind::SOURCE_FIX_ALL) && own.iter().any(|at| at.fix.as_ref().is_some_and(|f| f.is_safe)) {
        // Fixing everything takes several passes, so the edit is computed only when the action is chosen.
        found.extend(fix_all(file, context.only.is_none() && file.capabilities.resolves_edits));
    }
    let offers = file.document().map(|document| actions::at(&file.view.shown, document, span));
    found.extend(offers.into_iter().flatten().filter_map(|action| offer(file, action)));
    found.extend(enqueue::actions(file, span, context));
    found.retain(|action| action.kind.as_ref().is_some_and(is_wanted));
    if file.capabilities.action_literals {
        return Some(found.into_iter().map(CodeActionOrCommand::CodeAction).collect());
    }
    Some(found.into_iter().filter_map(|action| action.command).map(CodeActionOrCommand::Command).collect())
}

/// Lists the fixes on the lines of `span`, starting with those under the cursor. A fix for the whole file is offered
/// anywhere in it, and a fix that replaces a block is offered on each of its lines.
fn fixes(file: &File, findings: &[&Finding], span: Span) -> Vec<CodeAction> {
    let lines = file.content.line_at(span.start).to(file.content.line_at(span.end));
    let distance = |finding: &Finding| {
        let location = &finding.location;
        let is_inside = || location.is_whole_file || actions::replaces_block_at(finding, span);
        [span, lines].iter().position(|near| near.intersects(location.span)).or_else(|| is_inside().then_some(2))
    };
    let mut near: Vec<_> = findings.iter().filter_map(|at| Some((distance(at)?, *at, at.fix.as_ref()?))).collect();
    near.sort_by_key(|(distance, ..)| *distance);
    near.dedup_by(|(.., a), (.., b)| a.changes == b.changes);
    near.into_iter().map(|(_, finding, fix)| quick_fix(file, finding, fix)).collect()
}

fn quick_fix(file: &File, finding: &Finding, fix: &Fix) -> CodeAction {
    let edit = edit(file, &fix.changes);
    let on_disk = || {
        let (uri, code, line) = (file.uri.clone(), finding.lint.id.into(), finding.location.line());
        Command::new(fix.title.clone(), protocol::APPLY_FIX.into(), Some(vec![json!(FixOnDisk { uri, code, line })]))
    };
    CodeAction {
        diagnostics: Some(vec![file.capabilities.strip_unsupported(diagnostics::diagnostic(file.view, finding))]),
        is_preferred: file.capabilities.preferred_actions.then_some(fix.is_safe),
        command: edit.is_none().then(on_disk),
        edit,
        ..code_action(&fix.title, CodeActionKind::QUICKFIX)
    }
}

fn edit(file: &File, changes: &[Change]) -> Option<WorkspaceEdit> {
    // A client without code action literals accepts only commands, which cannot carry an edit.
    edits::workspace_edit(file.view, &file.capabilities, changes).filter(|_| file.capabilities.action_literals)
}

fn fix_all(file: &File, is_deferred: bool) -> Option<CodeAction> {
    let action = code_action("Apply all safe fixes in this file", CodeActionKind::SOURCE_FIX_ALL);
    if is_deferred {
        return Some(CodeAction { data: Some(json!(file.uri)), ..action });
    }
    let changes =
        actions::fix_all(file.view.workspace_of(&file.path), &file.path, |fix| edit(file, &fix.changes).is_some());
    if changes.is_empty() { None } else { Some(CodeAction { edit: Some(edit(file, &changes)?), ..action }) }
}

fn offer(file: &File, action: Action) -> Option<CodeAction> {
    Some(match action {
        Action::Preview { slug } => {
            let title = format!("Preview the instructions of `{slug}`");
            let command = Some(preview::command(title.clone(), &slug, &file.uri));
            CodeAction { command, ..code_action(title, CodeActionKind::SOURCE) }
        }
        Action::Change { title, changes } => {
            let moves = changes.iter().any(|change| matches!(change, Change::Move { .. }));
            let kind = if moves { CodeActionKind::new("refactor.move") } else { CodeActionKind::REFACTOR };
            CodeAction { edit: Some(edit(file, &changes)?), ..code_action(title, kind) }
        }
    })
}

pub async fn resolve(server: &Server, action: CodeAction) -> Result<CodeAction> {
    let Some(uri) = action.data.as_ref().and_then(|data| Url::deserialize(data).ok()) else { return Ok(action) };
    let edit = with_file(server, &uri, |file| Ok(fix_all(file, false).and_then(|action| action.edit))).await?;
    Ok(CodeAction { edit: edit.or_else(|| Some(WorkspaceEdit::default())), ..action })
}

/// Identifies a fix that a workspace edit cannot express.
#[derive(Deserialize, Serialize)]
pub struct FixOnDisk {
    uri: Url,
    code: String,
    line: usize,
}

/// Applies a fix as `roo-ls --check --fix` would.
pub async fn apply_on_disk(server: &Arc<Server>, wanted: FixOnDisk) -> Result<()> {
    let gone = || failure("there is no such fix any more; the file has changed");
    let file = convert::file_path(&wanted.uri).ok_or_else(gone)?;
    let handle = server.state().folder_of(&file).ok_or_else(gone)?.handle.clone();
    let server = server.clone();
    on_pool(move |_| {
        let (view, workspace) = server.reload_saved(&handle).ok_or_else(Error::content_modified)?;
        let path = view.path_of(&file);
        let is_wanted =
            |at: &Finding| at.location.path == path && at.lint.id == wanted.code && at.location.line() == wanted.line;
        let fix = lint::check(&workspace, &Selection::default()).into_iter().filter(is_wanted).find_map(|at| at.fix);

        let mut plan = Plan::new(&workspace.snapshot);
        for change in fix.iter().flat_map(|fix| fix.changes.iter()) {
            plan.apply(change);
        }
        let touched = plan.files.keys().chain(plan.moves.iter().map(|(from, _)| from)).chain([&path]);
        let mut unsaved = touched
            .filter(|at| view.open.iter().any(|open| !open.is_saved && crate::text::path::is_within(&open.path, at)));
        if let Some(unsaved) = unsaved.next() {
            return Err(failure(format!("this fix is made on disk, so save {unsaved} first")));
        }
        fix.ok_or_else(gone)?;
        handle.root.apply(&plan).map_err(failure)?;
        server.reload(&handle);
        Ok(())
    })
    .await
}
