//! What a task, a plan and a round of a loop have in common: one agent, what it changed, and how that is told.

use super::agent::{Call, Reply, Stop};
use super::changes::{self, Stamps};
use super::redact::Redactor;
use super::report::ExpertReport;
use super::{Console, Outcome, Runner, loadable};
use crate::io::Result;
use crate::io::queue;
use crate::tasks::Task;
use crate::tasks::log::{Record, Severity, Status, kind};
use crate::text::{safe, words};
use crate::workspace::Workspace;

/// How many paths of one list are shown. The log has them all.
pub const SHOWN: usize = 20;

/// What an agent did besides answering.
#[derive(Default)]
pub struct Effects {
    pub changed: Vec<String>,
    /// The changed files that its mode may not edit, each with the reason.
    pub forbidden: Vec<(String, String)>,
}

/// How a call that should end in a report has ended.
pub enum Verdict {
    Reported(Box<ExpertReport>, Option<serde_json::Value>),
    /// The question, and the answers that are suggested.
    Asked(String, Vec<String>),
    Stopped(Stop),
}

impl Verdict {
    /// `expected` are the statuses that make sense, besides a question.
    pub fn of(reply: Reply, expected: &[Status], redactor: &Redactor) -> Self {
        let answer = match reply {
            Reply::Answer(answer) => answer,
            Reply::Question(question, suggestions) => return Self::Asked(question, suggestions),
            Reply::Stopped(stop) => return Self::Stopped(stop),
        };
        match ExpertReport::find(&answer.text) {
            Some(report) if report.status == Status::NeedsClarification => {
                Self::Asked(redactor.hide(&report.question.unwrap_or(report.message)), Vec::new())
            }
            Some(report) if expected.contains(&report.status) => Self::Reported(Box::new(report), answer.cost),
            _ => Self::Stopped(Stop::failure(
                format!("The agent's answer holds no report: {}", words::excerpt(&redactor.hide(&answer.text), 600)),
                "It may have done the work all the same, so look at the files first.",
            )),
        }
    }
}

impl Runner<'_> {
    /// Refuses a mode that roo would not load, and a missing `roo`, before anything is written.
    pub(super) fn prepare(&mut self, workspace: &Workspace, mode: &str) -> Result<()> {
        if let Some(caveat) = loadable::check(workspace, mode)?.caveat {
            self.warn_once(caveat);
        }
        if self.options.dry_run { Ok(()) } else { self.program().map(drop) }
    }

    /// Makes a call, and notes which files change meanwhile.
    pub(super) fn watch(&mut self, workspace: &Workspace, call: &Call) -> Result<(Reply, Effects)> {
        let before = Stamps::take(&self.root);
        let reply = self.call(call)?;
        let mut changed = before.map(|stamps| stamps.changed(&self.root)).unwrap_or_default();
        if !changed.is_empty() {
            // Whoever queued a task meanwhile wrote its briefing.
            let queue = queue::read(&self.root).map(|file| file.queue).unwrap_or_default();
            let is_new = |task: &&Task| task.id().is_some_and(|id| workspace.queue().task(id).is_none());
            let briefings: Vec<String> = queue.tasks.iter().filter(is_new).filter_map(Task::briefing).collect();
            changed.retain(|path| !briefings.contains(path));
        }
        let mode = loadable::check(workspace, call.mode)?.mode;
        let forbidden = mode.map(|mode| changes::forbidden(workspace, mode, &changed)).unwrap_or_default();
        Ok((reply, Effects { changed, forbidden }))
    }

    /// Shows an outcome: a headline, then each text that is not empty, indented.
    pub(super) fn tell(&mut self, headline: &str, texts: &[&str]) {
        let details: String =
            texts.iter().flat_map(|text| text.trim().lines()).map(|line| format!("\n  {line}")).collect();
        self.console.result(&format!("{}{details}", safe::line(headline)));
    }

    pub(super) fn tell_report(&mut self, id: &str, mode: &str, report: &ExpertReport, effects: &Effects) {
        let details = report.error_details.as_deref().filter(|_| report.status == Status::Failed).unwrap_or_default();
        let artifacts = listing("Artifacts", &report.artifacts);
        self.tell(&format!("{}: {id}", report.status.name()), &[&report.message, details, &artifacts]);
        self.tell_effects(mode, effects);
    }

    pub(super) fn tell_effects(&mut self, mode: &str, effects: &Effects) {
        if !effects.changed.is_empty() {
            self.console.result(&format!("  {}", listing("Changed", &effects.changed).replace('\n', "\n  ")));
        }
        for (path, reason) in effects.forbidden.iter().take(SHOWN) {
            self.console.warn(&format!("{path} changed, which `{mode}` may not edit: {reason}; nothing was undone"));
        }
        if effects.forbidden.len() > SHOWN {
            self.console.warn(&format!("so did {}", words::count(effects.forbidden.len() - SHOWN, "more file")));
        }
    }

    /// Logs and shows that a task's agent ended without a report. `way_on` says how to try again.
    pub(super) fn stopped(
        &mut self,
        id: &str,
        mode: &str,
        stop: &Stop,
        effects: &Effects,
        way_on: &str,
    ) -> Result<Outcome> {
        let record = Record::new(kind::AGENT_ERROR, Some(id), &stop.cause).severity(Severity::Error);
        let logged = self.log(effects.added_to(record));
        self.tell(&format!("Stopped: {id}"), &[&stop.cause]);
        self.tell_effects(mode, effects);
        self.console.note(format!("{} {way_on}", stop.advice).trim_start());
        logged.map(|()| stop.outcome)
    }

    /// Shows a question. On a terminal, returns the answer if one is given.
    pub(super) fn put_question(&mut self, id: &str, question: &str, suggestions: &[String]) -> Option<String> {
        let numbered: Vec<String> =
            (1..).zip(suggestions).map(|(number, answer)| format!("{number}. {answer}")).collect();
        self.tell(&format!("Question: {id}"), &[question, &numbered.join("\n")]);
        let answer = self.choose("Your answer (or nothing, to answer later)", suggestions);
        if answer.is_none() {
            self.console.note("Reply with `roo-ls answer TEXT`.");
        }
        answer
    }

    /// Asks on a terminal. A number picks from `choices`.
    pub(super) fn choose(&mut self, prompt: &str, choices: &[String]) -> Option<String> {
        if self.options.dry_run || self.signals.caught().is_some() {
            return None;
        }
        let asked = std::time::Instant::now();
        let typed = self.signals.uncaught(|| self.console.ask(prompt))?;
        // The time that a person takes is not the agent's.
        self.deadline = self.deadline.and_then(|deadline| deadline.checked_add(asked.elapsed()));
        let picked = typed.parse::<usize>().ok().and_then(|number| choices.get(number.checked_sub(1)?));
        Some(picked.cloned().unwrap_or(typed))
    }

    /// The event for an answer. A key in it is hidden like any other.
    pub(super) fn answer_record(&mut self, id: &str, typed: &str) -> Record {
        let answer = self.redactor.hide(typed);
        if answer != typed {
            self.console
                .warn("a key in the answer was hidden, also from the agent; name its environment variable instead");
        }
        Record::new(kind::ANSWER, Some(id), &format!("Answered: {}", words::excerpt(&answer, 200)))
            .text("answer", &answer)
    }
}

impl Effects {
    pub fn added_to(&self, record: Record) -> Record {
        let forbidden: Vec<String> = self.forbidden.iter().map(|(path, _)| path.clone()).collect();
        record.paths("changed_files", &self.changed).paths("forbidden_files", &forbidden)
    }
}

/// Paths under a label: one beside it, or several below it.
fn listing(label: &str, paths: &[String]) -> String {
    let more = paths.len().checked_sub(SHOWN + 1).map(|_| format!("and {} more", paths.len() - SHOWN));
    let lines: Vec<String> = paths.iter().take(SHOWN).map(|path| safe::line(path).into()).chain(more).collect();
    match &lines[..] {
        [] => String::new(),
        [only] => format!("{label}: {only}"),
        _ => format!("{label}:\n  {}", lines.join("\n  ")),
    }
}

pub fn report_record(id: &str, mode: &str, report: &ExpertReport, cost: Option<&serde_json::Value>) -> Record {
    let severity = if report.status == Status::Failed { Severity::Error } else { Severity::Info };
    let record = Record::new(kind::REPORT, Some(id), &report.message).by(mode).severity(severity);
    let record = record.detail("status", Some(report.status.name())).detail("cost", cost).outputs(&report.artifacts);
    match &report.error_details {
        Some(details) if report.status == Status::Failed => record.text("error_details", details),
        _ => record,
    }
}

pub fn question_record(id: &str, question: &str, suggestions: &[String]) -> Record {
    let record = Record::new(kind::QUESTION, Some(id), &words::excerpt(question, 200)).severity(Severity::Warn);
    record.text("question", question).paths("suggestions", suggestions)
}
