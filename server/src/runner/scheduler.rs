//! Works through the queue: starts what the agenda allows, each task on a thread of its own, and settles each end.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::channel;
use std::sync::{Mutex, OnceLock};
use std::time::Duration;

use super::assignment::Assignment;
use super::attempt::{self, Attempt};
use super::checkout::{InPlace, InWorktrees, Tracking, Trunk};
use super::job::Job;
use super::outcome::{Outcome, Scope};
use super::place::Place;
use super::reporter::{MAX_SHOWN, numbered};
use super::session::Session;
use super::settle::Runner;
use super::summary::{Row, Summary};
use crate::io::{Error, Exit, Result, lock};
use crate::tasks::log::{Event, History, PendingWork, Question, Record};
use crate::tasks::{
    self, Agenda, Extent, FOLDER, Key, Next, QUEUE, QueueFile, SetAside, State, Task, TaskBoard, TaskStatus,
};
use crate::tasks::{WAITING, ids};
use crate::text::{path, words};

/// How often a run with running tasks looks for others that were queued or answered meanwhile.
const LOOK_AGAIN: Duration = Duration::from_secs(1);

/// What a run is asked to do.
#[derive(Clone, Copy, Debug)]
pub struct Request {
    pub extent: Extent,
    /// Whether a failure or a question holds up only what depends on it.
    pub keeps_going: bool,
    /// How many tasks may run at once, each in a worktree. Without a number, one runs in the workspace.
    pub jobs: Option<usize>,
}

pub struct Scheduler<'r, 'a> {
    pub runner: &'r mut Runner<'a>,
    session: &'a Session,
    request: Request,
    pub agenda: Agenda,
    summary: Summary,
    /// Whether tasks go to an agent in the editor, so that none is started here.
    pub is_in_editor: bool,
    /// What a person could settle on the terminal once no task is running.
    decisions: VecDeque<(String, Decision)>,
    /// How many tasks in a row have ended without a report.
    stops_in_a_row: usize,
    /// Why no further task may start in place, once one would have.
    obstacle: Option<String>,
}

enum Decision {
    Answer(Question),
    /// What the task is about, and the experts to choose from.
    Expert(String, Vec<String>),
}

pub enum Step {
    /// The task's start is in the log.
    Start(Box<Assignment>),
    /// A running task has to end first.
    Wait,
    Finished,
    /// The run would go on, but no task is ready.
    NoneReady,
}

impl<'r, 'a> Scheduler<'r, 'a> {
    pub fn new(runner: &'r mut Runner<'a>, request: Request) -> Self {
        Self {
            session: runner.session,
            runner,
            request,
            agenda: Agenda::new(request.extent, request.jobs.unwrap_or(1), request.keeps_going),
            summary: Summary::new(),
            is_in_editor: false,
            decisions: VecDeque::new(),
            stops_in_a_row: 0,
            obstacle: None,
        }
    }

    pub fn run(mut self) -> Exit {
        let session = self.session;
        let trunk = OnceLock::new();
        let tracking = Mutex::new(Tracking::default());
        let (sender, ended) = channel();
        let last_step = std::thread::scope(|scope| {
            loop {
                match self.next_step(&trunk) {
                    Step::Start(assignment) => {
                        let trunk = trunk.get().filter(|_| self.uses_worktrees(&assignment));
                        let (sender, tracking) = (sender.clone(), &tracking);
                        scope.spawn(move || {
                            let work = || match trunk {
                                Some(trunk) => {
                                    attempt::run(Job::new(session, &assignment), &mut InWorktrees::new(trunk))
                                }
                                None => attempt::run(
                                    Job::new(session, &assignment),
                                    &mut InPlace::new(session, &assignment, &mut lock(tracking)),
                                ),
                            };
                            let attempt = catch_unwind(AssertUnwindSafe(work)).ok();
                            let _ = sender.send((assignment, attempt));
                        });
                    }
                    Step::Wait => {
                        if let Ok((assignment, attempt)) = ended.recv_timeout(LOOK_AGAIN) {
                            self.on_end(&assignment, attempt);
                        }
                    }
                    Step::Finished | Step::NoneReady if self.ask_person() => {}
                    last => return last,
                }
            }
        });
        self.conclude(&last_step)
    }

    /// Work that waits on a branch goes on in a worktree, with or without `--jobs`.
    fn uses_worktrees(&self, assignment: &Assignment) -> bool {
        self.request.jobs.is_some() || assignment.earlier.pending.as_ref().is_some_and(|work| !work.only_with_jobs)
    }

    /// Deals with the tasks that need no agent, until there is one that does or the run has to wait or to end.
    pub fn next_step(&mut self, trunk: &OnceLock<Trunk<'a>>) -> Step {
        loop {
            match self.try_step(trunk) {
                Ok(Some(step)) => return step,
                Ok(None) => {}
                Err(error) => self.fail(&error),
            }
        }
    }

    fn try_step(&mut self, trunk: &OnceLock<Trunk<'a>>) -> Result<Option<Step>> {
        if self.agenda.is_halted() || (!self.agenda.has_room() && self.agenda.needing_input().is_empty()) {
            return Ok(Some(if self.agenda.is_busy() { Step::Wait } else { Step::Finished }));
        }
        let (file, log) = (self.runner.queue.read()?, self.runner.read_log()?);
        file.require_whole().and(file.require_merged())?;
        let board = TaskBoard { queue: &file.queue, log: &log };
        self.warn_of_unrunnable(board);
        let status = match self.agenda.next(board) {
            Next::Take(status) => status,
            Next::Busy => return Ok(Some(Step::Wait)),
            Next::Finished => return Ok(Some(Step::Finished)),
            Next::NoneReady => return Ok(Some(Step::NoneReady)),
        };
        if let Some(stop) = self.session.reason_to_end() {
            self.session.reporter.note(&format!("{} {}", stop.cause, stop.advice));
            self.halt(stop.exit);
        } else if let Some(obstacle) = self.obstacle.take() {
            self.session.reporter.note(&obstacle);
            self.halt(Exit::Success);
        } else if let Some((task, assignment)) = self.admit(&file, board, status)? {
            return self.start(board, task, assignment, trunk);
        }
        Ok(None)
    }

    fn warn_of_unrunnable(&self, board: TaskBoard) {
        for (line, cause) in board.queue.unreadable().take(MAX_SHOWN) {
            self.session.reporter.warn(&format!("{QUEUE}:{line}: {cause}, and is skipped"));
        }
        for id in board.lost().into_iter().filter_map(|task| task.id).take(MAX_SHOWN) {
            self.session
                .reporter
                .warn(&format!("task `{id}` got lost from the queue; {} restores it", ids::command("queue retry", id)));
        }
    }

    /// The assignment for the task whose turn it is, if an agent is to work on it now.
    fn admit<'q>(
        &mut self,
        file: &QueueFile,
        board: TaskBoard,
        status: TaskStatus<'q>,
    ) -> Result<Option<(&'q Task, Assignment)>> {
        let (Some(task), Some(id)) = (status.queued, status.id) else {
            return Err(
                format!("{QUEUE}:{}: the next task has no `taskId`; give it one, or delete it", status.line()).into()
            );
        };
        // The log speaks of a task by its id, so its report would also pass for that of a different task.
        if let Some(twin) = file.queue.tasks.iter().find(|other| other.id() == Some(id) && !other.is_same_work(task)) {
            let (line, other) = (task.line, twin.line);
            self.refuse(
                id,
                &format!("{QUEUE}:{line}: line {other} has another task with the id `{id}`; give one a new id").into(),
            );
            return Ok(None);
        }
        match (status.state, status.history, task.mode().filter(|mode| self.session.is_expert(mode))) {
            (State::Done | State::Failed, Some(history), _) => self.finish_bookkeeping(file, id, task, history)?,
            (State::Waiting, history, _) => {
                if !task.is_waiting() && !self.session.options.dry_run {
                    self.runner.queue.change(|file| Ok(file.put_first(id, WAITING)))?;
                }
                let unknown = Question {
                    text: "The task waits for an answer; its question is not in the log.".into(),
                    suggestions: Vec::new(),
                };
                let question = history.and_then(|history| history.work().question.clone()).unwrap_or(unknown);
                self.runner.show_question(id, &question);
                self.needs_input(id, Decision::Answer(question));
            }
            (State::Unassigned, ..) => {
                let offered: Vec<String> =
                    task.expert_options().filter(|mode| self.session.is_expert(mode)).map(str::to_owned).collect();
                let about =
                    [task.goal(), task.text(Key::AmbiguityNote)].into_iter().flatten().collect::<Vec<_>>().join("\n");
                let decision = Decision::Expert(
                    about,
                    if offered.is_empty() { self.session.settings.experts.clone() } else { offered },
                );
                self.show_decision(id, &decision);
                self.needs_input(id, decision);
            }
            (.., None) => self.reject(file, id, task)?,
            (.., Some(mode)) => match Assignment::task(self.session, file, board, task, mode) {
                Ok(assignment) => {
                    return Ok(Some((task, Assignment { is_in_editor: self.is_in_editor, ..assignment })));
                }
                Err(error) => self.refuse(id, &error),
            },
        }
        Ok(None)
    }

    fn start(
        &mut self,
        board: TaskBoard,
        task: &Task,
        assignment: Assignment,
        trunk: &OnceLock<Trunk<'a>>,
    ) -> Result<Option<Step>> {
        let (session, id) = (self.session, &assignment.id);
        let uses_worktrees = self.uses_worktrees(&assignment);
        // Finished work only has to land, and takes no turn of an agent.
        let finished = assignment.earlier.pending.as_ref().filter(|work| uses_worktrees && work.report.is_some());
        if let Some(PendingWork { branch, .. }) = finished.filter(|_| self.is_in_editor) {
            let run = ids::command("run", id);
            self.refuse(
                id,
                &format!("the finished work of `{id}` waits on the branch `{branch}`; {run} lands it").into(),
            );
            return Ok(None);
        }
        if uses_worktrees && trunk.get().is_none() && !self.is_in_editor {
            let _ = trunk.set(Trunk::open(session)?);
        }
        if session.options.dry_run {
            match finished {
                Some(work) => session
                    .reporter
                    .result(&format!("Would land {id} from the branch `{}`, with no agent.", work.branch)),
                None => self
                    .runner
                    .dry_run(&assignment, &Place::for_dry_run(session, &assignment.permissions, uses_worktrees)?),
            }
            self.agenda.halt();
            return Ok(None);
        }
        if !self.is_in_editor {
            self.runner.check_agent(finished.is_none())?;
        }
        if finished.is_none() {
            session.reporter.log(assignment.start_record(session))?;
        }
        self.agenda.take(task, board.queue);
        self.agenda.start(id);
        Ok(Some(Step::Start(assignment.into())))
    }

    /// A task that cannot start as it is stays queued.
    fn refuse(&mut self, id: &str, error: &Error) {
        self.session.reporter.error(error);
        self.summary.add(Row::stopped(id, &error.to_string()));
        self.set_aside(id, Exit::Error);
    }

    /// Takes a task out of the queue whose outcome is in the log already.
    fn finish_bookkeeping(&mut self, file: &QueueFile, id: &str, task: &Task, history: &History) -> Result<()> {
        let reporter = &self.session.reporter;
        let state = if history.is_finished { "Done" } else { "Failed" };
        reporter.section(&format!("{state} earlier: {id}"), &[&history.since.message]);
        if self.session.options.dry_run {
            reporter.note("A run would start no agent for it, and would take it out of the queue.");
            self.agenda.halt();
            return Ok(());
        }
        let record =
            Record::new(Event::Removed { was_left_over: true }, Some(id), "Its outcome was in the log already.");
        let record = record.with_queue_line(file.source(task));
        self.runner.queue.change(|file| Ok(file.finish(id).with_record(record.clone())))?;
        reporter.note(&format!(
            "The log has its outcome, so it was not run again; {} puts it back.",
            ids::command("queue retry", id)
        ));
        self.agenda.take(task, &file.queue);
        let work = history.work();
        if history.is_finished {
            self.summary.add(Row::done_earlier(id, task.goal().unwrap_or_default()));
        } else {
            self.summary.add(Row::failed(id, &history.since.message));
            self.set_aside(id, Exit::Failed);
        }
        if !work.forbidden.is_empty() || work.branches.iter().any(|branch| !branch.forbidden.is_empty()) {
            reporter.warn(&format!("{id} made a forbidden change; `roo-ls status` names it"));
            self.runner.raise_exit(Exit::NeedsPerson);
        }
        self.note_obstacle(id, !work.forbidden.is_empty(), !history.is_finished && !work.undo.is_empty());
        Ok(())
    }

    /// Drops a task whose mode is not an expert, as the Navigator does.
    fn reject(&mut self, file: &QueueFile, id: &str, task: &Task) -> Result<()> {
        let reporter = &self.session.reporter;
        let not_an_expert =
            task.mode().and_then(|mode| tasks::check_expert(&self.session.settings.experts, mode).err());
        let reason = not_an_expert.unwrap_or_else(|| format!("it has no `{}`", Key::Mode.name()));
        if self.session.options.dry_run {
            reporter.section(&format!("Would fail: {id}"), &[&reason]);
        } else {
            let record = Record::new(Event::InvalidTask, Some(id), &reason).with_queue_line(file.source(task));
            self.runner.queue.change(|file| Ok(file.finish(id).with_record(record.clone())))?;
            reporter.section(&format!("Failed: {id}"), &[&reason]);
            reporter.note(&format!(
                "It left the queue. {} puts it back, for `roo-ls queue assign`.",
                ids::command("queue retry", id)
            ));
            self.summary.add(Row::failed(id, &reason));
        }
        self.agenda.take(task, &file.queue);
        self.set_aside(id, Exit::Failed);
        Ok(())
    }

    /// `attempt` is `None` if the job has panicked.
    fn on_end(&mut self, assignment: &Assignment, attempt: Option<Attempt>) {
        let id = &assignment.id;
        self.agenda.end(id);
        let Some(attempt) = attempt else {
            self.session.reporter.end_job(id);
            return self.fail(&format!("the job for `{id}` crashed; the task stays in the queue").into());
        };
        let settled = self.runner.settle(assignment, &attempt);
        self.summary.add(Row::of(assignment, &attempt));
        let has_failed = matches!(attempt.outcome, Outcome::Failed(_) | Outcome::Stopped(_));
        if !self.uses_worktrees(assignment) {
            let has_left_changes = attempt.changes.files.iter().any(|file| !path::is_within(file, FOLDER));
            self.note_obstacle(id, !attempt.changes.forbidden.is_empty(), has_failed && has_left_changes);
        }
        let stops_before = std::mem::take(&mut self.stops_in_a_row);
        match attempt.outcome {
            Outcome::Done(_) | Outcome::Unfinished { .. } => {}
            Outcome::Failed(_) => self.set_aside(id, Exit::Failed),
            Outcome::Question(question) => self.needs_input(id, Decision::Answer(question)),
            Outcome::Stopped(stop) if stop.scope == Scope::Requested => self.agenda.set_aside(id, SetAside::Skipped),
            Outcome::Stopped(stop) if stop.scope == Scope::Run => self.halt(stop.exit),
            Outcome::Stopped(stop) => {
                self.set_aside(id, stop.exit);
                self.stops_in_a_row = if stop.exit == Exit::Failed { stops_before + 1 } else { 0 };
                if self.agenda.has_room()
                    && self.stops_in_a_row >= self.session.settings.agent.max_consecutive_failures.max(1)
                {
                    let tasks = words::count(self.stops_in_a_row, "task");
                    self.session.reporter.note(&format!("The run ends after {tasks} in a row without a report."));
                    self.halt(stop.exit);
                }
            }
        }
        if let Err(error) = settled {
            self.fail(&error);
        }
    }

    /// Keeps further tasks from building on what a task has left in the workspace.
    fn note_obstacle(&mut self, id: &str, has_forbidden_change: bool, has_failed_with_changes: bool) {
        let undo = ids::command("undo", id);
        if has_failed_with_changes && !has_forbidden_change {
            self.session.reporter.note(&format!("Its changes are still in your files; {undo} takes them back."));
        }
        if has_forbidden_change || has_failed_with_changes {
            self.obstacle = Some(format!(
                "No further task starts, since it would build on the changes of {id}. Look at them, and run again. With \
                 --jobs 1, each task works apart from your files, and the run needs no such stop."
            ));
        }
    }

    fn set_aside(&mut self, id: &str, exit: Exit) {
        self.agenda.set_aside(id, SetAside::Failed);
        self.runner.raise_exit(exit);
    }

    /// Starts no further task. Those that are running are seen to their end.
    pub fn halt(&mut self, exit: Exit) {
        self.agenda.halt();
        self.runner.raise_exit(exit);
    }

    fn fail(&mut self, error: &Error) {
        self.session.reporter.error(error);
        self.halt(Exit::Error);
    }

    fn needs_input(&mut self, id: &str, decision: Decision) {
        self.agenda.set_aside(id, SetAside::NeedsInput);
        if !self.request.keeps_going && !self.is_in_editor && self.session.can_ask() {
            self.decisions.push_back((id.to_owned(), decision));
        } else {
            self.say_how_to_decide(id, &decision);
        }
    }

    fn show_decision(&self, id: &str, decision: &Decision) {
        match decision {
            Decision::Answer(question) => self.runner.show_question(id, question),
            Decision::Expert(about, choices) => {
                self.session.reporter.section(&format!("Needs an expert: {id}"), &[about.clone(), numbered(choices)]);
            }
        }
    }

    fn say_how_to_decide(&self, id: &str, decision: &Decision) {
        self.session.reporter.note(&match decision {
            Decision::Answer(_) => how_to_answer(id, self.is_in_editor),
            Decision::Expert(..) => format!("Choose with `{}`.", ids::command_line("queue assign", id, "MODE")),
        });
    }

    /// Puts the open decisions to the person at the terminal. Returns whether one was settled, so that the run goes on.
    fn ask_person(&mut self) -> bool {
        while let Some((id, decision)) = self.decisions.pop_front() {
            if !self.agenda.needing_input().contains(&id) {
                continue;
            }
            let can_go_on =
                self.runner.exit <= Exit::NeedsPerson && !self.agenda.is_halted() && self.obstacle.is_none();
            match if can_go_on { self.ask(&id, &decision) } else { Ok(false) } {
                Ok(true) => return true,
                Ok(false) => self.say_how_to_decide(&id, &decision),
                Err(error) => self.fail(&error),
            }
        }
        false
    }

    fn ask(&mut self, id: &str, decision: &Decision) -> Result<bool> {
        // Other jobs have printed since it was shown.
        if self.request.jobs.is_some_and(|jobs| jobs > 1) {
            self.show_decision(id, decision);
        }
        let Decision::Expert(_, choices) = decision else {
            let Some(answer) = self.session.ask(ANSWER_PROMPT) else { return Ok(false) };
            return self.runner.store_answer(id, &answer).map(|()| true);
        };
        while let Some(typed) = self.session.ask("Which one (or nothing, to choose later)") {
            let mode =
                typed.parse::<usize>().ok().and_then(|number| choices.get(number.checked_sub(1)?)).unwrap_or(&typed);
            match tasks::check_expert(&self.session.settings.experts, mode) {
                Ok(()) => {
                    let log = self.runner.read_log()?;
                    return self.runner.queue.change(|file| file.assign(id, mode, &log)).map(|_| true);
                }
                Err(reason) => self.session.reporter.error(&reason),
            }
        }
        Ok(false)
    }

    /// Says what was done and what is left.
    pub fn conclude(mut self, last_step: &Step) -> Exit {
        let reporter = &self.session.reporter;
        let is_none_ready = matches!(last_step, Step::NoneReady);
        if !self.agenda.needing_input().is_empty() {
            self.runner.raise_exit(Exit::NeedsPerson);
        }
        let (Ok(file), Ok(log)) = (self.runner.queue.read(), self.runner.read_log()) else { return self.runner.exit };
        let board = TaskBoard { queue: &file.queue, log: &log };
        self.summary.finish(self.session, board, is_none_ready);
        let left = file.queue.tasks.len();
        if self.runner.stop_at_checkpoint(board, |id| self.summary.has(id)) {
            return self.runner.exit;
        }
        if is_none_ready && left == 0 {
            reporter.note("The queue is empty.");
        } else if is_none_ready {
            self.runner.raise_exit(Exit::NeedsPerson);
            if self.summary.has_blocked() {
                reporter.note(
                    "No task is ready. `roo-ls status` says what each needs, and `roo-ls run ID` runs one regardless.",
                );
            }
        } else if left > 0 && self.runner.exit == Exit::Success && !self.session.options.dry_run {
            reporter.note(&format!("{} still queued; `roo-ls run` starts the next.", words::count(left, "task")));
        }
        self.runner.exit
    }
}

pub const ANSWER_PROMPT: &str = "Your answer (or nothing, to answer later)";

pub fn how_to_answer(id: &str, is_in_editor: bool) -> String {
    let (command, rest) = if is_in_editor { ("queue dispatch", "--answer TEXT") } else { ("answer --task", "TEXT") };
    format!("Reply with `{}`.", ids::command_line(command, id, rest))
}

impl Runner<'_> {
    /// Tells whether one of the tasks that this command `has_done` is a checkpoint of a plan with steps left, and says so.
    pub(super) fn stop_at_checkpoint(&mut self, board: TaskBoard, has_done: impl Fn(&str) -> bool) -> bool {
        let mut reached = board.checkpoints();
        reached.retain(|checkpoint| has_done(&checkpoint.task_id));
        for checkpoint in &reached {
            let id = &checkpoint.task_id;
            self.session
                .reporter
                .note(&format!("{id} is a checkpoint of its plan. Look at the result; the next command goes on."));
            self.raise_exit(Exit::NeedsPerson);
        }
        !reached.is_empty()
    }
}
