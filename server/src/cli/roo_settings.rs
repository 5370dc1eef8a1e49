//! Flags for what Roo keeps in its own settings, where roo-ls cannot see it.

use super::{CommandResult, context, output};
use crate::prompt::Options;
use crate::target::Target;
use crate::workspace::Workspace;

#[derive(clap::Args)]
#[command(next_help_heading = "Roo's settings")]
pub struct RooSettings {
    /// The program to assume, overriding `target` in the settings
    #[arg(long, value_enum)]
    target: Option<Target>,

    /// Leave out ~/.roo, and the global modes and servers
    #[arg(long)]
    pub no_home: bool,

    /// Also show what a link leads to outside the workspace
    #[arg(long)]
    pub outside: bool,

    /// The language of Roo's interface
    #[arg(long, value_name = "TAG", default_value = "en")]
    language: String,

    /// The "Custom Instructions for All Modes"
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    global_instructions: Option<String>,

    /// Also read the .roo folders of subfolders
    #[arg(long)]
    subfolder_rules: bool,

    /// Leave out AGENTS.md, AGENT.md and AGENTS.local.md
    #[arg(long)]
    no_agent_rules: bool,
}

impl RooSettings {
    /// Opens the current workspace as Roo reads it, which includes following links that lead outside.
    pub fn open(&self) -> CommandResult<Workspace> {
        self.open_with(!self.no_home, true)
    }

    /// Opens it for output that others may see: nothing outside is read, unless it is asked for.
    pub fn open_shareable(&self, with_home: bool) -> CommandResult<Workspace> {
        let workspace = self.open_with(with_home, self.outside)?;
        for link in workspace.snapshot.links_out().filter(|_| !self.outside) {
            output::warning(&format!("{link} leads out of the workspace and is left out; `--outside` keeps it"));
        }
        Ok(workspace)
    }

    fn open_with(&self, with_home: bool, outside: bool) -> CommandResult<Workspace> {
        let options = Options {
            target: self.target,
            language: self.language.clone(),
            global_instructions: self.global_instructions.clone().unwrap_or_default(),
            subfolder_rules: self.subfolder_rules,
            agent_rules: !self.no_agent_rules,
            outside,
            ..Options::default()
        };
        let workspace = context::open(&context::announced_root()?, with_home, options)?;
        context::require_readable_modes(&workspace)?;
        Ok(workspace)
    }
}
