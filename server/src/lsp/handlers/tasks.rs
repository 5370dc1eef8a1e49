//! The queue with what the log knows of it, and changes to the queue.

use std::cell::Cell;

use lsp_types::{MessageType, Position, Range};
use serde::Deserialize;
use serde_json::{Value, json};
use tower_lsp::jsonrpc::Result;

use super::request::Request;
use crate::ide::enqueue;
use crate::io::queue::{self, Lock};
use crate::io::transcripts;
use crate::lsp::convert::failure;
use crate::lsp::state::view::View;
use crate::model::modes::Mode;
use crate::tasks::log::History;
use crate::tasks::order::Blocker;
use crate::tasks::{self, LOG, QUEUE, State, Task, TaskBoard, TaskStatus};
use crate::text::words;
use crate::workspace::PathKind;

/// A goal may be pages long, and a view shows a line or a tooltip of it.
const LONGEST_TEXT: usize = 1000;
/// How many unreadable lines are named.
const MOST_UNREADABLE: usize = 20;

pub fn list(request: &Request) -> Result<Value> {
    let (view, workspace) = (request.view, &request.view.shown);
    // A runner that is killed changes no file, so the workspace would not know.
    let mut log = workspace.log().clone();
    log.is_runner_gone = !Lock::has_runner(&view.site.root);
    let (overview, count) = (TaskBoard { queue: workspace.queue(), log: &log }, workspace.queue().tasks.len());
    let queued = |((task, holds), position): ((TaskStatus, Vec<Blocker>), usize)| {
        // An agent that is at work would not notice a change to its task.
        let is_at_work = task.state == State::Started && task.history.is_some_and(History::is_started_by_runner);
        let offered = [
            ("moveUp", position > 1),
            ("moveDown", position < count),
            ("assign", !is_at_work),
            ("remove", !is_at_work),
            ("answer", task.state == State::Waiting),
            ("stop", is_at_work),
        ];
        let mut described = describe(view, task, &offered);
        described["waitsFor"] = holds.iter().map(|hold| hold.id).collect();
        described
    };
    let lost = |task| describe(view, task, &[("retry", true), ("remove", true)]);
    let ended = |task: TaskStatus| describe(view, task, &[("retry", task.task().is_some())]);
    let unreadable = workspace.queue().unreadable().take(MOST_UNREADABLE);
    let unreadable = unreadable.map(|(line, cause)| json!({ "reason": cause, "location": at_line(view, QUEUE, line) }));
    Ok(json!({
        "file": view.uri(QUEUE),
        "isRunning": !log.is_runner_gone,
        "queue": overview.with_blockers().zip(1..).map(queued).collect::<Value>(),
        "waiting": overview.waiting().map(|task| describe(view, task, &[("answer", true)])),
        "lost": overview.lost().into_iter().map(lost).collect::<Value>(),
        "recent": overview.recent().into_iter().map(ended).collect::<Value>(),
        "unreadable": unreadable.collect::<Value>(),
    }))
}

fn describe(view: &View, standing: TaskStatus, actions: &[(&str, bool)]) -> Value {
    let shown = |text: Option<&str>| text.map(|text| words::excerpt(text, LONGEST_TEXT));
    let task = standing.task();
    let briefing =
        task.as_ref().and_then(Task::briefing).filter(|path| view.shown.kind_of(path) == Some(PathKind::File));
    // Every action names its task by the id.
    let actions = actions.iter().filter(|(_, applies)| *applies && standing.id.is_some());
    let (mode, experts) = (task.as_ref().and_then(Task::mode), enqueue::experts(&view.shown));
    let is_missing = |mode| standing.state != State::Unassigned && !experts.iter().any(|expert| *expert == mode);
    let spent = standing.history.map(|history| history.usage()).filter(|spent| spent.turns > 0);
    json!({
        "taskId": standing.id,
        "mode": mode,
        "isExpertMissing": mode.is_some_and(is_missing),
        "cost": spent.filter(|spent| spent.cost.is_some()).map(|spent| spent.describe_cost()),
        "spent": spent.map(|spent| spent.describe()),
        "failedProof": shown(standing.history.and_then(History::failed_verification)),
        "hasTranscript": spent.and(standing.id).is_some_and(|id| transcripts::exists(&view.site.root, id)),
        "state": standing.state.name(),
        "goal": shown(task.as_ref().and_then(Task::goal)),
        "question": shown(standing.question()),
        "message": shown(standing.message()),
        "briefing": briefing.map(|path| view.uri(&path)),
        "location": at_line(view, if standing.queued.is_some() { QUEUE } else { LOG }, standing.line()),
        "actions": actions.map(|(action, _)| *action).collect::<Value>(),
    })
}

/// `line` counts from 1.
fn at_line(view: &View, path: &str, line: usize) -> lsp_types::Location {
    let start = Position::new(line.saturating_sub(1).try_into().unwrap_or(u32::MAX), 0);
    lsp_types::Location::new(view.uri(path), Range::new(start, start))
}

pub fn experts(request: &Request) -> Result<Value> {
    let workspace = &request.view.shown;
    let expert =
        |slug: &String| json!({ "slug": slug, "whenToUse": workspace.modes().get(slug).and_then(Mode::purpose) });
    Ok(enqueue::experts(workspace).into_iter().map(expert).collect())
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

/// As `roo-ls queue`: on disk and under its lock, because a runner may be at work.
pub fn change(request: &Request) -> Result<Value> {
    let action: Action = request.params()?;
    let caution = Cell::new(None);
    let outcome = queue::change_task(&request.view.site.root, |file, log| {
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
        caution.set(TaskBoard { queue: &file.queue, log }.status_of(&change.task_id).running_warning());
        Ok(change)
    });
    // A refusal often means that the client's picture is out of date.
    request.reload();
    outcome.map_err(failure)?;
    if let Some(caution) = caution.take() {
        request.server.client.show(MessageType::WARNING, caution);
    }
    Ok(Value::Null)
}
