//! Checks the tasks in the Planner's report. All of them are queued, or none.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::agent::report::Report;
use super::job::Check;
use super::session::Session;
use crate::io::{Result, queue, read_limited};
use crate::snapshot::Content;
use crate::snapshot::limits::FILE_BYTES;
use crate::tasks::log::ReportStatus;
use crate::tasks::{self, Key, Queue, Task, TaskBoard, edit, order};
use crate::text::{is_blank, path, words};

/// The tasks of a report.
pub struct Plan {
    content: Arc<Content>,
    queue: Arc<Queue>,
}

impl Plan {
    pub fn of(report: &Report) -> Self {
        let content = Content::new(report.queue_lines.as_ref().map_or("", |lines| lines.expose()));
        Self { queue: Queue::of(&content), content }
    }

    /// Each task on one line, with the documented keys.
    pub fn queue_lines(&self) -> Vec<String> {
        let line = |task: &Task| {
            let misspelled = task.misspelled().filter(|(entry, key)| task.reads(*key, entry));
            let briefing = task.implied_briefing().map(|path| edit::set_key(task, Key::Briefing, &path));
            let edits = misspelled.map(|(entry, key)| edit::rename_key(entry, key)).chain(briefing);
            String::from_utf8_lossy(&edit::line_of(&self.content, task, edits)).into_owned()
        };
        self.queue.tasks.iter().map(line).collect()
    }

    /// A numbered line for each task, for people.
    pub fn steps(&self) -> Vec<String> {
        let step = |(number, task): (usize, &Task)| {
            let [id, mode, goal] = [task.id(), task.mode(), task.goal()].map(Option::unwrap_or_default);
            let number_of = |id: &str| self.queue.position(id).map_or(id.into(), |at| (at + 1).to_string());
            let after: Vec<String> = task.dependencies().into_iter().flatten().map(|(id, _)| number_of(id)).collect();
            let after = if after.is_empty() { String::new() } else { format!(", after {}", after.join(", ")) };
            words::excerpt(&format!("{number}. {id} ({mode}{after}) {goal}"), 200)
        };
        (1..).zip(&self.queue.tasks).map(step).collect()
    }

    /// Every reason why `task` cannot join the queue, apart from its id.
    fn problems_of(&self, task: &Task, session: &Session, known: TaskBoard) -> Vec<String> {
        let mut problems: Vec<String> = task.faults().map(|fault| fault.describe(task)).collect();
        if let Some(mode) = task.mode().filter(|_| !task.is_ambiguous()) {
            problems.extend(tasks::check_expert(&session.settings.experts, mode).err());
        }
        if let Some(briefing) = task.briefing() {
            let is_inside = !path::leaves_root(&session.root.real(&briefing));
            match read_limited(&session.root.join(&briefing), FILE_BYTES).ok().flatten().filter(|_| is_inside) {
                None => problems.push(format!("there is no briefing at {briefing}")),
                Some(bytes) if is_blank(&String::from_utf8_lossy(&bytes)) => {
                    problems.push(format!("the briefing {briefing} is blank"))
                }
                Some(_) => {}
            }
        }
        for (id, _) in task.dependencies().into_iter().flatten() {
            if self.queue.task(id).is_none() && !known.knows(id) {
                problems.push(format!("it depends on `{id}`, which is not a task"));
            }
        }
        if session.redactor().finds_key(task.node.span.text(&self.content.text)) {
            problems.push("it holds a key".to_owned());
        }
        problems
    }
}

/// Whether the tasks of `report` can be queued. Advice has none to check.
pub fn check(session: &Session, report: &Report) -> Result<Check> {
    if report.status == ReportStatus::Advice {
        return Ok(Check::Passed);
    }
    let plan = Plan::of(report);
    let (file, log) = (queue::read(&session.root)?, queue::read_log(&session.root)?);
    let mut problems: Vec<(usize, String)> = plan.queue.unreadable().collect();
    let mut ids: FxHashSet<&str> = file.queue.ids().collect();
    for task in &plan.queue.tasks {
        if let Some(id) = task.id().filter(|id| !ids.insert(id)) {
            problems.push((task.line, format!("the id `{id}` is taken")));
        }
        let found = plan.problems_of(task, session, TaskBoard { queue: &file.queue, log: &log });
        problems.extend(found.into_iter().map(|problem| (task.line, problem)));
    }
    problems.extend(order::cycles(&plan.queue).iter().map(|cycle| (cycle.task.line, cycle.describe())));
    problems.sort_by_key(|(line, _)| *line);
    Ok(if !problems.is_empty() {
        let lines: String = problems.iter().map(|(line, problem)| format!("\nline {line}: {problem}")).collect();
        Check::Failed(
            session.redactor().hide(&format!("The tasks in `queue_tasks_json_lines` cannot be queued.{lines}")),
        )
    } else if plan.queue.tasks.is_empty() {
        Check::Failed("The report has no tasks in `queue_tasks_json_lines`.".into())
    } else {
        Check::Passed
    })
}
