//! `plan`: has the Planner split a goal, and queues all of its tasks or none.

use rustc_hash::FxHashSet;

use super::agent::Call;
use super::job::{self, Effects, Verdict};
use super::messages::{self, Assignment};
use super::report::ExpertReport;
use super::{Console, Outcome, Runner};
use crate::edits::task;
use crate::io::Result;
use crate::io::queue;
use crate::snapshot::Content;
use crate::tasks::briefing::LinkTarget;
use crate::tasks::log::{History, Record, Severity, Status, kind};
use crate::tasks::{self, Key, PLANNER, Queue, Task, edit};
use crate::text::{path, words};
use crate::workspace::Workspace;

impl Runner<'_> {
    pub fn plan(&mut self, goal: &str, links: &[LinkTarget]) -> Result<Outcome> {
        task::check_goal(goal)?;
        let workspace = self.workspace();
        let briefing = task::briefing(&workspace, goal, links)?;
        let id = queue::fresh_id("PLAN");
        self.lock()?;
        self.prepare(&workspace, PLANNER)?;
        if !self.options.dry_run {
            // A plan that could not be queued should not be paid for.
            queue::read(&self.root)?;
            [tasks::QUEUE, tasks::LOG].into_iter().try_for_each(|path| self.root.writable(path).map(drop))?;
            self.root.create(&tasks::briefing_path(&id), briefing.as_bytes())?;
        }
        self.consult_planner(&workspace, &id, goal, History::default())
    }

    pub(super) fn resume_plan(&mut self, id: &str, history: &History, answer: &str) -> Result<Outcome> {
        let workspace = self.workspace();
        self.prepare(&workspace, PLANNER)?;
        let briefing = workspace.snapshot.content(&tasks::briefing_path(id));
        let goal = briefing.and_then(|content| tasks::briefing::goal_of(&content.text)).unwrap_or_default();
        let mut history = history.clone();
        self.answer_planner(id, &mut history, answer)?;
        self.consult_planner(&workspace, id, &goal, history)
    }

    fn answer_planner(&mut self, id: &str, history: &mut History, answer: &str) -> Result<()> {
        history.add_answer(&self.redactor.hide(answer));
        let record = self.answer_record(id, answer);
        if self.options.dry_run { Ok(()) } else { self.log(record) }
    }

    fn consult_planner(
        &mut self,
        workspace: &Workspace,
        id: &str,
        goal: &str,
        mut history: History,
    ) -> Result<Outcome> {
        let briefing = tasks::briefing_path(id);
        let summary = words::excerpt(goal, 100);
        loop {
            let task = Assignment { id, briefing: &briefing, goal, exchanges: &history.exchanges };
            let prompt = messages::plan(&task, &self.settings.experts, jiff::Timestamp::now());
            if self.options.dry_run {
                return Ok(self.rehearse(PLANNER, &prompt));
            }
            self.log(Record::new(kind::PLAN_REQUEST, Some(id), &format!("Sent to {PLANNER}: {summary}")))?;
            let call = Call {
                mode: PLANNER,
                prompt: &prompt,
                title: &format!("{id} ({PLANNER}) {summary}"),
                task_id: Some(id),
            };
            let (reply, effects) = self.watch(workspace, &call)?;
            match Verdict::of(reply, &[Status::Done, Status::Failed, Status::Advice], &self.redactor) {
                Verdict::Reported(report, cost) => {
                    // The lines are logged as they came, so that a plan that is not queued is not lost either.
                    let record = job::report_record(id, PLANNER, &report, cost.as_ref());
                    let record =
                        report.queue_lines.iter().fold(record, |record, lines| record.text("queue_lines", lines));
                    self.log(effects.added_to(record))?;
                    return self.take_plan(id, &report, &effects);
                }
                Verdict::Stopped(stop) => return self.stopped(id, PLANNER, &stop, &effects, "Nothing was queued."),
                Verdict::Asked(question, suggestions) => {
                    self.log(effects.added_to(job::question_record(id, &question, &suggestions)))?;
                    self.tell_effects(PLANNER, &effects);
                    let Some(answer) = self.put_question(id, &question, &suggestions) else {
                        return Ok(Outcome::Undecided);
                    };
                    history.question = Some(question);
                    self.answer_planner(id, &mut history, &answer)?;
                }
            }
        }
    }

    fn take_plan(&mut self, id: &str, report: &ExpertReport, effects: &Effects) -> Result<Outcome> {
        if report.status != Status::Done {
            self.tell_report(id, PLANNER, report, effects);
            if let Some((mode, goal)) = &report.advice {
                self.tell("One task will do:", &[&format!("Mode: {mode}"), &format!("Goal: {goal}")]);
            }
            let is_advice = report.status == Status::Advice;
            self.console.note(if is_advice {
                "Nothing was queued; `roo-ls queue add` takes the advice."
            } else {
                "Nothing was queued."
            });
            return Ok(if is_advice { Outcome::Done } else { Outcome::Failed });
        }
        let content = Content::new(report.queue_lines.as_deref().unwrap_or_default());
        let planned = Queue::of(&content);
        let problems = self.problems(&content.text, &planned, &queue::read(&self.root)?.queue);
        if !problems.is_empty() {
            let record = Record::new(kind::PLAN_INVALID, Some(id), &problems.join("; ")).severity(Severity::Error);
            self.log(record)?;
            self.tell(&format!("Bad plan: {id}"), &[&problems.join("\n")]);
            self.tell_effects(PLANNER, effects);
            self.console.note("Nothing was queued. Plan again, or mend the Planner's lines, which are in the log.");
            return Ok(Outcome::Failed);
        }
        let lines: Vec<String> = planned.tasks.iter().map(|task| documented_line(&content, task)).collect();
        queue::change(&self.root, |current| current.add(&lines, false))?;
        self.tell_report(id, PLANNER, report, effects);
        let step = |(number, task): (usize, &Task)| {
            let [id, mode, goal] = [task.id(), task.mode(), task.goal()].map(Option::unwrap_or_default);
            words::excerpt(&format!("{number}. {id} ({mode}) {goal}"), 200)
        };
        let steps: Vec<String> = (1..).zip(&planned.tasks).map(step).collect();
        self.tell(&format!("Queued {}:", words::count(steps.len(), "task")), &[&steps.join("\n")]);
        self.console.note("`roo-ls run` starts the first task of the queue.");
        Ok(Outcome::Done)
    }

    /// Every reason why the planned tasks cannot join the queue.
    fn problems(&self, text: &str, planned: &Queue, queued: &Queue) -> Vec<String> {
        let mut problems: Vec<(usize, String)> = planned.unreadable().collect();
        let mut ids: FxHashSet<&str> = queued.ids().collect();
        let is_file = |at: &String| !path::leaves_root(&self.root.real(at)) && self.root.join(at).is_file();
        for task in &planned.tasks {
            let repeated = task.id().filter(|id| !ids.insert(id)).map(|id| format!("the id `{id}` is taken"));
            let chosen = task.mode().filter(|_| !task.is_ambiguous());
            let stranger = chosen.and_then(|mode| tasks::check_expert(&self.settings.experts, mode).err());
            let missing =
                task.briefing().filter(|path| !is_file(path)).map(|path| format!("there is no briefing at {path}"));
            let leak = self.redactor.finds_key(task.node.span.text(text)).then(|| "it holds a key".to_owned());
            let found = task.faults().map(|fault| fault.describe(task)).chain(repeated).chain(stranger).chain(missing);
            problems.extend(found.chain(leak).map(|message| (task.line, message)));
        }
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
    let added = task.implied_briefing().map(|path| edit::setting(task, Key::Briefing, &path));
    let edits = read.map(|(entry, key)| edit::renaming(entry, key)).chain(added);
    String::from_utf8_lossy(&edit::line_of(content, task, edits)).into_owned()
}
