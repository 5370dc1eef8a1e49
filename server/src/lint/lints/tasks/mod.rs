//! Lints of the queue and the activity log.

mod ambiguous_expert;
mod duplicate_task;
mod invalid_expert;
mod log_field;
mod log_syntax;
mod lost_task;
mod missing_context;
mod queue_field;
mod queue_key;
mod queue_syntax;
mod task_already_done;
mod task_dependency;
mod task_id;
mod unknown_expert;

use std::sync::Arc;

use crate::lint::prelude::*;
use crate::snapshot::{Content, Misencoding};
use crate::tasks::edit::set_key;
use crate::tasks::log::{Fault, FaultyLine};
use crate::tasks::{Key, LOG, QUEUE, Queue, Task};

pub const LINTS: &[&crate::lint::Lint] = &[
    &queue_syntax::LINT,
    &queue_field::LINT,
    &queue_key::LINT,
    &duplicate_task::LINT,
    &invalid_expert::LINT,
    &missing_context::LINT,
    &task_dependency::LINT,
    &ambiguous_expert::LINT,
    &task_id::LINT,
    &task_already_done::LINT,
    &unknown_expert::LINT,
    &lost_task::LINT,
    &log_syntax::LINT,
    &log_field::LINT,
];

/// The queue to check. It is empty if a merge conflict or the encoding makes it unreadable, which `queue-syntax`
/// reports.
fn queue_of(document: &Document) -> Arc<Queue> {
    let queue = Queue::of(&document.content);
    if queue.conflict.is_some() || fatal_misencoding(&document.content).is_some() { Arc::default() } else { queue }
}

/// An encoding problem that makes every line unreadable. A few invalid bytes inside a string do not count.
fn fatal_misencoding(content: &Content) -> Option<Misencoding> {
    content.misencoding().filter(|fault| *fault != Misencoding::NotUtf8)
}

/// Each task that names a mode, with that mode and where it is written.
fn modes_of(queue: &Queue) -> impl Iterator<Item = (&Task, &str, Span)> {
    queue.tasks.iter().filter_map(|task| Some((task, task.mode()?, task.value(Key::Mode)?.span)))
}

/// Edits that give a task another id, and keep its briefing.
fn new_id(task: &Task, id: &str) -> Vec<Edit> {
    let briefing = task.implied_briefing().map(|path| set_key(task, Key::Briefing, &path));
    [set_key(task, Key::Id, id)].into_iter().chain(briefing).collect()
}

/// Reports the lines of the queue and the log that pass a limit, for `too-large`.
pub(super) fn report_limits(workspace: &Workspace, findings: &mut Findings) {
    if let Some(document) = workspace.document_by_name(QUEUE) {
        for (span, message) in
            workspace.queue().flawed.iter().filter(|row| row.is_too_large()).filter_map(|row| row.flaw())
        {
            findings.add(document.at(first_character(document.text(), span)), format!("{message}, and is not read"));
        }
    }
    for (line, limit) in workspace.log().too_large() {
        findings.add(in_log(line), format!("{limit}, and is not read"));
    }
}

fn first_character(text: &str, span: Span) -> Span {
    Span::new(span.start, text.ceil_char_boundary(span.start + 1))
}

/// Reports the log's faults for which `describe` returns a message, and one summary for those over the limit.
fn report_log(workspace: &Workspace, findings: &mut Findings, describe: impl Fn(&Fault, &str) -> Option<String>) {
    let log = workspace.log();
    let describe =
        |line: &FaultyLine| describe(&line.fault, &words::excerpt(line.span.text(&line.text).trim_matches('"'), 40));
    for (line, message) in log.faults.iter().filter_map(|line| Some((line, describe(line)?))) {
        findings.add(in_log(line), message);
    }
    if let Some((first, count)) = log.more_faults.as_ref().filter(|(first, _)| describe(first).is_some()) {
        findings
            .add(in_log(first), format!("the log has {} from here on", words::count(*count, "more problem")))
            .cause(Cause::Limit);
    }
}

fn in_log(line: &FaultyLine) -> Location {
    Location::new(LOG, &Content::excerpt(line.line - 1, &line.text), line.span)
}
