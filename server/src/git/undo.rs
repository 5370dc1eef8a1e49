//! Puts back the files that a task changed in place: all of them, or none.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use tempfile::TempPath;
use walkdir::WalkDir;

use super::command::{Git, Result};
use super::copy::make_link;
use super::index::{Difference, GitPath, Mode, Version, checked_out_bytes, filtered_paths, on_disk, text_of};
use super::index::{tree_files, with_empty_index};
use super::repository::Repository;
use super::scanner::{Scanner, Storage};
use crate::io::scratch::staged_file_builder;
use crate::io::{self, Context};
use crate::tasks::log::Trees;
use crate::text::path;

/// Paths start at the workspace.
pub enum Undo {
    /// `recorded` also has the files that were as before already.
    Restored { files: Vec<String>, recorded: Vec<String> },
    /// These files have changed since, so nothing was restored.
    Conflict(Vec<String>),
}

/// One file to put back.
struct Step {
    file: PathBuf,
    shown: String,
    /// The mode and the content that it had. `None` for a file that the task created.
    original: Option<(Mode, Vec<u8>)>,
}

/// `records` are what [`super::ChangeTracker::save_for_undo`] gave for a task's attempts, oldest first.
pub fn undo(repository: &Repository, records: &[Trees]) -> Result<Undo> {
    let mut steps = Vec::new();
    let mut conflicts = Vec::new();
    let mut recorded = Vec::new();
    let prefixes: BTreeSet<&String> = records.iter().flat_map(|trees| trees.keys()).collect();
    for prefix in prefixes {
        let gone = || io::Error::Refused(format!("the repository {prefix}, which had the old files, is gone"));
        let dirs = repository.nested(prefix).ok_or_else(gone)?;
        let git = repository.git_for(&repository.top.join(prefix), &dirs);
        let shown = |path: &[u8]| repository.workspace_path(&path::join(prefix, &text_of(path)));

        let mut changes: BTreeMap<GitPath, Difference> = BTreeMap::new();
        for record in records.iter().filter_map(|trees| trees.get(prefix)) {
            if git.resolve(&format!("{record}^{{tree}}"))?.is_none() {
                return Err(
                    io::Error::Refused("git no longer has the old files; they are kept for 90 days".into()).into()
                );
            }
            for change in changes_in(tree_files(&git, record)?) {
                match changes.get_mut(&change.path) {
                    // Someone else changed the file between two attempts.
                    Some(earlier) if earlier.new != change.old && earlier.old != change.old => {
                        conflicts.push(shown(&change.path))
                    }
                    Some(earlier) => earlier.new = change.new,
                    None => drop(changes.insert(change.path.clone(), change)),
                }
            }
        }

        let paths: Vec<&GitPath> = changes.keys().collect();
        let mut current = with_empty_index(&git, |git| Scanner::new(git.clone(), Storage::Exact).versions_of(&paths))?;
        let filtered = filtered_paths(&git, &paths)?;
        for (path, change) in &changes {
            recorded.push(shown(path));
            let now = current.remove(path).flatten();
            if now == change.old {
                continue;
            } else if now != change.new {
                conflicts.push(shown(path));
                continue;
            }
            let read = |old: &Version| content(&git, path, old, filtered.contains(path)).map(|bytes| (old.mode, bytes));
            let original = change.old.as_ref().map(read).transpose()?;
            steps.push(Step { file: on_disk(&git.folder, path), shown: shown(path), original });
        }
    }
    let top = repository.top.path();
    conflicts.extend(steps.iter().filter(|step| is_obstructed(step, &steps, top)).map(|step| step.shown.clone()));
    if !conflicts.is_empty() {
        return Ok(Undo::Conflict(conflicts));
    }
    restore(&steps, top)?;
    Ok(Undo::Restored { files: steps.into_iter().map(|step| step.shown).collect(), recorded })
}

fn changes_in(record: BTreeMap<GitPath, Version>) -> impl Iterator<Item = Difference> {
    let mut changes = BTreeMap::new();
    for (name, version) in record {
        let (side, path) = name.split_at(name.len().min("old/".len()));
        let change = changes.entry(path.to_vec()).or_insert(Difference { path: path.to_vec(), old: None, new: None });
        if side == b"old/" {
            change.old = Some(version);
        } else {
            change.new = Some(version);
        }
    }
    changes.into_values()
}

fn content(git: &Git, path: &[u8], version: &Version, is_filtered: bool) -> Result<Vec<u8>> {
    if is_filtered {
        checked_out_bytes(git, path, version)
    } else {
        git.run(&["cat-file", "blob", version.id.as_str()], b"")
    }
}

/// Whether something that is not to be removed stands where the file or one of its folders belongs.
fn is_obstructed(step: &Step, steps: &[Step], top: &Path) -> bool {
    let stays = |file: &Path| !steps.iter().any(|step| step.original.is_none() && step.file == file);
    let mut folders = step.file.ancestors().skip(1).take_while(|folder| *folder != top);
    let is_no_folder = |folder: &Path| fs::symlink_metadata(folder).is_ok_and(|found| !found.is_dir());
    let mut inside = WalkDir::new(&step.file).follow_root_links(false).min_depth(1).into_iter().flatten();
    folders.any(|folder| is_no_folder(folder) && stays(folder))
        || inside.any(|entry| !entry.file_type().is_dir() && stays(entry.path()))
}

/// Writes every file under another name first, so that a full disk is met before anything has changed.
fn restore(steps: &[Step], top: &Path) -> io::Result<()> {
    let mut staged = Vec::new();
    for step in steps {
        if let Some((mode, bytes)) = &step.original {
            staged.push((step, stage(top, &step.file, *mode, bytes).cannot("write", &step.shown)?));
        }
    }
    for step in steps.iter().filter(|step| step.original.is_none()) {
        fs::remove_file(&step.file).cannot("remove", &step.shown)?;
        // The folders that this leaves empty go too.
        let _ = step.file.ancestors().skip(1).take_while(|folder| *folder != top).try_for_each(fs::remove_dir);
    }
    for (step, file) in staged {
        if fs::symlink_metadata(&step.file).is_ok_and(|found| found.is_dir()) {
            fs::remove_dir_all(&step.file).cannot("remove", &step.shown)?;
        }
        step.file.parent().map_or(Ok(()), fs::create_dir_all).cannot("create the folder of", &step.shown)?;
        file.persist(&step.file).map_err(|failure| failure.error).cannot("replace", &step.shown)?;
    }
    Ok(())
}

fn stage(top: &Path, file: &Path, mode: Mode, bytes: &[u8]) -> std::io::Result<TempPath> {
    if mode == Mode::Link {
        let target = on_disk(Path::new(""), bytes);
        return Ok(staged_file_builder().make_in(top, |link| make_link(&target, link))?.into_temp_path());
    }
    let staged = staged_file_builder().tempfile_in(top)?.into_temp_path();
    fs::write(&staged, bytes)?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        let existing = fs::symlink_metadata(file).ok().filter(|found| found.is_file());
        let bits = existing.map_or_else(|| fs::metadata(&staged), Ok)?.permissions().mode() & 0o666;
        let executable = if mode == Mode::Executable { (bits & 0o444) >> 2 } else { 0 };
        fs::set_permissions(&staged, fs::Permissions::from_mode(bits | executable))?;
    }
    #[cfg(not(unix))]
    let _ = file;
    Ok(staged)
}
