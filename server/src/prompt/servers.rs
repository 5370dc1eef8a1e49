//! The MCP servers that Roo starts: the project's, and the global ones that the project does not override.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::{Options, Reason, Skipped};
use crate::model::mcp::{self, McpFile};
use crate::snapshot::{Snapshot, layout};
use crate::syntax::Node;
use crate::target::Target;
use crate::text::{secrets, words};

#[derive(Debug)]
pub struct Server {
    pub name: Arc<str>,
    pub path: String,
    pub node: Node,
}

impl Server {
    /// The strings in the list under `key`, such as `alwaysAllow`.
    pub fn list(&self, key: &str) -> impl Iterator<Item = &str> {
        self.node.get(key).into_iter().flat_map(Node::items).filter_map(Node::as_str)
    }

    /// Its URL or its command line, without credentials.
    pub fn launch(&self) -> String {
        let parts = ["url", "command"].into_iter().filter_map(|key| self.node.text(key)).chain(self.list("args"));
        let quoted = |part: String| if part.contains(char::is_whitespace) { format!("'{part}'") } else { part };
        secrets::mask_arguments(parts).into_iter().map(quoted).collect::<Vec<_>>().join(" ")
    }
}

#[derive(Debug, Default)]
pub struct Servers {
    /// Those that are not disabled.
    pub all: Vec<Server>,
    pub skipped: Vec<Skipped>,
    /// Whether Roo refuses a whole file.
    pub is_refused: bool,
}

impl Servers {
    pub fn load(snapshot: &Snapshot, options: &Options, target: Target) -> Self {
        let (mut found, mut taken) = (Self::default(), FxHashSet::default());
        for path in [layout::MCP].into_iter().chain(snapshot.places.global_servers.as_deref().filter(|_| options.home))
        {
            let Some(file) = Skipped::read(snapshot, path, &mut found.skipped).map(|text| McpFile::of(text)) else {
                continue;
            };
            let mut skip = |cause: String| found.skipped.push(Skipped::new(path, Reason::Other(cause)));
            // If the global file is invalid, Roo still tries each of its servers. It does not do that for the
            // project's.
            if !file.loads(target) && (path == layout::MCP || !file.parsed.errors.is_empty()) {
                skip("Roo refuses it, and starts none of its servers; `roo-ls --check` says why".into());
                found.is_refused = true;
                continue;
            }
            let in_order: Vec<_> = file.servers().collect();
            for entry in in_order.into_iter().rev() {
                let name = words::excerpt(&entry.name, 60);
                if !mcp::server_faults(entry, target).is_empty() {
                    skip(format!("Roo refuses the server `{name}`; `roo-ls --check --home` says why"));
                } else if !taken.insert(entry.name.clone()) {
                    skip(format!("the server `{name}` of {} takes precedence", layout::MCP));
                } else if mcp::is_disabled(&entry.value) {
                    skip(format!("the server `{name}` is disabled"));
                } else {
                    found.all.push(Server {
                        name: entry.name.clone(),
                        path: path.to_owned(),
                        node: entry.value.clone(),
                    });
                }
            }
        }
        found
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_server_is_shown_without_its_keys() {
        let fixture = crate::testing::Fixture::new(
            r#"@@ .roo/mcp.json
{"mcpServers": {"a": {"command": "npx", "args": ["--api-key", "short", "--token=abc", "--key", "${env:K}", "a b", "--port", "1"]},
"b": {"url": "https://example.com/mcp?apiKey=abc&page=2"}, "off": {"command": "c", "disabled": true}}}"#,
        );
        let launches: Vec<_> = fixture.workspace().servers().all.iter().map(super::Server::launch).collect();
        assert_eq!(
            launches,
            [
                "npx --api-key *** --token=*** --key ${env:K} 'a b' --port 1",
                "https://example.com/mcp?apiKey=***&page=2"
            ]
        );
    }
}
