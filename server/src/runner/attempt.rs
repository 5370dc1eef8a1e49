//! The one path of all work: run the agent, verify what it did, land it, and collect the changes.

use super::agent::report::Report;
use super::agent::supervise::Reply;
use super::assignment::Kind;
use super::checkout::{Checkout, Landing};
use super::job::{Check, Job};
use super::outcome::{Outcome, Stop};
use super::{plan, prompt};
use crate::tasks::log::{Changes, Event, Question, Record, ReportStatus, Turn, Usage};
use crate::text::words;

/// How often a landing starts over because the user has committed meanwhile.
const MAX_RACES: usize = 10;
/// How many agents may try to write a valid plan.
const PLAN_ATTEMPTS: usize = 2;
/// How many bytes of an answer the next round is told.
const MAX_ANSWER_BYTES: usize = 8000;

/// All that came of the work on an assignment.
pub struct Attempt {
    pub outcome: Outcome,
    pub changes: Changes,
    pub artifacts: Vec<String>,
    pub tool_crashes: Vec<String>,
    /// The last turn, which is still to be logged, and all turns.
    pub turn: Option<Turn>,
    pub usage: Usage,
}

/// Runs one agent after another, until the work is verified or the attempts are used up. A round gets one agent.
pub fn run(mut job: Job, checkout: &mut dyn Checkout) -> Attempt {
    let outcome = run_agents(&mut job, checkout);
    finish(job, checkout, outcome)
}

/// Goes on from the reply of an agent that worked in the editor, or from the reason why it gave none.
pub fn take_reply(mut job: Job, checkout: &mut dyn Checkout, reply: Result<Reply, Stop>) -> Attempt {
    let number = job.assignment.earlier.failed_verifications + 1;
    let outcome = read_reply(&mut job, checkout, reply).and_then(|outcome| verify(&mut job, checkout, outcome, number));
    finish(job, checkout, outcome)
}

fn run_agents(job: &mut Job, checkout: &mut dyn Checkout) -> Result<Outcome, Stop> {
    let (session, assignment) = (job.session, job.assignment);
    let mut last_failure = assignment.earlier.last_failure.clone();
    let mut finished_earlier = checkout.begin(job)?;
    let mut number = 0;
    loop {
        let outcome = if let Some(report) = finished_earlier.take() {
            Outcome::Done(report)
        } else {
            number += 1;
            let place = checkout.prepare(job)?;
            let reply = job.run_agent(&place, &prompt::compose(session, assignment, &place, last_failure.as_deref()));
            read_reply(job, checkout, reply)?
        };
        let (answer, failure) = match (verify(job, checkout, outcome, number)?, &assignment.kind) {
            (Outcome::Unfinished { answer, failure: Some(failure) }, Kind::Task | Kind::Plan) => (answer, failure),
            (outcome, _) => return Ok(outcome),
        };
        let turn = job.end_turn();
        let artifacts = Some(std::mem::take(&mut job.artifacts));
        job.log(Record { turn, artifacts, ..job.record(Event::VerificationFailed, &failure) })?;
        let headline = failure.lines().next().unwrap_or_default();
        session.reporter.note(&format!(
            "{}: {headline} Attempt {} of {} follows.",
            assignment.id,
            number + 1,
            max_attempts(job)
        ));
        last_failure = Some(format!("Its agent reported: {}\n{failure}", words::excerpt(&answer, 1000)));
    }
}

/// What the agent claims. Its changes are collected whatever that is.
fn read_reply(job: &mut Job, checkout: &mut dyn Checkout, reply: Result<Reply, Stop>) -> Result<Outcome, Stop> {
    let claim = reply.and_then(|reply| interpret(job, reply));
    match (checkout.collect(job), claim) {
        (Err(stop), Err(earlier)) if earlier.exit >= stop.exit => Err(earlier),
        (Err(stop), _) => Err(stop),
        (Ok(()), claim) => claim,
    }
}

fn interpret(job: &mut Job, reply: Reply) -> Result<Outcome, Stop> {
    let redactor = job.session.redactor();
    let answer = match reply {
        Reply::Answer(answer) => answer,
        Reply::Question(question) => return Ok(Outcome::Question(question)),
    };
    if matches!(job.assignment.kind, Kind::Round { .. }) {
        let is_complete = ends_with_promise(answer.expose(), job.session.settings.agent.completion_promise.trim());
        let answer = words::abridged(&redactor.redact(&answer), MAX_ANSWER_BYTES);
        return Ok(if is_complete {
            Outcome::Done(Report::done(answer))
        } else {
            Outcome::Unfinished { answer, failure: None }
        });
    }
    let is_expected =
        |report: &Report| report.status != ReportStatus::Advice || matches!(job.assignment.kind, Kind::Plan);
    let Some(mut report) = Report::find(&answer, redactor).filter(is_expected) else {
        let cause = format!("The agent's answer holds no report: {}", words::excerpt(&redactor.redact(&answer), 600));
        return Err(Stop::failure(cause, "It may have done the work all the same, so look at the files first."));
    };
    job.artifacts = std::mem::take(&mut report.artifacts);
    Ok(match report.status {
        ReportStatus::Done | ReportStatus::Advice => Outcome::Done(report),
        ReportStatus::Failed => Outcome::Failed(report),
        ReportStatus::NeedsClarification => {
            Outcome::Question(Question { text: report.question.unwrap_or(report.message), suggestions: Vec::new() })
        }
    })
}

/// Checks a claim of `Done` by the agent with this `number`, and lands the work if it holds. Other claims pass unchanged.
fn verify(job: &mut Job, checkout: &mut dyn Checkout, claim: Outcome, number: usize) -> Result<Outcome, Stop> {
    let Outcome::Done(report) = claim else { return Ok(claim) };
    let failed = |report, details| Report { status: ReportStatus::Failed, error_details: Some(details), ..report };
    if let Some(reason) = checkout.reason_not_to_land() {
        return Ok(Outcome::Failed(failed(report, reason)));
    }
    let Check::Failed(failure) = verify_and_land(job, checkout, &report)? else {
        return Ok(Outcome::Done(Report { verified_by: job.assignment.verify.clone(), ..report }));
    };
    if number < max_attempts(job) {
        return Ok(Outcome::Unfinished { answer: report.message, failure: Some(failure) });
    }
    let subject =
        if matches!(job.assignment.kind, Kind::Plan) { "The plan was invalid" } else { "Verification failed" };
    let message =
        format!("{subject} after {}. The last agent said: {}", words::count(number, "attempt"), report.message);
    Ok(Outcome::Failed(Report { message, failed_verification: true, ..failed(report, failure) }))
}

fn verify_and_land(job: &mut Job, checkout: &mut dyn Checkout, report: &Report) -> Result<Check, Stop> {
    if matches!(job.assignment.kind, Kind::Plan) {
        return Ok(plan::check(job.session, report)?);
    }
    for _ in 0..MAX_RACES {
        let check = checkout.verify(job, report)?;
        if matches!(check, Check::Failed(_)) || checkout.land()? == Landing::Landed {
            return Ok(check);
        }
    }
    Err(Stop::blocked(
        format!("The branch moved on during each of {MAX_RACES} verifications."),
        "Run again once it is at rest.",
    ))
}

fn max_attempts(job: &Job) -> usize {
    match job.assignment.kind {
        Kind::Task => job.session.settings.agent.verify_attempts.max(1),
        Kind::Plan => PLAN_ATTEMPTS,
        Kind::Round { .. } => usize::MAX,
    }
}

fn finish(mut job: Job, checkout: &mut dyn Checkout, outcome: Result<Outcome, Stop>) -> Attempt {
    let mut outcome = outcome.unwrap_or_else(Outcome::Stopped);
    // Work whose changes cannot be told does not count as done.
    let changes = checkout.finish(&job, &outcome).unwrap_or_else(|stop| {
        outcome = Outcome::Stopped(stop);
        Changes::default()
    });
    job.session.reporter.end_job(&job.assignment.id);
    let turn = job.end_turn();
    // If roo itself crashed, that is the cause of the stop already.
    job.tool_crashes.retain(|crash| !matches!(&outcome, Outcome::Stopped(stop) if stop.cause.contains(crash)));
    Attempt { outcome, changes, turn, usage: job.usage, artifacts: job.artifacts, tool_crashes: job.tool_crashes }
}

/// Whether the last line is the promise: bare, in Markdown emphasis or backticks, or alone in a fence.
fn ends_with_promise(answer: &str, promise: &str) -> bool {
    let last_lines: Vec<&str> = answer.lines().rev().map(str::trim).filter(|line| !line.is_empty()).take(3).collect();
    let mut line = match last_lines[..] {
        ["```", inner, opening] if opening.starts_with("```") => inner,
        _ => last_lines.first().copied().unwrap_or_default(),
    };
    while line != promise {
        match ["*", "_", "`"].iter().find_map(|mark| line.strip_prefix(mark)?.strip_suffix(mark)) {
            Some(inner) => line = inner.trim(),
            None => return false,
        }
    }
    true
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_promise_counts_in_emphasis_and_not_amid_words() {
        for kept in ["Yes.\r\n END\r\n\n", "**END**", "_`END`_", "```END```", "Yes.\n```text\nEND\n```"] {
            assert!(super::ends_with_promise(kept, "END"), "{kept}");
        }
        for open in ["", "Not END", "END\nSoon.", "~~END~~", "* END", "**END**?", "```\nsay\nEND\n```"] {
            assert!(!super::ends_with_promise(open, "END"), "{open}");
        }
    }
}
