//! Brings `.roomodes`, which Roo reads, in line with `.roo/modes`, which it does not.

use rustc_hash::FxHashMap;

use super::change::Change;
use super::{Proposal, modes_text};
use crate::model::modes::{Mode, Modes, ModesFile};
use crate::snapshot::layout::{MODES, ROOMODES};
use crate::text::words;
use crate::workspace::Workspace;

/// Plans `roo-ls sync`. Fails rather than leave a mode out of sync.
pub fn sync(workspace: &Workspace) -> Result<Proposal, String> {
    let (modes, mut proposal) = (workspace.modes(), Proposal::new(workspace));
    if let Some(file) = modes.unread.first() {
        return Err(format!("{file} cannot be read, so nothing was changed; `roo-ls --check` says why"));
    }
    modes.files.iter().try_for_each(require_loads)?;
    if let Some(change) = Update::of(modes, |_| true).change()? {
        proposal.add(workspace, &change)?;
    }
    let synced = workspace.with_snapshot(proposal.plan.snapshot.clone());
    if let Some(mode) = synced.modes().all.iter().find(|mode| synced.modes().is_out_of_sync(mode)) {
        let cause = "as happens when modes share YAML anchors; edit it by hand";
        return Err(format!("mode `{}` cannot be updated in {ROOMODES}, {cause}", mode.slug));
    }
    let is_left = |mode: &&Mode| mode.site.as_ref().is_some_and(|site| site.path == ROOMODES);
    let left: Vec<&str> = synced.modes().all.iter().map(|mode| &**mode).filter(is_left).map(|it| &*it.slug).collect();
    if !modes.files.iter().any(|file| file.is_unreleased()) {
        proposal.remarks.push(format!("there is no {MODES}; `roo-ls migrate --modes` creates it"));
    } else if !left.is_empty() {
        proposal.remarks.push(format!("kept {}, which only {ROOMODES} has", words::list(left, "and")));
    }
    Ok(proposal)
}

pub(super) fn require_loads(file: &ModesFile) -> Result<(), String> {
    let advice = "so nothing was changed; fix it first (`roo-ls --check` says how)";
    if file.loads() { Ok(()) } else { Err(format!("Roo refuses {}, {advice}", file.path)) }
}

/// What `.roomodes` lacks.
pub struct Update<'a> {
    modes: &'a Modes,
    /// The modes of `.roo/modes` that are missing or different there.
    pub stale: Vec<&'a Mode>,
    /// See [`probable_renames`].
    pub former: FxHashMap<&'a str, &'a Mode>,
}

impl<'a> Update<'a> {
    /// Covers the modes of the files that `is_source` selects.
    pub fn of(modes: &'a Modes, is_source: impl Fn(&str) -> bool) -> Self {
        let is_covered = |mode: &&Mode| mode.site.as_ref().is_some_and(|site| is_source(&site.path));
        let covered = modes.all.iter().map(|mode| &**mode).filter(is_covered);
        let stale: Vec<&Mode> = covered.filter(|mode| modes.is_out_of_sync(mode)).collect();
        let released = modes.file(ROOMODES).filter(|_| !stale.is_empty());
        Self { modes, former: released.map(|file| probable_renames(modes, file, &stale)).unwrap_or_default(), stale }
    }

    /// The mode of `.roomodes` that has the slug of `mode`, or that differs from it in nothing but the slug.
    pub fn replaced_by(&self, mode: &Mode) -> Option<&'a Mode> {
        let is_renamed = |old: &&Mode| Mode { slug: mode.slug.clone(), ..(*old).clone() }.to_json() == mode.to_json();
        self.modes.file(ROOMODES)?.mode(&mode.slug).or(self.former.get(&*mode.slug).copied().filter(is_renamed))
    }

    /// `None` if nothing is stale.
    pub fn change(&self) -> Result<Option<Change>, String> {
        let (released, path) = (self.modes.file(ROOMODES), ROOMODES.to_owned());
        let (mut edits, mut missing, mut source) = (Vec::new(), Vec::new(), None);
        for (mode, site) in self.stale.iter().filter_map(|mode| Some((mode, mode.site.as_ref()?))) {
            source = self.modes.file(&site.path);
            if let Some(found) = source.and_then(|file| file.content.misencoding()) {
                return Err(format!("cannot copy {}: it {}; save it as UTF-8 first", site.path, found.describe()));
            }
            match released.and_then(|file| Some((file, file.index_of(&self.replaced_by(mode)?.slug)?))) {
                Some((file, index)) => edits.extend(modes_text::replace(file, index, &mode.to_json().into())),
                None => missing.push(site.node.to_json()),
            }
        }
        let is_all_of = |file: &ModesFile| file.items().iter().map(|item| item.to_json()).eq(missing.iter().cloned());
        Ok(source.map(|source| match released {
            None if is_all_of(source) => Change::Create { path, text: source.text().to_owned() },
            None => Change::Create { path, text: modes_text::file(&missing) },
            Some(_) if missing.is_empty() => Change::Edit { path, edits },
            Some(file) => Change::Edit { path, edits: [edits, modes_text::append(file, &missing)].concat() },
        }))
    }
}

/// Finds probable renames. Maps the slug of each mode that `released` lacks to a mode with the same name or role that
/// only `released` has.
fn probable_renames<'a>(modes: &Modes, released: &'a ModesFile, stale: &[&'a Mode]) -> FxHashMap<&'a str, &'a Mode> {
    let is_only_there = |mode: &&Mode| modes.get(&mode.slug).is_some_and(|winner| std::ptr::eq(winner, *mode));
    let identifiers = |mode: &'a Mode| [&*mode.name, mode.role_definition.as_deref().unwrap_or_default()];
    let left = released.modes.iter().map(|mode| &**mode).filter(is_only_there);
    let mut by_identifier: FxHashMap<&str, &Mode> =
        left.flat_map(|mode| identifiers(mode).map(|identifier| (identifier, mode))).collect();
    let pair = |mode: &&'a Mode| {
        let old = identifiers(mode).into_iter().find_map(|identifier| by_identifier.get(identifier).copied())?;
        for identifier in identifiers(old) {
            by_identifier.remove(identifier);
        }
        Some((&*mode.slug, old))
    };
    stale.iter().filter(|mode| released.mode(&mode.slug).is_none()).filter_map(pair).collect()
}

#[cfg(test)]
mod tests {
    use crate::testing::Fixture;

    fn file(path: &str, slugs: &[&str], groups: &str) -> String {
        let mode = |slug| {
            format!("- {{slug: {slug}, name: {slug}, roleDefinition: Be {slug}., groups: [{groups}]}} # {slug}\n")
        };
        format!("@@ {path}\ncustomModes:\n{}", slugs.iter().map(mode).collect::<String>())
    }

    #[test]
    fn updates_and_adds_from_every_file_and_keeps_the_rest() {
        let sources = file(".roo/modes/a.yaml", &["a"], "read") + &file(".roo/modes/b.yaml", &["b"], "read");
        let fixture = Fixture::new(&(sources + &file(".roomodes", &["c", "a"], "edit")));
        let proposal = super::sync(&fixture.workspace()).unwrap();
        assert_eq!(proposal.remarks, ["kept `c`, which only .roomodes has"]);
        fixture.root.apply(&proposal.plan).unwrap();
        let workspace = fixture.workspace();
        let modes =
            workspace.modes().files[0].modes.iter().map(|mode| format!("{} {}", mode.slug, mode.groups_summary()));
        assert_eq!(modes.collect::<Vec<_>>(), ["c edit", "a read", "b read"]);
        assert!(fixture.read(".roomodes").contains("# a") && super::sync(&workspace).unwrap().plan.is_empty());
    }

    #[test]
    fn a_source_with_an_error_stops_it() {
        let fixture =
            Fixture::new(&(file(".roo/modes/a.yaml", &["a"], "read") + &file(".roo/modes/b.yaml", &["b"], "x")));
        assert!(super::sync(&fixture.workspace()).is_err_and(|why| why.contains("refuses .roo/modes/b.yaml")));
    }
}
