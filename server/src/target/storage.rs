//! Where an editor keeps the extension's own files.

/// The editors that run the extension, by the name of their folder among the user's settings.
pub const EDITORS: [&str; 5] = ["Code", "Code - Insiders", "VSCodium", "Cursor", "Windsurf"];
/// The same for editors that run as a server, from the home folder.
pub const REMOTE_EDITORS: [&str; 3] = [".vscode-server/data", ".cursor-server/data", ".local/share/code-server"];
/// The extension's settings, from an editor's folder.
pub const SETTINGS: [&str; 2] = [
    "User/globalStorage/rooveterinaryinc.roo-cline/settings",
    "User/globalStorage/zoocodeorganization.zoo-code/settings",
];
