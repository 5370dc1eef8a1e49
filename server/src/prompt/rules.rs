//! Rule resolution: which files reach a mode, in which order, and why each other file does not.

use super::{Options, Reason, RuleSet, folder};
use crate::snapshot::layout::{self, Base};
use crate::snapshot::{Role, Snapshot};
use crate::text::path;
use std::collections::{BTreeMap, BTreeSet};

/// All rule files of a workspace.
#[derive(Debug)]
pub struct Rules {
    /// What every mode gets from `rules/`, `.roorules` or `.clinerules`.
    pub general: RuleSet,
    /// The agent files: `AGENTS.md`, `AGENT.md` and `AGENTS.local.md`.
    pub agents: RuleSet,
    /// The rules of each mode, by the slug in the folder's or file's name, whether or not such a mode exists.
    pub by_mode: BTreeMap<String, RuleSet>,
}

impl Rules {
    pub fn resolve(snapshot: &Snapshot, options: &Options) -> Self {
        let is_own = |path: &str| options.home || !snapshot.is_in_home(path);
        let bases = snapshot.bases().filter(|(_, base)| options.home || *base != Base::Home);
        let enabled_bases: Vec<_> =
            bases.map(|(path, base)| (path, options.subfolder_rules || base != Base::Subfolder)).collect();
        let named = snapshot.named_for_modes().filter(|(path, _, place)| place.role == Role::Rule && is_own(path));
        let slugs: BTreeSet<&str> = named.map(|(_, slug, _)| slug).collect();
        Self {
            general: rule_set(snapshot, &enabled_bases, None),
            agents: agent_files(snapshot, options),
            by_mode: slugs
                .into_iter()
                .map(|slug| (slug.to_owned(), rule_set(snapshot, &enabled_bases, Some(slug))))
                .collect(),
        }
    }

    /// The rules that are specific to `mode`, or for `None`, the general rules that every mode gets.
    pub fn of(&self, mode: Option<&str>) -> Option<&RuleSet> {
        mode.map_or(Some(&self.general), |slug| self.by_mode.get(slug))
    }

    /// The single rule file that is in use for `mode`. Adding any file to that mode's rules folder would disable it.
    pub fn single_file(&self, mode: Option<&str>) -> Option<&str> {
        self.of(mode)?.files.first().filter(|file| file.folder.is_none()).map(|file| file.path.as_str())
    }

    /// Each single file that is in use, with the slug that it is for.
    pub fn single_files(&self) -> impl Iterator<Item = (&str, Option<&str>)> {
        let modes = [None].into_iter().chain(self.by_mode.keys().map(|slug| Some(slug.as_str())));
        modes.filter_map(|mode| Some((self.single_file(mode)?, mode)))
    }

    /// Every set, with the slug that it is for.
    pub fn sets(&self) -> impl Iterator<Item = (Option<&str>, &RuleSet)> {
        let own = self.by_mode.iter().map(|(slug, set)| (Some(slug.as_str()), set));
        [(None, &self.agents), (None, &self.general)].into_iter().chain(own)
    }
}

/// Combines the rules folders of all `bases`, each given with whether it is enabled. Roo falls back to a single rule
/// file only if none of them has a file.
fn rule_set(snapshot: &Snapshot, bases: &[(&str, bool)], mode: Option<&str>) -> RuleSet {
    let mut set = RuleSet::default();
    for (base, is_enabled) in bases {
        let found = folder::read(snapshot, &path::join(base, &layout::for_mode(layout::RULES, mode)));
        if *is_enabled {
            set.files.extend(found.files);
            set.skipped.extend(found.skipped);
        } else {
            set.skip_all(found, &Reason::SubfolderRulesOff);
        }
    }
    let first = set.files.first().map(|file| (&file.found_at, file.folder.clone()));
    let unseen = || set.skipped.iter().find(|skipped| skipped.reason == Reason::Outside).map(|link| (&link.path, None));
    let winner = first.or_else(unseen).map(|(by, folder)| Reason::Shadowed { by: by.clone(), folder });
    set.add_first(snapshot, &layout::SINGLE_FILES.map(|stem| layout::for_mode(stem, mode)), winner);
    set
}

fn agent_files(snapshot: &Snapshot, options: &Options) -> RuleSet {
    let mut set = RuleSet::default();
    for base in [""].into_iter().chain(snapshot.places.subfolders.iter().map(String::as_str)) {
        let mut found = RuleSet::default();
        found.add_first(snapshot, &layout::AGENT_FILES.map(|name| path::join(base, name)), None);
        found.add_first(snapshot, &[path::join(base, layout::LOCAL_AGENT_FILE)], None);
        if !options.agent_rules {
            set.skip_all(found, &Reason::AgentRulesOff);
        } else if !base.is_empty() && !options.subfolder_rules {
            set.skip_all(found, &Reason::SubfolderRulesOff);
        } else {
            set.files.extend(found.files);
            set.skipped.extend(found.skipped);
        }
    }
    set
}
