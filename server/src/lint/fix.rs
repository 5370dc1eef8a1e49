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

/// Each round applies all fixes that do not overlap, so real files need only a few. The limit just stops a cycle.
const MAX_ROUNDS: usize = 50;
/// Each round rechecks everything, so no new round starts after this much work, measured in bytes of edited files.
const MAX_WORK: usize = 16 << 20;
/// The work that one finding adds to a round, in the same unit.
const WORK_PER_FINDING: usize = 200;

/// Appends to a fix's title how many tokens the fix adds to prompts, if any.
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
    /// The findings that remain after the fixes.
    pub remaining: Vec<Finding>,
    /// Whether the work limit was reached. Another run may then fix some of the remaining findings.
    pub is_cut_short: bool,
}

/// Applies every fix that `wants` accepts, checks again, and repeats until no fix is left.
pub fn converge(workspace: &Workspace, selection: &Selection, wants: impl Fn(&Finding, &Fix) -> bool) -> Fixed {
    let remaining = check(workspace, selection);
    let mut fixed = Fixed { plan: Plan::new(&workspace.snapshot), count: 0, remaining, is_cut_short: false };
    let (mut locked, mut work) = (BTreeSet::new(), 0);
    for _ in 0..MAX_ROUNDS {
        let mut round = Round { locked: locked.clone(), ..Round::default() };
        let wanted =
            fixed.remaining.iter().filter_map(|finding| finding.fix.as_ref().filter(|fix| wants(finding, fix)));
        // Many findings may share one large fix.
        let mut tried = BTreeSet::new();
        let count =
            wanted.filter(|fix| tried.insert(fix.changes.as_ptr()) && round.try_add(&fixed.plan.snapshot, fix)).count();
        fixed.is_cut_short = count > 0 && work > MAX_WORK;
        if count == 0 || fixed.is_cut_short {
            break;
        }
        let mut plan = fixed.plan.clone();
        let edited: Vec<String> = round.edits.keys().map(|&path| path.to_owned()).collect();
        let target_folders: BTreeSet<&str> =
            round.others.iter().filter_map(|change| rules::folder_of(change.paths().last()?)).collect();
        round.apply(workspace, &mut plan);
        let size = |file: &String| plan.snapshot.content(file).map_or(0, |content| content.text.len());
        work += edited.iter().map(size).sum::<usize>() + WORK_PER_FINDING * fixed.remaining.len();
        let overfilled = target_folders.into_iter().filter(|folder| !rules::has_room(&plan.snapshot, folder, 0));
        let before: Vec<_> = edited.iter().map(|file| health(&fixed.plan.snapshot, file)).collect();
        // Free the trees of the last round before parsing the new texts. Only a rejected round needs them again.
        edited.iter().filter_map(|file| fixed.plan.files.get(file)).for_each(|written| written.after.clear_memos());
        let broken = edited.into_iter().zip(before).filter(|(file, before)| health(&plan.snapshot, file) < *before);
        let rejected: Vec<String> = broken.map(|(file, _)| file).chain(overfilled.map(str::to_owned)).collect();
        if rejected.is_empty() {
            // Drop the old findings before checking again, since they keep the old texts and their trees in memory.
            fixed = Fixed { plan, count: fixed.count + count, remaining: Vec::new(), is_cut_short: false };
            fixed.remaining = check(&workspace.with_snapshot(fixed.plan.snapshot.clone()), selection);
        }
        locked.extend(rejected);
    }
    fixed
}

/// Whether a modes file parses, loads in Roo, and loads in Zoo. Edits that lower this have broken the file, as removing
/// an anchor that is used elsewhere would. `None` for any other file.
fn health(snapshot: &Snapshot, path: &str) -> Option<(bool, bool, bool)> {
    let content = snapshot.content(path).filter(|_| snapshot.role(path) == Some(Role::Modes))?;
    let file = ModesFile::read(path, content);
    Some((file.parsed.errors.is_empty(), file.loads(), file.for_target(Target::Zoo).loads()))
}

/// A set of fixes that do not conflict, and so can be applied together.
#[derive(Default)]
struct Round<'a> {
    edits: BTreeMap<&'a str, Vec<&'a Edit>>,
    /// For each edited file, the spans that accepted fixes cover, as a map from start to end.
    claimed: BTreeMap<&'a str, BTreeMap<usize, usize>>,
    /// For each edited file, the bytes that it gains.
    growth: BTreeMap<&'a str, isize>,
    others: Vec<&'a Change>,
    /// Files and folders that must not be changed again in this round.
    locked: BTreeSet<String>,
}

impl<'a> Round<'a> {
    /// Adds `fix` to the round unless it conflicts with an earlier one. Returns whether it was added.
    fn try_add(&mut self, snapshot: &Snapshot, fix: &'a Fix) -> bool {
        if !fix.changes.iter().all(|change| self.fits(snapshot, change)) {
            return false;
        }
        for change in fix.changes.iter() {
            if let Change::Edit { path, edits } = change {
                self.edits.entry(path).or_default().extend(edits);
                *self.growth.entry(path).or_default() += growth(edits);
                self.claimed.entry(path).or_default().extend(extent(edits).map(|span| (span.start, span.end)));
            } else {
                self.locked.extend(change.paths().map(str::to_owned));
                self.others.push(change);
            }
        }
        true
    }

    fn fits(&self, snapshot: &Snapshot, change: &Change) -> bool {
        let is_locked = |path: &str| {
            let first_below = self.locked.range(format!("{path}/")..).next();
            path::with_folders(path).any(|other| self.locked.contains(other))
                || first_below.is_some_and(|other| path::is_within(other, path))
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
        is_free && !change.paths().any(is_locked)
    }

    /// Applies edits before moves, since edits use the old paths. References to moved files are updated.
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
