//! The user's own Roo configuration.

use std::cmp::Reverse;
use std::env;
use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;

use super::{modified, read_limited};
use crate::model::editor::EditorSettings;
use crate::model::mcp::McpFile;
use crate::model::modes::ModesFile;
use crate::snapshot::{Content, layout, limits};
use crate::target::{Target, storage};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Home {
    pub folder: Option<PathBuf>,
    /// The folders in which editors keep their settings, whether or not they exist.
    editors: Vec<PathBuf>,
    /// The global modes file that `ROO_LS_GLOBAL_MODES` names.
    named: Option<PathBuf>,
}

/// Which extension storage to read.
#[derive(Clone, Copy)]
pub struct Storage<'a> {
    pub target: Option<Target>,
    /// A storage folder that a setting or the editor has given.
    pub folder: Option<&'a Path>,
}

impl Home {
    pub fn find() -> Self {
        let folder = etcetera::home_dir().ok().filter(|folder| folder.is_absolute());
        let named = env::var_os("ROO_LS_GLOBAL_MODES").and_then(|path| std::path::absolute(path).ok());
        Self { editors: folder.as_deref().and_then(editors).unwrap_or_default(), folder, named }
    }

    pub fn global_modes(&self, storage: Storage<'_>) -> Option<PathBuf> {
        self.named.clone().or_else(|| self.stored(storage, layout::GLOBAL_MODES_NAME))
    }

    pub fn global_servers(&self, storage: Storage<'_>) -> Option<PathBuf> {
        let beside = self.named.as_ref().map(|modes| modes.with_file_name(layout::GLOBAL_SERVERS_NAME));
        beside.or_else(|| self.stored(storage, layout::GLOBAL_SERVERS_NAME))
    }

    /// The user's own settings, in the editor that has the global modes. If no editor has those, they are the newest
    /// that have a key of the program.
    pub fn user_settings(&self, target: Option<Target>) -> Option<PathBuf> {
        let modes = self.stored(Storage { target, folder: None }, layout::GLOBAL_MODES_NAME);
        let editors = self.editors.iter().filter(|editor| modes.as_ref().is_none_or(|file| file.starts_with(editor)));
        let has_keys = |file: &PathBuf| {
            let content = read_limited(file, limits::FILE_BYTES).ok().flatten().map(Content::from_bytes);
            EditorSettings::of(content.as_deref(), target.unwrap_or_default()).written().next().is_some()
        };
        let files = editors.flat_map(|editor| storage::USER_SETTINGS.map(|file| editor.join(file)));
        files.filter(|file| file.is_file()).filter(has_keys).max_by_key(|file| modified(file))
    }

    /// The newest file with this name that defines anything. Both programs leave an empty one wherever they have run.
    fn stored(&self, storage: Storage<'_>, name: &str) -> Option<PathBuf> {
        let file_in = |folder: &Path| folder.join(storage::SETTINGS).join(name);
        if let Some(folder) = storage.folder {
            return Some(file_in(folder));
        }
        let targets = Target::ALL.into_iter().filter(|target| storage.target.is_none_or(|named| named == *target));
        let folders =
            targets.flat_map(|target| self.editors.iter().map(move |editor| editor.join(target.behavior().storage)));
        let mut files: Vec<PathBuf> = folders.map(|folder| file_in(&folder)).filter(|file| file.is_file()).collect();
        // With only one file, the sort does not compute the key, so the file is not read.
        files.sort_by_cached_key(|file| Reverse((defines_any(file), modified(file))));
        files.into_iter().next()
    }
}

/// Whether the file defines a mode or a server. An invalid or unreadable file counts too, so that it gets reported.
fn defines_any(file: &Path) -> bool {
    let Ok(Some(bytes)) = read_limited(file, limits::FILE_BYTES) else { return true };
    let content = Content::from_bytes(bytes);
    if file.ends_with(layout::GLOBAL_MODES_NAME) {
        let modes = ModesFile::read(layout::GLOBAL_MODES_NAME, &content);
        !modes.loads() || !modes.modes.is_empty()
    } else {
        let servers = McpFile::of(&content);
        !servers.loads(Target::default()) || servers.servers().next().is_some()
    }
}

fn editors(home: &Path) -> Option<Vec<PathBuf>> {
    let system = etcetera::base_strategy::choose_native_strategy().ok()?;
    // On macOS, editors keep their settings in `Application Support` and not in `Preferences`.
    let settings = if cfg!(target_os = "macos") { system.data_dir() } else { system.config_dir() };
    let local = storage::EDITORS.map(|editor| settings.join(editor));
    Some(local.into_iter().chain(storage::REMOTE_EDITORS.map(|editor| home.join(editor))).collect())
}
