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
    /// `AGENTS.md` and its kin.
    pub agents: RuleSet,
    /// By the slug in a folder's or file's name, whether or not there is such a mode.
    pub by_mode: BTreeMap<String, RuleSet>,
}

impl Rules {
    pub fn resolve(snapshot: &Snapshot, options: &Options) -> Self {
        let is_own = |at: &str| options.home || !snapshot.is_in_home(at);
        let bases = snapshot.bases().filter(|(_, base)| options.home || *base != Base::Home);
        let roos: Vec<_> = bases.map(|(at, base)| (at, options.subfolder_rules || base != Base::Subfolder)).collect();
        let named = snapshot.named_for_modes().filter(|(at, _, place)| place.role == Role::Rule && is_own(at));
        let slugs: BTreeSet<&str> = named.map(|(_, slug, _)| slug).collect();
        Self {
            general: rule_set(snapshot, &roos, None),
            agents: agent_files(snapshot, options),
            by_mode: slugs.into_iter().map(|slug| (slug.to_owned(), rule_set(snapshot, &roos, Some(slug)))).collect(),
        }
    }

    /// What only `mode` gets, or without one what every mode gets from rules folders or a single file.
    pub fn of(&self, mode: Option<&str>) -> Option<&RuleSet> {
        mode.map_or(Some(&self.general), |slug| self.by_mode.get(slug))
    }

    /// The single file that is in use for `mode`. Any file in that mode's rules folder would switch it off.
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

/// The folders of all levels add up. Only if none of them gives a file does Roo look for a single file.
fn rule_set(snapshot: &Snapshot, roos: &[(&str, bool)], mode: Option<&str>) -> RuleSet {
    let mut set = RuleSet::default();
    for (roo, is_on) in roos {
        let found = folder::read(snapshot, &path::join(roo, &layout::for_mode(layout::RULES, mode)));
        if *is_on {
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
