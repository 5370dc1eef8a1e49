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
    /// The path at which Roo finds its `SKILL.md`.
    pub path: String,
    /// The path that Roo puts in the prompt, in which links to the skills folder or the collection are resolved.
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

    /// The tokens of its entry, not counting the workspace's absolute path, which differs between machines.
    pub fn tokens(&self) -> usize {
        *self.tokens.get_or_init(|| tokens::count(&self.entry(self.location.trim_start_matches("../"))))
    }

    fn overrides(&self, earlier: &Self) -> bool {
        if self.is_global == earlier.is_global {
            !self.modes.is_empty() && earlier.modes.is_empty()
        } else {
            earlier.is_global
        }
    }
}

/// The skills of one mode.
#[derive(Debug, Default)]
pub struct Offer {
    /// In the order of the prompt.
    pub skills: Vec<Arc<Skill>>,
    /// The skills for this mode that another skill with the same name overrides.
    overridden: Vec<Skipped>,
    /// The length of the entries in bytes.
    pub size: usize,
    /// The tokens of the entries, and the index of the largest.
    token_counts: OnceLock<(usize, usize)>,
}

impl Offer {
    fn of<'a>(candidates: impl Iterator<Item = &'a Arc<Skill>>) -> Self {
        let mut overridden = Vec::new();
        let skills = deduplicate(candidates.cloned(), |skill| skill.name.clone(), Skill::overrides, &mut overridden);
        let size = skills.iter().map(|skill| skill.entry(&skill.location).len()).sum();
        Self { skills, overridden, size, token_counts: OnceLock::new() }
    }

    pub fn tokens(&self) -> usize {
        self.token_counts().0
    }

    pub fn largest(&self) -> Option<&Skill> {
        self.skills.get(self.token_counts().1).map(|skill| &**skill)
    }

    fn token_counts(&self) -> (usize, usize) {
        let each = self.skills.iter().map(|skill| skill.tokens());
        *self.token_counts.get_or_init(|| (each.clone().sum(), each.zip(0..).max().map_or(0, |(_, index)| index)))
    }
}

#[derive(Debug)]
pub struct Skills {
    /// Those that some mode may be offered.
    pub all: Vec<Arc<Skill>>,
    /// The skills that no mode is offered, with the reasons.
    pub skipped: Vec<Skipped>,
    /// The offer for any mode that no skill names.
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
        let all = deduplicate(found.into_iter(), key, |_, _| true, &mut skipped);
        let by_mode = all.iter().flat_map(|skill| &*skill.modes).map(|slug| (slug.clone(), OnceLock::new())).collect();
        Self { general: Offer::of(all.iter().filter(|skill| skill.modes.is_empty())), by_mode, all, skipped }
    }

    pub fn offer(&self, slug: &str) -> &Offer {
        let of_mode = || Offer::of(self.all.iter().filter(|skill| is_for(skill, slug)));
        self.by_mode.get(slug).map_or(&self.general, |offer| offer.get_or_init(of_mode))
    }

    /// The modes that are offered the skill at `path`.
    pub fn modes_offered<'a>(&self, path: &str, modes: &'a Modes) -> Vec<&'a str> {
        modes.slugs().filter(|slug| self.offer(slug).skills.iter().any(|skill| skill.path == path)).collect()
    }

    /// The skills that load but are not offered to this mode, with the reasons.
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
    let misplaced = |entry| Skipped::new(entry, Reason::Other(skill::misplaced_reason(path::name(folder))));
    skipped.extend(skill::misplaced_files(snapshot, folder).map(misplaced));
    let is_collection = |entry: &&str| snapshot.places.skill_collections.contains(*entry);
    let (collections, direct): (Vec<_>, Vec<_>) =
        Skipped::list(snapshot, folder, skipped).into_iter().partition(is_collection);
    // The last skill of a name wins, so a direct one beats those in collections, and the first collection the others.
    let collected = collections.into_iter().rev().flat_map(|collection| Skipped::list(snapshot, collection, skipped));
    let collected: Vec<_> = collected.filter(|entry| !path::name(entry).starts_with('.')).collect();
    let candidates = collected.into_iter().chain(direct).filter(|entry| !snapshot.is_file(entry));
    let read = |entry: &str| {
        let file = Skipped::list(snapshot, entry, skipped)
            .into_iter()
            .find(|entry| path::name(entry) == layout::SKILL_FILE)?;
        let read = SkillFile::read(file, &Skipped::read(snapshot, file, skipped)?.text);
        if let Some(fault) = read.faults.first() {
            skipped.push(Skipped::new(file, Reason::Other(fault.to_string())));
            return None;
        }
        let of_folder = mode.filter(|_| !read.lists_modes).map(str::to_owned);
        let parent = path::parent(entry);
        Some(Arc::new(Skill {
            name: path::name(entry).to_owned(),
            description: read.description,
            path: file.to_owned(),
            location: format!("{}{}", snapshot.real_path(parent), &file[parent.len()..]),
            modes: read.modes.into_iter().map(|mode| mode.slug).chain(of_folder).collect(),
            is_global,
            tokens: OnceLock::new(),
        }))
    };
    candidates.filter_map(read).collect()
}

/// Deduplicates `skills` as inserting into a JavaScript `Map` does: a skill that `overrides` an earlier one with the
/// same key takes its position.
fn deduplicate<K: Hash + Eq>(
    skills: impl Iterator<Item = Arc<Skill>>,
    key: impl Fn(&Skill) -> K,
    overrides: impl Fn(&Skill, &Skill) -> bool,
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
                let earlier = &mut kept[*place.get()];
                if overrides(&skill, earlier) {
                    std::mem::swap(earlier, &mut skill);
                }
                // Two paths to the same file, as when `.roo/skills` links to `.agents/skills`, are not a conflict.
                if earlier.location != skill.location {
                    skipped
                        .push(Skipped::new(&skill.path, Reason::Shadowed { by: earlier.path.clone(), folder: None }));
                }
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

    #[cfg(unix)]
    #[test]
    fn only_zoo_loads_the_skills_behind_a_link_to_a_collection() {
        let fixture = Fixture::new(
            "@@ .roo/skills/a-team -> ../../one\n@@ .roo/skills/b-team -> ../../two\n@@ one/README.md\n@@ one/w -> ../far/w",
        );
        for folder in [
            "one/x",
            "one/y",
            "two/x",
            "two/z",
            "two/.old",
            "two/deep/v",
            "far/w",
            ".roo/skills/y",
            ".roo/skills/real/u",
        ] {
            let name = crate::text::path::name(folder);
            fixture.write(&format!("{folder}/SKILL.md"), format!("---\nname: {name}\ndescription: D.\n---\n"));
        }
        let locations = || -> Vec<String> {
            fixture.workspace().skills().all.iter().map(|skill| skill.location.replace("/SKILL.md", "")).collect()
        };
        assert_eq!(locations(), [".roo/skills/y"]);
        fixture.write(".roo/roo-ls.yaml", "target: zoo");
        assert_eq!(locations(), ["one/x", "two/z", "one/w", ".roo/skills/y"]);
        fixture.write("two/z/SKILL.md", "---js\n{}\n---\n");
        let expected =
            [".roo/skills/b-team/z/SKILL.md:1 script-front-matter", ".roo/skills/real/u/SKILL.md:1 invalid-skill"];
        assert_eq!(fixture.findings(), expected);
    }
}
