//! A tolerant reader for JSON Lines written by language models.
//!
//! A clean file has one object on each line. Real ones also spread an object over lines, put several on one, wrap them
//! in a list, or end them with the two characters `\n`. The reader splits a file into [`Row`]s, finds every complete
//! object, and marks the rest as unreadable. It runs in time linear in the length of the file.

mod fields;
mod scanner;
mod stream;

use std::sync::Arc;

pub use fields::Fields;
pub use stream::{Bookmark, LINE_LIMIT, Stream, StreamedRow};

use super::{Entry, MAX_DEPTH, Node, Value, json};
use crate::snapshot::Misencoding;
use crate::text::{Span, safe, words};

/// The limits of [`bounded_rows`]. A file of 16 MiB holds fewer real tasks than this, but far more lines of `{}`.
const MAX_ENTRIES: usize = 120_000;
const MAX_VALUES: usize = 2_000_000;

/// One non-blank line, or several lines if an object spans them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Row {
    /// From the start of the first line to the end of the last, without its line end or a byte order mark.
    pub span: Span,
    /// The first line, counted from 1.
    pub line: usize,
    /// Each of these is a valid JSON object.
    pub objects: Vec<Span>,
    /// The first meaningless text between the objects. List punctuation is preferred over an escape.
    pub filler: Option<(Filler, Span)>,
    /// The rest of the row, from the point where it cannot be parsed.
    pub unreadable: Option<Unreadable>,
    /// Whether it has more than one line.
    pub is_spread: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Filler {
    /// A backslash and `n` or `r`, written where a line end was meant.
    Escape,
    /// `[`, `]` or `,`.
    List,
    /// A byte order mark in the middle of the file, left by concatenating two files.
    Bom,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unreadable {
    pub span: Span,
    pub cause: Cause,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Cause {
    NotAnObject,
    CutOff,
    /// The parser's error message and position.
    Invalid(String, Span),
    /// The text contains NUL characters, or starts with a UTF-16 byte order mark.
    Encoding(Misencoding),
    TooDeep,
    TooLong,
    /// The file exceeds the limits of [`bounded_rows`]. The span covers the rest of the file.
    TooMany,
}

impl Row {
    /// Why this row is not exactly one object on one line, and where. `None` for a clean row.
    pub fn flaw(&self) -> Option<(Span, String)> {
        if let Some(unreadable) = &self.unreadable {
            return Some((unreadable.focus(), unreadable.cause.describe()));
        }
        let (span, message) = match (&self.objects[..], self.filler) {
            (_, Some((Filler::List, span))) => (span, "the file holds one object a line, with no list around them"),
            ([_, second, ..], _) => (*second, "several objects share this line"),
            ([only], _) if self.is_spread => (Span::new(only.start, only.start + 1), "this object spans several lines"),
            (_, Some((Filler::Escape, span))) => (span, "a literal `\\n` is written in place of a line break"),
            (_, Some((Filler::Bom, span))) => (span, "there is a byte order mark in the middle of the file"),
            _ => return None,
        };
        Some((span, message.to_owned()))
    }

    /// Whether the row is unreadable because of the file's encoding, which should be reported only once per file.
    pub fn is_misencoded(&self) -> bool {
        self.unreadable.as_ref().is_some_and(|rest| matches!(rest.cause, Cause::Encoding(_)))
    }

    /// Whether the row was skipped because it exceeds a limit, and not because it is invalid.
    pub fn is_too_large(&self) -> bool {
        self.unreadable
            .as_ref()
            .is_some_and(|rest| matches!(rest.cause, Cause::TooDeep | Cause::TooLong | Cause::TooMany))
    }
}

impl Unreadable {
    /// The narrowest span that shows the error.
    pub fn focus(&self) -> Span {
        match self.cause {
            Cause::Invalid(_, span) => span,
            _ => self.span,
        }
    }
}

impl Cause {
    pub fn describe(&self) -> String {
        match self {
            Self::NotAnObject => "this text is not a JSON object".to_owned(),
            Self::CutOff => "this object is cut off before its closing `}`".to_owned(),
            Self::Invalid(reason, _) => format!("this object is not valid JSON ({reason})"),
            Self::Encoding(fault) => format!("this file {}; save it as UTF-8", fault.describe()),
            Self::TooDeep => format!("this object is nested deeper than the limit of {} levels", MAX_DEPTH),
            Self::TooMany => format!(
                "from here on the file is past the limit of {} entries or {} values",
                words::thousands(MAX_ENTRIES),
                words::thousands(MAX_VALUES)
            ),
            Self::TooLong => format!("this line is longer than the limit of {} MiB", LINE_LIMIT >> 20),
        }
    }
}

/// The rows of a whole file.
fn rows(text: &str) -> impl Iterator<Item = Row> {
    let mut scanner = scanner::Scanner::default();
    let mut at = 0;
    std::iter::from_fn(move || {
        at = scanner.skip_blank_lines(text.as_bytes(), at);
        if text[at..].trim_ascii_start().is_empty() {
            return None;
        }
        let row = scanner.row(text.as_bytes(), at);
        at = row.span.end;
        Some(row)
    })
}

/// The rows of a file, up to a limit that keeps their trees within memory. One final row covers anything left.
pub fn bounded_rows(text: &str) -> impl Iterator<Item = Row> {
    rows(text).scan(Some((0, 0)), |counts, row| {
        let (entries, values) = counts.as_mut()?;
        *entries += row.objects.len().max(1);
        *values += memchr::memchr2_iter(b',', b'[', row.span.text(text).as_bytes()).count();
        if *entries <= MAX_ENTRIES && *values <= MAX_VALUES {
            return Some(row);
        }
        *counts = None;
        let span = Span::new(row.span.start, text.len());
        Some(Row {
            span,
            line: row.line,
            unreadable: Some(Unreadable { span, cause: Cause::TooMany }),
            ..Row::default()
        })
    })
}

/// The tree of one of a row's objects, with spans into the whole `text`.
pub fn tree(text: &str, object: Span) -> Option<Node> {
    json::parse(object.text(text)).root.map(|root| shifted(&root, object.start))
}

fn shifted(node: &Node, by: usize) -> Node {
    let entry = |entry: &Entry| Entry {
        name: Arc::clone(&entry.name),
        key: shifted(&entry.key, by),
        value: shifted(&entry.value, by),
    };
    let value = match &node.value {
        Value::List(items) => Value::List(items.iter().map(|item| shifted(item, by)).collect()),
        Value::Map(entries) => Value::Map(entries.iter().map(entry).collect()),
        scalar => scalar.clone(),
    };
    Node { span: node.span.shifted(by), value, style: node.style }
}

/// Puts a valid object on one line. Only whitespace changes, since a JSON string cannot contain a raw line ending.
pub fn on_one_line(object: &str) -> String {
    String::from_utf8_lossy(&bytes_on_one_line(object.as_bytes())).into_owned()
}

/// [`on_one_line`] for an object that need not be UTF-8.
pub fn bytes_on_one_line(object: &[u8]) -> Vec<u8> {
    let mut joined = Vec::with_capacity(object.len());
    for line in object.split(|byte| b"\r\n".contains(byte)).map(<[u8]>::trim_ascii).filter(|line| !line.is_empty()) {
        if matches!(joined.last(), Some(b',' | b':')) {
            joined.push(b' ');
        }
        joined.extend(line);
    }
    joined
}

/// Serializes `value` as one line of JSON. Unicode line separators and terminal control characters are escaped.
pub fn to_line(value: &impl serde::Serialize) -> String {
    // Only maps with keys that are not strings fail to serialize, and none is passed here.
    safe::escape_json_strings(&serde_json::to_string(value).unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each row as its line, its objects, and `!` before what is unreadable.
    fn read(text: &str) -> Vec<String> {
        let show = |row: Row| {
            let objects = row.objects.iter().map(|object| format!(" {}", on_one_line(object.text(text))));
            let rest = row.unreadable.iter().map(|rest| format!(" !{}", rest.span.text(text)));
            format!("{}:{}", row.line, objects.chain(rest).collect::<String>())
        };
        rows(text).map(show).collect()
    }

    #[test]
    fn reads_files_as_people_save_them() {
        let text = "\u{feff}{\"a\":1}\r\n \r\n  {\"b\":2} \r{\"c\":3}\n ";
        assert_eq!(read(text), [r#"1: {"a":1}"#, r#"3: {"b":2}"#, r#"4: {"c":3}"#]);
        assert!(rows(text).all(|row| row.flaw().is_none()));
    }

    #[test]
    fn reads_objects_however_they_are_laid_out() {
        assert_eq!(read(r#"{"a":1}\n{"b":2}{}\n"#), [r#"1: {"a":1} {"b":2} {}"#]);
        assert_eq!(read("{\n  \"a\": 1,\n  \"b\": [\n 2]\n}\n{}"), [r#"1: {"a": 1, "b": [2]}"#, "6: {}"]);
        assert_eq!(read("[\n  {},\n  {}\n]\n[]"), ["1:", "2: {}", "3: {}", "4:", "5:"]);
    }

    #[test]
    fn a_broken_line_does_not_take_the_next_one_with_it() {
        assert_eq!(read("{\"a\":\n{\n\"b\":2\n}\n"), [r#"1: !{"a":"#, r#"2: {"b":2}"#]);
        assert_eq!(read("{\"a\": \"cut\n {}"), [r#"1: !{"a": "cut"#, "2: {}"]);
        assert_eq!(read("[1, 2]\n{} é"), ["1: ![1, 2]", "2: {} !é"]);
    }

    #[test]
    fn an_object_inside_a_broken_one_is_not_an_entry() {
        let broken = "{\n  \"after\": [\n    {\"taskId\": \"B\"}\n  ],\n}";
        assert_eq!(read(&format!("{broken}\n{{}}")), [format!("1: !{broken}"), "6: {}".to_owned()]);
    }

    #[test]
    fn points_at_the_fault() {
        let flaw = |text: &'static str| rows(text).next().unwrap().flaw().map(|(span, why)| (span.text(text), why));
        assert_eq!(flaw(r#"{"a": é}"#), Some(("é", "this object is not valid JSON (expected value)".into())));
        assert_eq!(flaw("{\"a\": \"cut\n{}").unwrap().1, Cause::CutOff.describe());
        assert_eq!(flaw("{\"a\": 1\n{}").unwrap().1, Cause::CutOff.describe());
        assert_eq!(flaw(r"{}\n").unwrap().0, r"\n");
    }

    #[test]
    fn nesting_is_limited_and_brackets_in_text_do_not_count() {
        let nested = |depth: usize| format!("{}1{}", r#"{"a":"#.repeat(depth), "}".repeat(depth));
        assert_eq!(rows(&nested(256)).next().unwrap().flaw(), None);
        assert!(rows(&nested(257)).next().unwrap().is_too_large());
        assert_eq!(rows(&format!(r#"{{"a":"\"{}"}}"#, "[".repeat(999))).next().unwrap().flaw(), None);
    }

    #[test]
    fn many_unclosed_objects_do_not_hide_a_whole_one() {
        let text = "{\"a\":\n".repeat(50_000) + "{\"b\":2}";
        assert_eq!(rows(&text).flat_map(|row| row.objects).count(), 1);
    }

    #[test]
    fn rows_past_the_limit_become_one_row() {
        let text = "x\n".repeat(2 * MAX_ENTRIES);
        let last = bounded_rows(&text).last().unwrap();
        assert_eq!((last.line, last.span.end, last.is_too_large()), (MAX_ENTRIES + 1, text.len(), true));
    }

    #[test]
    fn trees_have_spans_into_the_file() {
        let text = "{}\n{\"a\": [true]}";
        let node = tree(text, rows(text).last().unwrap().objects[0]).unwrap();
        assert_eq!(node.get("a").unwrap().items()[0].span.text(text), "true");
    }

    #[test]
    fn a_written_line_stays_one_line() {
        assert_eq!(to_line(&"é\n\u{85}\u{2028}\u{e0041}"), r#""é\n\u0085\u2028\udb40\udc41""#);
    }

    #[test]
    fn rows_cover_all_text_and_streaming_finds_the_same() {
        let parts = ["{", "}", "{}", "\"a\"", ":", ",", "[", "]", "\n", "\r\n", " ", "\\n", "é", "\"", "1", "\u{feff}"];
        let mut random = fastrand::Rng::with_seed(4);
        for _ in 0..3000 {
            let text: String = (0..random.usize(..24)).map(|_| parts[random.usize(..parts.len())]).collect();
            let mut stream = Stream::new(text.as_bytes());
            let mut done = if text.starts_with('\u{feff}') { 3 } else { 0 };
            for row in rows(&text) {
                assert!(text[done..row.span.start].trim().is_empty(), "{text:?}");
                assert_eq!(row.line, text[..row.span.start].matches('\n').count() + 1, "{text:?}");
                assert!(row.objects.iter().all(|object| tree(&text, *object).is_some()), "{text:?}");
                assert!(row.flaw().is_none_or(|(span, _)| text.get(span.range()).is_some()), "{text:?}");
                let streamed = stream.next_row().unwrap().unwrap();
                assert_eq!((streamed.row.line, streamed.row.objects.len()), (row.line, row.objects.len()), "{text:?}");
                done = row.span.end;
            }
            assert!(text[done..].trim().is_empty() && stream.next_row().unwrap().is_none(), "{text:?}");
        }
    }
}
