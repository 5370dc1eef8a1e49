//! Turns a request into a briefing and a queue line.

use serde_json::{Map, Value};

use super::record::LONGEST_TASK;
use super::{Writer, check_expert, ids};
use crate::io::{Error, Result, Root};
use crate::syntax::jsonl;
use crate::tasks::briefing::{self, Link};
use crate::tasks::{self, Key};
use crate::text::{is_blank, path, secrets};
use crate::workspace::{PathKind, Workspace};

/// A task to be queued.
#[derive(Clone, Debug, Default)]
pub struct NewTask {
    pub mode: String,
    /// May be blank with an existing briefing, whose own goal is then taken.
    pub goal: String,
    pub links: Vec<Link>,
    /// A briefing that exists, by its path from the root. Then none is written.
    pub briefing: Option<String>,
    /// The plan that the task joins, by its id or a unique part of it.
    pub plan: Option<String>,
    pub front: bool,
}

/// Writes the briefing, queues the task and logs it. Returns its id.
pub fn add(root: &Root, workspace: &Workspace, request: &NewTask) -> Result<String> {
    check_expert(&workspace.settings().experts, &request.mode)?;
    let plan = request.plan.as_deref().map(|typed| find_plan(workspace, typed)).transpose()?;
    let known_id = request.briefing.as_deref().and_then(tasks::task_of_briefing);
    let id = known_id.map_or_else(|| ids::fresh("TASK"), str::to_owned);
    let (path, goal, text) = match &request.briefing {
        Some(path) => (path.clone(), goal_for_existing(root, workspace, path, &request.goal)?, None),
        None => {
            let overview = plan.as_deref().map(tasks::plan_path).map(|path| Link { path, lines: None });
            let overview = overview.filter(|link| check_link(root, workspace, link).is_ok());
            let links: Vec<Link> = request.links.iter().cloned().chain(overview).collect();
            (tasks::briefing_path(&id), request.goal.clone(), Some(compose(root, workspace, &request.goal, &links)?))
        }
    };
    check_goal(&goal)?;

    let texts = [(Key::Id, &id), (Key::Mode, &request.mode), (Key::Briefing, &path), (Key::Goal, &goal)];
    let in_plan = plan.iter().flat_map(|plan| [(Key::Parent, plan), (Key::Plan, plan)]);
    let mut fields: Map<String, Value> =
        texts.into_iter().chain(in_plan).map(|(key, text)| (key.name().into(), text.as_str().into())).collect();
    fields.extend(plan.as_ref().map(|_| (Key::AutoProceed.name().into(), true.into())));
    let lines = [jsonl::to_line(&fields)];

    Writer::new(root, text.as_deref().map(|text| (path.as_str(), text))).change(|current| {
        let twin = current.queue.tasks.iter().find(|task| text.is_none() && task.briefing().as_ref() == Some(&path));
        match twin {
            Some(twin) => Err(Error(format!("{path} is in the queue already, as {}", twin.title()))),
            None => current.add(&lines, request.front),
        }
    })?;
    Ok(id)
}

/// Writes a briefing whose goal is still open, and queues nothing. Returns its path.
pub fn draft(root: &Root, workspace: &Workspace, links: &[Link]) -> Result<String> {
    let path = tasks::briefing_path(&ids::fresh("TASK"));
    root.create(&path, compose(root, workspace, "", links)?.as_bytes())?;
    Ok(path)
}

/// The text of a briefing, if the expert can follow all of its links.
pub fn compose(root: &Root, workspace: &Workspace, goal: &str, links: &[Link]) -> Result<String> {
    links.iter().try_for_each(|link| check_link(root, workspace, link))?;
    Ok(briefing::compose(goal, links))
}

pub fn check_goal(goal: &str) -> Result<()> {
    if is_blank(goal) {
        Err(Error("the goal is blank; say in a sentence what is wanted".into()))
    } else if jsonl::to_line(&goal).len() > LONGEST_TASK / 2 {
        Err(Error("the goal is longer than the limit of 256 KiB; put the details in a file, and link to that".into()))
    } else if let Some(secret) = secrets::find(goal).first() {
        let kind = secret.kind;
        Err(Error(format!("the goal holds {kind}, which would stay in the log; name its environment variable instead")))
    } else {
        Ok(())
    }
}

fn check_link(root: &Root, workspace: &Workspace, link: &Link) -> Result<()> {
    let refuse = |reason: &str| Err(Error(format!("cannot link to {}: {reason}", link.path)));
    if path::leaves_root(&link.path) || path::leaves_root(&root.real(&link.path)) {
        return refuse("it lies outside the workspace; copy it in first");
    }
    let is_folder = match workspace.kind_of(&link.path) {
        None => return refuse("there is no such file"),
        Some(kind) => kind == PathKind::Folder,
    };
    match (workspace.rooignore().and_then(|ignore| ignore.blocks(&link.path, is_folder)), link.lines) {
        (Some(block), _) => refuse(&format!("the expert could not read it, because of {}", block.describe())),
        (_, Some(_)) if is_folder => refuse("it is a folder, and has no lines"),
        (_, Some((from, to))) if from == 0 || to < from => refuse("lines count from 1, and the lower one comes first"),
        _ => Ok(()),
    }
}

fn goal_for_existing(root: &Root, workspace: &Workspace, path: &str, given: &str) -> Result<String> {
    check_link(root, workspace, &Link { path: path.to_owned(), lines: None })?;
    let text = workspace.snapshot.content(path).map(|content| content.text.clone());
    let text = text.or_else(|| workspace.probe.source(path));
    let text = text.ok_or_else(|| Error(format!("{path} is not a text file, so it cannot be a briefing")))?;
    let own = || briefing::goal_of(&text).ok_or_else(|| Error(format!("{path} states no goal yet; write one into it")));
    if is_blank(given) { own() } else { Ok(given.to_owned()) }
}

/// A plan that is known from the queue or the log may be named in part. Any other id starts a new one.
fn find_plan(workspace: &Workspace, typed: &str) -> Result<String> {
    if is_blank(typed) || typed.contains(['/', '\\']) || typed.contains(char::is_control) {
        return Err(Error(format!("`{typed}` cannot be the id of a plan; use letters, digits, `_`, `-` and `#`")));
    }
    if typed.starts_with(tasks::ID_PREFIX) {
        return Ok(typed.to_owned());
    }
    let logged = workspace.log().histories().filter(|(_, history)| history.is_plan).map(|(id, _)| id);
    let known = workspace.queue().tasks.iter().filter_map(|task| task.plan()).chain(logged);
    Ok(ids::find(typed, known, workspace.log())?.unwrap_or(typed).to_owned())
}
