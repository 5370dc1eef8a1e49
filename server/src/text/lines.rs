//! Lines and columns. LF, CRLF and a lone CR each end a line, as in the Language Server Protocol.

use super::{BOM, Span};

/// What a column counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    Utf8,
    Utf16,
    Char,
}

impl Unit {
    fn width(self, c: char) -> usize {
        match self {
            Self::Utf8 => c.len_utf8(),
            Self::Utf16 => c.len_utf16(),
            Self::Char => 1,
        }
    }
}

/// A line and a column, both counted from 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

/// Converts between offsets and positions. Each method takes the text that the index was built from.
#[derive(Debug)]
pub struct LineIndex {
    starts: Vec<usize>,
    /// One checkpoint about every [`Self::STRIDE`] bytes, so that computing a column stays cheap on a very long line.
    checkpoints: Vec<Checkpoint>,
}

/// A byte offset, with the number of characters and of UTF-16 code units before it.
#[derive(Clone, Copy, Debug, Default)]
struct Checkpoint {
    offset: usize,
    chars: usize,
    utf16_units: usize,
}

impl LineIndex {
    const STRIDE: usize = 1024;

    /// Indexes `text` from the offset `origin`, which lets the caller skip a byte order mark that editors hide.
    pub fn new(text: &str, origin: usize) -> Self {
        let bytes = text.as_bytes();
        let breaks = memchr::memchr2_iter(b'\n', b'\r', bytes);
        let ends = breaks.filter(|&at| bytes[at] == b'\n' || bytes.get(at + 1) != Some(&b'\n'));
        let starts = std::iter::once(origin).chain(ends.map(|at| at + 1)).collect();

        let mut last = Checkpoint::default();
        let mut checkpoints = vec![last];
        for offset in (Self::STRIDE..text.len()).step_by(Self::STRIDE) {
            let offset = text.floor_char_boundary(offset);
            let piece = &text[last.offset..offset];
            last.offset = offset;
            let chars = piece.chars().count();
            last.chars += chars;
            last.utf16_units += if piece.is_ascii() { chars } else { piece.encode_utf16().count() };
            checkpoints.push(last);
        }
        Self { starts, checkpoints }
    }

    pub fn line_of(&self, offset: usize) -> usize {
        self.starts.partition_point(|&start| start <= offset).saturating_sub(1)
    }

    /// A line without its line end. Past the last line, the empty span at the end of the text.
    pub fn line(&self, text: &str, line: usize) -> Span {
        let Some(&start) = self.starts.get(line) else { return Span::at(text.len()) };
        let end = self.starts.get(line + 1).copied().unwrap_or(text.len());
        Span::new(start, start + text[start..end].trim_end_matches(['\r', '\n']).len())
    }

    pub fn position(&self, text: &str, offset: usize, unit: Unit) -> Position {
        let line = self.line_of(offset);
        let span = self.line(text, line);
        let offset = text.floor_char_boundary(offset.clamp(span.start, span.end));
        Position { line, column: self.units_before(text, offset, unit) - self.units_before(text, span.start, unit) }
    }

    /// The offset of `position`. A position past the end of its line, or of the text, is clamped to that end.
    pub fn offset(&self, text: &str, position: Position, unit: Unit) -> usize {
        let span = self.line(text, position.line);
        let mut column = 0;
        for (at, c) in span.text(text).char_indices() {
            column += unit.width(c);
            if column > position.column {
                return span.start + at;
            }
        }
        span.end
    }

    fn units_before(&self, text: &str, offset: usize, unit: Unit) -> usize {
        let before = self.checkpoints[self.checkpoints.partition_point(|point| point.offset <= offset) - 1];
        match unit {
            Unit::Utf8 => offset,
            Unit::Char => before.chars + text[before.offset..offset].chars().count(),
            Unit::Utf16 => before.utf16_units + text[before.offset..offset].encode_utf16().count(),
        }
    }
}

/// Each line of `text` with its span, without line ends or a leading byte order mark.
pub fn lines(text: &str) -> impl Iterator<Item = (Span, &str)> {
    let mut rest = text.strip_prefix(BOM).unwrap_or(text);
    std::iter::from_fn(move || {
        if rest.is_empty() {
            return None;
        }
        let (line, tail) = rest.split_at(memchr::memchr2(b'\n', b'\r', rest.as_bytes()).unwrap_or(rest.len()));
        rest = &tail[line_end_len(tail)..];
        Some((Span::of(line, text), line))
    })
}

/// The line that holds `offset`, without its line end or a byte order mark.
pub fn line_around(text: &str, offset: usize) -> Span {
    let (bytes, offset) = (text.as_bytes(), offset.min(text.len()));
    let first = if text.starts_with(BOM) { BOM.len_utf8() } else { 0 };
    let start = memchr::memrchr2(b'\n', b'\r', &bytes[..offset]).map_or(first, |at| at + 1);
    let end = memchr::memchr2(b'\n', b'\r', &bytes[offset..]).map_or(text.len(), |at| offset + at);
    Span::new(start, end)
}

/// The lines that `span` touches, with the last one's line end.
pub fn whole_lines(text: &str, span: Span) -> Span {
    let end = line_around(text, span.end).end;
    Span::new(line_around(text, span.start).start, end + line_end_len(&text[end..]))
}

/// The line ending to use for lines that are added to `text`: the one that its first line has.
pub fn line_ending(text: &str) -> &'static str {
    // Every fix calls this, so only the start of a very long first line is searched.
    match memchr::memchr(b'\n', &text.as_bytes()[..text.len().min(1 << 16)]) {
        Some(at) if text[..at].ends_with('\r') => "\r\n",
        _ => "\n",
    }
}

fn line_end_len(rest: &str) -> usize {
    if rest.starts_with("\r\n") { 2 } else { usize::from(!rest.is_empty()) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_line_end_counts() {
        let found: Vec<_> = lines("\u{feff}a\r\nb\rc\n\nd").map(|(_, line)| line).collect();
        assert_eq!(found, ["a", "b", "c", "", "d"]);
        assert_eq!(LineIndex::new("a\r\nb\rc\n", 0).line_of(7), 3);
    }

    #[test]
    fn columns_count_the_chosen_unit() {
        let text = format!("x\n{}🔍é!", "é".repeat(2000));
        let index = LineIndex::new(&text, 0);
        let offset = text.find('!').unwrap();
        for (unit, column) in [(Unit::Utf8, 4006), (Unit::Utf16, 2003), (Unit::Char, 2002)] {
            assert_eq!(index.position(&text, offset, unit), Position { line: 1, column });
            assert_eq!(index.offset(&text, Position { line: 1, column }, unit), offset);
        }
    }

    #[test]
    fn positions_past_the_end_are_clamped() {
        let text = "ab\r\ncd";
        let index = LineIndex::new(text, 0);
        assert_eq!(index.offset(text, Position { line: 0, column: 9 }, Unit::Utf16), 2);
        assert_eq!(index.offset(text, Position { line: 9, column: 0 }, Unit::Utf16), 6);
    }

    #[test]
    fn whole_lines_take_their_line_end() {
        assert_eq!(whole_lines("a\r\nbc\r\nd", Span::new(4, 5)), Span::new(3, 7));
    }
}
