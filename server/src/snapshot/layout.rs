//! Which path holds what. Everything here is decided by name alone.

use super::Snapshot;
use crate::text::path;

pub const ROOMODES: &str = ".roomodes";
pub const MODES: &str = ".roo/modes";
pub const GLOBAL_MODES_NAME: &str = "custom_modes.yaml";
pub const MCP: &str = ".roo/mcp.json";
pub const SETTINGS: &str = ".roo/roo-ls.yaml";
pub const ROOROO: &str = ".rooroo";
pub const QUEUE: &str = ".rooroo/queue.jsonl";
pub const LOG: &str = ".rooroo/logs/activity.jsonl";
/// Holds one folder for each task, named by its id.
pub const TASKS: &str = ".rooroo/tasks";
pub const ROOIGNORE: &str = ".rooignore";
/// The single rule files, in order of precedence.
pub const SINGLE_FILES: [&str; 2] = [".roorules", ".clinerules"];
/// The standard agent files, in order of precedence.
pub const AGENT_FILES: [&str; 2] = ["AGENTS.md", "AGENT.md"];
pub const LOCAL_AGENT_FILE: &str = "AGENTS.local.md";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Modes,
    /// A file in a rules folder, a single rule file or an agent file.
    Rule,
    Mcp,
    RooIgnore,
    Skill,
    Command,
    Briefing,
    /// The briefing of a finished task. No path has this role by its name.
    History,
    Queue,
    Log,
    Settings,
}

/// The rules folder, or the single file, for `mode` or for all modes: `rules-code` from `rules`.
pub fn for_mode(stem: &str, mode: Option<&str>) -> String {
    mode.map_or_else(|| stem.to_owned(), |slug| format!("{stem}-{slug}"))
}

/// The reverse of [`for_mode`]: `Some(None)` for `stem` itself, `Some(Some(slug))` for `stem-slug`.
pub fn mode_in<'a>(name: &'a str, stem: &str) -> Option<Option<&'a str>> {
    match name.strip_prefix(stem)? {
        "" => Some(None),
        rest => rest.strip_prefix('-').map(Some),
    }
}

/// [`mode_in`] for the names of [`SINGLE_FILES`].
pub fn single_file_mode(name: &str) -> Option<Option<&str>> {
    SINGLE_FILES.iter().find_map(|stem| mode_in(name, stem))
}

pub fn is_agent_file(name: &str) -> bool {
    AGENT_FILES.contains(&name) || name == LOCAL_AGENT_FILE
}

/// Whether an entry of this name makes its folder a workspace.
pub fn marks_workspace(name: &str) -> bool {
    [".roo", ".rooroo", ROOIGNORE].contains(&name)
        || [ROOMODES, ".roorules", ".clinerules"].iter().any(|stem| name.starts_with(stem))
}

/// Whether an entry of the root is configuration, or looks meant as such.
pub fn is_of_interest(name: &str) -> bool {
    let lower = name.to_ascii_lowercase();
    let bare = lower.trim_start_matches('.');
    marks_workspace(&lower)
        || name == ".agents"
        || ["agents.md", "agent.md", "agents.local.md"].contains(&&*lower)
        || ["roomode", "roorule", "roo-modes", "roo_modes", "roo-rules", "roo_rules", "rooignore", "custom_modes."]
            .iter()
            .any(|stem| bare.starts_with(stem))
}

/// Whether Roo passes over a file of this name in a rules folder.
pub fn is_junk(name: &str) -> bool {
    const ENDINGS: [&str; 20] = [
        "DS_Store",
        "bak",
        "cache",
        "crdownload",
        "db",
        "dmp",
        "dump",
        "eslintcache",
        "lock",
        "log",
        "old",
        "part",
        "partial",
        "pyc",
        "pyo",
        "stackdump",
        "swo",
        "swp",
        "temp",
        "tmp",
    ];
    name.rsplit_once('.').is_some_and(|(_, ending)| ENDINGS.contains(&ending))
}

impl Role {
    /// The role of a file at `path` below a workspace's root.
    pub fn of(path: &str) -> Option<Self> {
        let parts: Vec<&str> = path.splitn(6, '/').collect();
        Some(match parts[..] {
            [ROOMODES] | [".roo", "modes"] => Self::Modes,
            [".roo", "modes", name] if name.ends_with(".yaml") || name.ends_with(".yml") => Self::Modes,
            [ROOIGNORE] => Self::RooIgnore,
            [name] if is_agent_file(name) || single_file_mode(name).is_some() => Self::Rule,
            [".roo", folder, _, ..] if mode_in(folder, "rules").is_some() && !is_junk(path::name(path)) => Self::Rule,
            [".roo", "mcp.json"] => Self::Mcp,
            [".roo", "roo-ls.yaml"] => Self::Settings,
            [".roo", "commands", name] if name.to_ascii_lowercase().ends_with(".md") => Self::Command,
            [".roo" | ".agents", folder, _, "SKILL.md"] if mode_in(folder, "skills").is_some() => Self::Skill,
            [".rooroo", "tasks", _, "context.md"] => Self::Briefing,
            [".rooroo", "queue.jsonl"] => Self::Queue,
            [".rooroo", "logs", "activity.jsonl"] => Self::Log,
            _ => return None,
        })
    }
}

impl Snapshot {
    /// The role that its name gives to `path`, in the root, the home folder or a subfolder with a `.roo`.
    pub fn role(&self, path: &str) -> Option<Role> {
        if self.places.global_modes.as_deref() == Some(path) {
            return Some(Role::Modes);
        }
        let role_below = |base: &String| path::below(path, base).and_then(Role::of);
        let in_home = || self.places.home.iter().filter(|_| self.is_in_home(path)).find_map(role_below);
        let in_subfolder = || self.places.subfolders.iter().find_map(role_below);
        Role::of(path)
            .or_else(|| in_home().filter(|role| matches!(role, Role::Rule | Role::Skill | Role::Command)))
            .or_else(|| in_subfolder().filter(|role| *role == Role::Rule))
    }
}

/// The mode that a rule file's own path assigns it to; `None` for a rule of all modes.
pub fn rule_mode(path: &str) -> Option<&str> {
    let folder = path.split('/').skip_while(|part| *part != ".roo").nth(1);
    folder.map_or_else(|| single_file_mode(path), |folder| mode_in(folder, "rules")).flatten()
}
