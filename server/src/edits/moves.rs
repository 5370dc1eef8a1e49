//! Keeps the references in instructions and briefings right when files or folders move.

use super::change::Change;
use crate::model::references::FileReference;
use crate::snapshot::Role;
use crate::text::{Edit, path};
use crate::workspace::{Document, Workspace};

/// Each an old path and a new one.
pub type Moves = [(String, String)];

/// The changes that go before a move, given the `edits` of each document. A file that cannot be edited is left.
pub fn in_each(workspace: &Workspace, edits: impl Fn(&Document) -> Vec<Edit>) -> Vec<Change> {
    let own = workspace.documents().iter().filter(|document| !workspace.snapshot.is_in_home(&document.path));
    let edited = own.map(|document| (document.path.clone(), edits(document)));
    let changes = edited.filter(|(_, edits)| !edits.is_empty()).map(|(path, edits)| Change::Edit { path, edits });
    changes.filter(|change| change.check(workspace).is_ok()).collect()
}

/// The edits to the text of `document`. A finished task's briefing is history, and gets none.
pub fn edits(workspace: &Workspace, document: &Document, moves: &Moves) -> Vec<Edit> {
    let in_text = |reference: &FileReference| {
        let lead = workspace.follow(document, reference)?;
        let target = moved(&lead.target, moves).unwrap_or_else(|| lead.target.clone());
        // A path from the referring file changes when either end moves.
        let is_from_file = !lead.base.is_empty() && lead.base == path::parent(&document.path);
        let new_place = moved(&document.path, moves).filter(|_| is_from_file).map(|at| path::parent(&at).to_owned());
        let base = new_place.or_else(|| moved(lead.base, moves)).unwrap_or_else(|| lead.base.to_owned());
        let is_right = path::normalize(&path::join(&base, lead.written)) == target;
        (!is_right).then(|| document.retarget(reference, lead.written, &path::relative(&target, &base)))?
    };
    if document.role == Role::History {
        return Vec::new();
    }
    document.references().files.iter().filter_map(in_text).collect()
}

/// The new name of `at`, if it moves to a place inside the workspace.
pub fn moved(at: &str, moves: &Moves) -> Option<String> {
    let (from, to) = moves.iter().find(|(from, _)| !from.is_empty() && path::is_within(at, from))?;
    (!path::leaves_root(to)).then(|| format!("{to}{}", &at[from.len()..]))
}
