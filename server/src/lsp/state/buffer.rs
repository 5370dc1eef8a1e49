//! A file that is open in the editor.

use std::sync::Arc;

use lsp_types::{Position, TextDocumentContentChangeEvent, TextDocumentItem, Url};
use ropey::Rope;

use crate::snapshot::{Content, limits};
use crate::text::{BOM, Unit};

/// A task that is in the queue on disk, but has never been in the queue's open buffer.
#[derive(Clone)]
pub struct PendingTask {
    pub id: String,
    pub line: String,
}

/// The text is a rope, so edits and clones are cheap. That matters for source files, whose text is only assembled when
/// a code action is requested.
#[derive(Clone)]
pub struct Buffer {
    /// The URI as the client sent it.
    pub uri: Url,
    pub version: i32,
    /// Whether the buffer is unedited since it was opened or saved.
    pub is_saved: bool,
    /// Whether the current text is known to have been on disk, because the editor saved it or the server read it.
    pub was_on_disk: bool,
    /// Where the last edit began. The server uses this in place of the cursor, which it does not know.
    pub last_edit: Option<Position>,
    /// In the queue's buffer, these are the tasks that a save would remove from disk.
    pub pending: Vec<PendingTask>,
    /// Whether this editor sends a byte order mark as part of the text. Most do not.
    sends_bom: bool,
    rope: Rope,
}

impl Buffer {
    pub fn new(item: TextDocumentItem) -> Self {
        let TextDocumentItem { uri, version, text, .. } = item;
        Self {
            uri,
            version,
            is_saved: true,
            was_on_disk: false,
            last_edit: None,
            pending: Vec::new(),
            sends_bom: text.starts_with(BOM),
            rope: Rope::from_str(&text),
        }
    }

    pub fn edit(&mut self, version: i32, changes: Vec<TextDocumentContentChangeEvent>, unit: Unit) {
        (self.version, self.is_saved, self.was_on_disk) = (version, false, false);
        for change in changes {
            self.last_edit = change.range.map(|range| range.start);
            match change.range {
                None => self.rope = Rope::from_str(&change.text),
                Some(range) => {
                    let (start, end) = (self.index(range.start, unit), self.index(range.end, unit));
                    self.rope.remove(start.min(end)..start.max(end));
                    self.rope.insert(start.min(end), &change.text);
                }
            }
        }
        self.update_pending(None);
    }

    /// Adds `task` to the pending tasks, and drops those that the text now contains: deleting them later is deliberate.
    pub fn update_pending(&mut self, task: Option<PendingTask>) {
        self.pending.extend(task);
        if !self.pending.is_empty() {
            let text = String::from(&self.rope);
            self.pending.retain(|task| !text.contains(&task.id));
        }
    }

    /// Returns the character index of `position`, clamped to the end of its line and of the text.
    fn index(&self, position: Position, unit: Unit) -> usize {
        let Some(line) = self.rope.get_line(position.line as usize) else { return self.rope.len_chars() };
        let line_end = line.chars_at(line.len_chars()).reversed().take_while(|c| matches!(c, '\r' | '\n')).count();
        let column = position.character as usize;
        let within = match unit {
            Unit::Utf8 => line.byte_to_char(column.min(line.len_bytes())),
            Unit::Utf16 => line.utf16_cu_to_char(column.min(line.len_utf16_cu())),
            Unit::Char => column,
        };
        self.rope.line_to_char(position.line as usize) + within.min(line.len_chars() - line_end)
    }

    /// A buffer over the size limit is ignored, and the file on disk is used instead.
    pub fn is_too_large(&self) -> bool {
        self.rope.len_bytes() as u64 > limits::FILE_BYTES
    }

    pub fn has_text(&self, text: &str) -> bool {
        self.rope == text
    }

    /// Compares with `text`, ignoring line endings and the byte order mark, which editors handle differently.
    pub fn has_lines_of(&self, text: &str) -> bool {
        self.has_text(text) || {
            let own = String::from(&self.rope);
            own.trim_start_matches(BOM).lines().eq(text.trim_start_matches(BOM).lines())
        }
    }

    /// Returns the file as Roo would read it after a save. The editor keeps the byte order mark and the encoding of the
    /// `stored` file, although it sends neither to the server.
    pub fn content(&self, stored: Option<&Arc<Content>>) -> Arc<Content> {
        let text = String::from(&self.rope);
        match stored {
            Some(stored) if self.is_saved && stored.misencoding().is_some() => stored.clone(),
            _ if text.starts_with(BOM) => Content::from_editor(text),
            Some(stored) if stored.text.starts_with(BOM) && !self.sends_bom => Content::new(format!("{BOM}{text}")),
            Some(stored) if stored.bytes() == text.as_bytes() => stored.clone(),
            _ => Content::from_editor(text),
        }
    }
}

#[cfg(test)]
mod tests {
    use lsp_types::Range;

    use super::*;

    fn open(text: &str) -> Buffer {
        Buffer::new(TextDocumentItem::new("file:///a".parse().unwrap(), "yaml".into(), 0, text.into()))
    }

    /// This also fails if a dependency switches on ropey's Unicode line breaks.
    #[test]
    fn the_rope_and_the_line_index_agree_on_every_position() {
        let pieces = ["a", "é", "🔍", "\n", "\r\n", "\r", "\u{2028}", "\u{85}", "\x0c"];
        let mut random = fastrand::Rng::with_seed(5);
        for unit in [Unit::Utf8, Unit::Utf16, Unit::Char] {
            let (mut buffer, mut text) = (open(""), String::new());
            for _ in 0..1500 {
                let mut ends = [(); 2].map(|()| Position::new(random.u32(..6), random.u32(..9)));
                ends.sort();
                let new: String = (0..random.usize(..7)).map(|_| random.choice(pieces).unwrap()).collect();
                let content = Content::from_editor(text.clone());
                let [start, end] = ends.map(|at| crate::lsp::convert::offset(&content, at, unit));
                text.replace_range(start..end, &new);
                let range = Some(Range::new(ends[0], ends[1]));
                buffer.edit(1, vec![TextDocumentContentChangeEvent { range, range_length: None, text: new }], unit);
                assert!(buffer.has_text(&text), "{text:?} at {ends:?} in {unit:?}");
            }
        }
    }

    #[test]
    fn a_byte_order_mark_that_the_editor_hides_still_counts() {
        let stored = Content::new("\u{feff}{}");
        let content = open("{ }").content(Some(&stored));
        assert_eq!(content.text, "\u{feff}{ }");
        assert_eq!(content.position(4, Unit::Utf16).column, 1);
    }
}
