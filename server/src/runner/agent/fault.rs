//! Why an agent ended without an answer, and whether another might fare better.

use std::process::ExitStatus;

use crate::runner::outcome::Stop;
use crate::text::words;

/// Whether an error event tells of a fault of the provider that may pass. Many such have no status.
pub fn is_passing(error: &str) -> bool {
    // roo's own errors are named like `MODEL_NO_TOOLS_USED`.
    !error.trim().starts_with("MODEL_NO_TOOLS") && !matches!(http_status(error), Some(400..=404))
}

/// An agent's end without an answer, in roo's own words.
pub fn death(status: ExitStatus, error: Option<&str>, stderr: &str) -> Stop {
    let advice = match error.map(|error| (is_passing(error), http_status(error))) {
        Some((true, _)) => "The provider is busy or down; wait a while.",
        Some((_, Some(401 | 403))) => "Check the provider's API key.",
        Some((_, Some(402))) => "Check the account's credit.",
        Some((_, Some(_))) => "Check the provider and the model in `agent.args`.",
        _ => "",
    };
    let said = match (error, complaint(stderr)) {
        (Some(error), Some(more)) if more.contains(error.trim()) => Some(more),
        (error, more) => error.map(str::to_owned).or(more),
    };
    let cause = match said.filter(|_| !status.success() || !advice.is_empty()) {
        Some(said) => format!("roo stopped: {}", words::excerpt(&said, 600)),
        None => format!("roo ended without an answer ({status})."),
    };
    // A missing key or a bad flag would stop every other agent too.
    let is_refusal =
        stderr.lines().any(|line| line.starts_with("[CLI] Error") || line.starts_with("error: unknown option"));
    Stop { is_final: is_refusal || !advice.is_empty(), ..Stop::failure(cause, advice) }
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
        assert_eq!(complaint(provider).unwrap(), "401 Invalid API key");
        assert_eq!(complaint("noise\n[CLI] Error: No key.\n[CLI] Set it.\n").unwrap(), "No key. Set it.");
        assert_eq!(complaint("TypeError: x\n    at main (a.js:1)\n\nNode.js v20\n").unwrap(), "TypeError: x");
        assert_eq!(complaint(" \n"), None);
    }

    #[test]
    fn only_a_status_from_400_to_404_is_not_tried_again() {
        for passing in [
            "429",
            "408",
            "Overloaded",
            r#"{"type":"overloaded_error"}"#,
            "4000 tokens",
            "at a.js:401:3",
            "line 404 is bad",
        ] {
            assert!(is_passing(passing), "{passing}");
        }
        for lasting in [
            "401",
            "OpenRouter completion error: 402 No credit",
            r#"{"code":404}"#,
            "status code 400",
            "MODEL_NO_TOOLS_USED",
        ] {
            assert!(!is_passing(lasting), "{lasting}");
        }
    }
}
