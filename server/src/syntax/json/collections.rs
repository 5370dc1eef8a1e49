//! Parses objects and lists, and recovers from mistakes with their commas, colons and brackets.

use super::Reader;
use crate::syntax::layout::{before_on_line, char_at, indentation, starts_line};
use crate::syntax::{Entry, MAX_DEPTH, MAX_VALUES, Node, Style, SyntaxError, Value};
use crate::text::{Edit, Span};

/// A collection that is being read.
struct OpenCollection {
    start: usize,
    closer: u8,
    /// The end of the most recent item.
    last_end: Option<usize>,
    /// The comma after that item.
    comma: Option<usize>,
}

impl Reader<'_> {
    pub(super) fn list(&mut self) -> Node {
        let mut open = self.open(b']');
        let mut items = Vec::new();
        while self.next_item(&mut open) {
            let (start, errors) = (self.at, self.errors.len());
            let mut item = self.value();
            if self.peek() == Some(b':') && item.as_str().is_some() && !self.is_out_of_sync {
                // This is a key, so either the list was not closed or an object was not opened.
                self.errors.truncate(errors);
                self.at = start;
                if self.is_dedented_out_of(&open) {
                    self.report_unclosed(&open);
                    break;
                }
                let error =
                    SyntaxError::new(char_at(self.text, start), "this key is in a list; a `{` is missing before it");
                self.report_and_lose_sync(error);
                self.closers.push(b'}');
                item = self.entries(OpenCollection { start, closer: b'}', last_end: None, comma: None });
            }
            items.push(item);
            open.last_end = Some(self.at);
        }
        self.close(&open, Value::List(items.into()))
    }

    pub(super) fn object(&mut self) -> Node {
        let open = self.open(b'}');
        self.entries(open)
    }

    fn entries(&mut self, mut open: OpenCollection) -> Node {
        let mut entries = Vec::new();
        while self.next_item(&mut open) {
            if !matches!(self.peek(), Some(b'{' | b'[')) {
                entries.push(self.entry());
            } else if self.closers.ends_with(b"]}") && open.last_end.is_some() && !self.is_out_of_sync {
                self.report_unclosed(&open);
                break;
            } else {
                let message = "a key is missing before this value; write `\"name\": ` first";
                self.report_and_lose_sync(SyntaxError::new(char_at(self.text, self.at), message));
                self.value();
            }
            open.last_end = Some(self.at);
        }
        self.close(&open, Value::Map(entries.into()))
    }

    fn entry(&mut self) -> Entry {
        let start = self.at;
        let key =
            if self.is_at_quote() { self.unclosed_key().unwrap_or_else(|| self.string(true)) } else { self.bare_key() };
        let name = if let Value::String(name) = &key.value { name.clone() } else { "".into() };
        let written = Span::new(start, self.at);
        self.skip_trivia();
        let has_colon = self.peek() == Some(b':');
        self.at += usize::from(has_colon);
        let head_end = if has_colon { self.at } else { written.end };
        self.skip_trivia();

        if matches!(self.peek(), None | Some(b',' | b'}' | b']')) {
            let error = SyntaxError::new(written, "this key has no value; write `\"key\": value`, or remove it");
            if has_colon && self.peek().is_some() {
                self.unsure.push(Span::new(start, head_end));
                self.report_structure(error);
            } else {
                self.report_and_lose_sync(error);
            }
            let span = self.source.original(Span::at(head_end));
            return Entry { name, key, value: Node { span, value: Value::Null, style: Style::Plain } };
        }
        if !has_colon {
            let error = SyntaxError::new(written, "a `:` is missing after this key");
            if self.is_at_quote() || matches!(self.peek(), Some(b'{' | b'[' | b't' | b'f' | b'0'..=b'9')) {
                self.report_structure(error.with_repair("Add the colon", [Edit::insert(written.end, ":")]));
            } else {
                self.report_and_lose_sync(error);
            }
        }
        Entry { name, key, value: self.value() }
    }

    fn open(&mut self, closer: u8) -> OpenCollection {
        let start = self.at;
        self.closers.push(closer);
        if self.closers.len() > MAX_DEPTH {
            self.report(SyntaxError::too_deep(char_at(self.text, start)));
            self.give_up();
        } else {
            self.at += 1;
        }
        OpenCollection { start, closer, last_end: None, comma: None }
    }

    fn close(&mut self, open: &OpenCollection, value: Value) -> Node {
        self.closers.pop();
        self.node(open.start, value, Style::Flow)
    }

    /// Moves to the next item and returns `true`, or moves past the end of the collection and returns `false`.
    fn next_item(&mut self, open: &mut OpenCollection) -> bool {
        open.comma = None;
        loop {
            self.skip_trivia();
            match self.peek() {
                Some(b',') if open.last_end.is_some() && open.comma.is_none() => {
                    open.comma = Some(self.at);
                    self.at += 1;
                }
                Some(byte) if byte == open.closer => {
                    self.at += 1;
                    if let Some(comma) = open.comma {
                        self.trailing_comma(comma, byte);
                    }
                    return false;
                }
                Some(byte @ (b']' | b'}')) if self.closers.contains(&byte) => {
                    self.report_unclosed(open);
                    return false;
                }
                Some(byte @ (b',' | b':' | b']' | b'}')) => self.stray(byte),
                Some(_) if self.values >= MAX_VALUES => {
                    self.report(SyntaxError::too_many_values(char_at(self.text, self.at)));
                    self.give_up();
                }
                Some(_) => {
                    self.values += if open.closer == b'}' { 2 } else { 1 };
                    if let (Some(end), None) = (open.last_end, open.comma) {
                        self.missing_comma(end);
                    }
                    return self.peek().is_some();
                }
                None => {
                    self.report_unclosed(open);
                    return false;
                }
            }
        }
    }

    fn trailing_comma(&mut self, at: usize, closer: u8) {
        let comma = char_at(self.text, at);
        let message = format!("JSON allows no trailing comma before `{}`; remove it", char::from(closer));
        self.report_if_strict(SyntaxError::new(comma, message).with_repair("Remove the comma", [Edit::delete(comma)]));
    }

    fn missing_comma(&mut self, end: usize) {
        if self.is_out_of_sync {
            return;
        }
        if self.is_at_quote() || matches!(self.peek(), Some(b'{' | b'[')) || starts_line(self.text, self.at) {
            let last = Span::new(self.text.floor_char_boundary(end.saturating_sub(1)), end);
            let error = SyntaxError::new(last, "a comma is missing after this value");
            self.report_structure(error.with_repair("Add the comma", [Edit::insert(end, ",")]));
        } else {
            self.report_and_lose_sync(SyntaxError::new(
                char_at(self.text, self.at),
                "expected a comma or a closing bracket here",
            ));
        }
    }

    fn stray(&mut self, byte: u8) {
        let span = char_at(self.text, self.at);
        self.at += 1;
        if self.is_out_of_sync {
            return;
        }
        let error = SyntaxError::new(span, format!("this `{}` is out of place", char::from(byte)));
        if byte == b',' {
            self.report_structure(error.with_repair("Remove the comma", [Edit::delete(span)]));
        } else {
            self.report_and_lose_sync(error);
        }
    }

    /// Whether the indentation suggests that the current position is after the end of the list.
    fn is_dedented_out_of(&self, open: &OpenCollection) -> bool {
        let indent = |at| indentation(before_on_line(self.text, at)).len();
        self.closers.ends_with(b"}]") && open.last_end.is_some() && indent(self.at) <= indent(open.start)
    }

    fn report_unclosed(&mut self, open: &OpenCollection) {
        if self.is_out_of_sync {
            return;
        }
        let (opener, closer) = (char_at(self.text, open.start), char::from(open.closer));
        let (error, end) = match self.peek() {
            None => {
                let message =
                    format!("the text ends before this `{}` is closed; add `{closer}`", opener.text(self.text));
                (SyntaxError::new(opener, message), self.at)
            }
            Some(_) => {
                let message = format!("a `{closer}` is missing before this point");
                (SyntaxError::new(char_at(self.text, self.at), message), open.last_end.unwrap_or(self.at))
            }
        };
        self.unsure.push(Span::new(end, self.text.len()));
        self.is_out_of_sync = true;
        self.report(error);
    }
}
