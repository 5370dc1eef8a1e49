//! One workspace, as it is before or after a change.

use std::collections::{BTreeMap, BTreeSet};

use crate::workspace::Workspace;

#[derive(Default)]
pub struct Side {
    /// The workspace as each program reads it. The report is worded for the first.
    pub workspaces: Vec<Workspace>,
    /// Every configuration file, whether or not anything reads it, and those of [`Self::code`] that exist.
    pub files: BTreeMap<String, File>,
    /// The paths from which Roo may run code.
    pub code: BTreeSet<String>,
    /// The path of every file, configuration or not.
    pub paths: BTreeSet<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum File {
    /// Has a digest of the file's bytes.
    Regular(u64),
    /// Its content is not in the repository. Has the target of the link, or the commit of the submodule.
    Unavailable(String),
}

impl Side {
    pub fn workspace(&self) -> &Workspace {
        &self.workspaces[0]
    }
}

/// Both sides, as each program reads them.
pub fn by_program([before, after]: &[Side; 2]) -> impl Iterator<Item = [&Workspace; 2]> {
    before.workspaces.iter().zip(&after.workspaces).map(<[_; 2]>::from)
}

/// The files that differ.
pub fn differing([before, after]: &[Side; 2]) -> BTreeSet<&str> {
    let all = before.files.keys().chain(after.files.keys());
    all.filter(|file| before.files.get(*file) != after.files.get(*file)).map(String::as_str).collect()
}
