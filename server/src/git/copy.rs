//! Copies files between the user's checkout and a worktree: the configuration in, and the task's folder back.

use std::collections::BTreeSet;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::scanner::mode_of;
use crate::io::scratch::{self, staged_file_builder};
use crate::io::{Context, Result, Root};
use crate::snapshot::layout;
use crate::tasks::{OWN_FILES, TASKS, task_of_briefing};
use crate::text::path;

/// How many folders of tasks are copied besides those that are asked for. Older ones are linked, so that the cost of a
/// worktree hardly grows with the queue.
const COPIED_TASK_FOLDERS: usize = 20;

/// Makes the Roo configuration below `to` the same as below `from`, and the paths in `extra` too, without the queue and
/// the log. Both are tops of checkouts, all paths start there, and the workspace is at `prefix`. Files in `spared` stay
/// as they are. Returns the files that were copied.
pub fn copy_config(from: &Root, to: &Root, prefix: &str, extra: &[String], spared: &[String]) -> Result<Vec<String>> {
    let entries = [from, to].into_iter().flat_map(|top| fs::read_dir(top.join(prefix)).into_iter().flatten().flatten());
    let names =
        entries.filter_map(|entry| entry.file_name().into_string().ok()).filter(|name| layout::looks_like_config(name));
    let wanted: BTreeSet<String> = names.map(|name| path::join(prefix, &name)).chain(extra.iter().cloned()).collect();
    let linked = old_task_folders(from, &path::join(prefix, TASKS), extra);
    let own = OWN_FILES.map(|file| path::join(prefix, file));
    let mut copier = Copier {
        from,
        to,
        skipped: spared.iter().chain(&linked).cloned().collect(),
        own: &own,
        waiting: wanted.into_iter().rev().collect(),
        links: Vec::new(),
        copied: Vec::new(),
    };
    let mut done: Vec<String> = Vec::new();
    while let Some(next) = copier.waiting.pop() {
        if !done.iter().any(|folder| path::is_within(&next, folder)) {
            to.writable(path::parent(&next))?;
            copier.mirror(&next).cannot("copy into a worktree", &next)?;
            done.push(next);
        }
    }
    for link in &copier.links {
        copier.copy_link(link).cannot("copy into a worktree", link)?;
    }
    for folder in &linked {
        // This fails where the commit has the folder, and on Windows without the right to make links.
        let _ = make_link(&from.join(folder), &to.join(folder));
    }
    Ok(copier.copied)
}

/// The folders in `tasks` that are neither among the latest nor on the way to a path in `needed`.
fn old_task_folders(top: &Root, tasks: &str, needed: &[String]) -> Vec<String> {
    let entries = fs::read_dir(top.join(tasks)).into_iter().flatten().flatten();
    let with_time = |entry: fs::DirEntry| {
        let time = entry.metadata().ok().filter(|found| found.is_dir())?.modified().ok()?;
        Some((time, path::join(tasks, entry.file_name().to_str()?)))
    };
    let mut folders: Vec<_> = entries.filter_map(with_time).collect();
    folders.sort();
    folders.truncate(folders.len().saturating_sub(COPIED_TASK_FOLDERS));
    let folders = folders.into_iter().map(|(_, folder)| folder);
    folders.filter(|folder| !needed.iter().any(|path| path::is_within(path, folder))).collect()
}

struct Copier<'a> {
    from: &'a Root,
    to: &'a Root,
    /// Left alone on both sides.
    skipped: BTreeSet<String>,
    /// Removed from the worktree, and not copied.
    own: &'a [String],
    waiting: Vec<String>,
    /// Links are made last, so that nothing is written through one.
    links: Vec<String>,
    copied: Vec<String>,
}

impl Copier<'_> {
    fn mirror(&mut self, at: &str) -> io::Result<()> {
        let is_skipped = |top: &Root, entry: &DirEntry| self.skipped.contains(&top.key(entry.path()));
        let old: Vec<DirEntry> = files_in(&self.to.join(at), |entry| !is_skipped(self.to, entry)).collect();
        let is_wanted =
            |entry: &DirEntry| !is_skipped(self.from, entry) && !self.own.contains(&self.from.key(entry.path()));
        let new: Vec<DirEntry> = files_in(&self.from.join(at), is_wanted).collect();
        for entry in old {
            fs::remove_file(entry.path())?;
        }
        for entry in new {
            let key = self.from.key(entry.path());
            let target = self.to.path().join(entry.path().strip_prefix(self.from.path()).unwrap_or(key.as_ref()));
            target.parent().map_or(Ok(()), fs::create_dir_all)?;
            if entry.path_is_symlink() {
                // What a link leads to is configuration too, unless that is a whole project.
                let real = self.from.real(&key);
                if !real.is_empty() && !path::is_outside_or_git(&real) && !path::is_within(&key, &real) {
                    self.waiting.push(real);
                }
                self.links.push(key.clone());
            } else if entry.file_type().is_file() {
                match fs::copy(entry.path(), target) {
                    // A file may go while it is being copied, as when another task lands.
                    Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
                    _ => {}
                }
            }
            self.copied.push(key);
        }
        Ok(())
    }

    /// A link into the repository leads to the worktree's own copy, and any other to where it led before.
    fn copy_link(&self, key: &str) -> io::Result<()> {
        let real = self.from.real(key);
        let written = fs::read_link(self.from.join(key))?;
        let is_direct = written.is_relative()
            && path::normalize(&path::join(path::parent(key), &written.to_string_lossy())) == real;
        let target = if path::is_outside_or_git(&real) {
            self.from.join(&real)
        } else if is_direct || real == key {
            written
        } else {
            self.to.join(&real)
        };
        // The commit may have a folder here.
        let link = self.to.join(key);
        scratch::remove(&link);
        make_link(&target, &link)
    }
}

/// What came back from a worktree into the workspace. Paths start at the workspace.
#[derive(Default)]
pub struct CopiedBack {
    pub changed: Vec<String>,
    /// The files that were newer in the workspace, each with the name under which the agent's version is beside it.
    pub set_aside: Vec<(String, String)>,
    /// The files that could not be copied.
    pub failed: Vec<String>,
}

impl CopiedBack {
    /// Makes the changes between `before` and `after`, which are files or folders, at `to` in the workspace.
    pub fn add(&mut self, before: &Path, after: &Path, workspace: &Root, to: &str) {
        let mut names = BTreeSet::new();
        for side in [before, after] {
            let entries = WalkDir::new(side).follow_root_links(false).into_iter();
            for entry in entries.filter_entry(|entry| entry.file_name() != path::GIT) {
                match entry {
                    Ok(entry) if !entry.file_type().is_dir() => {
                        names.extend(entry.path().strip_prefix(side).map(PathBuf::from))
                    }
                    Err(error) if error.io_error().is_none_or(|error| error.kind() != io::ErrorKind::NotFound) => {
                        return self.failed.push(to.to_owned());
                    }
                    _ => {}
                }
            }
        }
        for name in names {
            let below = |side: &Path| side.components().chain(name.components()).collect::<PathBuf>();
            let path = workspace.key(&below(&workspace.join(to)));
            if name.to_str().is_none() || self.add_file(&below(before), &below(after), workspace, &path).is_err() {
                self.failed.push(path);
            }
        }
    }

    fn add_file(&mut self, old: &Path, new: &Path, workspace: &Root, path: &str) -> Result<()> {
        let folder = workspace.writable(path::parent(path))?;
        let mut target = folder.join(path::name(path));
        if is_same_file(old, new) || is_same_file(&target, new) {
            return Ok(());
        }
        let is_untouched = is_same_file(&target, old) && !target.symlink_metadata().is_ok_and(|found| found.is_dir());
        if new.symlink_metadata().ok().as_ref().and_then(mode_of).is_none() {
            // A task without its briefing could not be tried again.
            if is_untouched && task_of_briefing(path).is_none() {
                fs::remove_file(target).cannot("remove", path)?;
                self.changed.push(path.to_owned());
            }
            return Ok(());
        }
        if is_untouched {
            self.changed.push(path.to_owned());
        } else {
            let mut names = (1..).map(|number| format!("{path}.agent-{number}"));
            let aside = names.find(|aside| workspace.join(aside).symlink_metadata().is_err()).unwrap_or_default();
            target = folder.join(path::name(&aside));
            self.set_aside.push((path.to_owned(), aside));
        }
        let write = || {
            fs::create_dir_all(&folder)?;
            staged_file_builder().make_in(&folder, |staged| copy_file(new, staged))?.persist(target)?;
            Ok(())
        };
        write().cannot("write", path)
    }
}

/// Copies the files below `from`, with their modes and links.
pub fn copy_folder(from: &Path, to: &Path) -> io::Result<()> {
    for entry in files_in(from, |_| true).filter(|entry| entry.file_type().is_file() || entry.path_is_symlink()) {
        let target = to.join(entry.path().strip_prefix(from).unwrap_or(entry.path()));
        target.parent().map_or(Ok(()), fs::create_dir_all)?;
        copy_file(entry.path(), &target)?;
    }
    Ok(())
}

/// Everything but folders at or below `path`. `is_wanted` is also asked about each folder.
pub fn files_in(path: &Path, is_wanted: impl Fn(&DirEntry) -> bool) -> impl Iterator<Item = DirEntry> {
    let entries = WalkDir::new(path).follow_root_links(false).into_iter();
    let wanted = entries.filter_entry(move |entry| entry.file_name() != path::GIT && is_wanted(entry));
    wanted.flatten().filter(|entry| !entry.file_type().is_dir())
}

/// Copies a file with its permissions, or a link as a link.
pub fn copy_file(from: &Path, to: &Path) -> io::Result<()> {
    match fs::read_link(from) {
        Ok(target) => make_link(&target, to),
        Err(_) => fs::copy(from, to).map(drop),
    }
}

/// Whether two paths hold the same file with the same mode, the same link, or both no file.
pub fn is_same_file(one: &Path, other: &Path) -> bool {
    let describe = |path: &Path| path.symlink_metadata().ok().and_then(|found| Some((mode_of(&found)?, found.len())));
    match (describe(one), describe(other)) {
        (None, None) => true,
        (a, b) if a != b => false,
        _ if one.is_symlink() => fs::read_link(one).ok() == fs::read_link(other).ok(),
        _ => fs::read(one).is_ok_and(|bytes| fs::read(other).is_ok_and(|others| bytes == others)),
    }
}

#[cfg(unix)]
pub fn make_link(target: &Path, link: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, link)
}

#[cfg(windows)]
pub fn make_link(target: &Path, link: &Path) -> io::Result<()> {
    use std::os::windows::fs::{symlink_dir, symlink_file};
    if link.with_file_name(target).is_dir() { symlink_dir(target, link) } else { symlink_file(target, link) }
}
