//! The available settings. The doc comments on the fields are the descriptions in the published JSON Schema.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use serde_json::Value;

use super::{Agent, Requirement};
use crate::target::Target;

/// Settings of roo-ls for one workspace.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Settings {
    /// The program to check and preview for. If unset, it is Roo, and anything that only Zoo rejects is also reported.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Target")]
    pub target: Option<Target>,
    /// Whether the workspaces in subfolders are checked too.
    pub recursive: bool,
    /// Overrides the level of individual lints.
    pub lints: BTreeMap<String, Level>,
    /// Lints to ignore in the files that match a glob.
    pub per_file_ignores: BTreeMap<String, Vec<String>>,
    /// Globs of files that get no diagnostics. They are still part of the preview.
    pub exclude: Vec<String>,
    /// Slugs of modes that are defined outside the repository.
    pub known_modes: Vec<String>,
    /// The maximum number of tokens that the workspace's files should add to one mode's system prompt.
    pub token_budget: usize,
    /// Overrides `token-budget` for individual modes.
    pub token_budgets: BTreeMap<String, usize>,
    /// The maximum number of consecutive lines of code or copied text in a briefing.
    pub max_embedded_lines: usize,
    /// Whether Roo is set to read the `.roo` folders of subfolders too.
    pub subfolder_rules: bool,
    /// The modes that a queued task may be assigned to.
    pub experts: Vec<String>,
    /// How the `roo` program is run.
    pub agent: Agent,
    /// What must always hold for a mode, by its slug, or for every mode, under `*`.
    pub require: BTreeMap<String, Requirement>,
}

/// The severity of a lint's findings.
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
            require: BTreeMap::new(),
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
