//! Writes that are atomic and stay inside the workspace.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use super::{Context, Error, Result, Root, read_limited};
use crate::edits::change::Plan;
use crate::snapshot::limits;
use crate::text::path;

impl Root {
    /// The real place of `path`, if writing there stays inside the workspace. Nothing is created.
    pub fn writable(&self, path: &str) -> Result<PathBuf> {
        let real = self.real(path);
        let target = self.join(&real);
        let is_broken_link = |at: &Path| at.is_symlink() && !at.exists();
        if path::leaves_root(path) || path::leaves_root(&real) {
            Err(Error(format!("{path} leads out of the workspace, so nothing was written; remove the link on its way")))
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
        let Staged { file, target, .. } = self.stage(path, bytes)?;
        file.persist_noclobber(target).map(drop).map_err(|failure| failure.error).cannot("create", path)
    }

    /// Writes the new text of `path` beside it, with the old file's permissions. [`Staged::commit`] puts it in place.
    pub fn stage<'a>(&self, path: &'a str, bytes: &[u8]) -> Result<Staged<'a>> {
        let target = self.writable(path)?;
        let write = || {
            let folder = target.parent().ok_or(io::ErrorKind::IsADirectory)?;
            fs::create_dir_all(folder)?;
            let mut builder = tempfile::Builder::new();
            // Roo skips this ending, so a leftover in a rules folder is never sent.
            builder.prefix(".roo-ls-").suffix(".tmp");
            #[cfg(unix)]
            builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
            let mut file = builder.tempfile_in(folder)?;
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
        for (from, to) in &plan.moves {
            self.rename(from, to)?;
            // A folder that its last file has left would only be reported again.
            let above = std::iter::successors(Some(path::parent(from)), |folder| Some(path::parent(folder)));
            above.take_while(|folder| !folder.is_empty() && fs::remove_dir(self.join(folder)).is_ok()).for_each(drop);
        }
        for (path, written) in plan.files.iter().filter(|(_, written)| written.before.is_none()) {
            self.create(path, written.after.bytes())?;
        }
        for (path, written) in &plan.files {
            let Some(before) = written.before.as_ref().filter(|old| old.bytes() != written.after.bytes()) else {
                continue;
            };
            let staged = self.stage(path, written.after.bytes())?;
            if read_limited(&staged.target, limits::FILE_BYTES).cannot("read", path)?.as_deref() != Some(before.bytes())
            {
                return Err(Error(format!("{path} changed meanwhile, and was left as it is; run the command again")));
            }
            staged.commit()?;
        }
        Ok(())
    }
}

/// A file's new text, safely on disk under another name. Dropping it leaves the old file.
pub struct Staged<'a> {
    file: NamedTempFile,
    target: PathBuf,
    path: &'a str,
}

impl Staged<'_> {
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
