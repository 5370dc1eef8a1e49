//! Results go to stdout and everything else to stderr. Neither panics when its reader has gone.

use std::io::{self, Write};

use anstream::{AutoStream, ColorChoice};
use anstyle::{AnsiColor, Style};
use serde::Serialize;

use super::{Failure, Outcome, Status};
use crate::io::Context;
use crate::syntax::jsonl::defused;
use crate::text::words::printable;

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();

/// The formats of a listing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    #[default]
    #[value(alias = "pretty")]
    Text,
    Json,
}

/// Whether stdout is a terminal that wants colour.
pub fn has_colour() -> bool {
    AutoStream::choice(&io::stdout()) != ColorChoice::Never
}

/// `text` in `style`, if stdout has colour.
pub fn styled(style: Style, text: &str) -> String {
    if has_colour() { format!("{style}{text}{style:#}") } else { text.to_owned() }
}

/// Writes `text` to stdout as it is.
pub fn print(text: &str) -> Outcome {
    let choice = if has_colour() { ColorChoice::Always } else { ColorChoice::AlwaysAnsi };
    let mut stdout = AutoStream::new(io::stdout().lock(), choice);
    match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Err(Failure::ClosedPipe),
        outcome => Ok(outcome.map(|()| Status::Fine).cannot("write", "the output")?),
    }
}

pub fn json(value: &impl Serialize) -> Outcome {
    print(&(defused(&serde_json::to_string_pretty(value).map_err(|error| error.to_string())?) + "\n"))
}

/// Writes lines to stderr, made harmless to a terminal.
pub fn say(text: &str) {
    labelled(Style::new(), "", text);
}

pub fn note(text: &str) {
    labelled(AnsiColor::Cyan.on_default().bold(), "note: ", text);
}

pub fn warning(text: &str) {
    labelled(AnsiColor::Yellow.on_default().bold(), "warning: ", text);
}

pub fn error(text: &str) {
    labelled(AnsiColor::Red.on_default().bold(), "error: ", text);
}

fn labelled(style: Style, label: &str, text: &str) {
    let text = text.lines().map(printable).collect::<Vec<_>>().join("\n");
    let _ = anstream::stderr().write_all(format!("{style}{label}{style:#}{text}\n").as_bytes());
}
