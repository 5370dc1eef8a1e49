//! What only a person can settle: the answer to a question, and the choice of an expert.

use super::state::{Decision, Scheduler};
use crate::io::Result;
use crate::runner::outcome::Outcome;
use crate::runner::telling::numbered;
use crate::tasks::{self, Key, Task, ids};

impl Scheduler<'_, '_> {
    pub fn choice_of_expert(&self, task: &Task) -> Decision {
        let session = self.runner.session;
        let offered: Vec<String> =
            task.expert_options().filter(|mode| session.is_expert(mode)).map(str::to_owned).collect();
        let about = [task.goal(), task.text(Key::AmbiguityNote)].into_iter().flatten().collect::<Vec<_>>().join("\n");
        Decision::Expert(about, if offered.is_empty() { session.settings.experts.clone() } else { offered })
    }

    /// Shows what has to be decided. It is asked once no agent is at work, unless the run is one that nobody watches.
    pub fn raise(&mut self, id: &str, decision: Decision) {
        self.show(id, &decision);
        self.agenda.set_aside(id);
        if self.request.keeps_going || !self.runner.can_ask() {
            self.put_off(id, &decision);
        } else {
            self.decisions.push_back((id.to_owned(), decision));
        }
    }

    fn show(&mut self, id: &str, decision: &Decision) {
        match decision {
            Decision::Question(question, suggestions) => self.runner.tell_question(id, question, suggestions),
            Decision::Expert(about, choices) => {
                self.runner.tell(&format!("Needs an expert: {id}"), &[about, &numbered(choices)])
            }
        }
    }

    fn put_off(&mut self, id: &str, decision: &Decision) {
        let (verb, name, rest) = match decision {
            Decision::Question(..) => ("Reply", "answer --task", "TEXT"),
            Decision::Expert(..) => ("Choose", "queue assign", "MODE"),
        };
        self.runner.note(&format!("{verb} with {}.", ids::command_with(name, id, rest)));
        self.outcome = self.outcome.max(Outcome::Undecided);
    }

    /// Puts the open decisions to the person at the terminal. Tells whether one was settled, so that the run goes on.
    pub fn decide(&mut self) -> bool {
        while let Some((id, decision)) = self.decisions.pop_front() {
            let is_asked = self.outcome == Outcome::Done;
            match is_asked.then(|| self.put(&id, &decision)) {
                Some(Ok(true)) => return true,
                Some(Err(error)) => self.fail(&error),
                _ => self.put_off(&id, &decision),
            }
        }
        false
    }

    fn put(&mut self, id: &str, decision: &Decision) -> Result<bool> {
        // Other jobs have had their say since it was shown.
        if self.request.jobs.is_some_and(|jobs| jobs > 1) {
            self.show(id, decision);
        }
        let choices = match decision {
            Decision::Question(_, suggestions) => {
                return Ok(self
                    .runner
                    .ask(suggestions)
                    .map(|answer| self.take_answer(id, &answer))
                    .transpose()?
                    .is_some());
            }
            Decision::Expert(_, choices) => choices,
        };
        while let Some(mode) = self.runner.choose("Which one (or nothing, to choose later)", choices) {
            if let Err(refusal) = tasks::check_expert(&self.runner.session.settings.experts, &mode) {
                self.runner.warn(&refusal);
                continue;
            }
            let log = self.runner.read_log()?;
            self.runner.queue.change(|file| file.assign(id, &mode, &log))?;
            self.agenda.choose(id);
            return Ok(true);
        }
        Ok(false)
    }

    pub fn take_answer(&mut self, id: &str, answer: &str) -> Result<()> {
        let record = self.runner.answer_record(id, answer);
        self.runner.queue.change(|current| Ok(current.put_first(id, "queued").logging(record.clone())))?;
        self.agenda.choose(id);
        Ok(())
    }
}
