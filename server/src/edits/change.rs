//! Changes to files, as fixes, migrations and renames describe them. Nothing here writes.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::snapshot::{Content, Snapshot, layout};
use crate::text::{Edit, apply_edits, path};
use crate::workspace::Workspace;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Change {
    Edit {
        path: String,
        edits: Vec<Edit>,
    },
    /// Makes a file that does not exist yet.
    Create {
        path: String,
        text: String,
    },
    /// Replaces all of a file, as a change of encoding has to.
    Rewrite {
        path: String,
        text: String,
    },
    /// Renames a file or a folder to a name that is free. `to` may lie below `from`.
    Move {
        from: String,
        to: String,
    },
}

/// A file that a [`Plan`] writes.
#[derive(Clone, Debug)]
pub struct Written {
    /// `None` for a new file.
    pub before: Option<Arc<Content>>,
    pub after: Arc<Content>,
}

/// The net effect of a series of changes: first the moves, in order, then the files under their final names.
#[derive(Clone, Debug)]
pub struct Plan {
    /// The files as they will be.
    pub snapshot: Snapshot,
    pub moves: Vec<(String, String)>,
    pub files: BTreeMap<String, Written>,
}

impl Plan {
    pub fn new(snapshot: &Snapshot) -> Self {
        Self { snapshot: snapshot.clone(), moves: Vec::new(), files: BTreeMap::new() }
    }

    pub fn is_empty(&self) -> bool {
        self.moves.is_empty() && self.files.is_empty()
    }

    pub fn apply(&mut self, change: &Change) {
        match change {
            Change::Edit { path, edits } => {
                if let Some(content) = self.snapshot.content(path) {
                    self.write(path, apply_edits(&content.text, edits));
                }
            }
            Change::Create { path, text } | Change::Rewrite { path, text } => self.write(path, text.clone()),
            Change::Move { from, to } => {
                self.snapshot.rename(from, to);
                self.moves.push((from.clone(), to.clone()));
                let moved: Vec<String> = self.files.keys().filter(|at| path::is_within(at, from)).cloned().collect();
                for (old, written) in moved.iter().filter_map(|old| self.files.remove_entry(old)).collect::<Vec<_>>() {
                    self.files.insert(format!("{to}{}", &old[from.len()..]), written);
                }
            }
        }
    }

    fn write(&mut self, path: &str, text: String) {
        let after = Content::new(text);
        let before = self.files.get(path).map_or_else(|| self.snapshot.content(path).cloned(), |w| w.before.clone());
        self.snapshot.put(path, after.clone());
        self.files.insert(path.to_owned(), Written { before, after });
    }
}

impl Workspace {
    /// Whether `change` stays inside the workspace, overwrites nothing, breaks no link and loses no byte.
    pub fn permits(&self, change: &Change) -> bool {
        let snapshot = &self.snapshot;
        let is_inside = |at: &str| !path::leaves_root(snapshot.real_path(at));
        let has_room = |at: &str, vacated: &str| {
            let is_passable = |folder: &str| {
                folder == vacated
                    || (is_inside(folder) && (snapshot.is_folder(folder) || snapshot.entry(folder).is_none()))
            };
            is_inside(at) && !self.is_taken(at) && path::folders(at).all(is_passable)
        };
        match change {
            Change::Edit { path, .. } => {
                is_inside(path) && snapshot.content(path).is_some_and(|c| c.misencoding().is_none())
            }
            Change::Rewrite { path, .. } => is_inside(path) && snapshot.content(path).is_some(),
            Change::Create { path, .. } => has_room(path, ""),
            Change::Move { from, to } => {
                let keeps_depth = path::parent(from) == path::parent(to);
                let is_linked = |(at, entry): (&str, &crate::snapshot::Entry)| {
                    entry.link.as_deref().is_some_and(|target| {
                        path::is_within(target, from) || (!keeps_depth && path::is_within(at, from))
                    })
                };
                is_inside(from) && has_room(to, from) && !snapshot.links().any(is_linked)
            }
        }
    }

    /// [`Self::places_in_rules`] for one file.
    pub fn place_in_rules(&self, mode: Option<&str>, file: &str) -> String {
        self.places_in_rules(mode, &[file]).remove(0)
    }

    /// Free, numbered names for `files` in the rules folder of `mode`, after those that are there.
    pub fn places_in_rules(&self, mode: Option<&str>, files: &[&str]) -> Vec<String> {
        let folder = format!(".roo/{}", layout::for_mode("rules", mode));
        let numbers = self.snapshot.descendants(&folder).filter_map(|(at, _)| path::number_prefix(path::name(at)));
        let (last, width) = numbers.filter(|(_, digits)| *digits <= 3).max().unwrap_or((0, 2));
        // After 9 or 99 a longer number would sort first, so the last one is used again.
        let highest = 10_u64.pow(width as u32) - 1;
        let place = |(from, number): (&&str, u64)| {
            let stem = path::name(from).trim_start_matches('.').split(['.', '-', '_']).next().unwrap_or_default();
            self.free_name(&format!("{folder}/{:0width$}-{stem}.md", number.min(highest)))
        };
        files.iter().zip(last + 1..).map(place).collect()
    }

    /// `wanted` if that is free, else the same with a number before its extension.
    pub fn free_name(&self, wanted: &str) -> String {
        let (stem, extension) = path::split_extension(path::name(wanted));
        let dot = if extension.is_empty() { "" } else { "." };
        let numbered = (2..).map(|n| path::join(path::parent(wanted), &format!("{stem}-{n}{dot}{extension}")));
        [wanted.to_owned()].into_iter().chain(numbered).find(|name| !self.is_taken(name)).unwrap_or_default()
    }
}
