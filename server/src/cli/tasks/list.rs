//! `roo-ls queue list`.

use serde::Serialize;
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use crate::cli::output::{self, Format};
use crate::cli::{CommandResult, Exit};
use crate::io::Root;
use crate::io::queue;
use crate::syntax::jsonl;
use crate::tasks::{QUEUE, Queue, QueueFile, State, Task, TaskBoard, TaskStatus, order};
use crate::text::table::Table;
use crate::text::{Page, words};

#[derive(Serialize)]
struct Listing {
    /// As stored.
    tasks: Vec<Box<RawValue>>,
    /// As logged.
    lost: Vec<Box<RawValue>>,
    failed: Vec<Box<RawValue>>,
    /// For each task that is not ready, the tasks that it waits for.
    #[serde(rename = "waitsFor")]
    waits_for: Map<String, Value>,
}

pub fn run(root: &Root, format: Format) -> CommandResult {
    let (file, log) = (queue::read(root)?, queue::read_log(root)?);
    let board = TaskBoard { queue: &file.queue, log: &log };
    let lost = board.lost();
    match format {
        Format::Json => output::exact_json(&listing(&file, board, &lost))?,
        Format::Text => output::print(tables(board, &lost))?,
    };
    warn_of_unreadable(&file.queue);
    if !lost.is_empty() {
        let count = words::count(lost.len(), "task");
        output::warning(&format!(
            "{count} got lost, as happens when the Navigator overwrites the queue; `roo-ls queue retry ID` restores one, \
             and `roo-ls queue remove ID` dismisses it"
        ));
    }
    Ok(if file.queue.flawed.iter().any(jsonl::Row::is_too_large) { Exit::Error } else { Exit::Success })
}

fn listing(file: &QueueFile, board: TaskBoard, lost: &[TaskStatus]) -> Listing {
    let raw = |object: &str| RawValue::from_string(jsonl::on_one_line(object)).ok();
    let logged =
        |tasks: &[TaskStatus]| tasks.iter().filter_map(|task| raw(task.history?.queue_line.as_ref()?)).collect();
    let tasks = file.queue.tasks.iter().filter_map(|task| raw(file.source(task)));
    let blocked = board.with_blockers().filter(|(_, blockers)| !blockers.is_empty());
    let waits_for = blocked.filter_map(|(task, blockers)| {
        Some((task.id?.to_owned(), blockers.iter().map(|blocker| blocker.id).collect()))
    });
    Listing {
        tasks: tasks.collect(),
        lost: logged(lost),
        failed: logged(&board.failed()),
        waits_for: waits_for.collect(),
    }
}

fn tables(board: TaskBoard, lost: &[TaskStatus]) -> Page {
    let cell = |text: Option<&str>, most| words::excerpt(text.unwrap_or("-"), most);
    // Beside an id and an expert, a narrow terminal has no room for the goal, so that goes below them.
    let is_narrow = output::width() < 110;
    let columns = if is_narrow { 4 } else { 5 };
    let mut table = Table::new(&[">#", "TASK", "EXPERT", "STATE", "GOAL"][..columns]);
    let numbered = (1..)
        .zip(board.with_blockers())
        .map(|(number, (task, blockers)): (usize, _)| (number.to_string(), task, order::describe_blockers(&blockers)));
    for (place, status, blockers) in numbered.chain(lost.iter().map(|task| ("-".to_owned(), *task, String::new()))) {
        let task = status.task();
        let [mode, goal] = [Task::mode, Task::goal].map(|field| task.as_ref().and_then(field));
        let cells = [place, cell(status.id, 70), cell(mode, 30), status.state.name().into(), cell(goal, 60)];
        table.row(&cells[..columns]);
        if is_narrow {
            table.note(anstyle::Style::new(), &format!(" {}", cells[4]));
        }
        if !blockers.is_empty() {
            table.note(output::DIM, &format!(" waits for {blockers}"));
        }
    }
    let is_empty = board.queue.tasks.is_empty() && lost.is_empty();
    let mut page = if is_empty { "The queue is empty.\n".into() } else { table.render(output::width()) };
    let waiting: Vec<_> = board.queued().filter(|task| task.state == State::Waiting).take(MAX_NAMED).collect();
    let reply = if waiting.len() > 1 {
        "Reply with `roo-ls answer --task ID TEXT`."
    } else {
        "Reply with `roo-ls answer TEXT`."
    };
    for task in if waiting.is_empty() { board.waiting().into_iter().collect() } else { waiting } {
        let asks =
            task.question().map_or("waits for an answer.".into(), |text| format!("asks: {}", cell(Some(text), 600)));
        page.line("").line(format!("{} {asks}", cell(task.id, 70))).line(reply);
    }
    let failed = board.failed();
    if !failed.is_empty() {
        page.line("");
        for task in &failed {
            page.line(format!("{} failed: {}", cell(task.id, 70), cell(task.message(), 200)));
        }
        page.line("`roo-ls queue retry ID` puts a failed task back, and `roo-ls queue remove ID` dismisses it.");
    }
    page
}

/// How many unreadable lines of one file are named. The others are counted.
pub const MAX_NAMED: usize = 20;

pub fn warn_of_unreadable(queue: &Queue) {
    let mut lines = queue.unreadable();
    let advice = if queue.conflict.is_some() { "" } else { "; fix it, or set it aside with `roo-ls queue repair`" };
    for (line, cause) in lines.by_ref().take(MAX_NAMED) {
        output::warning(&format!("{QUEUE}:{line}: {cause}{advice}"));
    }
    if let more @ 1.. = lines.count() {
        output::warning(&format!("{QUEUE} has {}", words::count(more, "more unreadable line")));
    }
}
