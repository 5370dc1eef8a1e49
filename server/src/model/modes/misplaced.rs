//! Files that are meant as modes files, and lie where Roo never looks.

use crate::snapshot::{Role, Snapshot, layout};
use crate::text::{path, words};

pub const DATA_ENDINGS: [&str; 5] = ["", "yaml", "yml", "json", "jsonc"];

/// Whether `at`, a file in the root or in `.roo`, is one.
pub fn is_misplaced(snapshot: &Snapshot, at: &str) -> bool {
    let (stem, ending) = path::split_extension(path::name(at));
    let stem = words::folded(stem.trim_start_matches('.'));
    // Beside the real file, another of nearly its name is a spare copy, or the source that it is made from.
    let is_spare = !at.contains('/') && !stem.starts_with("zoo") && snapshot.entry(layout::ROOMODES).is_some();
    ["roomodes", "roomode", "zoomodes", "zoomode", "custommodes", "modes"].contains(&&*stem)
        && DATA_ENDINGS.contains(&&*ending.to_lowercase())
        && Role::of(at).is_none()
        && !is_spare
}
