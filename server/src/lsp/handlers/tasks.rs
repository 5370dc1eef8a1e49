//! The requests that list the tasks and change the queue.

use std::cell::Cell;

use lsp_types::{Location, MessageType, Position, Range, Url};
use serde::{Deserialize, Serialize};
use tower_lsp::jsonrpc::Result;

use super::request::Request;
use crate::ide::enqueue;
use crate::io::queue::{self, Lock};
use crate::io::transcripts;
use crate::lsp::convert::failure;
use crate::lsp::masking::Exact;
use crate::lsp::state::view::View;
use crate::model::modes::Mode;
use crate::tasks::log::History;
use crate::tasks::order::Blocker;
use crate::tasks::{self, LOG, QUEUE, State, Task, TaskBoard, TaskStatus};
use crate::text::words;
use crate::workspace::{PathKind, Workspace};

/// Texts are cut to this many characters. A goal may be pages long, and a view shows only a line or a tooltip.
const MAX_TEXT_LENGTH: usize = 1000;
/// The reply lists at most this many unreadable lines.
const MAX_UNREADABLE_LINES: usize = 20;

/// The reply to `roo-ls/tasks`.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct TaskList {
    file: Exact<Url>,
    is_running: bool,
    queue: Vec<TaskInfo>,
    waiting: Option<TaskInfo>,
    lost: Vec<TaskInfo>,
    recent: Vec<TaskInfo>,
    unreadable: Vec<UnreadableLine>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct TaskInfo {
    task_id: Option<Exact<String>>,
    mode: Option<String>,
    is_expert_missing: bool,
    cost: Option<String>,
    spent: Option<String>,
    #[serde(rename = "failedProof")]
    failed_verification: Option<String>,
    has_transcript: bool,
    state: &'static str,
    goal: Option<String>,
    question: Option<String>,
    message: Option<String>,
    briefing: Option<Exact<Url>>,
    location: Exact<Location>,
    actions: Vec<&'static str>,
    /// The ids of the tasks that have to finish first. Only a task in the queue has this field.
    #[serde(skip_serializing_if = "Option::is_none")]
    waits_for: Option<Vec<Exact<String>>>,
}

#[derive(Serialize)]
struct UnreadableLine {
    reason: String,
    location: Exact<Location>,
}

pub fn list(request: &Request) -> TaskList {
    let (view, workspace) = (request.view, &request.view.shown);
    // A runner that is killed changes no file, so the workspace does not show that it is gone.
    let mut log = workspace.log().clone();
    log.is_runner_gone = !Lock::has_runner(&view.handle.root);
    let (board, count) = (TaskBoard { queue: workspace.queue(), log: &log }, workspace.queue().tasks.len());
    let queued = |((task, blockers), position): ((TaskStatus, Vec<Blocker>), usize)| {
        // A running agent would not notice a change to its task.
        let is_running = task.state == State::Started && task.history.is_some_and(History::is_started_by_runner);
        let actions = [
            ("moveUp", position > 1),
            ("moveDown", position < count),
            ("assign", !is_running),
            ("remove", !is_running),
            ("answer", task.state == State::Waiting),
            ("stop", is_running),
        ];
        let waits_for = blockers.iter().map(|blocker| Exact(blocker.id.to_owned())).collect();
        TaskInfo { waits_for: Some(waits_for), ..task_info(view, task, &actions) }
    };
    let lost = |task| task_info(view, task, &[("retry", true), ("remove", true)]);
    let finished = |task: TaskStatus| task_info(view, task, &[("retry", task.task().is_some())]);
    let unreadable = |(line, reason)| UnreadableLine { reason, location: line_location(view, QUEUE, line) };
    TaskList {
        file: Exact(view.uri(QUEUE)),
        is_running: !log.is_runner_gone,
        queue: board.with_blockers().zip(1..).map(queued).collect(),
        waiting: board.waiting().map(|task| task_info(view, task, &[("answer", true)])),
        lost: board.lost().into_iter().map(lost).collect(),
        recent: board.recent().into_iter().map(finished).collect(),
        unreadable: workspace.queue().unreadable().take(MAX_UNREADABLE_LINES).map(unreadable).collect(),
    }
}

/// `actions` pairs the name of each action with whether it applies to the task.
fn task_info(view: &View, status: TaskStatus, actions: &[(&'static str, bool)]) -> TaskInfo {
    let shortened = |text: Option<&str>| text.map(|text| words::excerpt(text, MAX_TEXT_LENGTH));
    let task = status.task();
    let briefing =
        task.as_ref().and_then(Task::briefing).filter(|path| view.shown.kind_of(path) == Some(PathKind::File));
    // Every action refers to its task by id, so a task without one has no actions.
    let actions = actions.iter().filter(|(_, applies)| *applies && status.id.is_some());
    let (mode, experts) = (task.as_ref().and_then(Task::mode), enqueue::experts(&view.shown));
    let is_missing = |mode| status.state != State::Unassigned && !experts.iter().any(|expert| *expert == mode);
    let usage = status.history.map(|history| history.usage()).filter(|usage| usage.turns > 0);
    TaskInfo {
        task_id: status.id.map(|id| Exact(id.to_owned())),
        mode: mode.map(str::to_owned),
        is_expert_missing: mode.is_some_and(is_missing),
        cost: usage.filter(|usage| usage.cost.is_some()).map(|usage| usage.describe_cost()),
        spent: usage.map(|usage| usage.describe()),
        failed_verification: shortened(status.history.and_then(History::failed_verification)),
        has_transcript: usage.is_some() && status.id.is_some_and(|id| transcripts::exists(&view.handle.root, id)),
        state: status.state.name(),
        goal: shortened(task.as_ref().and_then(Task::goal)),
        question: shortened(status.question()),
        message: shortened(status.message()),
        briefing: briefing.map(|path| Exact(view.uri(&path))),
        location: line_location(view, if status.queued.is_some() { QUEUE } else { LOG }, status.line()),
        actions: actions.map(|(action, _)| *action).collect(),
        waits_for: None,
    }
}

/// The start of `line`, which counts from 1.
fn line_location(view: &View, path: &str, line: usize) -> Exact<Location> {
    let start = Position::new(line.saturating_sub(1).try_into().unwrap_or(u32::MAX), 0);
    Exact(Location::new(view.uri(path), Range::new(start, start)))
}

/// An item of the reply to `roo-ls/experts`.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Expert<'a> {
    slug: Exact<&'a str>,
    when_to_use: Option<&'a str>,
}

pub fn experts<'a>(workspace: &'a Workspace) -> Vec<Expert<'a>> {
    let expert = |slug: &'a String| Expert {
        slug: Exact(slug),
        when_to_use: workspace.modes().get(slug).and_then(Mode::purpose),
    };
    enqueue::experts(workspace).into_iter().map(expert).collect()
}

#[derive(Deserialize)]
#[serde(tag = "action", rename_all = "camelCase", rename_all_fields = "camelCase")]
enum Action {
    Move { task_id: String, position: usize },
    Assign { task_id: String, mode: String },
    Remove { task_id: String },
    Retry { task_id: String },
    Repair,
}

/// Changes the queue as `roo-ls queue` does, on disk and under its lock, because a runner may be active.
pub fn change(request: &Request) -> Result<()> {
    let action: Action = request.params()?;
    let warning = Cell::new(None);
    let outcome = queue::change_task(&request.view.handle.root, |file, log| {
        let change = match &action {
            Action::Move { task_id, position } => return file.move_to(task_id, *position, log),
            Action::Retry { task_id } => return file.retry(task_id, log),
            Action::Repair => return file.repair(),
            Action::Assign { task_id, mode } => {
                tasks::check_expert(&request.view.shown.settings().experts, mode)?;
                file.assign(task_id, mode, log)?
            }
            Action::Remove { task_id } => file.remove(task_id, log)?,
        };
        warning.set(TaskBoard { queue: &file.queue, log }.status_of(&change.task_id).running_warning());
        Ok(change)
    });
    // Reload after a failure too, which often means that the client's list is out of date.
    request.reload();
    outcome.map_err(failure)?;
    if let Some(warning) = warning.take() {
        request.server.client.show(MessageType::WARNING, warning);
    }
    Ok(())
}
