//! The text of one file.

use std::any::Any;
use std::sync::{Arc, Mutex, OnceLock};

use encoding_rs::{Encoding, UTF_8};

use super::lock::lock;
use crate::text::{BOM, LineIndex, Position, Span, Unit};

/// Why a file is not plain UTF-8 text. An encoding is detected only from a byte order mark, and is never guessed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Misencoding {
    Utf16,
    /// The file has NUL bytes: it is binary, or UTF-16 without a byte order mark.
    Nul,
    NotUtf8,
}

impl Misencoding {
    /// The rest of a sentence that starts with the file's name.
    pub fn describe(self) -> &'static str {
        match self {
            Self::Utf16 => "is saved as UTF-16",
            Self::Nul => "holds NUL characters, as binary data and UTF-16 do",
            Self::NotUtf8 => "is not UTF-8",
        }
    }
}

/// One version of a file's text, with a cache of the values computed from it.
#[derive(Debug, Default)]
pub struct Content {
    /// The text as Roo reads it: invalid UTF-8 becomes U+FFFD, and a byte order mark is kept.
    pub text: String,
    /// The bytes on disk, if they are not UTF-8. Editing `text` would then lose some of them.
    undecoded: Option<Vec<u8>>,
    /// Whether a leading byte order mark takes up a column, as it does when an editor sends one.
    shows_bom: bool,
    first_line: usize,
    index: OnceLock<LineIndex>,
    memos: Mutex<Vec<Arc<dyn Any + Send + Sync>>>,
}

impl Content {
    pub fn new(text: impl Into<String>) -> Arc<Self> {
        Arc::new(Self { text: text.into(), ..Self::default() })
    }

    pub fn from_bytes(bytes: Vec<u8>) -> Arc<Self> {
        match String::from_utf8(bytes) {
            Ok(text) => Self::new(text),
            Err(error) => {
                let text = String::from_utf8_lossy(error.as_bytes()).into_owned();
                Arc::new(Self { text, undecoded: Some(error.into_bytes()), ..Self::default() })
            }
        }
    }

    /// The text of an editor's buffer, in which a byte order mark counts as a column.
    pub fn from_editor(text: String) -> Arc<Self> {
        Arc::new(Self { text, shows_bom: true, ..Self::default() })
    }

    /// Part of a streamed file, starting at the start of `first_line` (counted from 0).
    pub fn excerpt(first_line: usize, text: impl Into<String>) -> Arc<Self> {
        Arc::new(Self { text: text.into(), first_line, ..Self::default() })
    }

    pub fn bytes(&self) -> &[u8] {
        self.undecoded.as_deref().unwrap_or(self.text.as_bytes())
    }

    /// The bytes on disk for a span of the text.
    pub fn bytes_at(&self, span: Span) -> &[u8] {
        /// For each U+FFFD, the offset just after it in the text and on disk.
        struct Replacements(Vec<(u32, u32)>);
        let Some(bytes) = &self.undecoded else { return span.text(&self.text).as_bytes() };
        let replacements = self.memo(|_| {
            let ends = bytes.utf8_chunks().scan((0, 0), |(in_text, on_disk), chunk| {
                let (valid, invalid) = (chunk.valid().len() as u32, chunk.invalid().len() as u32);
                *in_text += valid + char::REPLACEMENT_CHARACTER.len_utf8() as u32;
                *on_disk += valid + invalid;
                (invalid > 0).then_some((*in_text, *on_disk))
            });
            Replacements([(0, 0)].into_iter().chain(ends).collect())
        });
        let on_disk = |at: usize| {
            let (in_text, on_disk) = replacements.0[replacements.0.partition_point(|(end, _)| *end as usize <= at) - 1];
            on_disk as usize + at - in_text as usize
        };
        &bytes[on_disk(span.start)..on_disk(span.end)]
    }

    pub fn misencoding(&self) -> Option<Misencoding> {
        // Cached, because every fix to the file calls this.
        struct HasNul(bool);
        match Encoding::for_bom(self.bytes()) {
            Some((encoding, _)) if encoding != UTF_8 => Some(Misencoding::Utf16),
            _ if self.memo(|_| HasNul(memchr::memchr(0, self.bytes()).is_some())).0 => Some(Misencoding::Nul),
            _ => self.undecoded.as_ref().map(|_| Misencoding::NotUtf8),
        }
    }

    /// Whether the text is so unreadable that only its encoding should be reported.
    pub fn is_garbled(&self) -> bool {
        matches!(self.misencoding(), Some(Misencoding::Utf16 | Misencoding::Nul))
    }

    /// The text decoded as its byte order mark says, if that is not UTF-8 and decoding loses nothing.
    pub fn transcoded(&self) -> Option<String> {
        let (text, encoding, has_errors) = UTF_8.decode(self.bytes());
        (encoding != UTF_8 && !has_errors && !text.contains('\0')).then(|| text.into_owned())
    }

    pub fn position(&self, offset: usize, unit: Unit) -> Position {
        let Position { line, column } = self.index().position(&self.text, offset, unit);
        Position { line: line + self.first_line, column }
    }

    pub fn offset(&self, position: Position, unit: Unit) -> usize {
        let line = position.line.saturating_sub(self.first_line);
        self.index().offset(&self.text, Position { line, ..position }, unit)
    }

    /// How many lines of the file come before this text.
    pub fn first_line(&self) -> usize {
        self.first_line
    }

    /// The one-based number of the line that contains `offset`.
    pub fn line_number(&self, offset: usize) -> usize {
        self.index().line_of(offset) + self.first_line + 1
    }

    /// The line that holds `offset`, without its line end.
    pub fn line_at(&self, offset: usize) -> Span {
        self.index().line(&self.text, self.index().line_of(offset))
    }

    /// Computes a `T` from this text once and caches it. The type is the cache key, so give each use its own type. An
    /// unchanged file keeps its `Content` between snapshots, so it is not parsed or counted again.
    pub fn memo<T: Any + Send + Sync>(&self, compute: impl FnOnce(&str) -> T) -> Arc<T> {
        let mut memos = lock(&self.memos);
        let known: Option<Arc<OnceLock<Arc<T>>>> = memos.iter().find_map(|memo| memo.clone().downcast().ok());
        let memo = known.unwrap_or_else(|| {
            let empty = Arc::new(OnceLock::new());
            memos.push(empty.clone());
            empty
        });
        drop(memos);
        memo.get_or_init(|| Arc::new(compute(&self.text))).clone()
    }

    /// Frees what [`Self::memo`] has cached.
    pub fn clear_memos(&self) {
        lock(&self.memos).clear();
    }

    fn index(&self) -> &LineIndex {
        let origin = if !self.shows_bom && self.text.starts_with(BOM) { BOM.len_utf8() } else { 0 };
        self.index.get_or_init(|| LineIndex::new(&self.text, origin))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_byte_order_mark_names_an_encoding() {
        let read = |bytes: &[u8]| {
            let content = Content::from_bytes(bytes.into());
            (content.misencoding(), content.transcoded())
        };
        assert_eq!(read(b"\xff\xfe\x14\x04a\0"), (Some(Misencoding::Utf16), Some("Дa".into())));
        assert_eq!(read(b"\xfe\xff\x04\x14"), (Some(Misencoding::Utf16), Some("Д".into())));
        assert_eq!(read(b"a\0b\0"), (Some(Misencoding::Nul), None));
        assert_eq!(read(b"Say \xc4\xe0"), (Some(Misencoding::NotUtf8), None));
        assert_eq!(read("\u{feff}é".as_bytes()), (None, None));
    }

    #[test]
    fn a_span_of_the_text_leads_back_to_its_bytes() {
        let content = Content::from_bytes(b"a\xe9\xe9 \xef\xbf\xbd \xf0\x9f b".into());
        let words = content.text.split(' ').map(|word| content.bytes_at(Span::of(word, &content.text)));
        assert_eq!(words.collect::<Vec<_>>(), [&b"a\xe9\xe9"[..], b"\xef\xbf\xbd", b"\xf0\x9f", b"b"]);
    }
}
