//! The token counts of Roo's own text in a system prompt. The text itself is not included.

/// A section that is the same for every mode.
pub struct Fixed {
    pub heading: &'static str,
    pub tokens: usize,
}

/// The sections between the role and the list of modes.
pub const BEFORE_MODES: [Fixed; 3] = [fixed("MARKDOWN RULES", 64), fixed("TOOL USE", 289), fixed("CAPABILITIES", 363)];
/// The sections between the skills and the custom instructions.
pub const AFTER_SKILLS: [Fixed; 3] = [fixed("RULES", 1263), fixed("SYSTEM INFORMATION", 265), fixed("OBJECTIVE", 385)];
/// How many times those sections contain the workspace's path.
pub const ROOT_MENTIONS: usize = 7;
/// The extra tokens for a mode that can use an MCP server.
pub const MCP_TOKENS: usize = 31;
/// The tokens of the text around the list of skills, which is sent only if there is a skill.
pub const SKILLS_TOKENS: usize = 424;

const fn fixed(heading: &'static str, tokens: usize) -> Fixed {
    Fixed { heading, tokens }
}
