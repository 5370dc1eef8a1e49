//! `roo-ls queue list`.

use serde::Serialize;
use serde_json::value::RawValue;

use crate::cli::output::{self, Format};
use crate::cli::table::Table;
use crate::cli::{Outcome, Status};
use crate::io::Root;
use crate::io::queue::{self, Current};
use crate::syntax::jsonl;
use crate::tasks::overview::Item;
use crate::tasks::{LogSummary, Overview};
use crate::text::{secrets, words};

#[derive(Serialize)]
struct Listing {
    /// As stored.
    tasks: Vec<Box<RawValue>>,
    /// As logged.
    lost: Vec<Box<RawValue>>,
}

pub fn run(root: &Root, format: Format) -> Outcome {
    let (text, log) = (queue::read(root)?, queue::read_log(root)?);
    let current = Current::new(&text);
    let overview = Overview::of(&current.queue, &log);
    output::print(&match format {
        Format::Json => json(&current, &log)?,
        Format::Text => tables(&overview),
    })?;
    super::queue::name_unreadable(&current.queue);
    if !overview.lost.is_empty() {
        let count = words::count(overview.lost.len(), "task");
        output::warning(&format!(
            "{count} got lost, as happens when the Navigator overwrites the queue; `roo-ls queue retry ID` restores one, \
             and `roo-ls queue remove ID` lets it go"
        ));
    }
    Ok(if current.queue.flawed.iter().any(jsonl::Row::is_too_large) { Status::Unusable } else { Status::Fine })
}

fn json(current: &Current, log: &LogSummary) -> Outcome<String> {
    let raw = |object: &str| RawValue::from_string(jsonl::defused(&jsonl::on_one_line(object))).ok();
    let lost =
        log.lost_tasks(&current.queue).into_iter().filter_map(|(_, history)| raw(history.queue_line.as_ref()?));
    let tasks = current.queue.tasks.iter().filter_map(|task| raw(current.source(task)));
    let listing = Listing { tasks: tasks.collect(), lost: lost.collect() };
    Ok(serde_json::to_string_pretty(&listing).map_err(|error| error.to_string())? + "\n")
}

fn tables(overview: &Overview) -> String {
    let cell = |text: &Option<String>, most| words::excerpt(&secrets::mask(text.as_deref().unwrap_or("-")), most);
    let mut table = Table::new(&[">#", "TASK", "EXPERT", "STATE", "GOAL"]);
    let numbered = (1..).map(|number: usize| number.to_string()).zip(&overview.tasks);
    for (place, item) in numbered.chain(overview.lost.iter().map(|item| ("-".to_owned(), item))) {
        table.row([place, cell(&item.task_id, 70), cell(&item.mode, 30), item.state.to_owned(), cell(&item.goal, 60)]);
    }
    let mut text = if overview.tasks.is_empty() && overview.lost.is_empty() {
        "The queue is empty.\n".to_owned()
    } else {
        table.render()
    };
    let line = |text: String| format!("{}\n", words::printable(&text));
    if let Some(Item { task_id, question, .. }) = overview.waiting() {
        let asks = if question.is_some() {
            format!("asks: {}", cell(question, 600))
        } else {
            "waits for an answer.".to_owned()
        };
        text += &format!("\n{}Reply with `roo-ls answer TEXT`.\n", line(format!("{} {asks}", cell(task_id, 70))));
    }
    if let Some(Item { task_id, message, .. }) = overview.recent.first().filter(|last| last.state == "failed") {
        text += &format!("\n{}", line(format!("{} failed last: {}", cell(task_id, 70), cell(message, 200))));
    }
    text
}
