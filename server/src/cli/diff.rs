//! `roo-ls diff`.

use super::{Outcome, context, output};
use crate::compare::{compare, render};
use crate::io::{self, Root, git};
use crate::prompt::Options;
use crate::workspace::Workspace;

const EXAMPLES: &str = "\
Examples:
  roo-ls diff HEAD                             What is not committed yet
  roo-ls diff main review                      One mode, against a branch
  roo-ls diff origin/main --format markdown    For a pull-request comment";

/// Show what changed for each mode since a git revision: prompt, tokens and permissions
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// The revision to compare the working tree with
    #[arg(value_name = "REV")]
    revision: String,

    /// Only these modes
    #[arg(value_name = "MODE")]
    modes: Vec<String>,

    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    #[default]
    #[value(alias = "pretty")]
    Text,
    Markdown,
    Json,
}

pub fn run(arguments: &Arguments) -> Outcome {
    let root = context::root()?;
    let after = shareable(&context::open(&root, false, Options::default())?, &git::ignored_files(&root)?);
    let copy = git::check_out(&root, &arguments.revision)?;
    let before = shareable(&io::open(&Root::at(copy.path())?, None, Options::default(), <_>::default()), &[]);

    for workspace in [&before, &after] {
        workspace.modes().unread.iter().try_for_each(|path| context::require_readable(workspace, path))?;
        workspace.modes().all.iter().find_map(|mode| workspace.prompt(mode).refusal_to_hold()).map_or(Ok(()), Err)?;
    }
    if let Some(slug) =
        arguments.modes.iter().find(|slug| before.modes().get(slug).or(after.modes().get(slug)).is_none())
    {
        return Err(after.modes().explain_unknown(slug).into());
    }
    let comparison = compare(&before, &after, &arguments.modes);
    match arguments.format {
        Format::Text => output::print(render::text(&comparison)),
        Format::Markdown => output::print(&*render::markdown(&comparison)),
        Format::Json => output::json(&comparison),
    }
}

/// The workspace without the files that git ignores. They are one person's own, and must not end up in a comment.
fn shareable(workspace: &Workspace, ignored: &[String]) -> Workspace {
    let snapshot = &workspace.snapshot;
    let is_ignored = |at: &str| ignored.iter().any(|own| crate::text::path::is_within(snapshot.real_path(at), own));
    workspace.with_snapshot(snapshot.without(is_ignored))
}
