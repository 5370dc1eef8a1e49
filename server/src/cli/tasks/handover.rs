//! `roo-ls queue dispatch` and `roo-ls queue report`, for an agent that works in the editor.

use std::path::{Path, PathBuf};

use super::console::Terminal;
use super::links::Links;
use super::run::{open, parse_dollars, read_text};
use crate::cli::CommandResult;
use crate::cli::output::{self, Format};
use crate::runner::{Handed, Options, Runner, Session};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  roo-ls queue dispatch
  roo-ls queue dispatch --answer \"Euro\"
  roo-ls queue dispatch --plan \"Add refunds\" --link docs/refunds.md

Send the message to the mode that is named, and pass its final answer to `roo-ls queue report`.")]
pub struct Dispatch {
    /// Start this task, whatever it waits for; a unique part of its id will do
    #[arg(conflicts_with = "plan")]
    id: Option<String>,

    /// Resume the task that asked a question; a number picks one of its suggestions
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, conflicts_with = "plan")]
    answer: Option<String>,

    /// Start a planning task for this goal instead
    #[arg(long, value_name = "GOAL", allow_hyphen_values = true)]
    plan: Option<String>,

    #[command(flatten)]
    links: Links,

    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  roo-ls queue report 3f9a --file answer.txt\n\nThis runs `verify`, outside the sandbox."
)]
pub struct Report {
    /// The task's id, or a unique part of it
    id: String,

    /// Read the expert's final answer from FILE [default: stdin]
    #[arg(long, value_name = "FILE")]
    file: Option<PathBuf>,

    /// Report that the expert gave no answer, and why; the task stays queued
    #[arg(long, value_name = "TEXT", conflicts_with = "file")]
    error: Option<String>,

    /// What the expert has cost since the task was dispatched
    #[arg(long, value_name = "DOLLARS", value_parser = parse_dollars)]
    cost: Option<f64>,

    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

impl Dispatch {
    pub fn run(self) -> CommandResult {
        let (root, workspace) = open()?;
        let links = self.links.resolve(&root, &workspace)?;
        if !links.is_empty() && self.plan.is_none() {
            return Err("--link is for the briefing of a new plan, so it needs --plan".to_owned().into());
        }
        let session =
            Session::new(root, workspace.settings().clone(), Options::default(), Terminal::for_format(self.format))?;
        let mut runner = Runner::new(&session);
        let (exit, dispatched) = match &self.plan {
            Some(goal) => runner.dispatch_plan(goal, &links)?,
            None => runner.dispatch(self.id.as_deref(), self.answer.as_deref())?,
        };
        match (self.format, &dispatched) {
            (Format::Json, Some(task)) => output::json(task)?,
            (Format::Json, None) => {
                output::json(&serde_json::json!({ "taskId": null, "mode": null, "message": null }))?
            }
            (Format::Text, Some(task)) => {
                output::print(&*format!("Task: {}\nMode: {}\nMessage:\n\n{}", task.task_id, task.mode, task.message))?
            }
            (Format::Text, None) => return Ok(exit),
        };
        Ok(exit)
    }
}

impl Report {
    pub fn run(self) -> CommandResult {
        let (root, workspace) = open()?;
        let handed = match self.error {
            Some(error) => Handed::Error(error),
            None => Handed::Answer(read_text(self.file.as_deref().unwrap_or(Path::new("-")))?),
        };
        let session =
            Session::new(root, workspace.settings().clone(), Options::default(), Terminal::for_format(self.format))?;
        let (exit, reported) = Runner::new(&session).report(&self.id, handed, self.cost)?;
        if self.format == Format::Json {
            output::json(&reported)?;
        }
        Ok(exit)
    }
}
