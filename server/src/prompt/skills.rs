//! Which skills Roo finds, and which of them each mode is offered.

use std::collections::hash_map::Entry;
use std::hash::Hash;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use super::{Options, Reason, Skipped};
use crate::model::modes::Modes;
use crate::model::skill::{self, SkillFile};
use crate::snapshot::{Snapshot, layout};
use crate::text::{markup, path};
use crate::tokens;

#[derive(Debug)]
pub struct Skill {
    pub name: String,
    pub description: String,
    /// Where Roo comes upon its file.
    pub path: String,
    /// Where Roo says that the file is: in the real skills folder.
    pub location: String,
    /// The modes that it is for. Empty for all.
    pub modes: Arc<[String]>,
    is_global: bool,
    tokens: OnceLock<usize>,
}

impl Skill {
    /// Its entry in the prompt's list.
    pub fn entry(&self, location: &str) -> String {
        let [name, description, location] = [&self.name, &self.description, location].map(markup::xml);
        format!(
            "  <skill>\n    <name>{name}</name>\n    <description>{description}</description>\n    \
             <location>{location}</location>\n  </skill>\n"
        )
    }

    /// The tokens of its entry, less the way to the workspace, which differs from one machine to the next.
    pub fn tokens(&self) -> usize {
        *self.tokens.get_or_init(|| tokens::count(&self.entry(self.location.trim_start_matches("../"))))
    }

    fn beats(&self, holder: &Self) -> bool {
        if self.is_global == holder.is_global {
            !self.modes.is_empty() && holder.modes.is_empty()
        } else {
            holder.is_global
        }
    }
}

/// The skills of one mode.
#[derive(Debug, Default)]
pub struct Offer {
    /// In the order of the prompt.
    pub skills: Vec<Arc<Skill>>,
    /// Those for this mode that lose to another of their name.
    overridden: Vec<Skipped>,
    /// The length of the entries in bytes.
    pub size: usize,
    /// The tokens of the entries, and the index of the largest.
    weight: OnceLock<(usize, usize)>,
}

impl Offer {
    fn of<'a>(candidates: impl Iterator<Item = &'a Arc<Skill>>) -> Self {
        let mut overridden = Vec::new();
        let skills = keyed(candidates.cloned(), |skill| skill.name.clone(), Skill::beats, &mut overridden);
        let size = skills.iter().map(|skill| skill.entry(&skill.location).len()).sum();
        Self { skills, overridden, size, weight: OnceLock::new() }
    }

    pub fn tokens(&self) -> usize {
        self.weight().0
    }

    pub fn largest(&self) -> Option<&Skill> {
        self.skills.get(self.weight().1).map(|skill| &**skill)
    }

    fn weight(&self) -> (usize, usize) {
        let each = self.skills.iter().map(|skill| skill.tokens());
        *self.weight.get_or_init(|| (each.clone().sum(), each.zip(0..).max().map_or(0, |(_, index)| index)))
    }
}

#[derive(Debug)]
pub struct Skills {
    /// Those that some mode may be offered.
    pub all: Vec<Arc<Skill>>,
    /// Those that no mode is offered.
    pub skipped: Vec<Skipped>,
    /// For a mode that no skill names.
    general: Offer,
    by_mode: FxHashMap<String, OnceLock<Offer>>,
}

impl Skills {
    pub fn discover(snapshot: &Snapshot, modes: &Modes, options: &Options) -> Self {
        let (mut found, mut skipped) = (Vec::new(), Vec::new());
        let home = snapshot.places.home.as_deref().filter(|home| options.home && !home.is_empty());
        for stem in layout::SKILL_FOLDERS {
            for (base, is_global) in home.map(|home| (home, true)).into_iter().chain([("", false)]) {
                let mut folders: Vec<_> = skill::folders(snapshot, base, stem).collect();
                folders.sort_by_key(|(_, mode)| mode.map(|slug| modes.position(slug)));
                Skipped::list(snapshot, &path::join(base, path::parent(stem)), &mut skipped);
                for (folder, mode) in folders {
                    match mode.filter(|slug| modes.get(slug).is_none()) {
                        Some(slug) => skipped.push(Skipped::new(folder, Reason::NoSuchMode(slug.to_owned()))),
                        None => found.extend(read_folder(snapshot, folder, mode, is_global, &mut skipped)),
                    }
                }
            }
        }
        let key = |skill: &Skill| (skill.is_global, skill.modes.first().cloned(), skill.name.clone());
        let all = keyed(found.into_iter(), key, |_, _| true, &mut skipped);
        let by_mode = all.iter().flat_map(|skill| &*skill.modes).map(|slug| (slug.clone(), OnceLock::new())).collect();
        Self { general: Offer::of(all.iter().filter(|skill| skill.modes.is_empty())), by_mode, all, skipped }
    }

    pub fn offer(&self, slug: &str) -> &Offer {
        let of_mode = || Offer::of(self.all.iter().filter(|skill| is_for(skill, slug)));
        self.by_mode.get(slug).map_or(&self.general, |offer| offer.get_or_init(of_mode))
    }

    /// The modes that are offered the skill at `path`.
    pub fn takers<'a>(&self, path: &str, modes: &'a Modes) -> Vec<&'a str> {
        modes.slugs().filter(|slug| self.offer(slug).skills.iter().any(|skill| skill.path == path)).collect()
    }

    /// The skills that load, and that this mode is not offered.
    pub fn withheld(&self, slug: &str) -> impl Iterator<Item = Skipped> {
        let others = self.all.iter().filter(move |skill| !is_for(skill, slug));
        let others = others.map(|skill| Skipped::new(&skill.path, Reason::OtherModes(skill.modes.clone())));
        self.offer(slug).overridden.iter().cloned().chain(others)
    }
}

fn is_for(skill: &Skill, slug: &str) -> bool {
    skill.modes.is_empty() || skill.modes.iter().any(|mode| mode == slug)
}

fn read_folder(
    snapshot: &Snapshot,
    folder: &str,
    mode: Option<&str>,
    is_global: bool,
    skipped: &mut Vec<Skipped>,
) -> Vec<Arc<Skill>> {
    let stray = |at| Skipped::new(at, Reason::Other(skill::stray_reason(path::name(folder))));
    skipped.extend(skill::strays(snapshot, folder).map(stray));
    let candidates = Skipped::list(snapshot, folder, skipped).into_iter().filter(|at| !snapshot.is_file(at));
    let read = |at: &str| {
        let file = Skipped::list(snapshot, at, skipped).into_iter().find(|at| path::name(at) == layout::SKILL_FILE)?;
        let read = SkillFile::read(file, &Skipped::read(snapshot, file, skipped)?.text);
        if let Some(fault) = read.faults.first() {
            skipped.push(Skipped::new(file, Reason::Other(fault.to_string())));
            return None;
        }
        let of_folder = mode.filter(|_| !read.chooses_modes).map(str::to_owned);
        Some(Arc::new(Skill {
            name: path::name(at).to_owned(),
            description: read.description,
            path: file.to_owned(),
            location: format!("{}{}", snapshot.real_path(folder), &file[folder.len()..]),
            modes: read.modes.into_iter().map(|mode| mode.slug).chain(of_folder).collect(),
            is_global,
            tokens: OnceLock::new(),
        }))
    };
    candidates.filter_map(read).collect()
}

/// Fills a JavaScript `Map`: a skill that `beats` the holder of its key takes that one's place in the order.
fn keyed<K: Hash + Eq>(
    skills: impl Iterator<Item = Arc<Skill>>,
    key: impl Fn(&Skill) -> K,
    beats: impl Fn(&Skill, &Skill) -> bool,
    skipped: &mut Vec<Skipped>,
) -> Vec<Arc<Skill>> {
    let (mut kept, mut places) = (Vec::<Arc<Skill>>::new(), FxHashMap::default());
    for mut skill in skills {
        match places.entry(key(&skill)) {
            Entry::Vacant(place) => {
                place.insert(kept.len());
                kept.push(skill);
            }
            Entry::Occupied(place) => {
                let holder = &mut kept[*place.get()];
                if beats(&skill, holder) {
                    std::mem::swap(holder, &mut skill);
                }
                // Two names for one file, as when `.roo/skills` is a link to `.agents/skills`, hide nothing.
                let reason = Reason::Shadowed { by: holder.path.clone(), folder: None };
                skipped.extend((holder.location != skill.location).then(|| Skipped::new(&skill.path, reason)));
            }
        }
    }
    kept
}

#[cfg(test)]
mod tests {
    use crate::testing::Fixture;

    fn offered(files: &[(&str, &str)], slug: &str) -> Vec<String> {
        let fixture = Fixture::default();
        for (folder, more) in files {
            let name = crate::text::path::name(folder);
            fixture.write(&format!("{folder}/SKILL.md"), format!("---\nname: {name}\ndescription: D.\n{more}\n---\n"));
        }
        let workspace = fixture.workspace();
        workspace.skills().offer(slug).skills.iter().map(|skill| skill.path.replace("/SKILL.md", "")).collect()
    }

    #[test]
    fn an_override_keeps_the_place_of_the_first() {
        let files =
            [(".agents/skills/z", ""), (".roo/skills/a", ""), (".roo/skills-code/z", ""), (".roo/skills-x/b", "")];
        assert_eq!(offered(&files, "code"), [".roo/skills-code/z", ".roo/skills/a"]);
        assert_eq!(offered(&files, "ask"), [".agents/skills/z", ".roo/skills/a"]);
    }

    #[test]
    fn a_skill_with_the_same_first_mode_erases_the_other_for_all_its_modes() {
        let files = [(".agents/skills/a", "modeSlugs: [code, ask]"), (".roo/skills/a", "mode: code")];
        assert_eq!((offered(&files, "code"), offered(&files, "ask")), (vec![".roo/skills/a".to_owned()], vec![]));
    }

    #[test]
    fn an_empty_list_of_modes_means_all_whatever_the_folder() {
        assert_eq!(offered(&[(".roo/skills-code/a", "modeSlugs: []\nmode: code")], "ask"), [".roo/skills-code/a"]);
    }
}
