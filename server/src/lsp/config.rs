//! The client's settings: what Roo keeps where no file of the workspace shows it.

use serde::Deserialize;
use serde_json::Value;

use crate::prompt::Options;
use crate::target::Target;

pub const SECTION: &str = "roo-ls";

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Preview {
    target: Option<Target>,
    storage: Option<std::path::PathBuf>,
    language: Option<String>,
    global_instructions: Option<String>,
    subfolder_rules: Option<bool>,
    agent_rules: Option<bool>,
    home: Option<bool>,
}

/// Our part of the client's settings. Some clients send it under its name, others bare.
pub fn section(settings: &Value) -> &Value {
    settings.get(SECTION).unwrap_or(settings)
}

/// The options under `preview`, with the default for each that is left out. `None` if there is no such key.
pub fn preview_options(settings: &Value) -> Option<Result<Options, String>> {
    let given = Preview::deserialize(section(settings).get("preview").filter(|value| !value.is_null())?);
    Some(given.map(Preview::into_options).map_err(|error| format!("the setting `roo-ls.preview` is ignored: {error}")))
}

pub fn default_options() -> Options {
    Preview::default().into_options()
}

impl Preview {
    fn into_options(self) -> Options {
        let usual = Options::default();
        Options {
            target: self.target,
            storage: self.storage.filter(|folder| folder.is_absolute()),
            language: self.language.filter(|tag| !tag.is_empty()).unwrap_or(usual.language),
            global_instructions: self.global_instructions.unwrap_or_default(),
            subfolder_rules: self.subfolder_rules.unwrap_or(usual.subfolder_rules),
            agent_rules: self.agent_rules.unwrap_or(usual.agent_rules),
            home: self.home.unwrap_or(true),
            outside: true,
        }
    }
}
