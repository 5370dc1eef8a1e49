//! `plan`: has the Planner split a goal, and queues all of its tasks or none.

use rustc_hash::FxHashSet;

use super::agent::loadable;
use super::agent::messages::{self, Assignment, Listener};
use super::agent::report::ExpertReport;
use super::front::Runner;
use super::job::{Effects, InPlace, Site, Verdict};
use super::outcome::Outcome;
use super::telling::{question_record, stop_record};
use crate::edits::task;
use crate::io::Result;
use crate::io::queue;
use crate::snapshot::Content;
use crate::tasks::briefing::LinkTarget;
use crate::tasks::log::{History, Record, Severity, Status, Turn, Usage, kind};
use crate::tasks::{self, Key, PLANNER, Queue, Task, TaskBoard, edit, order};
use crate::text::{path, words};
use crate::workspace::Workspace;

impl Runner<'_> {
    pub fn plan(&mut self, goal: &str, links: &[LinkTarget]) -> Result<Outcome> {
        task::check_goal(goal)?;
        let (root, workspace) = (&self.session.root, self.session.configuration());
        let briefing = task::briefing(&workspace, goal, links)?;
        let id = queue::fresh_id("PLAN");
        self.lock()?;
        self.check_planner(&workspace, &id)?;
        if !self.session.options.dry_run {
            // A plan that could not be queued should not be paid for.
            self.queue.read()?;
            [tasks::QUEUE, tasks::LOG].into_iter().try_for_each(|path| root.writable(path).map(drop))?;
            root.create(&tasks::briefing_path(&id), briefing.as_bytes())?;
        }
        self.consult_planner(&workspace, &id, goal, History::default())
    }

    pub(super) fn resume_plan(&mut self, id: &str, history: &History, answer: &str) -> Result<Outcome> {
        let workspace = self.session.configuration();
        self.check_planner(&workspace, id)?;
        let briefing = workspace.probe.source(&tasks::briefing_path(id));
        let goal = briefing.and_then(|text| tasks::briefing::goal_of(&text)).unwrap_or_default();
        let mut history = history.clone();
        self.answer_planner(id, &mut history, answer)?;
        self.consult_planner(&workspace, id, &goal, history)
    }

    fn check_planner(&mut self, workspace: &Workspace, id: &str) -> Result<()> {
        self.check_mode(workspace, PLANNER)?;
        loadable::check_briefing(workspace, &tasks::briefing_path(id))?;
        self.check_program()
    }

    fn answer_planner(&mut self, id: &str, history: &mut History, answer: &str) -> Result<()> {
        history.add_answer(&self.session.redactor.hide(answer));
        let record = self.answer_record(id, answer);
        if self.session.options.dry_run { Ok(()) } else { self.log(record) }
    }

    fn consult_planner(
        &mut self,
        workspace: &Workspace,
        id: &str,
        goal: &str,
        mut history: History,
    ) -> Result<Outcome> {
        let (session, summary, mut spent) = (self.session, words::excerpt(goal, 100), Usage::default());
        let listener = Listener::of(workspace, loadable::check(workspace, PLANNER)?.mode);
        let (briefing, setback) = (tasks::briefing_path(id), history.setback.clone());
        let mut task = Assignment { id: id.into(), briefing, goal: goal.into(), setback, listener, ..<_>::default() };
        let outcome = loop {
            task.exchanges.clone_from(&history.exchanges);
            let prompt = messages::plan(&task, &session.settings.experts, jiff::Timestamp::now());
            if session.options.dry_run {
                return Ok(self.rehearse(PLANNER, &prompt));
            }
            self.log(Record::new(kind::PLAN_REQUEST, Some(id), &format!("Sent to {PLANNER}: {summary}")))?;
            let (verdict, effects, turn) = self.call_planner(workspace, id, &summary, &prompt, &mut spent);
            let record = match &verdict {
                // The lines are logged as they came, so that a plan that is not queued is not lost either.
                Verdict::Reported(report) => report
                    .queue_lines
                    .iter()
                    .fold(self.report_record(id, PLANNER, report), |record, lines| record.text("queue_lines", lines)),
                Verdict::Asked(question, suggestions) => question_record(id, question, suggestions),
                Verdict::Stopped(stop) => stop_record(id, stop),
            };
            self.log(effects.added_to(record.ending(turn), &session.root))?;
            let outcome = match &verdict {
                Verdict::Reported(report) => self.take_plan(id, report)?,
                Verdict::Asked(question, suggestions) => {
                    self.tell_question(id, question, suggestions);
                    Outcome::Undecided
                }
                Verdict::Stopped(stop) => {
                    self.tell(&format!("Stopped: {id}"), &[&stop.cause]);
                    self.note(&format!("{} Nothing was queued.", stop.advice));
                    stop.outcome
                }
            };
            self.tell_effects(PLANNER, &effects);
            let Verdict::Asked(question, suggestions) = verdict else { break outcome };
            let Some(answer) = self.ask(&suggestions) else {
                self.note(&format!("Reply with {}.", tasks::ids::command_with("answer --task", id, "TEXT")));
                break outcome;
            };
            history.question = Some(question);
            self.answer_planner(id, &mut history, &answer)?;
        };
        self.result(&format!("Summary: {}", spent.describe()));
        Ok(outcome)
    }

    fn call_planner(
        &mut self,
        workspace: &Workspace,
        id: &str,
        summary: &str,
        prompt: &str,
        spent: &mut Usage,
    ) -> (Verdict, Effects, Option<Turn>) {
        let ledger = self.open_ledger();
        let mut site = InPlace::new(workspace, ledger.as_ref());
        self.with_job(id, PLANNER, format!("{id} ({PLANNER}) {summary}"), |job| {
            let expected = [Status::Done, Status::Failed, Status::Advice];
            let (verdict, turn) =
                (Verdict::of(site.call(job, prompt), &expected, &job.session.redactor), job.end_turn());
            *spent += job.spent;
            (verdict, site.effects(PLANNER), turn)
        })
    }

    fn take_plan(&mut self, id: &str, report: &ExpertReport) -> Result<Outcome> {
        if report.status != Status::Done {
            self.tell_report(id, report);
            if let Some((mode, goal)) = &report.advice {
                self.tell("One task will do:", &[&format!("Mode: {mode}"), &format!("Goal: {goal}")]);
            }
            let is_advice = report.status == Status::Advice;
            self.note(if is_advice {
                "Nothing was queued; `roo-ls queue add` takes the advice."
            } else {
                "Nothing was queued."
            });
            return Ok(if is_advice { Outcome::Done } else { Outcome::Failed });
        }
        let content = Content::new(report.queue_lines.as_deref().unwrap_or_default());
        let planned = Queue::of(&content);
        let (current, log) = (self.queue.read()?, self.read_log()?);
        let problems = self.problems(&content.text, &planned, TaskBoard { queue: &current.queue, log: &log });
        if !problems.is_empty() {
            let record = Record::new(kind::PLAN_INVALID, Some(id), &problems.join("; ")).severity(Severity::Error);
            self.log(record)?;
            self.tell(&format!("Bad plan: {id}"), &[&problems.join("\n")]);

            self.note("Nothing was queued. Plan again, or mend the Planner's lines, which are in the log.");
            return Ok(Outcome::Failed);
        }
        let lines: Vec<String> = planned.tasks.iter().map(|task| documented_line(&content, task)).collect();
        self.queue.change(|current| current.add(&lines, false))?;
        self.tell_report(id, report);
        let step = |(number, task): (usize, &Task)| {
            let [id, mode, goal] = [task.id(), task.mode(), task.goal()].map(Option::unwrap_or_default);
            let named = task.dependencies().into_iter().flatten();
            let after: Vec<String> =
                named.map(|(id, _)| planned.position(id).map_or(id.into(), |at| (at + 1).to_string())).collect();
            let after = if after.is_empty() { String::new() } else { format!(", after {}", after.join(", ")) };
            words::excerpt(&format!("{number}. {id} ({mode}{after}) {goal}"), 200)
        };
        let steps: Vec<String> = (1..).zip(&planned.tasks).map(step).collect();
        self.tell(&format!("Queued {}:", words::count(steps.len(), "task")), &[&steps.join("\n")]);
        self.note("`roo-ls run` starts the first task of the queue.");
        Ok(Outcome::Done)
    }

    /// Every reason why the planned tasks cannot join the queue.
    fn problems(&self, text: &str, planned: &Queue, known: TaskBoard) -> Vec<String> {
        let session = self.session;
        let mut problems: Vec<(usize, String)> = planned.unreadable().collect();
        let mut ids: FxHashSet<&str> = known.queue.ids().collect();
        let is_file = |at: &String| !path::leaves_root(&session.root.real(at)) && session.root.join(at).is_file();
        for task in &planned.tasks {
            let repeated = task.id().filter(|id| !ids.insert(id)).map(|id| format!("the id `{id}` is taken"));
            let chosen = task.mode().filter(|_| !task.is_ambiguous());
            let stranger = chosen.and_then(|mode| tasks::check_expert(&session.settings.experts, mode).err());
            let missing =
                task.briefing().filter(|path| !is_file(path)).map(|path| format!("there is no briefing at {path}"));
            let unknown = task
                .dependencies()
                .into_iter()
                .flatten()
                .filter(|(id, _)| planned.task(id).is_none() && !known.knows(id));
            let unknown = unknown.map(|(id, _)| format!("it depends on `{id}`, which is no task"));
            let leak = session.redactor.finds_key(task.node.span.text(text)).then(|| "it holds a key".to_owned());
            let found = task.faults().map(|fault| fault.describe(task)).chain(repeated).chain(stranger).chain(missing);
            problems.extend(found.chain(unknown).chain(leak).map(|message| (task.line, message)));
        }
        problems.extend(order::cycles(planned).iter().map(|circle| (circle.task.line, circle.describe())));
        if problems.is_empty() && planned.tasks.is_empty() {
            return vec!["the report has no tasks in `queue_tasks_json_lines`".to_owned()];
        }
        problems.sort_by_key(|(line, _)| *line);
        problems.into_iter().map(|(line, message)| format!("line {line}: {message}")).collect()
    }
}

/// A planned task on one line, with the documented keys.
fn documented_line(content: &Content, task: &Task) -> String {
    let read = task.misspelled().filter(|(entry, key)| task.reads(*key, entry));
    let added = task.implied_briefing().map(|path| edit::set_key(task, Key::Briefing, &path));
    let edits = read.map(|(entry, key)| edit::rename_key(entry, key)).chain(added);
    String::from_utf8_lossy(&edit::line_of(content, task, edits)).into_owned()
}
