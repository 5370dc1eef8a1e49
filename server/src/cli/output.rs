//! Writes results to stdout and everything else to stderr. A closed pipe does not cause a panic.
//!
//! All text goes through [`safe`]. Only [`stream`] and the functions with `exact` in their name write it unchanged.

use std::env;
use std::io::{self, IsTerminal, Write};
use std::sync::atomic::{AtomicBool, Ordering};

use anstream::{AutoStream, ColorChoice};
use anstyle::{AnsiColor, Style};
use serde::Serialize;

use super::{CommandResult, Exit, Failure};
use crate::io::Context;
use crate::text::{Page, safe};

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

static IS_QUIET: AtomicBool = AtomicBool::new(false);

/// Applies `--color` and `--quiet` to everything that is printed from now on.
pub fn configure(color: clap::ColorChoice, is_quiet: bool) {
    let choice = match color {
        clap::ColorChoice::Auto => ColorChoice::Auto,
        clap::ColorChoice::Always => ColorChoice::Always,
        clap::ColorChoice::Never => ColorChoice::Never,
    };
    choice.write_global();
    IS_QUIET.store(is_quiet, Ordering::Relaxed);
}

pub fn is_quiet() -> bool {
    IS_QUIET.load(Ordering::Relaxed)
}

/// The width that tables have to fit. In a pipe there is none unless `COLUMNS` gives one, so that `grep` finds whole rows.
pub fn width() -> usize {
    let chosen = env::var("COLUMNS").ok().and_then(|columns| columns.parse().ok()).filter(|columns| *columns > 0);
    chosen.unwrap_or_else(|| match terminal_size::terminal_size_of(io::stdout()) {
        Some((width, _)) => width.0.into(),
        None if io::stdout().is_terminal() => 80,
        None => usize::MAX,
    })
}

/// Whether what is written to stdout has colour.
pub fn has_colour() -> bool {
    AutoStream::choice(&io::stdout()) != ColorChoice::Never
}

pub fn print(page: impl Into<Page>) -> CommandResult {
    exact(&page.into().render(has_colour()))
}

pub fn line(text: impl AsRef<str>) -> CommandResult {
    print(Page::from_iter([text]))
}

/// Writes text that must be exact, or that has already been made safe.
pub fn exact(text: &str) -> CommandResult {
    stream([text].into_iter())
}

/// Like [`exact`], for a text that is too large to hold in one string.
pub fn stream(mut parts: impl Iterator<Item = impl AsRef<str>>) -> CommandResult {
    let choice = if has_colour() { ColorChoice::Always } else { ColorChoice::AlwaysAnsi };
    let mut stdout = io::BufWriter::new(AutoStream::new(io::stdout().lock(), choice));
    match parts.try_for_each(|part| stdout.write_all(part.as_ref().as_bytes())).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Err(Failure::ClosedPipe),
        outcome => Ok(outcome.map(|()| Exit::Success).cannot("write", "the output")?),
    }
}

pub fn json(value: &impl Serialize) -> CommandResult {
    exact(&safe::json(&pretty(value)?))
}

/// Writes JSON without masking credentials, for data that scripts expect exactly as it is stored.
pub fn exact_json(value: &impl Serialize) -> CommandResult {
    exact(&safe::escape_json_strings(&pretty(value)?))
}

fn pretty(value: &impl Serialize) -> CommandResult<String> {
    Ok(serde_json::to_string_pretty(value).map_err(|error| error.to_string())? + "\n")
}

/// Writes lines to stderr.
pub fn say(text: &str) {
    labelled(Style::new(), "", text);
}

/// Says what a command is doing or has done, unless it is quiet.
pub fn status(text: &str) {
    if !is_quiet() {
        say(text);
    }
}

pub fn note(text: &str) {
    if !is_quiet() {
        labelled(AnsiColor::Cyan.on_default().bold(), "note: ", text);
    }
}

pub fn warning(text: &str) {
    labelled(AnsiColor::Yellow.on_default().bold(), "warning: ", text);
}

pub fn error(text: &str) {
    labelled(AnsiColor::Red.on_default().bold(), "error: ", text);
}

fn labelled(style: Style, label: &str, text: &str) {
    let text = safe::lines(text);
    let _ = anstream::stderr().write_all(format!("{style}{label}{style:#}{text}\n").as_bytes());
}

/// Prints why a command stopped, unless that has been printed already, and returns its exit status.
pub fn failure(failure: Failure) -> Exit {
    if let Failure::Message(message) = &failure {
        error(message);
    }
    if matches!(failure, Failure::ClosedPipe) { Exit::Success } else { Exit::Error }
}
