//! The names that a modes file may use, and what they mean.

use Expected::{List, NonEmptyText, OptionalText, Source};

/// A key or a group.
#[derive(Debug)]
pub struct Term {
    pub name: &'static str,
    pub meaning: &'static str,
    /// The type that Roo requires of the key's value. `None` for a group, and for a key that Roo ignores.
    pub expected: Option<Expected>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Expected {
    NonEmptyText,
    OptionalText,
    List,
    Source,
    /// An optional list of strings.
    Names,
}

impl Term {
    pub fn is_required(&self) -> bool {
        matches!(self.expected, Some(Expected::NonEmptyText | Expected::List))
    }
}

const fn term(name: &'static str, meaning: &'static str) -> Term {
    Term { name, meaning, expected: None }
}

const fn key(name: &'static str, expected: Expected, meaning: &'static str) -> Term {
    Term { name, meaning, expected: Some(expected) }
}

pub const LIST_KEY: &str = "customModes";
/// The only field that Zoo reads and Roo ignores.
pub const SERVERS_KEY: &str = "allowedMcpServers";
/// Roo drops this group before it validates a file.
pub const REMOVED_GROUP: &str = "browser";

pub static FIELDS: [Term; 9] = [
    key(
        "slug",
        NonEmptyText,
        "The mode's identifier: letters, digits and `-`. It names the rules folder, `.roo/rules-<slug>/`.",
    ),
    key("name", NonEmptyText, "The name that people see in the mode picker."),
    key("roleDefinition", NonEmptyText, "Who the model is in this mode. It opens the system prompt."),
    key("whenToUse", OptionalText, "Tells other modes when to switch or delegate to this one."),
    key("description", OptionalText, "A short summary for the mode picker. The model does not see it."),
    key("customInstructions", OptionalText, "Instructions for this mode, sent just before its rule files."),
    key("groups", List, "The tool groups that the mode may use. Each is a name, or `[name, options]`."),
    key("source", Source, "`project` or `global`. Roo checks it, then replaces it according to the file."),
    term(SERVERS_KEY, "Zoo Code only: the MCP servers that the mode may use. Absent means all of them."),
];

pub static OPTIONS: [Term; 2] = [
    key(
        "fileRegex",
        OptionalText,
        "A JavaScript regular expression, searched for in the path. Only matching files may be edited.",
    ),
    key(
        "description",
        OptionalText,
        "Describes the files that `fileRegex` matches. The model reads it when an edit is refused, and Zoo also puts it into the system prompt.",
    ),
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

/// Whether Roo accepts `slug`.
pub fn is_valid_slug(slug: &str) -> bool {
    !slug.is_empty() && slug.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
}
