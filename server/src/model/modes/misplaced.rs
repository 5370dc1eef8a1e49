//! Recognises modes files that have a name or location in which Roo never looks.

use crate::snapshot::{Role, Snapshot, layout};
use crate::text::{path, words};

pub const DATA_EXTENSIONS: [&str; 5] = ["", "yaml", "yml", "json", "jsonc"];

/// Whether `file`, which is in the root or in `.roo`, is such a file.
pub fn is_misplaced(snapshot: &Snapshot, file: &str) -> bool {
    let (stem, extension) = path::split_extension(path::name(file));
    let stem = words::folded(stem.trim_start_matches('.'));
    // If `.roomodes` exists, a similarly named file next to it is a backup, or the source it is generated from.
    let is_backup = !file.contains('/') && !stem.starts_with("zoo") && snapshot.entry(layout::ROOMODES).is_some();
    ["roomodes", "roomode", "zoomodes", "zoomode", "custommodes", "modes"].contains(&&*stem)
        && DATA_EXTENSIONS.contains(&&*extension.to_lowercase())
        && Role::of(file).is_none()
        && !is_backup
}
