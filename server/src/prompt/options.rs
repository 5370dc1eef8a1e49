//! What shapes the instructions, apart from the workspace's files.

use std::path::PathBuf;

use crate::target::Target;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Options {
    /// The program that the user names. It goes before the one in the workspace's settings.
    pub target: Option<Target>,
    /// The extension's storage, if the editor has said where that is.
    pub storage: Option<PathBuf>,
    pub language: String,
    pub global_instructions: String,
    /// Also on if the workspace's settings say so.
    pub subfolder_rules: bool,
    /// Also off if the workspace's editor settings say so.
    pub agent_rules: bool,
    /// Whether `~/.roo` and the global modes count, where the snapshot holds them.
    pub home: bool,
    /// Whether the workspace's links to places outside it are followed, as Roo follows them.
    pub outside: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            target: None,
            storage: None,
            language: "en".into(),
            global_instructions: String::new(),
            subfolder_rules: false,
            agent_rules: true,
            home: false,
            outside: false,
        }
    }
}
