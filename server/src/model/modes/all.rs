//! The modes that result from all modes files.

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::misplaced::is_misplaced;
use super::{Mode, ModesFile, Source};
use crate::snapshot::{Role, Snapshot, layout};
use crate::target::fields::is_valid_slug;
use crate::target::{Target, built_in};
use crate::text::words;

/// Every mode of a workspace.
#[derive(Debug)]
pub struct Modes {
    /// `.roomodes`, the files of `.roo/modes`, then the global file.
    pub files: Vec<ModesFile>,
    /// The modes that load, in the order in which Roo lists them.
    pub all: Vec<Arc<Mode>>,
    /// Modes files that exist but were not read.
    pub unread: Vec<String>,
    by_slug: FxHashMap<Arc<str>, usize>,
    declared: BTreeSet<Arc<str>>,
}

impl Modes {
    pub fn load(snapshot: &Snapshot, with_home: bool, target: Target) -> Self {
        let in_folder = snapshot.children(layout::MODES).map(|(path, _)| path);
        let global = snapshot.places.global_modes.as_deref().filter(|_| with_home);
        let paths = [layout::ROOMODES, layout::MODES].into_iter().chain(in_folder).chain(global);
        let paths: Vec<&str> = paths.filter(|path| snapshot.role(path) == Some(Role::Modes)).collect();
        let read = |path: &&str| Some(ModesFile::read(path, snapshot.content(path)?).for_target(target));
        let files = paths.iter().filter_map(read).collect();
        let unread = paths.iter().filter(|path| snapshot.is_unavailable(path)).map(|&path| path.into()).collect();

        let mut modes =
            Self { files, unread, all: Vec::new(), by_slug: FxHashMap::default(), declared: BTreeSet::new() };
        let loaded = modes.files.iter().flat_map(|file| file.modes.iter().cloned());
        for mode in built_in::MODES.iter().map(|mode| Arc::new(mode.into())).chain(loaded) {
            let index = *modes.by_slug.entry(mode.slug.clone()).or_insert(modes.all.len());
            match modes.all.get_mut(index) {
                None => modes.all.push(mode),
                Some(earlier) if earlier.source == Source::Project && mode.source == Source::Global => {}
                Some(earlier) => *earlier = mode,
            }
        }
        let misplaced = snapshot.children("").chain(snapshot.children(layout::ROO));
        let misplaced = misplaced.filter(|(path, _)| is_misplaced(snapshot, path));
        let misplaced: Vec<_> =
            misplaced.filter_map(|(path, _)| Some(ModesFile::read(path, snapshot.content(path)?))).collect();
        let unused = modes.files.iter().filter(|file| !file.loads()).chain(&misplaced);
        modes.declared = unused.flat_map(|file| file.mentioned_slugs()).map(Arc::from).collect();
        modes
    }

    pub fn get(&self, slug: &str) -> Option<&Mode> {
        self.by_slug.get(slug).map(|&index| &*self.all[index])
    }

    /// The index of a mode in Roo's list.
    pub fn position(&self, slug: &str) -> Option<usize> {
        self.by_slug.get(slug).copied()
    }

    pub fn slugs(&self) -> impl Iterator<Item = &str> {
        self.all.iter().map(|mode| &*mode.slug)
    }

    /// [`Self::slugs`], followed by the slugs declared in rejected or misplaced files.
    pub fn intended_slugs(&self) -> impl Iterator<Item = &str> {
        self.slugs().chain(self.declared.iter().map(|slug| &**slug).filter(|slug| is_valid_slug(slug)))
    }

    pub fn file(&self, path: &str) -> Option<&ModesFile> {
        self.files.iter().find(|file| file.path == path)
    }

    /// Whether `slug` loads, or might load once the modes files are fixed.
    pub fn is_declared(&self, slug: &str) -> bool {
        let may_be_anything = || !self.unread.is_empty() || self.files.iter().any(|file| file.is_garbled);
        self.by_slug.contains_key(slug) || self.declared.contains(slug) || may_be_anything()
    }

    /// The global modes that do not load because the project has a different mode with their slug.
    pub fn hidden_global_modes(&self) -> impl Iterator<Item = &Mode> {
        let global = self.files.iter().flat_map(|file| &file.modes).filter(|mode| mode.source == Source::Global);
        let fields = |mode: &Mode| Mode { source: Source::Project, ..mode.clone() }.to_json();
        let is_hidden = move |mode: &&Mode| self.get(&mode.slug).is_some_and(|it| fields(it) != fields(mode));
        global.map(|mode| &**mode).filter(is_hidden)
    }

    /// The mode as a released Roo sees it, which means ignoring `.roo/modes`. `None` for a built-in or unknown mode.
    pub fn released(&self, slug: &str) -> Option<&Mode> {
        self.files.iter().filter(|file| !file.is_unreleased()).find_map(|file| file.mode(slug))
    }

    /// Whether a released Roo lacks `mode`, or has a different definition of it.
    pub fn is_out_of_sync(&self, mode: &Mode) -> bool {
        let is_unreleased =
            mode.site.as_ref().and_then(|site| self.file(&site.path)).is_some_and(|f| f.is_unreleased());
        is_unreleased && self.released(&mode.slug).is_none_or(|seen| seen.to_json() != mode.to_json())
    }

    /// The error message for a request for a mode that does not load.
    pub fn explain_unknown(&self, slug: &str) -> String {
        let name = words::excerpt(slug, 80);
        if let Some(file) = self.files.iter().find(|f| !f.loads() && f.mentioned_slugs().any(|known| known == slug)) {
            let known = words::list(self.slugs().take(200), "and");
            return format!("mode `{name}` does not load, because Roo refuses {}; the modes are {known}", file.path);
        }
        let hint = words::did_you_mean(words::nearest(slug, self.slugs()));
        format!("there is no mode `{name}`; the modes are {}{hint}", words::list(self.slugs().take(200), "and"))
    }
}
