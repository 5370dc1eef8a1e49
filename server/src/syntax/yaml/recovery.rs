//! Continues parsing after an error. Each guess at the cause comes with edits, and reparsing the edited text tests it.

use std::cmp::Reverse;

use super::builder::{Cause, Failure};
use super::diagnosis::{self, FailureSite, Guess};
use super::{Attempt, Budget, REPARSE_BUDGET};
use crate::syntax::layout::{line_end, skip_trivia};
use crate::syntax::{MAX_ERRORS, Parsed, SyntaxError, markers};
use crate::text::Span;

pub fn recover<'a>(mut attempt: Attempt<'a>, original: &'a str) -> Parsed {
    let mut recovery = Recovery {
        original,
        budget: Budget(REPARSE_BUDGET),
        parsed: Parsed::default(),
        follow_up_spans: Vec::new(),
        repaired_to: 0,
        dropped_to: None,
    };
    if attempt.built.failure.is_some() {
        attempt = recovery.without_markers(attempt);
    }
    while let Some(failure) = attempt.built.failure.take() {
        if let Some(repaired) = recovery.recover_from(&attempt, &failure) {
            attempt = repaired;
        }
    }
    for error in attempt.built.errors {
        recovery.report_unless_follow_up(error);
    }
    recovery.parsed.errors.sort_by_key(|error| error.span);
    Parsed { root: attempt.built.root, ..recovery.parsed }
}

/// The state of error recovery. All offsets refer to the original text, so that different parses can be compared.
struct Recovery<'a> {
    original: &'a str,
    budget: Budget,
    parsed: Parsed,
    /// Spans in which a failure without an obvious cause probably follows from an error that is already reported.
    follow_up_spans: Vec<Span>,
    /// The offset up to which the text counts as repaired. A guess that causes a failure before it is rejected.
    repaired_to: usize,
    /// The end of the line after the text that was dropped last.
    dropped_to: Option<usize>,
}

impl<'a> Recovery<'a> {
    fn without_markers(&mut self, mut attempt: Attempt<'a>) -> Attempt<'a> {
        let cleared = markers::clear(&attempt.source, &mut self.parsed);
        if self.parsed.errors.is_empty() {
            return attempt;
        }
        self.follow_up_spans.clone_from(&self.parsed.unsure);
        if self.budget.spend(&cleared) {
            return Attempt::run(cleared, attempt.options, &mut self.budget);
        }
        attempt.built.failure = None;
        self.parsed.unsure.push(Span::new(0, self.original.len()));
        attempt
    }

    /// Reports the failure and returns the parse of the repaired text, or `None` if the rest cannot be recovered.
    fn recover_from(&mut self, attempt: &Attempt<'a>, failure: &Failure) -> Option<Attempt<'a>> {
        let source = &attempt.source;
        let site = FailureSite::new(source, self.original, failure);
        let guesses = diagnosis::guesses(&site);
        let (error, is_obvious, unsure, repaired) = match self.best_guess(attempt, failure, &guesses) {
            Some((guess, repaired)) => (guess.error.clone(), guess.is_obvious, guess.unsure, Some(repaired)),
            None => {
                let obvious = guesses.iter().find(|guess| guess.is_obvious);
                let without_repair = |guess: &Guess| SyntaxError { repair: None, ..guess.error.clone() };
                let error = obvious.map_or_else(|| diagnosis::unexplained(&site), without_repair);
                let removals = diagnosis::removals(&site, &error);
                let (dropped, repaired) = self.best_guess(attempt, failure, &removals).unzip();
                let tail = Span::new(failure.read_to.min(error.span.start), source.text().len());
                self.dropped_to = dropped.map(|removal| next_line_end(attempt, removal.unsure.end));
                (error, false, dropped.map_or(tail, |removal| removal.unsure), repaired)
            }
        };
        // The anchor may have been in text that was dropped earlier.
        let lacks_anchor = matches!(failure.cause, Cause::UnknownAlias) && !self.follow_up_spans.is_empty();
        // The remainder of a value whose first line was dropped is not a new error, even if its cause is obvious.
        let is_remnant = self.dropped_to.is_some_and(|end| source.original(error.span).start <= end);
        let mut error = source.locate(error);
        // Do not offer a repair of text that was already repaired or dropped: it was tested only on top of that change.
        error.repair.take_if(|repair| repair.edits.iter().any(|edit| self.parsed.is_unsure(edit.span)));
        if is_obvious && !is_remnant {
            self.parsed.errors.push(error);
        } else if !lacks_anchor {
            self.report_unless_follow_up(error);
            self.follow_up_spans.push(source.original(unsure.to(Span::at(site.item_end()))));
        }
        self.parsed.unsure.push(source.original(unsure));
        repaired
    }

    /// The first guess that gets the parser well past the error, or else the one that gets it furthest.
    fn best_guess<'g>(
        &mut self,
        attempt: &Attempt<'a>,
        failure: &Failure,
        guesses: &'g [Guess],
    ) -> Option<(&'g Guess, Attempt<'a>)> {
        let stuck_at = position(attempt, failure.at);
        let mut chosen = None;
        for guess in guesses {
            if self.parsed.errors.len() + 1 >= MAX_ERRORS || !self.budget.spend(&attempt.source) {
                break;
            }
            let repaired = Attempt::run(attempt.source.edited(&guess.edits), attempt.options, &mut self.budget);
            let reach = repaired.built.failure.as_ref().map_or(usize::MAX, |failure| position(&repaired, failure.at));
            if reach == stuck_at || reach <= position(attempt, guess.must_parse_past).max(self.repaired_to) {
                continue;
            }
            let duplicates = repaired.built.errors.len();
            let is_convincing = duplicates <= attempt.built.errors.len()
                && reach > next_line_end(attempt, guess.must_parse_past.max(failure.at));
            let score = (is_convincing, reach, Reverse(duplicates));
            if chosen.as_ref().is_none_or(|(highest, _, _)| score > *highest) {
                chosen = Some((score, guess, repaired));
            }
            if is_convincing {
                break;
            }
        }
        let (_, guess, repaired) = chosen?;
        self.repaired_to = self.repaired_to.max(position(attempt, guess.must_parse_past));
        Some((guess, repaired))
    }

    fn report_unless_follow_up(&mut self, error: SyntaxError) {
        if !self.follow_up_spans.iter().any(|span| span.intersects(error.span)) {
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
