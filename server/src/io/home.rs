//! The user's own Roo configuration.

use std::env;
use std::path::{Path, PathBuf};

use crate::snapshot::layout;

const EDITORS: [&str; 5] = ["Code", "Code - Insiders", "VSCodium", "Cursor", "Windsurf"];
const REMOTE_DATA: [&str; 3] = [".vscode-server/data", ".cursor-server/data", ".local/share/code-server"];
const EXTENSIONS: [&str; 2] = ["rooveterinaryinc.roo-cline", "zoocodeorganization.zoo-code"];

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Home {
    pub folder: Option<PathBuf>,
    /// The editor's `custom_modes.yaml`.
    pub global_modes: Option<PathBuf>,
}

impl Home {
    /// `ROO_LS_GLOBAL_MODES` names the global modes file. Otherwise it is the first that any known editor has.
    pub fn find() -> Self {
        let folder = env::home_dir().filter(|folder| folder.is_absolute());
        let named = env::var_os("ROO_LS_GLOBAL_MODES").and_then(|path| std::path::absolute(path).ok());
        Self { global_modes: named.or_else(|| global_modes(folder.as_deref()?)), folder }
    }
}

fn global_modes(home: &Path) -> Option<PathBuf> {
    let from_env = |name| env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute());
    let config = if cfg!(windows) {
        from_env("APPDATA").unwrap_or_else(|| home.join("AppData/Roaming"))
    } else if cfg!(target_os = "macos") {
        home.join("Library/Application Support")
    } else {
        from_env("XDG_CONFIG_HOME").unwrap_or_else(|| home.join(".config"))
    };
    let data = EDITORS.map(|editor| config.join(editor)).into_iter().chain(REMOTE_DATA.map(|data| home.join(data)));
    data.flat_map(|data| EXTENSIONS.map(|extension| data.join("User/globalStorage").join(extension)))
        .map(|storage| storage.join("settings").join(layout::GLOBAL_MODES_NAME))
        .find(|path| path.is_file())
}
