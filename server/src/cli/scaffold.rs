//! `roo-ls init` and `roo-ls migrate`.

use super::{Outcome, Status, context, output};
use crate::edits::{self, Proposal};
use crate::io::Root;
use crate::prompt::Options;
use crate::text::Page;

/// Start a .roo folder with settings; never overwrites
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  roo-ls init\n  roo-ls init --team")]
pub struct Init {
    /// Also add the six rooroo modes, their rules and .rooroo/
    #[arg(long)]
    team: bool,
}

/// Move .roorules* and .clinerules* into .roo/rules*/
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  roo-ls migrate --dry-run\n  roo-ls migrate --yaml")]
pub struct Migrate {
    /// Also copy .roomodes to .roo/modes
    #[arg(long)]
    modes: bool,

    /// Also rewrite a JSON modes file as YAML
    #[arg(long)]
    yaml: bool,

    /// Say what would be done, and change nothing
    #[arg(long)]
    dry_run: bool,

    /// Also move files that only your own ~/.roo switches off
    #[arg(long)]
    no_home: bool,
}

pub fn init(arguments: &Init) -> Outcome {
    let root = context::root()?;
    let workspace = context::open(&root, false, Options::default())?;
    carry_out(&root, &edits::init(&workspace, arguments.team)?, false)?;
    output::say(if arguments.team {
        "Next: `roo-ls queue add --mode rooroo-developer --goal \"…\"`, or pick the Navigator mode in Roo."
    } else {
        "Next: write your rules in .roo/rules/, then see them with `roo-ls preview code`."
    });
    Ok(Status::Fine)
}

pub fn migrate(arguments: &Migrate) -> Outcome {
    let root = context::root()?;
    let workspace = context::open(&root, !arguments.no_home, Options { outside: true, ..Options::default() })?;
    let options = edits::MigrateOptions { modes: arguments.modes, yaml: arguments.yaml };
    carry_out(&root, &edits::migrate(&workspace, options)?, arguments.dry_run)
}

fn carry_out(root: &Root, proposal: &Proposal, is_dry_run: bool) -> Outcome {
    let plan = &proposal.plan;
    if !is_dry_run {
        root.apply(plan)?;
    }
    let verb = |done: &str, planned: &str| if is_dry_run { format!("Would {planned}") } else { done.to_owned() };
    let moves = plan.moves.iter().map(|(from, to)| format!("{} {from} to {to}", verb("Moved", "move")));
    let files = plan.files.iter().map(|(path, written)| match written.before {
        None => format!("{} {path}", verb("Created", "create")),
        Some(_) => format!("{} {path}", verb("Changed", "change")),
    });
    let printed = if plan.is_empty() {
        output::line("There is nothing to do.")
    } else {
        output::print(Page::from_iter(moves.chain(files)))
    };
    proposal.remarks.iter().for_each(|remark| output::note(remark));
    printed
}
