//! The settings under `agent`. The doc comments on the fields are the descriptions in the published JSON Schema.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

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
