//! The names that a modes file may use, and what they mean.

/// A key or a group.
#[derive(Debug)]
pub struct Term {
    pub name: &'static str,
    pub meaning: &'static str,
}

const fn term(name: &'static str, meaning: &'static str) -> Term {
    Term { name, meaning }
}

pub const LIST_KEY: &str = "customModes";
pub const REQUIRED: [&str; 4] = ["slug", "name", "roleDefinition", "groups"];
pub const BUILT_IN_SLUGS: [&str; 5] = ["architect", "code", "ask", "debug", "orchestrator"];
/// Roo drops this group before it validates a file.
pub const REMOVED_GROUP: &str = "browser";

pub static FIELDS: [Term; 9] = [
    term("slug", "The mode's identifier: letters, digits and `-`. It names the rules folder, `.roo/rules-<slug>/`."),
    term("name", "The name that people see in the mode picker."),
    term("roleDefinition", "Who the model is in this mode. It opens the system prompt."),
    term("whenToUse", "What other modes are told about this one, so that they know when to hand work to it."),
    term("description", "A short summary for the mode picker. The model does not see it."),
    term("customInstructions", "Instructions for this mode, sent just before its rule files."),
    term("groups", "The tool groups that the mode may use. Each is a name, or `[name, options]`."),
    term("source", "`project` or `global`. Roo checks it, then replaces it according to the file."),
    term("allowedMcpServers", "Zoo Code only: the MCP servers that the mode may use. Absent means all of them."),
];

pub static OPTIONS: [Term; 2] = [
    term("fileRegex", "A JavaScript regular expression, searched for in the path. Only matching files may be edited."),
    term("description", "Says in words which files are meant. The model reads it when an edit is refused."),
];

pub static GROUPS: [Term; 5] = [
    term("read", "Read, list and search files."),
    term("edit", "Create and change files. `fileRegex` can narrow this."),
    term("command", "Run shell commands."),
    term("mcp", "Use the tools and resources of MCP servers."),
    term("modes", "Adds nothing: every mode can switch modes and start subtasks."),
];

pub fn names(terms: &'static [Term]) -> impl Iterator<Item = &'static str> + Clone {
    terms.iter().map(|term| term.name)
}

pub fn find(terms: &'static [Term], name: &str) -> Option<&'static Term> {
    terms.iter().find(|term| term.name == name)
}
