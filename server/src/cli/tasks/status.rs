//! `roo-ls status`.

use serde::Serialize;

use crate::cli::output::{self, BOLD, Format};
use crate::cli::{CommandResult, Exit, context};
use crate::io::queue;
use crate::runner;
use crate::tasks::log::Usage;
use crate::tasks::{Attention, State, TaskBoard, TaskStatus};
use crate::text::{Page, words};

/// How many ready tasks, and how many files of one item, the text names.
const MAX_NAMED: usize = 5;

#[derive(clap::Args)]
#[command(
    after_help = "The exit status is 3 if anything needs a person, and otherwise 0.\n\nExample:\n  roo-ls status --format json"
)]
pub struct Arguments {
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Report<'a> {
    running: Vec<&'a str>,
    ready: Vec<&'a str>,
    last_run: Option<Usage>,
    attention: Vec<Attention>,
}

pub fn run(arguments: &Arguments) -> CommandResult {
    let root = context::root()?;
    let workspace = context::open(&root, false, Default::default())?;
    let (file, log) = (queue::read(&root)?, queue::read_log(&root)?);
    file.require_whole().and(file.require_merged())?;
    let board = TaskBoard { queue: &file.queue, log: &log };
    let is_ready = |task: &TaskStatus| matches!(task.state, State::Queued | State::Stopped);
    let ready = board.with_blockers().filter(|(task, blockers)| is_ready(task) && blockers.is_empty());
    let report = Report {
        running: board.running().into_iter().filter_map(|task| task.id).collect(),
        ready: ready.filter_map(|(task, _)| task.id).collect(),
        last_run: log.last_run(),
        attention: runner::attention(&root, workspace.settings(), board)?,
    };
    match arguments.format {
        Format::Json => output::json(&report)?,
        Format::Text => output::print(page(&report, board))?,
    };
    super::list::warn_of_unreadable(&file.queue);
    super::usage::warn_of_unreadable(&log, "something may be missing");
    Ok(if report.attention.is_empty() { Exit::Success } else { Exit::NeedsPerson })
}

fn page(report: &Report, board: TaskBoard) -> Page {
    let mut page = Page::default();
    for (label, ids) in [("Running", &report.running), ("Ready", &report.ready)] {
        page.part(BOLD, format!("{label}:")).line(if ids.is_empty() { " nothing" } else { "" });
        for id in ids.iter().take(MAX_NAMED) {
            let task = board.status_of(id).task();
            let goal = task.as_ref().and_then(|task| task.goal()).unwrap_or_default();
            page.line(format!("  {}  {}", words::excerpt(id, 70), words::excerpt(goal, 60)).trim_end());
        }
        if ids.len() > MAX_NAMED {
            page.line(format!("  and {} more", ids.len() - MAX_NAMED));
        }
    }
    if let Some(usage) = &report.last_run {
        page.part(BOLD, "Last run:").line(format!(" {}", usage.describe()));
    }
    if report.attention.is_empty() {
        page.line("").line("Nothing needs a person.");
        return page;
    }
    for item in &report.attention {
        page.line("")
            .part(BOLD, format!("{}:", item.reason.name()))
            .line(format!(" {}", words::excerpt(&item.task_id, 70)));
        if !item.message.is_empty() {
            page.line(format!("  {}", words::excerpt(&item.message, 600)));
        }
        for file in item.files.iter().take(MAX_NAMED) {
            page.line(format!("    {file}"));
        }
        if item.files.len() > MAX_NAMED {
            page.line("    and more, which `roo-ls log` names");
        }
        page.line(format!("  Next: {}", item.next));
    }
    page.line("")
        .line("`roo-ls queue remove ID` dismisses a task's items, and takes it out of the queue if it is there.");
    page
}
