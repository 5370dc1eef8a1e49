//! Keeps a new task from being lost to a queue that is open in the editor.
//!
//! The task is on disk already, and saving the buffer would remove it. So a buffer with unsaved changes gets the same
//! line as an edit. If that fails, or the editor does not reload the file, the task is put back after the next save.

use std::sync::Arc;
use std::time::Duration;

use lsp_types::request::ApplyWorkspaceEdit;
use lsp_types::{ApplyWorkspaceEditParams, MessageType, WorkspaceEdit};

use crate::edits::change::Change;
use crate::io::queue;
use crate::lsp::edits;
use crate::lsp::state::buffer::{Buffer, PendingTask};
use crate::lsp::state::server::Server;
use crate::lsp::state::site::Site;
use crate::lsp::state::view::View;
use crate::syntax::jsonl;
use crate::tasks::{QUEUE, QueueFile, State, TaskBoard};
use crate::text::lines;

/// An edit is refused if the user has typed since it was worked out, and is then worked out again.
const ATTEMPTS: usize = 3;
const PATIENCE: Duration = Duration::from_secs(5);

/// Whether the queue is open with another text than is on disk. Editors differ about line ends, so those do not count.
pub fn is_unsaved(server: &Server, view: &View) -> bool {
    let stored = server.state().folder(&view.site).and_then(|folder| folder.stored.snapshot.content(QUEUE).cloned());
    let (stored, shown) = (stored.unwrap_or_default(), view.shown.snapshot.content(QUEUE).cloned().unwrap_or_default());
    let rows = |text| lines(text).map(|(_, line)| line).filter(|line| !line.is_empty());
    view.opened(QUEUE).is_some() && rows(&shown.text).ne(rows(&stored.text))
}

/// Notes that the task `id` has just been queued on disk.
pub fn note_task(server: &Server, view: &View, id: &str) {
    let Ok(stored) = queue::read(&view.site.root) else { return };
    let line = stored.queue.task(id).map(|task| jsonl::on_one_line(stored.source(task)));
    with_buffer(server, view, |buffer| buffer.keep_pending(line.map(|line| PendingTask { id: id.to_owned(), line })));
}

/// Has the editor add to its buffer the tasks that it lacks.
pub async fn catch_up(server: &Server, site: &Arc<Site>, front: bool) {
    let mut tried = None;
    for _ in 0..ATTEMPTS {
        let Some(view) = server.state().folder(site).map(|folder| folder.view.clone()) else { return };
        let found = with_buffer(server, &view, |buffer| (buffer.version, buffer.pending.clone()));
        let Some((version, pending)) = found.filter(|(_, pending)| !pending.is_empty()) else { return };
        let is_new = tried.replace(version) != Some(version);
        let Some(edit) = insertion(server, &view, &pending, front).filter(|_| is_new) else { break };
        let params = ApplyWorkspaceEditParams { label: Some("Enqueue task".into()), edit };
        let answer = tokio::time::timeout(PATIENCE, server.client.ask::<ApplyWorkspaceEdit>(params)).await;
        if matches!(answer, Ok(Ok(answer)) if answer.applied) {
            with_buffer(server, &view, |buffer| buffer.pending.clear());
            return;
        }
    }
    let news =
        format!("The new task is in {QUEUE} on disk, and not in your unsaved text. It is put back when you save.");
    server.client.show(MessageType::WARNING, news);
}

fn insertion(server: &Server, view: &View, pending: &[PendingTask], front: bool) -> Option<WorkspaceEdit> {
    let capabilities = Some(server.capabilities()).filter(|capabilities| capabilities.apply_edit)?;
    let lines: Vec<String> = pending.iter().map(|task| task.line.clone()).collect();
    let transition = QueueFile::new(view.checked.snapshot.content(QUEUE)?.clone()).add(&lines, front).ok()?;
    let edits = transition.splices.into_iter().map(Into::into).collect();
    edits::workspace_edit(view, &capabilities, &[Change::Edit { path: QUEUE.into(), edits }])
}

/// After a save: queues again the tasks that it has removed.
pub fn restore(server: &Server, site: &Site, pending: &[PendingTask]) {
    let is_lost = |id: &str| {
        let (log, file) = (queue::read_log(&site.root)?, queue::read(&site.root)?);
        Ok(TaskBoard { queue: &file.queue, log: &log }.status_of(id).state == State::Lost)
    };
    for PendingTask { id, .. } in pending {
        let retry = || queue::change_task(&site.root, |file, log| file.retry(id, log));
        match is_lost(id).and_then(|is_lost| is_lost.then(retry).transpose()) {
            Ok(None) => {}
            Ok(Some(_)) => server.client.show(MessageType::INFO, format!("Put {id} back in {QUEUE}; reload the file.")),
            Err(error) => server.client.show(MessageType::ERROR, format!("Cannot put {id} back in the queue: {error}")),
        }
    }
}

fn with_buffer<T>(server: &Server, view: &View, work: impl FnOnce(&mut Buffer) -> T) -> Option<T> {
    server.state().buffers.get_mut(&view.opened(QUEUE)?.file).map(work)
}
