//! Which files changed while an agent ran. A mode is not a sandbox: a write that it forbids can still reach the disk.

use std::collections::BTreeMap;
use std::time::SystemTime;

use crate::io::{Root, git};
use crate::model::modes::Mode;
use crate::tasks::{LOG, QUEUE, REJECTED};
use crate::workspace::{Access, Workspace};

/// The size and the time of every file that git tracks or would offer to. Git is only asked for the names, so an
/// agent that commits its work hides nothing, and a file that was dirty before is not blamed on it.
pub struct Stamps(BTreeMap<String, (u64, Option<SystemTime>)>);

impl Stamps {
    /// `None` outside a git repository.
    pub fn take(root: &Root) -> Option<Self> {
        let listing = git::run(root, &["ls-files", "-z", "--cached", "--others", "--exclude-standard"]).ok()?;
        let stamp = |path: &str| {
            let found = root.join(path).symlink_metadata().ok().filter(|found| !found.is_dir())?;
            Some((path.to_owned(), (found.len(), found.modified().ok())))
        };
        let listing = String::from_utf8_lossy(&listing);
        Some(Self(
            listing.split('\0').filter(|path| ![QUEUE, LOG, REJECTED].contains(path)).filter_map(stamp).collect(),
        ))
    }

    /// The files that were written, created or deleted since, in order.
    pub fn changed(&self, root: &Root) -> Vec<String> {
        let Some(Self(mut now)) = Self::take(root) else { return Vec::new() };
        let is_gone = |path: &str| root.join(path).symlink_metadata().is_err();
        // A file that is merely ignored now is not listed either.
        let differs = |(path, old): &(&String, &_)| now.remove(*path).map_or_else(|| is_gone(path), |new| new != **old);
        let mut changed: Vec<String> = self.0.iter().filter(differs).map(|(path, _)| path.clone()).collect();
        changed.extend(now.into_keys());
        changed.sort();
        changed
    }
}

/// Those of `paths` that `mode` may not edit, each with the reason.
pub fn forbidden(workspace: &Workspace, mode: &Mode, paths: &[String]) -> Vec<(String, String)> {
    let access = workspace.access(mode, &paths.iter().map(String::as_str).collect::<Vec<_>>());
    let obstacles = access.iter().map(Access::obstacle);
    paths.iter().zip(obstacles).filter_map(|(path, obstacle)| Some((path.clone(), obstacle?))).collect()
}
