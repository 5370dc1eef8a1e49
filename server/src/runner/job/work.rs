//! Has a task done: one agent after another, until the work is proven or the attempts are used up.

use super::effects::Effects;
use super::turns::{Event, Job, Proof, Reply};
use crate::io::Result;
use crate::runner::agent::messages::{self, Assignment};
use crate::runner::agent::report::ExpertReport;
use crate::runner::outcome::Stop;
use crate::runner::redact::Redactor;
use crate::tasks::log::{Record, Severity, Status, Turn, Usage, kind};
use crate::text::words;

/// Where a task is worked on.
pub trait Site {
    fn call(&mut self, job: &mut Job, message: &str) -> Result<Reply>;
    /// Shows that work which `report` calls done is good, and makes it count. If no further agent could help, the
    /// report becomes one of failure.
    fn prove(&mut self, job: &mut Job, report: &mut ExpertReport) -> Result<Proof>;
    fn finish(&mut self, job: &mut Job, verdict: &Verdict) -> Effects;
    /// The report on work that is finished already, and only has to be proven.
    fn resume(&mut self, _: &mut Job) -> Result<Option<ExpertReport>> {
        Ok(None)
    }
}

/// A reply, as far as the queue is concerned. A report is unmasked, like the answer that held it.
pub enum Verdict {
    Reported(Box<ExpertReport>),
    /// The question, and the answers that the agent suggests.
    Asked(String, Vec<String>),
    Stopped(Stop),
}

pub struct Finish {
    pub verdict: Verdict,
    pub effects: Effects,
    /// The last turn, which is still to be logged.
    pub turn: Option<Turn>,
    /// All turns.
    pub spent: Usage,
}

impl Verdict {
    /// `expected` are the statuses that make sense, besides a question.
    pub fn of(reply: Result<Reply>, expected: &[Status], redactor: &Redactor) -> Self {
        let answer = match reply.unwrap_or_else(|error| Reply::Stopped(error.into())) {
            Reply::Answer(answer) => answer,
            Reply::Question(question, suggestions) => return Self::Asked(question, suggestions),
            Reply::Stopped(stop) => return Self::Stopped(stop),
        };
        match ExpertReport::find(&answer) {
            Some(report) if report.status == Status::NeedsClarification => {
                Self::Asked(redactor.hide(&report.question.unwrap_or(report.message)), Vec::new())
            }
            Some(report) if expected.contains(&report.status) => Self::Reported(Box::new(report)),
            _ => Self::Stopped(Stop::failure(
                format!("The agent's answer holds no report: {}", words::excerpt(&redactor.hide(&answer), 600)),
                "It may have done the work all the same, so look at the files first.",
            )),
        }
    }
}

pub fn work(mut job: Job, site: &mut dyn Site, assignment: Assignment) -> Finish {
    let verdict = attempts(&mut job, site, assignment).unwrap_or_else(|error| Verdict::Stopped(error.into()));
    let effects = site.finish(&mut job, &verdict);
    Finish { verdict, effects, turn: job.end_turn(), spent: job.spent }
}

fn attempts(job: &mut Job, site: &mut dyn Site, mut assignment: Assignment) -> Result<Verdict> {
    let mut finished = site.resume(job)?;
    let (most, mut attempt) = (job.session.settings.agent.verify_attempts.max(1), 0);
    loop {
        let verdict = finished.take().map(|report| Verdict::Reported(report.into())).unwrap_or_else(|| {
            attempt += 1;
            Verdict::of(
                site.call(job, &messages::execute(&assignment)),
                &[Status::Done, Status::Failed],
                &job.session.redactor,
            )
        });
        let mut report = match verdict {
            Verdict::Reported(report) if report.status == Status::Done => report,
            other => return Ok(other),
        };
        let failure = match site.prove(job, &mut report)? {
            Proof::Passed => return Ok(Verdict::Reported(report)),
            Proof::Stopped(stop) => return Ok(Verdict::Stopped(stop)),
            Proof::Failed(failure) => failure,
        };
        if attempt >= most {
            let message = format!(
                "The work did not hold after {}. The last agent said: {}",
                words::count(most, "attempt"),
                report.message
            );
            let failed = ExpertReport { status: Status::Failed, message, error_details: Some(failure), ..*report };
            return Ok(Verdict::Reported(failed.into()));
        }
        let record =
            Record::new(kind::PROOF_FAILED, Some(job.id), &failure).severity(Severity::Warn).ending(job.end_turn());
        job.log(record)?;
        let gist = failure.lines().next().unwrap_or_default().trim_end_matches(" The end of its output:");
        job.tell(Event::Note(format!("{}: {gist} Attempt {} of {most} follows.", job.id, attempt + 1)));
        assignment.setback = Some(format!(
            "Its agent reported: {}\n{failure}",
            words::excerpt(&job.session.redactor.hide(&report.message), 1000)
        ));
    }
}
