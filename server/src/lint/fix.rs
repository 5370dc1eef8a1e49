//! Applies fixes, in memory, until there are none left.

use std::collections::{BTreeMap, BTreeSet};

use super::{Finding, Fix, Selection, check};
use crate::edits::change::{Change, Plan, fits_limit, growth};
use crate::edits::{moves, rules};
use crate::model::modes::ModesFile;
use crate::snapshot::{Role, Snapshot};
use crate::target::Target;
use crate::text::{Edit, Span, path, words};
use crate::workspace::Workspace;

/// Each round applies all fixes that do not touch each other, so real files need a few. This only stops a cycle.
const MOST_ROUNDS: usize = 50;
/// Each round checks everything again. No further one starts after this much work, in bytes that were edited.
const MOST_WORK: usize = 16 << 20;
/// What one finding costs a round, in such bytes.
const WORK_OF_FINDING: usize = 200;

/// The title of a fix that puts this many tokens into prompts.
pub fn adding(title: &str, tokens: usize) -> String {
    if tokens == 0 {
        title.to_owned()
    } else {
        format!("{title} (adds an estimated {})", words::count(tokens, "token"))
    }
}

pub struct Fixed {
    pub plan: Plan,
    /// How many fixes were applied.
    pub count: usize,
    /// What is left after them.
    pub remaining: Vec<Finding>,
    /// Whether the work ran out. Some of the remaining findings may then have a fix that another run would apply.
    pub is_cut_short: bool,
}

/// Applies the fix of every finding that `wants` it, checks again, and repeats.
pub fn converge(workspace: &Workspace, selection: &Selection, wants: impl Fn(&Finding, &Fix) -> bool) -> Fixed {
    let remaining = check(workspace, selection);
    let mut fixed = Fixed { plan: Plan::new(&workspace.snapshot), count: 0, remaining, is_cut_short: false };
    let (mut spared, mut work) = (BTreeSet::new(), 0);
    for _ in 0..MOST_ROUNDS {
        let mut round = Round { spared: spared.clone(), ..Round::default() };
        let wanted =
            fixed.remaining.iter().filter_map(|finding| finding.fix.as_ref().filter(|fix| wants(finding, fix)));
        // Many findings may share one large fix.
        let mut tried = BTreeSet::new();
        let count =
            wanted.filter(|fix| tried.insert(fix.changes.as_ptr()) && round.admit(&fixed.plan.snapshot, fix)).count();
        fixed.is_cut_short = count > 0 && work > MOST_WORK;
        if count == 0 || fixed.is_cut_short {
            break;
        }
        let mut plan = fixed.plan.clone();
        let edited: Vec<String> = round.edits.keys().map(|&path| path.to_owned()).collect();
        let filled: BTreeSet<&str> =
            round.others.iter().filter_map(|at| rules::folder_of(at.paths().last()?)).collect();
        round.apply(workspace, &mut plan);
        let size = |at: &String| plan.snapshot.content(at).map_or(0, |content| content.text.len());
        work += edited.iter().map(size).sum::<usize>() + WORK_OF_FINDING * fixed.remaining.len();
        let overfilled = filled.into_iter().filter(|folder| !rules::has_room(&plan.snapshot, folder, 0));
        let broken = edited.into_iter().filter(|at| harms(&fixed.plan.snapshot, &plan.snapshot, at));
        let harmed: Vec<String> = broken.chain(overfilled.map(str::to_owned)).collect();
        if harmed.is_empty() {
            // The old findings go first, since they keep the old texts and their trees alive.
            fixed = Fixed { plan, count: fixed.count + count, remaining: Vec::new(), is_cut_short: false };
            fixed.remaining = check(&workspace.with_snapshot(fixed.plan.snapshot.clone()), selection);
        }
        spared.extend(harmed);
    }
    fixed
}

/// Whether edits have broken a modes file, as removing an anchor that is used elsewhere would.
fn harms(before: &Snapshot, after: &Snapshot, path: &str) -> bool {
    let health = |snapshot: &Snapshot| {
        let file = ModesFile::read(path, snapshot.content(path)?);
        Some((file.parsed.errors.is_empty(), file.loads(), file.for_target(Target::Zoo).loads()))
    };
    before.role(path) == Some(Role::Modes) && health(after) < health(before)
}

/// Fixes that can be applied together.
#[derive(Default)]
struct Round<'a> {
    edits: BTreeMap<&'a str, Vec<&'a Edit>>,
    /// For each edited file, the stretches that are spoken for: their ends by their starts.
    claimed: BTreeMap<&'a str, BTreeMap<usize, usize>>,
    /// For each edited file, the bytes that it gains.
    growth: BTreeMap<&'a str, isize>,
    others: Vec<&'a Change>,
    /// Files and folders that take no further change.
    spared: BTreeSet<String>,
}

impl<'a> Round<'a> {
    fn admit(&mut self, snapshot: &Snapshot, fix: &'a Fix) -> bool {
        let fits = fix.changes.iter().all(|change| self.fits(snapshot, change));
        for change in fix.changes.iter().filter(|_| fits) {
            if let Change::Edit { path, edits } = change {
                self.edits.entry(path).or_default().extend(edits);
                *self.growth.entry(path).or_default() += growth(edits);
                self.claimed.entry(path).or_default().extend(extent(edits).map(|span| (span.start, span.end)));
            } else {
                self.spared.extend(change.paths().map(str::to_owned));
                self.others.push(change);
            }
        }
        fits
    }

    fn fits(&self, snapshot: &Snapshot, change: &Change) -> bool {
        let is_spared = |path: &str| {
            let first_below = self.spared.range(format!("{path}/")..).next();
            path::with_folders(path).any(|at| self.spared.contains(at))
                || first_below.is_some_and(|at| path::is_within(at, path))
        };
        let is_free = match change {
            Change::Edit { path, edits } => {
                let gained = self.growth.get(path.as_str()).unwrap_or(&0) + growth(edits);
                snapshot.content(path).is_none_or(|old| fits_limit(old.text.len().saturating_add_signed(gained)))
                    && self.claimed.get(path.as_str()).zip(extent(edits)).is_none_or(|(claimed, span)| {
                        claimed.range(..=span.end).next_back().is_none_or(|(_, &end)| end < span.start)
                    })
            }
            Change::Rewrite { path, .. } => !self.edits.contains_key(path.as_str()),
            Change::Create { .. } | Change::Move { .. } => true,
        };
        is_free && !change.paths().any(is_spared)
    }

    /// Edits go first, since they name files by the paths that they have before the moves. References follow a move.
    fn apply(self, workspace: &Workspace, plan: &mut Plan) {
        for (path, edits) in self.edits {
            plan.apply(&Change::Edit { path: path.to_owned(), edits: edits.into_iter().cloned().collect() });
        }
        let as_move = |change: &&Change| match change {
            Change::Move { from, to } => Some((from.clone(), to.clone())),
            _ => None,
        };
        let moved: Vec<_> = self.others.iter().filter_map(as_move).collect();
        if !moved.is_empty() {
            let edited = workspace.with_snapshot(plan.snapshot.clone());
            let changes = moves::in_each(&edited, |document| moves::edits(&edited, document, &moved));
            changes.iter().for_each(|change| plan.apply(change));
        }
        self.others.into_iter().for_each(|change| plan.apply(change));
    }
}

fn extent(edits: &[Edit]) -> Option<Span> {
    edits.iter().map(|edit| edit.span).reduce(Span::to)
}
