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
mod task_id;
mod unknown_expert;

use std::sync::Arc;

use crate::lint::prelude::*;
use crate::snapshot::Content;
use crate::tasks::edit::setting;
use crate::tasks::log::{Problem, ProblemKind};
use crate::tasks::{Key, LOG, QUEUE, Queue, Task};

pub const LINTS: &[&crate::lint::Lint] = &[
    &queue_syntax::LINT,
    &queue_field::LINT,
    &queue_key::LINT,
    &duplicate_task::LINT,
    &invalid_expert::LINT,
    &missing_context::LINT,
    &ambiguous_expert::LINT,
    &task_id::LINT,
    &task_already_done::LINT,
    &unknown_expert::LINT,
    &lost_task::LINT,
    &log_syntax::LINT,
    &log_field::LINT,
];

fn queue_of(document: &Document) -> Arc<Queue> {
    document.content.memo(Queue::parse)
}

/// Each task that names a mode, with that mode and where it is written.
fn modes_of(queue: &Queue) -> impl Iterator<Item = (&Task, &str, Span)> {
    queue.tasks.iter().filter_map(|task| Some((task, task.mode()?, task.value(Key::Mode)?.span)))
}

/// Edits that give a task another id, and keep its briefing.
fn new_id(task: &Task, id: &str) -> Vec<Edit> {
    let briefing = task.implied_briefing().map(|path| setting(task, Key::Briefing, &path));
    [setting(task, Key::Id, id)].into_iter().chain(briefing).collect()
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
    for problem in workspace.log().too_large() {
        findings.add(in_log(workspace, problem), format!("{}, and is not read", problem.message));
    }
}

fn first_character(text: &str, span: Span) -> Span {
    Span::new(span.start, text.ceil_char_boundary(span.start + 1))
}

/// Reports the log's problems of one kind. The first of those that were only counted stands for them all.
fn report_log(workspace: &Workspace, kind: ProblemKind, findings: &mut Findings) {
    let log = workspace.log();
    for problem in log.problems.iter().filter(|problem| problem.kind == kind) {
        findings.add(in_log(workspace, problem), &problem.message);
    }
    let is_ours = |first: &Problem| (first.kind == ProblemKind::Field) == (kind == ProblemKind::Field);
    if let Some((first, count)) = log.more_problems.as_ref().filter(|(first, _)| is_ours(first)) {
        findings.add(
            in_log(workspace, first),
            format!("the log has {} from here on", words::count(*count, "more problem")),
        );
    }
}

fn in_log(workspace: &Workspace, problem: &Problem) -> Location {
    let (text, span) =
        if workspace.snapshot.is_private(LOG) { ("", Span::default()) } else { (&*problem.text, problem.span) };
    Location::new(LOG, &Content::excerpt(problem.line - 1, text), span)
}
