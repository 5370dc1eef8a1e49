//! An event on its way into the log.

use jiff::Timestamp;
use serde::{Serialize, Serializer};
use serde_json::value::{RawValue, to_raw_value};

use super::{OWN_SLUG, Severity};
use crate::syntax::jsonl;

/// The most bytes of one text that are logged, so that no line passes the limit of the log's readers.
const LONGEST_TEXT: usize = 32 * 1024;
const LONGEST_LIST: usize = 500;
/// The longest queue line that the log can keep.
pub const LONGEST_TASK: usize = jsonl::LINE_LIMIT / 2;

#[derive(Clone, Debug)]
pub struct Record {
    agent: String,
    severity: Severity,
    task_id: Option<String>,
    kind: &'static str,
    details: Vec<(&'static str, Box<RawValue>)>,
    output_references: Option<Vec<String>>,
}

impl Record {
    pub fn new(kind: &'static str, task_id: Option<&str>, message: &str) -> Self {
        let (agent, task_id) = (OWN_SLUG.to_owned(), task_id.map(str::to_owned));
        Self { agent, severity: Severity::Info, task_id, kind, details: Vec::new(), output_references: None }
            .text("message", message)
    }

    pub fn severity(self, severity: Severity) -> Self {
        Self { severity, ..self }
    }

    /// Names the expert whose report this is.
    pub fn by(self, agent: &str) -> Self {
        Self { agent: agent.to_owned(), ..self }
    }

    pub fn text(self, name: &'static str, text: &str) -> Self {
        self.detail(name, Some(bounded(text)))
    }

    /// Adds a list of paths, unless it is empty.
    pub fn paths(self, name: &'static str, paths: &[String]) -> Self {
        self.detail(name, (!paths.is_empty()).then(|| bounded_list(paths)))
    }

    /// Adds a field to `details`, if there is a value.
    pub fn detail(mut self, name: &'static str, value: Option<impl Serialize>) -> Self {
        self.details.extend(value.and_then(|value| to_raw_value(&value).ok()).map(|value| (name, value)));
        self
    }

    /// Keeps a task's queue line whole, so that it can be put back.
    pub fn task(mut self, object: &str) -> Self {
        let task =
            RawValue::from_string(jsonl::on_one_line(object)).ok().filter(|task| task.get().len() <= LONGEST_TASK);
        self.details.extend(task.map(|task| ("task", task)));
        self
    }

    pub fn outputs(self, paths: &[String]) -> Self {
        Self { output_references: Some(bounded_list(paths)), ..self }
    }

    /// The line for the log, without its line end.
    pub fn to_line(&self, now: Timestamp) -> String {
        jsonl::to_line(&Line {
            timestamp: now.strftime("%Y-%m-%dT%H:%M:%SZ").to_string(),
            agent_slug: &self.agent,
            severity: self.severity.name(),
            task_id: self.task_id.as_deref(),
            event_type: self.kind,
            details: &self.details,
            output_references: self.output_references.as_deref(),
        })
    }
}

#[derive(Serialize)]
struct Line<'a> {
    timestamp: String,
    agent_slug: &'a str,
    severity: &'a str,
    task_id: Option<&'a str>,
    event_type: &'a str,
    #[serde(serialize_with = "as_object")]
    details: &'a [(&'static str, Box<RawValue>)],
    #[serde(skip_serializing_if = "Option::is_none")]
    output_references: Option<&'a [String]>,
}

fn as_object<S: Serializer>(entries: &[(&'static str, Box<RawValue>)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(entries.iter().map(|(name, value)| (name, value)))
}

fn bounded(text: &str) -> String {
    if text.len() <= LONGEST_TEXT {
        text.to_owned()
    } else {
        format!("{}…", &text[..text.floor_char_boundary(LONGEST_TEXT)])
    }
}

fn bounded_list(paths: &[String]) -> Vec<String> {
    paths.iter().filter(|path| path.len() <= 512).take(LONGEST_LIST).cloned().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn has_the_six_fields_and_keeps_the_task_as_written() {
        let record = Record::new("E", Some("ROO#A"), "Two\nlines.").task("{\n  \"cost\": 1.10\n}");
        let expected = concat!(
            r#"{"timestamp":"1970-01-01T00:00:00Z","agent_slug":"roo-ls","severity":"INFO","task_id":"ROO#A","#,
            r#""event_type":"E","details":{"message":"Two\nlines.","task":{"cost": 1.10}}}"#
        );
        assert_eq!(record.to_line(Timestamp::UNIX_EPOCH), expected);
    }

    #[test]
    fn an_endless_report_still_fits_on_a_line() {
        let (text, paths) = ("\u{1}é".repeat(1 << 20), vec!["p".repeat(400); 5000]);
        let record = Record::new("E", None, &text).text("error_details", &text).paths("more", &paths).outputs(&paths);
        assert!(record.to_line(Timestamp::UNIX_EPOCH).len() < jsonl::LINE_LIMIT);
    }
}
