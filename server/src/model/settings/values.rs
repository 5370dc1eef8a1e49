//! What can be set. The doc comments on the fields are the descriptions in the published JSON Schema.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use serde_json::Value;

use super::Agent;
use crate::target::Target;

/// Settings of roo-ls for one workspace.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Settings {
    /// The program whose verdicts and previews are given. With none named it is Roo, and what only Zoo refuses is marked.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Target")]
    pub target: Option<Target>,
    /// Whether the workspaces in subfolders are checked too.
    pub recursive: bool,
    /// The level of each lint that should differ from its default.
    pub lints: BTreeMap<String, Level>,
    /// Lints to pass over in the files that a glob matches.
    pub per_file_ignores: BTreeMap<String, Vec<String>>,
    /// Globs of files that get no diagnostics. They are still part of the preview.
    pub exclude: Vec<String>,
    /// Slugs of modes that are defined outside the repository.
    pub known_modes: Vec<String>,
    /// The most tokens that the workspace's files should put into one mode's system prompt.
    pub token_budget: usize,
    /// The budget of each mode that should have another.
    pub token_budgets: BTreeMap<String, usize>,
    /// The most lines of code or copied text that a briefing may hold in one piece.
    pub max_embedded_lines: usize,
    /// Whether Roo is set to read the `.roo` folders of subfolders too.
    pub subfolder_rules: bool,
    /// The modes that a queued task may be given to.
    pub experts: Vec<String>,
    /// How the `roo` program is run.
    pub agent: Agent,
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

impl Settings {
    pub fn budget_of(&self, slug: &str) -> usize {
        self.token_budgets.get(slug).copied().unwrap_or(self.token_budget)
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            target: None,
            recursive: false,
            lints: BTreeMap::new(),
            per_file_ignores: BTreeMap::new(),
            exclude: Vec::new(),
            known_modes: Vec::new(),
            token_budget: 20_000,
            token_budgets: BTreeMap::new(),
            max_embedded_lines: 2,
            subfolder_rules: false,
            experts: ["rooroo-developer", "rooroo-analyzer", "rooroo-documenter"].map(String::from).into(),
            agent: Agent::default(),
        }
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
