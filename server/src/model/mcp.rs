//! `.roo/mcp.json`, and Roo's verdict on it. One fault makes Roo refuse every server of the file.

use std::sync::Arc;

use crate::snapshot::Content;
use crate::syntax::{self, Entry, Node, Parsed, SyntaxError, Value, edit};
use crate::text::{Edit, Span, words};

pub const SERVERS_KEY: &str = "mcpServers";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Shape {
    Text,
    Flag,
    Seconds,
    Texts,
    TextsByName,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Use {
    Any,
    /// Forbidden on a server with a `url`.
    Local,
    /// Forbidden on a server with a `command`.
    Remote,
}

const KEYS: [(&str, Shape, Use); 12] = [
    ("type", Shape::Text, Use::Any),
    ("command", Shape::Text, Use::Local),
    ("args", Shape::Texts, Use::Local),
    ("env", Shape::TextsByName, Use::Local),
    ("cwd", Shape::Text, Use::Any),
    ("url", Shape::Text, Use::Remote),
    ("headers", Shape::TextsByName, Use::Remote),
    ("disabled", Shape::Flag, Use::Any),
    ("timeout", Shape::Seconds, Use::Any),
    ("alwaysAllow", Shape::Texts, Use::Any),
    ("disabledTools", Shape::Texts, Use::Any),
    ("watchPaths", Shape::Texts, Use::Any),
];

/// The keys of a server that Roo reads.
pub fn keys() -> impl Iterator<Item = &'static str> {
    KEYS.iter().map(|(key, ..)| *key)
}

pub struct McpFile {
    pub parsed: Parsed,
    /// Why the valid JSON is refused. The messages quote no value, since any may be a credential.
    pub faults: Vec<SyntaxError>,
}

impl McpFile {
    pub fn of(content: &Content) -> Arc<Self> {
        content.memo(|text| {
            let mut file = Self { parsed: syntax::json::parse(text), faults: Vec::new() };
            let mut faults = Vec::from_iter(file.root_fault(text));
            file.servers().for_each(|server| check_server(text, server, &mut faults));
            file.faults = faults;
            file
        })
    }

    /// Whether Roo accepts the file.
    pub fn loads(&self) -> bool {
        self.parsed.errors.is_empty() && self.faults.is_empty()
    }

    /// The servers that count and that no syntax error makes doubtful. Of two with one name, the later counts.
    pub fn servers(&self) -> impl Iterator<Item = &Entry> {
        let all =
            self.parsed.root.as_ref().and_then(|root| root.get(SERVERS_KEY)).map(Node::entries).unwrap_or_default();
        last_of_each(all).filter(|server| !self.parsed.unsure.iter().any(|span| span.meets(server.span())))
    }

    fn root_fault(&self, text: &str) -> Option<SyntaxError> {
        let root = self.parsed.root.as_ref().filter(|_| self.parsed.errors.is_empty())?;
        if let Some(entry) = root.entry(SERVERS_KEY) {
            let message =
                format!("`{SERVERS_KEY}` must be an object of servers by name, and is {}", entry.value.kind());
            return entry.value.as_map().is_none().then(|| SyntaxError::new(entry.key.span, message));
        }
        let is_meant =
            |entry: &&Entry| words::nearest(&entry.name, [SERVERS_KEY, "servers", "context_servers"]).is_some();
        Some(match root.entries().iter().find(is_meant) {
            Some(entry) => SyntaxError::new(
                entry.key.span,
                format!("Roo reads servers from `{SERVERS_KEY}`, not from `{}`", entry.name),
            )
            .with_repair(format!("Rename it to `{SERVERS_KEY}`"), [edit::set_string(text, &entry.key, SERVERS_KEY)]),
            None => SyntaxError::new(
                Span::new(root.span.start, root.span.start + 1),
                format!("the servers must stand in an object under the key `{SERVERS_KEY}`"),
            ),
        })
    }
}

fn last_of_each(entries: &[Entry]) -> impl Iterator<Item = &Entry> {
    let mut seen = rustc_hash::FxHashSet::default();
    entries.iter().rev().filter(move |entry| seen.insert(&*entry.name))
}

fn check_server(text: &str, server: &Entry, faults: &mut Vec<SyntaxError>) {
    let (node, name) = (&server.value, words::excerpt(&server.name, 60));
    if node.as_map().is_none() {
        return faults.push(SyntaxError::new(
            server.key.span,
            format!("server `{name}` must be an object, and is {}", node.kind()),
        ));
    }
    let is_remote = node.get("url").is_some()
        && (node.get("command").is_none() || node.text("type").is_some_and(|kind| kind != "stdio"));
    if !is_remote && node.get("command").is_none() {
        let fault = SyntaxError::new(server.key.span, format!("server `{name}` needs a `command` or a `url`"));
        let other =
            node.entries().iter().find(|entry| ["serverUrl", "httpUrl", "baseUrl", "uri"].contains(&&*entry.name));
        return faults.push(match other {
            Some(entry) => fault
                .with_repair(format!("Rename `{}` to `url`", entry.name), [edit::set_string(text, &entry.key, "url")]),
            None => fault,
        });
    }
    for (key, shape, usage) in KEYS.into_iter().filter(|(key, ..)| !(is_remote && *key == "cwd")) {
        let Some(index) = node.entries().iter().rposition(|entry| &*entry.name == key) else { continue };
        let entry = &node.entries()[index];
        let removing = |message: String| {
            SyntaxError::new(entry.key.span, message)
                .with_repair(format!("Remove `{key}`"), edit::remove_entry(text, node, index))
        };
        if usage == if is_remote { Use::Local } else { Use::Remote } {
            faults.push(removing(format!(
                "a server with a `{}` cannot have `{key}`",
                if is_remote { "url" } else { "command" }
            )));
        } else if entry.value.is_null() && !["command", "url"].contains(&key) {
            faults.push(removing(format!("`{key}` cannot be null; leave it out")));
        } else {
            check_shape(text, key, shape, entry, faults);
            faults.extend(entry.value.as_str().and_then(|value| check_text(text, key, value, &entry.value, is_remote)));
        }
    }
}

fn check_text(text: &str, key: &str, value: &str, node: &Node, is_remote: bool) -> Option<SyntaxError> {
    let fault = |message: &str| SyntaxError::new(node.span, message);
    let change = |fault: SyntaxError, to: &str| {
        fault.with_repair(format!("Change it to `{to}`"), [edit::set_string(text, node, to)])
    };
    match key {
        "command" if value.is_empty() => Some(fault("`command` is empty")),
        "url" if url::Url::parse(value).is_ok() => None,
        "url" if value.contains("${") => Some(fault(
            "Roo checks the URL before it fills in `${…}`, so the scheme, host and port must be written out",
        )),
        "url" => Some(fault("this is not a valid URL; it needs a scheme such as `https://`")),
        "type" if !is_remote && value != "stdio" => {
            Some(change(fault("a server with a `command` has the type `stdio`"), "stdio"))
        }
        "type" if is_remote && !["sse", "streamable-http"].contains(&value) => {
            let meant = if value.eq_ignore_ascii_case("sse") { "sse" } else { "streamable-http" };
            Some(change(fault("a server with a `url` has the type `streamable-http` or `sse`"), meant))
        }
        _ => None,
    }
}

fn check_shape(text: &str, key: &str, shape: Shape, entry: &Entry, faults: &mut Vec<SyntaxError>) {
    let value = &entry.value;
    let (fits, wanted) = match (shape, &value.value) {
        (Shape::Text, found) => (matches!(found, Value::String(_)), "text"),
        (Shape::Flag, found) => (matches!(found, Value::Bool(_)), "`true` or `false`, without quotes"),
        (Shape::Seconds, found) => {
            (matches!(found, Value::Number(n) if (1.0..=3600.0).contains(n)), "a number of seconds from 1 to 3600")
        }
        (Shape::Texts, found) => (matches!(found, Value::List(_)), "a list of texts"),
        (Shape::TextsByName, found) => (matches!(found, Value::Map(_)), "an object of texts"),
    };
    if !fits {
        let span = if value.as_list().is_some() || value.as_map().is_some() { entry.key.span } else { value.span };
        let fault = SyntaxError::new(span, format!("`{key}` must be {wanted}"));
        return faults.push(match meant(text, shape, value) {
            Some((title, source)) => fault.with_repair(title, [Edit::replace(value.span, source)]),
            None => fault,
        });
    }
    let members = value.items().iter().chain(last_of_each(value.entries()).map(|entry| &entry.value));
    for member in members.filter(|member| member.as_str().is_none()) {
        let fault =
            SyntaxError::new(member.span, format!("each value in `{key}` must be text, and this is {}", member.kind()));
        faults.push(match member.value {
            Value::Number(_) | Value::Bool(_) => {
                fault.with_repair("Quote it", [edit::set_string(text, member, member.span.text(text))])
            }
            _ => fault,
        });
    }
}

/// What a value of the wrong shape probably means, with a title for that change.
fn meant(text: &str, shape: Shape, value: &Node) -> Option<(&'static str, String)> {
    match (shape, &value.value) {
        (Shape::Flag, Value::String(word)) if ["true", "false"].contains(&&**word) => {
            Some(("Remove the quotes", word.to_string()))
        }
        (Shape::Seconds, Value::String(digits)) => Some(("Remove the quotes", digits.parse::<u32>().ok()?.to_string())),
        (Shape::Seconds, Value::Number(n)) if *n > 3600.0 => {
            Some(("Read it as milliseconds", (n / 1000.0).round().min(3600.0).to_string()))
        }
        (Shape::Texts, Value::String(word)) if !word.contains(' ') => {
            Some(("Make it a list", format!("[{}]", value.span.text(text))))
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn loads(server: &str) -> bool {
        McpFile::of(&Content::new(format!(r#"{{"mcpServers": {{"a": {server}}}, "other": 1}}"#))).loads()
    }

    #[test]
    fn gives_roos_verdict() {
        for server in [
            r#"{"command": "a", "type": "stdio", "timeout": 1.5, "note": null, "env": {"A": 1, "A": "1"}}"#,
            r#"{"url": "localhost:80", "cwd": 5}"#,
            r#"{"url": "https://example.com/${env:KEY}", "type": "streamable-http", "headers": {}}"#,
            r#"5, "a": {"command": "a"}"#,
        ] {
            assert!(loads(server), "{server}");
        }
        for server in [
            "{}",
            r#"{"command": ""}"#,
            r#"{"command": "a", "url": "https://example.com"}"#,
            r#"{"command": "a", "type": "sse"}"#,
            r#"{"command": "a", "args": [1]}"#,
            r#"{"command": "a", "cwd": null}"#,
            r#"{"command": "a", "timeout": 0}"#,
            r#"{"url": "https://example.com", "env": {}}"#,
            r#"{"url": "https://${env:HOST}/mcp"}"#,
            r#"{"url": "https://example.com", "type": "stdio"}"#,
        ] {
            assert!(!loads(server), "{server}");
        }
    }
}
