//! `roo-ls log --summary`.

use serde::Serialize;

use crate::cli::Outcome;
use crate::cli::output::{self, Format};
use crate::io::{Root, queue};
use crate::tasks::log::{Fault, Usage, duration};
use crate::tasks::{LOG, TaskBoard};
use crate::text::table::Table;
use crate::text::words;

#[derive(Serialize)]
struct Totals<'a> {
    tasks: Vec<Row<'a>>,
    #[serde(flatten)]
    spent: Usage,
}

#[derive(Serialize)]
struct Row<'a> {
    #[serde(rename = "taskId")]
    id: &'a str,
    state: &'static str,
    #[serde(flatten)]
    spent: Usage,
}

/// `only` is the whole id of the one task to show.
pub fn run(root: &Root, only: Option<&str>, format: Format) -> Outcome {
    let (file, log) = (queue::read(root)?, queue::read_log(root)?);
    let overview = TaskBoard { queue: &file.queue, log: &log };
    let mut histories: Vec<_> = log.histories().filter(|(id, _)| only.is_none_or(|only| only == *id)).collect();
    histories.sort_by_key(|(id, history)| (history.first_line, *id));
    let mut totals = Totals { tasks: Vec::new(), spent: Usage::default() };
    for (id, history) in histories {
        let spent = history.usage();
        totals.spent += spent;
        totals.tasks.push(Row { id, state: overview.status_of(id).state.name(), spent });
    }
    let unread = log
        .faults
        .iter()
        .filter(|line| matches!(line.fault, Fault::Syntax(_) | Fault::TooLarge(_)))
        .map(|line| line.line.to_string())
        .collect::<Vec<_>>();
    if !unread.is_empty() {
        output::warning(&format!("the totals may be too low, since {LOG} is flawed at line {}", unread.join(", ")));
    }
    match format {
        Format::Json => output::json(&totals),
        Format::Text if totals.tasks.is_empty() => output::line("The log has no tasks."),
        Format::Text => {
            let mut table = Table::new(&["TASK", "STATE", ">TURNS", ">TIME", ">COST"]);
            for Row { id, state, spent } in
                totals.tasks.iter().chain([&Row { id: "Total", state: "", spent: totals.spent }])
            {
                let money = if spent.turns == 0 { "-".into() } else { spent.describe_cost().replace("cost ", "") };
                table.row([
                    words::excerpt(id, 70),
                    (*state).into(),
                    spent.turns.to_string(),
                    duration(spent.seconds),
                    money,
                ]);
            }
            output::print(table.render())
        }
    }
}
