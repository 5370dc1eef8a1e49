//! Resolves the references in a workspace's text.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::{Document, Workspace};
use crate::model::briefing;
use crate::model::front_matter::FrontMatter;
use crate::model::modes::Mode;
use crate::model::references::{self, FileForm, FileReference, References};
use crate::snapshot::Role;
use crate::snapshot::layout::Base;
use crate::syntax::markdown::{self, Markdown};
use crate::text::{Edit, Span, path};

/// One path that a file reference may mean.
#[derive(Clone, Debug)]
pub struct Candidate<'a> {
    /// The path as written, without any fragment.
    pub written: &'a str,
    /// The folder that `written` is taken to be relative to.
    pub base: &'a str,
    pub target: String,
}

impl Document {
    pub fn references(&self) -> Arc<References> {
        match self.role {
            Role::Modes => References::in_modes(&self.modes()),
            _ if self.is_markdown() => References::in_markdown(&self.content),
            _ => Arc::default(),
        }
    }

    /// Its links and code blocks. A file that is not read as Markdown has none.
    pub fn markdown(&self) -> Arc<Markdown> {
        if self.is_markdown() { self.content.memo(markdown::parse) } else { Arc::default() }
    }

    fn is_markdown(&self) -> bool {
        matches!(self.role, Role::Rule | Role::Skill | Role::SkillPage | Role::Command | Role::Briefing | Role::History)
    }

    /// Replaces `written` with the path `to`, in the same style. `None` if that could break the text around it.
    pub fn retarget(&self, reference: &FileReference, written: &str, to: &str) -> Option<Edit> {
        let (before, fragment) = reference.path.rsplit_once(written)?;
        let start = ["./", "/"].into_iter().find(|start| written.starts_with(start) && !to.starts_with("../"));
        let end = if written.ends_with('/') { "/" } else { "" };
        let path = format!("{before}{}{to}{end}{fragment}", start.unwrap_or_default());
        let path = match reference.form {
            FileForm::Mention => path.replace(' ', "\\ "),
            _ if reference.is_encoded => briefing::target(&path),
            _ => path,
        };
        (!to.is_empty() && self.can_hold(reference, &path)).then(|| Edit::replace(reference.path_span, path))
    }

    /// Whether `path` can replace that of `reference` without ending a YAML string, a code span or a link's text.
    fn can_hold(&self, reference: &FileReference, path: &str) -> bool {
        let old = reference.path_span.text(self.text());
        let added = || path.chars().filter(|c| !old.contains(*c));
        let fits_yaml = added().all(|c| c.is_alphanumeric() || " /._-+()=~%@&#".contains(c))
            && !path.starts_with(['%', '@', '&', '#', '-', '['])
            && !path.contains(" #");
        let breaks_markdown =
            |c: char| c.is_control() || c == '`' || (reference.form == FileForm::Label && "[]".contains(c));
        let is_in_front_matter = || FrontMatter::find(self.text()).is_some_and(|yaml| yaml.covers(reference.span));
        fits_yaml || (self.role != Role::Modes && !is_in_front_matter() && !added().any(breaks_markdown))
    }
}

impl Workspace {
    /// The documents that Roo loads as instructions, without the user's global ones, which belong to no one workspace.
    pub fn instructions(&self) -> impl Iterator<Item = &Document> {
        let is_ours = |file: &str| !path::leaves_root(file) && !self.snapshot.is_in_home(file);
        let is_export = |doc: &Document| doc.role == Role::Modes && self.snapshot.role(&doc.path).is_none();
        self.documents()
            .iter()
            .filter(move |doc| references::ROLES.contains(&doc.role) && is_ours(&doc.path) && !is_export(doc))
    }

    /// The paths inside the workspace that `reference` may mean, most likely first.
    pub fn candidates<'a>(&'a self, document: &'a Document, reference: &'a FileReference) -> Vec<Candidate<'a>> {
        let (link, from) = (reference, &document.path);
        let is_rooted = reference.form == FileForm::Mention || link.path.starts_with('/');
        let subfolders =
            self.snapshot.bases().filter(|(folder, base)| *base == Base::Subfolder && path::is_within(from, folder));
        let mut bases = vec!["", path::parent(from), path::parent(self.snapshot.real_path(from))];
        bases.extend(subfolders.map(|(folder, _)| folder));
        if document.role == Role::SkillPage && !link.path.starts_with("../") {
            bases.extend(self.snapshot.skill_folder(from));
        }
        bases.dedup();
        if is_rooted {
            bases.truncate(1);
        } else if matches!(document.role, Role::Skill | Role::SkillPage) {
            // Roo tells the model to read a skill's paths from its folder.
            bases.rotate_left(1);
        }
        let interpretations = link.interpretations().filter(|_| !link.is_file_url && !path::has_drive(&link.path));
        let candidate =
            |written, base| Candidate { written, base, target: path::normalize(&path::join(base, written)) };
        let candidates = interpretations.flat_map(|written| bases.iter().map(move |base| candidate(written, base)));
        candidates.filter(|candidate| !path::leaves_root(&candidate.target)).collect()
    }

    /// The first of [`Self::candidates`] that exists.
    pub fn follow<'a>(&'a self, document: &'a Document, reference: &'a FileReference) -> Option<Candidate<'a>> {
        self.candidates(document, reference).into_iter().find(|candidate| self.exists_as_spelled(&candidate.target))
    }

    /// The file or folder that `link` points to, even if it is written as an absolute path.
    pub fn resolve_link(&self, document: &Document, link: &FileReference) -> Option<String> {
        let absolute = || {
            link.interpretations().find_map(|file| self.below_root(file).filter(|file| self.kind_of(file).is_some()))
        };
        self.follow(document, link).map(|candidate| candidate.target).or_else(absolute)
    }

    /// Whether `link` is an absolute path that does not also work relative to the root.
    pub fn is_absolute_link(&self, document: &Document, link: &FileReference) -> bool {
        (link.looks_absolute() || self.below_root(&link.path).is_some()) && self.follow(document, link).is_none()
    }

    /// Converts an absolute path to a workspace path, if it is inside the workspace.
    pub fn below_root(&self, absolute: &str) -> Option<String> {
        let root = self.probe.root().trim_end_matches('/');
        let (start, rest) = absolute.split_at_checked(root.len()).filter(|_| !root.is_empty())?;
        let is_root = start == root || (path::has_drive(root) && start.eq_ignore_ascii_case(root));
        Some(path::normalize(rest.strip_prefix('/')?)).filter(|rest| is_root && !path::leaves_root(rest))
    }

    /// Whether `file` exists with exactly this letter case, even on a case-insensitive disk: a rule must work
    /// everywhere.
    pub fn exists_as_spelled(&self, file: &str) -> bool {
        let differs_in_case =
            || Some(self.probe.real(file)).is_some_and(|real| real != file && real.eq_ignore_ascii_case(file));
        self.kind_of(file).is_some() && !(cfg!(any(windows, target_os = "macos")) && differs_in_case())
    }

    /// The other known modes that `mode` refers to in its fields, or in its own rules and skills. Sorted.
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
            let from_there =
                &found.modes[found.modes.partition_point(|reference| reference.span.start < within.start)..];
            slugs.extend(
                from_there
                    .iter()
                    .take_while(|reference| within.covers(reference.span))
                    .map(|reference| reference.span.text(text)),
            );
        }
        let is_known = |slug: &str| {
            self.modes().get(slug).is_some() || self.settings().known_modes.iter().any(|known| known == slug)
        };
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
