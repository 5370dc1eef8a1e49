//! Where the references in a workspace's text lead.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::{Document, Workspace};
use crate::model::briefing;
use crate::model::modes::Mode;
use crate::model::references::{self, FileForm, FileReference, PossibleFiles, References};
use crate::snapshot::Role;
use crate::snapshot::layout::Base;
use crate::text::{Edit, Span, path};

/// One reading of a reference to a file.
#[derive(Clone, Debug)]
pub struct Lead<'a> {
    /// The path as written, less any fragment.
    pub written: &'a str,
    /// The folder that it is read from.
    pub base: &'a str,
    pub target: String,
}

impl Document {
    pub fn references(&self) -> Arc<References> {
        match self.role {
            Role::Modes => References::in_modes(&self.modes()),
            Role::Rule | Role::Skill | Role::Command | Role::Briefing | Role::History => {
                References::in_markdown(&self.content)
            }
            _ => Arc::default(),
        }
    }

    pub fn possible_files(&self) -> Arc<PossibleFiles> {
        match self.role {
            Role::Modes => PossibleFiles::in_modes(&self.modes()),
            _ => PossibleFiles::in_markdown(&self.content),
        }
    }

    /// Puts the path `to` in the place of `written`, in the same style. `None` if it would end a mode's string.
    pub fn retarget(&self, reference: &FileReference, written: &str, to: &str) -> Option<Edit> {
        let (before, fragment) = reference.path.rsplit_once(written)?;
        let start = ["./", "/"].into_iter().find(|start| written.starts_with(start) && !to.starts_with("../"));
        let end = if written.ends_with('/') { "/" } else { "" };
        let path = format!("{before}{}{to}{end}{fragment}", start.unwrap_or_default());
        let path = match reference.form {
            FileForm::Link => briefing::target(&path),
            FileForm::Mention => path.replace(' ', "\\ "),
            FileForm::Word | FileForm::Label => path,
        };
        let breaks_string = path.contains(['"', '\'', '\\', ':', ',', '\n']) || path.contains(" #");
        let is_unwritable = to.is_empty() || (self.role == Role::Modes && breaks_string);
        (!is_unwritable).then(|| Edit::replace(reference.path_span, path))
    }
}

impl Workspace {
    /// The workspace's own documents that Roo loads as instructions. The user's global ones serve every workspace.
    pub fn instructions(&self) -> impl Iterator<Item = &Document> {
        let is_ours = |at: &str| !path::leaves_root(at) && !self.snapshot.is_in_home(at);
        let is_export = |at: &Document| at.role == Role::Modes && self.snapshot.role(&at.path).is_none();
        self.documents()
            .iter()
            .filter(move |at| references::ROLES.contains(&at.role) && is_ours(&at.path) && !is_export(at))
    }

    /// The places inside the workspace that `reference` may mean, the likeliest first.
    pub fn leads<'a>(&'a self, document: &'a Document, reference: &'a FileReference) -> Vec<Lead<'a>> {
        let (link, from) = (reference, &document.path);
        let is_rooted = reference.form == FileForm::Mention || link.path.starts_with('/');
        let subfolders =
            self.snapshot.bases().filter(|(at, base)| *base == Base::Subfolder && path::is_within(from, at));
        let mut bases = vec!["", path::parent(from), path::parent(self.snapshot.real_path(from))];
        bases.extend(subfolders.map(|(folder, _)| folder));
        bases.dedup();
        if is_rooted {
            bases.truncate(1);
        } else if document.role == Role::Skill {
            // Roo tells the model to read a skill's paths from its folder.
            bases.rotate_left(1);
        }
        let readings = link.readings().filter(|_| !link.is_file_url && !path::has_drive(&link.path));
        let lead = |written, base| Lead { written, base, target: path::normalize(&path::join(base, written)) };
        let leads = readings.flat_map(|written| bases.iter().map(move |base| lead(written, base)));
        leads.filter(|lead| !path::leaves_root(&lead.target)).collect()
    }

    /// The first of [`Self::leads`] at which there is something.
    pub fn follow<'a>(&'a self, document: &'a Document, reference: &'a FileReference) -> Option<Lead<'a>> {
        self.leads(document, reference).into_iter().find(|lead| self.exists_as_spelled(&lead.target))
    }

    /// The file or folder that `link` leads to, even if it is written as a place on this machine.
    pub fn resolve_link(&self, document: &Document, link: &FileReference) -> Option<String> {
        let absolute = || link.readings().find_map(|at| self.below_root(at).filter(|at| self.kind_of(at).is_some()));
        self.follow(document, link).map(|lead| lead.target).or_else(absolute)
    }

    /// Whether `link` is written as a place on one machine, and does not also work from the root.
    pub fn is_absolute_link(&self, document: &Document, link: &FileReference) -> bool {
        (link.looks_absolute() || self.below_root(&link.path).is_some()) && self.follow(document, link).is_none()
    }

    /// The workspace's path for an absolute one that lies inside it.
    pub fn below_root(&self, absolute: &str) -> Option<String> {
        let root = self.probe.root().trim_end_matches('/');
        let (start, rest) = absolute.split_at_checked(root.len()).filter(|_| !root.is_empty())?;
        let is_root = start == root || (path::has_drive(root) && start.eq_ignore_ascii_case(root));
        Some(path::normalize(rest.strip_prefix('/')?)).filter(|rest| is_root && !path::leaves_root(rest))
    }

    /// Letter case counts, even where the disk ignores it: a rule has to work in every checkout.
    pub fn exists_as_spelled(&self, at: &str) -> bool {
        let differs_in_case =
            || Some(self.probe.real(at)).is_some_and(|real| real != at && real.eq_ignore_ascii_case(at));
        self.kind_of(at).is_some() && !(cfg!(any(windows, target_os = "macos")) && differs_in_case())
    }

    /// The other known modes that the fields of `mode`, or the rules and skills that not every mode gets, refer to. Sorted.
    pub fn hand_overs(&self, mode: &Mode) -> Vec<String> {
        let in_fields = mode.site.iter().filter_map(|site| {
            let file = self.modes().file(&site.path)?;
            Some((References::in_modes(file), file.text(), site.node.span))
        });
        let rules = self.rules().by_mode.get(&*mode.slug).into_iter().flat_map(|set| &set.files);
        let skills = self.skills().offer(&mode.slug).skills.iter().filter(|skill| !skill.modes.is_empty());
        let files =
            rules.map(|file| &file.content).chain(skills.filter_map(|skill| self.snapshot.content(&skill.path)));
        let in_files = files.map(|file| (References::in_markdown(file), &*file.text, Span::new(0, file.text.len())));
        let mut slugs = BTreeSet::new();
        for (found, text, within) in in_fields.chain(in_files) {
            let from_there = &found.modes[found.modes.partition_point(|at| at.span.start < within.start)..];
            slugs.extend(from_there.iter().take_while(|at| within.covers(at.span)).map(|at| at.span.text(text)));
        }
        let is_known =
            |slug: &str| self.modes().get(slug).is_some() || self.settings().known_modes.iter().any(|at| at == slug);
        slugs.into_iter().filter(|slug| *slug != &*mode.slug && is_known(slug)).map(str::to_owned).collect()
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn hand_overs_come_from_a_modes_own_text() {
        let fixture = "
@@ .roomodes
customModes:
  - {slug: lead-dev, name: L, roleDefinition: You are `lead-dev`. Use the `debug` mode., groups: []}
  - {slug: qa-bot, name: Q, roleDefinition: Use the `ask` mode., groups: []}
@@ .roo/rules-lead-dev/a.md
Then `qa-bot`, never `no-such` or `code`.
@@ .roo/skills-lead-dev/b/SKILL.md
---
name: b
description: B.
---
<mode>orchestrator</mode>
@@ .roo/rules/a.md
<mode>architect</mode>
";
        let workspace = crate::testing::Fixture::new(fixture).workspace();
        assert_eq!(
            workspace.hand_overs(workspace.modes().get("lead-dev").unwrap()),
            ["debug", "orchestrator", "qa-bot"]
        );
    }
}
