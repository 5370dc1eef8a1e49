use crate::lint::prelude::*;
use crate::model::mcp::{self, McpFile};
use crate::syntax::{Entry, Value};
use crate::target::servers;

declare_lint! {
    /// Roo accepts a server in `.roo/mcp.json`, but not as it is meant.
    ///
    /// A `url` without a `type` is taken for the old SSE transport. Keys of other clients, such as `autoApprove`, are
    /// dropped. Only `${env:NAME}` and `${workspaceFolder}` are filled in, so `${NAME}` reaches the server as it is.
    LINT = {
        id: "mcp-setting", level: Warning, run: Each(&[Role::Mcp], check),
        bad: concat!("@@ .roo/mcp.json\n", r#"{"mcpServers": {"docs": {"command": "docs", "env": {"KEY": "${KEY}"}, "autoApprove": ["search"]}}}"#),
        good: concat!("@@ .roo/mcp.json\n", r#"{"mcpServers": {"docs": {"command": "docs", "env": {"KEY": "${env:KEY}"}, "alwaysAllow": ["search"]}}}"#),
    }
}

/// Keys of other clients, with Roo's key of the same meaning and shape if it has one.
const FOREIGN: [(&str, Option<&str>); 10] = [
    ("autoApprove", Some("alwaysAllow")),
    ("excludeTools", Some("disabledTools")),
    ("arguments", Some("args")),
    ("environment", Some("env")),
    ("workingDirectory", Some("cwd")),
    ("transport", Some("type")),
    ("transportType", Some("type")),
    ("envFile", None),
    ("trust", None),
    ("enabled", None),
];

/// What other clients call a list of the only tools that a server may offer, in lower case and without separators.
const ALLOW_LISTS: &str = "allow allowed allowedtools allowlist allowtools enabledtools enabletools include includedtools \
                           includetools only onlyallow onlytools toolallowlist tools whitelist";

fn check(_: &Workspace, document: &Document, findings: &mut Findings) {
    let file = McpFile::of(&document.content);
    for server in file.servers() {
        let node = &server.value;
        missing_type(document, node, findings);
        node.entries().iter().for_each(|entry| dropped_key(document, node, entry, findings));
        // A shell fills in `${NAME}` itself.
        let program = path::name(node.text("command").unwrap_or_default());
        let keys = ["command", "cwd", "url", "env", "headers", "args"];
        let keys = keys
            .into_iter()
            .filter(|key| *key != "args" || !["sh", "bash", "zsh", "pwsh", "powershell"].contains(&program));
        for value in keys.filter_map(|key| node.get(key)) {
            let members = value.items().iter().chain(value.entries().iter().map(|entry| &entry.value));
            members
                .chain([value])
                .filter(|member| member.as_str().is_some())
                .for_each(|text| placeholders(document, node, text, findings));
        }
    }
}

fn missing_type(document: &Document, server: &Node, findings: &mut Findings) {
    let Some(index) = server.entries().iter().position(|entry| &*entry.name == "url") else { return };
    let url = &server.entries()[index];
    let is_sse = url.value.as_str().is_none_or(|url| url.split(['/', '?']).any(|part| part == "sse"));
    if !is_sse && ["type", "command", "transport", "transportType"].iter().all(|key| server.get(key).is_none()) {
        let typing = edit::insert_entry(document.text(), server, index, "type", &edit::quoted("streamable-http"));
        let message = "without a `type`, Roo connects by the old SSE transport; write `streamable-http`, or `sse` if that is meant";
        findings.add(document.at(url.key.span), message).info().risky_edit("Add the type `streamable-http`", typing);
    }
}

fn dropped_key(document: &Document, server: &Node, entry: &Entry, findings: &mut Findings) {
    let name = &*entry.name;
    if ALLOW_LISTS.split_whitespace().any(|key| key == words::folded(name)) {
        if entry.value.items().iter().any(|tool| tool.as_str().is_some_and(|tool| tool != "*")) {
            let message = format!(
                "Roo drops `{name}` and offers every tool: it has no list of allowed tools, so name the others in `disabledTools`"
            );
            findings.add(document.at(entry.key.span), message);
        }
        return;
    }
    let foreign = FOREIGN.iter().find(|(key, _)| *key == name).map(|(_, meant)| *meant);
    let Some(meant) = foreign.or_else(|| words::nearest(name, servers::keys()).filter(|key| *key != name).map(Some))
    else {
        return;
    };
    // What asks for no more than Roo does anyway is harmless.
    let is_default = match &entry.value.value {
        Value::List(items) => items.is_empty() && name != "autoApprove",
        Value::Bool(is_on) => name == "enabled" && *is_on,
        Value::String(kind) => {
            meant == Some("type")
                && **kind == *server.text("type").unwrap_or(if server.get("url").is_some() { "sse" } else { "stdio" })
        }
        _ => false,
    };
    if is_default {
        return;
    }
    let hint = match meant {
        Some(key) => format!("; its key for this is `{key}`"),
        None if name == "enabled" => "; its key for this is `disabled`".into(),
        None => String::new(),
    };
    let finding = findings.add(document.at(entry.key.span), format!("Roo drops `{}`{hint}", words::excerpt(name, 60)));
    if let Some(key) = meant.filter(|key| server.get(key).is_none() && mcp::accepts_renamed(server, name, key)) {
        finding.risky_edit(format!("Rename it to `{key}`"), [edit::set_string(document.text(), &entry.key, key)]);
    }
}

fn placeholders(document: &Document, server: &Node, node: &Node, findings: &mut Findings) {
    let written = node.span.text(document.text());
    for (at, _) in written.match_indices("${").take(20) {
        let Some((name, _)) = written[at + 2..].split_once('}').filter(|(name, _)| name.len() <= 100) else { continue };
        // A name that the server is given in `env` is one that a bridge such as mcp-remote fills in.
        let is_passed_on = server.get("args").is_some_and(|args| args.span.covers(node.span))
            && server.get("env").is_some_and(|env| env.get(name).is_some());
        if name == "workspaceFolder" || name.starts_with("env:") || is_passed_on {
            continue;
        }
        let span = Span::new(at, at + name.len() + 3).shifted(node.span.start);
        let is_variable =
            !name.is_empty() && name.chars().all(|c| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_');
        if is_variable {
            let meant = format!("${{env:{name}}}");
            let message = format!("Roo passes `${{{name}}}` on as it is; did you mean `{meant}`?");
            findings
                .add(document.at(span), message)
                .risky_edit(format!("Change it to `{meant}`"), [Edit::replace(span, meant)]);
        } else {
            findings.add(
                document.at(span),
                "Roo passes this on as it is: it fills in only `${env:NAME}` and `${workspaceFolder}`",
            );
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_list_of_allowed_tools_has_no_fix() {
        for key in ["enabledTools", "allowedTools", "include_tools", "tools", "onlyAllow"] {
            let text = format!(r#"{{"mcpServers": {{"a": {{"command": "a", "{key}": ["search"]}}}}}}"#);
            let found = crate::testing::Fixture::default().write(".roo/mcp.json", text).findings_of(&super::LINT);
            assert!(found[0].fix.is_none() && found[0].message.contains("offers every tool"), "{key}");
        }
    }

    #[test]
    fn is_quiet_where_roo_does_what_is_meant() {
        let fixture = r#"
@@ .roo/mcp.json
{"mcpServers": {
  "a": {"url": "https://example.com/sse", "name": "A", "enabled": true},
  "b": {"command": "bash", "args": ["-c", "run ${HOME}"], "transportType": "stdio", "cwd": "${workspaceFolder}"},
  "c": {"url": "https://example.com/mcp", "transport": "http"}
                                          ^^^^^^^^^^^ its key for this is `type`
}}
"#;
        assert!(crate::testing::assert_lint(&super::LINT, fixture).findings[0].fix.is_none());
    }
}
