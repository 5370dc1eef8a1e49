//! What is wrong with a row of the log.

use super::{Event, Severity};
use crate::syntax::jsonl::{Filler, StreamedRow};
use crate::text::{Span, words};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ProblemKind {
    Syntax,
    Field,
    TooLarge,
}

/// A fault with enough of its surroundings to show it, since the log's text is not kept.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    pub kind: ProblemKind,
    /// Counted from 1.
    pub line: usize,
    /// That line, or the start of one that is too long.
    pub text: String,
    /// The fault in `text`.
    pub span: Span,
    pub message: String,
}

impl Problem {
    pub(super) fn new(kind: ProblemKind, streamed: &StreamedRow, span: Span, message: String) -> Self {
        let (line, text, span) = streamed.excerpt(span);
        Self { kind, line, text, span, message }
    }
}

/// Why a row is not one object on one line. A literal `\n` after the object is so usual that it does not count.
pub(super) fn of_syntax(streamed: &StreamedRow) -> Option<(ProblemKind, Span, String)> {
    let row = &streamed.row;
    let is_usual = row.objects.len() <= 1 && !row.is_spread && row.unreadable.is_none();
    if is_usual && !matches!(row.filler, Some((Filler::List, _))) {
        return None;
    }
    let (span, message) = row.flaw()?;
    Some((if row.is_too_large() { ProblemKind::TooLarge } else { ProblemKind::Syntax }, span, message))
}

/// The values of `event` that are there and bad, each as written and with the reason.
pub(super) fn of_fields<'a>(event: &Event<'a>) -> impl Iterator<Item = (&'a str, String)> {
    let shown = |raw: &str| words::excerpt(raw.trim_matches('"'), 40);
    let timestamp = event.fields.raw("timestamp").filter(|_| !event.timestamp().is_some_and(|text| is_time(&text)));
    let timestamp = timestamp.map(|raw| {
        (raw, format!("timestamp `{}` is not an ISO 8601 time, such as `2026-01-05T09:00:00Z`", shown(raw)))
    });
    let is_documented = |raw: &str| event.severity().is_some_and(|known| known.name() == raw.trim_matches('"'));
    let severity = event.fields.raw("severity").filter(|raw| !is_documented(raw)).map(|raw| {
        let known = words::list(Severity::ALL.map(Severity::name), "or");
        let hint = words::did_you_mean(event.severity().map(Severity::name));
        (raw, format!("severity `{}` is not {known}{hint}", shown(raw)))
    });
    timestamp.into_iter().chain(severity)
}

fn is_time(text: &str) -> bool {
    text.parse::<jiff::Timestamp>().is_ok() || text.parse::<jiff::civil::DateTime>().is_ok()
}
