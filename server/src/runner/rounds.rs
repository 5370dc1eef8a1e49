//! `loop`: a fresh agent each round, until one keeps the completion promise and the proof agrees.

use super::agent::messages::{self, Round};
use super::front::Runner;
use super::job::{self, Effects, InPlace, Job, Proof, Reply, Site};
use super::outcome::{Outcome, Stop};
use crate::git::Ledger;
use crate::io::{Error, Result, queue};
use crate::tasks::LOG;
use crate::tasks::log::{Record, Severity, Status, Usage, kind};
use crate::text::{is_blank, words};

/// How many bytes of an answer the next round is told.
const LONGEST_ANSWER: usize = 8000;

/// How one round ended.
enum Ending {
    /// The answer, and why its promise did not hold if it made one.
    Unfinished(String, Option<String>),
    Complete(String),
    Asked(String),
    Stopped(Stop),
}

struct Loop<'a> {
    id: String,
    mode: &'a str,
    round: Round<'a>,
    is_logged: bool,
    ledger: Option<Ledger>,
    /// How many rounds in a row have changed no file.
    stalled: usize,
    spent: Usage,
}

impl Runner<'_> {
    pub fn repeat(&mut self, prompt: &str, mode: &str) -> Result<Outcome> {
        let session = self.session;
        let agent = &session.settings.agent;
        let (promise, most, proof) =
            (agent.completion_promise.trim(), agent.max_iterations, agent.verify.command(mode));
        if is_blank(prompt) {
            return Err(Error::Refused("the prompt is blank; say what the agent should work on".into()));
        }
        if promise.lines().count() != 1 {
            return Err(Error::Refused("`completion-promise` in .roo/roo-ls.yaml must be one line of text".into()));
        }
        self.lock()?;
        self.check_mode(&session.configuration(), mode)?;
        let round = Round { prompt, guardrails: &agent.guardrails, promise, proof, number: 1, most, last: None };
        if session.options.dry_run {
            return Ok(self.rehearse(mode, &messages::round(&round)));
        }
        self.check_program()?;
        let (id, is_logged, ledger) = (queue::fresh_id("LOOP"), session.root.join(LOG).is_file(), self.open_ledger());
        let mut state = Loop { id, mode, round, is_logged, ledger, stalled: 0, spent: Usage::default() };
        let started = format!("Sent to {mode}: {}", words::excerpt(&session.redactor.hide(prompt), 200));
        self.log_for(&state, Record::new(kind::LOOP_STARTED, Some(&state.id), &started))?;

        let (outcome, why) =
            self.rounds(&mut state).unwrap_or_else(|error| (Outcome::Unusable, format!("error: {error}")));
        let (status, severity) =
            if outcome == Outcome::Done { (Status::Done, Severity::Info) } else { (Status::Failed, Severity::Error) };
        let ended = Record::new(kind::LOOP_ENDED, Some(&state.id), &why)
            .severity(severity)
            .detail("status", Some(status.name()));
        self.note(&why);
        self.result(&format!("Summary: {}", state.spent.describe()));
        self.log_for(&state, ended).map(|()| outcome)
    }

    fn log_for(&self, state: &Loop, record: Record) -> Result<()> {
        if state.is_logged { self.log(record) } else { Ok(()) }
    }

    /// The loop's outcome, and the reason in words.
    fn rounds(&mut self, state: &mut Loop) -> Result<(Outcome, String)> {
        let (most, most_stalled) = (state.round.most, self.session.settings.agent.max_stalled_rounds);
        for number in 1..=most {
            state.round.number = number;
            let (ending, effects) = self.round(state)?;
            state.stalled = if effects.is_known && effects.changed.is_empty() { state.stalled + 1 } else { 0 };
            state.round.last = match ending {
                Ending::Complete(_) => {
                    let proven =
                        state.round.proof.map(|command| format!(", and proven by `{command}`")).unwrap_or_default();
                    return Ok((Outcome::Done, format!("Complete after {}{proven}.", words::count(number, "round"))));
                }
                Ending::Asked(_) => {
                    return Ok((
                        Outcome::Undecided,
                        "The agent asks. Put the answer into the prompt, and start again.".into(),
                    ));
                }
                Ending::Stopped(stop) => {
                    return Ok((stop.outcome, format!("{} The work so far stays in the files.", stop.advice)));
                }
                Ending::Unfinished(answer, failure) => {
                    Some((words::abridged(&self.session.redactor.hide(&answer), LONGEST_ANSWER), failure))
                }
            };
            if !effects.forbidden.is_empty() && number < most {
                return Ok((
                    Outcome::Undecided,
                    "No further round starts, since it would build on that change.".into(),
                ));
            }
            if most_stalled > 0 && state.stalled >= most_stalled {
                let rounds = words::count(state.stalled, "round");
                return Ok((
                    Outcome::Failed,
                    format!(
                        "The loop has stalled: {rounds} in a row changed no file. \
                         Sharpen the prompt, or raise `max-stalled-rounds`."
                    ),
                ));
            }
        }
        let (promise, rounds) = (state.round.promise, words::count(most, "round"));
        let proven = if state.round.proof.is_some() { "proven " } else { "" };
        Ok((
            Outcome::Failed,
            format!("No {proven}`{promise}` after {rounds}. Start again to go on, or raise --max-iterations."),
        ))
    }

    fn round(&mut self, state: &mut Loop) -> Result<(Ending, Effects)> {
        // An earlier round may have changed the modes.
        let (configuration, earlier) =
            (self.session.configuration(), self.queue.read().map(|file| file.queue).unwrap_or_default());
        self.check_mode(&configuration, state.mode)?;
        let Round { number, most, .. } = state.round;
        let mut site = InPlace::new(&configuration, state.ledger.as_ref());
        let title = format!("round {number} of {most} ({})", state.mode);
        let (ending, turn, spent) = self.with_job(&state.id, state.mode, title, |job| {
            (job.is_logged, job.spent) = (state.is_logged, state.spent);
            (
                play(job, &mut site, &state.round).unwrap_or_else(|error| Ending::Stopped(error.into())),
                job.end_turn(),
                job.spent,
            )
        });
        state.spent = spent;
        let mut effects = site.effects(state.mode);
        self.excuse_new_briefings(&mut effects, &earlier);
        let (text, failure, severity) = match &ending {
            Ending::Complete(answer) | Ending::Unfinished(answer, None) => (answer, "", Severity::Info),
            Ending::Unfinished(answer, Some(failure)) => (answer, failure.as_str(), Severity::Warn),
            Ending::Asked(question) => (question, "", Severity::Warn),
            Ending::Stopped(stop) => (&stop.cause, "", Severity::Error),
        };
        self.tell(&format!("Round {number}:"), &[text, failure]);
        self.tell_effects(state.mode, &effects);
        let record =
            Record::new(kind::LOOP_ROUND, Some(&state.id), format!("Round {number}: {text}\n{failure}").trim_end());
        let record = record.severity(severity).detail("round", Some(number)).ending(turn);
        self.log_for(state, effects.added_to(record, &self.session.root))?;
        Ok((ending, effects))
    }
}

fn play(job: &mut Job, site: &mut InPlace, round: &Round) -> Result<Ending> {
    Ok(match site.call(job, &messages::round(round))? {
        Reply::Answer(answer) if !ends_with_promise(&answer, round.promise) => Ending::Unfinished(answer, None),
        Reply::Answer(answer) => match job::prove(job)? {
            Proof::Passed => Ending::Complete(answer),
            Proof::Failed(failure) => Ending::Unfinished(answer, Some(failure)),
            Proof::Stopped(stop) => Ending::Stopped(stop),
        },
        Reply::Question(question, _) => Ending::Asked(question),
        Reply::Stopped(stop) => Ending::Stopped(stop),
    })
}

/// Whether the last line is the promise: bare, in Markdown emphasis or backticks, or alone in a fence.
fn ends_with_promise(answer: &str, promise: &str) -> bool {
    let lines: Vec<&str> = answer.lines().rev().map(str::trim).filter(|line| !line.is_empty()).take(3).collect();
    let last = match lines[..] {
        ["```", inner, opening] if opening.starts_with("```") => inner,
        _ => lines.first().copied().unwrap_or_default(),
    };
    let inner = |line: &&'_ str| {
        ["*", "_", "`"].into_iter().any(|mark| line.len() > 2 && line.starts_with(mark) && line.ends_with(mark))
    };
    std::iter::successors(Some(last), |line| inner(line).then(|| line[1..line.len() - 1].trim()))
        .any(|line| line == promise)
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
