//! The code actions and commands that enqueue a task.

use std::path::PathBuf;
use std::sync::Arc;

use lsp_types::{CodeAction, CodeActionContext, CodeActionKind, Command, MessageType, Range, Url};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tower_lsp::jsonrpc::{Error, Result};

use super::file::File;
use super::open_queue;
use super::pool::on_pool;
use crate::edits::task::NewTask;
use crate::ide::enqueue::{self, Diagnostic, Offer, Origin};
use crate::io::queue;
use crate::lsp::convert::{self, code_action, failure};
use crate::lsp::masking::{Exact, masked_json};
use crate::lsp::protocol;
use crate::lsp::state::buffer::Buffer;
use crate::lsp::state::handle::FolderHandle;
use crate::lsp::state::server::Server;
use crate::lsp::state::view::View;
use crate::tasks;
use crate::tasks::briefing::LinkTarget;
use crate::text::Span;
use crate::workspace::Probe;

pub const KIND: CodeActionKind = CodeActionKind::new("refactor.enqueue");
/// An interactive client implements this command, not the server.
const ASK_AND_ENQUEUE: &str = "roo-ls.askAndEnqueue";

#[derive(Deserialize, Serialize)]
pub struct Argument {
    mode: String,
    #[serde(default)]
    goal: String,
    #[serde(default)]
    links: Vec<LinkArgument>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    front: Option<bool>,
    /// An existing briefing to use instead of writing a new one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    briefing: Option<Url>,
    /// The workspace folder, for a task that has no links.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    folder: Option<Url>,
}

#[derive(Deserialize, Serialize)]
pub struct Draft {
    #[serde(default)]
    links: Vec<LinkArgument>,
}

#[derive(Deserialize, Serialize)]
struct LinkArgument {
    uri: Url,
    range: Option<Range>,
}

pub fn actions(file: &File, span: Span, context: &CodeActionContext) -> Vec<CodeAction> {
    let workspace = &file.view.shown;
    let has_no_experts = file.capabilities.is_interactive && enqueue::experts(workspace).is_empty();
    if has_no_experts || !enqueue::can_link(workspace, &file.path) {
        return Vec::new();
    }
    let problems = context.diagnostics.iter().map(|diagnostic| Diagnostic {
        span: convert::span(&file.content, diagnostic.range, file.view.unit),
        message: &diagnostic.message,
        source: diagnostic.source.as_deref(),
    });
    let of_briefing = file.document().map(|document| enqueue::of_briefing(workspace, document)).unwrap_or_default();
    let of_place = enqueue::offers(workspace, &file.path, &file.content, span, &problems.collect::<Vec<_>>());

    let action = |offer: &Offer| {
        let (kind, range) = match offer.origin {
            // Editors show only quick fixes next to a diagnostic.
            Origin::Diagnostic(index) => (CodeActionKind::QUICKFIX, Some(context.diagnostics[index].range)),
            Origin::Note(lines) => (KIND, Some(file.range(lines))),
            Origin::Briefing => (KIND, None),
        };
        CodeAction {
            command: Some(command(file, offer.title.clone(), offer, range)),
            ..code_action(&offer.title, kind)
        }
    };
    let is_asked_for = context.only.iter().flatten().any(|kind| *kind == KIND);
    let open = enqueue::open_goal(&file.content.text, span).or(is_asked_for.then_some(span));
    let offers = of_briefing.iter().chain(&of_place).filter(|offer| is_shown(file, offer));
    offers.map(action).chain(open.map(|lines| without_goal(file, lines))).collect()
}

/// An interactive client has reported Roo's global modes, so an undefined expert really is missing and is left out.
pub fn is_shown(file: &File, offer: &Offer) -> bool {
    offer.is_defined || !file.capabilities.is_interactive
}

pub fn command(file: &File, title: String, offer: &Offer, range: Option<Range>) -> Command {
    let (links, briefing) = match offer.origin {
        Origin::Briefing => (Vec::new(), Some(file.uri.clone())),
        _ => (vec![LinkArgument { uri: file.uri.clone(), range }], None),
    };
    let argument =
        Argument { mode: offer.expert.clone(), goal: offer.goal.clone(), links, front: None, briefing, folder: None };
    Command::new(title, protocol::ENQUEUE.into(), Some(vec![json!(argument)]))
}

/// Builds the action for lines without a goal. The client asks for the goal, or a draft briefing opens.
fn without_goal(file: &File, lines: Span) -> CodeAction {
    let workspace = &file.view.shown;
    let links = vec![LinkArgument { uri: file.uri.clone(), range: Some(file.range(lines)) }];
    let (title, command, argument) = if file.capabilities.is_interactive {
        let experts = enqueue::experts(workspace).into_iter().map(|slug| {
            let mut expert = json!({ "slug": Exact(slug) });
            if let Some(purpose) = workspace.modes().get(slug).and_then(|mode| mode.purpose()) {
                expert["whenToUse"] = purpose.into();
            }
            expert
        });
        // A command's arguments are sent as they are, but the client shows `whenToUse`.
        let argument = json!({ "links": Exact(links), "experts": experts.collect::<Vec<_>>() });
        ("Enqueue task…", ASK_AND_ENQUEUE, masked_json(&argument))
    } else {
        ("Enqueue: draft a briefing for these lines", protocol::DRAFT, json!(Draft { links }))
    };
    CodeAction {
        command: Some(Command::new(title.into(), command.into(), Some(vec![argument]))),
        ..code_action(title, KIND)
    }
}

pub async fn enqueue(server: &Arc<Server>, argument: Argument) -> Result<Value> {
    let named = argument.briefing.iter().chain(argument.links.iter().map(|link| &link.uri));
    let handle = folder_for(server, argument.folder.iter().chain(named).next())?;
    // Two concurrent tasks would compute their edits from the same text of an open queue.
    let _guard = server.enqueueing.lock().await;
    let (mode, front) = (argument.mode.clone(), argument.front.unwrap_or_default());
    let (pool_server, pool_handle) = (server.clone(), handle.clone());
    let added = on_pool(move |_| add(&pool_server, &pool_handle, argument)).await?;

    if added.is_queue_unsaved {
        open_queue::insert_pending(server, &handle, front).await;
    }
    if added.is_briefing_unsaved {
        let reminder = format!("Queued {}. Save its briefing: the expert reads the file on disk.", added.id);
        server.client.show(MessageType::WARNING, reminder);
    } else if let Some(path) = &added.unsaved_source {
        let reminder = format!("Queued {}. Save {path}: the expert reads its lines on disk.", added.id);
        server.client.show(MessageType::WARNING, reminder);
    } else if !server.capabilities().is_interactive {
        server.client.show(MessageType::INFO, format!("Queued {} for {mode}.", added.id));
    }
    Ok(json!({ "taskId": Exact(added.id), "briefing": Exact(added.briefing) }))
}

struct Added {
    id: String,
    briefing: Url,
    is_queue_unsaved: bool,
    is_briefing_unsaved: bool,
    /// A linked file whose text in the editor differs from the text on disk.
    unsaved_source: Option<String>,
}

/// Writes the task to disk, where the agent looks for it and where closing the editor cannot lose it.
fn add(server: &Server, handle: &Arc<FolderHandle>, argument: Argument) -> Result<Added> {
    let view = server.reload(handle).ok_or_else(Error::content_modified)?;
    let briefing = argument.briefing.as_ref().map(|uri| path_of(&view, uri)).transpose()?;
    let (links, front) = (links_of(&view, &argument.links)?, argument.front.unwrap_or_default());
    let is_unsaved = |(given, link): &(&LinkArgument, &LinkTarget)| {
        let buffer = convert::file_path(&given.uri).and_then(|file| server.state().buffers.get(&file).cloned());
        let differs = |buffer: Buffer| handle.disk.source(&link.path).is_some_and(|text| !buffer.has_lines_of(&text));
        buffer.filter(|buffer| !buffer.is_saved).is_some_and(differs)
    };
    let unsaved_source = argument.links.iter().zip(&links).find(is_unsaved).map(|(_, link)| link.path.clone());
    let task = NewTask { mode: argument.mode, goal: argument.goal, links, briefing, front, ..NewTask::default() };
    let is_queue_unsaved = open_queue::is_unsaved(server, &view);

    let id = queue::add(&handle.root, &view.shown, &task).map_err(failure)?;
    open_queue::mark_pending(server, &view, &id);
    handle.disk.forget(tasks::FOLDER);
    server.reload(handle);
    let path = task.briefing.unwrap_or_else(|| tasks::briefing_path(&id));
    let is_briefing_unsaved = view.opened(&path).is_some_and(|open| !open.is_saved);
    Ok(Added { id, briefing: view.uri(&path), is_queue_unsaved, is_briefing_unsaved, unsaved_source })
}

pub async fn draft(server: &Arc<Server>, draft: Draft) -> Result<Value> {
    let (handle, server) = (folder_for(server, draft.links.first().map(|link| &link.uri))?, server.clone());
    on_pool(move |_| {
        let view = server.reload(&handle).ok_or_else(Error::content_modified)?;
        let path = queue::draft(&handle.root, &view.shown, &links_of(&view, &draft.links)?).map_err(failure)?;
        server.reload(&handle);
        if !server.capabilities().is_interactive {
            server.client.open(handle.uri_of(&path));
        }
        Ok(json!({ "uri": Exact(handle.uri_of(&path)) }))
    })
    .await
}

/// Returns the folder that contains `uri`. Without a URI, it returns the folder of the last edited file.
pub fn folder_for(server: &Server, uri: Option<&Url>) -> Result<Arc<FolderHandle>> {
    let state = server.state();
    let folder = match uri {
        Some(uri) => {
            state.folder_of(&file_of(uri)?).ok_or_else(|| failure(format!("{uri} is not in an open workspace")))?
        }
        None => {
            let recent = state.last_file.as_deref().and_then(|file| state.folder_of(file));
            recent.or(state.folders.first()).ok_or_else(|| failure("no workspace is open"))?
        }
    };
    Ok(folder.handle.clone())
}

fn file_of(uri: &Url) -> Result<PathBuf> {
    convert::file_path(uri).ok_or_else(|| Error::invalid_params(format!("{uri} is not a file; save it first")))
}

fn path_of(view: &View, uri: &Url) -> Result<String> {
    Ok(view.handle.root.locate(&file_of(uri)?))
}

fn links_of(view: &View, links: &[LinkArgument]) -> Result<Vec<LinkTarget>> {
    let lines = |range: Range| {
        let (start, end) = (range.start.min(range.end), range.start.max(range.end));
        // A range that ends at the start of a line does not include that line.
        (start.line as usize + 1, end.line as usize + usize::from(end.character > 0 || end.line == start.line))
    };
    links.iter().map(|link| Ok(LinkTarget { path: path_of(view, &link.uri)?, lines: link.range.map(lines) })).collect()
}
