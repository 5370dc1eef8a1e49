//! Where a briefing's links lead.

use super::Workspace;
use crate::model::briefing::FileLink;
use crate::text::path;

impl FileLink {
    /// The places inside the workspace that this link may name: from the root first, then from the briefing.
    pub fn candidates(&self, briefing: &str) -> impl Iterator<Item = String> {
        let is_local = !self.is_file_url && !path::has_drive(&self.path);
        let from_both = move |reading: &str| {
            let from_file = (!reading.starts_with('/')).then(|| path::join(path::parent(briefing), reading));
            [path::normalize(reading)].into_iter().chain(from_file.as_deref().map(path::normalize))
        };
        self.readings().filter(move |_| is_local).flat_map(from_both).filter(|at| !path::leaves_root(at))
    }
}

impl Workspace {
    /// The file or folder that `link`, in the briefing at `briefing`, leads to.
    pub fn resolve_link(&self, briefing: &str, link: &FileLink) -> Option<String> {
        let inside = link.readings().filter_map(|reading| self.below_root(reading));
        link.candidates(briefing).chain(inside).find(|at| self.kind_of(at).is_some())
    }

    /// Whether `link` is written as a place on one machine, and does not also work from the root.
    pub fn is_absolute_link(&self, briefing: &str, link: &FileLink) -> bool {
        (link.looks_absolute() || self.below_root(&link.path).is_some())
            && link.candidates(briefing).all(|at| self.kind_of(&at).is_none())
    }

    /// The workspace's path for an absolute one that lies inside it.
    pub fn below_root(&self, absolute: &str) -> Option<String> {
        let root = self.probe.root().trim_end_matches('/');
        let (start, rest) = absolute.split_at_checked(root.len()).filter(|_| !root.is_empty())?;
        let is_root = start == root || (path::has_drive(root) && start.eq_ignore_ascii_case(root));
        Some(path::normalize(rest.strip_prefix('/')?)).filter(|rest| is_root && !path::leaves_root(rest))
    }
}
