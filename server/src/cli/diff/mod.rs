//! `roo-ls diff`.

mod sides;

use sides::Sides;

use super::{CommandResult, Exit, context, output};
use crate::compare::{compare, markdown, terminal};
use crate::git;
use crate::io::Root;
use crate::target::Target;
use crate::tasks::log::ObjectId;

const EXAMPLES: &str = "\
Examples:
  roo-ls diff HEAD                                What is not committed yet
  roo-ls diff main review                         One mode, against a branch
  roo-ls diff v1.0..v2.0                          Two commits
  roo-ls diff main... --stat                      This branch's own changes, a line for each mode
  roo-ls diff origin/main... --format markdown    For a pull-request comment
  roo-ls diff origin/main... --fail-on widening   Exit 1 if an agent may do more";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// The revision to compare the working tree with; REV... means --merge-base. A..B and A...B compare two commits
    #[arg(value_name = "REV")]
    revision: String,

    /// Only these modes
    #[arg(value_name = "MODE")]
    modes: Vec<String>,

    /// Compare with where the current branch left REV
    #[arg(long)]
    merge_base: bool,

    /// Also compare every nested workspace that git does not ignore
    #[arg(long)]
    recursive: bool,

    /// Print one line for each mode: its tokens, and what widens
    #[arg(long)]
    stat: bool,

    /// Exit with status 1 if there is such a difference
    #[arg(long, value_enum, value_name = "KIND")]
    fail_on: Option<Difference>,

    /// Judge the change for this program only, and not for both
    #[arg(long, value_enum)]
    target: Option<Target>,

    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Difference {
    /// One that is not shown to be harmless
    Widening,
    /// Any
    Change,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    #[default]
    #[value(alias = "pretty")]
    Text,
    Markdown,
    Json,
}

pub fn run(arguments: &Arguments) -> CommandResult {
    let root = context::announced_root()?;
    let (old, new) = commits(&root, arguments)?;
    let sides = Sides::load(&root, &old, new.as_ref(), arguments.target, arguments.recursive)?;
    let all = || sides.nested.values().chain([&sides.root]).flatten().flat_map(|side| &side.workspaces);
    if let Some(slug) = arguments.modes.iter().find(|slug| all().all(|side| side.modes().get(slug).is_none())) {
        return Err(sides.root[1].workspace().modes().explain_unknown(slug).into());
    }
    let comparison = compare(&sides.root, &sides.nested, &arguments.modes);
    let printed = match arguments.format {
        Format::Text => output::print(terminal::render(&comparison, arguments.stat, output::width())),
        Format::Markdown => output::print(&*markdown::render(&comparison, arguments.stat)),
        Format::Json => output::json(&comparison),
    };
    match arguments.fail_on {
        // A reader that has gone does not turn this into a pass.
        Some(Difference::Widening) if comparison.widens() => Ok(Exit::Failed),
        Some(Difference::Change) if comparison.has_change() => Ok(Exit::Failed),
        _ => printed,
    }
}

/// The old commit, and the new one unless that is the working tree.
fn commits(root: &Root, arguments: &Arguments) -> CommandResult<(ObjectId, Option<ObjectId>)> {
    let revision = &*arguments.revision;
    let from_merge_base = revision.split_once("...");
    let (old, new) = from_merge_base.or(revision.split_once("..")).unwrap_or((revision, ""));
    let commit = |name: &str| git::commit(root, if name.is_empty() { "HEAD" } else { name });
    let is_working_tree = new.is_empty() && (from_merge_base.is_some() || old == revision);
    let (mut old, new) = (commit(old)?, commit(new)?);
    if arguments.merge_base || from_merge_base.is_some() {
        old = git::merge_base(root, &old, &new)?;
    }
    Ok((old, (!is_working_tree).then_some(new)))
}
