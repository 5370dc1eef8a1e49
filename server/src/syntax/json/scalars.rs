//! Parses strings, numbers and bare words, and recovers from mistakes with their quotes and escapes.

use super::Reader;
use crate::syntax::edit::quoted;
use crate::syntax::layout::{char_at, line_end, rest, skip_spaces};
use crate::syntax::{Node, Style, SyntaxError, Value};
use crate::text::safe;
use crate::text::words::excerpt;
use crate::text::{Edit, Span};

/// The maximum number of edits in one string's repair. The next run finds any others.
const MAX_EDITS: usize = 1000;

/// The edits that one string needs, grouped by cause.
#[derive(Default)]
struct StringRepairs {
    escapes: Vec<Edit>,
    controls: Vec<Edit>,
    quotes: Vec<Edit>,
}

fn add_edit(edits: &mut Vec<Edit>, span: Span, replacement: &str) {
    if edits.len() < MAX_EDITS {
        edits.push(Edit::replace(span, replacement));
    }
}

impl Reader<'_> {
    pub(super) fn is_at_quote(&self) -> bool {
        rest(self.text, self.at).starts_with(['"', '\'', '“', '”', '‘', '’'])
    }

    pub(super) fn string(&mut self, is_key: bool) -> Node {
        let start = self.at;
        if self.peek() != Some(b'"') {
            return self.misquoted_string();
        }
        self.at += 1;
        let (mut value, mut repairs) = (String::new(), StringRepairs::default());
        loop {
            let tail = &self.text[self.at..];
            let length = tail.bytes().position(|byte| matches!(byte, b'"' | b'\\' | ..0x20)).unwrap_or(tail.len());
            value.push_str(&tail[..length]);
            self.at += length;
            match self.peek() {
                Some(b'"') if is_key || !self.is_inner_quote(repairs.quotes.len()) => {
                    self.at += 1;
                    break;
                }
                Some(b'"') => {
                    add_edit(&mut repairs.quotes, char_at(self.text, self.at), "\\\"");
                    value.push('"');
                    self.at += 1;
                }
                Some(b'\\') => value.push(self.escape(&mut repairs)),
                Some(byte) if !matches!(byte, b'\n' | b'\r') || !self.is_structure_next() => {
                    value.push(self.control(&mut repairs))
                }
                _ => {
                    let node = self.node(start, Value::String(value.into()), Style::DoubleQuoted);
                    self.unclosed_string(start);
                    return node;
                }
            }
        }
        let node = self.node(start, Value::String(value.into()), Style::DoubleQuoted);
        self.report_string_errors(repairs);
        node
    }

    /// Whether the current quote is part of the string, because what follows it cannot follow a value. `earlier` is the
    /// number of inner quotes found so far.
    fn is_inner_quote(&self, earlier: usize) -> bool {
        let after = rest(self.text, self.at + 1);
        let next = after.trim_start_matches([' ', '\t']);
        let can_end = next.starts_with([',', ':', ']', '}', '"', '{', '[', '\r', '\n', '#'])
            || next.starts_with("//")
            || next.starts_with("/*");
        if can_end && earlier.is_multiple_of(2) {
            return false;
        }
        memchr::memchr2(b'"', b'\n', after.as_bytes()).is_some_and(|at| after[at..].starts_with('"'))
    }

    /// Whether the next line looks like JSON again, rather than like more text.
    fn is_structure_next(&self) -> bool {
        let is_blank_line = self.text[..self.at].trim_end_matches([' ', '\t']).ends_with(['\r', '\n']);
        if is_blank_line {
            return false;
        }
        let next = self.text[self.at..].trim_ascii_start();
        let ends_text = next.strip_prefix('"').is_some_and(|after| after.starts_with([',', '\r', '\n']));
        next.is_empty() || (next.starts_with(['"', '}', ']']) && !ends_text)
    }

    fn escape(&mut self, repairs: &mut StringRepairs) -> char {
        let backslash = char_at(self.text, self.at);
        let simple = match self.text.as_bytes().get(self.at + 1) {
            Some(&byte @ (b'"' | b'\\' | b'/')) => Some(char::from(byte)),
            Some(b'b') => Some('\u{8}'),
            Some(b'f') => Some('\u{c}'),
            Some(b'n') => Some('\n'),
            Some(b'r') => Some('\r'),
            Some(b't') => Some('\t'),
            _ => None,
        };
        let (c, length) =
            simple.map(|c| (c, 2)).or_else(|| unicode_escape(&self.text[self.at..])).unwrap_or_else(|| {
                let is_needless = self.text[backslash.end..].starts_with('\'');
                add_edit(&mut repairs.escapes, backslash, if is_needless { "" } else { "\\\\" });
                if is_needless { ('\'', 2) } else { ('\\', 1) }
            });
        self.at += length;
        c
    }

    fn control(&mut self, repairs: &mut StringRepairs) -> char {
        let start = self.at;
        self.at += usize::from(self.text[start..].starts_with("\r\n"));
        let c = char::from(self.text.as_bytes()[self.at]);
        self.at += 1;
        if repairs.controls.len() < MAX_EDITS {
            add_edit(&mut repairs.controls, Span::new(start, self.at), quoted(&c.to_string()).trim_matches('"'));
        }
        c
    }

    fn report_string_errors(&mut self, repairs: StringRepairs) {
        if let Some(first) = repairs.escapes.first() {
            let error = SyntaxError::bad_escape(self.text, first.span.start);
            self.report(error.with_repair("Fix the escapes", repairs.escapes));
        }
        if let Some(first) = repairs.controls.first() {
            let what = match first.text.as_str() {
                "\\n" | "\\r" => "line break",
                "\\t" => "tab",
                _ => "control character",
            };
            let error =
                SyntaxError::new(first.span, format!("a JSON string cannot hold a raw {what}; write `{}`", first.text));
            self.report_if_strict(error.with_repair(format!("Escape the {what}"), repairs.controls));
        }
        if let Some(first) = repairs.quotes.first() {
            let error =
                SyntaxError::new(first.span, "this quote ends the string too early; write `\\\"` inside a string");
            if repairs.quotes.len().is_multiple_of(2) {
                self.report_structure(error.with_repair("Escape the inner quotes", repairs.quotes));
            } else {
                self.report_and_lose_sync(error);
            }
        }
    }

    fn unclosed_string(&mut self, start: usize) {
        let span = Span::new(start, line_end(self.text, start));
        let error = SyntaxError::new(span, "this string has no closing quote; add `\"` at its end");
        let written = self.text[start..self.at].trim_end();
        let written = written.strip_suffix(',').unwrap_or(written);
        let is_key = written.contains(": ");
        if is_key || self.text[self.at..].trim_ascii().is_empty() || self.is_out_of_sync {
            return self.report_and_lose_sync(error);
        }
        self.at = start + written.len();
        self.unsure.push(span);
        let end = Span::new(start + written.strip_suffix(['”', '\'']).unwrap_or(written).len(), self.at);
        self.report(error.with_repair("Close the string", [Edit::replace(end, "\"")]));
    }

    /// A string in single or curly quotes.
    fn misquoted_string(&mut self) -> Node {
        let (text, start) = (self.text, self.at);
        let opener = char_at(text, start);
        let is_single = matches!(opener.text(text), "'" | "‘" | "’");
        let closers = if is_single { ['\'', '‘', '’'] } else { ['"', '“', '”'] };
        let ends_value =
            |at: usize| rest(text, skip_spaces(text, at)).chars().next().is_none_or(|c| ",:]}\r\n".contains(c));
        let mut line =
            text[opener.end..].char_indices().take_while(|(_, c)| *c != '\n').map(|(at, c)| (opener.end + at, c));
        let Some((end, closer)) = line.find(|&(at, c)| closers.contains(&c) && ends_value(at + c.len_utf8())) else {
            self.at = line_end(text, start);
            let node = self.node(start, Value::String(text[opener.end..self.at].into()), Style::Plain);
            self.report_and_lose_sync(SyntaxError::new(
                opener,
                "this quote is never closed; a JSON string starts and ends with `\"`",
            ));
            return node;
        };
        self.at = end + closer.len_utf8();
        let body = &text[opener.end..end];
        let value = serde_json::from_str(&format!("\"{body}\"")).unwrap_or_else(|_| body.replace("\\'", "'"));
        let kind = if opener.len() == 1 { "single" } else { "curly" };
        let span = Span::new(start, self.at);
        let error = SyntaxError::new(span, format!("JSON strings need straight double quotes, not {kind} quotes"))
            .with_repair("Use double quotes", [Edit::replace(span, quoted(&value))]);
        let node = self.node(start, Value::String(value.into()), Style::DoubleQuoted);
        self.report_recurring(error);
        node
    }

    /// Parses a key that lacks its closing quote, as in `"name: "value"`.
    pub(super) fn unclosed_key(&mut self) -> Option<Node> {
        let start = self.at;
        let tail = self.text[start..].strip_prefix('"')?;
        let (name, after) = tail.split_at(tail.bytes().position(|byte| !byte.is_ascii_alphanumeric())?);
        let value = after.strip_prefix(": ")?;
        let quote = memchr::memchr3(b'"', b'\\', b'\n', value.as_bytes())?;
        if value[quote..].starts_with('\\')
            || value[quote + 1..].trim_ascii_start().starts_with(':') && value[quote..].starts_with('"')
        {
            return None;
        }
        self.at = start + 1 + name.len();
        let node = self.node(start, Value::String(name.into()), Style::DoubleQuoted);
        let error =
            SyntaxError::new(Span::new(start, self.at), "this key has no closing quote; add `\"` before the colon");
        self.report(error.with_repair("Close the key", [Edit::insert(self.at, "\"")]));
        Some(node)
    }

    pub(super) fn bare_key(&mut self) -> Node {
        let span = self.word(b":,]}\r\n");
        let word = span.text(self.text);
        let node = self.node(span.start, Value::String(word.trim_end_matches('"').into()), Style::Plain);
        let error = SyntaxError::new(span, "JSON keys need double quotes");
        if self.peek() == Some(b':') && !word.contains(['"', ' ']) {
            self.report_recurring(error.with_repair("Quote the keys", [Edit::replace(span, quoted(word))]));
        } else {
            self.report_and_lose_sync(SyntaxError::new(span, "expected a key in double quotes here"));
        }
        node
    }

    /// Parses a number, `true`, `false` or `null`. Anything else is reported as text that lacks its quotes.
    pub(super) fn bare_value(&mut self) -> Node {
        let start = self.at;
        let token = self.word(b",]}\r\n \t/\"[{").text(self.text);
        if let Some(value) = literal(token) {
            return self.node(start, value, Style::Plain);
        }
        self.at = start;
        let span = self.word(b",]}\r\n");
        let word = span.text(self.text);
        let meant = match word {
            "None" | "undefined" => "null".to_owned(),
            _ => word.to_ascii_lowercase(),
        };
        let value = literal(&meant);
        let node = self.node(start, value.clone().unwrap_or_else(|| Value::String(word.into())), Style::Plain);
        let shown = safe::escaped(&excerpt(word, 12)).into_owned();
        if value.is_some() {
            let error = SyntaxError::new(span, format!("JSON writes `{shown}` as `{meant}`"));
            self.report_if_strict(error.with_repair(format!("Write `{meant}`"), [Edit::replace(span, meant)]));
        } else if word.parse::<f64>().is_ok() {
            self.unsure.push(span);
            self.report_if_strict(SyntaxError::new(
                span,
                "this is not a JSON number; write it like `10`, `0.5` or `-1e3`",
            ));
        } else if self.is_out_of_sync
            || self.closers.is_empty()
            || word.contains(['"', '{', '['])
            || word.contains(": ")
        {
            self.report_and_lose_sync(SyntaxError::new(
                span,
                "expected a JSON value here; text needs double quotes at both ends",
            ));
        } else {
            let error = SyntaxError::new(span, "text needs double quotes in JSON");
            self.report_recurring(error.with_repair("Quote the text", [Edit::replace(span, quoted(word))]));
        }
        node
    }

    /// Reads at least one character, up to one of `stops`, and leaves out white space at the end.
    fn word(&mut self, stops: &[u8]) -> Span {
        let first = char_at(self.text, self.at);
        let tail = &self.text[first.end..];
        let length = tail.bytes().position(|byte| stops.contains(&byte)).unwrap_or(tail.len());
        self.at = first.end + tail[..length].trim_ascii_end().len();
        Span::new(first.start, self.at)
    }
}

fn literal(word: &str) -> Option<Value> {
    match word {
        "true" => Some(Value::Bool(true)),
        "false" => Some(Value::Bool(false)),
        "null" => Some(Value::Null),
        _ => {
            // Rust's float syntax allows more than JSON's does in the first digit and around the decimal point.
            let digits = word.strip_prefix('-').unwrap_or(word);
            let starts_well = matches!(digits.as_bytes(), [b'0'] | [b'0', b'.' | b'e' | b'E', ..] | [b'1'..=b'9', ..]);
            let has_fraction = |(_, fraction): (&str, &str)| fraction.starts_with(|c: char| c.is_ascii_digit());
            let is_number = starts_well && digits.split_once('.').is_none_or(has_fraction);
            if is_number { word.parse().ok().map(Value::Number) } else { None }
        }
    }
}

/// The character and the length of a `\u` escape, or of two that form a surrogate pair.
pub(in crate::syntax) fn unicode_escape(text: &str) -> Option<(char, usize)> {
    let unit = |at: usize| {
        let digits = text.get(at..at + 6)?.strip_prefix("\\u").filter(|digits| !digits.starts_with('+'))?;
        u16::from_str_radix(digits, 16).ok()
    };
    let c = char::decode_utf16([unit(0)?, unit(6).unwrap_or(0)]).next()?.unwrap_or(char::REPLACEMENT_CHARACTER);
    Some((c, c.len_utf16() * 6))
}
