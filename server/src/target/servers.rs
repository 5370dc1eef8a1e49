//! The keys of an MCP server.

pub const LIST_KEY: &str = "mcpServers";
pub const STREAMABLE_HTTP: &str = "streamable-http";
/// The key of a server's OAuth client, which only a [`STREAMABLE_HTTP`] server may have.
pub const OAUTH: &str = "oauth";
pub const OAUTH_KEYS: [&str; 4] = ["clientId", "scope", "redirectUri", "resource"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Text,
    Flag,
    Seconds,
    Texts,
    TextsByName,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Transport {
    /// A process that is started with `command`.
    Local,
    /// A server that is reached at `url`.
    Remote,
}

/// Each key, with the type of its value and, if it applies to only one transport, that transport.
pub const KEYS: [(&str, Shape, Option<Transport>); 12] = [
    ("type", Shape::Text, None),
    ("command", Shape::Text, Some(Transport::Local)),
    ("args", Shape::Texts, Some(Transport::Local)),
    ("env", Shape::TextsByName, Some(Transport::Local)),
    ("cwd", Shape::Text, None),
    ("url", Shape::Text, Some(Transport::Remote)),
    ("headers", Shape::TextsByName, Some(Transport::Remote)),
    ("disabled", Shape::Flag, None),
    ("timeout", Shape::Seconds, None),
    ("alwaysAllow", Shape::Texts, None),
    ("disabledTools", Shape::Texts, None),
    ("watchPaths", Shape::Texts, None),
];

pub fn keys() -> impl Iterator<Item = &'static str> {
    KEYS.iter().map(|(key, ..)| *key)
}
