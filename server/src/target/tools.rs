//! The tools that Roo gives a model, and those that it no longer has.

use crate::text::Span;

#[derive(Debug)]
pub struct Tool {
    pub name: &'static str,
    /// The group that grants it. `None` if every mode has it.
    pub group: Option<&'static str>,
    pub offer: Offer,
}

#[derive(Debug)]
pub enum Offer {
    /// The tool is sent with default settings, and takes this many tokens.
    ByDefault(usize),
    /// The tool is sent only under this condition, which cannot be seen from the workspace's files.
    If(&'static str),
}

const SOME_MODELS: Offer = Offer::If("a model that asks for this way of editing");

/// In the order of the request.
pub static TOOLS: [Tool; 22] = [
    tool("access_mcp_resource", "mcp", Offer::If("a server that has a resource")),
    tool("apply_diff", "edit", Offer::ByDefault(241)),
    tool("apply_patch", "edit", SOME_MODELS),
    always("ask_followup_question", Offer::ByDefault(408)),
    always("attempt_completion", Offer::ByDefault(298)),
    tool("codebase_search", "read", Offer::If("a code index that is set up")),
    tool("execute_command", "command", Offer::ByDefault(471)),
    tool("generate_image", "edit", Offer::If("its experiment switched on")),
    tool("list_files", "read", Offer::ByDefault(263)),
    always("new_task", Offer::ByDefault(193)),
    tool("read_command_output", "command", Offer::ByDefault(535)),
    tool("read_file", "read", Offer::ByDefault(844)),
    always("run_slash_command", Offer::If("its experiment switched on")),
    always("skill", Offer::ByDefault(150)),
    tool("search_replace", "edit", SOME_MODELS),
    tool("edit_file", "edit", SOME_MODELS),
    tool("edit", "edit", SOME_MODELS),
    tool("search_files", "read", Offer::ByDefault(379)),
    always("switch_mode", Offer::ByDefault(126)),
    always("update_todo_list", Offer::ByDefault(446)),
    tool("write_to_file", "edit", Offer::ByDefault(429)),
    tool("use_mcp_tool", "mcp", Offer::If("a server; the model calls its tools as `mcp--<server>--<tool>`")),
];

/// Alternative names that Roo accepts, each with the tool that it stands for.
const ALIASES: [(&str, &str); 2] = [("write_file", "write_to_file"), ("search_and_replace", "edit")];

const fn always(name: &'static str, offer: Offer) -> Tool {
    Tool { name, group: None, offer }
}

const fn tool(name: &'static str, group: &'static str, offer: Offer) -> Tool {
    Tool { name, group: Some(group), offer }
}

pub fn find(name: &str) -> Option<&'static Tool> {
    let name = ALIASES.iter().find(|(alias, _)| *alias == name).map_or(name, |(_, name)| name);
    TOOLS.iter().find(|tool| tool.name == name)
}

/// The group that a mode needs in order to use the named tool.
pub fn group_of(name: &str) -> Option<&'static str> {
    find(name)?.group
}

/// The name by which a model calls a tool of an MCP server, before Roo truncates it to 64 characters.
pub fn mcp_tool_name(server: &str, tool: &str) -> String {
    format!("mcp--{}--{}", cleaned(server), cleaned(tool))
}

/// Whether `name` is the [`mcp_tool_name`] of a tool of `server`.
pub fn is_of_server(name: &str, server: &str) -> bool {
    name.starts_with(&format!("mcp--{}--", cleaned(server)))
}

/// Sanitizes the name of a server or a tool for use in [`mcp_tool_name`].
pub fn cleaned(name: &str) -> String {
    let mut chars: Vec<char> = name.chars().collect();
    chars.dedup_by(|a, b| a.is_whitespace() && b.is_whitespace());
    let spaceless = chars.into_iter().map(|c| if c.is_whitespace() { '_' } else { c });
    let mut chars: Vec<char> = spaceless.filter(|c| c.is_ascii_alphanumeric() || "_-".contains(*c)).collect();
    chars.dedup_by(|a, b| (*a, *b) == ('-', '-'));
    match chars.first() {
        None => "_unnamed".into(),
        Some('0'..='9' | '-') => ['_'].into_iter().chain(chars).collect(),
        Some(_) => chars.into_iter().collect(),
    }
}

/// Tools that Roo has removed, each with the release that removed it and its replacement.
pub const REMOVED: [(&str, &str, &str); 4] = [
    ("insert_content", "3.36.0", "`apply_diff` or `write_to_file`"),
    ("list_code_definition_names", "3.36.5", "`search_files`, `codebase_search` or `read_file`"),
    ("fetch_instructions", "3.46.0", "`skill`"),
    ("browser_action", "3.48.0", "an MCP server"),
];

/// Finds the names of current and [`REMOVED`] tools in `text`. Names without a `_` are ordinary words, and are skipped.
pub fn mentions(text: &str) -> impl Iterator<Item = Span> {
    let bytes = text.as_bytes();
    let is_part = |byte: &&u8| byte.is_ascii_alphanumeric() || **byte == b'_';
    let mut done = 0;
    let words = std::iter::from_fn(move || {
        let at = done + memchr::memchr(b'_', &bytes[done..])?;
        let start = at - bytes[done..at].iter().rev().take_while(is_part).count();
        done = at + bytes[at..].iter().take_while(is_part).count();
        // In a quoted text, the `n` of a `\n` is not part of the word.
        let is_escaped = bytes[..start].ends_with(b"\\") && matches!(bytes[start], b'n' | b't');
        Some(Span::new(start + usize::from(is_escaped), done))
    });
    words.filter(|word| find(word.text(text)).is_some() || REMOVED.iter().any(|(tool, ..)| *tool == word.text(text)))
}
