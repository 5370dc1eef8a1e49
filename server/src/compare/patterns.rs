//! What a changed `fileRegex` lets through.
//!
//! Whether one pattern allows more than another cannot be decided in general, so only one that provably lets nothing new
//! through is called narrower. Both are also tried on the workspace's files, to give examples.

use std::collections::{BTreeMap, BTreeSet};

use super::outcome::Permission;
use crate::text::markup::code;
use crate::text::words::count;
use crate::workspace::Workspace;

/// Patterns times files. Past this a sample of the files is tried, so that the time grows in step with the workspace.
const MOST_TRIES: usize = 400_000;
const LEAST_FILES: usize = 50;

/// The verdict on each change, from the old pattern to the new.
pub fn judge<'a>(
    changes: BTreeSet<(&'a str, &'a str)>,
    workspace: &Workspace,
) -> BTreeMap<(&'a str, &'a str), Permission> {
    if changes.is_empty() {
        return BTreeMap::new();
    }
    let patterns = Vec::from_iter(changes.iter().flat_map(|&(old, new)| [old, new]).collect::<BTreeSet<_>>());
    let files = workspace.probe.files();
    let step = files.len().div_ceil((MOST_TRIES / patterns.len()).max(LEAST_FILES)).max(1);
    let paths: Vec<&str> = files.iter().step_by(step).map(String::as_str).collect();
    let matches: BTreeMap<_, _> = patterns.iter().copied().zip(workspace.probe.matches(&patterns, &paths)).collect();
    let verdict = |(old, new): (&'a str, &'a str)| {
        let only_in = |own: &str, other: &str| {
            let both = matches[own].iter().zip(&matches[other]).zip(&paths);
            let mut found = both.filter(|(both, _)| *both == (&Some(true), &Some(false))).map(|(_, path)| path);
            let (first, least) = (found.next()?, if step > 1 { "at least " } else { "" });
            Some(format!("{least}{}, such as {}", count(found.count() + 1, "file"), code(first)))
        };
        let (widens, effect) = match (only_in(new, old), only_in(old, new), is_narrower(old, new)) {
            (Some(gained), ..) => (true, format!("widened to {gained}")),
            (_, Some(lost), true) => (false, format!("narrowed by {lost}")),
            (_, None, true) => (false, "narrowed".into()),
            (_, Some(lost), _) => (true, format!("changed; it no longer matches {lost}, and may match new ones")),
            _ => (true, "changed; no file was found on which the two differ, and it may match others later".into()),
        };
        ((old, new), Permission { widens, message: format!("`fileRegex` {} → {}: {effect}", code(old), code(new)) })
    };
    changes.into_iter().map(verdict).collect()
}

/// Whether `new` is `old` with something put in front of an unanchored start, or with fewer alternatives in one place.
fn is_narrower(old: &str, new: &str) -> bool {
    let is_prefixed = !old.starts_with('^')
        && !new.contains('|')
        && new.strip_suffix(old).is_some_and(|lead| !lead.ends_with('\\') && !lead.contains("(?"));
    let choices = |pattern: &str| {
        let (before, rest) = pattern.split_once('(').unwrap_or(("", pattern));
        let (inner, after) = rest.split_once(')').unwrap_or((rest, ""));
        let is_plain = !format!("{before}{inner}{after}").contains(['(', ')'])
            && !inner.starts_with('?')
            && after.chars().all(|c| c == '$');
        is_plain.then(|| inner.split('|').map(|choice| format!("{before}{choice}{after}")).collect::<BTreeSet<_>>())
    };
    is_prefixed || choices(new).zip(choices(old)).is_some_and(|(new, old)| new.is_subset(&old))
}
