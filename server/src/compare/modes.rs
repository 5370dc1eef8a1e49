//! Pairs the modes of two states, also across a rename.

use rustc_hash::FxHashMap;

use crate::model::modes::Mode;
use crate::workspace::Workspace;

/// One mode before and after. It is there on at least one side.
#[derive(Clone, Copy)]
pub struct Pair<'a> {
    pub old: Option<&'a Mode>,
    pub new: Option<&'a Mode>,
}

impl<'a> Pair<'a> {
    pub fn slug(self) -> &'a str {
        self.new.or(self.old).map_or("", |mode| &mode.slug)
    }

    /// The old slug and the new.
    pub fn rename(self) -> Option<(&'a str, &'a str)> {
        Some((&*self.old?.slug, &*self.new?.slug)).filter(|(old, new)| old != new)
    }

    pub fn is_called(self, slug: &str) -> bool {
        [self.old, self.new].into_iter().flatten().any(|mode| &*mode.slug == slug)
    }
}

/// What shows a new mode to be one that is gone, the strongest first.
const MARKS: [for<'a> fn(&'a Workspace, &'a Mode) -> Vec<&'a str>; 3] = [
    |_, mode| [&*mode.name].into_iter().chain(mode.role_definition.as_deref()).collect(),
    |_, mode| Vec::from_iter(mode.role_definition.as_deref()),
    |workspace, mode| {
        let files = workspace.rules().by_mode.get(&*mode.slug).into_iter().flat_map(|set| &set.files);
        files.map(|file| file.content.text.trim()).filter(|text| !text.is_empty()).collect()
    },
];

/// In the order of the new state, and then those that are gone.
pub fn pairs<'a>(before: &'a Workspace, after: &'a Workspace) -> Vec<Pair<'a>> {
    let (old, new) = (before.modes(), after.modes());
    let mut pairs: Vec<_> = new.all.iter().map(|mode| Pair { old: old.get(&mode.slug), new: Some(mode) }).collect();
    let mut gone: Vec<_> =
        old.all.iter().filter(|mode| new.get(&mode.slug).is_none()).map(|mode| Some(&**mode)).collect();
    for mark in MARKS {
        let mut waiting = FxHashMap::<_, Vec<_>>::default();
        for (index, mode) in gone.iter().enumerate().rev().filter_map(|(index, mode)| Some((index, (*mode)?))) {
            waiting.entry(mark(before, mode)).or_default().push(index);
        }
        waiting.remove(&Vec::new());
        for pair in pairs.iter_mut().filter(|pair| pair.old.is_none()) {
            pair.old = pair.new.and_then(|mode| gone[waiting.get_mut(&mark(after, mode))?.pop()?].take());
        }
    }
    pairs.extend(gone.into_iter().flatten().map(|mode| Pair { old: Some(mode), new: None }));
    pairs
}
