//! Reads the files in which git keeps a checkout's own patterns, without starting git.

use std::path::{Path, PathBuf};

use super::{Root, read_limited};
use crate::snapshot::limits;
use crate::text::path;

pub struct GitFiles {
    /// The workspace's path in the repository.
    prefix: String,
    /// The git directory of this worktree.
    own: PathBuf,
    /// The git directory that all worktrees share.
    common: PathBuf,
}

impl GitFiles {
    pub fn find(root: &Root) -> Option<Self> {
        let top = root.path().ancestors().find(|folder| folder.join(path::GIT).exists())?;
        let pointer = text_of(&top.join(path::GIT));
        let own =
            top.join(pointer.as_deref().and_then(|text| text.trim().strip_prefix("gitdir: ")).unwrap_or(path::GIT));
        let common = own.join(text_of(&own.join("commondir")).unwrap_or_default().trim());
        Some(Self { prefix: Root::at(top).ok()?.key(root.path()), own, common })
    }

    /// See [`crate::workspace::Probe::personal_ignores`].
    pub fn personal_ignores(&self) -> Vec<(String, String)> {
        let files = [self.common.join("info/exclude")].into_iter().chain(ignore::gitignore::gitconfig_excludes_path());
        files.filter_map(|file| Some((self.prefix.clone(), text_of(&file)?))).collect()
    }

    /// See [`crate::workspace::Probe::sparse_patterns`].
    pub fn sparse_patterns(&self) -> Option<(String, String)> {
        let patterns = text_of(&self.own.join("info/sparse-checkout"))?;
        // Git keeps the patterns when a sparse checkout is switched off.
        let is_on = [self.own.join("config.worktree"), self.common.join("config")].iter().find_map(|file| {
            let settings = text_of(file)?.to_lowercase().replace([' ', '\t'], "");
            settings.lines().rev().find_map(|line| Some(line.strip_prefix("sparsecheckout=")? == "true"))
        })?;
        is_on.then(|| (self.prefix.clone(), patterns))
    }
}

fn text_of(file: &Path) -> Option<String> {
    let bytes = file.is_file().then(|| read_limited(file, limits::SOURCE_BYTES))?.ok()??;
    Some(String::from_utf8_lossy(&bytes).into_owned())
}
