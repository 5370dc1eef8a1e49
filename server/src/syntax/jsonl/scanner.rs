//! Finds where one row ends and what it holds. It works on bytes, so that a stream need not be valid UTF-8.

use serde::de::IgnoredAny;

use super::{Cause, Filler, Row, Unreadable};
use crate::snapshot::Misencoding;
use crate::syntax::MAX_DEPTH;
use crate::text::Span;

const BOM_BYTES: &[u8] = "\u{feff}".as_bytes();

/// The state that is carried from one row to the next.
pub struct Scanner {
    /// The one-based number of the current line.
    pub line: usize,
    /// How many more bytes may be spent on objects that turn out to be broken. An unclosed object can be read to the
    /// end of the file, and so can the one on the next line. Once the budget is used up, an object must fit on its
    /// line.
    backtrack_budget: isize,
    pub is_at_start: bool,
    /// Whether an object was cut off by the end of the input, so that more input could change the rows from there on.
    pub reached_end: bool,
}

impl Default for Scanner {
    fn default() -> Self {
        Self { line: 1, backtrack_budget: 1 << 20, is_at_start: true, reached_end: false }
    }
}

impl Scanner {
    /// Skips blank lines from `at`, the end of a row. Returns the start of the next non-blank line, or of the last
    /// line.
    pub fn skip_blank_lines(&mut self, bytes: &[u8], mut at: usize) -> usize {
        if std::mem::take(&mut self.is_at_start) && bytes.starts_with(BOM_BYTES) {
            at += BOM_BYTES.len();
        }
        let blank = &bytes[at..bytes.len() - bytes[at..].trim_ascii_start().len()];
        self.line += count_line_ends(blank);
        memchr::memrchr2(b'\n', b'\r', blank).map_or(at, |last| at + last + 1)
    }

    /// The row whose first line starts at `start`.
    pub fn row(&mut self, bytes: &[u8], start: usize) -> Row {
        let bytes = if self.backtrack_budget > 0 { bytes } else { &bytes[..line_end(bytes, start)] };
        let mut row = Row { line: self.line, ..Row::default() };
        let mut at = start;
        while row.unreadable.is_none() {
            at = match &bytes[at..] {
                [] | [b'\n' | b'\r', ..] => break,
                [b' ' | b'\t' | b'\x0c', ..] => at + 1,
                [b'\\', b'n' | b'r', ..] => record_filler(&mut row, Filler::Escape, Span::new(at, at + 2)),
                [b'[' | b']' | b',', ..] => record_filler(&mut row, Filler::List, Span::new(at, at + 1)),
                rest if rest.starts_with(BOM_BYTES) => {
                    record_filler(&mut row, Filler::Bom, Span::new(at, at + BOM_BYTES.len()))
                }
                [b'{', ..] => self.object(bytes, start, at, &mut row),
                _ => mark_unreadable(&mut row, bytes, start, Span::new(at, line_end(bytes, at)), Cause::NotAnObject),
            };
        }
        row.span = Span::new(start, at);
        let more_lines = count_line_ends(&bytes[start..at]);
        row.is_spread = more_lines > 0;
        self.line += more_lines;
        self.backtrack_budget = self.backtrack_budget.saturating_add_unsigned(4 * row.span.len());
        row
    }

    /// Adds the object at `at` to the row that begins at `start`, and returns where it ends.
    fn object(&mut self, bytes: &[u8], start: usize, at: usize, row: &mut Row) -> usize {
        let mut values = serde_json::Deserializer::from_slice(&bytes[at..]).into_iter::<IgnoredAny>();
        if let Some(Err(error)) = values.next() {
            let fault = if error.is_eof() { bytes.len() } else { at + offset_of(&error, &bytes[at..]) };
            self.backtrack_budget = self.backtrack_budget.saturating_sub_unsigned(fault - at);
            self.reached_end |= error.is_eof();
            let span = Span::new(at, end_of_broken(bytes, start, at));
            return mark_unreadable(row, bytes, start, span, cause_of(&error, bytes, fault, span));
        }
        let end = at + values.byte_offset();
        if is_too_deep(&bytes[at..end]) {
            return mark_unreadable(row, bytes, start, Span::new(at, line_end(bytes, end)), Cause::TooDeep);
        }
        row.objects.push(Span::new(at, end));
        end
    }
}

fn record_filler(row: &mut Row, filler: Filler, span: Span) -> usize {
    if row.filler.is_none_or(|(known, _)| known != Filler::List && filler == Filler::List) {
        row.filler = Some((filler, span));
    }
    span.end
}

/// Marks the rest of the row as unreadable. If no object came before, any list brackets before it are included.
fn mark_unreadable(row: &mut Row, bytes: &[u8], start: usize, mut span: Span, cause: Cause) -> usize {
    if row.objects.is_empty() {
        span.start = start + indentation(&bytes[start..]);
        row.filler = None;
    }
    let cause = match &bytes[span.range()] {
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => Cause::Encoding(Misencoding::Utf16),
        text if text.contains(&0) => Cause::Encoding(Misencoding::Nul),
        _ => cause,
    };
    row.unreadable = Some(Unreadable { span, cause });
    span.end
}

fn cause_of(error: &serde_json::Error, bytes: &[u8], fault: usize, object: Span) -> Cause {
    if fault >= object.end {
        return Cause::CutOff;
    }
    let is_inside_character = |at: &usize| bytes[*at] & 0xc0 == 0x80;
    let start = (object.start..=fault).rfind(|at| !is_inside_character(at)).unwrap_or(fault);
    let end = (fault + 1..object.end).find(|at| !is_inside_character(at)).unwrap_or(object.end);
    let message = error.to_string();
    let reason = message.split(" at line ").next().unwrap_or_default();
    Cause::Invalid(reason.to_owned(), Span::new(start, end))
}

/// The offset of the byte that the parser stopped at.
fn offset_of(error: &serde_json::Error, bytes: &[u8]) -> usize {
    let line = error.line().checked_sub(2).and_then(|before| memchr::memchr_iter(b'\n', bytes).nth(before));
    let after = line.map_or(0, |end| end + 1) + error.column();
    // serde_json reports a control character in a string before consuming it, and any other error after.
    if error.to_string().starts_with("control character") { after } else { after.saturating_sub(1) }
}

/// Guesses from indentation where the broken object at `at` ends: it includes the indented lines below it and the `}`
/// that closes them. This keeps an object nested inside it from being read as an entry.
fn end_of_broken(bytes: &[u8], row_start: usize, at: usize) -> usize {
    let margin = indentation(&bytes[row_start..]);
    let mut end = line_end(bytes, at);
    let is_pretty = bytes[at + 1..end].trim_ascii().is_empty();
    while end < bytes.len() {
        let start = end + if bytes[end..].starts_with(b"\r\n") { 2 } else { 1 };
        let indent = indentation(&bytes[start..]);
        match bytes.get(start + indent) {
            Some(b'}') if indent <= margin => return line_end(bytes, start),
            Some(b'{') if !is_pretty => break,
            Some(first) if indent > margin && !first.is_ascii_whitespace() => end = line_end(bytes, start),
            _ => break,
        }
    }
    end
}

fn is_too_deep(object: &[u8]) -> bool {
    if object.len() <= 2 * MAX_DEPTH {
        return false;
    }
    let (mut depth, mut in_string, mut is_escaped) = (0, false, false);
    object.iter().any(|byte| {
        match byte {
            _ if is_escaped => is_escaped = false,
            b'\\' => is_escaped = true,
            b'"' => in_string = !in_string,
            b'{' | b'[' if !in_string => depth += 1,
            b'}' | b']' if !in_string => depth -= 1,
            _ => {}
        }
        depth > MAX_DEPTH
    })
}

fn indentation(line: &[u8]) -> usize {
    line.iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count()
}

pub fn line_end(bytes: &[u8], from: usize) -> usize {
    memchr::memchr2(b'\n', b'\r', &bytes[from..]).map_or(bytes.len(), |at| from + at)
}

pub fn count_line_ends(bytes: &[u8]) -> usize {
    memchr::memchr2_iter(b'\n', b'\r', bytes).filter(|&at| !bytes[at..].starts_with(b"\r\n")).count()
}
