//! Decides which of a briefing's runs are copies, and where each comes from.

use std::cmp::Reverse;
use std::ops::Range;

use super::Copied;
use super::lines::{Line, Lines};
use super::search::{Found, Run};
use crate::text::Span;
use crate::workspace::Document;

/// Outside a code block, fewer bytes than this may match by chance.
const MIN_PROSE_BYTES: usize = 40;

/// The copies of more than `max_lines` lines. Among overlapping runs the longest wins, then the best-ranked source.
pub fn copies(document: &Document, Found { mut runs, is_complete }: Found, max_lines: usize) -> Vec<Copied> {
    if runs.is_empty() {
        return Vec::new();
    }
    let (lines, briefing) = (document.content.memo(Lines::of), document.markdown());
    let lines = &lines.0[..];
    let within = |span: Span| {
        lines.partition_point(|line| line.span.end <= span.start)
            ..lines.partition_point(|line| line.span.start < span.end)
    };
    let fenced: Vec<_> = briefing.blocks.iter().map(|block| (within(block.span), within(block.body))).collect();
    let block_at = |line: usize| {
        let index = fenced.partition_point(|(whole, _)| whole.end <= line);
        fenced.get(index).filter(|(whole, _)| whole.contains(&line)).map(|_| index)
    };
    runs.sort_by_key(|run| (Reverse(run.range.len()), run.rank));

    // Every way in which a run could be a copy: as prose that may enclose whole blocks, or inside one block.
    let mut prose = Vec::new();
    let mut in_blocks = Vec::new();
    for run in &runs {
        let Range { start, end } = run.range;
        let from = block_at(start)
            .map(|at| &fenced[at].0)
            .filter(|whole| whole.start < start)
            .map_or(start, |whole| whole.end);
        let to =
            block_at(end - 1).map(|at| &fenced[at].0).filter(|whole| whole.end > end).map_or(end, |whole| whole.start);
        let own: Vec<&Line> =
            (from..to).filter(|&at| block_at(at).is_none()).map(|at| &lines[at]).filter(|l| l.is_significant).collect();
        if own.len() > max_lines.max(1) && own.iter().map(|line| line.span.len()).sum::<usize>() >= MIN_PROSE_BYTES {
            prose.push((from..to, run, None));
        }
        let first = fenced.partition_point(|(whole, _)| whole.end <= start);
        for (index, (_, body)) in fenced.iter().enumerate().skip(first).take_while(|(_, (whole, _))| whole.start < end)
        {
            let shared = start.max(body.start)..end.min(body.end);
            let significant =
                lines.get(shared.clone()).unwrap_or_default().iter().filter(|line| line.is_significant).count();
            if significant >= 2 && (significant > max_lines || (shared == *body && shared.len() > max_lines)) {
                in_blocks.push((shared.clone(), run, Some((index, shared == *body))));
            }
        }
    }
    in_blocks.sort_by_key(|(range, run, _)| (Reverse(range.len()), run.rank));

    let coverage = Coverage::new(&runs);
    let mut is_taken = vec![false; lines.len()];
    let mut found: Vec<Copied> = Vec::new();
    for (range, run, block) in prose.into_iter().chain(in_blocks) {
        let claim = block.map_or(range.clone(), |(index, _)| fenced[index].0.clone());
        if is_taken[claim.clone()].contains(&true) {
            continue;
        }
        is_taken[claim].fill(true);
        let number = |line: usize| run.numbers[line - run.range.start];
        found.push(Copied {
            span: lines[range.start].span.to(lines[range.end - 1].span),
            length: range.len(),
            source: run.source.clone(),
            lines: (number(range.start), number(range.end - 1)),
            is_unique: is_complete && !coverage.is_covered_twice(&range, run.rank),
            block,
        });
    }
    found.sort_by_key(|copy| copy.span);
    found
}

/// The start of every run, in order. Each comes with, for every rank, the two largest ends among the runs up to that
/// one that have this rank or a better one.
struct Coverage(Vec<(usize, [[usize; 2]; 3])>);

impl Coverage {
    fn new(runs: &[Run]) -> Self {
        let mut runs: Vec<&Run> = runs.iter().collect();
        runs.sort_by_key(|run| run.range.start);
        let mut ends = [[0; 2]; 3];
        let add = |run: &Run| {
            for [first, second] in &mut ends[usize::from(run.rank)..] {
                (*first, *second) = (run.range.end.max(*first), run.range.end.clamp(*second, *first));
            }
            (run.range.start, ends)
        };
        Self(runs.into_iter().map(add).collect())
    }

    /// Whether two runs of `rank` or better hold all of `range`.
    fn is_covered_twice(&self, range: &Range<usize>, rank: u8) -> bool {
        let started = &self.0[..self.0.partition_point(|(start, _)| *start <= range.start)];
        started.last().is_some_and(|(_, ends)| ends[usize::from(rank)][1] >= range.end)
    }
}
