//! Searches all source files for the lines of all briefings, in one pass.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::lines::Lines;
use crate::snapshot::Role;
use crate::text::path;
use crate::workspace::{Document, Workspace};

/// A pair of lines that recurs in a briefing is indexed at most this many times, which keeps the search linear.
const MAX_REPEATS: usize = 8;
/// Two places are enough to know that a copy has no single source.
const MAX_PLACES: usize = 2;
/// How much of a briefing is searched for the names of sources. Links are used wherever they are.
const NAME_SEARCH_BYTES: usize = 64 << 10;
const MIN_FILES_FOR_PARALLEL: usize = 200;

/// Consecutive lines of a briefing that also appear in a source.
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

/// What the search found for one briefing.
pub struct Found {
    pub runs: Vec<Run>,
    /// Whether the briefing was compared with every source.
    pub is_complete: bool,
}

/// Limits the number of line comparisons, which is quadratic for many similar texts. Once the common budget is used up,
/// each briefing still has its own, so one expensive briefing cannot stop the others from being searched.
struct WorkBudget {
    common: usize,
    own: Vec<usize>,
}

impl WorkBudget {
    /// The fixed cost of keeping a run, in addition to its lines.
    const RUN_COST: usize = 50;

    fn new(briefings: &[Arc<Lines>]) -> Self {
        Self {
            common: 20_000_000,
            own: briefings.iter().map(|lines| 10 * Self::RUN_COST + 4 * lines.0.len()).collect(),
        }
    }

    fn is_spent(&self, briefing: usize) -> bool {
        self.own[briefing] == 0
    }

    fn spend(&mut self, briefing: usize, work: usize) {
        let account = if self.common > 0 { &mut self.common } else { &mut self.own[briefing] };
        *account = account.saturating_sub(work);
    }
}

pub fn runs(workspace: &Workspace, briefings: &[&Document]) -> Vec<Found> {
    let lines: Vec<Arc<Lines>> = briefings.iter().map(|briefing| briefing.content.memo(Lines::of)).collect();
    let mut needles = Needles::default();
    for (briefing, lines) in lines.iter().enumerate() {
        for (at, hash) in lines.pairs() {
            let places = needles.entry(hash).or_default();
            if places.iter().rev().take_while(|(owner, _)| *owner == briefing).count() < MAX_REPEATS {
                places.push((briefing, at));
            }
        }
    }

    let mut found: Vec<BTreeMap<(usize, usize, u8), Vec<Run>>> = briefings.iter().map(|_| BTreeMap::new()).collect();
    let mut linked: Vec<Option<FxHashSet<String>>> = vec![None; briefings.len()];
    let mut budget = WorkBudget::new(&lines);
    for source in candidates(workspace, &needles) {
        let unsaved = workspace.snapshot.content(&source).map(|content| content.text.clone());
        let Some(text) = unsaved.or_else(|| workspace.probe.source(&source)) else { continue };
        let theirs = Lines::of(&text);
        let mut ranks = FxHashMap::default();
        for (index, range, start) in compare(&theirs, &lines, &mut needles, &mut budget) {
            let linked = linked[index].get_or_insert_with(|| link_targets(workspace, briefings[index]));
            let rank = *ranks.entry(index).or_insert_with(|| rank(&source, briefings[index].text(), linked));
            let places = found[index].entry((range.start, range.end, rank)).or_default();
            if places.len() < MAX_PLACES {
                let numbers = theirs.0[start..start + range.len()].iter().map(|line| line.number).collect();
                places.push(Run { range, source: source.clone(), numbers, rank });
            }
        }
    }
    let finish = |(index, runs): (usize, BTreeMap<_, Vec<Run>>)| Found {
        runs: runs.into_values().flatten().collect(),
        is_complete: !budget.is_spent(index),
    };
    found.into_iter().enumerate().map(finish).collect()
}

/// See [`Run::rank`].
fn rank(source: &str, briefing: &str, linked: &FxHashSet<String>) -> u8 {
    let names = |name: &str| briefing[..briefing.floor_char_boundary(NAME_SEARCH_BYTES)].contains(name);
    if linked.contains(source) || names(source) {
        0
    } else if names(path::name(source)) {
        1
    } else {
        2
    }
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
    if files.len() < MIN_FILES_FOR_PARALLEL {
        files.iter().filter(is_candidate).cloned().collect()
    } else {
        files.par_iter().filter(is_candidate).cloned().collect()
    }
}

/// Finds each maximal run that a briefing shares with `source`, as the briefing's index, its range of lines, and the
/// index of the first line in the source.
fn compare(
    source: &Lines,
    briefings: &[Arc<Lines>],
    needles: &mut Needles,
    budget: &mut WorkBudget,
) -> Vec<(usize, Range<usize>, usize)> {
    let mut found = Vec::new();
    // How far the source has been compared, for each briefing and line offset between the two texts.
    let mut by_shift = FxHashMap::default();
    let mut by_needle = FxHashMap::default();
    for (there, hash) in source.pairs() {
        let Some(places) = needles.get_mut(&hash) else { continue };
        places.retain(|&(briefing, _)| !budget.is_spent(briefing));
        for &(briefing, here) in &*places {
            budget.spend(briefing, 1);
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
                budget.spend(briefing, WorkBudget::RUN_COST + before + after);
                found.push((briefing, here - before..here + after, there - before));
            }
        }
    }
    found
}

fn link_targets(workspace: &Workspace, briefing: &Document) -> FxHashSet<String> {
    briefing.references().links().filter_map(|link| workspace.resolve_link(briefing, link)).collect()
}
