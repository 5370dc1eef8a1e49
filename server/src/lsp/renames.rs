//! Notices when the editor has applied or undone the rename of a mode, fully or in part, and tells the client.

use lsp_types::MessageType;

use super::masking::Exact;
use super::protocol::{DidRename, DidRenameParams};
use super::state::server::Server;
use super::state::view::View;
use crate::ide::rename::{self, Rename};
use crate::io::lock;
use crate::text::words;

/// A message names this many of the mentions that a rename has left unchanged.
const MAX_LISTED: usize = 5;

/// Reports each rename that was applied or undone since the last view.
pub fn follow(server: &Server, view: &View) {
    let is_declared = |slug: &str| rename::is_defined_here(&view.shown, slug);
    for tracked in lock(&view.handle.renames).iter_mut() {
        if is_declared(&tracked.rename.from) && !is_declared(&tracked.rename.to) {
            tracked.rename = tracked.rename.reversed();
            tracked.is_undo = !tracked.is_undo;
            report(server, view, &tracked.rename, tracked.is_undo);
        }
    }
}

fn report(server: &Server, view: &View, rename: &Rename, is_undo: bool) {
    let is_complete = rename.remaining(&view.shown).is_ok_and(|changes| changes.is_empty());
    let (from, to) = (rename.from.clone(), rename.to.clone());
    let previews = lock(&server.previews).rename(&view.handle, &from, &to);
    let leftovers = if is_undo { Vec::new() } else { rename::leftovers(&view.shown, rename) };
    if server.capabilities().is_interactive {
        let (folder, from, to) = (Exact(view.handle.uri.clone()), Exact(from), Exact(to));
        let leftovers = Exact(leftovers.iter().map(|location| view.location(location)).collect());
        let params = DidRenameParams { folder, from, to, is_undo, is_complete, previews, leftovers };
        server.client.notify::<DidRename>(params);
    } else if !is_undo {
        let places: Vec<_> = leftovers.iter().take(MAX_LISTED).map(|at| format!("{}:{}", at.path, at.line())).collect();
        let mut message = format!("Renamed `{from}` to `{to}`. ");
        if !places.is_empty() {
            message += &format!("Left {} unchanged: {}. ", words::count(leftovers.len(), "mention"), places.join(", "));
        }
        message += "Save all files. To take it back, rename it again: undo does not reach every file.";
        server.client.show(MessageType::INFO, message);
    } else if !is_complete {
        let message = format!("The slug is `{to}` again, but some files still use `{from}`. Redo, then rename it.");
        server.client.show(MessageType::WARNING, message);
    }
}
