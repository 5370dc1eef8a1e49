//! `.roo/roo-ls.yaml`. The doc comments on the fields are the descriptions in the published JSON Schema.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use serde_json::{Map, Value};

use super::garbled;
use crate::snapshot::Content;
use crate::syntax::{self, Node, Value as Tree};
use crate::text::{Span, words};

/// Settings of roo-ls for one workspace.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Settings {
    /// The level of each lint that should differ from its default.
    pub lints: BTreeMap<String, Level>,
    /// Lints to pass over in the files that a glob matches.
    pub per_file_ignores: BTreeMap<String, Vec<String>>,
    /// Globs of files that get no diagnostics. They are still part of the preview.
    pub exclude: Vec<String>,
    /// Slugs of modes that are defined outside the repository.
    pub known_modes: Vec<String>,
    /// The most tokens that one mode's instructions should have.
    pub token_budget: usize,
    /// The most lines of code or copied text that a briefing may hold in one piece.
    pub max_embedded_lines: usize,
    /// Whether Roo is set to read the `.roo` folders of subfolders too.
    pub subfolder_rules: bool,
    /// The modes that a queued task may be given to.
    pub experts: Vec<String>,
    /// How the `roo` program is run.
    pub agent: Agent,
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Agent {
    /// Arguments for every run of `roo`.
    pub args: Vec<String>,
    /// Further arguments for runs in one mode.
    pub mode_args: BTreeMap<String, Vec<String>>,
    /// Seconds without a line of output after which the agent is stopped.
    pub idle_timeout: u64,
    /// Seconds after which a run or a loop is stopped.
    pub max_runtime: u64,
    /// The most rounds of a loop.
    pub max_iterations: usize,
    /// How many attempts in a row may fail before roo-ls gives up.
    pub max_consecutive_failures: usize,
    /// The last line of a final answer that ends a loop.
    pub completion_promise: String,
    /// Sentences that are added to the prompt of every round of a loop.
    pub guardrails: Vec<String>,
}

/// How much a lint's findings weigh.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Off,
    Info,
    Warning,
    Error,
}

impl Level {
    pub fn name(self) -> &'static str {
        match self {
            Self::Off => "off",
            Self::Info => "info",
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            lints: BTreeMap::new(),
            per_file_ignores: BTreeMap::new(),
            exclude: Vec::new(),
            known_modes: Vec::new(),
            token_budget: 20_000,
            max_embedded_lines: 2,
            subfolder_rules: false,
            experts: ["rooroo-developer", "rooroo-analyzer", "rooroo-documenter"].map(String::from).into(),
            agent: Agent::default(),
        }
    }
}

impl Default for Agent {
    fn default() -> Self {
        Self {
            args: Vec::new(),
            mode_args: BTreeMap::new(),
            idle_timeout: 600,
            max_runtime: 14_400,
            max_iterations: 100,
            max_consecutive_failures: 5,
            completion_promise: "LOOP_COMPLETE".into(),
            guardrails: Vec::new(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fault {
    Syntax(String),
    /// `setting` names the value in words: "each item of `exclude`".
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

/// A settings file as read. With a fault, the settings are the defaults.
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
            let (root, mut reader) = (parsed.root.filter(|root| !root.is_null()), Reader { text, faults });
            let sound = root.as_ref().filter(|_| reader.faults.is_empty());
            let value =
                sound.map(|root| reader.read(root, "the settings", schema())).filter(|_| reader.faults.is_empty());
            let settings = value.map(serde_json::from_value).transpose().unwrap_or_else(|error| {
                reader.faults.push((Span::at(0), Fault::Syntax(error.to_string())));
                None
            });
            Self { settings: settings.unwrap_or_default(), root, faults: reader.faults }
        })
    }
}

/// The JSON Schema of the settings.
pub fn schema() -> &'static Value {
    static SCHEMA: LazyLock<Value> = LazyLock::new(|| {
        schemars::generate::SchemaSettings::draft07().into_generator().into_root_schema_for::<Settings>().to_value()
    });
    &SCHEMA
}

/// A part of [`schema`], or the definition that it refers to.
pub fn resolved(part: &'static Value) -> &'static Value {
    let reference = part["$ref"].as_str().or(part["allOf"][0]["$ref"].as_str());
    reference.and_then(|to| schema().pointer(to.trim_start_matches('#'))).unwrap_or(part)
}

/// Reads a tree as the schema directs, and finds every fault. Serde alone stops at the first, and knows no place.
struct Reader<'a> {
    text: &'a str,
    faults: Vec<(Span, Fault)>,
}

impl Reader<'_> {
    fn read(&mut self, node: &Node, setting: &str, schema: &'static Value) -> Value {
        let schema = resolved(schema);
        if let Some(choices) = schema["enum"].as_array().filter(|choices| !choices.contains(&node.as_str().into())) {
            let choices = choices.iter().filter_map(Value::as_str).map(str::to_owned).collect();
            let (setting, typed) = (setting.to_owned(), node.as_str().unwrap_or_default().to_owned());
            self.faults.push((node.span, Fault::NotAChoice { setting, typed, choices }));
            return Value::Null;
        }
        let wanted = match (schema["type"].as_str().unwrap_or_default(), &node.value) {
            ("object", Tree::Map(_) | Tree::Null) => return self.read_entries(node, schema),
            ("array", Tree::List(_) | Tree::Null) => {
                let setting = format!("each item of {setting}");
                return node.items().iter().map(|item| self.read(item, &setting, &schema["items"])).collect();
            }
            ("boolean", Tree::Bool(is_on)) => return (*is_on).into(),
            ("integer", Tree::Number(n)) if *n >= 0.0 && n.fract() == 0.0 => return (*n as u64).into(),
            ("object", _) => "a mapping",
            ("array", _) => "a list, such as `[a, b]`",
            ("boolean", _) => "`true` or `false`",
            ("integer", _) => "a whole number in plain digits, 0 or more",
            (_, Tree::List(_) | Tree::Map(_)) => "text",
            // An argument such as `1.10` is meant as it is written.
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
                Some(inner) => drop(
                    read.insert(key, self.read(&entry.value, &format!("`{}`", words::excerpt(&entry.name, 60)), inner)),
                ),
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
