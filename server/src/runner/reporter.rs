//! The one way from the runner to the console and the log. It hides keys in all that passes, from any thread.

use std::collections::BTreeSet;
use std::sync::{Mutex, MutexGuard};

use super::redact::Redactor;
use crate::io::{Result, Root, lock, queue};
use crate::tasks::log::Record;
use crate::text::safe;

/// How many paths of one list are shown.
pub const MAX_SHOWN: usize = 20;

/// A terminal or a pipe. The texts hold no keys, but may hold anything else that an agent or a file does.
pub trait Console: Send {
    fn print(&mut self, level: Level, text: &str);
    /// Shows what the job `id` is doing now.
    fn activity(&mut self, _id: &str, _activity: &str) {}
    /// Shows what the job has cost so far.
    fn cost(&mut self, _id: &str, _dollars: f64) {}
    fn end_job(&mut self, _id: &str) {}
    /// Hides the progress of all jobs while another program uses the terminal, or shows it again.
    fn set_progress_hidden(&mut self, _is_hidden: bool) {}
    /// Whether a person is there to ask.
    fn is_interactive(&self) -> bool {
        false
    }
    /// Reads a line from that person. `None` if it is blank.
    fn ask(&mut self, _prompt: &str) -> Option<String> {
        None
    }
}

pub enum Level {
    /// An outcome, in one or more lines.
    Result,
    /// What happens next, or what to do next.
    Note,
    Warning,
    Error,
}

/// A console for work that has nothing to say to anyone.
pub struct Silent;

impl Console for Silent {
    fn print(&mut self, _: Level, _: &str) {}
}

pub struct Reporter {
    pub redactor: Redactor,
    root: Root,
    console: Mutex<Box<dyn Console>>,
    warned: Mutex<BTreeSet<String>>,
}

impl Reporter {
    pub fn new(root: Root, redactor: Redactor, console: Box<dyn Console>) -> Self {
        Self { redactor, root, console: Mutex::new(console), warned: Mutex::default() }
    }

    fn console(&self) -> MutexGuard<'_, Box<dyn Console>> {
        lock(&self.console)
    }

    pub fn log(&self, record: Record) -> Result<()> {
        queue::log(&self.root, record, &|text| self.redactor.hide(text))
    }

    pub fn result(&self, text: &str) {
        self.console().print(Level::Result, &self.redactor.hide(text));
    }

    /// Prints a headline, and below it each text that is not empty, indented.
    pub fn section(&self, headline: &str, texts: &[impl AsRef<str>]) {
        let lines = texts.iter().flat_map(|text| text.as_ref().trim().lines());
        let body: String = lines.map(|line| format!("\n  {line}")).collect();
        self.result(&format!("{}{body}", safe::line(headline)));
    }

    pub fn note(&self, text: &str) {
        self.console().print(Level::Note, &self.redactor.hide(text.trim()));
    }

    /// Prints a warning, unless this command has printed it before.
    pub fn warn(&self, text: &str) {
        if lock(&self.warned).insert(text.to_owned()) {
            self.console().print(Level::Warning, &self.redactor.hide(text));
        }
    }

    pub fn error(&self, error: &impl ToString) {
        self.console().print(Level::Error, &self.redactor.hide(&error.to_string()));
    }

    pub fn activity(&self, id: &str, activity: &str) {
        self.console().activity(id, &self.redactor.excerpt(activity, 120));
    }

    pub fn cost(&self, id: &str, dollars: f64) {
        self.console().cost(id, dollars);
    }

    pub fn end_job(&self, id: &str) {
        self.console().end_job(id);
    }

    /// Runs `work`, during which another program may ask on the terminal.
    pub fn without_progress<T>(&self, work: impl FnOnce() -> T) -> T {
        self.console().set_progress_hidden(true);
        let result = work();
        self.console().set_progress_hidden(false);
        result
    }

    pub fn is_interactive(&self) -> bool {
        self.console().is_interactive()
    }

    pub fn ask(&self, prompt: &str) -> Option<String> {
        self.console().ask(prompt)
    }
}

pub fn numbered(choices: &[String]) -> String {
    (1..).zip(choices).map(|(number, choice)| format!("{number}. {choice}\n")).collect()
}

/// Items under a label: one beside it, or several below it. Empty if there are none.
pub fn listing(label: &str, items: &[impl ToString]) -> String {
    let mut lines: Vec<String> =
        items.iter().take(MAX_SHOWN).map(|item| safe::line(&item.to_string()).into()).collect();
    if items.len() > MAX_SHOWN {
        lines.push(format!("and {} more", items.len() - MAX_SHOWN));
    }
    match &lines[..] {
        [] => String::new(),
        [only] => format!("{label}: {only}"),
        _ => format!("{label}:\n  {}", lines.join("\n  ")),
    }
}
