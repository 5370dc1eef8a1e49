//! Minimal edits to the text of a queue. Whatever an edit does not concern stays byte for byte, broken lines too.

use super::{Key, Queue, Task};
use crate::snapshot::Content;
use crate::syntax::Entry;
use crate::syntax::jsonl::{self, Row};
use crate::text::{BOM, Edit, Span, line_ending, whole_lines};

/// Replaces a span of the queue's text by bytes. A task that moves keeps its own, which need not be UTF-8.
#[derive(Clone, Debug)]
pub struct Splice {
    pub span: Span,
    pub bytes: Vec<u8>,
}

impl From<Edit> for Splice {
    fn from(edit: Edit) -> Self {
        Self { span: edit.span, bytes: edit.text.into() }
    }
}

/// For a queue that is known to be UTF-8.
impl From<Splice> for Edit {
    fn from(splice: Splice) -> Self {
        Self::replace(splice.span, String::from_utf8_lossy(&splice.bytes))
    }
}

/// The bytes of `within` after splices that lie in it, and do not overlap.
pub fn spliced(content: &Content, within: Span, splices: &[Splice]) -> Vec<u8> {
    let mut splices: Vec<&Splice> = splices.iter().collect();
    splices.sort_by_key(|splice| splice.span);
    let (mut bytes, mut done) = (Vec::new(), within.start);
    for splice in splices {
        bytes.extend(content.bytes_at(Span::new(done, splice.span.start.max(done))));
        bytes.extend(&splice.bytes);
        done = done.max(splice.span.end);
    }
    bytes.extend(content.bytes_at(Span::new(done, within.end)));
    bytes
}

/// Puts `lines` before the task at `index`, or at the end if there is no such task.
pub fn insert_lines(text: &str, queue: &Queue, index: usize, lines: &[impl AsRef<[u8]>]) -> Splice {
    let end = line_ending(text).as_bytes();
    let start = if text.starts_with(BOM) { BOM.len_utf8() } else { 0 };
    let at = match queue.tasks.get(index) {
        // The Navigator reads the first line, so the next task goes there even if that line is broken.
        Some(_) if index == 0 => start,
        Some(task) => start_of_own_line(text, task.node.span.start).unwrap_or(task.node.span.start),
        None => text.len(),
    };
    let lead = (at != start && !text[..at].ends_with('\n')).then_some(end);
    let parts = lead.into_iter().chain(lines.iter().flat_map(|line| [line.as_ref(), end]));
    Splice { span: Span::at(at), bytes: parts.flatten().copied().collect() }
}

/// Takes a task out, with its lines if it shares them with nothing else.
pub fn remove_task(text: &str, task: &Task) -> Edit {
    let span = task.node.span;
    let rest = without_filler(&text[span.end..]);
    let next_line =
        ["\r\n", "\n", "\r"].iter().find_map(|end| rest.strip_prefix(end)).or(rest.is_empty().then_some(""));
    Edit::delete(match (start_of_own_line(text, span.start), next_line) {
        (Some(start), Some(next)) => Span::new(start, text.len() - next.len()),
        _ => Span::new(span.start, text.len() - rest.len()),
    })
}

/// Gives `key` this value, under the spelling that the task already uses.
pub fn set_key(task: &Task, key: Key, value: impl serde::Serialize) -> Edit {
    let value = jsonl::to_line(&value);
    match (task.value(key), task.node.entries().iter().map(|entry| entry.value.span.end).max()) {
        (Some(old), _) => Edit::replace(old.span, value),
        (None, Some(end)) => Edit::insert(end, format!(", \"{}\": {value}", key.name())),
        (None, None) => Edit::insert(task.node.span.start + 1, format!("\"{}\": {value}", key.name())),
    }
}

/// Gives an entry the documented spelling of `key`.
pub fn rename_key(entry: &Entry, key: Key) -> Edit {
    Edit::replace(entry.key.span, format!("\"{}\"", key.name()))
}

/// A task on one line, after edits that all lie within it.
pub fn line_of(content: &Content, task: &Task, edits: impl IntoIterator<Item = Edit>) -> Vec<u8> {
    let splices: Vec<Splice> = edits.into_iter().map(Splice::from).collect();
    jsonl::bytes_on_one_line(&spliced(content, task.node.span, &splices))
}

/// Rewrites a row as one object a line. All else in it goes, unreadable text too.
pub fn tidy_row(content: &Content, row: &Row) -> Splice {
    let lines: Vec<_> = row.objects.iter().map(|object| jsonl::bytes_on_one_line(content.bytes_at(*object))).collect();
    let span = if lines.is_empty() { whole_lines(&content.text, row.span) } else { row.span };
    Splice { span, bytes: lines.join(line_ending(&content.text).as_bytes()) }
}

/// The start of the line on which `offset` lies, if only indentation stands before it.
fn start_of_own_line(text: &str, offset: usize) -> Option<usize> {
    let before = text[..offset].trim_end_matches([' ', '\t']);
    (before.ends_with(['\n', '\r']) || before.trim_start_matches(BOM).is_empty()).then_some(before.len())
}

/// `text` without the spaces, commas and literal line ends that it starts with.
fn without_filler(mut text: &str) -> &str {
    while let Some(rest) = [" ", "\t", ",", "\\n", "\\r"].iter().find_map(|filler| text.strip_prefix(filler)) {
        text = rest;
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    fn edited(text: &str, edit: impl Fn(&Queue) -> Edit) -> String {
        crate::text::apply_edits(text, [&edit(&Queue::parse(text))])
    }

    #[test]
    fn a_new_task_gets_a_line_of_its_own() {
        let insert = |text, index| edited(text, |queue| insert_lines(text, queue, index, &["N"]).into());
        assert_eq!(insert("", 0), "N\n");
        assert_eq!(insert("\u{feff}oops\r\n{}", 0), "\u{feff}N\r\noops\r\n{}");
        assert_eq!(insert("{}\n  {}", 1), "{}\nN\n  {}");
        assert_eq!(insert("{}{}", 1), "{}\nN\n{}");
        assert_eq!(insert("{}", 1), "{}\nN\n");
    }

    #[test]
    fn removal_leaves_the_neighbours_alone() {
        let remove = |text, index: usize| edited(text, |queue| remove_task(text, &queue.tasks[index]));
        assert_eq!(remove("\u{feff}{\r\n}\\n\r\noops", 0), "\u{feff}oops");
        assert_eq!(remove("{\"a\":1}\\n{\"b\":2}\n", 0), "{\"b\":2}\n");
        assert_eq!(remove("{\"a\":1}{\"b\":2}\n", 1), "{\"a\":1}\n");
        assert_eq!(remove("{} oops\n", 0), "oops\n");
    }

    #[test]
    fn setting_a_key_keeps_its_spelling() {
        let set = |text| edited(text, |queue| set_key(&queue.tasks[0], Key::Mode, "m"));
        assert_eq!(set(r#"{"suggestedMode":null,"n":1.10}"#), r#"{"suggestedMode":"m","n":1.10}"#);
        assert_eq!(set(r#"{"n":1.10 }"#), r#"{"n":1.10, "suggested_mode": "m" }"#);
        assert_eq!(set("{}"), r#"{"suggested_mode": "m"}"#);
    }
}
