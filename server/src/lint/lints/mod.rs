//! The registry of lints. Each lint is one file, and one line in the list in its folder's `mod.rs`.

mod briefings;
mod files;
pub(super) mod general;
pub mod modes;
pub(super) mod references;
pub mod rules;
mod tasks;

use super::Lint;

pub const CHAPTERS: [(&str, &[&Lint]); 7] = [
    ("Modes", modes::LINTS),
    ("Rules", rules::LINTS),
    ("References", references::LINTS),
    ("Other files", files::LINTS),
    ("Briefings", briefings::LINTS),
    ("Queue and log", tasks::LINTS),
    ("Any file", general::LINTS),
];

pub fn all() -> impl DoubleEndedIterator<Item = &'static Lint> {
    CHAPTERS.into_iter().flat_map(|(_, lints)| lints.iter().copied())
}
