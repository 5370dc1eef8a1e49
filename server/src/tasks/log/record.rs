//! An event on its way into the log.

use jiff::Timestamp;
use serde::{Serialize, Serializer};
use serde_json::value::{RawValue, to_raw_value};

use super::{OWN_SLUG, Severity, Turn};
use crate::syntax::jsonl;
use crate::text::secrets;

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
    details: Vec<(&'static str, Detail)>,
    output_references: Option<Detail>,
}

/// Texts are masked and cut to size when they are written.
#[derive(Clone, Debug)]
enum Detail {
    Text(String),
    Texts(Vec<String>),
    Exact(Box<RawValue>),
}

impl Serialize for Detail {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Text(text) => bounded(&secrets::mask(text)).serialize(serializer),
            Self::Texts(texts) => {
                let kept = texts.iter().filter(|text| text.len() <= 512).take(LONGEST_LIST);
                serializer.collect_seq(kept.map(|text| secrets::mask(text)))
            }
            Self::Exact(json) => json.serialize(serializer),
        }
    }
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

    pub fn text(mut self, name: &'static str, text: &str) -> Self {
        self.details.push((name, Detail::Text(text.to_owned())));
        self
    }

    /// Adds a list of paths, unless it is empty.
    pub fn paths(mut self, name: &'static str, paths: &[String]) -> Self {
        self.details.extend((!paths.is_empty()).then(|| (name, Detail::Texts(paths.to_vec()))));
        self
    }

    /// Adds a field to `details` as it is, if there is a value. Not for text that people or agents write.
    pub fn detail(mut self, name: &'static str, value: Option<impl Serialize>) -> Self {
        self.details.extend(value.and_then(|value| to_raw_value(&value).ok()).map(|json| (name, Detail::Exact(json))));
        self
    }

    /// Makes this the last event of a turn, if there is one to end.
    pub fn ending(self, turn: Option<Turn>) -> Self {
        let Turn { cost, seconds } = turn.unwrap_or_default();
        self.detail("cost", cost).detail("seconds", seconds)
    }

    /// Passes every text through `hide`, for the keys that only the caller can recognise.
    pub fn hiding(mut self, hide: impl Fn(&str) -> String) -> Self {
        for detail in self.details.iter_mut().map(|(_, detail)| detail).chain(&mut self.output_references) {
            match detail {
                Detail::Text(text) => *text = hide(text),
                Detail::Texts(texts) => texts.iter_mut().for_each(|text| *text = hide(text)),
                Detail::Exact(_) => {}
            }
        }
        self
    }

    /// Keeps a task's queue line whole, so that it can be put back.
    pub fn task(mut self, object: &str) -> Self {
        let task =
            RawValue::from_string(jsonl::on_one_line(object)).ok().filter(|task| task.get().len() <= LONGEST_TASK);
        self.details.extend(task.map(|task| ("task", Detail::Exact(task))));
        self
    }

    pub fn outputs(self, paths: &[String]) -> Self {
        Self { output_references: Some(Detail::Texts(paths.to_vec())), ..self }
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
            output_references: self.output_references.as_ref(),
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
    details: &'a [(&'static str, Detail)],
    #[serde(skip_serializing_if = "Option::is_none")]
    output_references: Option<&'a Detail>,
}

fn as_object<S: Serializer>(entries: &[(&'static str, Detail)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(entries.iter().map(|(name, value)| (name, value)))
}

fn bounded(text: &str) -> String {
    if text.len() <= LONGEST_TEXT {
        text.to_owned()
    } else {
        format!("{}…", &text[..text.floor_char_boundary(LONGEST_TEXT)])
    }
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
