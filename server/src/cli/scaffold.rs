//! `roo-ls init`, `migrate`, `sync`, `import` and `export`.

use std::path::PathBuf;

use super::{CommandResult, Exit, context, output};
use crate::edits::{self, Proposal};
use crate::io::{self, Root};
use crate::lint::baseline;
use crate::prompt::Options;
use crate::snapshot::layout;
use crate::text::Page;

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  roo-ls init\n  roo-ls init --team")]
pub struct Init {
    /// Also add the six rooroo modes, their rules and .rooroo/
    #[arg(long)]
    team: bool,
}

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  roo-ls migrate --dry-run\n  roo-ls migrate --yaml\n  roo-ls migrate --cursor")]
pub struct Migrate {
    /// Also copy .roomodes to .roo/modes
    #[arg(long)]
    modes: bool,

    /// With --modes: write one file for each mode
    #[arg(long, requires = "modes")]
    split: bool,

    /// Also rewrite a JSON modes file as YAML
    #[arg(long)]
    yaml: bool,

    /// Also copy Cursor's rules: those that always apply as rules, the others as skills
    #[arg(long)]
    cursor: bool,

    /// Say what would be done, and change nothing
    #[arg(long)]
    dry_run: bool,

    /// Also move files that are shadowed only by your own ~/.roo
    #[arg(long)]
    no_home: bool,
}

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  roo-ls sync\n  roo-ls sync --dry-run")]
pub struct Sync {
    /// Say what would be done, and change nothing
    #[arg(long)]
    dry_run: bool,
}

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  roo-ls import review.yaml --dry-run\n  roo-ls import review.yaml --force")]
pub struct Import {
    /// A file that Roo or `roo-ls export` wrote
    file: PathBuf,

    /// Overwrite a mode or a rule of the same name. No file is ever deleted
    #[arg(long)]
    force: bool,

    /// Say what would be done, and change nothing
    #[arg(long)]
    dry_run: bool,
}

#[derive(clap::Args)]
#[command(after_help = "Example:\n  roo-ls export review > review.yaml")]
pub struct Export {
    /// The mode's slug
    mode: String,

    /// Leave out ~/.roo and the global modes
    #[arg(long)]
    no_home: bool,
}

pub fn init(arguments: &Init) -> CommandResult {
    let root = context::root()?;
    let workspace = context::open(&root, false, Options::default())?;
    apply_and_print(&root, &edits::init(&workspace, arguments.team)?, false)?;
    output::status(if arguments.team {
        "Next: `roo-ls queue add --mode rooroo-developer --goal \"…\"`, or pick the Navigator mode in Roo."
    } else {
        "Next: write your rules in .roo/rules/, then see them with `roo-ls preview code`."
    });
    Ok(Exit::Success)
}

pub fn migrate(arguments: &Migrate) -> CommandResult {
    let root = context::root()?;
    let workspace = context::open(&root, !arguments.no_home, Options { outside: true, ..Options::default() })?;
    let options = edits::MigrateOptions { modes: arguments.modes, split: arguments.split, yaml: arguments.yaml };
    let mut proposal = edits::migrate(&workspace, options)?;
    if arguments.cursor {
        let (rules, errors) = io::cursor::rules(&root);
        if rules.is_empty() && errors.is_empty() {
            proposal.remarks.push("there is no .cursorrules, and no rule in .cursor/rules/".into());
        }
        proposal.remarks.extend(errors.into_iter().map(|error| error.to_string()));
        edits::cursor::copy(&workspace, &rules, &mut proposal)?;
    }
    proposal.remarks.extend(edits::left_behind(&workspace, arguments.cursor));
    if let Some(change) = baseline::carry_over(&workspace, &proposal.plan)? {
        proposal.plan.apply(&change);
    }
    apply_and_print(&root, &proposal, arguments.dry_run)
}

pub fn sync(arguments: &Sync) -> CommandResult {
    let root = context::root()?;
    let workspace = context::open(&root, false, Options::default())?;
    apply_and_print(&root, &edits::sync::sync(&workspace)?, arguments.dry_run)
}

pub fn import(arguments: &Import) -> CommandResult {
    let (root, name) = (context::root()?, arguments.file.display().to_string());
    let workspace = context::open(&root, false, Options::default())?;
    context::require_readable(&workspace, layout::ROOMODES)?;
    if arguments.file.exists() && !arguments.file.is_file() {
        return Err(format!("{name} is not a regular file; save the export, and name that file").into());
    }
    let export = io::read_content(&arguments.file, &name)?;
    let proposal =
        edits::import(&workspace, &name, &export, arguments.force).map_err(|error| error.describe("--force"))?;
    apply_and_print(&root, &proposal, arguments.dry_run)
}

pub fn export(arguments: &Export) -> CommandResult {
    let workspace = context::open(&context::root()?, !arguments.no_home, Options::default())?;
    context::require_readable_modes(&workspace)?;
    let export = edits::export(&workspace, &arguments.mode)?;
    let printed = output::exact(&export.text);
    export.remarks.iter().for_each(|remark| output::note(remark));
    printed
}

fn apply_and_print(root: &Root, proposal: &Proposal, is_dry_run: bool) -> CommandResult {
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
