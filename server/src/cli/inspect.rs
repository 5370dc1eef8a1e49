//! `roo-ls inspect`.

use serde_json::json;

use super::roo_settings::RooSettings;
use super::{CommandResult, context, output};
use crate::inspect::{Inspector, page, terminal};
use crate::snapshot::Role;
use crate::text::path;
use crate::workspace::Workspace;

const EXAMPLES: &str = "\
Examples:
  roo-ls inspect                             All modes side by side
  roo-ls inspect code                        One mode's prompt, permissions and skipped files
  roo-ls inspect --format html > modes.html  An HTML page, with arrows for the hand-overs";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// The mode's slug; without it, all modes are compared
    mode: Option<String>,

    /// Put ~/.roo and the global modes and servers on the HTML page too
    #[arg(long, conflicts_with = "no_home")]
    home: bool,

    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,

    #[command(flatten)]
    roo: RooSettings,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    #[default]
    #[value(alias = "pretty")]
    Text,
    Json,
    Html,
}

pub fn run(arguments: &Arguments) -> CommandResult {
    let roo = &arguments.roo;
    let mut workspace =
        if arguments.format == Format::Html { roo.open_shareable(arguments.home)? } else { roo.open()? };
    context::warn_of_unsearched(&workspace);
    if !roo.outside {
        workspace = without_outside_text(workspace);
    }
    let inspector = Inspector::new(&workspace);
    let inspections = inspector.select(arguments.mode.as_deref())?;
    if arguments.format != Format::Text {
        inspector.check_size(&inspections)?;
    }
    match (arguments.format, &arguments.mode) {
        (Format::Html, _) => output::exact(&page::render(&workspace, &inspections, &inspector.common)),
        (Format::Json, Some(_)) => output::json(&inspections[0]),
        (Format::Json, None) => output::json(&json!({ "modes": inspections })),
        (Format::Text, Some(_)) => output::print(terminal::one(&workspace, &inspections[0], output::width())),
        (Format::Text, None) => {
            output::print(terminal::all(&inspections, &inspector.common, workspace.target(), output::width()))
        }
    }
}

/// Leaves out the files outside the workspace whose text would be shown. Rules stay, since only their size is shown.
fn without_outside_text(workspace: Workspace) -> Workspace {
    let snapshot = &workspace.snapshot;
    let is_shown =
        |file: &str| !matches!(snapshot.role(file), None | Some(Role::Rule | Role::RooIgnore | Role::Settings));
    let is_private =
        |file: &str| path::is_outside_or_git(snapshot.real_path(file)) && is_shown(file) && !snapshot.is_in_home(file);
    let Some((first, _)) = snapshot.entries().find(|(file, entry)| entry.is_file() && is_private(file)) else {
        return workspace;
    };
    output::warning(&format!("{first} is linked from outside the workspace; only `--outside` reads such files"));
    workspace.with_snapshot(snapshot.with_outside_files(is_private))
}
