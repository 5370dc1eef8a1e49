//! Guesses at why a text does not parse. A parser notices a mistake late and in its own terms, so the guesses look at
//! the lines around the failure as their author would.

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
const LONGEST: usize = 256 << 10;

/// A possible cause. All spans are into the source.
pub struct Guess {
    pub error: SyntaxError,
    /// What makes the text parse if the guess is right.
    pub edits: Vec<Edit>,
    /// The guess is wrong unless the edited text parses past this offset.
    pub settles: usize,
    pub unsure: Span,
    /// Whether the cause is plain to see, so that it holds even if the edits do not help.
    pub is_evident: bool,
}

/// What the guesses look at.
pub struct Scene<'a> {
    source: &'a Rewritten<'a>,
    original: &'a str,
    text: &'a str,
    failure: &'a Failure,
    /// The line of the failure.
    line: Line<'a>,
    /// The line where the token or the brackets start that the failure lies in.
    first_line: Line<'a>,
    /// The start of the outermost flow collection that is open.
    flow: Option<usize>,
}

impl<'a> Scene<'a> {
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

    /// The end of the outermost list item around the failure, with the dash of the next: in a modes file, of the mode.
    pub fn item_end(&self) -> usize {
        let items = std::iter::once(self.line).chain(self.line.ancestors()).filter(Line::is_item);
        let column = items.map(|item| item.indent()).min();
        let is_next = |below: &Line| column.is_none_or(|column| below.indent() <= column) && below.is_item();
        self.line.below().find(is_next).map_or(self.text.len(), |next| next.content.start)
    }

    fn has_lone_cr(&self) -> bool {
        self.suspects().any(|line| self.written(line.span).contains('\r'))
    }

    /// The lines that may be at fault.
    fn suspects(&self) -> impl Iterator<Item = Line<'a>> {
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
        let settles = if self.flow.is_some() { unsure.end } else { line_end(self.text, unsure.end) };
        let error = SyntaxError::new(span, message).with_repair(title, edits.clone());
        Guess { error, edits, settles, unsure, is_evident: false }
    }
}

impl Guess {
    fn evident(self) -> Self {
        Self { is_evident: true, ..self }
    }

    /// Keeps the edits for recovery, but does not offer them.
    fn without_repair(mut self) -> Self {
        self.error.repair = None;
        self
    }
}

/// The possible causes, likeliest first.
pub fn guesses(scene: &Scene) -> Vec<Guess> {
    if is_final(&scene.failure.cause) || scene.has_lone_cr() || scene.suspects().any(|line| line.span.len() > LONGEST) {
        return Vec::new();
    }
    if matches!(scene.failure.cause, Cause::UnknownAlias) {
        return quoting::guesses(scene, scene.line);
    }
    let mut guesses = indentation::tabs(scene);
    guesses.extend(punctuation::missing_dash(scene));
    guesses.extend(quoting::bad_escapes(scene));
    guesses.extend(punctuation::items_after_empty_list(scene));
    guesses.extend(indentation::dedented_continuation(scene));
    if scene.flow.is_some() {
        guesses.extend(brackets::guesses(scene));
        guesses.extend(quoting::guesses(scene, scene.line));
    } else {
        guesses.extend(scene.suspects().flat_map(|line| punctuation::guesses(scene, line)));
        guesses.extend(indentation::dedented_block_text(scene));
        guesses.extend(scene.suspects().flat_map(|line| quoting::guesses(scene, line)));
        guesses.extend(punctuation::missing_first_dash(scene));
        guesses.extend(indentation::guesses(scene));
    }
    guesses
}

/// Whether nothing is read past this failure.
fn is_final(cause: &Cause) -> bool {
    cause.is_size_limit() || matches!(cause, Cause::TooManyAliases | Cause::SecondDocument)
}

/// The error for a failure that no guess explains.
pub fn unexplained(scene: &Scene) -> SyntaxError {
    let (text, at) = (scene.text, scene.failure.at);
    let word = Span::new(at, at + rest(text, at).find([' ', ',', '\r', '\n']).unwrap_or(text.len() - at))
        .to(char_at(text, at));
    let message = match &scene.failure.cause {
        Cause::TooManyValues => return SyntaxError::too_many_values(char_at(text, at)),
        Cause::TooDeep => {
            return SyntaxError::too_deep(char_at(text, at));
        }
        Cause::SecondDocument => return second_document(scene),
        _ if scene.has_lone_cr() => {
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
        _ if scene.flow.is_some() => {
            "this does not fit within brackets; part the items with commas, and quote text that holds any of `,[]{}:`"
        }
        Cause::Granit(ErrorKind::SimpleKeyExpected) if !scene.line.has_owner() => {
            return SyntaxError::new(scene.line.content, "this line is neither `key: value` nor a `- ` item");
        }
        _ => "this is not valid YAML here; check the indentation, and put text with punctuation in quotes",
    };
    SyntaxError::new(word, message)
}

fn second_document(scene: &Scene) -> SyntaxError {
    let line = scene.line;
    let error = SyntaxError::new(line.content, "a second YAML document starts here, and only one is allowed");
    if line.content() != "---" {
        return error;
    }
    let error = SyntaxError::new(error.span, format!("{}; remove the `---`", error.message));
    match skip_trivia(scene.text, line.span.end) == scene.text.len() {
        true => error.with_repair("Remove the `---`", [Edit::delete(whole_lines(scene.text, line.span))]),
        false => error,
    }
}

/// Ways to drop the text at fault, so that the rest can be read. Those that drop least come first.
pub fn removals(scene: &Scene, error: &SyntaxError) -> Vec<Guess> {
    if is_final(&scene.failure.cause) {
        return Vec::new();
    }
    let values = scene.suspects().filter(Line::has_owner).map(|line| (line.extent(), "~"));
    let lines = scene.suspects().map(|line| (line.span, ""));
    let blocks = scene.suspects().map(|line| (line.span.to(line.extent()), ""));
    let removal = |(span, left): (Span, &str)| Guess {
        error: error.clone(),
        edits: vec![Edit::replace(span, left)],
        settles: span.end,
        unsure: span.to(error.span),
        is_evident: false,
    };
    values.chain(lines).chain(blocks).filter(|(span, _)| !span.is_empty()).map(removal).collect()
}
