//! Why an agent ended without an answer, and whether another one might do better.

use std::process::ExitStatus;

use crate::runner::outcome::Stop;
use crate::text::words;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// A fault of the provider that may pass.
    Transient,
    /// It belongs to this task, and other tasks can still run.
    Task,
    /// Every other agent would meet it too. Whatever is not recognised counts as this.
    Fatal,
}

#[derive(Debug)]
pub struct AgentError {
    pub kind: ErrorKind,
    pub cause: String,
    pub advice: String,
}

// roo reports errors as text only, often without a status. These phrases are matched in lower case.
const TOO_LONG: [&str; 7] =
    ["too long", "too large", "context length", "context_length", "context window", "too many tokens", "token count"];
const TRANSIENT: [&str; 19] = [
    "overloaded",
    "rate limit",
    "rate_limit",
    "too many requests",
    "unavailable",
    "server error",
    "bad gateway",
    "connection",
    "terminated",
    "timed out",
    "timeout",
    "socket hang up",
    "fetch failed",
    "network",
    "econnre",
    "etimedout",
    "provider",
    "completion error",
    "unexpected api response",
];
/// How JavaScript words a fault in the program itself.
const CRASH: [&str; 6] = [
    "is not a function",
    "is not defined",
    "is not a constructor",
    "is not iterable",
    "cannot read propert",
    "failed to activate extension",
];

impl AgentError {
    pub fn of_task(cause: impl Into<String>, advice: impl Into<String>) -> Self {
        Self { kind: ErrorKind::Task, cause: cause.into(), advice: advice.into() }
    }

    /// For an agent that ended by itself. `event` is its last error event, if nothing followed that.
    pub fn of_exit(status: ExitStatus, event: Option<&str>, stderr: &str) -> Self {
        let (kind, advice) = classify(event.unwrap_or_default());
        let message = match (event, gist(stderr)) {
            (Some(event), Some(longer)) if longer.contains(event.trim()) => Some(longer),
            (Some(event), _) => Some(event.to_owned()),
            (None, gist) => gist.filter(|_| !status.success()),
        };
        let cause = match message {
            Some(message) => format!("roo stopped: {}", words::excerpt(&message, 600)),
            None => format!("roo ended without an answer ({status})."),
        };
        let advice = if event.is_none() && is_crash(stderr) { classify(stderr).1 } else { advice };
        Self { kind, cause, advice: advice.to_owned() }
    }
}

impl From<AgentError> for Stop {
    fn from(error: AgentError) -> Self {
        let stop = Self::failure(error.cause, error.advice);
        if error.kind == ErrorKind::Task { stop } else { stop.ending_the_run() }
    }
}

/// Whether an error is a fault in roo's own code, rather than a mistake of the model's or of the provider's.
pub fn is_crash(error: &str) -> bool {
    let error = error.to_lowercase();
    CRASH.iter().any(|phrase| error.contains(phrase))
}

/// The kind of an error event, and what to do about it.
fn classify(error: &str) -> (ErrorKind, &'static str) {
    const BUSY: &str = "The provider is busy or down; wait a while.";
    const SHORTEN: &str =
        "The prompt is too long for the model. Split the task, or shorten its briefing and the rules.";
    let lower = error.to_lowercase();
    let has_any = |phrases: &[&str]| phrases.iter().any(|phrase| lower.contains(phrase));
    match http_status(error) {
        _ if is_crash(error) => (ErrorKind::Fatal, "The `roo` program itself crashed; try another version of it."),
        Some(401 | 403) => (ErrorKind::Fatal, "Check the provider's API key."),
        Some(402) => (ErrorKind::Fatal, "Check the account's credit."),
        Some(408 | 409 | 425 | 429 | 499 | 500..) => (ErrorKind::Transient, BUSY),
        Some(413) => (ErrorKind::Task, SHORTEN),
        _ if has_any(&TOO_LONG) && !lower.contains("took too long") => (ErrorKind::Task, SHORTEN),
        Some(_) => (ErrorKind::Fatal, "Check the provider and the model in `agent.args`."),
        None if lower.trim().starts_with("model_no_tools") => (ErrorKind::Task, "Try a stronger model."),
        None if has_any(&TRANSIENT) => (ErrorKind::Transient, BUSY),
        None => (ErrorKind::Fatal, ""),
    }
}

/// The gist of stderr, which is noisy even when all is well: roo's own errors, else a provider's, else the last line.
fn gist(stderr: &str) -> Option<String> {
    let lines = || stderr.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with("at "));
    let own = lines().filter_map(|line| line.strip_prefix("[CLI] ").or_else(|| line.strip_prefix("error: ")));
    let own = own.map(|line| line.trim_start_matches("Error: ")).collect::<Vec<_>>().join(" ");
    let provider = || {
        lines().rev().find_map(|line| line.strip_prefix("message: ")).map(|text| text.trim_matches(['\'', '"', ',']))
    };
    let other = || lines().rfind(|line| line.contains("Error")).or_else(|| lines().next_back());
    if own.is_empty() { provider().or_else(other).map(str::to_owned) } else { Some(own) }
}

/// The status at the start of an error event, or after a label in it.
fn http_status(error: &str) -> Option<u16> {
    let after_labels = error.match_indices([':', '(']).map(|(at, _)| &error[at + 1..]);
    let named = ["status ", "status code ", "HTTP "].into_iter().filter_map(|label| Some(error.split_once(label)?.1));
    [error].into_iter().chain(after_labels).chain(named).find_map(|rest| {
        let (digits, after) = rest.trim_start().split_at_checked(3)?;
        let is_whole = !after.starts_with(|c: char| c.is_alphanumeric())
            && !after.get(1..).is_some_and(|next| {
                after.starts_with([':', '.', ',']) && next.starts_with(|c: char| c.is_ascii_digit())
            });
        digits.parse().ok().filter(|status| is_whole && (400..600).contains(status))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_gist_of_stderr() {
        let provider = "[OpenRouter] API error: {\n  message: '401 Invalid API key',\n  name: 'Error',\n}\n";
        assert_eq!(gist(provider).unwrap(), "401 Invalid API key");
        assert_eq!(gist("noise\n[CLI] Error: No key.\n[CLI] Set it.\n").unwrap(), "No key. Set it.");
        assert_eq!(gist("TypeError: x\n    at main (a.js:1)\n\nNode.js v20\n").unwrap(), "TypeError: x");
        assert_eq!(gist(" \n"), None);
    }

    #[test]
    fn only_what_is_known_to_pass_is_tried_again() {
        let transient = [
            "429",
            "429 too many tokens per minute",
            "408",
            "Overloaded",
            r#"{"type":"overloaded_error"}"#,
            "OpenRouter completion error: Connection error.",
            "Provider returned error",
            "Unexpected API Response: The language model did not provide any assistant messages",
        ];
        let of_task = ["400 prompt is too long: 210000 tokens > 200000 maximum", "413", "MODEL_NO_TOOLS_USED"];
        let fatal = [
            "401",
            "OpenRouter completion error: 402 No credit",
            r#"{"code":404}"#,
            "status code 400",
            "Failed to activate extension: provider.onDidChange is not a function",
            "at a.js:429:3",
            "",
        ];
        for (errors, kind) in
            [(&transient[..], ErrorKind::Transient), (&of_task, ErrorKind::Task), (&fatal, ErrorKind::Fatal)]
        {
            errors.iter().for_each(|error| assert_eq!(classify(error).0, kind, "{error}"));
        }
    }
}
