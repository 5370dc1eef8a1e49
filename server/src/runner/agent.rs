//! Sends one message to a fresh agent, and tries again while its provider is busy.

use std::process::{Command, ExitStatus};
use std::time::Duration;

use super::stream::{Answer, Message};
use super::supervise::{Ending, Limits, supervise};
use super::{Console, Outcome, Runner};
use crate::io::{Context, Result, scratch};
use crate::tasks::log::{Record, Severity, kind};
use crate::text::words;

const FIRST_PAUSE: Duration = Duration::from_secs(5);
const LONGEST_PAUSE: Duration = Duration::from_secs(300);

/// One message for one mode.
pub struct Call<'a> {
    pub mode: &'a str,
    pub prompt: &'a str,
    /// What the progress is about.
    pub title: &'a str,
    /// The task under which retries are logged, if there is one.
    pub task_id: Option<&'a str>,
}

/// How a call ended. An answer is as the agent gave it, since masking could change what it says; no other text in it
/// holds a key.
pub enum Reply {
    Answer(Answer),
    /// The agent asked by its own means: the question, and the answers that it suggests.
    Question(String, Vec<String>),
    Stopped(Stop),
}

/// Why there is no answer.
pub struct Stop {
    pub cause: String,
    /// What to do about it; may be empty.
    pub advice: &'static str,
    pub outcome: Outcome,
}

impl Stop {
    pub fn failure(cause: String, advice: &'static str) -> Self {
        Self { cause, advice, outcome: Outcome::Failed }
    }
}

impl Runner<'_> {
    /// Everything after the program's name.
    fn arguments(&self, mode: &str, prompt_file: &str) -> Vec<String> {
        let fixed = ["--print", "--ephemeral", "--exit-on-error", "--output-format", "stream-json"];
        let own = fixed.into_iter().chain(["--mode", mode, "--prompt-file", prompt_file]).map(str::to_owned);
        own.chain(self.further_arguments(mode)).collect()
    }

    /// The arguments from the settings, then those from the command line.
    pub(super) fn further_arguments(&self, mode: &str) -> impl Iterator<Item = String> {
        let agent = &self.settings.agent;
        agent.args.iter().chain(agent.mode_args.get(mode).into_iter().flatten()).chain(&self.options.arguments).cloned()
    }

    /// Shows the command and the prompt of a call that is not made.
    pub(super) fn rehearse(&mut self, mode: &str, prompt: &str) -> Outcome {
        self.show_command(&self.arguments(mode, "PROMPT_FILE"), &format!("PROMPT_FILE holds:\n\n{prompt}"))
    }

    pub(super) fn show_command(&mut self, arguments: &[String], remark: &str) -> Outcome {
        let program = self.options.program.to_string_lossy().into_owned();
        let words: Vec<String> = [program].into_iter().chain(self.redactor.hide_arguments(arguments)).collect();
        // Only for showing: no shell starts the agent.
        let command = shlex::Quoter::new().allow_nul(true).join(words.iter().map(String::as_str)).unwrap_or_default();
        self.console.result(format!("{command}\n\n{remark}").trim_end());
        Outcome::Done
    }

    pub(super) fn call(&mut self, call: &Call) -> Result<Reply> {
        let prompt_file = scratch::file("roo-ls-prompt-", call.prompt)?;
        let most = self.settings.agent.max_consecutive_failures;
        let (mut attempt, mut pause) = (1, FIRST_PAUSE);
        loop {
            let ending = self.attempt(call, &prompt_file.to_string_lossy())?;
            let busy = match &ending {
                Ending::Died { error: Some(error), .. } => http_status(error).filter(|status| is_passing(*status)),
                _ => None,
            };
            let Some(status) = busy.filter(|_| attempt < most) else { return Ok(self.reply(ending)) };
            attempt += 1;
            let message = format!(
                "The provider answered {status}. Attempt {attempt} of {most} follows in {} s.",
                pause.as_secs()
            );
            self.console.note(&message);
            if call.task_id.is_some() {
                self.log(Record::new(kind::AGENT_RETRY, call.task_id, &message).severity(Severity::Warn))?;
            }
            if let Some(ending) = self.limits().pause(pause) {
                return Ok(self.reply(ending));
            }
            pause = LONGEST_PAUSE.min(pause * 2);
        }
    }

    fn attempt(&mut self, call: &Call, prompt_file: &str) -> Result<Ending> {
        let program = self.program()?;
        let mut command = Command::new(&program);
        command.args(self.arguments(call.mode, prompt_file)).current_dir(self.root.path());
        let limits = Limits { idle: self.idle_timeout(), deadline: self.deadline, signals: &self.signals };
        if let Some(ending) = limits.interruption() {
            return Ok(ending);
        }
        let console = &mut self.console;
        console.start(call.title);
        let ending = supervise(command, &limits, &mut |message| match message {
            Message::Tool(name, subject) => console.tool(&format!("{name} {subject}")),
            _ => console.tick(*message == Message::Thinking),
        });
        console.stop();
        ending.cannot("start", program.display())
    }

    fn idle_timeout(&self) -> Option<Duration> {
        Some(Duration::from_secs(self.settings.agent.idle_timeout)).filter(|timeout| !timeout.is_zero())
    }

    fn limits(&self) -> Limits<'_> {
        Limits { idle: self.idle_timeout(), deadline: self.deadline, signals: &self.signals }
    }

    /// A signal or the end of the time, if either has come.
    pub(super) fn interruption(&self) -> Option<Stop> {
        match self.reply(self.limits().interruption()?) {
            Reply::Stopped(stop) => Some(stop),
            _ => None,
        }
    }

    fn reply(&self, ending: Ending) -> Reply {
        let hide = |text: &str| self.redactor.hide(text);
        let agent = &self.settings.agent;
        Reply::Stopped(match ending {
            Ending::Answered(answer) => return Reply::Answer(answer),
            Ending::Asked(question, suggestions) => {
                return Reply::Question(hide(&question), suggestions.iter().map(|answer| hide(answer)).collect());
            }
            Ending::Died { status, error, stderr } => death(status, error.map(|text| hide(&text)), &hide(&stderr)),
            Ending::MistakeLimit => Stop::failure(
                "The model reached roo's limit of consecutive mistakes.".into(),
                "Try a stronger model, or a clearer goal.",
            ),
            Ending::Idle(error) => {
                let after = error.map(|error| format!(" after the error `{}`", words::excerpt(&hide(&error), 200)));
                let cause =
                    format!("The agent printed nothing for {} s{}.", agent.idle_timeout, after.unwrap_or_default());
                Stop::failure(cause, "If its commands are that slow, raise --idle-timeout.")
            }
            Ending::OutOfTime => Stop::failure(
                format!("The limit of {} s for the whole run was reached.", agent.max_runtime),
                "--max-runtime raises it.",
            ),
            Ending::Signalled(signal) => {
                let name = if i32::from(signal) == signal_hook::consts::SIGINT { "SIGINT" } else { "SIGTERM" };
                Stop { cause: format!("Interrupted by {name}."), advice: "", outcome: Outcome::Signalled(signal) }
            }
        })
    }
}

/// An agent's end without an answer, in roo's own words.
fn death(status: ExitStatus, error: Option<String>, stderr: &str) -> Stop {
    let http = error.as_deref().and_then(http_status);
    let said = match (error, complaint(stderr)) {
        (Some(error), Some(more)) if more.contains(error.trim()) => Some(more),
        (error, more) => error.or(more),
    };
    let cause = match said.filter(|_| !status.success() || http.is_some()) {
        Some(said) => format!("roo stopped: {}", words::excerpt(&said, 600)),
        None => format!("roo ended without an answer ({status})."),
    };
    let advice = match http {
        Some(401 | 403) => "Check the provider's API key.",
        Some(402) => "Check the account's credit.",
        Some(400 | 404) => "Check the provider and the model in `agent.args`.",
        Some(status) if is_passing(status) => "The provider is busy or down; wait a while.",
        _ => "",
    };
    Stop::failure(cause, advice)
}

/// The gist of stderr, which is noisy even when all is well: roo's own errors, else a provider's, else the last line.
fn complaint(stderr: &str) -> Option<String> {
    let lines = || stderr.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with("at "));
    let own = lines().filter_map(|line| line.strip_prefix("[CLI] ").or_else(|| line.strip_prefix("error: ")));
    let own = own.map(|line| line.trim_start_matches("Error: ")).collect::<Vec<_>>().join(" ");
    let provider = || {
        lines().rev().find_map(|line| line.strip_prefix("message: ")).map(|text| text.trim_matches(['\'', '"', ',']))
    };
    let other = || lines().rfind(|line| line.contains("Error")).or_else(|| lines().next_back());
    if own.is_empty() { provider().or_else(other).map(str::to_owned) } else { Some(own) }
}

/// The status that an error event starts with. Often it has nothing else.
fn http_status(error: &str) -> Option<u16> {
    error.trim_start().split(|c: char| !c.is_ascii_alphanumeric()).next().filter(|word| word.len() == 3)?.parse().ok()
}

fn is_passing(status: u16) -> bool {
    matches!(status, 429 | 500..=599)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_gist_of_stderr() {
        let provider = "[OpenRouter] API error: {\n  message: '401 Invalid API key',\n  name: 'Error',\n}\n";
        assert_eq!(complaint(provider).unwrap(), "401 Invalid API key");
        assert_eq!(complaint("noise\n[CLI] Error: No key.\n[CLI] Set it.\n").unwrap(), "No key. Set it.");
        assert_eq!(complaint("TypeError: x\n    at main (a.js:1)\n\nNode.js v20\n").unwrap(), "TypeError: x");
        assert_eq!(complaint(" \n"), None);
    }

    #[test]
    fn only_a_leading_status_counts() {
        let statuses = ["429", "503 Overloaded", "5000 tokens too many", "line 500 is bad"].map(http_status);
        assert_eq!(statuses, [Some(429), Some(503), None, None]);
    }
}
