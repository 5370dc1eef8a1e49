//! Brings what an agent wrote into its task's own folder back from the worktree, whether git ignores it or not.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use walkdir::WalkDir;

use crate::io::{Context, Result, Root};
use crate::tasks::{briefing_path, task_of_briefing};
use crate::text::path;

#[derive(Clone, Default)]
pub struct Returned {
    /// The files that changed in the workspace.
    pub changed: Vec<String>,
    /// Those that were newer there, each with the name under which the agent's version lies beside it.
    pub newer: Vec<(String, String)>,
}

/// The folder of a task, unless its id can name none.
pub fn of(task_id: &str) -> Option<String> {
    let briefing = briefing_path(task_id);
    (task_of_briefing(&path::normalize(&briefing)) == Some(task_id)).then(|| path::parent(&briefing).to_owned())
}

/// Keeps a copy of the files in `folder`, to tell later who has changed what.
pub fn remember(folder: &Path, copy: &Path) -> Result<()> {
    let copy_file = |name: &String| {
        let target = copy.join(name);
        target.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::copy(folder.join(name), &target)).map(drop)
    };
    names(folder).iter().try_for_each(copy_file).cannot("write", copy.display())
}

/// Makes the agent's changes to `folder` in the workspace at `at`.
pub fn bring_back(folder: &Path, copy: &Path, workspace: &Root, at: &str) -> Result<Returned> {
    let (mut changed, mut newer) = (Vec::new(), Vec::new());
    let (before, after) = (names(copy), names(folder));
    for name in before.union(&after) {
        let read =
            |names: &BTreeSet<String>, base: &Path| names.contains(name).then(|| fs::read(base.join(name))).transpose();
        let (old, new) = (read(&before, copy).cannot("read", name)?, read(&after, folder).cannot("read", name)?);
        if old == new {
            continue;
        }
        let path = path::join(at, name);
        let target = workspace.writable(&path)?;
        let theirs = fs::read(&target).ok();
        match new {
            _ if theirs == new => {}
            Some(bytes) if theirs == old => {
                workspace.write_beside(&path, &bytes)?.commit().map(|()| changed.push(path.clone()))?
            }
            Some(bytes) => {
                let names = (1..).map(|number| format!("{path}.agent-{number}"));
                let aside =
                    { names }.find(|aside| workspace.join(aside).symlink_metadata().is_err()).unwrap_or_default();
                workspace.create(&aside, &bytes)?;
                newer.push((path, aside));
            }
            // A task without its briefing could not be tried again.
            None if theirs == old && task_of_briefing(&path).is_none() => {
                fs::remove_file(target).cannot("remove", &path).map(|()| changed.push(path))?
            }
            None => {}
        }
    }
    Ok(Returned { changed, newer })
}

/// The regular files below `folder`.
fn names(folder: &Path) -> BTreeSet<String> {
    let files = WalkDir::new(folder).into_iter().filter_entry(|entry| entry.file_name() != path::GIT).flatten();
    let name = |file: walkdir::DirEntry| {
        Some(file.path().strip_prefix(folder).ok()?.to_str()?.replace(std::path::MAIN_SEPARATOR, "/"))
    };
    files.filter(|entry| entry.file_type().is_file()).filter_map(name).collect()
}
