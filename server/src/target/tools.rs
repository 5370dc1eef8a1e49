//! The tools that Roo gives a model, and those that it no longer has.

/// Tools with the group that grants them. Names that are also ordinary words (`edit`, `skill`) are left out, as are
/// those that every mode has.
pub const GRANTED_BY: [(&str, &str); 15] = [
    ("read_file", "read"),
    ("search_files", "read"),
    ("list_files", "read"),
    ("codebase_search", "read"),
    ("apply_diff", "edit"),
    ("write_to_file", "edit"),
    ("generate_image", "edit"),
    ("search_replace", "edit"),
    ("search_and_replace", "edit"),
    ("edit_file", "edit"),
    ("apply_patch", "edit"),
    ("execute_command", "command"),
    ("read_command_output", "command"),
    ("use_mcp_tool", "mcp"),
    ("access_mcp_resource", "mcp"),
];

/// Tools that are gone, with the release that removed them and what serves today.
pub const REMOVED: [(&str, &str, &str); 4] = [
    ("insert_content", "3.36.0", "`apply_diff` or `write_to_file`"),
    ("list_code_definition_names", "3.36.5", "`search_files`, `codebase_search` or `read_file`"),
    ("fetch_instructions", "3.46.0", "`skill`"),
    ("browser_action", "3.48.0", "an MCP server"),
];

/// The offset and text of each word of `text` that could be a tool's name: lower-case letters joined by `_`.
pub fn mentions(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let bytes = text.as_bytes();
    let is_part = |byte: &&u8| byte.is_ascii_alphanumeric() || **byte == b'_';
    let mut done = 0;
    std::iter::from_fn(move || {
        let at = done + memchr::memchr(b'_', &bytes[done..])?;
        let start = at - bytes[done..at].iter().rev().take_while(is_part).count();
        done = at + bytes[at..].iter().take_while(is_part).count();
        Some((start, &text[start..done]))
    })
}
