//! Where an editor keeps the extension's own files.

use super::Target;

/// The editors that can run the extension, by the name of their folder in the user's configuration directory.
pub const EDITORS: [&str; 5] = ["Code", "Code - Insiders", "VSCodium", "Cursor", "Windsurf"];
/// The data folders of editors that run as a remote server, relative to the home folder.
pub const REMOTE_EDITORS: [&str; 3] = [".vscode-server/data", ".cursor-server/data", ".local/share/code-server"];
/// The folder of the global modes and servers, in the extension's storage.
pub const SETTINGS: &str = "settings";

/// The extension's storage folder, relative to an editor's folder.
pub fn of(target: Target) -> &'static str {
    match target {
        Target::Roo => "User/globalStorage/rooveterinaryinc.roo-cline",
        Target::Zoo => "User/globalStorage/zoocodeorganization.zoo-code",
    }
}
