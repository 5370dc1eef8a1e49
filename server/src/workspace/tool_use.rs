//! Whether a mode can use a tool.

use super::Workspace;
use crate::model::modes::Mode;
use crate::prompt::Server;
use crate::target::tools::{self, Offer, REMOVED, TOOLS};
use crate::text::{path, words};

/// A tool that someone has asked about.
pub enum Tool<'a> {
    BuiltIn(&'static tools::Tool),
    /// An MCP server, or one of its tools by its full name (`mcp--<server>--<tool>`).
    OfServer(&'a Server, Option<&'a str>),
    /// A file of custom tools.
    Custom(&'a str),
}

impl Workspace {
    /// The built-in tool, `mcp--<server>--<tool>`, server or file of custom tools that has this name.
    pub fn tool<'a>(&'a self, name: &'a str) -> Result<Tool<'a>, String> {
        let servers = &self.servers().all;
        let of_server = |server: &'a Server| {
            if tools::is_of_server(name, &server.name) {
                return Some(Tool::OfServer(server, Some(name)));
            }
            (*server.name == *name).then_some(Tool::OfServer(server, None))
        };
        let custom = self.commands().tools.iter().find(|file| path::split_extension(path::name(file)).0 == name);
        let found = tools::find(name).map(Tool::BuiltIn).or_else(|| servers.iter().find_map(of_server));
        found.or(custom.map(|file| Tool::Custom(file))).ok_or_else(|| {
            let (program, typed) = (self.target(), words::excerpt(name, 80));
            if let Some((_, release, instead)) = REMOVED.iter().find(|(removed, ..)| *removed == name) {
                return format!("`{name}` was removed in Roo {release}; use {instead}");
            }
            let known = TOOLS.iter().map(|tool| tool.name).chain(servers.iter().map(|server| &*server.name));
            match words::nearest(name, known) {
                None => format!(
                    "{program} has no tool `{typed}`; name a built-in one, a server that starts, or `mcp--<server>--<tool>`"
                ),
                nearest => format!("{program} has no tool `{typed}`{}", words::did_you_mean(nearest)),
            }
        })
    }

    /// Why `mode` cannot use `tool`; `None` if it can.
    pub fn tool_obstacle(&self, mode: &Mode, tool: &Tool<'_>) -> Option<String> {
        let group = tool.group()?;
        match *tool {
            _ if mode.group(group).is_none() => Some(format!("it has no `{group}` group")),
            Tool::OfServer(server, _) if !mode.may_use_server(&server.name) => {
                Some("its `allowedMcpServers` leaves the server out".into())
            }
            Tool::OfServer(server, Some(name)) if lists(server, "disabledTools", name) => {
                Some(format!("the tool is in `disabledTools` in {}", self.shown(&server.path)))
            }
            _ if group == "mcp" && self.servers_of(mode).next().is_none() => Some("it can use no server".into()),
            _ => None,
        }
    }
}

impl Tool<'_> {
    /// The group that grants it. `None` if every mode has it.
    pub fn group(&self) -> Option<&'static str> {
        match self {
            Self::BuiltIn(tool) => tool.group,
            Self::OfServer(..) => Some("mcp"),
            Self::Custom(_) => None,
        }
    }

    /// A note about the tool that applies to every mode that can use it.
    pub fn remark(&self) -> Option<String> {
        match *self {
            Self::BuiltIn(tools::Tool { offer: Offer::If(condition), .. }) => {
                Some(format!("It also requires {condition}."))
            }
            Self::BuiltIn(_) | Self::OfServer(_, None) => None,
            Self::OfServer(server, Some(name)) if lists(server, "alwaysAllow", name) => {
                Some("It needs no approval.".into())
            }
            Self::OfServer(..) => Some("Only the running server can tell whether it has this tool.".into()),
            Self::Custom(file) => {
                Some(format!("It also requires the experiment for custom tools, and {file} must export it."))
            }
        }
    }
}

fn lists(server: &Server, key: &str, name: &str) -> bool {
    server.list(key).any(|tool| tools::mcp_tool_name(&server.name, tool) == name)
}
