use crate::lint::prelude::*;
use crate::model::mcp::McpFile;

declare_lint! {
    /// `.roo/mcp.json` is not strict JSON.
    ///
    /// Roo allows no comments, trailing commas or byte order mark here, and starts none of the file's servers.
    LINT = {
        id: "mcp-syntax", level: Error, run: Each(&[Role::Mcp], check),
        bad: concat!("@@ .roo/mcp.json\n", r#"{"mcpServers": {"docs": {"command": "docs-server",}}}"#),
        good: concat!("@@ .roo/mcp.json\n", r#"{"mcpServers": {"docs": {"command": "docs-server"}}}"#),
    }
}

fn check(_: &Workspace, document: &Document, findings: &mut Findings) {
    super::refuse_servers(document, &McpFile::of(&document.content).parsed.errors, findings);
}
