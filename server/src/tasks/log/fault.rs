//! What is wrong with a row of the log.

use super::Event;
use crate::syntax::jsonl::{Filler, Row, StreamedRow};
use crate::text::Span;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fault {
    /// Not one object on one line, with the reader's reason.
    Syntax(String),
    TooLarge(String),
    Timestamp,
    Severity,
}

/// A fault with enough of its surroundings to show it, since the log's text is not kept.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FaultyLine {
    pub fault: Fault,
    /// Counted from 1.
    pub line: usize,
    /// That line, or the start of one that is too long.
    pub text: String,
    /// The fault in `text`.
    pub span: Span,
}

impl FaultyLine {
    pub(super) fn new(fault: Fault, streamed: &StreamedRow, span: Span) -> Self {
        let (line, text, span) = streamed.excerpt(span);
        Self { fault, line, text, span }
    }
}

impl Fault {
    /// Why a row is not one object on one line. A literal `\n` after the object is so usual that it does not count.
    pub(super) fn of_row(row: &Row) -> Option<(Self, Span)> {
        let is_usual = row.objects.len() <= 1 && !row.is_spread && row.unreadable.is_none();
        if is_usual && !matches!(row.filler, Some((Filler::List, _))) {
            return None;
        }
        let (span, reason) = row.flaw()?;
        Some((if row.is_too_large() { Self::TooLarge(reason) } else { Self::Syntax(reason) }, span))
    }

    /// The values of `event` that are there and bad, each as written.
    pub(super) fn of_event<'a>(event: &Event<'a>) -> impl Iterator<Item = (Self, &'a str)> {
        let is_time =
            |text: &str| text.parse::<jiff::Timestamp>().is_ok() || text.parse::<jiff::civil::DateTime>().is_ok();
        let timestamp = event.fields.raw("timestamp").filter(|_| !event.timestamp().is_some_and(|text| is_time(&text)));
        let is_documented = |raw: &str| event.severity().is_some_and(|known| known.name() == raw.trim_matches('"'));
        let severity = event.fields.raw("severity").filter(|raw| !is_documented(raw));
        timestamp.map(|raw| (Self::Timestamp, raw)).into_iter().chain(severity.map(|raw| (Self::Severity, raw)))
    }
}
