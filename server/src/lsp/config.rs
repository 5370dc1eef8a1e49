//! The client's preview settings, which stand in for the settings of Roo that are not stored in the workspace.

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::Value;

use crate::prompt::Options;
use crate::target::{Target, language};
use crate::workspace::Workspace;

pub const SECTION: &str = "roo-ls";

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Preview {
    target: Option<Target>,
    storage: Option<PathBuf>,
    installed: Vec<Installed>,
    language: Option<String>,
    editor_language: Option<String>,
    global_instructions: Option<String>,
    subfolder_rules: Option<bool>,
    agent_rules: Option<bool>,
    home: Option<bool>,
}

/// A Roo or Zoo extension that is installed in the editor, with its settings.
#[derive(Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Installed {
    target: Target,
    storage: Option<PathBuf>,
    agent_rules: Option<bool>,
}

/// The client's preview settings.
#[derive(Clone)]
pub struct Preferences {
    /// The options that apply to every workspace.
    pub general: Options,
    installed: Vec<Installed>,
}

impl Default for Preferences {
    fn default() -> Self {
        Preview::default().into_preferences()
    }
}

impl Preferences {
    /// An installed extension only supplies the options that neither the user nor the workspace has set.
    pub fn options_for(&self, workspace: &Workspace) -> Options {
        let (mut options, named) = (self.general.clone(), self.general.target.or(workspace.settings().target));
        if let Some(program) = self.installed.iter().find(|program| named.is_none_or(|named| named == program.target)) {
            let is_moved = workspace.editor_settings(program.target).storage().is_some();
            let storage = program.storage.clone().filter(|folder| folder.is_absolute() && !is_moved);
            (options.target, options.storage) = (Some(program.target), options.storage.or(storage));
            options.agent_rules &= program.agent_rules.unwrap_or(true);
        }
        options
    }
}

/// Returns the `roo-ls` section of the client's settings. Some clients send it without the enclosing key.
pub fn section(settings: &Value) -> &Value {
    settings.get(SECTION).unwrap_or(settings)
}

/// Parses the `preview` setting, with defaults for missing options. Returns `None` if the setting is absent.
pub fn preferences(settings: &Value) -> Option<Result<Preferences, String>> {
    let given = Preview::deserialize(section(settings).get("preview").filter(|value| !value.is_null())?);
    let refusal = |error| format!("the setting `roo-ls.preview` is ignored: {error}");
    Some(given.map(Preview::into_preferences).map_err(refusal))
}

impl Preview {
    fn into_preferences(self) -> Preferences {
        let usual = Options::default();
        let of_editor = self.editor_language.as_deref().and_then(language::of_editor).map(str::to_owned);
        let general = Options {
            target: self.target,
            storage: self.storage.filter(|folder| folder.is_absolute()),
            language: self.language.filter(|tag| !tag.is_empty()).or(of_editor).unwrap_or(usual.language),
            global_instructions: self.global_instructions.unwrap_or_default(),
            subfolder_rules: self.subfolder_rules.unwrap_or(usual.subfolder_rules),
            agent_rules: self.agent_rules.unwrap_or(usual.agent_rules),
            home: self.home.unwrap_or(true),
            outside: true,
        };
        Preferences { general, installed: self.installed }
    }
}
