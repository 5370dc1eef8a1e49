//! The account at the end of a command, for someone who has not watched it.

use std::time::Instant;

use rustc_hash::FxHashMap;

use super::assignment::Assignment;
use super::attempt::Attempt;
use super::outcome::Outcome;
use super::session::Session;
use crate::tasks::log::{FlaggedFile, Usage, duration};
use crate::tasks::{State, TaskBoard, order};
use crate::text::{safe, words};

/// How many tasks that only wait are listed. `queue list` has them all.
const MAX_BLOCKED: usize = 50;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Group {
    Verified,
    Unverified,
    Failed,
    Stopped,
    Question,
    Blocked,
}

pub struct Row {
    id: String,
    group: Group,
    /// The goal of a task that is done; for any other, why it is not.
    about: String,
    usage: Usage,
    /// What else a person has to know.
    warnings: Vec<String>,
}

pub struct Summary {
    started: Instant,
    rows: Vec<Row>,
    positions: FxHashMap<String, usize>,
    usage: Usage,
}

impl Group {
    fn name(self) -> &'static str {
        match self {
            Self::Verified => "verified",
            Self::Unverified => "done",
            Self::Failed => "failed",
            Self::Stopped => "stopped",
            Self::Question | Self::Blocked => "waiting",
        }
    }
}

impl Row {
    fn new(id: &str, group: Group, about: &str) -> Self {
        Self { id: id.to_owned(), group, about: about.to_owned(), usage: Usage::default(), warnings: Vec::new() }
    }

    pub fn done_earlier(id: &str, goal: &str) -> Self {
        Self::new(id, Group::Unverified, goal)
    }

    pub fn failed(id: &str, reason: &str) -> Self {
        Self::new(id, Group::Failed, reason)
    }

    pub fn stopped(id: &str, reason: &str) -> Self {
        Self::new(id, Group::Stopped, reason)
    }

    pub fn of(assignment: &Assignment, attempt: &Attempt) -> Self {
        let (group, about) = match &attempt.outcome {
            Outcome::Done(report) if report.verified_by.is_some() => (Group::Verified, &assignment.goal),
            Outcome::Done(_) => (Group::Unverified, &assignment.goal),
            Outcome::Failed(report) => (Group::Failed, report.error_details.as_ref().unwrap_or(&report.message)),
            Outcome::Unfinished { answer, failure } => (Group::Stopped, failure.as_ref().unwrap_or(answer)),
            Outcome::Question(question) => (Group::Question, &question.text),
            Outcome::Stopped(stop) => (Group::Stopped, &stop.cause),
        };
        let changes = &attempt.changes;
        let unlanded = changes.branch.iter().map(ToString::to_string).chain(changes.worktree.clone()).collect();
        let lists = [
            ("forbidden change", FlaggedFile::paths(&changes.forbidden)),
            ("changed tests", changes.tests.clone()),
            ("not landed", unlanded),
            ("a tool of roo's crashed", attempt.tool_crashes.clone()),
        ];
        let lists = lists.into_iter().filter(|(_, list)| !list.is_empty());
        let warnings =
            lists.map(|(label, list)| words::excerpt(&format!("{label}: {}", list.join(", ")), 400)).collect();
        Self { usage: attempt.usage, warnings, ..Self::new(&assignment.id, group, about) }
    }
}

impl Summary {
    pub fn new() -> Self {
        Self { started: Instant::now(), rows: Vec::new(), positions: FxHashMap::default(), usage: Usage::default() }
    }

    /// A task that comes again, as after an answer, keeps its place and its costs.
    pub fn add(&mut self, mut row: Row) {
        self.usage += row.usage;
        match self.positions.get(&row.id) {
            Some(&at) => {
                row.usage += self.rows[at].usage;
                self.rows[at] = row;
            }
            None => {
                self.positions.insert(row.id.clone(), self.rows.len());
                self.rows.push(row);
            }
        }
    }

    pub fn has(&self, id: &str) -> bool {
        self.positions.contains_key(id)
    }

    /// Whether a task waits for another.
    pub fn has_blocked(&self) -> bool {
        self.rows.iter().any(|row| row.group == Group::Blocked)
    }

    /// Adds the queued tasks that cannot start. One that merely stands behind a task that can is not among them.
    fn add_waiting(&mut self, board: TaskBoard) {
        let tasks: Vec<_> = board.with_blockers().filter(|(task, _)| task.id.is_some_and(|id| !self.has(id))).collect();
        let can_go_on = tasks.iter().any(|(task, blockers)| blockers.is_empty() && task.state == State::Queued);
        for (task, blockers) in tasks {
            let is_merely_behind = can_go_on && blockers.iter().all(|blocker| blocker.state == State::Queued);
            let (group, about) = match task.state {
                State::Waiting => {
                    (Group::Question, task.question().unwrap_or("its question is not in the log").to_owned())
                }
                State::Unassigned => (Group::Blocked, "for an expert to be chosen".to_owned()),
                _ if blockers.is_empty() || is_merely_behind => continue,
                _ => (Group::Blocked, format!("for {}", order::describe_blockers(&blockers))),
            };
            self.add(Row::new(task.id.unwrap_or_default(), group, &about));
        }
    }

    /// Prints the summary, unless there is nothing to say. A lone task that has just been shown is not listed again.
    pub fn finish(&mut self, session: &Session, board: TaskBoard, is_none_ready: bool) {
        let has_turns = self.usage.turns > 0;
        if is_none_ready || has_turns {
            self.add_waiting(board);
        }
        let mut rows: Vec<&Row> = self.rows.iter().collect();
        rows.sort_by_key(|row| row.group);
        let is_listed =
            rows.len() > 1 || (is_none_ready && self.has_blocked()) || rows.iter().any(|row| !row.warnings.is_empty());
        if !has_turns && !is_listed {
            return;
        }
        let count = |group: &[&Row]| match group[0].group {
            Group::Verified => format!("{} done and verified", group.len()),
            Group::Unverified => format!("{} done without verification", group.len()),
            other => format!("{} {}", group.len(), other.name()),
        };
        let counts: Vec<String> = rows.chunk_by(|a, b| a.group.name() == b.group.name()).map(count).collect();
        let mut text = format!("Summary: {}", counts.join(", "));
        if has_turns {
            let (turns, time) =
                (words::count(self.usage.turns, "turn"), duration(self.started.elapsed().as_secs_f64()));
            text += &format!("; {turns} in {time}, {}{}", self.usage.describe_cost(), caveats(session));
        }
        let shown = rows.iter().filter(|row| row.group != Group::Blocked).count() + MAX_BLOCKED;
        for row in rows.iter().filter(|_| is_listed).take(shown) {
            let usage = if row.usage.turns > 0 { format!(" ({})", row.usage.describe()) } else { String::new() };
            let asks = if row.group == Group::Question { "for an answer: " } else { "" };
            let about = session.redactor().excerpt(&row.about, if row.group <= Group::Unverified { 80 } else { 400 });
            text += &format!("\n  {:<8}  {}  {asks}{about}{usage}", row.group.name(), safe::line(&row.id));
            text.extend(row.warnings.iter().map(|warning| format!("\n            {warning}")));
        }
        if rows.len() > shown {
            text += &format!("\n  and {} more; `roo-ls queue list` shows what each waits for", rows.len() - shown);
        }
        session.reporter.result(&text);
    }
}

/// The end of a summary's first line: what was not guarded or looked at.
pub fn caveats(session: &Session) -> String {
    let sandbox = if session.sandbox.is_on { "" } else { "; the sandbox was off" };
    let tracking = if session.repository.is_some() {
        ""
    } else {
        "; changes were not tracked, since git does not track the workspace"
    };
    format!("{sandbox}{tracking}")
}
