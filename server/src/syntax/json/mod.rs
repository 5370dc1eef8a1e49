//! JSON, with the verdict of `JSON.parse`. One pass reads the text, names each mistake and carries on after it.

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
    /// Only those that a YAML parser minds too: not a trailing comma, single quotes or a bare word.
    ReadAsYaml,
    /// Nor a comment, as in an editor's settings.
    Commented,
}

/// Parses strict JSON. Both of two equal keys stay in the tree, and a lone surrogate escape reads as U+FFFD.
pub fn parse(text: &str) -> Parsed {
    parse_as(text, Dialect::Strict)
}

/// Parses JSON that may have comments and trailing commas.
pub fn parse_commented(text: &str) -> Parsed {
    parse_as(text, Dialect::Commented)
}

pub(super) fn parse_as(text: &str, dialect: Dialect) -> Parsed {
    let source = Rewritten::new(text);
    let mut parsed = Reader::read(&source, dialect);
    if !parsed.errors.is_empty() {
        let mut damage = Parsed::default();
        let cleared = markers::clear(&source, &mut damage);
        if !damage.errors.is_empty() {
            parsed = Reader::read(&cleared, dialect);
            parsed.errors.retain(|error| !damage.is_unsure(error.span));
            parsed.errors.append(&mut damage.errors);
            parsed.unsure.append(&mut damage.unsure);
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
    /// Set once the structure is a guess. What then looks out of place is likely an effect of that guess.
    is_lost: bool,
    /// How many mistakes were met, whether reported or not.
    mistakes: usize,
    values: usize,
}

impl<'a> Reader<'a> {
    fn read(source: &'a Rewritten<'a>, dialect: Dialect) -> Parsed {
        let (closers, errors, unsure) = Default::default();
        let mut reader = Self {
            source,
            text: source.text(),
            dialect,
            at: 0,
            closers,
            errors,
            unsure,
            is_lost: false,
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
            if rest(self.text, self.at).bytes().all(|byte| b"]},; \t\r\n".contains(&byte)) && !self.is_lost {
                let surplus = Span::new(self.at, self.text.trim_end().len());
                self.report(error.with_repair("Remove the surplus", [Edit::delete(surplus)]));
            } else {
                self.lose_track(error);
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

    /// Skips white space, and reports what only looks like it.
    fn skip_trivia(&mut self) {
        loop {
            match self.peek() {
                Some(b' ' | b'\n' | b'\r' | b'\t') => self.at += 1,
                Some(b'/' | b'#') if self.is_at_comment() => self.comment(),
                Some(0x0b | 0x0c | 0x80..) if rest(self.text, self.at).starts_with(is_odd_space) => self.odd_spaces(),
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
        if self.dialect == Dialect::Commented {
            return;
        }
        let comment = Span::new(start, self.at);
        let fills_lines = starts_line(text, start) && rest(text, skip_spaces(text, self.at)).starts_with(['\r', '\n']);
        let removed = match fills_lines {
            true => whole_lines(text, comment),
            false => Span::new(text[..start].trim_end_matches([' ', '\t']).len(), self.at),
        };
        let error = SyntaxError::new(comment, "JSON has no comments; remove this one")
            .with_repair("Remove the comment", [Edit::delete(removed)]);
        if text[start..].starts_with('#') { self.report_if_strict(error) } else { self.report(error) }
    }

    fn odd_spaces(&mut self) {
        let start = self.at;
        self.at = self.text.len() - self.text[start..].trim_start_matches(is_odd_space).len();
        let run = Span::new(start, self.at);
        let spaces = " ".repeat(run.text(self.text).chars().filter(|c| c.is_whitespace()).count());
        let message = "a no-break space or other invisible character stands between values; use ordinary spaces";
        self.report_habit(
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
            Dialect::ReadAsYaml | Dialect::Commented => self.pass_over(),
        }
    }

    /// Counts a mistake that gets no error of its own. A text that is all mistakes is not worth reading to its end.
    fn pass_over(&mut self) {
        const MAX_MISTAKES: usize = 20_000;
        self.mistakes += 1;
        if self.mistakes > MAX_MISTAKES {
            self.give_up();
        }
    }

    /// Reports a mistake that tends to run through a whole file once, with one repair for all its places.
    fn report_habit(&mut self, error: SyntaxError) {
        let Some(first) = self.errors.iter_mut().find(|first| first.message == error.message) else {
            return self.report_if_strict(error);
        };
        if let (Some(repair), Some(more)) = (&mut first.repair, error.repair) {
            repair.edits.extend(more.edits);
        }
        self.pass_over();
    }

    /// Reports a mistake in the structure, unless an earlier one explains it.
    fn report_structure(&mut self, error: SyntaxError) {
        if self.is_lost || self.is_near_last_error(&error) { self.lose_track(error) } else { self.report(error) }
    }

    /// Reports a mistake after which the structure can only be guessed.
    fn lose_track(&mut self, error: SyntaxError) {
        if std::mem::replace(&mut self.is_lost, true) {
            return self.pass_over();
        }
        self.unsure.push(Span::new(error.span.start.min(self.at), self.text.len()));
        if !self.is_near_last_error(&error) {
            self.report(error);
        } else if let Some(last) = self.errors.last_mut() {
            // That error was not quite what it seemed.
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
        self.is_lost = true;
        self.at = self.text.len();
    }
}

fn is_odd_space(c: char) -> bool {
    (c.is_whitespace() && !matches!(c, ' ' | '\t' | '\n' | '\r')) || matches!(c, BOM | '\u{200b}'..='\u{200d}')
}
