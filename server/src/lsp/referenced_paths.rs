//! The paths that a workspace's text refers to. Only their existence matters, so they need no recursive watch.

use std::collections::{BTreeMap, BTreeSet};

use crate::io::Root;
use crate::snapshot::Role;
use crate::text::path;
use crate::workspace::Workspace;

/// Each path costs a file system call before every pass.
const MAX_PATHS: usize = 50_000;

/// Maps each path that a reference may mean, and each of its parent folders, to whether it exists. Paths below a
/// missing folder are left out, because the folder has to be created first.
#[derive(Default, PartialEq, Eq)]
pub struct ReferencedPaths(BTreeMap<String, bool>);

impl ReferencedPaths {
    pub fn of(workspace: &Workspace, root: &Root) -> Self {
        let briefings = workspace.documents().iter().filter(|document| document.role == Role::Briefing);
        let mut places = BTreeMap::new();
        for document in workspace.instructions().chain(briefings) {
            let references = document.references();
            for lead in references.files.iter().flat_map(|file| workspace.candidates(document, file)) {
                if places.len() >= MAX_PATHS {
                    return Self(places);
                }
                let mut exists = |at: &str| *places.entry(at.to_owned()).or_insert_with(|| root.join(at).exists());
                path::with_folders(&lead.target).all(&mut exists);
            }
        }
        Self(places)
    }

    /// Adds the paths of `other`, and returns whether any of them is new.
    pub fn extend(&mut self, other: Self) -> bool {
        let known = self.0.len();
        self.0.extend(other.0);
        self.0.len() > known
    }

    /// Returns the folders to watch in order to see these paths being created or deleted.
    pub fn folders(&self) -> BTreeSet<String> {
        self.0.keys().map(|at| path::parent(at).to_owned()).collect()
    }

    /// Returns the `wanted` paths that were created or deleted since they were recorded.
    pub fn created_or_deleted(&self, root: &Root, wanted: impl Fn(&str) -> bool) -> impl Iterator<Item = &str> {
        let created_or_deleted =
            self.0.iter().filter(move |(at, existed)| wanted(at) && root.join(at).exists() != **existed);
        created_or_deleted.map(|(at, _)| at.as_str())
    }

    /// Whether a change at the path `changed` can affect a finding.
    pub fn is_affected_by(&self, changed: &str) -> bool {
        let is_git_file = [".gitignore", ".gitmodules"].contains(&path::name(changed));
        self.0.contains_key(changed) || (is_git_file && !self.0.is_empty())
    }
}
