//! `roo-ls diff`.

use rustc_hash::FxHashSet;

use super::{CommandResult, Exit, context, output};
use crate::compare::{compare, markdown, terminal};
use crate::git;
use crate::io::{self, Root};
use crate::prompt::Options;
use crate::snapshot::Role;
use crate::target::Target;
use crate::text::{path, words};
use crate::workspace::Workspace;

const EXAMPLES: &str = "\
Examples:
  roo-ls diff HEAD                                What is not committed yet
  roo-ls diff main review                         One mode, against a branch
  roo-ls diff main... --stat                      This branch's own changes, a line for each mode
  roo-ls diff origin/main... --format markdown    For a pull-request comment
  roo-ls diff origin/main... --fail-on widening   Exit 1 if an agent may do more";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// The revision to compare the working tree with; REV... means --merge-base
    #[arg(value_name = "REV")]
    revision: String,

    /// Only these modes
    #[arg(value_name = "MODE")]
    modes: Vec<String>,

    /// Compare with where the current branch left REV
    #[arg(long)]
    merge_base: bool,

    /// Print one line for each mode: its tokens, and what widens
    #[arg(long)]
    stat: bool,

    /// Exit with status 1 if there is such a difference
    #[arg(long, value_enum, value_name = "KIND")]
    fail_on: Option<Difference>,

    /// The program to follow, in place of the one in the settings
    #[arg(long, value_enum)]
    target: Option<Target>,

    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Difference {
    /// Something can be done that could not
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
    let (root, options) = (context::announced_root()?, Options { target: arguments.target, ..Options::default() });
    let after = shareable(&context::open(&root, false, options.clone())?, &git::ignored_files(&root)?);
    let branch = arguments.revision.strip_suffix("...");
    let mut commit = git::commit(&root, branch.unwrap_or(&arguments.revision))?;
    if arguments.merge_base || branch.is_some() {
        commit = git::merge_base(&root, &commit)?;
    }
    let copy = git::check_out(&root, &commit)?;
    let before = io::open(&Root::at(copy.folder.path())?, None, options, <_>::default());

    [&before, &after].into_iter().try_for_each(require_whole)?;
    if let Some(slug) =
        arguments.modes.iter().find(|slug| before.modes().get(slug).or(after.modes().get(slug)).is_none())
    {
        return Err(after.modes().explain_unknown(slug).into());
    }
    let mut comparison = compare(&before, &after, &arguments.modes);
    comparison.not_compared.extend(copy.absent_submodules);
    let printed = match arguments.format {
        Format::Text if arguments.stat => output::print(terminal::stat(&comparison)),
        Format::Text => output::print(terminal::whole(&comparison)),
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

/// Stops the command if a file that reaches the modes could not be read.
fn require_whole(workspace: &Workspace) -> CommandResult<()> {
    let snapshot = &workspace.snapshot;
    let is_compared = |at: &&str| snapshot.role(at).is_some_and(|role| role != Role::Rule && !is_of_tasks(at));
    let too_large =
        snapshot.entries().map(|(at, _)| at).filter(|at| snapshot.exceeded(at).is_some()).filter(is_compared);
    let unreadable = workspace.unreadable().map(|(at, _)| at).filter(|at| !is_of_tasks(at));
    too_large.chain(unreadable).try_for_each(|at| context::require_readable(workspace, at))?;
    Ok(workspace
        .modes()
        .all
        .iter()
        .find_map(|mode| workspace.prompt(mode).refusal_if_oversized())
        .map_or(Ok(()), Err)?)
}

fn is_of_tasks(at: &str) -> bool {
    path::is_within(at, crate::tasks::FOLDER)
}

/// The workspace without the files that git ignores, or keeps for itself in a submodule. They are one person's own, and must not end up in a comment.
fn shareable(workspace: &Workspace, ignored: &[String]) -> Workspace {
    let (snapshot, ignored) = (&workspace.snapshot, FxHashSet::from_iter(ignored.iter().map(String::as_str)));
    let is_ignored = |at: &str| {
        is_of_tasks(at)
            || at.split('/').any(|name| name == path::GIT)
            || [at, snapshot.real_path(at)].into_iter().flat_map(path::with_folders).any(|at| ignored.contains(at))
    };
    let own = snapshot
        .entries()
        .map(|(at, _)| at)
        .filter(|at| snapshot.role(at).is_some() && !is_of_tasks(at) && is_ignored(at));
    if let own @ [_, ..] = &own.collect::<Vec<_>>()[..] {
        let count = words::count(own.len(), "file");
        output::note(&format!("the comparison leaves out {count} that git ignores, such as {}", own[0]));
    }
    workspace.with_snapshot(snapshot.without(is_ignored))
}
