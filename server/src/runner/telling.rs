//! How the end of a task, a plan or a round is put, on the screen and in the log.

use super::agent::report::ExpertReport;
use super::front::Runner;
use super::job::Effects;
use super::outcome::Stop;
use crate::io::Root;
use crate::tasks::log::{Record, Severity, Status, kind};
use crate::text::{path, safe, words};

/// How many paths of one list are shown. The log has them all.
pub const SHOWN: usize = 20;

impl Runner<'_> {
    /// Shows an outcome: a headline, then each text that is not empty, indented.
    pub(super) fn tell(&mut self, headline: &str, texts: &[&str]) {
        let details: String =
            texts.iter().flat_map(|text| text.trim().lines()).map(|line| format!("\n  {line}")).collect();
        self.result(&format!("{}{details}", safe::line(headline)));
    }

    pub(super) fn tell_report(&mut self, id: &str, report: &ExpertReport) {
        let details = report.error_details.as_deref().filter(|_| report.status == Status::Failed).unwrap_or_default();
        let (artifacts, missing) = (listing("Artifacts", &report.artifacts), self.missing_artifacts(report));
        let missing = listing("Said to be an artifact, and not there", &missing);
        self.tell(&format!("{}: {id}", report.status.name()), &[&report.message, details, &artifacts, &missing]);
    }

    fn missing_artifacts(&self, report: &ExpertReport) -> Vec<String> {
        let is_missing = |at: &&String| {
            let file =
                if path::leaves_root(at) { self.session.root.path().join(at) } else { self.session.root.join(at) };
            report.status == Status::Done && !file.exists()
        };
        report.artifacts.iter().filter(is_missing).cloned().collect()
    }

    /// Adds lines to the outcome that was just shown.
    pub(super) fn tell_more(&mut self, text: &str) {
        if !text.is_empty() {
            self.result(&format!("  {}", text.replace('\n', "\n  ")));
        }
    }

    pub(super) fn tell_effects(&mut self, mode: &str, effects: &Effects) {
        self.tell_more(&listing("Changed", &effects.changed));
        if let Some((commit, branch)) = &effects.landed {
            self.tell_more(&format!("Landed: {} on {branch}", commit.get(..12).unwrap_or(commit)));
        }
        let left_out: Vec<String> =
            effects.left_out.iter().map(|(path, reason)| format!("{path} ({reason})")).collect();
        self.tell_more(&listing("Left out", &left_out));
        self.tell_more(&listing("Not kept, since git ignores it", &effects.ignored));
        self.tell_more(&listing("Work that has not landed is on the branch", &effects.branches));
        for (change, reason) in effects.forbidden.iter().take(SHOWN) {
            self.warn(&format!("{} changed, which `{mode}` may not edit: {reason}", safe::line(&change.path)));
        }
        if effects.forbidden.len() > SHOWN {
            self.warn(&format!("so did {}", words::count(effects.forbidden.len() - SHOWN, "more file")));
        }
        if !effects.forbidden.is_empty() {
            let commands = effects.way_back(&self.session.root, Root::at(".".as_ref()).ok().as_ref());
            self.note(&format!("Nothing was undone. To get back what was there before:\n  {}", commands.join("\n  ")));
        }
    }

    pub(super) fn tell_question(&mut self, id: &str, question: &str, suggestions: &[String]) {
        self.tell(&format!("Question: {id}"), &[question, &numbered(suggestions)]);
    }

    /// On a terminal, returns the answer to the question that was just shown.
    pub(super) fn ask(&mut self, suggestions: &[String]) -> Option<String> {
        self.choose("Your answer (or nothing, to answer later)", suggestions)
    }

    pub(super) fn report_record(&self, id: &str, mode: &str, report: &ExpertReport) -> Record {
        let severity = if report.status == Status::Failed { Severity::Error } else { Severity::Info };
        let record = Record::new(kind::REPORT, Some(id), &report.message).by(mode).severity(severity);
        let record = record.detail("status", Some(report.status.name())).outputs(&report.artifacts);
        match &report.error_details {
            Some(details) if report.status == Status::Failed => record.text("error_details", details),
            _ => record.paths("missing_artifacts", &self.missing_artifacts(report)),
        }
    }

    /// The event for an answer. A key in it is hidden like any other.
    pub(super) fn answer_record(&mut self, id: &str, typed: &str) -> Record {
        let answer = self.session.redactor.hide(typed);
        if answer != typed {
            self.warn("a key in the answer was hidden, also from the agent; name its environment variable instead");
        }
        Record::new(kind::ANSWER, Some(id), &format!("Answered: {}", words::excerpt(&answer, 200)))
            .text("answer", &answer)
    }
}

pub fn question_record(id: &str, question: &str, suggestions: &[String]) -> Record {
    let record = Record::new(kind::QUESTION, Some(id), &words::excerpt(question, 200)).severity(Severity::Warn);
    record.text("question", question).paths("suggestions", suggestions)
}

pub fn stop_record(id: &str, stop: &Stop) -> Record {
    Record::new(kind::AGENT_ERROR, Some(id), &stop.cause).severity(Severity::Error)
}

pub fn numbered(choices: &[String]) -> String {
    (1..).zip(choices).map(|(number, choice)| format!("{number}. {choice}\n")).collect()
}

/// Paths under a label: one beside it, or several below it.
pub fn listing(label: &str, paths: &[String]) -> String {
    let more = paths.len().checked_sub(SHOWN + 1).map(|_| format!("and {} more", paths.len() - SHOWN));
    let lines: Vec<String> = paths.iter().take(SHOWN).map(|path| safe::line(path).into()).chain(more).collect();
    match &lines[..] {
        [] => String::new(),
        [only] => format!("{label}: {only}"),
        _ => format!("{label}:\n  {}", lines.join("\n  ")),
    }
}
