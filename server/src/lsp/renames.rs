//! What follows once the editor has applied or undone the rename of a mode.

use lsp_types::MessageType;

use super::masking::Exact;
use super::protocol::{DidRename, DidRenameParams};
use super::state::handle::Renaming;
use super::state::server::Server;
use super::state::view::View;
use crate::io::lock;

/// If `view` is the first in which the mode has its other slug, its previews follow, and the user is told about Undo.
pub fn follow(server: &Server, view: &View) {
    let has_happened = |step: &mut Renaming| {
        let is_declared = |slug| crate::ide::navigation::declaration(&view.shown, slug).is_some();
        is_declared(&step.to) && !is_declared(&step.from)
    };
    let mut next = lock(&view.handle.renaming);
    let Some(Renaming { from, to, is_undo }) = next.take_if(has_happened) else { return };
    *next = Some(Renaming { from: to.clone(), to: from.clone(), is_undo: !is_undo });

    let previews = lock(&server.previews).rename(&view.handle, &from, &to);
    if server.capabilities().is_interactive {
        let folder = Exact(view.handle.uri.clone());
        server.client.notify::<DidRename>(DidRenameParams { folder, from, to, is_undo, previews });
    } else if !is_undo {
        let advice = "Save all files. To take it back, rename it again: undo does not reach every file";
        server.client.show(MessageType::INFO, format!("Renamed `{from}` to `{to}`. {advice}."));
    }
}
