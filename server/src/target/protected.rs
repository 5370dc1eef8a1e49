//! The files that an agent changes only with the user's approval, unless that is switched off in Roo's own settings.

/// The protected files, in the syntax of `.rooignore`.
pub const PATTERNS: [&str; 10] = [
    ".rooignore",
    ".roomodes",
    ".roorules*",
    ".clinerules*",
    ".roo/**",
    ".vscode/**",
    "*.code-workspace",
    ".rooprotected",
    "AGENTS.md",
    "AGENT.md",
];
