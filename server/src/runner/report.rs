//! Finds an expert's report in its final answer.

use serde_json::{Map, Value};

use crate::tasks::log::Status;
use crate::tasks::workspace_path;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ExpertReport {
    pub status: Status,
    pub message: String,
    pub artifacts: Vec<String>,
    pub question: Option<String>,
    pub error_details: Option<String>,
    /// The Planner's queue lines.
    pub queue_lines: Option<String>,
    /// The Planner's advice: the mode, and the goal to give it.
    pub advice: Option<(String, String)>,
}

impl ExpertReport {
    /// The last JSON object in `answer` that has a known status. It may be bare, fenced or amid prose.
    pub fn find(answer: &str) -> Option<Self> {
        let mut found = None;
        let mut at = 0;
        // Each `{` that leads nowhere may have cost a pass over all the rest.
        let mut credit = (256 << 20) / answer.len().max(1);
        while let Some(start) = answer[at..].find('{').map(|start| at + start).filter(|_| credit > 0) {
            let mut objects = serde_json::Deserializer::from_str(&answer[start..]).into_iter::<Map<String, Value>>();
            if let Some(Ok(object)) = objects.next() {
                found = Self::of(&object).or(found);
                at = start + objects.byte_offset();
            } else {
                credit -= usize::from(answer[start + 1..].trim_start().starts_with('"'));
                at = start + 1;
            }
        }
        found
    }

    fn of(object: &Map<String, Value>) -> Option<Self> {
        let text = |name| object.get(name).and_then(as_text);
        let paths = object.get("output_artifact_paths").into_iter().flat_map(one_or_many).filter_map(Value::as_str);
        let lines = object.get("queue_tasks_json_lines").into_iter().flat_map(one_or_many).filter_map(as_text);
        let advice = |details: &Value| as_text(&details["suggested_mode"]).zip(as_text(&details["refined_goal"]));
        Some(Self {
            status: Status::parse(object.get("status")?.as_str()?)?,
            message: text("message").unwrap_or_default(),
            artifacts: paths.map(|path| workspace_path(path).unwrap_or_else(|| path.to_owned())).collect(),
            question: text("clarification_question"),
            error_details: text("error_details"),
            queue_lines: lines.reduce(|all, line| format!("{all}\n{line}")),
            advice: object.get("advice_details").and_then(advice),
        })
    }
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

    const DONE: &str = r#"{"status": "Done", "message": "a } in text", "output_artifact_paths": ["./a.md"]}"#;

    #[test]
    fn finds_the_report_however_it_is_wrapped() {
        for wrapping in [
            "@",
            "Ready.\n\n```json\n@\n```\nMore?",
            r#"I changed f() { and {"a": 1}. @ The API now says {"status": "ok"}."#,
            r#"At first {"status": "Failed"}, but then: @"#,
        ] {
            let report = ExpertReport::find(&wrapping.replace('@', DONE)).unwrap();
            assert_eq!((report.status, report.artifacts), (Status::Done, vec!["a.md".to_owned()]), "{wrapping}");
        }
    }

    #[test]
    fn guesses_nothing() {
        for answer in ["Done.", r#"{"status": "Success"}"#, r#"{"status": "Done""#, r#"{"a": {"status": "Done"}}"#] {
            assert_eq!(ExpertReport::find(answer), None, "{answer}");
        }
    }

    #[test]
    fn takes_values_of_another_type_for_what_they_mean() {
        let answer =
            r#"{"status": "Failed", "error_details": {"code": 5}, "queue_tasks_json_lines": [{"a": 1}, "{}"]}"#;
        let report = ExpertReport::find(answer).unwrap();
        assert_eq!(report.error_details.unwrap(), r#"{"code":5}"#);
        assert_eq!(report.queue_lines.unwrap(), "{\"a\":1}\n{}");
    }
}
