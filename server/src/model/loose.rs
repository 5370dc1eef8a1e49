//! Files that are checked in any location when the user names them: modes files, exports and global MCP settings.

use crate::snapshot::{Content, Role, layout};
use crate::syntax;
use crate::target::fields::LIST_KEY;
use crate::text::path;

/// Whether a file of this name is worth reading to find its [`role`].
pub fn is_candidate(file: &str) -> bool {
    let name = path::name(file);
    name.contains("roomodes") || ["yaml", "yml", "json"].contains(&&*path::split_extension(name).1.to_ascii_lowercase())
}

pub fn role(file: &str, content: &Content) -> Option<Role> {
    struct HasModes(bool);
    let has_modes = |text: &str| {
        let text = content.transcoded().unwrap_or_else(|| text.to_owned());
        let parsed = text.contains(LIST_KEY).then(|| syntax::parse_modes(&text, true));
        HasModes(parsed.is_some_and(|parsed| {
            !parsed.errors.is_empty() || parsed.root.is_some_and(|root| root.get(LIST_KEY).is_some())
        }))
    };
    match path::name(file) {
        layout::GLOBAL_SERVERS_NAME => Some(Role::Mcp),
        name if name == layout::GLOBAL_MODES_NAME || name.ends_with(layout::ROOMODES) => Some(Role::Modes),
        _ => (is_candidate(file) && content.memo(has_modes).0).then_some(Role::Modes),
    }
}
