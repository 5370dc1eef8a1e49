//! Roo's built-in modes. Only the token counts of their texts are included, not the texts.

#[derive(Debug)]
pub struct BuiltIn {
    pub slug: &'static str,
    pub name: &'static str,
    pub groups: &'static [&'static str],
    pub file_regex: Option<&'static str>,
    /// The token count of its role definition.
    pub role: usize,
    /// The token count of its line in the list of modes.
    pub listing: usize,
    /// The token count of its built-in instructions, which Roo puts before the user's.
    pub instructions: usize,
}

/// In the order in which Roo lists them.
pub static MODES: [BuiltIn; 5] = [
    BuiltIn {
        file_regex: Some(r"\.md$"),
        ..mode("architect", "🏗️ Architect", &["read", "edit", "mcp"], [55, 51, 394])
    },
    mode("code", "💻 Code", &["read", "edit", "command", "mcp"], [26, 51, 0]),
    mode("ask", "❓ Ask", &["read", "mcp"], [25, 48, 43]),
    mode("debug", "🪲 Debug", &["read", "edit", "command", "mcp"], [16, 48, 49]),
    mode("orchestrator", "🪃 Orchestrator", &[], [54, 60, 391]),
];

const fn mode(slug: &'static str, name: &'static str, groups: &'static [&'static str], tokens: [usize; 3]) -> BuiltIn {
    let [role, listing, instructions] = tokens;
    BuiltIn { slug, name, groups, file_regex: None, role, listing, instructions }
}

pub fn find(slug: &str) -> Option<&'static BuiltIn> {
    MODES.iter().find(|mode| mode.slug == slug)
}
