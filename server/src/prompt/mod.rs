//! The custom instructions that Roo sends: which files are part of them, why the others are not, and the exact text.

mod assemble;
mod folder;
mod language;
mod rules;
mod section;

pub use assemble::{Prompt, Shared};
pub use rules::{Reason, RuleFile, RuleSet, Rules, Skipped};
pub use section::Section;

/// Roo's own settings, as far as they shape the instructions.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Options {
    pub language: String,
    pub global_instructions: String,
    /// Also on if the workspace's settings say so.
    pub subfolder_rules: bool,
    pub agent_rules: bool,
    /// Whether `~/.roo` and the global modes count, where the snapshot holds them.
    pub home: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            language: "en".into(),
            global_instructions: String::new(),
            subfolder_rules: false,
            agent_rules: true,
            home: false,
        }
    }
}
