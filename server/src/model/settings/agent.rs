//! The settings under `agent`. The doc comments on the fields are the descriptions in the published JSON Schema.

use std::collections::BTreeMap;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Agent {
    /// Arguments for every run of `roo`.
    pub args: Vec<String>,
    /// Further arguments for runs in one mode.
    pub mode_args: BTreeMap<String, Vec<String>>,
    /// How long an agent may print nothing before it is stopped: seconds, or a time such as `10m`.
    #[schemars(schema_with = "time")]
    pub idle_timeout: u64,
    /// How long a run or a loop may take: seconds, or a time such as `2h`.
    #[schemars(schema_with = "time")]
    pub max_runtime: u64,
    /// The most rounds of a loop.
    pub max_iterations: usize,
    /// How many attempts in a row may fail before roo-ls gives up.
    pub max_consecutive_failures: usize,
    /// The last line of a final answer that ends a loop.
    pub completion_promise: String,
    /// Sentences that are added to the prompt of every round of a loop.
    pub guardrails: Vec<String>,
    /// The shell command that has to pass before work counts as done: one for all modes, or one for each.
    pub verify: Verify,
    /// How many agents may try a task whose verification fails.
    pub verify_attempts: usize,
    /// How long `verify` or `setup` may take before it has failed: seconds, or a time such as `30m`.
    #[schemars(schema_with = "time")]
    pub verify_timeout: u64,
    /// The most dollars that one command may spend; 0 for no limit.
    #[schemars(range(min = 0))]
    pub max_cost: f64,
    /// How many rounds of a loop in a row may change no file; 0 for no limit.
    pub max_stalled_rounds: usize,
    /// The shell command that prepares a fresh worktree of `run --jobs`.
    pub setup: String,
    /// The subject of a task's commit in `run --jobs`, unless its agent wrote one. `{goal}` stands for the task's goal.
    pub commit_subject: String,
    /// Globs of further files that no agent may change.
    pub protect: Vec<String>,
    /// Further paths that the sandbox lets agents and commands write to.
    pub allow_write: Vec<String>,
    /// Paths of credentials that the sandbox lets agents and commands read.
    pub allow_read: Vec<String>,
}

/// The `format` in the schema of a length of time. The settings' reader turns such a value into seconds.
pub const TIME_FORMAT: &str = "seconds-or-time";

fn time(_: &mut SchemaGenerator) -> Schema {
    json_schema!({ "type": ["integer", "string"], "format": TIME_FORMAT, "minimum": 0 })
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(untagged)]
pub enum Verify {
    ForAll(String),
    ByMode(BTreeMap<String, String>),
}

impl Verify {
    /// The command for work in `mode`, if there is one.
    pub fn command(&self, mode: &str) -> Option<&str> {
        let command = match self {
            Self::ForAll(command) => command,
            Self::ByMode(commands) => commands.get(mode)?,
        };
        Some(command.trim()).filter(|command| !command.is_empty())
    }

    /// The commands of all modes.
    pub fn commands(&self) -> Vec<&String> {
        match self {
            Self::ForAll(command) => vec![command],
            Self::ByMode(commands) => commands.values().collect(),
        }
    }
}

impl Default for Verify {
    fn default() -> Self {
        Self::ForAll(String::new())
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
            verify: Verify::default(),
            verify_attempts: 3,
            verify_timeout: 1800,
            max_cost: 0.0,
            max_stalled_rounds: 3,
            setup: String::new(),
            commit_subject: "{goal}".into(),
            protect: Vec::new(),
            allow_write: Vec::new(),
            allow_read: Vec::new(),
        }
    }
}
