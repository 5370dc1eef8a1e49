//! The modes that come with Roo. Their prose is not shipped.

#[derive(Debug)]
pub struct BuiltIn {
    pub slug: &'static str,
    pub name: &'static str,
    pub groups: &'static [&'static str],
    pub file_regex: Option<&'static str>,
    /// Whether Roo adds instructions of its own to the user's.
    pub has_instructions: bool,
}

/// In the order in which Roo lists them.
pub static MODES: [BuiltIn; 5] = [
    BuiltIn { file_regex: Some(r"\.md$"), ..mode("architect", "🏗️ Architect", &["read", "edit", "mcp"]) },
    BuiltIn { has_instructions: false, ..mode("code", "💻 Code", &["read", "edit", "command", "mcp"]) },
    mode("ask", "❓ Ask", &["read", "mcp"]),
    mode("debug", "🪲 Debug", &["read", "edit", "command", "mcp"]),
    mode("orchestrator", "🪃 Orchestrator", &[]),
];

const fn mode(slug: &'static str, name: &'static str, groups: &'static [&'static str]) -> BuiltIn {
    BuiltIn { slug, name, groups, file_regex: None, has_instructions: true }
}

pub fn find(slug: &str) -> Option<&'static BuiltIn> {
    MODES.iter().find(|mode| mode.slug == slug)
}
