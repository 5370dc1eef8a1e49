use crate::lint::prelude::*;
use crate::model::mcp::{self, Fault, KeyFault, McpFile, OAuthFault};
use crate::syntax::{Entry, Value};
use crate::target::servers::{LIST_KEY, Shape, Transport};

declare_lint! {
    /// A server in `.roo/mcp.json` breaks Roo's schema.
    ///
    /// One invalid server, even a disabled one, makes Roo refuse the whole file. A server has either a `command`, with
    /// `args` and `env`, or a `url`, with `headers` and the `type` `streamable-http` or `sse`. Every value in `args`,
    /// `env` and `headers` is text, and `timeout` is in seconds. Zoo also validates `oauth`, which needs a
    /// `clientId` and a `streamable-http` server.
    LINT = {
        id: "mcp-server", level: Error, run: Each(&[Role::Mcp], check),
        bad: concat!("@@ .roo/mcp.json\n", r#"{"mcpServers": {"web": {"type": "http", "url": "https://example.com/mcp", "timeout": 30000}}}"#),
        good: concat!("@@ .roo/mcp.json\n", r#"{"mcpServers": {"web": {"type": "streamable-http", "url": "https://example.com/mcp", "timeout": 30}}}"#),
    }
}

/// A span, a message, and an optional fix with its title. No message quotes a value, since it may be a credential.
type Problem = (Span, String, Option<(String, Vec<Edit>)>);

fn check(workspace: &Workspace, document: &Document, findings: &mut Findings) {
    for fault in McpFile::of(&document.content).faults(workspace.target()) {
        let (span, message, fix) = problem(document.text(), &fault);
        let finding = findings.add(document.at(span), message).consequence(super::NO_SERVER);
        if let Some((title, edits)) = fix {
            finding.unsafe_edit(title, edits);
        }
    }
}

pub fn problem(text: &str, fault: &Fault) -> Problem {
    let title = |server: &Entry| format!("server `{}`", words::excerpt(&server.name, 60));
    match fault {
        Fault::NoServers { root } => no_servers(text, root),
        Fault::NotAServer(server) => {
            (server.key.span, format!("{} must be an object, and is {}", title(server), server.value.kind()), None)
        }
        Fault::NoTransport(server) => {
            let fix = url_by_another_name(text, &server.value);
            (server.key.span, format!("{} needs a `command` or a `url`", title(server)), fix)
        }
        Fault::Key { server, transport, index, fault } => bad_key(text, server, *transport, *index, fault),
        Fault::OAuth(span, fault) => (*span, bad_oauth(fault).into(), None),
    }
}

fn bad_oauth(fault: &OAuthFault) -> &'static str {
    match fault {
        OAuthFault::WrongTransport => "only a server of the type `streamable-http` can have `oauth`",
        OAuthFault::NotAnObject => "`oauth` must be an object with a `clientId`",
        OAuthFault::ClientId => "`oauth` needs a `clientId`, as text that is not empty",
        OAuthFault::Scope => "`scope` must be one text, with spaces between the scopes",
        OAuthFault::RedirectUri => "`redirectUri` must be a URL",
        OAuthFault::Resource => "`resource` must be `\"auto\"`, `false` or a URL",
    }
}

fn renaming(text: &str, entry: &Entry, to: &str) -> (String, Vec<Edit>) {
    (format!("Rename `{}` to `{to}`", entry.name), vec![edit::set_string(text, &entry.key, to)])
}

/// Renames another client's key for the URL, unless Roo would then refuse the rest of the server.
fn url_by_another_name(text: &str, server: &Node) -> Option<(String, Vec<Edit>)> {
    let is_url = |entry: &Entry| ["serverUrl", "httpUrl", "baseUrl", "uri"].contains(&&*entry.name);
    let index = server.entries().iter().position(is_url)?;
    let entry = &server.entries()[index];
    let (title, mut edits) = renaming(text, entry, "url");
    // That key also says that the transport is not SSE.
    if &*entry.name == "httpUrl" && server.get("type").is_none() {
        edits.extend(edit::insert_entry(text, server, index, "type", &edit::quoted("streamable-http")));
    }
    mcp::accepts_renamed(server, &entry.name, "url").then_some((title, edits))
}

fn no_servers(text: &str, root: &Node) -> Problem {
    if let Some(Entry { key, value, .. }) = root.entry(LIST_KEY) {
        return (key.span, format!("`{LIST_KEY}` must be an object of servers by name, and is {}", value.kind()), None);
    }
    match root
        .entries()
        .iter()
        .find(|candidate| words::nearest(&candidate.name, [LIST_KEY, "servers", "context_servers"]).is_some())
    {
        Some(entry) => {
            let message = format!("Roo reads servers from `{LIST_KEY}`, not from `{}`", entry.name);
            (entry.key.span, message, Some(renaming(text, entry, LIST_KEY)))
        }
        None => {
            let message = format!("the servers must be in an object under the key `{LIST_KEY}`");
            (Span::new(root.span.start, root.span.start + 1), message, None)
        }
    }
}

fn bad_key(text: &str, server: &Node, transport: Transport, index: usize, fault: &KeyFault) -> Problem {
    let Entry { name, key, value } = &server.entries()[index];
    let written = value.as_str().unwrap_or_default();
    let removal = || Some((format!("Remove `{name}`"), edit::remove_entry(text, server, index)));
    let (has, types, meant) = match transport {
        Transport::Local => ("command", "`stdio`", "stdio"),
        Transport::Remote if written.eq_ignore_ascii_case("sse") => ("url", "`streamable-http` or `sse`", "sse"),
        Transport::Remote => ("url", "`streamable-http` or `sse`", "streamable-http"),
    };
    match fault {
        KeyFault::Forbidden => {
            // Only a `type` shows whether `command` or `url` is intended. `env` is kept because the server may need it.

            let is_contradicted_by_type = ["command", "url", "args"].contains(&&**name) && server.get("type").is_some();
            let message = format!("a server with a `{has}` cannot have `{name}`");
            (key.span, message, removal().filter(|_| value.is_empty() || is_contradicted_by_type))
        }
        KeyFault::Null => (key.span, format!("`{name}` cannot be null; leave it out"), removal()),
        KeyFault::EmptyCommand => (value.span, "`command` is empty".into(), None),
        KeyFault::InvalidUrl if written.contains("${") => {
            let message =
                "Roo checks the URL before it fills in `${…}`, so the scheme, host and port must be written out";
            (value.span, message.into(), None)
        }
        KeyFault::InvalidUrl => {
            (value.span, "this is not a valid URL; it needs a scheme such as `https://`".into(), None)
        }
        KeyFault::WrongType => {
            let fix = (format!("Change it to `{meant}`"), vec![edit::set_string(text, value, meant)]);
            (
                value.span,
                format!("a server with a `{has}` has the type {types}"),
                (!["ws", "websocket"].contains(&written)).then_some(fix),
            )
        }
        KeyFault::MemberNotText(member) => {
            let quoting = || ("Quote it".into(), vec![edit::set_string(text, member, member.span.text(text))]);
            let fix = matches!(member.value, Value::Number(_) | Value::Bool(_)).then(quoting);
            (member.span, format!("each value in `{name}` must be text, and this is {}", member.kind()), fix)
        }
        KeyFault::WrongShape(shape) => {
            let span = if value.as_list().is_some() || value.as_map().is_some() { key.span } else { value.span };
            let fix =
                reshaped(text, *shape, value).map(|(title, to)| (title.into(), vec![Edit::replace(value.span, to)]));
            (span, format!("`{name}` must be {}", describe(*shape)), fix)
        }
    }
}

fn describe(shape: Shape) -> &'static str {
    match shape {
        Shape::Text => "text",
        Shape::Flag => "`true` or `false`, without quotes",
        Shape::Seconds => "a number of seconds from 1 to 3600",
        Shape::Texts => "a list of texts",
        Shape::TextsByName => "an object of texts",
    }
}

/// The fix for a value of the wrong type, as a title and the replacement source.
fn reshaped(text: &str, shape: Shape, value: &Node) -> Option<(&'static str, String)> {
    match (shape, &value.value) {
        (Shape::Flag, Value::String(word)) => Some(("Remove the quotes", word.parse::<bool>().ok()?.to_string())),
        (Shape::Seconds, Value::String(digits)) => match digits.parse::<u32>().ok()? {
            seconds @ 1..=3600 => Some(("Remove the quotes", seconds.to_string())),
            number => from_milliseconds(number.into()),
        },
        (Shape::Seconds, Value::Number(number)) => from_milliseconds(*number),
        (Shape::Texts, Value::String(word)) if !word.contains(' ') => {
            Some(("Make it a list", format!("[{}]", value.span.text(text))))
        }
        _ => None,
    }
}

/// Converts a timeout that looks like milliseconds. A number such as 7200 is left alone, since it may mean two hours.
fn from_milliseconds(number: f64) -> Option<(&'static str, String)> {
    let seconds = number / 1000.0;
    (seconds.fract() == 0.0 && (4.0..=3600.0).contains(&seconds))
        .then(|| ("Read it as milliseconds", seconds.to_string()))
}

#[cfg(test)]
mod tests {
    #[test]
    fn guesses_nothing_that_could_be_the_opposite_of_what_is_meant() {
        for server in [
            r#""command": "a", "timeout": 7200"#,
            r#""command": "a", "timeout": "0""#,
            r#""serverUrl": "https://example.com", "env": {"KEY": "a"}"#,
            r#""command": "a", "url": "https://example.com""#,
            r#""url": "https://example.com", "env": {"KEY": "a"}"#,
        ] {
            let text = format!(r#"{{"mcpServers": {{"a": {{{server}}}}}}}"#);
            let found = crate::testing::Fixture::default().write(".roo/mcp.json", text).findings_of(&super::LINT);
            assert!(found[0].fix.is_none(), "{server}");
        }
    }

    #[test]
    fn reports_each_fault_and_fixes_what_it_can() {
        let fixture = r#"
@@ .roo/mcp.json
{"mcpServers": {
  "a": {"command": "a", "timeout": 30000, "args": [8080], "cwd": null},
                                   ^^^^^ a number of seconds
                                                   ^^^^ must be text, and this is a number
                                                          ^^^^^ cannot be null
  "b": {"httpUrl": "https://example.com"},
  ^^^ needs a `command` or a `url`
  "c": {"url": "https://${env:HOST}", "type": "http"}
               ^^^^^^^^^^^^^^^^^^^^^ must be written out
                                              ^^^^^^ `streamable-http` or `sse`
}}
"#;
        crate::testing::assert_lint(&super::LINT, fixture)
            .fixes_line_to(r#""a": {"command": "a", "timeout": 30, "args": ["8080"]},"#)
            .fixes_line_to(r#""b": {"url": "https://example.com", "type": "streamable-http"},"#);
    }
}
