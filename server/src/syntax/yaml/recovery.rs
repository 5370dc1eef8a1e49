//! Carries on after an error. Each guess at its cause comes with edits, and parsing the edited text tests the guess.

use std::cmp::Reverse;

use super::builder::{Cause, Failure};
use super::diagnosis::{self, Guess, Scene};
use super::{Attempt, Budget, REPARSE_BUDGET};
use crate::syntax::layout::{line_end, skip_trivia};
use crate::syntax::{MAX_ERRORS, Parsed, SyntaxError, markers};
use crate::text::Span;

pub fn recover<'a>(mut attempt: Attempt<'a>, original: &'a str) -> Parsed {
    let (parsed, doubtful) = Default::default();
    let mut recovery =
        Recovery { original, budget: Budget(REPARSE_BUDGET), parsed, doubtful, settled: 0, dropped_to: None };
    if attempt.built.failure.is_some() {
        attempt = recovery.without_markers(attempt);
    }
    while let Some(failure) = attempt.built.failure.take() {
        if let Some(mended) = recovery.mend(&attempt, &failure) {
            attempt = mended;
        }
    }
    for error in attempt.built.errors {
        recovery.report_unless_doubtful(error);
    }
    recovery.parsed.errors.sort_by_key(|error| error.span);
    Parsed { root: attempt.built.root, ..recovery.parsed }
}

/// All offsets here are into the original, where those of different passes can be compared.
struct Recovery<'a> {
    original: &'a str,
    budget: Budget,
    parsed: Parsed,
    /// Where a failure without an evident cause is likely an effect of an error that is already reported.
    doubtful: Vec<Span>,
    /// Up to where the text counts as mended. No guess may bring back a failure before it.
    settled: usize,
    /// The end of the line after the text that was dropped last.
    dropped_to: Option<usize>,
}

impl<'a> Recovery<'a> {
    fn without_markers(&mut self, mut attempt: Attempt<'a>) -> Attempt<'a> {
        let cleared = markers::clear(&attempt.source, &mut self.parsed);
        if self.parsed.errors.is_empty() {
            return attempt;
        }
        self.doubtful.clone_from(&self.parsed.unsure);
        if self.budget.spend(&cleared) {
            return Attempt::run(cleared, attempt.flavour, &mut self.budget);
        }
        attempt.built.failure = None;
        self.parsed.unsure.push(Span::new(0, self.original.len()));
        attempt
    }

    /// Reports the failure, and returns the pass over the mended text unless the rest has to be given up.
    fn mend(&mut self, attempt: &Attempt<'a>, failure: &Failure) -> Option<Attempt<'a>> {
        let source = &attempt.source;
        let scene = Scene::new(source, self.original, failure);
        let guesses = diagnosis::guesses(&scene);
        let (error, is_evident, unsure, mended) = match self.best(attempt, failure, &guesses) {
            Some((guess, mended)) => (guess.error.clone(), guess.is_evident, guess.unsure, Some(mended)),
            None => {
                let evident = guesses.iter().find(|guess| guess.is_evident);
                let unmended = |guess: &Guess| SyntaxError { repair: None, ..guess.error.clone() };
                let error = evident.map_or_else(|| diagnosis::unexplained(&scene), unmended);
                let removals = diagnosis::removals(&scene, &error);
                let (dropped, mended) = self.best(attempt, failure, &removals).unzip();
                let tail = Span::new(failure.read_to.min(error.span.start), source.text().len());
                self.dropped_to = dropped.map(|removal| next_line_end(attempt, removal.unsure.end));
                (error, false, dropped.map_or(tail, |removal| removal.unsure), mended)
            }
        };
        // An anchor may have gone with text that was dropped anywhere above.
        let lacks_anchor = matches!(failure.cause, Cause::UnknownAlias) && !self.doubtful.is_empty();
        // What is left of a value whose first line was dropped is no news, however evident.
        let is_remnant = self.dropped_to.is_some_and(|end| source.original(error.span).start <= end);
        let mut error = source.locate(error);
        // A repair of text that was already mended or dropped was tested only together with that.
        error.repair.take_if(|repair| repair.edits.iter().any(|edit| self.parsed.is_unsure(edit.span)));
        if is_evident && !is_remnant {
            self.parsed.errors.push(error);
        } else if !lacks_anchor {
            self.report_unless_doubtful(error);
            self.doubtful.push(source.original(unsure.to(Span::at(scene.item_end()))));
        }
        self.parsed.unsure.push(source.original(unsure));
        mended
    }

    /// The first guess that gets the parser well past the error, or else the one that gets it furthest.
    fn best<'g>(
        &mut self,
        attempt: &Attempt<'a>,
        failure: &Failure,
        guesses: &'g [Guess],
    ) -> Option<(&'g Guess, Attempt<'a>)> {
        let stuck_at = position(attempt, failure.at);
        let mut best = None;
        for guess in guesses {
            if self.parsed.errors.len() + 1 >= MAX_ERRORS || !self.budget.spend(&attempt.source) {
                break;
            }
            let mended = Attempt::run(attempt.source.edited(&guess.edits), attempt.flavour, &mut self.budget);
            let reach = mended.built.failure.as_ref().map_or(usize::MAX, |failure| position(&mended, failure.at));
            if reach == stuck_at || reach <= position(attempt, guess.settles).max(self.settled) {
                continue;
            }
            let duplicates = mended.built.errors.len();
            let is_convincing = duplicates <= attempt.built.errors.len()
                && reach > next_line_end(attempt, guess.settles.max(failure.at));
            let score = (is_convincing, reach, Reverse(duplicates));
            if best.as_ref().is_none_or(|(highest, _, _)| score > *highest) {
                best = Some((score, guess, mended));
            }
            if is_convincing {
                break;
            }
        }
        let (_, guess, mended) = best?;
        self.settled = self.settled.max(position(attempt, guess.settles));
        Some((guess, mended))
    }

    fn report_unless_doubtful(&mut self, error: SyntaxError) {
        if !self.doubtful.iter().any(|span| span.meets(error.span)) {
            self.parsed.errors.push(error);
        }
    }
}

fn position(attempt: &Attempt, offset: usize) -> usize {
    attempt.source.original(Span::at(offset)).end
}

/// The end of the next line with content after the one at `offset`.
fn next_line_end(attempt: &Attempt, offset: usize) -> usize {
    let text = attempt.source.text();
    position(attempt, line_end(text, skip_trivia(text, line_end(text, offset))))
}
