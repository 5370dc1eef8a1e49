//! What a changed `fileRegex` lets through. Only one that provably lets nothing new through is called narrower.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;

use super::automata::explore;
use super::outcome::Permission;
use super::side::Side;
use crate::model::file_regex::to_rust_syntax;
use crate::text::markup::code;
use crate::text::words::count;

/// Patterns times files. Past this a sample of the files is tried, so that the time grows in step with the workspace.
const MAX_TRIES: usize = 400_000;
const MIN_FILES: usize = 50;
/// A path of this form makes a better example than the shortest one.
const ORDINARY_PATH: &str = r"(?-u)(\.?[\w-]+/)*[\w-]+(\.[a-z]+)+";

/// The verdict on each change, from the old pattern to the new.
pub type Verdicts<'a> = BTreeMap<(&'a str, &'a str), Permission>;

/// The files of `side` serve as examples.
pub fn judge<'a>(changes: BTreeSet<(&'a str, &'a str)>, side: &Side) -> Verdicts<'a> {
    let patterns = Vec::from_iter(changes.iter().flat_map(|&(old, new)| [old, new]).collect::<BTreeSet<_>>());
    let step = side.paths.len().div_ceil((MAX_TRIES / patterns.len().max(1)).max(MIN_FILES)).max(1);
    let paths: Vec<&str> = side.paths.iter().step_by(step).map(String::as_str).collect();
    let matches: BTreeMap<_, _> =
        patterns.iter().copied().zip(side.workspace().probe.matches(&patterns, &paths)).collect();
    let verdict = |(old, new): (&'a str, &'a str)| {
        let only_in = |own: &str, other: &str| {
            let both = matches[own].iter().zip(&matches[other]).zip(&paths);
            let mut found = both.filter(|(both, _)| *both == (&Some(true), &Some(false))).map(|(_, path)| path);
            let (first, least) = (found.next()?, if step > 1 { "at least " } else { "" });
            Some(format!("{least}{}, such as {}", count(found.count() + 1, "file"), code(first)))
        };
        let (widens, effect) = match only_in(new, old) {
            Some(gained) => (true, format!("widened to {gained}")),
            None => match (newly_allowed(old, new), only_in(old, new)) {
                (Some(Some(path)), _) => (true, format!("widened to paths such as {}", code(&path))),
                (Some(None), Some(lost)) => (false, format!("narrowed by {lost}")),
                (Some(None), None) => (false, "it allows nothing new".into()),
                (None, _) => (true, "roo-ls cannot tell whether it allows more".into()),
            },
        };
        ((old, new), Permission { widens, message: format!("`fileRegex` {} → {}: {effect}", code(old), code(new)) })
    };
    changes.into_par_iter().map(verdict).collect()
}

/// A path that `new` matches and `old` does not, if there is one. The outer `None` means that this cannot be decided.
pub fn newly_allowed(old: &str, new: &str) -> Option<Option<String>> {
    let (old, new) = (to_rust_syntax(old)?, to_rust_syntax(new)?);
    let (mut patterns, must_match): (Vec<String>, Vec<bool>) = old.iter().chain(&new).cloned().unzip();
    patterns.push(ORDINARY_PATH.into());
    let (mut shortest, mut ordinary) = (None, None);
    let outcome = explore(&patterns, |path, matched, ()| {
        let holds = |index: usize| matched.contains(&index) == must_match[index];
        if (old.len()..must_match.len()).all(holds) && !(0..old.len()).all(holds) {
            let example = if matched.contains(&must_match.len()) { &mut ordinary } else { &mut shortest };
            example.get_or_insert_with(|| path.to_owned());
        }
        ordinary.is_none().then_some(())
    });
    let example = ordinary.or(shortest);
    (example.is_some() || outcome.is_some()).then_some(example)
}
