//! Finds where the cursor is in incomplete YAML or JSON.
//!
//! A parser would have to give up or guess. This scanner only follows indentation, brackets and quotes, and closes each
//! at the end of its line or block, so that a mistake in one place does not affect another.

use crate::syntax::MAX_DEPTH;
use crate::text::{Span, line_around, lines};

/// The path element that stands for an item of a list.
pub const ITEM: &str = "-";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    Key,
    /// After `key:` on the same line, or anywhere in brackets.
    Value,
    /// At the start of a line or after a dash, where either a key or a value may begin.
    Start,
}

#[derive(Clone, Debug)]
pub struct Context {
    /// The keys that lead to the cursor's value, or to the mapping that has the cursor's key. A list adds [`ITEM`].
    pub path: Vec<String>,
    pub slot: Slot,
    /// The word at the cursor, including its quotes.
    pub span: Span,
    /// Whether a `:` follows already.
    pub has_colon: bool,
    pub is_in_brackets: bool,
    /// Whether the whole document is in brackets.
    pub is_json: bool,
    /// How many items of the innermost list come before the cursor.
    pub index: usize,
    /// The other keys of the mapping, or the other names in the list, before and after the cursor.
    pub siblings: Vec<String>,
}

/// Returns `None` in a comment and in a multi-line scalar.
pub fn at(text: &str, within: Span, cursor: usize) -> Option<Context> {
    let mut scanner =
        Scanner { text, cursor, frames: Vec::new(), scalar_indent: None, found: None, cursor_depth: None };
    let own = line_around(text, cursor);
    let before = lines(Span::new(within.start, own.start).text(text)).map(|(_, line)| line);
    let after = lines(Span::new(own.end, within.end.max(own.end)).text(text)).skip(1).map(|(_, line)| line);
    before.chain([own.text(text)]).chain(after).for_each(|line| scanner.line(line));
    while scanner.pop() {}
    scanner.found
}

/// A mapping or a list that is open.
#[derive(Default)]
struct Frame {
    is_list: bool,
    /// The column of its keys or dashes, or `None` inside brackets.
    column: Option<usize>,
    /// The key whose value is being read.
    key: Option<String>,
    index: usize,
    names: Vec<String>,
}

struct Scanner<'a> {
    text: &'a str,
    cursor: usize,
    frames: Vec<Frame>,
    /// Lines that are indented further than this continue a scalar.
    scalar_indent: Option<usize>,
    found: Option<Context>,
    /// The depth of the frame around the cursor, until that closes.
    cursor_depth: Option<usize>,
}

impl<'a> Scanner<'a> {
    fn line(&mut self, line: &'a str) {
        let rest = self.skip_blanks(line);
        let column = line.len() - rest.len();
        let is_empty = rest.is_empty() || rest.starts_with('#');
        if (is_empty && !self.is_at_cursor(rest)) || self.scalar_indent.is_some_and(|limit| column > limit) {
            return;
        }
        self.scalar_indent = None;
        let block_column = self.frames.iter().rev().find_map(|frame| frame.column);
        if block_column.is_some_and(|limit| column <= limit) && !rest.starts_with([']', '}']) {
            while self.is_in_brackets() && self.pop() {}
        }
        if self.is_in_brackets() { self.flow(rest) } else { self.block(line, rest) }
    }

    fn block(&mut self, line: &'a str, mut rest: &'a str) {
        let column_of = |rest: &str| line.len() - rest.len();
        while self.frames.last().is_some_and(|frame| frame.column > Some(column_of(rest))) && self.pop() {}
        while let Some(item) = rest.strip_prefix("- ").or((rest == "-").then(|| &rest[1..])) {
            match self.frames.last_mut().filter(|frame| frame.is_list && frame.column == Some(column_of(rest))) {
                Some(list) => list.index += 1,
                None => self.push(true, Some(column_of(rest))),
            }
            if self.is_at_cursor(rest) || self.is_at_cursor(&rest[1..]) {
                return;
            }
            rest = self.skip_anchor(self.skip_blanks(item));
        }
        let column = column_of(rest);
        // A list may have the same indentation as its key. It then ends at the next key.
        if self.frames.last().is_some_and(|frame| frame.is_list && frame.column == Some(column)) {
            self.pop();
        }
        if rest.starts_with(['[', '{']) && !self.is_at_cursor(rest) {
            return self.flow(rest);
        }
        let (word, after) = self.word(rest, false);
        let value = after.trim_start().strip_prefix(':');
        if value.is_some() && self.frames.last().is_none_or(|frame| frame.column != Some(column)) {
            self.push(false, Some(column));
        }
        if self.frames.last().is_some_and(|frame| !frame.is_list && frame.column == Some(column)) {
            self.key(word, value.is_some());
        } else {
            self.value(word, Slot::Start);
        }
        if let Some(value) = value {
            self.after_colon(value, column);
        }
    }

    fn after_colon(&mut self, value: &'a str, column: usize) {
        let Some(value) = value.strip_prefix([' ', '\t']) else { return };
        let value = self.skip_anchor(self.skip_blanks(value));
        if value.starts_with(['[', '{']) {
            return self.flow(value);
        }
        let (word, _) = self.word(value, false);
        self.value(word, Slot::Value);
        self.scalar_indent = (!word.is_empty()).then_some(column);
    }

    fn flow(&mut self, mut rest: &'a str) {
        loop {
            rest = self.skip_blanks(rest);
            let (word, after) = self.word(rest, true);
            if self.is_in_brackets() && (!word.is_empty() || self.is_at_cursor(rest)) {
                if self.frames.last().is_some_and(|frame| !frame.is_list && frame.key.is_none()) {
                    self.key(word, after.trim_start().starts_with(':'))
                } else {
                    self.value(word, Slot::Value)
                }
            }
            let mut rest_of_line = after.trim_start_matches(|c| word.is_empty() && matches!(c, ' ' | '\t')).chars();
            match (rest_of_line.next(), self.frames.last_mut().filter(|frame| frame.column.is_none())) {
                (None | Some('#'), _) => return,
                (Some(sign @ ('[' | '{')), _) => self.push(sign == '[', None),
                (Some(']' | '}'), Some(_)) => _ = self.pop(),
                (Some(','), Some(frame)) => (frame.key, frame.index) = (None, frame.index + 1),
                _ => {}
            }
            rest = rest_of_line.as_str();
        }
    }

    /// Splits off the scalar at the start of `rest`. A quote that is not closed ends at the cursor, or with the line.
    fn word(&self, rest: &'a str, is_in_brackets: bool) -> (&'a str, &'a str) {
        let bytes = rest.as_bytes();
        let ends_plain = |at: usize| match bytes[at] {
            b':' => is_in_brackets && at == 0 || bytes.get(at + 1).is_none_or(u8::is_ascii_whitespace),
            b'#' => at == 0 || bytes[at - 1].is_ascii_whitespace(),
            sign => is_in_brackets && b",[]{}".contains(&sign),
        };
        let cursor = self.cursor.checked_sub(Span::of(rest, self.text).start).filter(|at| *at <= rest.len());
        let end = match bytes.first() {
            Some(b'"' | b'\'') => quoted_end(rest, cursor),
            _ if is_in_brackets && cursor == Some(0) && rest.starts_with(char::is_whitespace) => 0,
            _ => {
                let end = (0..bytes.len()).find(|&at| ends_plain(at)).unwrap_or(bytes.len());
                rest[..end].trim_end().len()
            }
        };
        rest.split_at(end)
    }

    fn key(&mut self, word: &str, has_colon: bool) {
        let is_here = self.record_if_at_cursor(word, Slot::Key, has_colon);
        if let Some(frame) = self.frames.last_mut().filter(|_| has_colon || !word.is_empty()) {
            frame.key = has_colon.then(|| unquoted(word));
            if !is_here {
                frame.names.push(unquoted(word));
            }
        }
    }

    fn value(&mut self, word: &str, slot: Slot) {
        if self.record_if_at_cursor(word, slot, false) {
            return;
        }
        // In `[name, options]`, the name is also recorded in the enclosing list.
        let depth = if self.frames.last().is_some_and(|frame| frame.index == 0) { 2 } else { 1 };
        let lists = self.frames.iter_mut().rev().take(depth).take_while(|frame| frame.is_list);
        lists.for_each(|list| list.names.push(unquoted(word)));
    }

    /// Records the context if the cursor is on `word`.
    fn record_if_at_cursor(&mut self, word: &str, slot: Slot, has_colon: bool) -> bool {
        let span = Span::of(word, self.text);
        if self.found.is_some() || !span.touches(self.cursor) {
            return false;
        }
        let steps = self.frames[..self.frames.len() - usize::from(slot == Slot::Key)].iter();
        let path = steps.map(|frame| if frame.is_list { ITEM.into() } else { frame.key.clone().unwrap_or_default() });
        let has_siblings = slot == Slot::Key || self.frames.last().is_some_and(|frame| frame.is_list);
        self.cursor_depth = has_siblings.then_some(self.frames.len());
        self.found = Some(Context {
            path: path.collect(),
            slot,
            span,
            has_colon,
            is_in_brackets: self.is_in_brackets(),
            is_json: self.frames.first().is_some_and(|frame| frame.column.is_none()),
            index: self.frames.last().map_or(0, |frame| frame.index),
            siblings: Vec::new(),
        });
        true
    }

    fn push(&mut self, is_list: bool, column: Option<usize>) {
        if self.frames.len() < MAX_DEPTH {
            self.frames.push(Frame { is_list, column, ..Frame::default() });
        }
    }

    fn pop(&mut self) -> bool {
        let depth = self.frames.len();
        let Some(frame) = self.frames.pop() else { return false };
        if self.cursor_depth == Some(depth)
            && let Some(found) = &mut self.found
        {
            self.cursor_depth = None;
            found.siblings = frame.names;
        }
        true
    }

    fn is_in_brackets(&self) -> bool {
        self.frames.last().is_some_and(|frame| frame.column.is_none())
    }

    fn is_at_cursor(&self, rest: &str) -> bool {
        Span::of(rest, self.text).start == self.cursor
    }

    /// Skips whitespace, but stops at the cursor, where something is about to be typed.
    fn skip_blanks(&self, text: &'a str) -> &'a str {
        let blanks = Span::new(0, text.len() - text.trim_start().len());
        let cursor = self.cursor.checked_sub(Span::of(text, self.text).start).filter(|at| blanks.touches(*at));
        &text[cursor.unwrap_or(blanks.end)..]
    }

    fn skip_anchor(&self, text: &'a str) -> &'a str {
        match text.strip_prefix('&') {
            Some(name) => self.skip_blanks(name.trim_start_matches(|c: char| !c.is_whitespace())),
            None => text,
        }
    }
}

/// Returns the end of the quoted string at the start of `rest`. An unclosed quote would pair with the opening quote of
/// the next string. That is detected by the letter or digit after it, and the string then ends at the cursor.
fn quoted_end(rest: &str, cursor: Option<usize>) -> usize {
    let (bytes, mut at) = (rest.as_bytes(), 1);
    while at < bytes.len() && bytes[at] != bytes[0] {
        at += if bytes[at] == b'\\' && bytes[0] == b'"' { 2 } else { 1 };
    }
    let is_closed = at < bytes.len() && !bytes.get(at + 1).is_some_and(u8::is_ascii_alphanumeric);
    let end = (at + 1).min(bytes.len());
    cursor.filter(|cursor| !is_closed && (1..end).contains(cursor)).unwrap_or(end)
}

fn unquoted(word: &str) -> String {
    word.trim_matches(['"', '\'']).to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn context(marked: &str) -> Option<Context> {
        let text = marked.replace('|', "");
        at(&text, Span::new(0, text.len()), marked.rfind('|').unwrap() - (marked.matches('|').count() - 1))
    }

    #[test]
    fn follows_half_typed_text() {
        for (marked, expected) in [
            ("|", "Start  []"),
            ("a:\n  - b: 1\n    c|\n    d: 2\n  - e: 3", "Key a/- [b, d]"),
            ("a:\n- b: [x, \n  |", "Key a/- [b]"),
            ("a:\n- b: 1\n|", "Key  [a]"),
            ("a:\r\n  - b: 1\r\n  |\r\n", "Start a []"),
            ("a:\n  - b:\n    - x\n    - - y\n      - c: 1\n    - |", "Start a/-/b/- [x, y]"),
            ("a: [x, [y, {c: 'q,]'}], |, z]", "Value a/- [x, y, z]"),
            ("a: &n\n  b: |", "Value a/b []"),
            ("{\"a\": [{\n\"b\":\"x\",\n\"|\"\n\"c\": 1}]}", "Key a/- [b, c]"),
            ("{\"a\": \"x|, \"b\": 1}", "Value a []"),
            ("{\"a\":|}", "Value a []"),
        ] {
            let found = context(marked).unwrap_or_else(|| panic!("nothing in {marked:?}"));
            let shown = format!("{:?} {} [{}]", found.slot, found.path.join("/"), found.siblings.join(", "));
            assert_eq!(shown, expected, "{marked:?}");
        }
    }

    #[test]
    fn stays_out_of_prose_and_comments() {
        for marked in ["a: >\n  b: [|", "a: text\n  more|", "# a|", "a: 1 # b|", "a: [b] |"] {
            assert!(context(marked).is_none(), "{marked:?}");
        }
    }

    #[test]
    fn any_text_gives_a_span_at_the_cursor_or_nothing() {
        let pieces = [
            "- ", "-", "a", "é", ": ", ":", " ", "\u{a0}", "\n", "\r", "[", "]", "{", "}", ",", "\"", "'", "\\", "#",
            "&", "\u{feff}",
        ];
        let mut random = fastrand::Rng::with_seed(11);
        for _ in 0..20_000 {
            let text: String = (0..random.usize(..14)).map(|_| random.choice(pieces).unwrap()).collect();
            let cursor = text.floor_char_boundary(random.usize(..=text.len()));
            let found = at(&text, Span::new(0, text.len()), cursor);
            assert!(found.is_none_or(|found| found.span.touches(cursor) && text.get(found.span.range()).is_some()));
        }
    }
}
