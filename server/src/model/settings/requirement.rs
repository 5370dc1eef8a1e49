//! The settings under `require`. The doc comments on the fields are the descriptions in the published JSON Schema.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The key under `require` that stands for every mode.
pub const EVERY_MODE: &str = "*";

#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Requirement {
    /// The mode has at most these groups.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Vec<String>")]
    pub groups: Option<Vec<String>>,
    /// Paths or globs of files that the mode must be allowed to edit.
    pub can_edit: Vec<String>,
    /// Paths or globs of files that the mode must not be allowed to edit. A mode with `command` can still write to them.
    pub cannot_edit: Vec<String>,
    /// What the mode must not be able to use: a built-in tool, an MCP server, or `mcp--<server>--<tool>`.
    pub cannot_use: Vec<String>,
    /// Paths or globs of rule files that the mode must be sent, or of skills that it must be offered.
    pub gets: Vec<String>,
}
