//! The paths on disk that a snapshot depends on.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use crate::snapshot::{Snapshot, layout};
use crate::tasks::{self, Queue, Task};
use crate::text::path;

#[derive(Default)]
pub struct Dependencies {
    /// Files and whole folders that matter, existing or not, in addition to Roo's well-known names in the root.
    places: BTreeSet<String>,
    /// Maps the real path of each file that is reached through a link to its path in the snapshot.
    names: FxHashMap<String, String>,
    /// The folders to watch for changes to the snapshot. Some may not exist yet.
    pub folders: BTreeSet<String>,
}

impl Dependencies {
    pub fn of(snapshot: &Snapshot) -> Self {
        let mut dependencies = Self::default();
        let others = snapshot.bases().filter(|(_, base)| *base != layout::Base::Root);
        let tops = others.flat_map(|(folder, base)| base.top_names().map(move |name| path::join(folder, name)));
        dependencies.places.extend(tops.chain(snapshot.places.stored().map(|(file, _)| file.to_owned())));
        let queue = snapshot.content(tasks::QUEUE).map(|content| Queue::of(content)).unwrap_or_default();
        dependencies.places.extend(queue.tasks.iter().filter_map(Task::briefing).filter(|at| !is_known_by_name(at)));

        for (name, entry) in snapshot.entries() {
            let real = entry.real.as_deref().unwrap_or(name);
            let elsewhere = [real].into_iter().chain(entry.link.as_deref()).filter(|at| !is_known_by_name(at));
            dependencies.places.extend(elsewhere.map(str::to_owned));
            if entry.is_folder() && path::name(real) != "node_modules" {
                dependencies.folders.insert(real.to_owned());
            } else if real != name && (snapshot.role(name).is_some() || !dependencies.names.contains_key(real)) {
                dependencies.names.insert(real.to_owned(), name.to_owned());
            }
        }
        dependencies
            .folders
            .extend(dependencies.places.iter().map(|place| path::parent(place).to_owned()).chain([String::new()]));
        dependencies
    }

    /// Whether a change at the path `changed` can affect the snapshot.
    pub fn covers(&self, changed: &str) -> bool {
        let mut with_folders = path::with_folders(changed);
        let first_below = self.places.range(format!("{changed}/")..).next();
        changed.is_empty()
            || is_known_by_name(changed)
            || with_folders.any(|at| self.places.contains(at))
            || first_below.is_some_and(|place| path::is_within(place, changed))
    }

    /// Returns the snapshot's path for the file at `real`, if it is reached through a link.
    pub fn name_of(&self, real: &str) -> Option<&str> {
        self.names.get(real).map(String::as_str)
    }
}

fn is_known_by_name(path: &str) -> bool {
    layout::looks_like_config(path::top(path))
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;
    use crate::testing::Fixture;

    #[test]
    fn covers_configuration_and_what_it_points_to() {
        let fixture = Fixture::new(
            r#"
@@ .roo/rules/a.md -> ../../docs/style/a.md
@@ .roo/rules-code -> ../team
@@ team/b.md
@@ .rooroo/queue.jsonl
{"taskId": "ROO#A", "context_file_path": "notes/a.md"}
"#,
        );
        let dependencies = Dependencies::of(&fixture.workspace().snapshot);
        for changed in [".roorules-new", ".roo/x/y", "docs", "docs/style/a.md", "team/new.md", "notes/a.md"] {
            assert!(dependencies.covers(changed), "{changed}");
        }
        for changed in ["src/main.rs", "docs/other.md", "team2", "../elsewhere"] {
            assert!(!dependencies.covers(changed), "{changed}");
        }
        assert_eq!(dependencies.name_of("team/b.md"), Some(".roo/rules-code/b.md"));
    }
}
