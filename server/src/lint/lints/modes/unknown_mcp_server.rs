use crate::lint::prelude::*;
use crate::model::mcp::McpFile;
use crate::target::fields::SERVERS_KEY;

declare_lint! {
    /// A mode's `allowedMcpServers` misspells a server, or has no effect.
    ///
    /// Zoo compares the names exactly, and an unknown one allows nothing. A name that resembles none in `.roo/mcp.json` may be a global server's, and is not reported. Without the `mcp` group a mode can use no server at all.
    LINT = {
        id: "unknown-mcp-server", level: Info, run: Each(&[Role::Modes], check),
        bad: concat!("@@ .roomodes\ncustomModes:\n  - { groups: [mcp], allowedMcpServers: [dosc] }\n@@ .roo/mcp.json\n", r#"{"mcpServers": {"docs": {"command": "docs"}}}"#),
        good: concat!("@@ .roomodes\ncustomModes:\n  - { groups: [mcp], allowedMcpServers: [docs] }\n@@ .roo/mcp.json\n", r#"{"mcpServers": {"docs": {"command": "docs"}}}"#),
    }
}

/// The maximum number of comparisons between listed names and server names.
const MAX_COMPARISONS: usize = 200_000;

fn check(workspace: &Workspace, document: &Document, findings: &mut Findings) {
    let file = document.modes();
    let mcp = workspace.snapshot.content(layout::MCP).map(|content| McpFile::of(content));
    let servers: Vec<&str> = mcp.iter().flat_map(|file| file.servers()).map(|server| &*server.name).collect();
    let mut left = MAX_COMPARISONS / servers.len().max(1);
    for mode in file.declared() {
        let Some(list) = mode.node.entry(SERVERS_KEY).filter(|list| !list.value.items().is_empty()) else { continue };
        // If the file does not load, its groups may be invalid and may be meant to include `mcp`.
        if file.loads() && !mode.groups().any(|group| group.name() == Some("mcp")) {
            let message = format!("{} has no `mcp` group, so it can use none of these servers", mode.title());
            findings.add(document.at(list.key.span), message);
            continue;
        }
        for (node, name) in list.value.items().iter().take(left).filter_map(|node| Some((node, node.as_str()?))) {
            left -= 1;
            let is_listed =
                |server: &&str| list.value.items().iter().take(100).any(|item| item.as_str() == Some(server));
            let nearest = words::nearest(name, servers.iter().copied());
            let Some(meant) = nearest.filter(|meant| !servers.contains(&name) && !is_listed(meant)) else { continue };
            let (name, shown) = (words::excerpt(name, 60), words::excerpt(meant, 60));
            findings
                .add(document.at(node.span), format!("{} has no server `{name}`; did you mean `{shown}`?", layout::MCP))
                .unsafe_edit(format!("Change it to `{shown}`"), [edit::set_string(document.text(), node, meant)]);
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_name_may_be_that_of_a_global_server() {
        let fixture = r#"
@@ .roomodes
customModes:
  - { slug: a, name: A, roleDefinition: R, groups: [mcp], allowedMcpServers: [Docs, mine, db, db2] }
                                                                              ^^^^ did you mean `docs`?
  - { slug: b, name: B, roleDefinition: R, groups: [], allowedMcpServers: [docs] }
                                                       ^^^^^^^^^^^^^^^^^ has no `mcp` group
  - { slug: c, name: C, roleDefinition: R, groups: [], allowedMcpServers: [] }
@@ .roo/mcp.json
{"mcpServers": {"docs": {"command": "a"}, "db": {"command": "b"}}}
"#;
        let fixed = crate::testing::assert_lint(&super::LINT, fixture).fixture.read(".roomodes");
        assert!(fixed.contains("[docs, mine, db, db2]"));
    }
}
