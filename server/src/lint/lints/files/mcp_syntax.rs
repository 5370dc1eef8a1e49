use crate::lint::prelude::*;
use crate::model::mcp::McpFile;
use crate::text::is_blank;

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

const NO_SERVERS: &str = r#"{"mcpServers": {}}"#;

fn check(_: &Workspace, document: &Document, findings: &mut Findings) {
    if is_blank(document.text()) {
        let message = format!("an empty file is not JSON; write `{NO_SERVERS}`, or remove the file");
        let filling = Edit::replace(Span::new(0, document.text().len()), format!("{NO_SERVERS}\n"));
        findings
            .add(document.at(Span::at(0)), message)
            .consequence(super::NO_SERVER)
            .unsafe_edit("Write an empty list of servers", [filling]);
        return;
    }
    for error in &McpFile::of(&document.content).parsed.errors {
        let finding = findings.add(document.at(error.span), &error.message).consequence(super::NO_SERVER).repair(error);
        finding.fix = Fix::transcoding(document).or(finding.fix.take());
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn reports_each_error_and_fixes_it() {
        let fixture = r#"
@@ .roo/mcp.json
// Ours
^^^^^^^ comment
{"mcpServers": {"a": {"command": "a",}}}
                                    ^ Roo will start no server from this file
"#;
        crate::testing::assert_lint(&super::LINT, fixture).fixes_line_to(r#"{"mcpServers": {"a": {"command": "a"}}}"#);
    }
}
