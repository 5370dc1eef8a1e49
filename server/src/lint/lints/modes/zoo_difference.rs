use super::field_type::server_list;
use crate::lint::lints::files::mcp_server;
use crate::lint::prelude::*;
use crate::model::mcp::McpFile;
use crate::model::modes::Fault;
use crate::target::Target;

declare_lint! {
    /// Roo accepts a modes file or an `mcp.json` that Zoo Code rejects.
    ///
    /// Roo ignores `allowedMcpServers`. Zoo requires a list of names there, and otherwise drops every mode of the file.
    /// Roo also ignores a server's `oauth`, and Zoo starts no server of the file if that is invalid. This is reported if
    /// no `target` is set. With `target: zoo` it is a `field-type` or `mcp-server` error instead.
    LINT = {
        id: "zoo-difference", level: Warning, run: Each(&[Role::Modes, Role::Mcp], check),
        bad: "@@ .roomodes\ncustomModes:\n  - allowedMcpServers: docs",
        good: "@@ .roomodes\ncustomModes:\n  - allowedMcpServers: [docs]",
    }
}

fn check(workspace: &Workspace, document: &Document, findings: &mut Findings) {
    if workspace.named_target().is_some() {
        return;
    }
    if document.role == Role::Mcp {
        let file = McpFile::of(&document.content);
        if file.loads(workspace.target()) {
            for (span, message, _) in file.faults(Target::Zoo).map(|fault| mcp_server::problem(document.text(), &fault))
            {
                findings.add(document.at(span), message).consequence("Zoo will start no server from this file");
            }
        }
        return;
    }
    for fault in document.modes().zoo_faults() {
        let Fault::FieldType { owner, index, .. } = fault else { continue };
        server_list(document.text(), &owner.entries()[index], |span, message| findings.add(document.at(span), message))
            .consequence("Zoo will load none of the modes in this file");
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::Fixture;

    fn with(servers: &str, settings: &str) -> Fixture {
        let fixture = Fixture::default();
        let mode = "slug: a\n  name: A\n  roleDefinition: R.\n  whenToUse: W.\n  groups: [mcp]";
        fixture.write(".roomodes", format!("customModes:\n- {mode}\n  allowedMcpServers:{servers}\n"));
        fixture.write(".roo/roo-ls.yaml", settings);
        fixture
    }

    fn allowed(fixture: &Fixture) -> Option<Option<Vec<String>>> {
        fixture.workspace().modes().get("a").map(|mode| mode.allowed_mcp_servers.clone())
    }

    #[test]
    fn the_target_decides_the_verdict() {
        for servers in [" docs", "", " [1]", " {docs: true}", " '*'"] {
            let [unnamed, roo, zoo] = ["", "target: roo", "target: zoo"].map(|settings| with(servers, settings));
            assert_eq!(unnamed.findings(), [".roomodes:7 zoo-difference"], "{servers}");
            assert_eq!((roo.findings().len(), allowed(&roo)), (0, Some(None)), "{servers}");
            assert_eq!((zoo.findings(), allowed(&zoo)), (vec![".roomodes:7 field-type".into()], None), "{servers}");
        }
        assert_eq!(allowed(&with(" [docs]", "")), Some(None));
    }

    #[test]
    fn a_fix_allows_only_what_is_named() {
        for (servers, names) in [(" docs, db", &["docs", "db"][..]), (" # later", &[]), (" [1, 2]", &["1", "2"])] {
            let fixture = with(servers, "");
            fixture.fix(&super::LINT).write(".roo/roo-ls.yaml", "target: zoo");
            assert_eq!(allowed(&fixture).flatten().unwrap(), names);
        }
    }

    #[test]
    fn an_invalid_oauth_is_an_error_only_for_zoo() {
        let servers = r#"{"mcpServers": {"a": {"command": "a", "oauth": false}}}"#;
        for (settings, code) in
            [("", Some("zoo-difference")), ("target: roo", None), ("target: zoo", Some("mcp-server"))]
        {
            let fixture = Fixture::new(&format!("@@ .roo/mcp.json\n{servers}\n@@ .roo/roo-ls.yaml\n{settings}"));
            assert_eq!(fixture.findings(), Vec::from_iter(code.map(|code| format!(".roo/mcp.json:1 {code}"))));
        }
    }
}
