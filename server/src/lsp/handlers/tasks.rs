//! The requests that list the tasks and change the queue.

use std::cell::Cell;

use lsp_types::{Location, MessageType, Position, Range, Url};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use tower_lsp::jsonrpc::Result;

use super::request::Request;
use crate::ide::enqueue;
use crate::io::queue::{self, Lock};
use crate::io::{self, transcripts};
use crate::lsp::convert::failure;
use crate::lsp::masking::Exact;
use crate::lsp::state::view::View;
use crate::model::modes::Mode;
use crate::runner;
use crate::tasks::log::{Event, History};
use crate::tasks::order::Blocker;
use crate::tasks::{self, Attention, LOG, QUEUE, State, Task, TaskBoard, TaskStatus};
use crate::text::{is_blank, words};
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
    /// Whether `roo` is on the server's `PATH`.
    has_program: bool,
    last_run: Option<String>,
    queue: Vec<TaskInfo>,
    /// The tasks outside the queue that are running or need a person.
    open: Vec<TaskInfo>,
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
    is_in_editor: bool,
    is_undone: bool,
    cost: Option<String>,
    spent: Option<String>,
    #[serde(rename = "failedProof")]
    failed_verification: Option<String>,
    has_transcript: bool,
    state: &'static str,
    goal: Option<String>,
    question: Option<String>,
    suggestions: Vec<String>,
    /// The whole question, or else the whole failure of `verify`, with its line breaks.
    details: Option<String>,
    message: Option<String>,
    attention: Vec<Attention>,
    briefing: Option<Exact<Url>>,
    location: Exact<Location>,
    actions: Vec<&'static str>,
    depends_on: Option<Exact<Vec<String>>>,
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
    let (view, workspace, root) = (request.view, &request.view.shown, &request.view.handle.root);
    // A runner that is killed changes no file, so the workspace does not show that it is gone.
    let mut log = workspace.log().clone();
    log.is_runner_gone = !Lock::has_runner(root);
    let board = TaskBoard { queue: workspace.queue(), log: &log };
    // A repository's configuration can make git start programs. Where git cannot be asked, kept work counts as unlanded.
    let with_git = (request.params["isTrusted"] == true).then(|| runner::attention(root, workspace.settings(), board));
    let items = with_git.and_then(io::Result::ok).unwrap_or_else(|| board.attention(&|_| true));
    let mut attention: FxHashMap<&str, Vec<Attention>> = FxHashMap::default();
    items.iter().for_each(|item| attention.entry(&item.task_id).or_default().push(item.clone()));
    let mut listed = FxHashSet::default();
    let open = board.running().into_iter().chain(items.iter().map(|item| board.status_of(&item.task_id)));
    let info = |task: TaskStatus, position| {
        task_info(view, task, position, task.id.and_then(|id| attention.get(id)).cloned().unwrap_or_default())
    };
    let queued = |((task, blockers), position): ((TaskStatus, Vec<Blocker>), usize)| {
        let waits_for = blockers.iter().map(|blocker| Exact(blocker.id.to_owned())).collect();
        TaskInfo { waits_for: Some(waits_for), ..info(task, Some(position)) }
    };
    let unqueued = |task: TaskStatus| info(task, None);
    let unreadable = |(line, reason)| UnreadableLine { reason, location: line_location(view, QUEUE, line) };
    TaskList {
        file: Exact(view.uri(QUEUE)),
        is_running: !log.is_runner_gone,
        has_program: io::find_program(runner::DEFAULT_PROGRAM).is_some(),
        last_run: log.last_run().map(|usage| usage.describe()),
        queue: board.with_blockers().zip(1..).map(queued).collect(),
        open: open.filter(|task| task.queued.is_none() && listed.insert(task.id)).map(unqueued).collect(),
        waiting: board.waiting().filter(|task| task.takes_answer()).map(unqueued),
        lost: board.lost().into_iter().map(unqueued).collect(),
        recent: board.recent().into_iter().map(unqueued).collect(),
        unreadable: workspace.queue().unreadable().take(MAX_UNREADABLE_LINES).map(unreadable).collect(),
    }
}

/// `position` counts from 1, and is given for a task that is listed as a part of the queue.
fn task_info(view: &View, status: TaskStatus, position: Option<usize>, attention: Vec<Attention>) -> TaskInfo {
    let shortened = |text: Option<&str>| text.map(|text| words::excerpt(text, MAX_TEXT_LENGTH));
    let ending = |text: Option<&str>| text.map(|text| words::ending(text, MAX_TEXT_LENGTH - 1));
    let (task, history) = (status.task(), status.history);
    let briefing =
        task.as_ref().and_then(Task::briefing).filter(|path| view.shown.kind_of(path) == Some(PathKind::File));
    let (mode, experts) = (task.as_ref().and_then(Task::mode), enqueue::experts(&view.shown));
    let is_missing = |mode| status.state != State::Unassigned && !experts.iter().any(|expert| *expert == mode);
    let usage = history.map(|history| history.usage()).filter(|usage| usage.turns > 0);
    let question = history.filter(|_| status.takes_answer()).and_then(|history| history.work().question.as_ref());
    let (asked, failure) = (question.map(|question| &*question.text), history.and_then(History::failed_verification));
    let is_undone = |history: &History| {
        history.recent.iter().any(|event| event.line > history.since.line && event.kind == Event::Undone.name())
    };
    let dependencies = task.as_ref().and_then(Task::dependencies);
    TaskInfo {
        task_id: status.id.map(|id| Exact(id.to_owned())),
        mode: mode.map(str::to_owned),
        is_expert_missing: mode.is_some_and(is_missing),
        is_in_editor: history.is_some_and(History::is_in_editor),
        is_undone: history.is_some_and(is_undone),
        cost: usage.filter(|usage| usage.cost.is_some()).map(|usage| usage.describe_cost()),
        spent: usage.map(|usage| usage.describe()),
        failed_verification: ending(failure),
        has_transcript: usage.is_some() && status.id.is_some_and(|id| transcripts::exists(&view.handle.root, id)),
        state: status.state.name(),
        goal: shortened(task.as_ref().and_then(Task::goal)),
        question: ending(asked),
        suggestions: question.map(|question| question.suggestions.clone()).unwrap_or_default(),
        details: asked.or(failure).map(str::to_owned),
        message: shortened(status.message()),
        briefing: briefing.map(|path| Exact(view.uri(&path))),
        location: line_location(view, if status.queued.is_some() { QUEUE } else { LOG }, status.line()),
        actions: actions(view, status, position, !attention.is_empty()),
        depends_on: dependencies.map(|named| Exact(named.map(|(id, _)| id.to_owned()).collect())),
        waits_for: None,
        attention,
    }
}

fn actions(view: &View, task: TaskStatus, position: Option<usize>, needs_attention: bool) -> Vec<&'static str> {
    let has_history = |test: fn(&History) -> bool| task.history.is_some_and(test);
    let is_running =
        task.state == State::Started && has_history(|history| history.is_started_by_runner() || history.is_in_editor());
    // A running agent would not notice a change to its task.
    let can_change = position.is_some() && !is_running;
    let is_gone = task.queued.is_none() && !is_running;
    let actions = [
        ("moveUp", position > Some(1)),
        ("moveDown", position.is_some_and(|position| position < view.shown.queue().tasks.len())),
        ("assign", can_change),
        ("dependOn", can_change),
        ("run", can_change && matches!(task.state, State::Queued | State::Stopped)),
        ("retry", is_gone && task.task().is_some()),
        ("remove", can_change || (is_gone && needs_attention)),
        ("answer", task.state == State::Waiting || (is_gone && task.takes_answer())),
        ("undo", !is_running && has_history(|history| !history.work().undo.is_empty())),
        ("stop", is_running),
    ];
    // Every action refers to its task by id, so a task without one has no actions.
    actions.into_iter().filter(|(_, applies)| *applies && task.id.is_some()).map(|(action, _)| action).collect()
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
    DependOn { task_id: String, depends_on: Vec<String> },
    Answer { task_id: String, text: String },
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
            Action::DependOn { task_id, depends_on } => file.set_dependencies(task_id, depends_on, log)?,
            Action::Answer { text, .. } if is_blank(text) => return Err("the answer is blank".into()),
            Action::Answer { task_id, text } => {
                let task = TaskBoard { queue: &file.queue, log }.answer_target(Some(task_id))?;
                let id = task.queued.and(task.id).ok_or("the Planner takes an answer only when no run is active")?;
                let picked = task.history.and_then(|at| at.work().question.as_ref()?.suggestion_picked_by(text));
                file.answer(id, picked.unwrap_or(text))
            }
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
