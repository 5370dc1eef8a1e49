//! Writes that are atomic and stay inside the workspace.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::{NamedTempFile, PersistError};
use walkdir::{DirEntry, WalkDir};

use super::scratch::{is_staged_file, staged_file_builder};
use super::{Context, Error, Result, Root, busy, read_limited};
use crate::edits::change::Plan;
use crate::snapshot::{layout, limits};
use crate::text::path;

impl Root {
    /// The real path for writing to `path`, if that stays inside the workspace. Nothing is created.
    pub fn writable(&self, path: &str) -> Result<PathBuf> {
        let real = self.real(path);
        let target = self.join(&real);
        let is_broken_link = |ancestor: &Path| ancestor.is_symlink() && !ancestor.exists();
        if path::leaves_root(path) || path::leaves_root(&real) {
            Err(Error::Refused(format!(
                "{path} leads out of the workspace, so nothing was written; remove the link on its way"
            )))
        } else if real.split('/').any(|name| name.eq_ignore_ascii_case(path::GIT)) {
            Err(Error::Refused(format!(
                "{path} leads into git's own folder, so nothing was written; remove the link on its way"
            )))
        } else if target.ancestors().any(is_broken_link) {
            Err(Error::Refused(format!("{path} leads through a broken link, so nothing was written; remove that link")))
        } else if fs::metadata(&target).is_ok_and(|found| !found.is_file() && !found.is_dir()) {
            Err(Error::Refused(format!("{path} is not a regular file, so nothing was written; remove it")))
        } else {
            Ok(target)
        }
    }

    /// Creates a file atomically. Fails if it already exists.
    pub fn create(&self, path: &str, bytes: &[u8]) -> Result<()> {
        self.stage(path, bytes)?.commit_as_new()
    }

    /// Writes the new text of `path` beside it, with the old file's permissions. [`Staged::commit`] puts it in place.
    pub fn stage<'a>(&self, path: &'a str, bytes: &[u8]) -> Result<Staged<'a>> {
        self.sweep();
        self.write_beside(path, bytes)
    }

    pub fn write_beside<'a>(&self, path: &'a str, bytes: &[u8]) -> Result<Staged<'a>> {
        let target = self.writable(path)?;
        let write = || {
            let folder = target.parent().ok_or(io::ErrorKind::IsADirectory)?;
            fs::create_dir_all(folder)?;
            let builder = staged_file_builder();
            let mut file = builder.tempfile_in(folder)?;
            // Holding the file stops `sweep` from removing it. A sweep may have done so just before, so check again.
            while busy::hold(file.as_file()).is_ok() && !file.path().exists() {
                file = builder.tempfile_in(folder)?;
            }
            if let Ok(old) = fs::metadata(&target) {
                #[cfg(unix)]
                keep_owner(file.as_file(), &old);
                file.as_file().set_permissions(old.permissions())?;
            }
            file.write_all(bytes)?;
            file.as_file().sync_all()?;
            Ok(file)
        };
        Ok(Staged { file: write().cannot("write", path)?, target, path })
    }

    /// Renames a file or folder, never onto another.
    pub fn rename(&self, from: &str, to: &str) -> Result<()> {
        let source = self.writable(path::parent(from))?.join(path::name(from));
        if path::is_within(to, from) || (to.eq_ignore_ascii_case(from) && self.has_in_other_case(to)) {
            let aside = format!("{from}.roo-ls-{:x}", fastrand::u32(..));
            return self.rename(from, &aside).and_then(|()| self.rename(&aside, to));
        }
        let target = self.writable(to)?;
        let attempt = || {
            if fs::symlink_metadata(&target).is_ok() {
                return Err(io::ErrorKind::AlreadyExists.into());
            }
            target.parent().map_or(Ok(()), fs::create_dir_all)?;
            busy::with_retries(|| fs::rename(&source, &target))
        };
        attempt().cannot("move", format_args!("{from} to {to}"))
    }

    /// Applies a plan. New files are written before changed ones, so text that moves between files is never lost.
    pub fn apply(&self, plan: &Plan) -> Result<()> {
        let changed = || {
            plan.files.iter().filter_map(|(path, written)| {
                let before = written.before.as_ref().filter(|old| old.bytes() != written.after.bytes())?;
                Some((path, before, &written.after))
            })
        };
        for (path, ..) in changed() {
            let moved_from = plan.moves.iter().rev().fold(path.clone(), |current, (from, to)| {
                if path::is_within(&current, to) { format!("{from}{}", &current[to.len()..]) } else { current }
            });
            self.require_replaceable(&moved_from)?;
        }
        self.sweep();
        for (from, to) in &plan.moves {
            self.rename(from, to)?;
            // Remove the folders that the move has left empty, since they would only be reported again.
            let above = std::iter::successors(Some(path::parent(from)), |folder| Some(path::parent(folder)));
            for folder in above {
                if folder.is_empty() || fs::remove_dir(self.join(folder)).is_err() {
                    break;
                }
            }
        }
        for (path, written) in plan.files.iter().filter(|(_, written)| written.before.is_none()) {
            self.write_beside(path, written.after.bytes())?.commit_as_new()?;
        }
        for (path, before, after) in changed() {
            let (staged, target) = (self.write_beside(path, after.bytes())?, self.join(path));
            let read = || read_limited(&target, limits::FILE_BYTES).cannot("read", path);
            if !staged.commit_if(|| Ok(read()?.as_deref() == Some(before.bytes())))? {
                return Err(Error::Refused(format!(
                    "{path} changed meanwhile, and was left as it is; run the command again"
                )));
            }
        }
        Ok(())
    }

    /// Fails for a read-only file, which a rename would replace anyway, and for a file with other hard links, which
    /// would keep the old text.
    fn require_replaceable(&self, path: &str) -> Result<()> {
        let target = self.writable(path)?;
        let Ok(found) = fs::metadata(&target) else { return Ok(()) };
        if found.permissions().readonly() {
            return Err(Error::Refused(format!("{path} is read-only, so nothing was changed; make it writable first")));
        }
        #[cfg(unix)]
        if std::os::unix::fs::MetadataExt::nlink(&found) > 1 {
            let advice = "edit it by hand, or make the others symbolic links";
            return Err(Error::Refused(format!(
                "{path} has other names (hard links), so nothing was changed; {advice}"
            )));
        }
        busy::await_release(&target).cannot("replace", path)
    }

    /// Removes the staged files that a killed writer left among the configuration.
    fn sweep(&self) {
        let is_near = |entry: &DirEntry| {
            entry.depth() != 1
                || entry
                    .file_name()
                    .to_str()
                    .is_some_and(|name| is_staged_file(name) || layout::looks_like_config(name))
        };
        let entries = WalkDir::new(self.path()).max_depth(4).into_iter().filter_entry(is_near).flatten();
        for entry in entries
            .filter(|entry| entry.file_type().is_file() && entry.file_name().to_str().is_some_and(is_staged_file))
        {
            if let Ok(_claim) = busy::claim(entry.path()) {
                let _ = fs::remove_file(entry.path());
            }
        }
    }
}

/// A file's new text, written to disk under a temporary name. Dropping it leaves the old file unchanged.
pub struct Staged<'a> {
    file: NamedTempFile,
    target: PathBuf,
    path: &'a str,
}

impl Staged<'_> {
    /// Fails if another program keeps the old file from being replaced.
    pub fn await_release(&self) -> Result<()> {
        busy::await_release(&self.target).cannot("replace", self.path)
    }

    pub fn commit(self) -> Result<()> {
        self.commit_if(|| Ok(true)).map(drop)
    }

    /// Replaces the file if `is_unchanged` says so, and returns whether it did. That is checked before every attempt,
    /// since the program that blocks an attempt may be writing to the file.
    pub fn commit_if(self, is_unchanged: impl Fn() -> Result<bool>) -> Result<bool> {
        let mut staged = Some(self.file);
        let outcome = busy::with_retries(|| match is_unchanged() {
            Ok(true) => try_move(&mut staged, |file| file.persist(&self.target)).map(|()| Ok(true)),
            other => Ok(other),
        });
        outcome.cannot("replace", self.path)?
    }

    fn commit_as_new(self) -> Result<()> {
        let mut staged = Some(self.file);
        busy::with_retries(|| try_move(&mut staged, |file| file.persist_noclobber(&self.target)))
            .cannot("create", self.path)
    }
}

/// Keeps the file `staged` for another try if `persist` fails.
fn try_move(
    staged: &mut Option<NamedTempFile>,
    persist: impl FnOnce(NamedTempFile) -> std::result::Result<fs::File, PersistError>,
) -> io::Result<()> {
    let Some(Err(failure)) = staged.take().map(persist) else { return Ok(()) };
    *staged = Some(failure.file);
    Err(failure.error)
}

/// Keeps the file's owner when root, as in a container, fixes a user's file. For other users this fails harmlessly.
#[cfg(unix)]
fn keep_owner(file: &fs::File, old: &fs::Metadata) {
    use std::os::unix::fs::{MetadataExt, fchown};
    let _ = fchown(file, Some(old.uid()), Some(old.gid()));
}
