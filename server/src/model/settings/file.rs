//! Reads the settings, and finds every fault in them.

use std::sync::Arc;

use serde_json::{Map, Value};

use super::agent::TIME_FORMAT;
use super::{Settings, resolved, schema};
use crate::model::garbled;
use crate::snapshot::Content;
use crate::syntax::{self, Node, Value as Tree};
use crate::text::{Span, duration, words};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fault {
    Syntax(String),
    /// `setting` describes the value for a message, such as "each item of `exclude`".
    WrongType {
        setting: String,
        wanted: &'static str,
    },
    NotAChoice {
        setting: String,
        typed: String,
        choices: Vec<String>,
    },
    UnknownKey {
        key: String,
        known: Vec<String>,
    },
}

/// A parsed settings file. If it has any fault, `settings` holds the defaults.
#[derive(Debug, Default)]
pub struct SettingsFile {
    pub settings: Settings,
    pub root: Option<Node>,
    pub faults: Vec<(Span, Fault)>,
}

impl SettingsFile {
    pub fn of(content: &Content) -> Arc<Self> {
        content.memo(|text| {
            let parsed = syntax::yaml::parse(text);
            let parsed = garbled::diagnose(content, &parsed).unwrap_or(parsed);
            let faults = parsed.errors.into_iter().map(|error| (error.span, Fault::Syntax(error.message))).collect();
            let root = parsed.root.filter(|root| !root.is_null());
            let mut reader = Reader { text, faults };
            let settings = root.as_ref().and_then(|root| reader.settings(root)).unwrap_or_default();
            Self { settings, root, faults: reader.faults }
        })
    }
}

/// Checks a tree against the schema and collects every fault. Serde alone stops at the first, and gives no position.
struct Reader<'a> {
    text: &'a str,
    faults: Vec<(Span, Fault)>,
}

impl Reader<'_> {
    /// `None` if the file has a fault.
    fn settings(&mut self, root: &Node) -> Option<Settings> {
        if !self.faults.is_empty() {
            return None;
        }
        let value = self.read(root, "the settings", schema());
        if !self.faults.is_empty() {
            return None;
        }
        match serde_json::from_value(value) {
            Ok(settings) => Some(settings),
            Err(error) => {
                self.faults.push((Span::at(0), Fault::Syntax(error.to_string())));
                None
            }
        }
    }

    fn read(&mut self, node: &Node, setting: &str, schema: &'static Value) -> Value {
        let schema = resolved(schema);
        if let Some(shapes) = schema["anyOf"].as_array() {
            let is_mapping = matches!(node.value, Tree::Map(_) | Tree::Null);
            let shape = shapes.iter().find(|shape| (shape["type"] == "object") == is_mapping);
            return shape.map_or(Value::Null, |shape| self.read(node, setting, shape));
        }
        if let Some(choices) = schema["enum"].as_array().filter(|choices| !choices.contains(&node.as_str().into())) {
            let choices = choices.iter().filter_map(Value::as_str).map(str::to_owned).collect();
            let (setting, typed) = (setting.to_owned(), node.as_str().unwrap_or_default().to_owned());
            self.faults.push((node.span, Fault::NotAChoice { setting, typed, choices }));
            return Value::Null;
        }
        let kind = if schema["format"] == TIME_FORMAT { Some(TIME_FORMAT) } else { schema["type"].as_str() };
        let wanted = match (kind.unwrap_or_default(), &node.value) {
            ("object", Tree::Map(_) | Tree::Null) => return self.read_entries(node, schema),
            ("array", Tree::List(_) | Tree::Null) => {
                let setting = format!("each item of {setting}");
                return node.items().iter().map(|item| self.read(item, &setting, &schema["items"])).collect();
            }
            ("boolean", Tree::Bool(is_on)) => return (*is_on).into(),
            ("integer" | TIME_FORMAT, Tree::Number(n)) if *n >= 0.0 && n.fract() == 0.0 => return (*n as u64).into(),
            ("number", Tree::Number(n)) if *n >= 0.0 && n.is_finite() => return (*n).into(),
            (TIME_FORMAT, _) => match node.as_str().and_then(duration::seconds) {
                Some(seconds) => return seconds.into(),
                None => duration::FORMS,
            },
            ("number", _) => "a number in plain digits, 0 or more",
            ("object", _) => "a mapping",
            ("array", _) => "a list, such as `[a, b]`",
            ("boolean", _) => "`true` or `false`",
            ("integer", _) => "a whole number in plain digits, 0 or more",
            (_, Tree::List(_) | Tree::Map(_)) => "text",
            // Use the source text, so that an argument such as `1.10` does not become `1.1`.
            _ => return node.as_str().unwrap_or(node.span.text(self.text)).into(),
        };
        self.faults.push((node.span, Fault::WrongType { setting: setting.to_owned(), wanted }));
        Value::Null
    }

    fn read_entries(&mut self, node: &Node, schema: &'static Value) -> Value {
        let mut read = Map::new();
        for entry in node.entries() {
            let (key, known) = (entry.name.to_string(), schema["properties"].as_object());
            match known.map_or(Some(&schema["additionalProperties"]), |known| known.get(&key)) {
                // A null, as in `setup: ~`, means that the string is not set.
                Some(inner) if inner["type"] == "string" && entry.value.is_null() => {}
                Some(inner) => {
                    let setting = format!("`{}`", words::excerpt(&entry.name, 60));
                    read.insert(key, self.read(&entry.value, &setting, inner));
                }
                None => {
                    let known = known.into_iter().flat_map(Map::keys).cloned().collect();
                    self.faults.push((entry.key.span, Fault::UnknownKey { key, known }));
                }
            }
        }
        read.into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::settings::Level;

    #[test]
    fn verify_is_one_command_or_one_for_each_mode() {
        let read = |agent: &str| SettingsFile::of(&Content::new(format!("agent: {{{agent}}}")));
        let commands = |agent| ["a", "b"].map(|mode| read(agent).settings.agent.verify.command(mode).map(String::from));
        assert_eq!(commands("verify: make"), [Some("make".into()), Some("make".into())]);
        assert_eq!(commands("verify: {a: make, b: ~}"), [Some("make".into()), None]);
        assert_eq!(commands("verify: null"), [None, None]);
        assert_eq!(read("max-cost: 2.5").settings.agent.max_cost, 2.5);
        for bad in ["verify: [make]", "verify: {a: [make]}", "max-cost: -1", "max-cost: $5", "max-cost: .nan"] {
            assert_eq!(read(bad).faults.len(), 1, "{bad}");
        }
    }

    #[test]
    fn a_time_is_seconds_or_has_units() {
        let read = |time: &str| SettingsFile::of(&Content::new(format!("agent:\n  max-runtime: {time}")));
        let seconds = ["90", "0", "2h", "1h 30m", "'45'", "1ms"].map(|time| read(time).settings.agent.max_runtime);
        assert_eq!(seconds, [90, 0, 7200, 5400, 45, 1]);
        for bad in ["-1", "-2h", "1.5", "soon", "[1]", "~"] {
            assert!(matches!(read(bad).faults[..], [(_, Fault::WrongType { wanted: duration::FORMS, .. })]), "{bad}");
        }
    }

    #[test]
    fn reads_files_as_people_save_them() {
        let text = "\u{feff}lints: {secret: off}\r\nexclude:\r\nagent:\r\n  args: [-r, 5, 1.10, true]";
        let file = SettingsFile::of(&Content::new(text));
        assert_eq!(file.faults, []);
        assert_eq!(file.settings.lints["secret"], Level::Off);
        assert_eq!(file.settings.agent.args, ["-r", "5", "1.10", "true"]);
        assert_eq!(SettingsFile::of(&Content::new("# nothing\n")).faults, []);
    }
}
