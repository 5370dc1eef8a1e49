//! The rows of a file of any length, in bounded memory.

use std::borrow::Cow;
use std::io::{self, Read};

use super::scanner::{Scanner, count_line_ends, line_end};
use super::{Cause, Row, Unreadable};
use crate::text::Span;

/// The longest line that is read, in bytes.
pub const LINE_LIMIT: usize = 1 << 20;

/// How much of an overlong line is kept to show it.
const SHOWN_BYTES: usize = 200;

/// A position between two rows, from which a later stream can resume.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bookmark {
    pub offset: u64,
    /// The one-based line number.
    pub line: usize,
}

impl Bookmark {
    pub const START: Self = Self { offset: 0, line: 1 };
}

pub struct Stream<R> {
    reader: R,
    scanner: Scanner,
    window: Vec<u8>,
    /// The first byte of the window that no row has covered.
    at: usize,
    /// How many bytes of the file lie before the window.
    dropped: u64,
    is_exhausted: bool,
    overlong_head: Vec<u8>,
}

/// A row, and the bytes that its spans refer to.
pub struct StreamedRow<'a> {
    pub row: Row,
    /// The offset in the file at which the row ends.
    end: u64,
    /// Whether this row and all earlier ones stay the same if more lines are appended to the file.
    pub is_settled: bool,
    bytes: &'a [u8],
}

impl StreamedRow<'_> {
    /// The text under one of the row's spans.
    pub fn text(&self, span: Span) -> Cow<'_, str> {
        String::from_utf8_lossy(&self.bytes[span.range()])
    }

    /// The position in the file of an offset in this row.
    pub fn bookmark(&self, at: usize) -> Bookmark {
        let row = &self.row;
        let lines = if row.is_spread { count_line_ends(&self.bytes[row.span.start..at]) } else { 0 };
        Bookmark { offset: self.end - (row.span.end - at) as u64, line: row.line + lines }
    }

    /// The line on which `span` starts: its number, its text, and the part of `span` that lies in that text.
    pub fn excerpt(&self, span: Span) -> (usize, String, Span) {
        let before = self.text(Span::new(self.row.span.start, span.start));
        let head = before.rsplit(['\r', '\n']).next().unwrap_or_default();
        let end = line_end(&self.bytes[..self.row.span.end], span.start);
        let marked = self.text(Span::new(span.start, span.end.min(end)));
        let text = format!("{head}{marked}{}", self.text(Span::new(span.end.min(end), end)));
        (self.row.line + before.matches('\n').count(), text, Span::new(head.len(), head.len() + marked.len()))
    }
}

impl<R: Read> Stream<R> {
    pub fn new(reader: R) -> Self {
        Self {
            reader,
            scanner: Scanner::default(),
            window: Vec::new(),
            at: 0,
            dropped: 0,
            is_exhausted: false,
            overlong_head: Vec::new(),
        }
    }

    /// Resumes where an earlier stream stopped. `reader` must already be positioned at `from`.
    pub fn resume(reader: R, from: Bookmark) -> Self {
        let mut stream = Self { dropped: from.offset, ..Self::new(reader) };
        stream.scanner.line = from.line;
        stream.scanner.is_at_start = from.offset == 0;
        stream
    }

    pub fn next_row(&mut self) -> io::Result<Option<StreamedRow<'_>>> {
        self.skip_blank_lines()?;
        if self.is_exhausted && self.window[self.at..].trim_ascii_start().is_empty() {
            return Ok(None);
        }
        if line_end(&self.window, self.at) - self.at > LINE_LIMIT {
            return self.skip_overlong_line().map(Some);
        }
        let row = self.scanner.row(&self.window, self.at);
        self.at = row.span.end;
        // The indented lines that follow a broken object would belong to it.
        let is_settled = row.unreadable.is_none() && !(self.is_exhausted && self.scanner.reached_end);
        Ok(Some(StreamedRow { row, end: self.dropped + self.at as u64, is_settled, bytes: &self.window }))
    }

    fn skip_blank_lines(&mut self) -> io::Result<()> {
        self.fill()?;
        loop {
            // A CR that ends the window may be half of a line end.
            let held_back = usize::from(!self.is_exhausted && self.window.ends_with(b"\r"));
            self.at = self.scanner.skip_blank_lines(&self.window[..self.window.len() - held_back], self.at);
            if !self.fill()? {
                return Ok(());
            }
        }
    }

    fn skip_overlong_line(&mut self) -> io::Result<StreamedRow<'_>> {
        self.overlong_head = self.window[self.at..self.at + SHOWN_BYTES].to_vec();
        loop {
            self.at = line_end(&self.window, self.at);
            if self.at < self.window.len() || !self.fill()? {
                break;
            }
        }
        let span = Span::new(0, SHOWN_BYTES);
        let unreadable = Some(Unreadable { span, cause: Cause::TooLong });
        let row = Row { span, line: self.scanner.line, unreadable, ..Row::default() };
        Ok(StreamedRow { row, end: self.dropped + self.at as u64, is_settled: true, bytes: &self.overlong_head })
    }

    /// Refills the window unless it has more than [`LINE_LIMIT`] unread bytes. Returns whether it had to read.
    fn fill(&mut self) -> io::Result<bool> {
        if self.is_exhausted || self.window.len() - self.at > LINE_LIMIT + 1 {
            return Ok(false);
        }
        self.window.drain(..self.at);
        self.dropped += std::mem::take(&mut self.at) as u64;
        let wanted = 3 * LINE_LIMIT;
        self.is_exhausted = self.reader.by_ref().take(wanted as u64).read_to_end(&mut self.window)? < wanted;
        Ok(true)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn summary(bytes: &[u8]) -> Vec<(usize, usize, bool)> {
        let mut stream = Stream::new(bytes);
        std::iter::from_fn(|| {
            stream.next_row().unwrap().map(|s| (s.row.line, s.row.objects.len(), s.row.is_too_large()))
        })
        .collect()
    }

    #[test]
    fn skips_an_overlong_line_and_goes_on() {
        let line = |length: usize| format!("{{\"a\":\"{}\"}}\r\n", "x".repeat(length - 8));
        let text = line(LINE_LIMIT) + &line(LINE_LIMIT + 1) + &line(7 * LINE_LIMIT) + "{}";
        assert_eq!(summary(text.as_bytes()), [(1, 1, false), (2, 0, true), (3, 0, true), (4, 1, false)]);
    }

    #[test]
    fn counts_lines_across_windows() {
        let text = " ".to_owned() + &"\r\n".repeat(2 * LINE_LIMIT) + "{}";
        assert_eq!(summary(text.as_bytes()), [(2 * LINE_LIMIT + 1, 1, false)]);
    }

    #[test]
    fn an_excerpt_survives_bytes_that_are_not_utf8() {
        let mut stream = Stream::new(&b"\n{\n \"\xff\": oops\n}"[..]);
        let streamed = stream.next_row().unwrap().unwrap();
        let (line, text, span) = streamed.excerpt(streamed.row.flaw().unwrap().0);
        assert_eq!((line, text.as_str(), span.text(&text)), (3, " \"\u{fffd}\": oops", "o"));
    }
}
