//! The two programs that read the same files.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Roo Code, or its successor Zoo Code.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Target {
    #[default]
    Roo,
    Zoo,
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Roo => "Roo",
            Self::Zoo => "Zoo",
        })
    }
}
