//! Where an editor keeps the extension's own files.

/// The editors that can run the extension, by the name of their folder in the user's configuration directory.
pub const EDITORS: [&str; 5] = ["Code", "Code - Insiders", "VSCodium", "Cursor", "Windsurf"];
/// The data folders of editors that run as a remote server, relative to the home folder.
pub const REMOTE_EDITORS: [&str; 3] = [".vscode-server/data", ".cursor-server/data", ".local/share/code-server"];
/// The folder of the global modes and servers, in the extension's storage.
pub const SETTINGS: &str = "settings";
/// The user's own settings, relative to an editor's folder. An editor that runs as a remote server has the second file.
pub const USER_SETTINGS: [&str; 2] = ["User/settings.json", "Machine/settings.json"];
