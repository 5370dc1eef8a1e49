//! The text of one file.

use std::any::Any;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use crate::text::{BOM, LineIndex, Position, Span, Unit};

/// One version of a file's text, with whatever has been worked out from it.
#[derive(Debug, Default)]
pub struct Content {
    /// As Roo reads it: bytes that are not UTF-8 are U+FFFD, and a byte order mark stays.
    pub text: String,
    /// The bytes on disk, if they are not UTF-8. Editing `text` would then lose some of them.
    pub undecoded: Option<Vec<u8>>,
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
        String::from_utf8(bytes).map_or_else(
            |error| {
                let text = String::from_utf8_lossy(error.as_bytes()).into_owned();
                Arc::new(Self { text, undecoded: Some(error.into_bytes()), ..Self::default() })
            },
            Self::new,
        )
    }

    /// An editor's buffer, in which every character counts towards a position.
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

    pub fn position(&self, offset: usize, unit: Unit) -> Position {
        let Position { line, column } = self.index().position(&self.text, offset, unit);
        Position { line: line + self.first_line, column }
    }

    pub fn offset(&self, position: Position, unit: Unit) -> usize {
        let line = position.line.saturating_sub(self.first_line);
        self.index().offset(&self.text, Position { line, ..position }, unit)
    }

    /// The line that holds `offset`, counted from 1 as people do.
    pub fn line_number(&self, offset: usize) -> usize {
        self.index().line_of(offset) + self.first_line + 1
    }

    /// The line that holds `offset`, without its line end.
    pub fn line_at(&self, offset: usize) -> Span {
        self.index().line(&self.text, self.index().line_of(offset))
    }

    /// Works out a `T` from this text once. The type is the key, so give each use a type of its own. This is all the
    /// incrementality there is: an unchanged file keeps its `Content`, and with it its parse and its token count.
    pub fn memo<T: Any + Send + Sync>(&self, compute: impl FnOnce(&str) -> T) -> Arc<T> {
        let memos = || self.memos.lock().unwrap_or_else(PoisonError::into_inner);
        let known = memos().iter().find_map(|memo| memo.clone().downcast().ok());
        known.unwrap_or_else(|| {
            let value = Arc::new(compute(&self.text));
            memos().push(value.clone());
            value
        })
    }

    fn index(&self) -> &LineIndex {
        let origin = if !self.shows_bom && self.text.starts_with(BOM) { BOM.len_utf8() } else { 0 };
        self.index.get_or_init(|| LineIndex::new(&self.text, origin))
    }
}
