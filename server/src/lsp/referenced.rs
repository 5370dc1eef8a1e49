//! The paths that a workspace's text refers to. It matters only whether they exist, so no whole tree is watched.

use std::collections::{BTreeMap, BTreeSet};

use crate::io::Root;
use crate::snapshot::Role;
use crate::text::path;
use crate::workspace::Workspace;

/// Each costs a look at the disk before every pass.
const MOST_PATHS: usize = 50_000;

/// Every place that a reference may mean, and each folder on the way there, with whether it exists. Nothing below a
/// missing folder is listed, since that has to appear first.
#[derive(Default, PartialEq, Eq)]
pub struct Referenced(BTreeMap<String, bool>);

impl Referenced {
    pub fn of(workspace: &Workspace, root: &Root) -> Self {
        let briefings = workspace.documents().iter().filter(|document| document.role == Role::Briefing);
        let mut places = BTreeMap::new();
        for document in workspace.instructions().chain(briefings) {
            let references = document.references();
            for lead in references.files.iter().flat_map(|file| workspace.leads(document, file)) {
                if places.len() >= MOST_PATHS {
                    return Self(places);
                }
                let mut exists = |at: &str| *places.entry(at.to_owned()).or_insert_with(|| root.join(at).exists());
                path::with_folders(&lead.target).all(&mut exists);
            }
        }
        Self(places)
    }

    /// Adds the places of `other`, and tells whether any is new.
    pub fn extend(&mut self, other: Self) -> bool {
        let known = self.0.len();
        self.0.extend(other.0);
        self.0.len() > known
    }

    /// The folders in which a place's coming or going shows.
    pub fn folders(&self) -> BTreeSet<String> {
        self.0.keys().map(|at| path::parent(at).to_owned()).collect()
    }

    /// The places that have come or gone, of those that are `wanted`.
    pub fn flipped(&self, root: &Root, wanted: impl Fn(&str) -> bool) -> impl Iterator<Item = &str> {
        let flipped = self.0.iter().filter(move |(at, existed)| wanted(at) && root.join(at).exists() != **existed);
        flipped.map(|(at, _)| at.as_str())
    }

    /// Whether a change at `changed` can make a difference to a finding.
    pub fn is_affected_by(&self, changed: &str) -> bool {
        let is_git_file = [".gitignore", ".gitmodules"].contains(&path::name(changed));
        self.0.contains_key(changed) || (is_git_file && !self.0.is_empty())
    }
}
