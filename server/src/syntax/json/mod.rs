//! A JSON parser that accepts exactly what `JSON.parse` does. It reports each mistake and continues after it.

mod collections;
mod scalars;
#[cfg(test)]
mod tests;

pub(super) use scalars::unicode_escape;

use super::layout::{char_at, line_end, rest, skip_spaces, starts_line};
use super::rewritten::Rewritten;
use super::{MAX_ERRORS, Node, Parsed, Style, SyntaxError, Value, markers};
use crate::text::{BOM, Edit, Span, whole_lines};

/// Which mistakes are reported.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Dialect {
    Strict,
    /// Only what a YAML parser also rejects. Trailing commas, single quotes and bare words are allowed.
    ReadAsYaml,
    /// Like `ReadAsYaml`, but comments are allowed too, as in an editor's settings.
    WithComments,
}

/// Parses strict JSON. Duplicate keys all stay in the tree, and a lone surrogate escape becomes U+FFFD.
pub fn parse(text: &str) -> Parsed {
    parse_as(text, Dialect::Strict)
}

/// Parses JSON that may have comments and trailing commas.
pub fn parse_commented(text: &str) -> Parsed {
    parse_as(text, Dialect::WithComments)
}

pub(super) fn parse_as(text: &str, dialect: Dialect) -> Parsed {
    let source = Rewritten::new(text);
    let mut parsed = Reader::read(&source, dialect);
    if !parsed.errors.is_empty() {
        let mut marker_errors = Parsed::default();
        let cleared = markers::clear(&source, &mut marker_errors);
        if !marker_errors.errors.is_empty() {
            parsed = Reader::read(&cleared, dialect);
            parsed.errors.retain(|error| !marker_errors.is_unsure(error.span));
            parsed.errors.append(&mut marker_errors.errors);
            parsed.unsure.append(&mut marker_errors.unsure);
        }
    }
    if dialect == Dialect::Strict && text.starts_with(BOM) {
        let mark = char_at(text, 0);
        let message = "the file starts with a byte order mark (BOM), which JSON does not allow; save it without one";
        parsed
            .errors
            .push(SyntaxError::new(mark, message).with_repair("Remove the byte order mark", [Edit::delete(mark)]));
    }
    parsed.errors.sort_by_key(|error| error.span);
    parsed
}

struct Reader<'a> {
    source: &'a Rewritten<'a>,
    text: &'a str,
    dialect: Dialect,
    at: usize,
    /// The closing bracket of each open collection.
    closers: Vec<u8>,
    errors: Vec<SyntaxError>,
    unsure: Vec<Span>,
    /// Set once the parser has had to guess the structure. Later errors are probably caused by that guess.
    is_out_of_sync: bool,
    /// The number of mistakes that did not get an error of their own.
    mistakes: usize,
    values: usize,
}

impl<'a> Reader<'a> {
    fn read(source: &'a Rewritten<'a>, dialect: Dialect) -> Parsed {
        let mut reader = Self {
            source,
            text: source.text(),
            dialect,
            at: 0,
            closers: Vec::new(),
            errors: Vec::new(),
            unsure: Vec::new(),
            is_out_of_sync: false,
            mistakes: 0,
            values: 1,
        };
        let root = reader.document();
        let errors = reader.errors.into_iter().map(|error| source.locate(error)).collect();
        Parsed { root, errors, unsure: reader.unsure.into_iter().map(|span| source.original(span)).collect() }
    }

    fn document(&mut self) -> Option<Node> {
        self.skip_trivia();
        if self.peek().is_none() {
            self.report(SyntaxError::new(Span::at(0), "there is no JSON value here; write at least `{}`"));
            return None;
        }
        let root = self.value();
        self.skip_trivia();
        if self.peek().is_some() {
            let extra = Span::new(self.at, line_end(self.text, self.at));
            let error = SyntaxError::new(
                extra,
                "text follows the end of the JSON value; remove it, or a bracket that closes too early",
            );
            if rest(self.text, self.at).bytes().all(|byte| b"]},; \t\r\n".contains(&byte)) && !self.is_out_of_sync {
                let surplus = Span::new(self.at, self.text.trim_end().len());
                self.report(error.with_repair("Remove the extra text", [Edit::delete(surplus)]));
            } else {
                self.report_and_lose_sync(error);
                self.unsure.push(Span::new(0, self.text.len()));
            }
        }
        Some(root)
    }

    fn value(&mut self) -> Node {
        match self.peek() {
            Some(b'{') => self.object(),
            Some(b'[') => self.list(),
            _ if self.is_at_quote() => self.string(false),
            _ => self.bare_value(),
        }
    }

    fn peek(&self) -> Option<u8> {
        self.text.as_bytes().get(self.at).copied()
    }

    fn node(&self, start: usize, value: Value, style: Style) -> Node {
        Node { span: self.source.original(Span::new(start, self.at)), value, style }
    }

    /// Skips whitespace. Comments and unusual spaces are skipped too, and reported.
    fn skip_trivia(&mut self) {
        loop {
            match self.peek() {
                Some(b' ' | b'\n' | b'\r' | b'\t') => self.at += 1,
                Some(b'/' | b'#') if self.is_at_comment() => self.comment(),
                Some(0x0b | 0x0c | 0x80..) if rest(self.text, self.at).starts_with(is_unusual_space) => {
                    self.unusual_spaces()
                }
                _ => return,
            }
        }
    }

    fn is_at_comment(&self) -> bool {
        ["//", "/*", "#"].iter().any(|opener| rest(self.text, self.at).starts_with(opener))
    }

    fn comment(&mut self) {
        let (text, start) = (self.text, self.at);
        self.at = match text[start..].strip_prefix("/*") {
            Some(body) => body.find("*/").map_or(text.len(), |length| start + length + "/**/".len()),
            None => line_end(text, start),
        };
        if self.dialect == Dialect::WithComments {
            return;
        }
        let comment = Span::new(start, self.at);
        let fills_lines = starts_line(text, start) && rest(text, skip_spaces(text, self.at)).starts_with(['\r', '\n']);
        let removed = if fills_lines {
            whole_lines(text, comment)
        } else {
            Span::new(text[..start].trim_end_matches([' ', '\t']).len(), self.at)
        };
        let error = SyntaxError::new(comment, "JSON has no comments; remove this one")
            .with_repair("Remove the comment", [Edit::delete(removed)]);
        if text[start..].starts_with('#') { self.report_if_strict(error) } else { self.report(error) }
    }

    fn unusual_spaces(&mut self) {
        let start = self.at;
        self.at = self.text.len() - self.text[start..].trim_start_matches(is_unusual_space).len();
        let run = Span::new(start, self.at);
        let spaces = " ".repeat(run.text(self.text).chars().filter(|c| c.is_whitespace()).count());
        let message = "a no-break space or other invisible character is between values; use ordinary spaces";
        self.report_recurring(
            SyntaxError::new(run, message).with_repair("Use ordinary spaces", [Edit::replace(run, spaces)]),
        );
    }

    fn report(&mut self, error: SyntaxError) {
        if self.errors.len() < MAX_ERRORS {
            self.errors.push(error);
        } else {
            self.give_up();
        }
    }

    fn report_if_strict(&mut self, error: SyntaxError) {
        match self.dialect {
            Dialect::Strict => self.report(error),
            Dialect::ReadAsYaml | Dialect::WithComments => self.count_unreported(),
        }
    }

    /// Counts a mistake that gets no error of its own, and stops parsing if there are too many.
    fn count_unreported(&mut self) {
        const MAX_MISTAKES: usize = 20_000;
        self.mistakes += 1;
        if self.mistakes > MAX_MISTAKES {
            self.give_up();
        }
    }

    /// Reports a kind of mistake that tends to recur in a file. It gets one error, whose repair covers every
    /// occurrence.
    fn report_recurring(&mut self, error: SyntaxError) {
        let Some(first) = self.errors.iter_mut().find(|first| first.message == error.message) else {
            return self.report_if_strict(error);
        };
        if let (Some(repair), Some(more)) = (&mut first.repair, error.repair) {
            repair.edits.extend(more.edits);
        }
        self.count_unreported();
    }

    /// Reports a mistake in the structure, unless an earlier one explains it.
    fn report_structure(&mut self, error: SyntaxError) {
        if self.is_out_of_sync || self.is_near_last_error(&error) {
            self.report_and_lose_sync(error)
        } else {
            self.report(error)
        }
    }

    /// Reports a mistake after which the structure can only be guessed.
    fn report_and_lose_sync(&mut self, error: SyntaxError) {
        if std::mem::replace(&mut self.is_out_of_sync, true) {
            return self.count_unreported();
        }
        self.unsure.push(Span::new(error.span.start.min(self.at), self.text.len()));
        if !self.is_near_last_error(&error) {
            self.report(error);
        } else if let Some(last) = self.errors.last_mut() {
            // The previous error was probably misdiagnosed, so its repair is not offered.
            last.repair = None;
        }
    }

    /// Whether `error` comes so soon after another that both likely have one cause.
    fn is_near_last_error(&self, error: &SyntaxError) -> bool {
        const NEAR: usize = 12;
        // A bad escape does not disturb the structure.
        self.errors.last().filter(|last| !last.span.text(self.text).starts_with('\\')).is_some_and(|last| {
            let gap = Span::new(last.span.end.min(error.span.start), error.span.start);
            gap.len() <= NEAR && !gap.text(self.text).contains('\n')
        })
    }

    fn give_up(&mut self) {
        self.unsure.push(Span::new(self.at, self.text.len()));
        self.is_out_of_sync = true;
        self.at = self.text.len();
    }
}

fn is_unusual_space(c: char) -> bool {
    (c.is_whitespace() && !matches!(c, ' ' | '\t' | '\n' | '\r')) || matches!(c, BOM | '\u{200b}'..='\u{200d}')
}
