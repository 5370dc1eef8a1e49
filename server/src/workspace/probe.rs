//! The interface through which the pure layers learn about files that are not configuration.

use std::sync::Arc;

use super::FileNameIndex;
use crate::tasks::LogSummary;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PathKind {
    File,
    Folder,
}

/// Read-only questions about the rest of a workspace. Paths are relative to its root.
pub trait Probe: Send + Sync {
    /// The root as an absolute path, with `/`.
    fn root(&self) -> &str;

    /// `path` with all symbolic links resolved.
    fn real(&self, path: &str) -> String;

    fn kind(&self, path: &str) -> Option<PathKind>;

    /// Every regular file that git does not ignore, sorted. Links are not followed.
    fn files(&self) -> Arc<[String]>;

    /// [`Self::files`], indexed by name.
    fn file_name_index(&self) -> Arc<FileNameIndex>;

    /// Every symbolic link that git does not ignore, with its target.
    fn links(&self) -> Vec<(String, String)>;

    /// The target of the symbolic link at `path`, as it is written.
    fn link_text(&self, _path: &str) -> Option<String> {
        None
    }

    /// The text of a file, unless it lies outside, is binary, or is too large to be the source of a copy.
    fn source(&self, path: &str) -> Option<String>;

    /// The repository's `.gitignore` files above the root, nearest first. Each is given as the root's path relative to
    /// its folder, and its text.
    fn outer_ignores(&self) -> Vec<(String, String)> {
        Vec::new()
    }

    /// Like [`Self::outer_ignores`], for the ignore files that only this user has.
    fn personal_ignores(&self) -> Vec<(String, String)> {
        Vec::new()
    }

    /// In a sparse checkout, the root's path in the repository and the patterns of the files that are checked out.
    fn sparse_patterns(&self) -> Option<(String, String)> {
        None
    }

    /// [`super::copies::fingerprint`] of [`Self::source`].
    fn fingerprint(&self, path: &str) -> Arc<[u32]>;

    /// For each `fileRegex`, whether it matches each path. `None` if matching timed out.
    fn matches(&self, patterns: &[&str], paths: &[&str]) -> Vec<Vec<Option<bool>>>;

    /// The activity log as it is on disk.
    fn log(&self) -> Arc<LogSummary>;
}
