//! Validates `.roo/mcp.json` as Roo does. A single fault makes Roo reject every server in the file.

use std::sync::Arc;

use super::garbled;
use crate::snapshot::Content;
use crate::syntax::{self, Entry, Node, Parsed, Value};
use crate::target::Target;
use crate::target::servers::{KEYS, LIST_KEY, OAUTH, STREAMABLE_HTTP, Shape, Transport};
use crate::text::Span;

#[derive(Debug)]
pub enum Fault {
    /// `mcpServers` is missing or is not an object.
    NoServers {
        root: Node,
    },
    NotAServer(Entry),
    /// It has neither a `command` nor a `url`.
    NoTransport(Entry),
    /// The entry at `index` in `server` is invalid.
    Key {
        server: Node,
        transport: Transport,
        index: usize,
        fault: KeyFault,
    },
    /// The key at this span, which is `oauth` or one inside it, is invalid.
    OAuth(Span, OAuthFault),
}

#[derive(Debug)]
pub enum OAuthFault {
    WrongTransport,
    NotAnObject,
    ClientId,
    Scope,
    RedirectUri,
    Resource,
}

#[derive(Debug)]
pub enum KeyFault {
    /// The key applies only to the other transport.
    Forbidden,
    Null,
    WrongShape(Shape),
    /// An item of the list, or a value of the object, is not a string.
    MemberNotText(Node),
    EmptyCommand,
    InvalidUrl,
    WrongType,
}

pub struct McpFile {
    pub parsed: Parsed,
}

impl McpFile {
    pub fn of(content: &Content) -> Arc<Self> {
        content.memo(|text| {
            let parsed = syntax::json::parse(text);
            Self { parsed: garbled::diagnose(content, &parsed).unwrap_or(parsed) }
        })
    }

    /// Why `target` rejects the file even though it is valid JSON.
    pub fn faults(&self, target: Target) -> impl Iterator<Item = Fault> {
        let lacks_servers =
            |root: &&Node| self.parsed.errors.is_empty() && root.get(LIST_KEY).and_then(Node::as_map).is_none();
        let no_servers =
            self.parsed.root.iter().filter(lacks_servers).map(|root| Fault::NoServers { root: root.clone() });
        no_servers.chain(self.servers().flat_map(move |server| server_faults(server, target)))
    }

    /// Whether `target` accepts the file.
    pub fn loads(&self, target: Target) -> bool {
        self.parsed.errors.is_empty() && self.faults(target).next().is_none()
    }

    /// The servers in reverse order, except those affected by a syntax error. Of two with one name, the later is used.
    pub fn servers(&self) -> impl Iterator<Item = &Entry> {
        let all = self.parsed.root.as_ref().and_then(|root| root.get(LIST_KEY)).map(Node::entries).unwrap_or_default();
        last_of_each(all).filter(|server| !self.parsed.is_unsure(server.span()))
    }
}

/// Whether the server has `"disabled": true`.
pub fn is_disabled(server: &Node) -> bool {
    server.get("disabled").is_some_and(|flag| matches!(flag.value, Value::Bool(true)))
}

/// The `type` of `server`, or else the one that `target` assumes.
pub fn type_of(server: &Node, target: Target) -> &str {
    match server.text("type") {
        Some(written) => written,
        None if server.get("url").is_none() => "stdio",
        None if target.behavior().reads_oauth && server.get(OAUTH).is_some() => STREAMABLE_HTTP,
        None => "sse",
    }
}

/// Why `target` rejects this one server.
pub fn server_faults(server: &Entry, target: Target) -> Vec<Fault> {
    let mut faults = Vec::new();
    check_server(server, &mut faults);
    if let Some(oauth) = server.value.entry(OAUTH).filter(|_| target.behavior().reads_oauth) {
        // Any other `type` is a fault of its own.
        let is_http = !["stdio", "sse"].contains(&type_of(&server.value, target));
        check_oauth(oauth, is_http, &mut faults);
    }
    faults
}

fn check_oauth(Entry { key, value, .. }: &Entry, is_http: bool, faults: &mut Vec<Fault>) {
    if !is_http {
        return faults.push(Fault::OAuth(key.span, OAuthFault::WrongTransport));
    }
    if value.as_map().is_none() {
        return faults.push(Fault::OAuth(key.span, OAuthFault::NotAnObject));
    }
    if value.text("clientId").is_none_or(str::is_empty) {
        faults.push(Fault::OAuth(key.span, OAuthFault::ClientId));
    }
    for entry in last_of_each(value.entries()) {
        let text = entry.value.as_str();
        let is_url = text.is_some_and(|text| url::Url::parse(text).is_ok());
        let is_keyword = text == Some("auto") || matches!(entry.value.value, Value::Bool(false));
        let fault = match &*entry.name {
            "scope" if text.is_none() => OAuthFault::Scope,
            "redirectUri" if !is_url => OAuthFault::RedirectUri,
            "resource" if !is_url && !is_keyword => OAuthFault::Resource,
            _ => continue,
        };
        faults.push(Fault::OAuth(entry.key.span, fault));
    }
}

/// Whether renaming the key `from` to `to` in `server` adds no fault.
pub fn accepts_renamed(server: &Node, from: &str, to: &str) -> bool {
    // This is called for each key and copies all of them, so skip a server with absurdly many.
    let Some(entry) = server.entry(from).filter(|_| server.entries().len() <= 100) else { return false };
    let faults = |entries: Vec<Entry>| {
        let mut faults = Vec::new();
        let value = Node { value: Value::Map(entries.into()), ..server.clone() };
        check_server(&Entry { value, ..entry.clone() }, &mut faults);
        faults.iter().filter(|fault| matches!(fault, Fault::Key { .. })).count()
    };
    let rename =
        |old: &Entry| Entry { name: if *old.name == *from { to.into() } else { old.name.clone() }, ..old.clone() };
    faults(server.entries().iter().map(rename).collect()) <= faults(server.entries().to_vec())
}

fn last_of_each(entries: &[Entry]) -> impl Iterator<Item = &Entry> {
    let mut seen = rustc_hash::FxHashSet::default();
    entries.iter().rev().filter(move |entry| seen.insert(&*entry.name))
}

fn check_server(entry: &Entry, faults: &mut Vec<Fault>) {
    let server = &entry.value;
    let has = |key| server.get(key).is_some();
    let transport = match server.text("type") {
        _ if server.as_map().is_none() => return faults.push(Fault::NotAServer(entry.clone())),
        kind if has("url") && (!has("command") || kind.is_some_and(|kind| kind != "stdio")) => Transport::Remote,
        _ if has("command") => Transport::Local,
        _ => return faults.push(Fault::NoTransport(entry.clone())),
    };
    for (key, shape, only_for) in KEYS.into_iter().filter(|(key, ..)| transport == Transport::Local || *key != "cwd") {
        let Some(index) = server.entries().iter().rposition(|entry| &*entry.name == key) else { continue };
        let value = &server.entries()[index].value;
        let found = match only_for {
            Some(other) if other != transport => vec![KeyFault::Forbidden],
            _ => key_faults(key, shape, value, transport),
        };
        faults.extend(found.into_iter().map(|fault| Fault::Key { server: server.clone(), transport, index, fault }));
    }
}

fn key_faults(key: &str, shape: Shape, value: &Node, transport: Transport) -> Vec<KeyFault> {
    let types: &[&str] = if transport == Transport::Local { &["stdio"] } else { &["sse", "streamable-http"] };
    let fault = match (shape, &value.value) {
        (_, Value::Null) if !["command", "url"].contains(&key) => KeyFault::Null,
        (Shape::Text, Value::String(text)) => match key {
            "command" if text.is_empty() => KeyFault::EmptyCommand,
            "url" if url::Url::parse(text).is_err() => KeyFault::InvalidUrl,
            "type" if !types.contains(&&**text) => KeyFault::WrongType,
            _ => return Vec::new(),
        },
        (Shape::Flag, Value::Bool(_)) | (Shape::Seconds, Value::Number(1.0..=3600.0)) => return Vec::new(),
        (Shape::Texts, Value::List(_)) | (Shape::TextsByName, Value::Map(_)) => {
            let members = value.items().iter().chain(last_of_each(value.entries()).map(|entry| &entry.value));
            // A file can have millions of these, all with the same cause.
            return members
                .filter(|member| member.as_str().is_none())
                .take(100)
                .cloned()
                .map(KeyFault::MemberNotText)
                .collect();
        }
        _ => KeyFault::WrongShape(shape),
    };
    vec![fault]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn loads(server: &str) -> bool {
        McpFile::of(&Content::new(format!(r#"{{"mcpServers": {{"a": {server}}}, "other": 1}}"#))).loads(Target::Roo)
    }

    #[test]
    fn accepts_what_roo_accepts() {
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

    #[test]
    fn only_zoo_validates_oauth() {
        let url = r#""url": "https://example.com""#;
        for (transport, oauth, is_valid) in [
            (url, r#"{"clientId": "a", "clientSecret": 1}"#, true),
            (url, r#"{"clientId": "a", "scope": "", "redirectUri": "http://localhost:1", "resource": false}"#, true),
            (url, r#"{"clientId": "a", "resource": "auto"}"#, true),
            (url, r#"{"clientId": ""}"#, false),
            (url, r#"{"clientId": "a", "scope": ["read"]}"#, false),
            (url, r#"{"clientId": "a", "redirectUri": "/back"}"#, false),
            (url, r#"{"clientId": "a", "resource": true}"#, false),
            (url, "null", false),
            (r#""url": "https://example.com", "type": "sse""#, r#"{"clientId": "a"}"#, false),
            (r#""command": "a""#, "false", false),
        ] {
            let text = format!(r#"{{"mcpServers": {{"a": {{{transport}, "oauth": {oauth}}}}}}}"#);
            let file = McpFile::of(&Content::new(&text));
            assert_eq!(Target::ALL.map(|target| file.loads(target)), [true, is_valid], "{text}");
        }
    }
}
