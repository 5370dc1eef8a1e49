//! Which tasks wait for which.
//!
//! A task with `depends_on` is ready when all of those are done. A step of a plan without it is ready when no earlier
//! step is queued or has failed. No step is ready while an earlier checkpoint of its plan is queued.

use rustc_hash::{FxHashMap, FxHashSet};

use super::log::History;
use super::{Queue, State, Task, TaskBoard, TaskStatus};
use crate::text::{Span, words};

/// How many of a plan's finished steps are reported to a later one.
const REPORTED_STEPS: usize = 10;
/// How many tasks one sentence names.
const MAX_NAMED: usize = 5;
const MAX_CYCLES: usize = 100;

/// A task that keeps another from starting.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Blocker<'a> {
    pub id: &'a str,
    pub state: State,
}

impl<'a> TaskBoard<'a> {
    /// The tasks of the queue in its order, each with what it waits for. Of earlier queued steps, only the last is named.
    pub fn with_blockers(self) -> impl Iterator<Item = (TaskStatus<'a>, Vec<Blocker<'a>>)> {
        let mut failed_steps: FxHashMap<&str, Vec<(&str, &History)>> = FxHashMap::default();
        for (id, history) in self.failed().into_iter().filter_map(|task| task.id.zip(task.history)) {
            if let Some(plan) = history.plan() {
                failed_steps.entry(plan).or_default().push((id, history));
            }
        }
        let mut last_steps: FxHashMap<&str, Blocker> = FxHashMap::default();
        let mut checkpoints: FxHashMap<&str, Blocker> = FxHashMap::default();
        self.queue.tasks.iter().enumerate().map(move |(position, task)| {
            let status = self.status_of_queued(task);
            let mut blockers = self.unmet_dependencies(task);
            let Some(plan) = task.plan() else { return (status, blockers) };
            let this = Blocker { id: task.id().unwrap_or_default(), state: status.state };
            let step_before = last_steps.insert(plan, this);
            if task.dependencies().is_none() {
                let failed = failed_steps.get(plan).into_iter().flatten();
                let earlier = failed.filter(|(_, step)| !step.work().start.overtook.iter().any(|id| id == this.id));
                blockers.extend(earlier.map(|(id, _)| Blocker { id, state: State::Failed }).take(MAX_NAMED));
                blockers.extend(step_before);
            } else if let Some(checkpoint) = checkpoints.get(plan).filter(|at| !blockers.contains(at)) {
                blockers.push(*checkpoint);
            }
            // A checkpoint that needs a later step cannot also wait in front of it.
            if task.is_checkpoint() && blockers.iter().all(|other| self.queue.position(other.id) < Some(position)) {
                checkpoints.insert(plan, this);
            }
            (status, blockers)
        })
    }

    /// Those of a task's `depends_on` that are not done.
    pub fn unmet_dependencies(self, task: &'a Task) -> Vec<Blocker<'a>> {
        let named = task.dependencies().into_iter().flatten();
        let with_state = named.map(|(id, _)| Blocker { id, state: self.status_of(id).state });
        with_state.filter(|dependency| dependency.state != State::Done).collect()
    }

    /// The finished tasks that `task` builds on: those that it names, or else the last steps of its plan.
    pub fn finished_dependencies(self, task: &'a Task) -> Vec<(&'a str, &'a History)> {
        if let Some(named) = task.dependencies() {
            let known = named.filter_map(|(id, _)| Some((id, self.status_of(id).history?)));
            return known.filter(|(_, history)| history.is_finished).collect();
        }
        let Some(plan) = task.plan() else { return Vec::new() };
        let is_done_step = |history: &History| history.is_finished && history.plan() == Some(plan);
        let mut steps: Vec<_> = self.log.histories().filter(|(_, history)| is_done_step(history)).collect();
        steps.sort_by_key(|(_, history)| history.since.line);
        steps.split_off(steps.len().saturating_sub(REPORTED_STEPS))
    }

    /// The steps without `depends_on` that are queued before `task` in its plan. If it fails, it does not block those.
    pub fn overtaken_by(self, task: &Task) -> Vec<String> {
        let before = self.queue.tasks.iter().take_while(|other| task.plan().is_some() && other.id() != task.id());
        let steps = before.filter(|other| other.plan() == task.plan() && other.dependencies().is_none());
        steps.filter_map(Task::id).map(str::to_owned).collect()
    }

    /// Whether the queue or the log has a task with this id.
    pub fn knows(self, id: &str) -> bool {
        self.queue.task(id).is_some() || self.log.history(id).is_some()
    }
}

/// "A (failed), B (queued)".
pub fn describe_blockers(blockers: &[Blocker]) -> String {
    let describe = |blocker: &Blocker| format!("{} ({})", words::excerpt(blocker.id, 70), blocker.state.name());
    let mut named: Vec<String> = blockers.iter().take(MAX_NAMED).map(describe).collect();
    if blockers.len() > MAX_NAMED {
        named.push(format!("{} more", blockers.len() - MAX_NAMED));
    }
    named.join(", ")
}

/// Tasks that wait for each other, so that none of them can start.
pub struct Cycle<'a> {
    /// A task on it, and the item of its `depends_on` that leads on.
    pub task: &'a Task,
    pub span: Span,
    /// The ids along it, from that task on.
    ids: Vec<&'a str>,
    /// Whether the order of a plan's steps is part of it.
    has_steps: bool,
}

impl Cycle<'_> {
    pub fn describe(&self) -> String {
        let name = |id: &&str| format!("`{}`", words::excerpt(id, 80));
        let mut names: Vec<String> = self.ids.iter().take(MAX_NAMED).map(name).collect();
        names.extend((self.ids.len() > MAX_NAMED).then(|| "…".to_owned()));
        names.extend(self.ids.first().map(name));
        let steps = if self.has_steps { "; a step without `depends_on` waits for the one before it" } else { "" };
        format!("`depends_on` makes a cycle, so none of these can start: {}{steps}", names.join(" → "))
    }
}

/// The cycles among the tasks of a queue, up to a hundred.
pub fn cycles(queue: &Queue) -> Vec<Cycle<'_>> {
    let edges = edges(queue);
    let mut found = Vec::new();
    let mut reported = FxHashSet::default();
    let mut is_visited = vec![false; edges.len()];
    let mut depth_in_stack = vec![None; edges.len()];
    for start in 0..edges.len() {
        if is_visited[start] {
            continue;
        }
        // A depth-first search without recursion. The stack has each task with how many of its edges were followed.
        let mut stack = vec![(start, 0)];
        while let Some(&(task, followed)) = stack.last().filter(|_| found.len() < MAX_CYCLES) {
            let depth = stack.len() - 1;
            is_visited[task] = true;
            depth_in_stack[task] = Some(depth);
            stack[depth].1 += 1;
            let Some(&(next, _)) = edges[task].get(followed) else {
                depth_in_stack[task] = None;
                stack.pop();
                continue;
            };
            if let Some(from) = depth_in_stack[next] {
                let links: Vec<_> =
                    stack[from..].iter().map(|&(task, count)| (task, edges[task][count - 1].1)).collect();
                found.extend(cycle(queue, &links).filter(|cycle| reported.insert(cycle.span.start)));
            } else if !is_visited[next] {
                stack.push((next, 0));
            }
        }
    }
    found
}

/// For each task, the indices of those that it waits for, with the place that says so.
fn edges(queue: &Queue) -> Vec<Vec<(usize, Option<Span>)>> {
    let mut last_steps = FxHashMap::default();
    let of_task = |(index, task)| {
        let before = Task::plan(task).and_then(|plan| last_steps.insert(plan, index));
        match task.dependencies() {
            Some(named) => named.filter_map(|(id, span)| Some((queue.position(id)?, Some(span)))).collect(),
            None => before.map(|before| (before, None)).into_iter().collect(),
        }
    };
    queue.tasks.iter().enumerate().map(of_task).collect()
}

fn cycle<'a>(queue: &'a Queue, links: &[(usize, Option<Span>)]) -> Option<Cycle<'a>> {
    let first = links.iter().position(|(_, span)| span.is_some())?;
    let along = links[first..].iter().chain(&links[..first]).take(MAX_NAMED + 1);
    Some(Cycle {
        task: &queue.tasks[links[first].0],
        span: links[first].1?,
        ids: along.filter_map(|(task, _)| queue.tasks[*task].id()).collect(),
        has_steps: links.iter().any(|(_, span)| span.is_none()),
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tasks::LogSummary;

    fn waits(queue: &str, log: &str) -> Vec<String> {
        let (queue, log) = (&Queue::parse(queue), &LogSummary::read(log.as_bytes()).unwrap());
        TaskBoard { queue, log }.with_blockers().map(|(_, blockers)| describe_blockers(&blockers)).collect()
    }

    fn ended(id: &str, status: &str, more: &str) -> String {
        let details = format!(r#"{{"status": "{status}", "task": {{"taskId": "{id}", "plan_id": "P"}}{more}}}"#);
        let event = |kind| format!("{{\"task_id\": \"{id}\", \"event_type\": \"{kind}\", \"details\": {details}}}\n");
        event("QUEUE_DISPATCH") + &event("EXPERT_REPORT")
    }

    #[test]
    fn a_task_waits_for_all_that_it_names_and_for_nothing_else() {
        let queue = r#"{"taskId": "A", "plan_id": "P", "depends_on": ["B", "D", "F", "X"]}
            {"taskId": "B", "plan_id": "P", "depends_on": []}
            {"taskId": "C", "dependsOn": "B"}"#;
        let log = ended("D", "Done", "") + &ended("F", "Failed", "");
        assert_eq!(waits(queue, &log), ["B (queued), F (failed), X (unknown)", "", "B (queued)"]);
    }

    #[test]
    fn a_step_waits_for_earlier_steps_that_are_queued_or_failed() {
        let queue =
            r#"{"taskId": "A", "plan_id": "P"} {"taskId": "O", "plan_id": "Q"} {"taskId": "B", "plan_id": "P"}"#;
        assert_eq!(waits(queue, ""), ["", "", "A (queued)"]);
        assert_eq!(waits(queue, &ended("F", "Failed", "")), ["F (failed)", "", "F (failed), A (queued)"]);
        assert_eq!(waits(queue, &ended("F", "Failed", r#", "overtook": ["A"]"#))[0], "");
        let dismissed = ended("F", "Failed", "") + r#"{"task_id": "F", "event_type": "TASK_REMOVED"}"#;
        assert_eq!(waits(queue, &dismissed)[0], "");
    }

    #[test]
    fn every_later_step_waits_for_a_checkpoint_unless_the_checkpoint_needs_it() {
        let queue = |needs: &str| {
            format!(
                r#"{{"taskId": "A", "plan_id": "P", "auto_proceed_plan": false, "depends_on": [{needs}]}}
                {{"taskId": "B", "plan_id": "P", "depends_on": []}} {{"taskId": "C", "depends_on": []}}"#
            )
        };
        assert_eq!(waits(&queue(""), ""), ["", "A (queued)", ""]);
        assert_eq!(waits(&queue(r#""B""#), ""), ["B (queued)", "", ""]);
    }

    #[test]
    fn a_long_cycle_is_found_once_and_a_long_chain_is_none() {
        let line = |n: usize| format!("{{\"taskId\": \"T{n}\", \"depends_on\": [\"T{}\"]}}\n", (n + 1) % 20_000);
        let counted = |lines: usize| cycles(&Queue::parse(&(0..lines).map(line).collect::<String>())).len();
        assert_eq!((counted(20_000), counted(19_999)), (1, 0));
    }
}
