//! `roo-ls log`. The log can be of any length, so each event is printed as it is read.

use std::fs::File;
use std::io::{Seek, SeekFrom};
use std::time::Duration;

use anstyle::{AnsiColor, Style};
use serde_json::json;

use super::list::MAX_NAMED;
use super::usage;
use crate::cli::output::{self, DIM, Format};
use crate::cli::{CommandResult, Exit, context};
use crate::io::{Context, Root, queue, transcripts};
use crate::syntax::jsonl::{self, Bookmark, Stream};
use crate::tasks::LOG;
use crate::tasks::ids;
use crate::tasks::log::{Cost, Entry, Severity, dollars};
use crate::text::{Page, safe, words};

const EXAMPLES: &str = "\
Examples:
  roo-ls log --task 3f9a
  roo-ls log --severity warn
  roo-ls log --follow
  roo-ls log --summary
  roo-ls log --task 3f9a --transcript";

const POLL: Duration = Duration::from_millis(200);

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// Only the events of this task; a unique part of its id will do
    #[arg(long, value_name = "ID")]
    task: Option<String>,

    /// Only events of this severity or a higher one: info, warn, error or critical
    #[arg(long, value_name = "S", value_parser = |typed: &str| Severity::parse(typed).ok_or("use info, warn, error or critical"))]
    severity: Option<Severity>,

    /// Keep showing new events; as JSON, each is one line
    #[arg(long, short)]
    follow: bool,

    /// Total the turns, the time and the cost by task
    #[arg(long, conflicts_with_all = ["follow", "severity"])]
    summary: bool,

    /// Show the steps and commands of each of the task's turns
    #[arg(long, requires = "task", conflicts_with_all = ["follow", "severity", "summary"])]
    transcript: bool,

    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

struct Printer<'a> {
    arguments: &'a Arguments,
    task: Option<String>,
    /// What is not written yet, as text or as JSON.
    page: Page,
    buffer: String,
    shown: usize,
    unreadable: usize,
    is_past_limit: bool,
}

pub fn run(arguments: &Arguments) -> CommandResult {
    let root = context::root()?;
    let task = arguments.task.as_deref().map(|typed| whole_id(&root, typed)).transpose()?;
    if arguments.summary {
        return usage::run(&root, task.as_deref(), arguments.format);
    }
    if let Some(task) = task.as_deref().filter(|_| arguments.transcript) {
        return show_transcript(&root, task, arguments.format);
    }
    let mut printer = Printer {
        arguments,
        task,
        page: Page::default(),
        buffer: String::new(),
        shown: 0,
        unreadable: 0,
        is_past_limit: false,
    };
    if arguments.follow {
        return printer.follow(&root);
    }
    let is_json = arguments.format == Format::Json;
    printer.buffer += if is_json { "{\"events\": [" } else { "" };
    if let Some(file) = root.open(LOG)? {
        printer.print_from(file, Bookmark::START)?;
    }
    printer.buffer += if is_json { "\n]}\n" } else { "" };
    printer.flush()?;
    if printer.unreadable > MAX_NAMED {
        output::warning(&format!("{LOG} has {}", words::count(printer.unreadable - MAX_NAMED, "more unreadable line")));
    }
    if printer.shown == 0 && !is_json {
        output::status("There are no events to show.");
    }
    Ok(if printer.is_past_limit { Exit::Error } else { Exit::Success })
}

fn show_transcript(root: &Root, id: &str, format: Format) -> CommandResult {
    let turns = transcripts::read(root, id)?;
    if turns.is_empty() {
        return Err(format!(
            "there is no transcript of a task `{id}`; `roo-ls log --summary` shows the tasks that had turns"
        )
        .into());
    }
    if format == Format::Json {
        let turns: Vec<_> = turns.iter().map(|(number, steps)| json!({ "turn": number, "steps": steps })).collect();
        return output::json(&json!({ "taskId": id, "turns": turns }));
    }
    output::print(transcripts::page(&turns))
}

fn whole_id(root: &Root, typed: &str) -> CommandResult<String> {
    let log = queue::read_log(root)?;
    Ok(ids::find(typed, log.histories().map(|(id, _)| id), &log)?.unwrap_or(typed).to_owned())
}

impl Printer<'_> {
    fn follow(&mut self, root: &Root) -> CommandResult {
        let mut mark = Bookmark::START;
        let mut known_length = 0;
        loop {
            if let Some(file) = root.open(LOG)? {
                let length = file.metadata().cannot("read", LOG)?.len();
                // A model appends by writing the whole file anew, so one look at a shorter file proves nothing.
                if length < mark.offset && known_length < mark.offset {
                    output::note(&format!("{LOG} became shorter, and is shown from its start"));
                    mark = Bookmark::START;
                    known_length = 0;
                }
                if length != known_length && length > mark.offset {
                    mark = self.print_from(file, mark)?;
                    self.flush()?;
                }
                known_length = length;
            }
            std::thread::sleep(POLL);
        }
    }

    /// Prints what follows `mark`, and returns where to go on. While following, an unreadable end may be a line that is
    /// still being written, so it is left for the next time.
    fn print_from(&mut self, mut file: File, mut mark: Bookmark) -> CommandResult<Bookmark> {
        file.seek(SeekFrom::Start(mark.offset)).cannot("read", LOG)?;
        let mut stream = Stream::resume(file, mark);
        let mut held_back: Option<String> = None;
        let mut is_misencoded = false;
        while let Some(streamed) = stream.next_row().cannot("read", LOG)? {
            if let Some(warning) = held_back.take() {
                self.warn(&warning);
            }
            let row = &streamed.row;
            row.objects.iter().try_for_each(|object| self.print(&streamed.text(*object)))?;
            self.is_past_limit |= row.is_too_large();
            let is_repeat = is_misencoded && row.is_misencoded();
            is_misencoded |= row.is_misencoded();
            held_back = row
                .unreadable
                .as_ref()
                .filter(|_| !is_repeat)
                .map(|rest| format!("{LOG}:{}: {}", row.line, rest.cause.describe()));
            let read =
                row.unreadable.as_ref().filter(|_| !row.is_too_large()).map_or(row.span.end, |rest| rest.span.start);
            mark = streamed.bookmark(read);
        }
        if let Some(warning) = held_back.filter(|_| !self.arguments.follow) {
            self.warn(&warning);
        }
        Ok(mark)
    }

    fn warn(&mut self, warning: &str) {
        self.unreadable += 1;
        if self.unreadable <= MAX_NAMED || self.arguments.follow {
            output::warning(warning);
        }
    }

    fn print(&mut self, object: &str) -> CommandResult<()> {
        let event = Entry::parse(object);
        let is_other_task = self.task.as_deref().is_some_and(|task| event.task_id().as_deref() != Some(task));
        if is_other_task
            || self.arguments.severity.is_some_and(|least| event.severity().unwrap_or(Severity::Info) < least)
        {
            return Ok(());
        }
        let json = || safe::escape_json_strings(&jsonl::on_one_line(object));
        match self.arguments.format {
            Format::Text => self.add_line(&event),
            Format::Json if self.arguments.follow => self.buffer += &(json() + "\n"),
            Format::Json => self.buffer += &format!("{}\n  {}", if self.shown == 0 { "" } else { "," }, json()),
        }
        self.shown += 1;
        if self.shown.is_multiple_of(100) || self.buffer.len() > 1 << 16 { self.flush() } else { Ok(()) }
    }

    fn add_line(&mut self, event: &Entry) {
        let cell = words::excerpt;
        let written = event.timestamp().unwrap_or("-".into());
        let time = written.parse::<jiff::Timestamp>().map_or_else(|_| cell(&written, 20), |time| format!("{time:.0}"));
        let colour = match event.severity() {
            Some(Severity::Warn) => AnsiColor::Yellow.on_default(),
            Some(Severity::Error | Severity::Critical) => AnsiColor::Red.on_default(),
            _ => Style::new(),
        };
        let as_written = || cell(&event.fields.text("severity").unwrap_or("-".into()), 8);
        let severity = event.severity().map_or_else(as_written, |known| known.name().to_owned());
        let status = event.details.text("status").map(|status| format!("{status}: ")).unwrap_or_default();
        let outputs = event.artifacts();
        let outputs = if outputs.is_empty() { String::new() } else { format!(" [{}]", outputs.join(", ")) };
        let what = format!("{status}{}{outputs}", event.message());
        let (kind, task) = (cell(&event.event_type(), 40), cell(&event.task_id().unwrap_or("-".into()), 70));
        let cost =
            event.details.parsed("cost").map(|cost: Cost| format!(" ({})", dollars(cost.dollars))).unwrap_or_default();
        let rest = format!("  {kind:<26}  {task:<32}  {}{cost}", cell(what.trim_end_matches(": "), 400));
        self.page.part(DIM, format!("{time:<20}")).part(colour, format!("  {severity:<8}")).line(rest.trim_end());
        let warnings =
            [("forbidden_files", "forbidden change"), ("changed_tests", "changed tests"), ("tool_crashes", "crashed")];
        for (field, label) in warnings {
            let Some(items) = event.details.parsed::<Vec<String>>(field) else { continue };
            let omitted =
                event.details.parsed(&format!("{field}_omitted")).map(|count: usize| format!("and {count} more"));
            self.page.line(format!(
                "{:32}{label}: {}",
                "",
                items.into_iter().chain(omitted).collect::<Vec<_>>().join(", ")
            ));
        }
    }

    fn flush(&mut self) -> CommandResult<()> {
        output::print(std::mem::take(&mut self.page))?;
        output::exact(&std::mem::take(&mut self.buffer)).map(drop)
    }
}
