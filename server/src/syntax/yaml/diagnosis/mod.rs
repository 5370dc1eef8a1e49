//! Guesses why a text does not parse. A parser notices a mistake late and describes it in its own terms, so these
//! heuristics look at the lines around the failure as their author would.

mod brackets;
mod indentation;
mod line;
mod punctuation;
mod quoting;
#[cfg(test)]
mod tests;

use granit_parser::ErrorKind;

use super::anchors::MAX_OCCURRENCES;
use super::builder::{Cause, Failure};
use crate::syntax::SyntaxError;
use crate::syntax::layout::{char_at, line_end, rest, skip_trivia};
use crate::syntax::rewritten::Rewritten;
use crate::text::{Edit, Span, whole_lines};
use line::Line;

/// A guess does not edit a value or a line that is longer than this.
const MAX_EDITED_LEN: usize = 256 << 10;

/// A possible cause of a failure. All spans refer to the rewritten source.
pub struct Guess {
    pub error: SyntaxError,
    /// The edits that make the text parse if the guess is right.
    pub edits: Vec<Edit>,
    /// The guess is wrong unless the edited text parses past this offset.
    pub must_parse_past: usize,
    pub unsure: Span,
    /// Whether the cause is certain enough to report even if the edits do not make the text parse.
    pub is_obvious: bool,
}

/// A parse failure and the lines around it, which the guesses look at.
pub struct FailureSite<'a> {
    source: &'a Rewritten<'a>,
    original: &'a str,
    text: &'a str,
    failure: &'a Failure,
    /// The line of the failure.
    line: Line<'a>,
    /// The line on which the failing token, or the flow collection around it, starts.
    first_line: Line<'a>,
    /// The start of the outermost flow collection that is open.
    flow: Option<usize>,
}

impl<'a> FailureSite<'a> {
    pub fn new(source: &'a Rewritten<'a>, original: &'a str, failure: &'a Failure) -> Self {
        let text = source.text();
        let mut unread = skip_trivia(text, failure.read_to);
        while unread < failure.at && matches!(rest(text, unread).as_bytes(), [b':' | b'-', b' ' | b'\r' | b'\n', ..]) {
            unread = skip_trivia(text, unread + 1);
        }
        let start = match failure.cause {
            Cause::Dedented { opener } => opener,
            _ if failure.last_scalar.end == failure.at => failure.last_scalar.start,
            _ => unread.min(failure.at),
        };
        let flow = failure.outermost_flow.or(Some(start).filter(|&start| rest(text, start).starts_with(['[', '{'])));
        let (line, first_line) = (Line::at(text, failure.at), Line::at(text, flow.unwrap_or(start)));
        Self { source, original, text, failure, line, first_line, flow }
    }

    /// The end of the outermost list item around the failure, up to the next item's dash. In a modes file, that is a
    /// mode.
    pub fn item_end(&self) -> usize {
        let items = std::iter::once(self.line).chain(self.line.ancestors()).filter(Line::is_item);
        let column = items.map(|item| item.indent()).min();
        let is_next = |below: &Line| column.is_none_or(|column| below.indent() <= column) && below.is_item();
        self.line.below().find(is_next).map_or(self.text.len(), |next| next.content.start)
    }

    fn has_lone_cr(&self) -> bool {
        self.suspect_lines().any(|line| self.written(line.span).contains('\r'))
    }

    /// The lines that may be at fault.
    fn suspect_lines(&self) -> impl Iterator<Item = Line<'a>> {
        std::iter::once(self.first_line).chain(Some(self.line).filter(|line| line.span != self.first_line.span))
    }

    /// The text as the user wrote it, before Roo's cleaning.
    fn written(&self, span: Span) -> &str {
        self.source.original(span).text(self.original)
    }

    fn is_kind(&self, kind: &ErrorKind) -> bool {
        matches!(&self.failure.cause, Cause::Granit(actual) if actual == kind)
    }

    fn guess(&self, span: Span, message: impl Into<String>, title: impl Into<String>, edits: Vec<Edit>) -> Guess {
        let unsure = edits.iter().fold(span, |cover, edit| cover.to(edit.span));
        // Within brackets, one line can hold many mistakes.
        let must_parse_past = if self.flow.is_some() { unsure.end } else { line_end(self.text, unsure.end) };
        let error = SyntaxError::new(span, message).with_repair(title, edits.clone());
        Guess { error, edits, must_parse_past, unsure, is_obvious: false }
    }
}

impl Guess {
    fn obvious(self) -> Self {
        Self { is_obvious: true, ..self }
    }

    /// Keeps the edits for recovery, but does not offer them.
    fn without_repair(mut self) -> Self {
        self.error.repair = None;
        self
    }
}

/// The possible causes, likeliest first.
pub fn guesses(site: &FailureSite) -> Vec<Guess> {
    if is_fatal(&site.failure.cause)
        || site.has_lone_cr()
        || site.suspect_lines().any(|line| line.span.len() > MAX_EDITED_LEN)
    {
        return Vec::new();
    }
    if matches!(site.failure.cause, Cause::UnknownAlias) {
        return quoting::guesses(site, site.line);
    }
    let mut guesses = indentation::tabs(site);
    guesses.extend(punctuation::missing_dash(site));
    guesses.extend(quoting::bad_escapes(site));
    guesses.extend(punctuation::items_after_empty_list(site));
    guesses.extend(indentation::dedented_continuation(site));
    if site.flow.is_some() {
        guesses.extend(brackets::guesses(site));
        guesses.extend(quoting::guesses(site, site.line));
    } else {
        guesses.extend(site.suspect_lines().flat_map(|line| punctuation::guesses(site, line)));
        guesses.extend(indentation::dedented_block_text(site));
        guesses.extend(site.suspect_lines().flat_map(|line| quoting::guesses(site, line)));
        guesses.extend(punctuation::missing_first_dash(site));
        guesses.extend(indentation::guesses(site));
    }
    guesses
}

/// Whether parsing cannot continue after this failure.
fn is_fatal(cause: &Cause) -> bool {
    cause.is_size_limit() || matches!(cause, Cause::TooManyAliases | Cause::SecondDocument)
}

/// The error for a failure that no guess explains.
pub fn unexplained(site: &FailureSite) -> SyntaxError {
    let (text, at) = (site.text, site.failure.at);
    let word = Span::new(at, at + rest(text, at).find([' ', ',', '\r', '\n']).unwrap_or(text.len() - at))
        .to(char_at(text, at));
    let message = match &site.failure.cause {
        Cause::TooManyValues => return SyntaxError::too_many_values(char_at(text, at)),
        Cause::TooDeep => {
            return SyntaxError::too_deep(char_at(text, at));
        }
        Cause::SecondDocument => return second_document(site),
        _ if site.has_lone_cr() => {
            "a lone carriage return does not end a line in YAML; save the file with LF or CRLF line ends"
        }
        Cause::TooManyAliases => {
            let message = format!(
                "aliases repeat one value more than the limit of {MAX_OCCURRENCES} times; write some of them out"
            );
            return SyntaxError::new(word, message);
        }
        Cause::UnknownAlias => "no anchor above has this alias's name; define it first with `&`, or quote the text",
        Cause::Tab => "YAML does not allow a tab in indentation; use spaces",
        Cause::Granit(ErrorKind::InvalidBlockScalarHeader) => "the text of a `|` or `>` block starts on the next line",
        Cause::EmptyKey => "a key is missing before this `:`",
        Cause::Granit(ErrorKind::MisplacedFlowCollectionEnd) => {
            "this bracket closes nothing; remove it, or add the opening one"
        }
        Cause::Granit(ErrorKind::CommentNotSeparated) => "a comment needs a space before its `#`",
        _ if site.flow.is_some() => {
            "this does not fit within brackets; separate the items with commas, and quote text that holds any of `,[]{}:`"
        }
        Cause::Granit(ErrorKind::SimpleKeyExpected) if !site.line.has_key_or_dash() => {
            return SyntaxError::new(site.line.content, "this line is neither `key: value` nor a `- ` item");
        }
        _ => "this is not valid YAML here; check the indentation, and put text with punctuation in quotes",
    };
    SyntaxError::new(word, message)
}

fn second_document(site: &FailureSite) -> SyntaxError {
    let line = site.line;
    let error = SyntaxError::new(line.content, "a second YAML document starts here, and only one is allowed");
    if line.content() != "---" {
        return error;
    }
    let error = SyntaxError::new(error.span, format!("{}; remove the `---`", error.message));
    if skip_trivia(site.text, line.span.end) < site.text.len() {
        return error;
    }
    error.with_repair("Remove the `---`", [Edit::delete(whole_lines(site.text, line.span))])
}

/// Ways to remove the faulty text so that the rest can be parsed, ordered from the smallest removal to the largest.
pub fn removals(site: &FailureSite, error: &SyntaxError) -> Vec<Guess> {
    if is_fatal(&site.failure.cause) {
        return Vec::new();
    }
    let values = site.suspect_lines().filter(Line::has_key_or_dash).map(|line| (line.extent(), "~"));
    let lines = site.suspect_lines().map(|line| (line.span, ""));
    let blocks = site.suspect_lines().map(|line| (line.span.to(line.extent()), ""));
    let removal = |(span, left): (Span, &str)| Guess {
        error: error.clone(),
        edits: vec![Edit::replace(span, left)],
        must_parse_past: span.end,
        unsure: span.to(error.span),
        is_obvious: false,
    };
    values.chain(lines).chain(blocks).filter(|(span, _)| !span.is_empty()).map(removal).collect()
}
