//! The runner's output on a terminal or in a pipe.

use std::collections::BTreeMap;
use std::io::{self, IsTerminal, Write};
use std::time::Duration;

use indicatif::{MultiProgress, ProgressBar, ProgressDrawTarget, ProgressStyle};

use crate::cli::output::{self, Format};
use crate::runner::{Console, Level};
use crate::tasks::ids::PREFIX;
use crate::tasks::log::dollars;
use crate::text::{safe, words};

/// On a terminal, each job has a line of progress below all that is printed.
pub struct Terminal {
    progress: MultiProgress,
    lines: BTreeMap<String, ProgressBar>,
    /// Whether stdout is for JSON, so that outcomes go to stderr too.
    is_stdout_taken: bool,
}

impl Default for Terminal {
    fn default() -> Self {
        let progress = MultiProgress::with_draw_target(draw_target(false));
        Self { progress, lines: BTreeMap::new(), is_stdout_taken: false }
    }
}

fn draw_target(is_hidden: bool) -> ProgressDrawTarget {
    if is_hidden || output::is_quiet() { ProgressDrawTarget::hidden() } else { ProgressDrawTarget::stderr() }
}

impl Terminal {
    pub fn for_format(format: Format) -> Box<Self> {
        Box::new(Self { is_stdout_taken: format == Format::Json, ..Self::default() })
    }

    fn line(&mut self, id: &str) -> &ProgressBar {
        self.lines.entry(id.to_owned()).or_insert_with(|| {
            let name = words::excerpt(&safe::line(id.trim_start_matches(PREFIX)), 44);
            let style = ProgressStyle::with_template("  {task}  {elapsed_precise}  {prefix}{wide_msg}")
                .unwrap_or_else(|_| ProgressStyle::default_spinner());
            let style = style.with_key("task", move |_: &_, line: &mut dyn std::fmt::Write| {
                let _ = line.write_str(&name);
            });
            let line = self.progress.add(ProgressBar::no_length().with_style(style));
            keep_drawing(&line);
            line
        })
    }

    /// Prints above the lines of progress. `MultiProgress::suspend` would panic on a terminal that has hung up.
    fn above(&self, print: impl FnOnce()) {
        self.lines.values().for_each(ProgressBar::disable_steady_tick);
        let _ = self.progress.clear();
        print();
        self.lines.values().for_each(keep_drawing);
    }
}

fn keep_drawing(line: &ProgressBar) {
    if !line.is_hidden() {
        line.enable_steady_tick(Duration::from_millis(500));
    }
}

impl Console for Terminal {
    fn print(&mut self, level: Level, text: &str) {
        self.above(|| match level {
            // A reader that has gone does not stop the work, whose outcome is in the log.
            Level::Result if !self.is_stdout_taken => drop(output::print(&*format!("{text}\n"))),
            Level::Result => output::say(text),
            Level::Note => output::status(text),
            Level::Warning => output::warning(text),
            Level::Error => output::error(text),
        });
    }

    fn activity(&mut self, id: &str, activity: &str) {
        self.line(id).set_message(safe::line(activity).into_owned());
    }

    fn cost(&mut self, id: &str, amount: f64) {
        self.line(id).set_prefix(format!("{}  ", dollars(amount)));
    }

    fn end_job(&mut self, id: &str) {
        if let Some(line) = self.lines.remove(id) {
            line.finish_and_clear();
            self.progress.remove(&line);
        }
    }

    fn set_progress_hidden(&mut self, is_hidden: bool) {
        self.above(|| self.progress.set_draw_target(draw_target(is_hidden)));
    }

    fn is_interactive(&self) -> bool {
        io::stdin().is_terminal() && io::stderr().is_terminal()
    }

    fn ask(&mut self, prompt: &str) -> Option<String> {
        let _ = write!(io::stderr(), "{prompt}: ");
        let mut line = String::new();
        io::stdin().read_line(&mut line).ok()?;
        Some(line.trim().to_owned()).filter(|line| !line.is_empty())
    }
}
