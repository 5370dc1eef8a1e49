//! `roo-ls log --summary`.

use serde::Serialize;

use crate::cli::CommandResult;
use crate::cli::output::{self, Format};
use crate::io::{Root, queue};
use crate::tasks::log::{Fault, Usage, duration};
use crate::tasks::{LOG, LogSummary, TaskBoard};
use crate::text::table::Table;
use crate::text::words;

#[derive(Serialize)]
struct Totals<'a> {
    tasks: Vec<Row<'a>>,
    #[serde(flatten)]
    usage: Usage,
}

#[derive(Serialize)]
struct Row<'a> {
    #[serde(rename = "taskId")]
    id: &'a str,
    state: &'static str,
    #[serde(flatten)]
    usage: Usage,
}

/// `only` is the whole id of the one task to show.
pub fn run(root: &Root, only: Option<&str>, format: Format) -> CommandResult {
    let (file, log) = (queue::read(root)?, queue::read_log(root)?);
    let board = TaskBoard { queue: &file.queue, log: &log };
    let mut histories: Vec<_> = log.histories().filter(|(id, _)| only.is_none_or(|only| only == *id)).collect();
    histories.sort_by_key(|(id, history)| (history.first_line, *id));
    let mut totals = Totals { tasks: Vec::new(), usage: Usage::default() };
    for (id, history) in histories {
        let usage = history.usage();
        totals.usage += usage;
        totals.tasks.push(Row { id, state: board.status_of(id).state.name(), usage });
    }
    warn_of_unreadable(&log, "the totals may be too low");
    match format {
        Format::Json => output::json(&totals),
        Format::Text if totals.tasks.is_empty() => output::line("The log has no tasks."),
        Format::Text => {
            let mut table = Table::new(&["TASK", "STATE", ">TURNS", ">TIME", ">COST"]);
            for Row { id, state, usage } in
                totals.tasks.iter().chain([&Row { id: "Total", state: "", usage: totals.usage }])
            {
                let cost = if usage.turns == 0 { "-".into() } else { usage.describe_cost().replace("cost ", "") };
                table.row([
                    words::excerpt(id, 70),
                    (*state).into(),
                    usage.turns.to_string(),
                    duration(usage.seconds),
                    cost,
                ]);
            }
            output::print(table.render(output::width()))
        }
    }
}

/// Warns if lines of the log cannot be read, with the `consequence` of that.
pub fn warn_of_unreadable(log: &LogSummary, consequence: &str) {
    let unreadable = log.faults.iter().filter(|line| matches!(line.fault, Fault::Syntax(_) | Fault::TooLarge(_)));
    let lines: Vec<String> = unreadable.map(|line| line.line.to_string()).collect();
    if !lines.is_empty() {
        output::warning(&format!("{consequence}, since {LOG} is malformed at line {}", lines.join(", ")));
    }
}
