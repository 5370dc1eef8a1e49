//! `roo-ls queue`.

use super::handover::{Dispatch, Report};
use super::links::{self, Links};
use super::list::{self, MAX_NAMED, warn_of_unreadable};
use super::run::parse_count;
use crate::cli::output::{self, Format};
use crate::cli::{CommandResult, context};
use crate::edits::task::{self, NewTask};
use crate::io::Root;
use crate::io::queue;
use crate::prompt::Options;
use crate::tasks::{self, LogSummary, QUEUE, QueueFile, REJECTED, Task, TaskBoard, Transition};
use crate::text::words;

pub const EXAMPLES: &str = "\
Examples:
  roo-ls queue add --mode rooroo-developer --goal \"Reject negative amounts\" --link src/pay.py:12-30
  roo-ls queue list
  roo-ls queue move 3f9a 1

Wherever an ID is asked for, any part of it will do that no other id has.";

const ADD_EXAMPLES: &str = "\
Examples:
  roo-ls queue add --mode rooroo-developer --goal \"Reject negative amounts\" --link src/pay.py:12-30
  roo-ls queue add --mode rooroo-analyzer --goal \"Find out why the import is slow\" --front
  roo-ls queue add --mode rooroo-documenter --goal \"Describe refunds\" --after 3f9a
  roo-ls queue add --mode rooroo-documenter --briefing notes/release.md";

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum Action {
    /// Write a briefing, queue its task, and print the task's id
    #[command(after_help = ADD_EXAMPLES)]
    Add(Add),
    /// Show the tasks, next first, with open questions, and failed and lost tasks
    #[command(after_help = "Example:\n  roo-ls queue list --format json | jq -r '.tasks[].taskId'")]
    List {
        /// How to print the result
        #[arg(long, value_enum, default_value_t)]
        format: Format,
    },
    /// Remove a task from the queue, or dismiss what `status` says about it; `retry` puts it back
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
    /// Move a task to another position
    #[command(after_help = "Example:\n  roo-ls queue move 3f9a 1")]
    Move {
        /// The task's id, or a unique part of it
        id: String,
        /// Its new position, counted from 1
        #[arg(value_parser = parse_count, allow_negative_numbers = true)]
        position: usize,
    },
    /// Assign a task to another expert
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
    /// Start the next task for an agent in the editor, and print its mode and its message
    Dispatch(Dispatch),
    /// Verify and log the final answer of a task that was dispatched
    Report(Report),
}

#[derive(clap::Args)]
pub struct Add {
    /// The expert: rooroo-developer, rooroo-analyzer or rooroo-documenter, unless the settings list others
    #[arg(long)]
    mode: String,

    /// What the expert is to achieve
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, required_unless_present = "briefing")]
    goal: Option<String>,

    #[command(flatten)]
    links: Links,

    /// Queue a briefing that exists, with its own goal unless one is given
    #[arg(long, value_name = "PATH", conflicts_with = "link")]
    briefing: Option<String>,

    /// Make the task a step of this plan, so that it starts once the step before it is done
    #[arg(long, value_name = "ID")]
    plan: Option<String>,

    /// Make the task wait until this one is done; may be repeated
    #[arg(long, value_name = "ID")]
    after: Vec<String>,

    /// Put the task first instead of last
    #[arg(long)]
    front: bool,
}

pub fn run(action: Action) -> CommandResult {
    let root = context::root()?;
    let message = match action {
        Action::List { format } => return list::run(&root, format),
        Action::Repair => return repair(&root),
        Action::Add(arguments) => return add(&root, arguments),
        Action::Dispatch(arguments) => return arguments.run(),
        Action::Report(arguments) => return arguments.run(),
        Action::Remove { id } => {
            let (id, was_queued) = change(&root, |file, log| file.remove(&id, log))?;
            warn_of_dependents(&root, &id)?;
            format!("{} {id}", if was_queued { "Removed" } else { "Dismissed" })
        }
        Action::Retry { id } => format!("Put back {}", queue::change_task(&root, |file, log| file.retry(&id, log))?),
        Action::Move { id, position } => {
            let id = queue::change_task(&root, |file, log| file.move_to(&id, position, log))?;
            format!("Moved {id} to position {position}")
        }
        Action::Assign { id, mode } => {
            let workspace = context::open(&root, false, Options::default())?;
            tasks::check_expert(&workspace.settings().experts, &mode)?;
            format!("Assigned {} to {mode}", change(&root, |file, log| file.assign(&id, &mode, log))?.0)
        }
    };
    if let Ok(file) = queue::read(&root) {
        warn_of_unreadable(&file.queue);
    }
    output::line(message)
}

/// Makes a change that does not reach a running agent, and warns if there is one. Returns the task's id, and whether it
/// was in the queue.
fn change(
    root: &Root,
    plan: impl Fn(&QueueFile, &LogSummary) -> Result<Transition, String>,
) -> CommandResult<(String, bool)> {
    let log = queue::read_log(root)?;
    let mut was_queued = false;
    let mut warning = None;
    let change = queue::change(root, |file| {
        let change = plan(file, &log)?;
        let task = TaskBoard { queue: &file.queue, log: &log }.status_of(&change.task_id);
        was_queued = task.queued.is_some();
        warning = task.running_warning();
        Ok(change)
    })?;
    if let Some(warning) = warning {
        output::warning(&warning);
    }
    Ok((change.task_id, was_queued))
}

fn warn_of_dependents(root: &Root, id: &str) -> CommandResult<()> {
    let file = queue::read(root)?;
    if queue::read_log(root)?.history(id).is_some_and(|history| history.is_finished) {
        return Ok(());
    }
    let waits = |task: &&Task| task.dependencies().is_some_and(|mut named| named.any(|(other, _)| other == id));
    let dependents: Vec<&str> = file.queue.tasks.iter().filter(waits).filter_map(Task::id).take(MAX_NAMED).collect();
    if !dependents.is_empty() {
        let names = words::list(dependents, "and");
        output::warning(&format!(
            "`{id}` is still in the `depends_on` of {names}; `roo-ls run ID` runs such a task regardless"
        ));
    }
    Ok(())
}

fn add(root: &Root, arguments: Add) -> CommandResult {
    let workspace = context::open(root, false, Options::default())?;
    let request = NewTask {
        links: arguments.links.resolve(root, &workspace)?,
        briefing: arguments.briefing.map(|typed| links::locate(root, &typed)).transpose()?,
        mode: arguments.mode,
        goal: arguments.goal.unwrap_or_default(),
        plan: arguments.plan,
        after: arguments.after,
        front: arguments.front,
    };
    let new_plan = request.plan.as_deref().filter(|plan| task::is_new_plan(&workspace, plan));
    let id = queue::add(root, &workspace, &request)?;
    let printed = output::line(&id);
    if request.briefing.is_none() {
        output::note(&format!("add details and acceptance criteria to {}", tasks::briefing_path(&id)));
    }
    if let Some(plan) = new_plan {
        output::warning(&format!(
            "no other task, event or file knows the plan `{plan}`, so this task starts it; check the spelling"
        ));
    }
    if !workspace.knows_mode(&request.mode) {
        output::warning(&format!(
            "this workspace does not define `{}` yet; `roo-ls init --team` adds the team",
            request.mode
        ));
    }
    if workspace.queue().unreadable().next().is_some()
        && let Ok(file) = queue::read(root)
    {
        warn_of_unreadable(&file.queue);
    }
    printed
}

fn repair(root: &Root) -> CommandResult {
    let mut unreadable = Vec::new();
    let change = queue::change(root, |current| {
        unreadable = current.queue.unreadable().collect();
        current.repair()
    })?;
    for (line, cause) in unreadable.iter().take(MAX_NAMED) {
        output::warning(&format!("{QUEUE}:{line}: {cause}; it is now in {REJECTED}"));
    }
    output::print(&*match (change.splices.len(), unreadable.len()) {
        (0, _) => "There is nothing to repair.\n".to_owned(),
        (rows, 0) => format!("Repaired {}\n", words::count(rows, "line")),
        (rows, moved) => format!("Repaired {}, and moved {moved} of them to {REJECTED}\n", words::count(rows, "line")),
    })
}
