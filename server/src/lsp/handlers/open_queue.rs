//! Keeps a new task from being lost when the queue is open in the editor.
//!
//! The task is on disk already, and saving the buffer would remove it. So the same line is added to a buffer with
//! unsaved changes. If that fails, or the editor does not reload the file, the task is restored after the next save.

use std::sync::Arc;
use std::time::Duration;

use lsp_types::request::ApplyWorkspaceEdit;
use lsp_types::{ApplyWorkspaceEditParams, MessageType, WorkspaceEdit};

use crate::edits::change::Change;
use crate::io::{self, queue};
use crate::lsp::edits;
use crate::lsp::state::buffer::{Buffer, PendingTask};
use crate::lsp::state::handle::FolderHandle;
use crate::lsp::state::server::Server;
use crate::lsp::state::view::View;
use crate::syntax::jsonl;
use crate::tasks::{QUEUE, QueueFile, State, TaskBoard};
use crate::text::lines;

/// The editor refuses an edit if the user has typed in the meantime. The edit is then computed again.
const ATTEMPTS: usize = 3;
const EDIT_TIMEOUT: Duration = Duration::from_secs(5);

/// Whether the queue is open and differs from the file on disk, ignoring line endings and blank lines.
pub fn is_unsaved(server: &Server, view: &View) -> bool {
    let stored = server.state().folder(&view.handle).and_then(|folder| folder.stored.snapshot.content(QUEUE).cloned());
    let (stored, shown) = (stored.unwrap_or_default(), view.shown.snapshot.content(QUEUE).cloned().unwrap_or_default());
    let rows = |text| lines(text).map(|(_, line)| line).filter(|line| !line.is_empty());
    view.opened(QUEUE).is_some() && rows(&shown.text).ne(rows(&stored.text))
}

/// Records that the task `id` has just been queued on disk, and is not in the buffer yet.
pub fn mark_pending(server: &Server, view: &View, id: &str) {
    let Ok(stored) = queue::read(&view.handle.root) else { return };
    let line = stored.queue.task(id).map(|task| jsonl::on_one_line(stored.source(task)));
    with_buffer(server, view, |buffer| buffer.update_pending(line.map(|line| PendingTask { id: id.to_owned(), line })));
}

/// Asks the editor to insert the pending tasks into its buffer.
pub async fn insert_pending(server: &Server, handle: &Arc<FolderHandle>, front: bool) {
    let mut tried_version = None;
    for _ in 0..ATTEMPTS {
        let Some(view) = server.state().folder(handle).map(|folder| folder.view.clone()) else { return };
        let found = with_buffer(server, &view, |buffer| (buffer.version, buffer.pending.clone()));
        let Some((version, pending)) = found.filter(|(_, pending)| !pending.is_empty()) else { return };
        if tried_version == Some(version) || !server.capabilities().apply_edit {
            break;
        }
        tried_version = Some(version);
        let Some(edit) = insertion(server, &view, &pending, front) else { break };
        let params = ApplyWorkspaceEditParams { label: Some("Enqueue task".into()), edit };
        let answer = tokio::time::timeout(EDIT_TIMEOUT, server.client.request::<ApplyWorkspaceEdit>(params)).await;
        if matches!(answer, Ok(Ok(answer)) if answer.applied) {
            with_buffer(server, &view, |buffer| buffer.pending.clear());
            return;
        }
    }
    let warning = format!("The new task is in {QUEUE} on disk, but not in your unsaved text. Saving will restore it.");
    server.client.show(MessageType::WARNING, warning);
}

fn insertion(server: &Server, view: &View, pending: &[PendingTask], front: bool) -> Option<WorkspaceEdit> {
    let lines: Vec<String> = pending.iter().map(|task| task.line.clone()).collect();
    let transition = QueueFile::new(view.checked.snapshot.content(QUEUE)?.clone()).add(&lines, front).ok()?;
    let edits = transition.splices.into_iter().map(Into::into).collect();
    edits::workspace_edit(view, &server.capabilities(), &[Change::Edit { path: QUEUE.into(), edits }])
}

/// Queues again the pending tasks that a save has removed.
pub fn restore(server: &Server, handle: &FolderHandle, pending: &[PendingTask]) {
    let retry_if_lost = |id: &str| -> io::Result<bool> {
        let (log, file) = (queue::read_log(&handle.root)?, queue::read(&handle.root)?);
        let is_lost = TaskBoard { queue: &file.queue, log: &log }.status_of(id).state == State::Lost;
        if is_lost {
            queue::change_task(&handle.root, |file, log| file.retry(id, log))?;
        }
        Ok(is_lost)
    };
    for PendingTask { id, .. } in pending {
        match retry_if_lost(id) {
            Ok(false) => {}
            Ok(true) => server.client.show(MessageType::INFO, format!("Put {id} back in {QUEUE}; reload the file.")),
            Err(error) => server.client.show(MessageType::ERROR, format!("Cannot put {id} back in the queue: {error}")),
        }
    }
}

fn with_buffer<T>(server: &Server, view: &View, work: impl FnOnce(&mut Buffer) -> T) -> Option<T> {
    server.state().buffers.get_mut(&view.opened(QUEUE)?.file).map(work)
}
