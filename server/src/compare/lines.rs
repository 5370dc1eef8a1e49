//! The lines that differ between the sides of each text, and which of them have only moved.

use std::collections::BTreeMap;
use std::fmt::Write;

use rustc_hash::FxHashMap;

use super::outcome::Move;
use super::texts::Pair;
use crate::text::diff::{self, Stretch};
use crate::text::safe;
use crate::tokens;

const CONTEXT: usize = 3;
/// A shorter stretch of text can be the same in two places by chance.
const MIN_MOVED: usize = 40;
/// With more changed lines than this, no moves are looked for.
const MAX_LINES: usize = 500_000;
/// How many places of a line are tried as the start of its move.
const MAX_PLACES: usize = 8;

const OLD: usize = 0;
const NEW: usize = 1;

pub struct Diff<'a> {
    pair: &'a Pair<'a>,
    /// Of the old side and the new.
    lines: [Vec<&'a str>; 2],
    is_moved: [Vec<bool>; 2],
    stretches: Vec<Stretch>,
}

/// A line that is on one side only, and not blank.
#[derive(Clone, Copy)]
struct Changed<'a> {
    diff: usize,
    line: usize,
    text: &'a str,
}

impl<'a> Diff<'a> {
    pub fn of(pair: &'a Pair<'a>) -> Self {
        let lines =
            [&pair.old, &pair.new].map(|text| text.iter().flat_map(|text| text.body.lines()).collect::<Vec<_>>());
        let stretches = diff::stretches(&lines[OLD], &lines[NEW]);
        Self { pair, is_moved: [OLD, NEW].map(|side| vec![false; lines[side].len()]), lines, stretches }
    }

    fn changed(&self, side: usize) -> impl Iterator<Item = usize> {
        let changes = self.stretches.iter().filter(|stretch| !stretch.is_equal);
        changes.flat_map(move |change| if side == OLD { change.old.clone() } else { change.new.clone() })
    }

    /// The hunks, without moved text, credentials or anything that could steer a terminal.
    pub fn hunks(&self) -> String {
        // A hunk may lack the line that shows a credential to be one.
        let masked =
            [&self.pair.old, &self.pair.new].map(|text| safe::lines(text.as_ref().map_or("", |text| &text.body)));
        let shown = masked.each_ref().map(|text| text.lines().collect::<Vec<_>>());
        let name = safe::line(&self.pair.latest().name);
        let has_moves = self.is_moved.iter().flatten().any(|is_moved| *is_moved);
        let mut hunks = Hunks { name: &name, has_moves, ..Hunks::default() };
        for stretch in &self.stretches {
            let Stretch { old, new, is_equal } = stretch.clone();
            if is_equal {
                let (is_first, is_last) = ((old.start, new.start) == (0, 0), Some(stretch) == self.stretches.last());
                for (at, line) in old.clone().zip(new) {
                    let is_near = (!is_first && at < old.start + CONTEXT) || (!is_last && at + CONTEXT >= old.end);
                    hunks.add(' ', [at, line], shown[NEW].get(line).filter(|_| is_near));
                }
                continue;
            }
            old.clone()
                .for_each(|at| hunks.add('-', [at, new.start], shown[OLD].get(at).filter(|_| !self.is_moved[OLD][at])));
            new.for_each(|at| hunks.add('+', [old.end, at], shown[NEW].get(at).filter(|_| !self.is_moved[NEW][at])));
        }
        hunks.end();
        if self.stretches.is_empty() && self.pair.rename().is_none() {
            let what = if self.pair.old.is_none() { "added" } else { "removed" };
            return format!("@@ -0,0 +0,0 @@ {name} (empty, {what})\n");
        }
        hunks.text
    }
}

/// Writes hunks, line by line.
#[derive(Default)]
struct Hunks<'a> {
    name: &'a str,
    /// If so, blank lines alone are no change: they are what a move leaves behind.
    has_moves: bool,
    text: String,
    open: String,
    starts: [usize; 2],
    lengths: [usize; 2],
    has_change: bool,
}

impl Hunks<'_> {
    /// Adds the line at `place` of both sides. One that is not shown ends the hunk.
    fn add(&mut self, sign: char, place: [usize; 2], line: Option<&&str>) {
        let Some(line) = line else { return self.end() };
        if self.open.is_empty() {
            self.starts = place;
        }
        self.lengths[OLD] += usize::from(sign != '+');
        self.lengths[NEW] += usize::from(sign != '-');
        self.has_change |= sign != ' ' && !(self.has_moves && line.trim().is_empty());
        let _ = writeln!(self.open, "{sign}{line}");
    }

    fn end(&mut self) {
        if std::mem::take(&mut self.has_change) {
            let [old, new] = [OLD, NEW].map(|side| {
                format!("{},{}", self.starts[side] + usize::from(self.lengths[side] > 0), self.lengths[side])
            });
            let _ = write!(self.text, "@@ -{old} +{new} @@ {}\n{}", self.name, self.open);
        }
        self.open.clear();
        self.lengths = [0, 0];
    }
}

/// Marks the lines that have left one place and come to another, whatever their indentation, and lists the moves.
pub fn mark_moves(diffs: &mut [Diff<'_>]) -> Vec<Move> {
    let changed = [OLD, NEW].map(|side| {
        let of_each = diffs.iter().enumerate().flat_map(|(index, diff)| {
            diff.changed(side).map(move |line| Changed { diff: index, line, text: diff.lines[side][line].trim() })
        });
        of_each.filter(|line| !line.text.is_empty()).take(MAX_LINES + 1).collect::<Vec<_>>()
    });
    if changed.iter().any(|lines| lines.len() > MAX_LINES) {
        return Vec::new();
    }
    // Each side is searched by itself, since one text can go to several places, and several can come to one.
    let found = [OLD, NEW].map(|side| {
        let mut sizes = BTreeMap::<[usize; 2], (usize, usize)>::new();
        for (run, other) in runs(&changed[side], &changed[1 - side]) {
            let (first, last) = (run[0], run[run.len() - 1]);
            let diff = &mut diffs[first.diff];
            diff.is_moved[side][first.line..=last.line].fill(true);
            let size = sizes.entry(if side == OLD { [first.diff, other] } else { [other, first.diff] }).or_default();
            *size = (size.0 + run.len(), size.1 + tokens::count(&diff.lines[side][first.line..=last.line].join("\n")));
        }
        sizes
    });
    let [from_old, mut all] = found;
    all.extend(from_old);
    let moves = all.into_iter().filter_map(|([from, to], (lines, tokens))| {
        Some(Move {
            from: diffs[from].pair.old.as_ref()?.label(),
            to: diffs[to].pair.new.as_ref()?.label(),
            lines,
            tokens,
        })
    });
    moves.collect()
}

/// The stretches of `own` that are also in `others`, each with the diff in which it is there.
fn runs<'r, 'a>(own: &'r [Changed<'a>], others: &[Changed<'a>]) -> Vec<(&'r [Changed<'a>], usize)> {
    let mut places = FxHashMap::<&str, Vec<usize>>::default();
    for (at, line) in others.iter().enumerate() {
        let known = places.entry(line.text).or_default();
        known.extend((known.len() < MAX_PLACES).then_some(at));
    }
    let (mut found, mut rest) = (Vec::new(), own);
    while let Some(first) = rest.first() {
        let length = |&at: &usize| {
            let is_same =
                |(a, b): &(&Changed, &Changed)| a.text == b.text && (a.diff, b.diff) == (first.diff, others[at].diff);
            (rest.iter().zip(&others[at..]).take_while(is_same).count(), others[at].diff)
        };
        let (length, other) = places.get(first.text).into_iter().flatten().map(length).max().unwrap_or_default();
        let letters = rest[..length].iter().flat_map(|line| line.text.chars()).filter(|c| c.is_alphanumeric()).count();
        // Within one text, a line that is only indented anew has not moved.
        if letters >= MIN_MOVED && (other != first.diff || length > 1) {
            found.push((&rest[..length], other));
        }
        rest = &rest[length.max(1)..];
    }
    found
}
