//! Writes that are atomic and stay inside the workspace.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;
use walkdir::{DirEntry, WalkDir};

use super::{Context, Error, Result, Root, open_regular, read_limited};
use crate::edits::change::Plan;
use crate::snapshot::{layout, limits};
use crate::text::path;

/// How the name of a staged file starts and ends. Roo skips this ending, so a leftover in a rules folder is never sent.
const STAGED: (&str, &str) = (".roo-ls-", ".tmp");

impl Root {
    /// The real place of `path`, if writing there stays inside the workspace. Nothing is created.
    pub fn writable(&self, path: &str) -> Result<PathBuf> {
        let real = self.real(path);
        let target = self.join(&real);
        let is_broken_link = |at: &Path| at.is_symlink() && !at.exists();
        if path::leaves_root(path) || path::leaves_root(&real) {
            Err(Error(format!("{path} leads out of the workspace, so nothing was written; remove the link on its way")))
        } else if real.split('/').any(|name| name.eq_ignore_ascii_case(path::GIT)) {
            Err(Error(format!(
                "{path} leads into git's own folder, so nothing was written; remove the link on its way"
            )))
        } else if target.ancestors().any(is_broken_link) {
            Err(Error(format!("{path} leads through a link to nothing, so nothing was written; remove that link")))
        } else if fs::metadata(&target).is_ok_and(|found| !found.is_file() && !found.is_dir()) {
            Err(Error(format!("{path} is not a regular file, so nothing was written; remove it")))
        } else {
            Ok(target)
        }
    }

    /// Creates a file in one step, unless there is one.
    pub fn create(&self, path: &str, bytes: &[u8]) -> Result<()> {
        self.stage(path, bytes)?.commit_as_new()
    }

    /// Writes the new text of `path` beside it, with the old file's permissions. [`Staged::commit`] puts it in place.
    pub fn stage<'a>(&self, path: &'a str, bytes: &[u8]) -> Result<Staged<'a>> {
        self.sweep();
        self.write_beside(path, bytes)
    }

    pub(super) fn write_beside<'a>(&self, path: &'a str, bytes: &[u8]) -> Result<Staged<'a>> {
        let target = self.writable(path)?;
        let write = || {
            let folder = target.parent().ok_or(io::ErrorKind::IsADirectory)?;
            fs::create_dir_all(folder)?;
            let mut builder = tempfile::Builder::new();
            builder.prefix(STAGED.0).suffix(STAGED.1);
            #[cfg(unix)]
            builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
            let mut file = builder.tempfile_in(folder)?;
            // The lock tells a sweep that this writer lives. One may have come just before it.
            while file.as_file().lock().is_ok() && !file.path().exists() {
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
        if path::is_within(to, from) {
            let aside = format!("{from}.roo-ls-{:x}", fastrand::u32(..));
            return self.rename(from, &aside).and_then(|()| self.rename(&aside, to));
        }
        let target = self.writable(to)?;
        let attempt = || {
            if fs::symlink_metadata(&target).is_ok() {
                return Err(io::ErrorKind::AlreadyExists.into());
            }
            target.parent().map_or(Ok(()), fs::create_dir_all)?;
            fs::rename(&source, &target)
        };
        attempt().cannot("move", format_args!("{from} to {to}"))
    }

    /// Carries out a plan. New files come before changed ones, so text that moves between files is never in neither.
    pub fn apply(&self, plan: &Plan) -> Result<()> {
        let changed = || {
            plan.files.iter().filter_map(|(path, written)| {
                let before = written.before.as_ref().filter(|old| old.bytes() != written.after.bytes())?;
                Some((path, before, &written.after))
            })
        };
        for (path, ..) in changed() {
            let moved_from = plan.moves.iter().rev().fold(path.clone(), |at, (from, to)| {
                if path::is_within(&at, to) { format!("{from}{}", &at[to.len()..]) } else { at }
            });
            self.require_replaceable(&moved_from)?;
        }
        self.sweep();
        for (from, to) in &plan.moves {
            self.rename(from, to)?;
            // A folder that its last file has left would only be reported again.
            let above = std::iter::successors(Some(path::parent(from)), |folder| Some(path::parent(folder)));
            above.take_while(|folder| !folder.is_empty() && fs::remove_dir(self.join(folder)).is_ok()).for_each(drop);
        }
        for (path, written) in plan.files.iter().filter(|(_, written)| written.before.is_none()) {
            self.write_beside(path, written.after.bytes())?.commit_as_new()?;
        }
        for (path, before, after) in changed() {
            let staged = self.write_beside(path, after.bytes())?;
            if read_limited(&staged.target, limits::FILE_BYTES).cannot("read", path)?.as_deref() != Some(before.bytes())
            {
                return Err(Error(format!("{path} changed meanwhile, and was left as it is; run the command again")));
            }
            staged.commit()?;
        }
        Ok(())
    }

    /// Replacing a file would get past its being read-only, and would leave its other names with the old text.
    fn require_replaceable(&self, path: &str) -> Result<()> {
        let Ok(found) = fs::metadata(self.writable(path)?) else { return Ok(()) };
        if found.permissions().readonly() {
            return Err(Error(format!("{path} is read-only, so nothing was changed; make it writable first")));
        }
        #[cfg(unix)]
        if std::os::unix::fs::MetadataExt::nlink(&found) > 1 {
            let advice = "edit it by hand, or make the others symbolic links";
            return Err(Error(format!("{path} has other names (hard links), so nothing was changed; {advice}")));
        }
        Ok(())
    }

    /// Removes the staged files that a killed writer left among the configuration.
    fn sweep(&self) {
        let is_near = |entry: &DirEntry| {
            entry.depth() != 1
                || entry.file_name().to_str().is_some_and(|name| is_staged(name) || layout::is_of_interest(name))
        };
        let entries = WalkDir::new(self.path()).max_depth(4).into_iter().filter_entry(is_near).flatten();
        for entry in
            entries.filter(|entry| entry.file_type().is_file() && entry.file_name().to_str().is_some_and(is_staged))
        {
            if let Ok(file) = open_regular(entry.path())
                && file.try_lock().is_ok()
            {
                let _ = fs::remove_file(entry.path());
            }
        }
    }
}

fn is_staged(name: &str) -> bool {
    name.starts_with(STAGED.0) && name.ends_with(STAGED.1)
}

/// A file's new text, safely on disk under another name. Dropping it leaves the old file.
pub struct Staged<'a> {
    file: NamedTempFile,
    target: PathBuf,
    path: &'a str,
}

impl Staged<'_> {
    fn commit_as_new(self) -> Result<()> {
        self.file.persist_noclobber(self.target).map(drop).map_err(|failure| failure.error).cannot("create", self.path)
    }
    pub fn commit(self) -> Result<()> {
        self.file.persist(self.target).map(drop).map_err(|failure| failure.error).cannot("replace", self.path)
    }
}

/// Matters when root, as in a container, fixes a user's files. Others may not give a file away, and need not.
#[cfg(unix)]
fn keep_owner(file: &fs::File, old: &fs::Metadata) {
    use std::os::unix::fs::{MetadataExt, fchown};
    let _ = fchown(file, Some(old.uid()), Some(old.gid()));
}
