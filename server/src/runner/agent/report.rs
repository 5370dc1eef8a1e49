//! Finds an expert's report in its final answer.

use serde_json::{Map, Value};

use crate::runner::redact::{Redactor, Unredacted};
use crate::tasks::log::ReportStatus;
use crate::tasks::workspace_path;
use crate::text::Span;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Report {
    pub status: ReportStatus,
    pub message: String,
    pub artifacts: Vec<String>,
    pub question: Option<String>,
    pub error_details: Option<String>,
    /// The Planner's queue lines. Masking would change their goals, so they are checked for keys instead.
    pub queue_lines: Option<Unredacted>,
    /// The Planner's advice: the mode, and the goal to give it.
    pub advice: Option<(String, String)>,
    /// What roo-ls itself has found: the `verify` command that passed, or that verification failed for the last time.
    pub verified_by: Option<String>,
    pub failed_verification: bool,
}

/// The fields that only a report has.
const OWN_FIELDS: [&str; 5] =
    ["output_artifact_paths", "clarification_question", "error_details", "queue_tasks_json_lines", "advice_details"];

impl Report {
    /// The report in `answer`: bare, fenced or amid prose, and never inside another object. There is none if the answer
    /// leaves doubt: if it holds reports that disagree, or says `Done` in one place and another status elsewhere.
    pub fn find(answer: &Unredacted, redactor: &Redactor) -> Option<Self> {
        let answer = answer.expose();
        let mut reports = Vec::new();
        let mut is_contradicted = false;
        let mut prose_start = 0;
        for (span, object) in outermost_objects(answer)? {
            is_contradicted |= denies_done(&answer[prose_start..span.start]);
            prose_start = span.end;
            let has_own_field = OWN_FIELDS.iter().any(|name| object.contains_key(*name));
            let Some(report) = Self::of(&object, redactor) else {
                is_contradicted |= has_own_field;
                continue;
            };
            // Other programs have a `status` too, and an agent quotes them.
            let is_as_asked = object["status"] == report.status.name() && object.contains_key("message");
            if has_own_field || is_as_asked || stands_alone(answer, span, report.status.name() == object["status"]) {
                reports.push(report);
            } else {
                is_contradicted |= report.status != ReportStatus::Done;
            }
        }
        is_contradicted |= denies_done(&answer[prose_start..]);
        let last = reports.pop()?;
        let is_agreed = reports.iter().all(|other| other.status == last.status);
        (is_agreed && !(is_contradicted && last.status == ReportStatus::Done)).then_some(last)
    }

    pub fn done(message: String) -> Self {
        Self {
            status: ReportStatus::Done,
            message,
            artifacts: Vec::new(),
            question: None,
            error_details: None,
            queue_lines: None,
            advice: None,
            verified_by: None,
            failed_verification: false,
        }
    }

    fn of(object: &Map<String, Value>, redactor: &Redactor) -> Option<Self> {
        let redacted = |value: &Value| as_text(value).map(|text| redactor.hide(&text));
        let text = |name| object.get(name).and_then(redacted);
        let paths = object.get("output_artifact_paths").into_iter().flat_map(one_or_many).filter_map(Value::as_str);
        let lines = object.get("queue_tasks_json_lines").into_iter().flat_map(one_or_many).filter_map(as_text);
        let advice = |details: &Value| redacted(&details["suggested_mode"]).zip(redacted(&details["refined_goal"]));
        Some(Self {
            status: ReportStatus::parse(object.get("status")?.as_str()?)?,
            message: text("message").unwrap_or_default(),
            artifacts: paths.map(|path| workspace_path(path).unwrap_or_else(|| path.to_owned())).collect(),
            question: text("clarification_question"),
            error_details: text("error_details"),
            queue_lines: lines.reduce(|all, line| format!("{all}\n{line}")).map(Unredacted::new),
            advice: object.get("advice_details").and_then(advice),
            verified_by: None,
            failed_verification: false,
        })
    }
}

/// The whole objects that are inside no other, not even in a broken one. `None` if looking for them takes too long.
fn outermost_objects(answer: &str) -> Option<Vec<(Span, Map<String, Value>)>> {
    let mut found = Vec::new();
    let mut at = 0;
    let mut broken_depth = 0_usize;
    // Each `{` that leads nowhere may have cost a pass over all the rest.
    let mut tries_left = (256 << 20) / answer.len().max(1);
    while let Some(start) = answer[at..].find(['{', '}']).map(|start| at + start) {
        at = start + 1;
        if answer[start..].starts_with('}') {
            broken_depth = broken_depth.saturating_sub(1);
            continue;
        }
        let mut objects = serde_json::Deserializer::from_str(&answer[start..]).into_iter();
        if let Some(Ok(object)) = objects.next() {
            at = start + objects.byte_offset();
            if broken_depth == 0 {
                found.push((Span::new(start, at), object));
            }
        } else if broken_depth > 0 || starts_with_key(&answer[at..]) {
            broken_depth += 1;
            tries_left = tries_left.checked_sub(1)?;
        }
    }
    Some(found)
}

fn starts_with_key(text: &str) -> bool {
    let text = text.trim_start();
    text.starts_with(['"', '\'', '“'])
        || text.trim_start_matches(|c: char| c.is_alphabetic() || c == '_').starts_with(':')
}

/// Whether an object is the whole answer, fence aside; or, if its status is spelled as asked, the answer's last lines.
fn stands_alone(answer: &str, object: Span, is_spelled_as_asked: bool) -> bool {
    let is_fence = |text: &str| matches!(text.trim().trim_matches('`'), "" | "json");
    let before = answer[..object.start].trim_end_matches(' ');
    is_fence(&answer[object.end..]) && (is_fence(before) || (is_spelled_as_asked && before.ends_with('\n')))
}

/// Whether text that is no whole object gives a `status` other than `Done`, as a report that is not valid JSON does.
fn denies_done(text: &str) -> bool {
    let is_mark = |c: char| c.is_whitespace() || "\"'“”*`\\".contains(c);
    text.to_lowercase().split("status").skip(1).any(|rest| {
        let value = rest.trim_start_matches(is_mark).strip_prefix(':').unwrap_or_default().trim_start_matches(is_mark);
        let word = value.split(|c: char| !c.is_ascii_alphabetic() && c != '_').next().unwrap_or_default();
        ReportStatus::parse(word).is_some_and(|status| status != ReportStatus::Done)
    })
}

/// Models write a list where one value is documented, and the other way round.
fn one_or_many(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

/// A string as it is, and any other value as JSON. Nothing for `null` or a blank string.
fn as_text(value: &Value) -> Option<String> {
    match value {
        Value::Null => None,
        Value::String(text) => Some(text.clone()).filter(|text| !text.trim().is_empty()),
        other => Some(other.to_string()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn find(answer: &str) -> Option<Report> {
        Report::find(&Unredacted::new(answer), &Redactor::default())
    }

    const DONE: &str = r#"{"status": "Done", "message": "a } in text", "output_artifact_paths": ["./a.md"]}"#;

    #[test]
    fn finds_the_report_however_it_is_wrapped() {
        for wrapping in [
            "@",
            "Ready.\n\n```json\n@\n```\nMore?",
            r#"I changed f() { and {"a": 1}. @ The API now says {"status": "ok"}."#,
            r#"The job said {"status": "done"}, and {"a": oops} is fixed. @"#,
        ] {
            let report = find(&wrapping.replace('@', DONE)).unwrap();
            assert_eq!((report.status, report.artifacts), (ReportStatus::Done, vec!["a.md".to_owned()]), "{wrapping}");
        }
    }

    #[test]
    fn guesses_nothing() {
        for answer in ["Done.", r#"{"status": "Success"}"#, r#"{"status": "Done""#, r#"{"a": {"status": "Done"}}"#] {
            assert_eq!(find(answer), None, "{answer}");
        }
    }

    #[test]
    fn a_nested_or_quoted_status_never_makes_a_task_done() {
        let failed = r#"{"status": "Failed", "message": "No."}"#;
        for (answer, status) in [
            ("{\"status\": \"Failed\", \"message\": \"a\nb\", \"steps\": [@]}", None),
            ("{\"message\": \"a }\nb\", \"status\": \"Failed\", \"steps\": [@]}", None),
            (r#"{"message": "cut off", "steps": [@"#, None),
            ("{status: 'Blocked', last: @}", None),
            (r#"{"status": "Blocked", "error_details": "No key."} I was to say @"#, None),
            (r#"I gave up, although the API says {"status": "done", "message": "ok"}."#, None),
            (r#"I cannot say `{"status": "Done"}`."#, None),
            ("**Status:** Failed. The form was @", None),
            (&format!("{failed} I was to say @"), None),
            (&format!(r#"{failed} The API says {{"status": "done"}}"#), Some(ReportStatus::Failed)),
            ("```json\n{\"status\": \"done\"}\n```", Some(ReportStatus::Done)),
            ("Ready.\n{\"status\": \"Done\"}", Some(ReportStatus::Done)),
        ] {
            assert_eq!(find(&answer.replace('@', DONE)).map(|report| report.status), status, "{answer}");
        }
    }

    #[test]
    fn takes_values_of_another_type_for_what_they_mean() {
        let answer =
            r#"{"status": "Failed", "error_details": {"code": 5}, "queue_tasks_json_lines": [{"a": 1}, "{}"]}"#;
        let report = find(answer).unwrap();
        assert_eq!(report.error_details.unwrap(), r#"{"code":5}"#);
        assert_eq!(report.queue_lines.unwrap().expose(), "{\"a\":1}\n{}");
    }
}
