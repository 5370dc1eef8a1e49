//! What needs a person, for `roo-ls status` and the editor. An item stays until it is dealt with or dismissed.

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use super::log::{BranchName, History};
use super::{State, TaskBoard, TaskStatus, ids, order};
use crate::text::{shell, words};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reason {
    ForbiddenChange,
    Failed,
    Stopped,
    Question,
    Checkpoint,
    Blocked,
    Lost,
    Unlanded,
    ChangedTests,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Attention {
    #[serde(rename = "taskId")]
    pub task_id: String,
    pub reason: Reason,
    pub message: String,
    /// The command to run next.
    pub next: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub branch: Option<BranchName>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<String>,
}

/// A place where the log says that work was kept. Only the disk can tell whether it is still there.
#[derive(Clone, Copy)]
pub enum KeptAt<'a> {
    Branch(&'a BranchName),
    Worktree(&'a str),
}

impl Reason {
    pub fn name(self) -> &'static str {
        match self {
            Self::ForbiddenChange => "forbidden-change",
            Self::Failed => "failed",
            Self::Stopped => "stopped",
            Self::Question => "question",
            Self::Checkpoint => "checkpoint",
            Self::Blocked => "blocked",
            Self::Lost => "lost",
            Self::Unlanded => "unlanded",
            Self::ChangedTests => "changed-tests",
        }
    }
}

impl Serialize for Reason {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

impl Attention {
    fn new(task_id: &str, reason: Reason, message: impl Into<String>, next: String) -> Self {
        Self { task_id: task_id.to_owned(), reason, message: message.into(), next, branch: None, files: Vec::new() }
    }

    /// For forbidden changes in the user's own files.
    pub fn forbidden_change(task_id: &str, files: Vec<String>, can_undo: bool) -> Self {
        let next = ids::command_line(if can_undo { "undo" } else { "queue remove" }, task_id, "");
        Self { files, ..Self::new(task_id, Reason::ForbiddenChange, "It changed files that it may not.", next) }
    }
}

impl<'a> TaskBoard<'a> {
    /// Everything that needs a person, the worst first. `is_unlanded` tells whether kept work is still there.
    pub fn attention(self, is_unlanded: &dyn Fn(KeptAt) -> bool) -> Vec<Attention> {
        let mut items = self.blocked_tasks();
        items.extend(self.checkpoints());
        let mut histories: Vec<(&str, &History)> = self.log.histories().collect();
        histories.sort_by_key(|(id, history)| (history.first_line, *id));
        let unlogged = self.queue.ids().filter(|id| self.log.history(id).is_none());
        for id in histories.iter().map(|(id, _)| *id).chain(unlogged) {
            items.extend(of_state(self.status_of(id)));
        }
        for (id, history) in histories {
            items.extend(of_changes(id, history));
            // A task that is being worked on still needs its branches.
            if self.status_of(id).state != State::Started {
                items.extend(of_kept_work(id, history, is_unlanded));
            }
        }
        items.sort_by_key(|item| item.reason);
        items
    }

    /// The queued tasks that no run would ever start.
    fn blocked_tasks(self) -> Vec<Attention> {
        let on_cycle: FxHashSet<&str> = order::cycles(self.queue).iter().filter_map(|cycle| cycle.task.id()).collect();
        let mut items = Vec::new();
        for (task, mut blockers) in self.with_blockers() {
            let Some(id) = task.id else { continue };
            if !on_cycle.contains(id) {
                blockers.retain(|blocker| blocker.state != State::Started && self.queue.task(blocker.id).is_none());
            }
            if task.state == State::Unassigned {
                let next = ids::command_line("queue assign", id, "MODE");
                items.push(Attention::new(id, Reason::Blocked, "The Planner could not choose its expert.", next));
            } else if !blockers.is_empty() {
                let message = format!("It waits for {}.", order::describe_blockers(&blockers));
                items.push(Attention::new(id, Reason::Blocked, message, ids::command_line("run", id, "")));
            }
        }
        items
    }

    /// The finished steps after which their plans wait for the next command.
    pub fn checkpoints(self) -> Vec<Attention> {
        let queued_plans: FxHashSet<&str> = self.queue.tasks.iter().filter_map(|task| task.plan()).collect();
        let mut plans: FxHashMap<&str, Vec<(&str, &History)>> = FxHashMap::default();
        for (id, history) in self.log.histories().filter(|(_, history)| history.work().start_line > 0) {
            let plan = self.queue.task(id).and_then(|task| task.plan()).or_else(|| history.plan());
            if let Some(plan) = plan.filter(|plan| queued_plans.contains(plan)) {
                plans.entry(plan).or_default().push((id, history));
            }
        }
        let mut found = Vec::new();
        for steps in plans.values() {
            let Some((_, latest)) = steps.iter().max_by_key(|(_, step)| step.work().start_line) else { continue };
            // Once a later command has started a step, the person has seen the checkpoint.
            let is_in_last_run = |step: &History| step.counter.run == latest.counter.run;
            for (id, step) in steps.iter().filter(|(_, step)| is_in_last_run(step)) {
                if step.is_finished && !step.is_dismissed && step.task().is_some_and(|task| task.is_checkpoint()) {
                    let message = "Its plan waits for you to look at the result.";
                    found.push(Attention::new(id, Reason::Checkpoint, message, "roo-ls run".into()));
                }
            }
        }
        found.sort_by(|a, b| a.task_id.cmp(&b.task_id));
        found
    }
}

fn of_state(task: TaskStatus) -> Option<Attention> {
    let id = task.id?;
    let message = task.message().unwrap_or_default();
    let can_retry = task.history.is_some_and(|history| history.queue_line.is_some());
    let retry_or_dismiss = ids::command_line(if can_retry { "queue retry" } else { "queue remove" }, id, "");
    Some(match task.state {
        State::Waiting if task.queued.is_some() || task.history?.is_plan => {
            let question = task.question().unwrap_or("Its question is not in the log.");
            Attention::new(id, Reason::Question, question, ids::command_line("answer --task", id, "TEXT"))
        }
        State::Failed if task.queued.is_some() => Attention::new(id, Reason::Failed, message, "roo-ls run".into()),
        State::Failed if !task.history?.is_dismissed => Attention::new(id, Reason::Failed, message, retry_or_dismiss),
        State::Stopped => {
            let was_killed = task.history?.is_started_by_runner();
            let message = if was_killed { "Its runner was killed." } else { message };
            let next = if task.queued.is_some() { ids::command_line("run", id, "") } else { retry_or_dismiss };
            Attention::new(id, Reason::Stopped, message, next)
        }
        State::Lost => Attention::new(id, Reason::Lost, "It left the queue with no word in the log.", retry_or_dismiss),
        _ => return None,
    })
}

fn of_changes(id: &str, history: &History) -> Vec<Attention> {
    let work = history.work();
    let mut items = Vec::new();
    if !work.forbidden.is_empty() {
        items.push(Attention::forbidden_change(id, work.forbidden.clone(), !work.undo.is_empty()));
    }
    if !work.changed_tests.is_empty() {
        let message = format!("It deleted or shortened {}.", words::count(work.changed_tests.len(), "test file"));
        let item = Attention::new(id, Reason::ChangedTests, message, ids::command_line("queue remove", id, ""));
        items.push(Attention { files: work.changed_tests.clone(), ..item });
    }
    items
}

fn of_kept_work(id: &str, history: &History, is_unlanded: &dyn Fn(KeptAt) -> bool) -> Vec<Attention> {
    let work = history.work();
    let mut items = Vec::new();
    for branch in work.branches.iter().filter(|at| !at.is_dismissed && is_unlanded(KeptAt::Branch(&at.name))) {
        let show = format!("git diff {}", shell::quoted(&format!("HEAD...{}", branch.name)));
        let item = |reason, message: &str| Attention {
            branch: Some(branch.name.clone()),
            ..Attention::new(id, reason, format!("{message} on the branch {}.", branch.name), show.clone())
        };
        if !branch.forbidden.is_empty() {
            let forbidden = item(Reason::ForbiddenChange, "It changed files that it may not. Those changes are only");
            items.push(Attention { files: branch.forbidden.clone(), ..forbidden });
        }
        items.push(item(Reason::Unlanded, "Work that has not landed is"));
    }
    for folder in work.worktrees.iter().filter(|folder| is_unlanded(KeptAt::Worktree(folder))) {
        let message = format!("Files that are nowhere else are in {folder}. Copy what you need, then remove it.");
        let next = format!("git worktree remove --force {}", shell::quoted(folder));
        items.push(Attention::new(id, Reason::Unlanded, message, next));
    }
    items
}
