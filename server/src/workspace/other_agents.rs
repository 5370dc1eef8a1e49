//! The files of other coding agents, which Roo does not read.

use super::Workspace;
use crate::snapshot::layout;
use crate::text::path;

const RULES: &str = "it belongs to another agent; Roo reads AGENTS.md and .roo/rules/";
const SKILLS: &str = "it belongs to another agent; Roo reads .roo/skills/ and .agents/skills/";
const COMMANDS: &str = "it belongs to another agent; Roo reads .roo/commands/";
const MODES: &str = "it belongs to another agent; Roo reads modes from .roomodes";
const SERVERS: &str = "it belongs to another agent; Roo reads .roo/mcp.json";
const IGNORE: &str = "it belongs to another agent; Roo can read what it hides, unless .rooignore lists that too";

const FILES: [(&str, &str); 16] = [
    ("CLAUDE.md", RULES),
    (".claude/rules", RULES),
    (".claude/skills", SKILLS),
    (".claude/commands", COMMANDS),
    (".claude/agents", MODES),
    (".cursorrules", RULES),
    (".cursor/rules", RULES),
    (".cursor/commands", COMMANDS),
    (".cursor/mcp.json", SERVERS),
    (".cursorignore", IGNORE),
    (".clineignore", IGNORE),
    (".windsurfrules", RULES),
    (".github/copilot-instructions.md", RULES),
    (".github/skills", SKILLS),
    (".mcp.json", SERVERS),
    (".vscode/mcp.json", SERVERS),
];

impl Workspace {
    /// The files and folders that other agents have in the root, each with what Roo reads in its place.
    pub fn other_agents_files(&self) -> impl Iterator<Item = (&'static str, &'static str)> {
        FILES.into_iter().filter(|(entry, _)| self.probe.kind(entry).is_some() && !self.is_read_through_link(entry))
    }

    /// Whether Roo reads the file or folder under another path, through a link to it or from it.
    pub fn is_read_through_link(&self, entry_path: &str) -> bool {
        let (snapshot, real) = (&self.snapshot, self.probe.real(entry_path));
        let mut targets = snapshot.links().filter_map(|(_, entry)| entry.real.as_deref());
        (real != entry_path && (snapshot.role(&real).is_some() || layout::is_entered(&real)))
            || targets.any(|target| path::is_within(target, &real) || path::is_within(&real, target))
    }
}
