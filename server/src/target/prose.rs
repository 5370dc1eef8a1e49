//! Roo's own text in a system prompt, by its size in tokens. The text itself is not shipped.

/// A section that is the same for every mode.
pub struct Fixed {
    pub heading: &'static str,
    pub tokens: usize,
}

/// The sections between the role and the list of modes.
pub const BEFORE_MODES: [Fixed; 3] = [fixed("MARKDOWN RULES", 64), fixed("TOOL USE", 289), fixed("CAPABILITIES", 363)];
/// The sections between the skills and the custom instructions.
pub const AFTER_SKILLS: [Fixed; 3] = [fixed("RULES", 1263), fixed("SYSTEM INFORMATION", 265), fixed("OBJECTIVE", 385)];
/// How often those sections name the workspace's folder.
pub const ROOT_MENTIONS: usize = 7;
/// What a mode is told more if it can use an MCP server.
pub const ON_SERVERS: usize = 31;
/// What stands around the list of skills, if there is one.
pub const ON_SKILLS: usize = 424;

const fn fixed(heading: &'static str, tokens: usize) -> Fixed {
    Fixed { heading, tokens }
}
