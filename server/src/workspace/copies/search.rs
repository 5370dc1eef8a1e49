//! The one pass over the sources.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::lines::Lines;
use crate::model::briefing::Briefing;
use crate::snapshot::Role;
use crate::text::path;
use crate::workspace::{Document, Workspace};

/// A text that repeats itself is looked up from only this many of its places, which keeps the search linear.
const MOST_REPEATS: usize = 8;
/// Two places are enough to know that a copy has no single source.
const MOST_PLACES: usize = 2;
const PARALLEL_FROM: usize = 200;

/// Consecutive lines of a briefing that stand in a source too.
#[derive(Debug)]
pub struct Run {
    /// Indices into the briefing's [`Lines`].
    pub range: Range<usize>,
    pub source: String,
    /// The source's line number for each of them.
    pub numbers: Vec<usize>,
    /// 0 if the briefing links to the source or gives its path, 1 if it gives its name, else 2.
    pub rank: u8,
}

/// For each hash of a pair of lines, the briefings that have it and the index of its first line there.
type Needles = FxHashMap<u32, Vec<(usize, usize)>>;

/// The runs of each briefing.
pub fn runs(workspace: &Workspace, briefings: &[&Document]) -> Vec<Vec<Run>> {
    let lines: Vec<Arc<Lines>> = briefings.iter().map(|briefing| briefing.content.memo(Lines::of)).collect();
    let mut needles = Needles::default();
    for (briefing, lines) in lines.iter().enumerate() {
        for (at, hash) in lines.pairs() {
            let places = needles.entry(hash).or_default();
            if places.iter().rev().take_while(|(owner, _)| *owner == briefing).count() < MOST_REPEATS {
                places.push((briefing, at));
            }
        }
    }

    let mut found: Vec<BTreeMap<(usize, usize, u8), Vec<Run>>> = briefings.iter().map(|_| BTreeMap::new()).collect();
    let mut linked: Vec<Option<FxHashSet<String>>> = vec![None; briefings.len()];
    for source in candidates(workspace, &needles) {
        let unsaved = workspace.snapshot.content(&source).map(|content| content.text.clone());
        let Some(text) = unsaved.or_else(|| workspace.probe.source(&source)) else { continue };
        let theirs = Lines::of(&text);
        for (index, range, start) in compare(&theirs, &lines, &needles) {
            let linked = linked[index].get_or_insert_with(|| link_targets(workspace, briefings[index]));
            let names = |name: &str| briefings[index].text().contains(name);
            let rank =
                if linked.contains(&source) || names(&source) { 0 } else { 2 - u8::from(names(path::name(&source))) };
            let places = found[index].entry((range.start, range.end, rank)).or_default();
            if places.len() < MOST_PLACES {
                let numbers = theirs.0[start..start + range.len()].iter().map(|line| line.number).collect();
                places.push(Run { range, source: source.clone(), numbers, rank });
            }
        }
    }
    found.into_iter().map(|runs| runs.into_values().flatten().collect()).collect()
}

/// The files that share a pair of lines with some briefing, and may be linked to.
fn candidates(workspace: &Workspace, needles: &Needles) -> Vec<String> {
    if needles.is_empty() {
        return Vec::new();
    }
    let is_briefing = |role| matches!(role, Role::Briefing | Role::History);
    let documents = workspace.documents().iter().filter(|document| is_briefing(document.role));
    let briefings: FxHashSet<&str> = documents.map(|document| workspace.snapshot.real_path(&document.path)).collect();
    let (probe, rooignore) = (&workspace.probe, workspace.rooignore());
    let is_candidate = |file: &&String| {
        !briefings.contains(file.as_str())
            && probe.fingerprint(file).iter().any(|hash| needles.contains_key(hash))
            && rooignore.as_ref().is_none_or(|ignore| ignore.blocks(file, false).is_none())
    };
    let files = probe.files();
    if files.len() < PARALLEL_FROM {
        files.iter().filter(is_candidate).cloned().collect()
    } else {
        files.par_iter().filter(is_candidate).cloned().collect()
    }
}

/// Each longest stretch that a briefing shares with a source: the briefing, its lines, and the source's first line.
fn compare(source: &Lines, briefings: &[Arc<Lines>], needles: &Needles) -> Vec<(usize, Range<usize>, usize)> {
    let mut found = Vec::new();
    // For a briefing and a shift between the two texts, how far the source has been compared.
    let mut by_shift = FxHashMap::default();
    let mut by_needle = FxHashMap::default();
    for (there, hash) in source.pairs() {
        for &(briefing, here) in needles.get(&hash).into_iter().flatten() {
            let keys = [(briefing, there.wrapping_sub(here)), (briefing, here)];
            if [by_shift.get(&keys[0]), by_needle.get(&keys[1])].into_iter().flatten().any(|&done| there < done) {
                continue;
            }
            let (ours, theirs) = (briefings[briefing].0.split_at(here), source.0.split_at(there));
            let after = ours.1.iter().zip(theirs.1).take_while(|(a, b)| a.hash == b.hash).count();
            let before = ours.0.iter().rev().zip(theirs.0.iter().rev()).take_while(|(a, b)| a.hash == b.hash).count();
            by_shift.insert(keys[0], there + after);
            by_needle.insert(keys[1], there + after);
            if before + after >= 2 {
                found.push((briefing, here - before..here + after, there - before));
            }
        }
    }
    found
}

fn link_targets(workspace: &Workspace, briefing: &Document) -> FxHashSet<String> {
    Briefing::of(&briefing.content)
        .links
        .iter()
        .filter_map(|link| workspace.resolve_link(&briefing.path, link))
        .collect()
}
