//! Which tasks wait for which.
//!
//! A task with `depends_on` is ready when all of those are done. A step of a plan without it is ready when no earlier
//! step is queued or has failed.

use rustc_hash::{FxHashMap, FxHashSet};

use super::log::History;
use super::{Queue, State, Task, TaskBoard, TaskStatus};
use crate::text::{Span, words};

/// How many of a plan's finished steps a later one hears of.
const HEARD_STEPS: usize = 10;
/// How many tasks one sentence names.
const MOST_NAMED: usize = 5;
const MOST_CIRCLES: usize = 100;

/// A task that keeps another from starting.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Blocker<'a> {
    pub id: &'a str,
    pub state: State,
}

impl<'a> TaskBoard<'a> {
    /// The tasks of the queue in its order, each with what it waits for. Of earlier queued steps, only the last.
    pub fn with_blockers(self) -> impl Iterator<Item = (TaskStatus<'a>, Vec<Blocker<'a>>)> {
        let mut failed: FxHashMap<&str, Vec<(&str, &History)>> = FxHashMap::default();
        for (plan, id, history) in self.failed_steps() {
            failed.entry(plan).or_default().push((id, history));
        }
        let mut last_steps: FxHashMap<&str, Blocker> = FxHashMap::default();
        self.queue.tasks.iter().map(move |task| {
            let (standing, id) = (self.status_of_queued(task), task.id().unwrap_or_default());
            let before = task.plan().and_then(|plan| last_steps.insert(plan, Blocker { id, state: standing.state }));
            if task.dependencies().is_some() {
                return (standing, self.unmet_dependencies(task));
            }
            let failed = task.plan().and_then(|plan| failed.get(plan)).into_iter().flatten();
            let earlier = failed.filter(|(_, step)| !step.overtook.iter().any(|other| other == id));
            let holds = earlier.map(|(id, _)| Blocker { id, state: State::Failed }).take(MOST_NAMED);
            (standing, holds.chain(before).collect())
        })
    }

    /// Those of a task's `depends_on` that are not done.
    pub fn unmet_dependencies(self, task: &'a Task) -> Vec<Blocker<'a>> {
        let holds =
            task.dependencies().into_iter().flatten().map(|(id, _)| Blocker { id, state: self.status_of(id).state });
        holds.filter(|hold| hold.state != State::Done).collect()
    }

    /// The steps that hold up their plans: each with its plan and its id, oldest first.
    pub fn failed_steps(self) -> Vec<(&'a str, &'a str, &'a History)> {
        let failed = self.log.histories().filter(|(_, history)| history.state == State::Failed && !history.is_let_go);
        let gone = failed.filter(|(id, _)| self.queue.task(id).is_none());
        let mut steps: Vec<_> = gone.filter_map(|(id, history)| Some((history.plan()?, id, history))).collect();
        steps.sort_by_key(|(_, _, history)| history.since.line);
        steps
    }

    /// The finished tasks that `task` builds on: those that it names, or else the last steps of its plan.
    pub fn foundations(self, task: &'a Task) -> Vec<(&'a str, &'a History)> {
        if let Some(named) = task.dependencies() {
            let known = named.filter_map(|(id, _)| Some((id, self.status_of(id).history?)));
            return known.filter(|(_, history)| history.is_finished).collect();
        }
        let Some(plan) = task.plan() else { return Vec::new() };
        let is_done_step = |history: &History| history.is_finished && history.plan() == Some(plan);
        let mut steps: Vec<_> = self.log.histories().filter(|(_, history)| is_done_step(history)).collect();
        steps.sort_by_key(|(_, history)| history.since.line);
        steps.split_off(steps.len().saturating_sub(HEARD_STEPS))
    }

    /// The steps that stand before `task` in its plan and go by that order. If it fails, it does not hold those up.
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

/// "`A` (failed) and `B` (queued)", without the backticks.
pub fn describe_blockers(holds: &[Blocker]) -> String {
    let named =
        holds.iter().take(MOST_NAMED).map(|hold| format!("{} ({})", words::excerpt(hold.id, 70), hold.state.name()));
    let more = holds.len().checked_sub(MOST_NAMED + 1).map(|_| format!("{} more", holds.len() - MOST_NAMED));
    named.chain(more).collect::<Vec<_>>().join(", ")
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
        let mut way: Vec<String> = self.ids.iter().take(MOST_NAMED).map(name).collect();
        way.extend((self.ids.len() > MOST_NAMED).then(|| "…".to_owned()));
        way.extend(self.ids.first().map(name));
        let steps = if self.has_steps { "; a step without `depends_on` waits for the one before it" } else { "" };
        format!("`depends_on` makes a circle, so none of these can start: {}{steps}", way.join(" → "))
    }
}

/// The circles among the tasks of a queue, up to a hundred.
pub fn cycles(queue: &Queue) -> Vec<Cycle<'_>> {
    let edges = edges(queue);
    let (mut found, mut reported) = (Vec::new(), FxHashSet::default());
    // A search in depth, without recursion: the way holds each task with how many of its edges were followed.
    let (mut is_seen, mut depth_of) = (vec![false; edges.len()], vec![None; edges.len()]);
    for start in 0..edges.len() {
        let mut way = if is_seen[start] { Vec::new() } else { vec![(start, 0)] };
        while let Some(&(at, followed)) = way.last().filter(|_| found.len() < MOST_CIRCLES) {
            let depth = way.len() - 1;
            (is_seen[at], depth_of[at], way[depth].1) = (true, Some(depth), followed + 1);
            match edges[at].get(followed) {
                None => depth_of[way.remove(depth).0] = None,
                Some(&(to, _)) if let Some(from) = depth_of[to] => {
                    let links: Vec<_> =
                        way[from..].iter().map(|&(task, next)| (task, edges[task][next - 1].1)).collect();
                    found.extend(circle(queue, &links).filter(|circle| reported.insert(circle.span.start)));
                }
                Some(&(to, _)) if !is_seen[to] => way.push((to, 0)),
                Some(_) => {}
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

fn circle<'a>(queue: &'a Queue, links: &[(usize, Option<Span>)]) -> Option<Cycle<'a>> {
    let first = links.iter().position(|(_, span)| span.is_some())?;
    let along = links[first..].iter().chain(&links[..first]).take(MOST_NAMED + 1);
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
        TaskBoard { queue, log }.with_blockers().map(|(_, holds)| describe_blockers(&holds)).collect()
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
        let let_go = ended("F", "Failed", "") + r#"{"task_id": "F", "event_type": "TASK_REMOVED"}"#;
        assert_eq!(waits(queue, &let_go)[0], "");
    }

    #[test]
    fn a_long_circle_is_found_once_and_a_long_chain_is_none() {
        let line = |n: usize| format!("{{\"taskId\": \"T{n}\", \"depends_on\": [\"T{}\"]}}\n", (n + 1) % 20_000);
        let counted = |lines: usize| cycles(&Queue::parse(&(0..lines).map(line).collect::<String>())).len();
        assert_eq!((counted(20_000), counted(19_999)), (1, 0));
    }
}
