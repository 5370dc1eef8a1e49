//! `roo-ls queue`.

use super::links::{self, Links};
use super::list::{self, MOST_NAMED, name_unreadable};
use crate::cli::output::{self, Format};
use crate::cli::{Outcome, context};
use crate::edits::task::NewTask;
use crate::io::Root;
use crate::io::queue;
use crate::prompt::Options;
use crate::tasks::{self, QUEUE, REJECTED};
use crate::text::words;

const EXAMPLES: &str = "\
Examples:
  roo-ls queue add --mode rooroo-developer --goal \"Reject negative amounts\" --link src/pay.py:12-30
  roo-ls queue list
  roo-ls queue move 3f9a 1

Wherever an ID is asked for, any part of it will do that no other id has.";

const ADD_EXAMPLES: &str = "\
Examples:
  roo-ls queue add --mode rooroo-developer --goal \"Reject negative amounts\" --link src/pay.py:12-30
  roo-ls queue add --mode rooroo-analyzer --goal \"Find out why the import is slow\" --front
  roo-ls queue add --mode rooroo-documenter --briefing notes/release.md";

/// Add, list and rearrange the tasks in .rooroo/queue.jsonl
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Write a briefing, queue its task, and print the task's id
    #[command(after_help = ADD_EXAMPLES)]
    Add(Add),
    /// Show the tasks, next first, with open questions and lost tasks
    #[command(after_help = "Example:\n  roo-ls queue list --format json | jq -r '.tasks[].taskId'")]
    List {
        /// How to print the result
        #[arg(long, value_enum, default_value_t)]
        format: Format,
    },
    /// Take a task out; its briefing stays, and `retry` puts it back
    #[command(after_help = "Example:\n  roo-ls queue remove 3f9a")]
    Remove {
        /// The task's id, or a unique part of it
        id: String,
    },
    /// Put a task back from the log: a failed one first, any other last
    #[command(after_help = "Example:\n  roo-ls queue retry 3f9a")]
    Retry {
        /// The task's id, or a unique part of it
        id: String,
    },
    /// Give a task another place
    #[command(after_help = "Example:\n  roo-ls queue move 3f9a 1")]
    Move {
        /// The task's id, or a unique part of it
        id: String,
        /// Its new place, counted from 1
        position: usize,
    },
    /// Give a task to another expert
    #[command(after_help = "Example:\n  roo-ls queue assign 3f9a rooroo-analyzer")]
    Assign {
        /// The task's id, or a unique part of it
        id: String,
        /// One of the experts
        mode: String,
    },
    /// Leave one object on each line, and move what cannot be read to .rooroo/queue.rejected
    #[command(after_help = "Example:\n  roo-ls queue repair")]
    Repair,
}

#[derive(clap::Args)]
struct Add {
    /// The expert: rooroo-developer, rooroo-analyzer or rooroo-documenter, unless the settings list others
    #[arg(long)]
    mode: String,

    /// What is wanted
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, required_unless_present = "briefing")]
    goal: Option<String>,

    #[command(flatten)]
    links: Links,

    /// Queue a briefing that exists, with its own goal unless one is given
    #[arg(long, value_name = "PATH", conflicts_with = "link")]
    briefing: Option<String>,

    /// Make the task a step of this plan, so that it follows the step before it unasked
    #[arg(long, value_name = "ID")]
    plan: Option<String>,

    /// Put the task first instead of last
    #[arg(long)]
    front: bool,
}

pub fn run(arguments: Arguments) -> Outcome {
    let root = context::root()?;
    let said = match arguments.action {
        Action::List { format } => return list::run(&root, format),
        Action::Repair => return repair(&root),
        Action::Add(arguments) => return add(&root, arguments),
        Action::Remove { id } => format!("Removed {}", queue::change_task(&root, |file, log| file.remove(&id, log))?),
        Action::Retry { id } => format!("Put back {}", queue::change_task(&root, |file, log| file.retry(&id, log))?),
        Action::Move { id, position } => {
            let id = queue::change_task(&root, |file, log| file.move_to(&id, position, log))?;
            format!("Moved {id} to position {position}")
        }
        Action::Assign { id, mode } => {
            let workspace = context::open(&root, false, Options::default())?;
            tasks::check_expert(&workspace.settings().experts, &mode)?;
            format!("Assigned {} to {mode}", queue::change_task(&root, |file, log| file.assign(&id, &mode, log))?)
        }
    };
    queue::read(&root).iter().for_each(|file| name_unreadable(&file.queue));
    output::line(said)
}

fn add(root: &Root, arguments: Add) -> Outcome {
    let workspace = context::open(root, false, Options::default())?;
    let request = NewTask {
        links: arguments.links.resolve(root, &workspace)?,
        briefing: arguments.briefing.map(|typed| links::locate(root, &typed)).transpose()?,
        mode: arguments.mode,
        goal: arguments.goal.unwrap_or_default(),
        plan: arguments.plan,
        front: arguments.front,
    };
    let id = queue::add(root, &workspace, &request)?;
    let printed = output::line(&id);
    if request.briefing.is_none() {
        output::note(&format!("add details and acceptance criteria to {}", tasks::briefing_path(&id)));
    }
    if !workspace.knows_mode(&request.mode) {
        output::warning(&format!(
            "this workspace does not define `{}` yet; `roo-ls init --team` adds the team",
            request.mode
        ));
    }
    if workspace.queue().unreadable().next().is_some() {
        queue::read(root).iter().for_each(|file| name_unreadable(&file.queue));
    }
    printed
}

fn repair(root: &Root) -> Outcome {
    let mut unreadable = Vec::new();
    let change = queue::change(root, |current| {
        unreadable = current.queue.unreadable().collect();
        current.repair()
    })?;
    for (line, cause) in unreadable.iter().take(MOST_NAMED) {
        output::warning(&format!("{QUEUE}:{line}: {cause}; it is now in {REJECTED}"));
    }
    output::print(&*match (change.splices.len(), unreadable.len()) {
        (0, _) => "There is nothing to repair.\n".to_owned(),
        (rows, 0) => format!("Repaired {}\n", words::count(rows, "line")),
        (rows, moved) => format!("Repaired {}, and moved {moved} of them to {REJECTED}\n", words::count(rows, "line")),
    })
}
