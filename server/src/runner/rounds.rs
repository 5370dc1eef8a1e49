//! `loop`: a fresh agent each round, until one keeps the completion promise.

use super::agent::{Call, Reply};
use super::{Console, Outcome, Runner, messages};
use crate::io::{Error, Result};
use crate::text::{is_blank, words};

impl Runner<'_> {
    pub fn repeat(&mut self, prompt: &str, mode: &str) -> Result<Outcome> {
        let agent = self.settings.agent.clone();
        let (promise, most) = (agent.completion_promise.trim(), agent.max_iterations);
        if is_blank(prompt) {
            return Err(Error("the prompt is blank; say what the agent should work on".into()));
        }
        if promise.lines().count() != 1 {
            return Err(Error("`completion-promise` in .roo/roo-ls.yaml must be one line of text".into()));
        }
        self.lock()?;
        for number in 1..=most {
            // An earlier round may have changed the modes.
            let workspace = self.workspace();
            self.prepare(&workspace, mode)?;
            let message = messages::round(prompt, &agent.guardrails, promise, number, most);
            if self.options.dry_run {
                return Ok(self.rehearse(mode, &message));
            }
            let title = format!("round {number} of {most} ({mode})");
            let (reply, effects) =
                self.watch(&workspace, &Call { mode, prompt: &message, title: &title, task_id: None })?;
            let (text, end) = match &reply {
                Reply::Answer(answer) if last_line(&answer.text) == promise => {
                    (&answer.text, Some((Outcome::Done, format!("Complete after {}.", words::count(number, "round")))))
                }
                Reply::Answer(answer) => (&answer.text, None),
                Reply::Question(question, _) => (
                    question,
                    Some((Outcome::Undecided, "Put the answer into the prompt, and start again.".to_owned())),
                ),
                Reply::Stopped(stop) => {
                    (&stop.cause, Some((stop.outcome, format!("{} The work so far stays in the files.", stop.advice))))
                }
            };
            self.tell(&format!("Round {number}:"), &[text]);
            self.tell_effects(mode, &effects);
            if let Some((outcome, note)) = end {
                self.console.note(note.trim_start());
                return Ok(outcome);
            }
        }
        let rounds = words::count(most, "round");
        self.console.note(&format!("No `{promise}` after {rounds}. Start again to go on, or raise --max-iterations."));
        Ok(Outcome::Failed)
    }
}

fn last_line(answer: &str) -> &str {
    answer.trim_end().lines().next_back().unwrap_or_default().trim()
}
