//! Minimal edits to the text of a queue. Whatever an edit does not concern stays byte for byte, broken lines too.

use super::{Key, Queue, Task};
use crate::syntax::Entry;
use crate::syntax::jsonl::{self, Row};
use crate::text::{BOM, Edit, Span, apply_edits, line_ending, whole_lines};

/// Puts `lines` before the task at `index`, or at the end if there is no such task.
pub fn insertion(text: &str, queue: &Queue, index: usize, lines: &[impl AsRef<str>]) -> Edit {
    let end = line_ending(text);
    let block: String = lines.iter().flat_map(|line| [line.as_ref(), end]).collect();
    let start = if text.starts_with(BOM) { BOM.len_utf8() } else { 0 };
    let at = match queue.tasks.get(index) {
        // The Navigator reads the first line, so the next task goes there even if that line is broken.
        Some(_) if index == 0 => start,
        Some(task) => start_of_own_line(text, task.node.span.start).unwrap_or(task.node.span.start),
        None => text.len(),
    };
    let is_line_start = at == start || text[..at].ends_with('\n');
    Edit::insert(at, if is_line_start { block } else { format!("{end}{block}") })
}

/// Takes a task out, with its lines if it shares them with nothing else.
pub fn removal(text: &str, task: &Task) -> Edit {
    let span = task.node.span;
    let rest = without_filler(&text[span.end..]);
    let next_line =
        ["\r\n", "\n", "\r"].iter().find_map(|end| rest.strip_prefix(end)).or(rest.is_empty().then_some(""));
    Edit::delete(match (start_of_own_line(text, span.start), next_line) {
        (Some(start), Some(next)) => Span::new(start, text.len() - next.len()),
        _ => Span::new(span.start, text.len() - rest.len()),
    })
}

/// Gives `key` this text, under the spelling that the task already uses.
pub fn setting(task: &Task, key: Key, value: &str) -> Edit {
    let value = jsonl::to_line(&value);
    match (task.value(key), task.node.entries().iter().map(|entry| entry.value.span.end).max()) {
        (Some(old), _) => Edit::replace(old.span, value),
        (None, Some(end)) => Edit::insert(end, format!(", \"{}\": {value}", key.name())),
        (None, None) => Edit::insert(task.node.span.start + 1, format!("\"{}\": {value}", key.name())),
    }
}

/// Gives an entry the documented spelling of `key`.
pub fn renaming(entry: &Entry, key: Key) -> Edit {
    Edit::replace(entry.key.span, format!("\"{}\"", key.name()))
}

/// The text of a task after edits that all lie within it.
pub fn applied_to(text: &str, task: &Task, edits: &[Edit]) -> String {
    let start = task.node.span.start;
    let inner = |edit: &Edit| Edit::replace(Span::new(edit.span.start - start, edit.span.end - start), &edit.text);
    apply_edits(task.node.span.text(text), &edits.iter().map(inner).collect::<Vec<_>>())
}

/// Rewrites a row as one object a line. All else in it goes, unreadable text too.
pub fn tidying(text: &str, row: &Row, line_end: &str) -> Edit {
    let lines: Vec<String> = row.objects.iter().map(|object| jsonl::on_one_line(object.text(text))).collect();
    let span = if lines.is_empty() { whole_lines(text, row.span) } else { row.span };
    Edit::replace(span, lines.join(line_end))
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
        apply_edits(text, [&edit(&Queue::parse(text))])
    }

    #[test]
    fn a_new_task_gets_a_line_of_its_own() {
        let insert = |text, index| edited(text, |queue| insertion(text, queue, index, &["N"]));
        assert_eq!(insert("", 0), "N\n");
        assert_eq!(insert("\u{feff}oops\r\n{}", 0), "\u{feff}N\r\noops\r\n{}");
        assert_eq!(insert("{}\n  {}", 1), "{}\nN\n  {}");
        assert_eq!(insert("{}{}", 1), "{}\nN\n{}");
        assert_eq!(insert("{}", 1), "{}\nN\n");
    }

    #[test]
    fn removal_leaves_the_neighbours_alone() {
        let remove = |text, index: usize| edited(text, |queue| removal(text, &queue.tasks[index]));
        assert_eq!(remove("\u{feff}{\r\n}\\n\r\noops", 0), "\u{feff}oops");
        assert_eq!(remove("{\"a\":1}\\n{\"b\":2}\n", 0), "{\"b\":2}\n");
        assert_eq!(remove("{\"a\":1}{\"b\":2}\n", 1), "{\"a\":1}\n");
        assert_eq!(remove("{} oops\n", 0), "oops\n");
    }

    #[test]
    fn setting_a_key_keeps_its_spelling() {
        let set = |text| edited(text, |queue| setting(&queue.tasks[0], Key::Mode, "m"));
        assert_eq!(set(r#"{"suggestedMode":null,"n":1.10}"#), r#"{"suggestedMode":"m","n":1.10}"#);
        assert_eq!(set(r#"{"n":1.10 }"#), r#"{"n":1.10, "suggested_mode": "m" }"#);
        assert_eq!(set("{}"), r#"{"suggested_mode": "m"}"#);
    }
}
