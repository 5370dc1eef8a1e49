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
    /// It is part of the request under default settings, with this many tokens.
    Usual(usize),
    /// It also takes this, which no file of a workspace shows.
    If(&'static str),
}

const SOME_MODELS: Offer = Offer::If("a model that asks for this way of editing");

/// In the order of the request.
pub static TOOLS: [Tool; 22] = [
    tool("access_mcp_resource", "mcp", Offer::If("a server that has a resource")),
    tool("apply_diff", "edit", Offer::Usual(241)),
    tool("apply_patch", "edit", SOME_MODELS),
    always("ask_followup_question", Offer::Usual(408)),
    always("attempt_completion", Offer::Usual(298)),
    tool("codebase_search", "read", Offer::If("a code index that is set up")),
    tool("execute_command", "command", Offer::Usual(471)),
    tool("generate_image", "edit", Offer::If("its experiment switched on")),
    tool("list_files", "read", Offer::Usual(263)),
    always("new_task", Offer::Usual(193)),
    tool("read_command_output", "command", Offer::Usual(535)),
    tool("read_file", "read", Offer::Usual(844)),
    always("run_slash_command", Offer::If("its experiment switched on")),
    always("skill", Offer::Usual(150)),
    tool("search_replace", "edit", SOME_MODELS),
    tool("edit_file", "edit", SOME_MODELS),
    tool("edit", "edit", SOME_MODELS),
    tool("search_files", "read", Offer::Usual(379)),
    always("switch_mode", Offer::Usual(126)),
    always("update_todo_list", Offer::Usual(446)),
    tool("write_to_file", "edit", Offer::Usual(429)),
    tool("use_mcp_tool", "mcp", Offer::If("a server; the model calls its tools as `mcp--<server>--<tool>`")),
];

/// Other names that Roo takes for a tool.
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

/// The group without which a mode lacks the tool of this name.
pub fn group_of(name: &str) -> Option<&'static str> {
    find(name)?.group
}

/// The name under which a model calls a server's tool, before it is cut to 64 characters.
pub fn of_server(server: &str, tool: &str) -> String {
    format!("mcp--{}--{}", cleaned(server), cleaned(tool))
}

/// The name of a server or of its tool, as it stands in [`of_server`].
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

/// Tools that are gone, with the release that removed them and what serves today.
pub const REMOVED: [(&str, &str, &str); 4] = [
    ("insert_content", "3.36.0", "`apply_diff` or `write_to_file`"),
    ("list_code_definition_names", "3.36.5", "`search_files`, `codebase_search` or `read_file`"),
    ("fetch_instructions", "3.46.0", "`skill`"),
    ("browser_action", "3.48.0", "an MCP server"),
];

/// Each name of a tool in `text`, of today or [`REMOVED`], that has a `_`. The others are ordinary words too.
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
