//! Turns a request for a task into a briefing and a queue line.

use serde_json::{Map, Value};

use crate::syntax::jsonl;
use crate::tasks::briefing::{self, LinkTarget};
use crate::tasks::log::MAX_TASK_BYTES;
use crate::tasks::{self, Key, QueueFile, Transition, ids};
use crate::text::{is_blank, path, secrets};
use crate::workspace::{PathKind, Workspace};

/// A task to be queued.
#[derive(Clone, Debug, Default)]
pub struct NewTask {
    pub mode: String,
    /// May be blank if `briefing` is given, in which case the briefing's own goal is used.
    pub goal: String,
    pub links: Vec<LinkTarget>,
    /// The path of an existing briefing. If it is given, no new briefing is written.
    pub briefing: Option<String>,
    /// The plan that the task joins, by its id or a unique part of it.
    pub plan: Option<String>,
    /// The tasks that have to be done first, each by its id or a unique part of it.
    pub after: Vec<String>,
    pub front: bool,
}

/// A task that has passed every check that does not need the queue.
pub struct Addition {
    /// The briefing's path, and its text if it is still to be written.
    pub briefing: String,
    pub text: Option<String>,
    line: String,
    front: bool,
}

impl NewTask {
    /// Validates the task. It gets `fresh_id`, unless the folder of an existing briefing already gives it an id.
    pub fn prepare(&self, workspace: &Workspace, fresh_id: String) -> Result<Addition, String> {
        tasks::check_expert(&workspace.settings().experts, &self.mode)?;
        let plan = self.plan.as_deref().map(|typed| find_plan(workspace, typed)).transpose()?;
        let id = self.briefing.as_deref().and_then(tasks::task_of_briefing).map_or(fresh_id, str::to_owned);
        let (path, goal, text) = match &self.briefing {
            Some(path) => (path.clone(), goal_for_existing(workspace, path, &self.goal)?, None),
            None => {
                let overview = plan.as_deref().map(tasks::plan_path).map(|path| LinkTarget { path, lines: None });
                let overview = overview.filter(|link| check_link(workspace, link).is_ok());
                let links: Vec<LinkTarget> = self.links.iter().cloned().chain(overview).collect();
                (tasks::briefing_path(&id), self.goal.clone(), Some(briefing(workspace, &self.goal, &links)?))
            }
        };
        check_goal(&goal)?;

        let texts = [(Key::Id, &id), (Key::Mode, &self.mode), (Key::Briefing, &path), (Key::Goal, &goal)];
        let in_plan = plan.iter().flat_map(|plan| [(Key::Parent, plan), (Key::Plan, plan)]);
        let mut fields: Map<String, Value> =
            texts.into_iter().chain(in_plan).map(|(key, text)| (key.name().into(), text.as_str().into())).collect();
        if plan.is_some() {
            fields.insert(Key::AutoProceed.name().into(), true.into());
        }
        let after = find_tasks(workspace, &self.after, &id)?;
        if !after.is_empty() {
            fields.insert(Key::DependsOn.name().into(), after.into());
        }
        Ok(Addition { briefing: path, text, line: jsonl::to_line(&fields), front: self.front })
    }
}

impl Addition {
    pub fn transition(&self, file: &QueueFile) -> Result<Transition, String> {
        let mut tasks = file.queue.tasks.iter().filter(|_| self.text.is_none());
        match tasks.find(|task| task.briefing().as_ref() == Some(&self.briefing)) {
            Some(queued) => Err(format!("{} is in the queue already, as {}", self.briefing, queued.title())),
            None => file.add(std::slice::from_ref(&self.line), self.front),
        }
    }
}

/// The text of a briefing, if the expert can follow all of its links.
pub fn briefing(workspace: &Workspace, goal: &str, links: &[LinkTarget]) -> Result<String, String> {
    links.iter().try_for_each(|link| check_link(workspace, link))?;
    Ok(briefing::compose(goal, links))
}

pub fn check_goal(goal: &str) -> Result<(), String> {
    if is_blank(goal) {
        Err("the goal is blank; say in a sentence what is wanted".into())
    } else if jsonl::to_line(&goal).len() > MAX_TASK_BYTES / 2 {
        Err("the goal is longer than the limit of 256 KiB; put the details in a file, and link to that".into())
    } else if let Some(secret) = secrets::find(goal).first() {
        let kind = secret.kind;
        Err(format!("the goal holds {kind}, which would stay in the log; name its environment variable instead"))
    } else {
        Ok(())
    }
}

fn check_link(workspace: &Workspace, link: &LinkTarget) -> Result<(), String> {
    let refuse = |reason: &str| Err(format!("cannot link to {}: {reason}", link.path));
    if path::leaves_root(&link.path) || path::leaves_root(&workspace.probe.real(&link.path)) {
        return refuse("it is outside the workspace; copy it in first");
    }
    let is_folder = match workspace.kind_of(&link.path) {
        None => return refuse("there is no such file"),
        Some(kind) => kind == PathKind::Folder,
    };
    match (workspace.blocked(&link.path, is_folder), link.lines) {
        (Some(block), _) => refuse(&format!("the expert could not read it, because of {}", block.describe())),
        (_, Some(_)) if is_folder => refuse("it is a folder, and has no lines"),
        (_, Some((from, to))) if from == 0 || to < from => refuse("lines count from 1, and the lower one comes first"),
        _ => Ok(()),
    }
}

fn goal_for_existing(workspace: &Workspace, path: &str, given: &str) -> Result<String, String> {
    check_link(workspace, &LinkTarget { path: path.to_owned(), lines: None })?;
    let content = workspace.snapshot.content(path);
    if let Some(found) = content.and_then(|content| content.misencoding()) {
        return Err(format!("{path} {}, so the expert could not read it; save it as UTF-8", found.describe()));
    }
    let text = content.map(|content| content.text.clone());
    let text = text.or_else(|| workspace.probe.source(path));
    let text = text.ok_or_else(|| format!("{path} is not a text file in UTF-8, so it cannot be a briefing"))?;
    let own = || briefing::goal_of(&text).ok_or_else(|| format!("{path} states no goal yet; write one into it"));
    if is_blank(given) { own() } else { Ok(given.to_owned()) }
}

/// Resolves the ids, or parts of ids, of the tasks that the task `own_id` is to wait for.
fn find_tasks<'a>(workspace: &'a Workspace, typed: &[String], own_id: &str) -> Result<Vec<&'a str>, String> {
    let (log, mut found) = (workspace.log(), Vec::new());
    for typed in typed {
        let known = workspace.queue().ids().chain(log.histories().map(|(id, _)| id));
        match ids::find(typed, known, log)? {
            None => {
                return Err(format!(
                    "neither the queue nor the log knows a task `{typed}`; `roo-ls queue list` shows the queue"
                ));
            }
            Some(id) if id == own_id => return Err(format!("task `{id}` cannot wait for itself")),
            Some(id) if found.contains(&id) => {}
            Some(id) => found.push(id),
        }
    }
    Ok(found)
}

/// Whether `typed` would start a plan that no task, event or file mentions, which suggests a typo.
pub fn is_new_plan(workspace: &Workspace, typed: &str) -> bool {
    let Ok(plan) = find_plan(workspace, typed) else { return false };
    let has_file = [tasks::plan_path(&plan), tasks::briefing_path(&plan)].iter().any(|path| workspace.is_taken(path));
    !(has_file
        || workspace.tasks().knows(&plan)
        || workspace.queue().tasks.iter().any(|task| task.plan() == Some(&plan))
        || workspace.log().histories().any(|(_, history)| history.plan() == Some(&plan)))
}

/// Resolves a plan id. Part of an id is enough for a plan in the queue or the log. Any other id starts a new plan.
fn find_plan(workspace: &Workspace, typed: &str) -> Result<String, String> {
    if is_blank(typed) || typed.contains(['/', '\\']) || typed.contains(char::is_control) {
        return Err(format!("`{typed}` cannot be the id of a plan; use letters, digits, `_`, `-` and `#`"));
    }
    if typed.starts_with(ids::PREFIX) {
        return Ok(typed.to_owned());
    }
    let logged = workspace.log().histories().filter(|(_, history)| history.is_plan).map(|(id, _)| id);
    let known = workspace.queue().tasks.iter().filter_map(|task| task.plan()).chain(logged);
    Ok(ids::find(typed, known, workspace.log())?.unwrap_or(typed).to_owned())
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_briefing_in_utf16_is_refused_wherever_it_is() {
        let bytes: Vec<u8> = "\u{feff}# Goal\r\n\r\nFix pay\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
        for (path, goal) in
            [(".rooroo/tasks/ROO#A/context.md", ""), (".rooroo/tasks/ROO#A/context.md", "Fix"), ("a.md", "")]
        {
            let fixture = crate::testing::Fixture::default();
            let refusal = super::goal_for_existing(&fixture.write(path, &bytes).workspace(), path, goal).unwrap_err();
            assert!(refusal.contains("UTF-8"), "{refusal}");
        }
    }
}
