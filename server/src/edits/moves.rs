//! Updates the references in instructions and briefings when files or folders move.

use super::change::Change;
use crate::model::references::FileReference;
use crate::snapshot::Role;
use crate::text::{Edit, path};
use crate::workspace::{Document, Workspace};

/// Pairs of an old path and a new path.
pub type Moves = [(String, String)];

/// The changes to make before a move, given the `edits` for each document. A file that cannot be edited is skipped.
pub fn in_each(workspace: &Workspace, edits: impl Fn(&Document) -> Vec<Edit>) -> Vec<Change> {
    let own = workspace.documents().iter().filter(|document| !workspace.snapshot.is_in_home(&document.path));
    let edited = own.map(|document| (document.path.clone(), edits(document)));
    let changes = edited.filter(|(_, edits)| !edits.is_empty()).map(|(path, edits)| Change::Edit { path, edits });
    changes.filter(|change| change.check(workspace).is_ok()).collect()
}

/// The edits to the references in `document`. The briefing of a finished task is a record, and is not changed.
pub fn edits(workspace: &Workspace, document: &Document, moves: &Moves) -> Vec<Edit> {
    let in_text = |reference: &FileReference| {
        let candidate = workspace.follow(document, reference)?;
        let target = moved(&candidate.target, moves).unwrap_or_else(|| candidate.target.clone());
        // A path relative to the referring file changes when either file moves.
        let is_from_file = !candidate.base.is_empty() && candidate.base == path::parent(&document.path);
        let new_place =
            moved(&document.path, moves).filter(|_| is_from_file).map(|file| path::parent(&file).to_owned());
        let base = new_place.or_else(|| moved(candidate.base, moves)).unwrap_or_else(|| candidate.base.to_owned());
        let is_right = path::normalize(&path::join(&base, candidate.written)) == target;
        if is_right { None } else { document.retarget(reference, candidate.written, &path::relative(&target, &base)) }
    };
    if document.role == Role::History {
        return Vec::new();
    }
    document.references().files.iter().filter_map(in_text).collect()
}

/// The new path of `old`, if it moves to a place inside the workspace.
pub fn moved(old: &str, moves: &Moves) -> Option<String> {
    let (from, to) = moves.iter().find(|(from, _)| !from.is_empty() && path::is_within(old, from))?;
    (!path::leaves_root(to)).then(|| format!("{to}{}", &old[from.len()..]))
}
