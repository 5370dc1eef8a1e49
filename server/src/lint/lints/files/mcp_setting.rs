use rustc_hash::{FxHashMap, FxHashSet};

use crate::lint::prelude::*;
use crate::model::mcp::{self, McpFile};
use crate::syntax::{Entry, Value};
use crate::target::{Target, servers, tools};
use crate::text::secrets;

declare_lint! {
    /// Roo accepts a server in `.roo/mcp.json`, but the server will not work as intended.
    ///
    /// Roo ignores keys of other clients, such as `autoApprove`, and has no list of allowed tools. It expands only
    /// `${env:NAME}` and `${workspaceFolder}`, so `${NAME}` reaches the server unchanged.
    ///
    /// Roo keeps only the ASCII letters, digits, `_` and `-` of a server's name, so two names can become the same. A
    /// name that makes `mcp--<server>--<tool>` longer than 64 characters breaks the names of its tools. In Roo, but not
    /// in Zoo, so does a `__`.
    ///
    /// This is an info in a disabled server, for an empty value, for a placeholder in place of a key, and for a `url`
    /// without a `type`, which Roo treats as the old SSE transport.
    LINT = {
        id: "mcp-setting", level: Warning, run: Each(&[Role::Mcp], check),
        bad: concat!("@@ .roo/mcp.json\n", r#"{"mcpServers": {"docs": {"command": "docs", "env": {"KEY": "${KEY}"}, "autoApprove": ["search"]}}}"#),
        good: concat!("@@ .roo/mcp.json\n", r#"{"mcpServers": {"docs": {"command": "docs", "env": {"KEY": "${env:KEY}"}, "alwaysAllow": ["search"]}}}"#),
    }
}

/// Keys of other clients, with Roo's key of the same meaning and shape if it has one.
const OTHER_CLIENTS_KEYS: [(&str, Option<&str>); 11] = [
    ("autoApprove", Some("alwaysAllow")),
    ("excludeTools", Some("disabledTools")),
    ("blockedTools", Some("disabledTools")),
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

/// Roo cuts the full name of a tool to this many characters.
const MAX_TOOL_NAME_LEN: usize = 64;
/// The maximum number of keys or variables that are checked in one server. No real server has more.
const MAX_KEYS: usize = 1000;

/// Reports on one server.
struct Server<'a> {
    document: &'a Document,
    target: Target,
    node: &'a Node,
    is_disabled: bool,
    findings: &'a mut Findings,
}

fn check(workspace: &Workspace, document: &Document, findings: &mut Findings) {
    let file = McpFile::of(&document.content);
    let mut taken = file.servers().map(|server| tools::cleaned(&server.name)).collect();
    for entry in file.servers() {
        let is_disabled = mcp::is_disabled(&entry.value);
        let mut server = Server { document, target: workspace.target(), node: &entry.value, is_disabled, findings };
        server.check_name(entry, &mut taken);
        server.check_type();
        server.check_oauth();
        entry.value.entries().iter().take(MAX_KEYS).for_each(|entry| server.check_key(entry));
        // A shell expands `${NAME}` in its arguments itself, so `args` is skipped for one.
        let program = path::name(entry.value.text("command").unwrap_or_default());
        let is_shell = ["sh", "bash", "zsh", "pwsh", "powershell"].contains(&program);
        let keys = ["args", "command", "cwd", "url", "env", "headers"];
        let keys = if is_shell { &keys[1..] } else { &keys[..] };
        for (name, node, text) in super::named_texts(&entry.value, keys) {
            if server.findings.is_over_limit() {
                return;
            }
            server.check_placeholders(node);
            if secrets::lacks_credential(name, text) {
                let message = "the server gets an empty value or a placeholder in place of its key; write `${env:NAME}` to take the key from the environment";
                server.add(node.span, message).info();
            }
        }
    }
    check_collisions(document, &file, findings);
}

/// Reports each server whose name Roo reduces to that of an earlier one.
fn check_collisions(document: &Document, file: &McpFile, findings: &mut Findings) {
    let mut by_name = FxHashMap::default();
    for server in file.servers().collect::<Vec<_>>().into_iter().rev() {
        let reduced = tools::cleaned(&server.name);
        let earlier: &Entry = by_name.entry(reduced.clone()).or_insert(server);
        if earlier.name != server.name {
            let [other, reduced] = [&*earlier.name, &reduced].map(|name| words::excerpt(name, 60));
            let message = format!(
                "Roo reduces both this name and `{other}` to `{reduced}`, so one server gets the calls for both; rename one with ASCII letters and digits"
            );
            let finding = findings.add(document.at(server.key.span), message);
            finding.related(document.at(earlier.key.span), "the other server");
            finding.info_if(mcp::is_disabled(&server.value) || mcp::is_disabled(&earlier.value));
        }
    }
}

impl Server<'_> {
    fn add(&mut self, span: Span, message: impl Into<String>) -> &mut Finding {
        self.findings.add(self.document.at(span), message).info_if(self.is_disabled)
    }

    fn tools(&self, key: &str) -> impl Iterator<Item = &str> {
        self.node.get(key).into_iter().flat_map(Node::items).filter_map(Node::as_str)
    }

    fn check_name(&mut self, Entry { name, key, .. }: &Entry, taken: &mut FxHashSet<String>) {
        let longest = self.tools("alwaysAllow").max_by_key(|tool| tools::cleaned(tool).len());
        let fits = |name: &str| tools::mcp_tool_name(name, longest.unwrap_or("a")).len() <= MAX_TOOL_NAME_LEN;
        let is_split = |name: &str| self.target.behavior().splits_server_names && tools::cleaned(name).contains("__");
        let cut = |lost| format!("with this name, {lost} is cut to {MAX_TOOL_NAME_LEN} characters; shorten the name");
        let message = match longest {
            _ if is_split(name) => "Roo takes `__` for a separator, so no tool of this server can be called".into(),
            _ if fits(name) || !fits("a") => return,
            Some(tool) => cut(format!("the full name of tool `{}`", words::excerpt(tool, 60))),
            None => cut("the full name of every tool".into()),
        };
        let meant = if fits(name) { name } else { path::name(name) }.replace("__", "-");
        let is_better = !meant.is_empty() && fits(&meant) && !is_split(&meant) && taken.insert(tools::cleaned(&meant));
        let renaming = Vec::from_iter(is_better.then(|| edit::set_string(self.document.text(), key, &meant)));
        self.add(key.span, message).unsafe_edit(format!("Rename it to `{}`", words::excerpt(&meant, 60)), renaming);
    }

    fn check_type(&mut self) {
        let server = self.node;
        let Some(index) = server.entries().iter().position(|entry| &*entry.name == "url") else { return };
        let url = &server.entries()[index];
        let is_sse = url.value.as_str().is_none_or(|url| url.split(['/', '?']).any(|part| part == "sse"));
        let is_sse_assumed = mcp::type_of(server, self.target) == "sse";
        if !is_sse
            && is_sse_assumed
            && ["type", "command", "transport", "transportType"].iter().all(|key| server.get(key).is_none())
        {
            let add_type = edit::insert_entry(self.document.text(), server, index, "type", r#""streamable-http""#);
            let message = "without a `type`, Roo connects by the old SSE transport; write `streamable-http`, or `sse` if that is meant";
            self.add(url.key.span, message).info().unsafe_edit("Add the type `streamable-http`", add_type);
        }
    }

    fn check_oauth(&mut self) {
        let oauth = self.node.get(servers::OAUTH).filter(|_| self.target.behavior().reads_oauth);
        for Entry { name, key, value } in oauth.into_iter().flat_map(Node::entries).take(MAX_KEYS) {
            if !servers::OAUTH_KEYS.contains(&&**name) {
                let known = words::list(servers::OAUTH_KEYS, "and");
                let message = format!("Roo drops `{}`; in `oauth` it reads only {known}", words::excerpt(name, 60));
                self.add(key.span, message).info_if(value.is_empty());
            }
        }
    }

    fn check_key(&mut self, Entry { name, key, value }: &Entry) {
        let (server, text, folded) = (self.node, self.document.text(), words::folded(name));
        let dropped = || format!("Roo drops `{}`", words::excerpt(name, 60));
        if ALLOW_LISTS.split_whitespace().any(|known| known == folded) {
            let mut tools = value.items().iter().chain([value]).filter_map(Node::as_str);
            if value.is_empty() || tools.any(|tool| tool != "*") {
                let advice = "it has no list of allowed tools, so name the others in `disabledTools`";
                self.add(key.span, format!("{} and offers every tool: {advice}", dropped())).info_if(value.is_empty());
            }
            return;
        }
        let foreign =
            OTHER_CLIENTS_KEYS.iter().find(|(known, _)| words::folded(known) == folded).map(|(_, meant)| *meant);
        let misspelt = || words::nearest(name, servers::keys()).filter(|known| **known != **name).map(Some);
        let Some(meant) = foreign.or_else(misspelt) else { return };
        // A key that only asks for what Roo does anyway is harmless.
        match &value.value {
            Value::Bool(is_on) if *is_on == (folded == "enabled") => return,
            Value::String(kind) if meant == Some("type") && **kind == *mcp::type_of(server, self.target) => return,
            Value::Bool(false) if folded == "enabled" => {
                let edits = [edit::set_string(text, key, "disabled"), Edit::replace(value.span, "true")];
                let finding = self.add(key.span, dropped() + "; its key for this is `disabled`");
                if server.get("disabled").is_none() {
                    finding.unsafe_edit(r#"Write `"disabled": true`"#, edits);
                }
                return;
            }
            _ => {}
        }
        let Some(meant) = meant else {
            self.add(key.span, dropped()).info_if(value.is_empty());
            return;
        };
        let is_listed = |item: &Node| self.tools(meant).take(1000).any(|tool| Some(tool) == item.as_str());
        let is_repeat = value.as_list().is_some_and(|items| items.len() <= 1000 && items.iter().all(is_listed));
        let finding = self.add(key.span, format!("{}; its key for this is `{meant}`", dropped()));
        finding.info_if(value.is_empty() || is_repeat);
        if mcp::accepts_renamed(server, name, meant) && server.get(meant).is_none() {
            finding.unsafe_edit(format!("Rename it to `{meant}`"), [edit::set_string(text, key, meant)]);
        }
    }

    fn check_placeholders(&mut self, node: &Node) {
        let written = node.span.text(self.document.text());
        let is_name = |name: &str| !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        let is_variable = |name: &str| is_name(name) && !name.contains(char::is_lowercase);
        let braced = written.match_indices("${").take(20).filter_map(|(at, _)| {
            let (name, _) = written[at + 2..].split_once('}').filter(|(name, _)| name.len() <= 100)?;
            Some((&written[at..at + name.len() + 3], name))
        });
        // Inside other text, such as a password, a bare `$` may be literal.
        let inner = written.trim_matches('"').trim_start_matches("Bearer ");
        let bare = inner.strip_prefix('$').filter(|name| is_variable(name) && name.contains('_') && name.len() <= 100);
        for (placeholder, name) in braced.chain(bare.map(|name| (inner, name))) {
            // A bridge such as mcp-remote expands a name that it is given in `env`.
            let is_passed_on = self.node.get("args").is_some_and(|args| args.span.covers(node.span))
                && self
                    .node
                    .get("env")
                    .is_some_and(|env| env.entries().iter().take(MAX_KEYS).any(|entry| *entry.name == *name));
            if name == "workspaceFolder" || name.strip_prefix("env:").is_some_and(is_name) || is_passed_on {
                continue;
            }
            let span = Span::of(placeholder, self.document.text());
            let variable = Some(name.trim_start_matches("env.")).filter(|name| is_variable(name));
            let meant = match variable {
                _ if words::nearest(name, ["workspaceFolder", "workspaceRoot"]).is_some() => {
                    "${workspaceFolder}".into()
                }
                Some(name) => format!("${{env:{name}}}"),
                None => {
                    let known = "`${workspaceFolder}`, and `${env:NAME}` for a name of letters, digits and `_`";
                    self.add(span, format!("Roo passes this on as it is: it fills in only {known}"));
                    continue;
                }
            };
            self.add(span, format!("Roo passes `{placeholder}` on as it is; did you mean `{meant}`?"))
                .unsafe_edit(format!("Change it to `{meant}`"), [Edit::replace(span, meant)]);
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::model::settings::Level::{self, Info, Warning};
    use crate::testing::Fixture;

    /// The levels of the findings on these servers, and the servers after all fixes.
    fn levels_and_fix(servers: &str) -> (Vec<Level>, String) {
        let (fixture, start) = (Fixture::default(), r#"{"mcpServers": {"#);
        let found = fixture.write(".roo/mcp.json", format!("{start}{servers}}}}}")).findings_of(&super::LINT);
        let fixed = fixture.fix(&super::LINT).read(".roo/mcp.json");
        (found.iter().map(|finding| finding.level).collect(), fixed[start.len()..fixed.len() - 2].into())
    }

    #[test]
    fn a_setting_is_a_warning_only_where_it_does_harm() {
        for (setting, level, fixed) in [
            (r#""enabledTools": ["a"]"#, Warning, ""),
            (r#""include_tools": ["a"]"#, Warning, ""),
            (r#""allowedTools": []"#, Info, ""),
            (r#""autoapprove": ["a"]"#, Warning, r#""alwaysAllow": ["a"]"#),
            (r#""autoApprove": true"#, Warning, ""),
            (r#""autoApprove": ["a"], "alwaysAllow": ["b", "a"]"#, Info, ""),
            (r#""envFile": """#, Info, ""),
            (r#""enabled": false"#, Warning, r#""disabled": true"#),
            (r#""cwd": "${workspaceRoot}/a""#, Warning, r#""cwd": "${workspaceFolder}/a""#),
            (r#""env": {"A": "$API_KEY", "B": "$UPER"}"#, Warning, r#""env": {"A": "${env:API_KEY}", "B": "$UPER"}"#),
            (r#""env": {"MAPS_KEY": "YOUR_KEY_HERE", "KEY_FILE": "", "TOKEN": "${env:YOUR_TOKEN}"}"#, Info, ""),
            (r#""env": {"TOKEN": ""}"#, Info, ""),
            (r#""args": ["--api-key", "<key>", "--name", "example"]"#, Info, ""),
            (r#""args": ["https://example.com/mcp?page=1&apiKey=your-key"]"#, Info, ""),
            (r#""cwd": "${env:MY-DIR}""#, Warning, ""),
            (r#""cwd": "${input:dir}", "disabled": true"#, Info, ""),
        ] {
            let server = |setting| format!(r#""a": {{"command": "a", {setting}}}"#);
            assert_eq!(
                levels_and_fix(&server(setting)),
                (vec![level], server(if fixed.is_empty() { setting } else { fixed }))
            );
        }
    }

    #[test]
    fn a_name_must_leave_the_tools_callable() {
        let long = "github.com/example/servers/tree/main/src/thinking";
        let server = |name: &str, tool| format!(r#""{name}": {{"command": "a", "alwaysAllow": ["{tool}"]}}"#);
        assert_eq!(levels_and_fix(&server("team__docs", "a")), (vec![Warning], server("team-docs", "a")));
        assert_eq!(levels_and_fix(&server(long, "fifteen_letters")).0, []);
        assert_eq!(
            levels_and_fix(&server(long, "sixteen_letters_")),
            (vec![Warning], server("thinking", "sixteen_letters_"))
        );
        let both = [server("a__b", "a"), server("a-b", "a")].join(", ");
        assert_eq!(levels_and_fix(&both), (vec![Warning], both));
    }

    #[test]
    fn is_quiet_where_roo_does_what_is_meant() {
        let fixture = r#"
@@ .roo/mcp.json
{"mcpServers": {
  "a": {"url": "https://example.com/sse", "name": "A", "enabled": true, "trust": false, "tools": ["*"]},
  "b": {"command": "bash", "args": ["-c", "run ${HOME}"], "transportType": "stdio", "cwd": "${workspaceFolder}"},
  "c": {"url": "https://example.com/mcp", "transport": "http"}
                                          ^^^^^^^^^^^ its key for this is `type`
}}
"#;
        assert!(crate::testing::assert_lint(&super::LINT, fixture).findings[0].fix.is_none());
    }

    #[test]
    fn zoo_reads_oauth_and_accepts_two_underscores() {
        let fixture = r#"
@@ .roo/roo-ls.yaml
target: zoo
@@ .roo/mcp.json
{"mcpServers": {
  "a__b": {"url": "https://example.com/mcp", "oauth": {"clientId": "a", "clientSecret": "b"}}
                                                                        ^^^^^^^^^^^^^^ Zoo drops `clientSecret`
}}
"#;
        crate::testing::assert_lint(&super::LINT, fixture);
    }

    #[test]
    fn two_names_must_not_become_one() {
        let servers = |one, other| format!(r#""{one}": {{"command": "a"}}, "{other}": {{"command": "b"}}"#);
        assert_eq!(levels_and_fix(&servers("docs.v2", "docsv2")).0, [Warning]);
        assert_eq!(levels_and_fix(&servers("文档", "地图")).0, [Warning]);
        assert_eq!(levels_and_fix(&servers("docs.v2", "docs-v2")).0, []);
    }
}
