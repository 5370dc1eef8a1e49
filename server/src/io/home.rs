//! The user's own Roo configuration.

use std::env;
use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;

use crate::snapshot::layout;
use crate::target::storage;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Home {
    pub folder: Option<PathBuf>,
    /// The editor's `custom_modes.yaml`.
    pub global_modes: Option<PathBuf>,
}

impl Home {
    /// `ROO_LS_GLOBAL_MODES` names the global modes file. Otherwise it is the first that any known editor has.
    pub fn find() -> Self {
        let folder = etcetera::home_dir().ok().filter(|folder| folder.is_absolute());
        let named = env::var_os("ROO_LS_GLOBAL_MODES").and_then(|path| std::path::absolute(path).ok());
        Self { global_modes: named.or_else(|| global_modes(folder.as_deref()?)), folder }
    }
}

fn global_modes(home: &Path) -> Option<PathBuf> {
    let system = etcetera::base_strategy::choose_native_strategy().ok()?;
    // On macOS, editors keep their settings in `Application Support` and not in `Preferences`.
    let settings = if cfg!(target_os = "macos") { system.data_dir() } else { system.config_dir() };
    let local = storage::EDITORS.map(|editor| settings.join(editor));
    let editors = local.into_iter().chain(storage::REMOTE_EDITORS.map(|editor| home.join(editor)));
    editors
        .flat_map(|editor| storage::SETTINGS.map(|folder| editor.join(folder).join(layout::GLOBAL_MODES_NAME)))
        .find(|path| path.is_file())
}
