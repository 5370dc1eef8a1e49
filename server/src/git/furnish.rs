//! Gives a worktree the Roo configuration that the workspace has now, tracked or not.

use std::collections::BTreeSet;
use std::fs;
use std::io;
use std::path::Path;

use walkdir::{DirEntry, WalkDir};

use crate::io::{Context, Result, Root};
use crate::snapshot::layout;
use crate::tasks::OWN_FILES;
use crate::text::path;

/// Makes the configuration below `to` the same as below `from`, and the files `more` too, less the queue and the log.
/// Both are tops of working trees. `more` starts at the workspace, which lies at `prefix`; `spared` and the paths that
/// are returned, which are those that were copied, start at the top.
pub fn copy(from: &Root, to: &Root, prefix: &str, more: &[String], spared: &[String]) -> Result<Vec<String>> {
    let entries = [from, to].into_iter().flat_map(|top| fs::read_dir(top.join(prefix)).into_iter().flatten().flatten());
    let names =
        entries.filter_map(|entry| entry.file_name().into_string().ok()).filter(|name| layout::is_of_interest(name));
    let wanted: BTreeSet<String> = names.chain(more.iter().cloned()).map(|name| path::join(prefix, &name)).collect();
    let own = OWN_FILES.map(|file| path::join(prefix, file));
    let mut copier =
        Copier { from, to, spared, own: &own, waiting: wanted.into_iter().rev().collect(), links: Vec::new() };
    let mut copied: Vec<String> = Vec::new();
    while let Some(next) = copier.waiting.pop() {
        if !copied.iter().any(|done| path::is_within(&next, done)) {
            to.writable(path::parent(&next))?;
            copier.mirror(&next).cannot("copy into a worktree", &next)?;
            copied.push(next);
        }
    }
    copier.links.iter().try_for_each(|link| copier.link(link).cannot("copy into a worktree", link))?;
    Ok(copied)
}

struct Copier<'a> {
    from: &'a Root,
    to: &'a Root,
    spared: &'a [String],
    own: &'a [String],
    waiting: Vec<String>,
    /// They are made last, so that nothing is written through one.
    links: Vec<String>,
}

impl Copier<'_> {
    fn mirror(&mut self, at: &str) -> io::Result<()> {
        for (key, entry) in files(self.to, at).filter(|(key, _)| !self.spared.contains(key)) {
            self.links.retain(|link| *link != key);
            fs::remove_file(entry.path())?;
        }
        let is_wanted =
            |key: &String| !self.spared.contains(key) && !self.own.iter().any(|own| path::is_within(key, own));
        for (key, entry) in files(self.from, at).filter(|(key, _)| is_wanted(key)) {
            let target = self.to.path().join(entry.path().strip_prefix(self.from.path()).unwrap_or(key.as_ref()));
            target.parent().map_or(Ok(()), fs::create_dir_all)?;
            if entry.path_is_symlink() {
                // What a link leads to is configuration too, unless that is a whole project.
                let real = self.from.real(&key);
                let is_part = !real.is_empty() && !path::is_foreign(&real) && !path::is_within(&key, &real);
                self.waiting.extend(is_part.then_some(real));
                self.links.push(key);
            } else if entry.file_type().is_file() {
                // A file may go while it is being copied, as when another task lands.
                fs::copy(entry.path(), target)
                    .or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(0) } else { Err(error) })?;
            }
        }
        Ok(())
    }

    /// A link into the repository leads to the worktree's own copy, and any other to where it led before.
    fn link(&self, key: &str) -> io::Result<()> {
        let (real, at) = (self.from.real(key), self.to.join(key));
        let written = fs::read_link(self.from.join(key))?;
        let is_direct = written.is_relative()
            && path::normalize(&path::join(path::parent(key), &written.to_string_lossy())) == real;
        let target = match () {
            () if path::is_foreign(&real) => self.from.join(&real),
            () if is_direct || real == key => written,
            () => self.to.join(&real),
        };
        // The checkout may have had a folder here.
        crate::io::scratch::remove(&at);
        make_link(&target, &at)
    }
}

/// All but folders at or below `at`, each with its path from the top.
pub fn files<'a>(top: &'a Root, at: &str) -> impl Iterator<Item = (String, DirEntry)> + use<'a> {
    let entries = WalkDir::new(top.join(at)).follow_root_links(false).into_iter();
    let entries = entries.filter_entry(|entry| entry.file_name() != path::GIT).flatten();
    entries.filter(|entry| !entry.file_type().is_dir()).map(|entry| (top.key(entry.path()), entry))
}

#[cfg(unix)]
fn make_link(target: &Path, at: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, at)
}

#[cfg(windows)]
fn make_link(target: &Path, at: &Path) -> io::Result<()> {
    use std::os::windows::fs::{symlink_dir, symlink_file};
    if at.with_file_name(target).is_dir() { symlink_dir(target, at) } else { symlink_file(target, at) }
}
