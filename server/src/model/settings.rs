//! `.roo/roo-ls.yaml`. The doc comments on the fields are the descriptions in the published JSON Schema.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::syntax::{self, Node};
use crate::text::{BOM, Span, words};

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

/// A settings file as read. With a problem, the settings are the defaults.
#[derive(Debug, Default)]
pub struct SettingsFile {
    pub settings: Settings,
    pub root: Option<Node>,
    pub problems: Vec<(Span, String)>,
}

impl SettingsFile {
    pub fn parse(text: &str) -> Self {
        // Our own parser goes first: it bounds nesting and aliases, and words its errors for people.
        let parsed = syntax::yaml::parse(text);
        let problems: Vec<_> = parsed.errors.into_iter().map(|error| (error.span, error.message)).collect();
        let mut file = Self { root: parsed.root.filter(|root| !root.is_null()), problems, ..Self::default() };
        let (Some(root), []) = (&file.root, &file.problems[..]) else { return file };

        let body = text.strip_prefix(BOM).unwrap_or(text);
        match serde_yaml::from_str(body) {
            Ok(settings) => file.settings = settings,
            Err(error) => {
                let schema = schema();
                check(root, "the settings", &schema, &schema, &mut file.problems);
                if file.problems.is_empty() {
                    let at = error.location().map_or(0, |at| at.index()) + text.len() - body.len();
                    file.problems.push((Span::at(text.floor_char_boundary(at)), error.to_string()));
                }
            }
        }
        file
    }
}

/// The JSON Schema of the settings.
pub fn schema() -> serde_json::Value {
    schemars::generate::SchemaSettings::draft07().into_generator().into_root_schema_for::<Settings>().to_value()
}

/// Finds every place where `node` departs from `schema`. Serde stops at the first, and suggests nothing.
fn check(
    node: &Node,
    name: &str,
    schema: &serde_json::Value,
    root: &serde_json::Value,
    found: &mut Vec<(Span, String)>,
) {
    let reference = schema["$ref"].as_str().or(schema["allOf"][0]["$ref"].as_str());
    let schema = reference.and_then(|to| root.pointer(to.trim_start_matches('#'))).unwrap_or(schema);
    if let Some(choices) = schema["enum"].as_array() {
        let choices = || choices.iter().filter_map(|choice| choice.as_str());
        let typed = node.as_str().unwrap_or_default();
        if !choices().any(|choice| choice == typed) {
            let meant =
                words::nearest(typed, choices()).or(choices().find(|c| typed.len() > 2 && c.starts_with(typed)));
            let choices = words::list(choices(), "or");
            found.push((node.span, format!("{name} must be {choices}{}", words::did_you_mean(meant))));
        }
        return;
    }
    let is_left_out = node.is_null() && node.span.is_empty();
    let (fits, wanted) = match schema["type"].as_str().unwrap_or_default() {
        "object" => (node.as_map().is_some() || is_left_out, "a mapping"),
        "array" => (node.as_list().is_some() || is_left_out, "a list, such as `[a, b]`"),
        "boolean" => (matches!(node.value, syntax::Value::Bool(_)), "`true` or `false`"),
        "integer" => {
            let is_whole = matches!(node.value, syntax::Value::Number(n) if n >= 0.0 && n.fract() == 0.0);
            (is_whole, "a whole number in plain digits, 0 or more")
        }
        _ => (node.as_list().is_none() && node.as_map().is_none(), "text"),
    };
    if !fits {
        return found.push((node.span, format!("{name} must be {wanted}")));
    }
    node.items().iter().for_each(|item| check(item, &format!("each item of {name}"), &schema["items"], root, found));
    for entry in node.entries() {
        let key = format!("`{}`", words::excerpt(&entry.name, 60));
        match schema["properties"].as_object() {
            None => check(&entry.value, &key, &schema["additionalProperties"], root, found),
            Some(known) if known.contains_key(&*entry.name) => {
                check(&entry.value, &key, &known[&*entry.name], root, found)
            }
            Some(known) => {
                let hint = match words::nearest(&entry.name, known.keys().map(String::as_str)) {
                    None => format!("; the keys here are {}", words::list(known.keys(), "and")),
                    meant => words::did_you_mean(meant),
                };
                found.push((entry.key.span, format!("unknown setting {key}{hint}")));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_files_as_people_save_them() {
        let file = SettingsFile::parse("\u{feff}lints: {secret: off}\r\nexclude:\r\nagent:\r\n  args: [-r, 5]");
        assert_eq!(file.problems, []);
        assert_eq!(file.settings.lints["secret"], Level::Off);
        assert_eq!(file.settings.agent.args, ["-r", "5"]);
        assert_eq!(SettingsFile::parse("# nothing\n").problems, []);
    }

    #[test]
    fn names_every_mistake() {
        let text =
            "token_budget: 5\nlints: {secret: warn}\nexclude: vendor\nagent: {idle-timout: 1, max-runtime: 1h}\n";
        let messages: Vec<_> = SettingsFile::parse(text).problems.into_iter().map(|(_, message)| message).collect();
        assert_eq!(
            messages,
            [
                "unknown setting `token_budget`; did you mean `token-budget`?",
                "`secret` must be `off`, `info`, `warning` or `error`; did you mean `warning`?",
                "`exclude` must be a list, such as `[a, b]`",
                "unknown setting `idle-timout`; did you mean `idle-timeout`?",
                "`max-runtime` must be a whole number in plain digits, 0 or more",
            ]
        );
    }
}
