use crate::lint::prelude::*;
use crate::model::mcp::McpFile;

declare_lint! {
    /// A server in `.roo/mcp.json` breaks Roo's schema.
    ///
    /// One invalid server, even a disabled one, makes Roo refuse the whole file. A server has either a `command`, with
    /// `args` and `env`, or a `url`, with `headers` and the `type` `streamable-http` or `sse`. Every value in `args`,
    /// `env` and `headers` is text, and `timeout` is in seconds.
    LINT = {
        id: "mcp-server", level: Error, run: Each(&[Role::Mcp], check),
        bad: concat!("@@ .roo/mcp.json\n", r#"{"mcpServers": {"web": {"type": "http", "url": "https://example.com/mcp", "timeout": 30000}}}"#),
        good: concat!("@@ .roo/mcp.json\n", r#"{"mcpServers": {"web": {"type": "streamable-http", "url": "https://example.com/mcp", "timeout": 30}}}"#),
    }
}

fn check(_: &Workspace, document: &Document, findings: &mut Findings) {
    super::refuse_servers(document, &McpFile::of(&document.content).faults, findings);
}
