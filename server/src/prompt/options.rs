//! The options that affect the instructions, apart from the workspace's files.

use std::path::PathBuf;

use crate::target::Target;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Options {
    /// The program chosen by a flag or by the editor. It overrides the one in the workspace's settings.
    pub target: Option<Target>,
    /// The extension's storage, if the editor has said where that is.
    pub storage: Option<PathBuf>,
    pub language: String,
    pub global_instructions: String,
    /// Whether rules in subfolders are read. The workspace's settings can also turn this on.
    pub subfolder_rules: bool,
    /// Whether `AGENTS.md` and the other agent files are read. The workspace's editor settings can also turn this off.
    pub agent_rules: bool,
    /// Whether `~/.roo` and the global modes are used, if the snapshot has them.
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
