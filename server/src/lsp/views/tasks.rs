//! The queue with what the log knows of it, and changes to the queue.

use lsp_types::{Position, Range};
use serde::Deserialize;
use serde_json::{Value, json};
use tower_lsp::jsonrpc::Result;

use super::Request;
use crate::io::queue;
use crate::lsp::convert::failure;
use crate::lsp::view::View;
use crate::model::modes::Mode;
use crate::tasks::overview::Item;
use crate::tasks::{LOG, Overview, QUEUE};
use crate::text::{secrets, words};
use crate::workspace::PathKind;

/// A goal may be pages long, and a view shows a line or a tooltip of it.
const LONGEST_TEXT: usize = 1000;
/// How many unreadable lines are named.
const MOST_UNREADABLE: usize = 20;

pub fn list(request: &Request) -> Result<Value> {
    let (view, workspace) = (request.view, &request.view.shown);
    let overview = Overview::of(workspace.queue(), workspace.log());
    let count = overview.tasks.len();
    let queued = |(item, position): (&Item, usize)| {
        let offered = [("moveUp", position > 1), ("moveDown", position < count), ("assign", true), ("remove", true)];
        describe(view, item, QUEUE, &offered)
    };
    let lost = |item| describe(view, item, LOG, &[("retry", true), ("remove", true)]);
    let ended = |item: &Item| {
        let history = item.task_id.as_deref().and_then(|id| workspace.log().history(id));
        describe(view, item, LOG, &[("retry", history.is_some_and(|history| history.queue_line.is_some()))])
    };
    let waiting = |item: &Item| {
        let is_plan = overview.plan.as_ref().is_some_and(|plan| std::ptr::eq(plan, item));
        describe(view, item, if is_plan { LOG } else { QUEUE }, &[("answer", true)])
    };
    let unreadable = workspace.queue().unreadable().take(MOST_UNREADABLE);
    let unreadable = unreadable.map(|(line, cause)| json!({ "reason": cause, "location": at_line(view, QUEUE, line) }));
    Ok(json!({
        "file": view.uri(QUEUE),
        "queue": overview.tasks.iter().zip(1..).map(queued).collect::<Value>(),
        "waiting": overview.waiting().map(waiting),
        "lost": overview.lost.iter().map(lost).collect::<Value>(),
        "recent": overview.recent.iter().map(ended).collect::<Value>(),
        "unreadable": unreadable.collect::<Value>(),
    }))
}

/// `file` is the one that the item's line is counted in.
fn describe(view: &View, item: &Item, file: &str, actions: &[(&str, bool)]) -> Value {
    let shown = |text: &Option<String>| text.as_deref().map(|text| words::excerpt(&secrets::mask(text), LONGEST_TEXT));
    let briefing = item.briefing.as_deref().filter(|path| view.shown.kind_of(path) == Some(PathKind::File));
    // Every action names its task by the id.
    let actions = actions.iter().filter(|(_, applies)| *applies && item.task_id.is_some());
    json!({
        "taskId": item.task_id,
        "mode": item.mode,
        "state": item.state,
        "goal": shown(&item.goal),
        "question": shown(&item.question),
        "message": shown(&item.message),
        "briefing": briefing.map(|path| view.uri(path)),
        "location": at_line(view, file, item.line),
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
    Ok(workspace.settings().experts.iter().map(expert).collect())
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
    let root = &request.view.site.root;
    let outcome = match request.params()? {
        Action::Move { task_id, position } => queue::move_to(root, &task_id, position).map(drop),
        Action::Assign { task_id, mode } => {
            queue::assign(root, &request.view.shown.settings().experts, &task_id, &mode).map(drop)
        }
        Action::Remove { task_id } => queue::remove(root, &task_id).map(drop),
        Action::Retry { task_id } => queue::retry(root, &task_id).map(drop),
        Action::Repair => queue::change(root, |current| Ok(current.repair())).map(drop),
    };
    // A refusal often means that the client's picture is out of date.
    request.reload();
    outcome.map(|()| Value::Null).map_err(failure)
}
