//! JSON Lines: the queue, which is read whole, and the log, which is streamed.

use super::assert_fits;
use crate::syntax::jsonl::{self, Stream};
use crate::tasks::{LogSummary, Queue, edit};
use crate::text::{BOM, apply_edits};

pub fn check(input: &[u8]) {
    let mut stream = Stream::new(input);
    while let Some(streamed) = stream.next_row().expect("a slice can be read") {
        if let Some((span, _)) = streamed.row.flaw() {
            let (_, line, span) = streamed.excerpt(span);
            assert_fits(span, &line);
        }
    }
    LogSummary::read(input).expect("a slice can be read");

    let text = &*String::from_utf8_lossy(input);
    check_rows(text);
    check_removal(text);
}

/// The rows cover all that is not blank, their objects are JSON, and streaming finds the same.
fn check_rows(text: &str) {
    let mut stream = Stream::new(text.as_bytes());
    let mut done = if text.starts_with(BOM) { BOM.len_utf8() } else { 0 };
    for row in jsonl::bounded_rows(text) {
        assert!(text[done..row.span.start].trim_ascii().is_empty(), "text before {row:?} is lost");
        row.flaw().into_iter().for_each(|(span, _)| assert_fits(span, text));
        for &object in &row.objects {
            let value = jsonl::tree(text, object).expect("an object has a tree").to_json();
            let joined = crate::syntax::json::parse(&jsonl::on_one_line(object.text(text)));
            assert!(row.span.covers(object) && value.is_object() && joined.errors.is_empty(), "{row:?}");
            assert_eq!(joined.root.map(|root| root.to_json()), Some(value));
        }
        let streamed = stream.next_row().expect("a slice can be read").expect("the stream has the row too");
        assert_eq!(streamed.row, row);
        done = row.span.end;
    }
    assert!(text[done..].trim_ascii().is_empty(), "the end of the text is lost");
}

/// Taking one task out of a queue loses no other. Broken text before it could join up with what follows it.
fn check_removal(text: &str) {
    let values = |queue: &Queue| queue.tasks.iter().map(|task| task.node.to_json()).collect::<Vec<_>>();
    let queue = Queue::parse(text);
    let first_broken = queue.unreadable().next().map_or(usize::MAX, |(line, _)| line);
    for (index, task) in queue.tasks.iter().take_while(|task| task.line <= first_broken).enumerate().take(4) {
        let mut expected = values(&queue);
        expected.remove(index);
        assert_eq!(values(&Queue::parse(&apply_edits(text, [&edit::remove_task(text, task)]))), expected);
    }
}
