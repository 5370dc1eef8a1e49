//! The runner's words on a terminal or in a pipe.

use std::io::{self, IsTerminal, Write};
use std::time::Instant;

use crate::cli::output;
use crate::runner::Console;
use crate::text::safe;

/// Goes to the start of the line and clears it.
const CLEAR: &str = "\r\x1b[K";

pub struct Terminal {
    /// Whether there is a line of progress, which is drawn again and again in one place.
    is_live: bool,
    started: Instant,
    activity: String,
    drawn: String,
}

impl Terminal {
    pub fn new() -> Self {
        let is_live = io::stderr().is_terminal() && std::env::var_os("TERM").is_none_or(|term| term != "dumb");
        Self { is_live, started: Instant::now(), activity: String::new(), drawn: String::new() }
    }

    fn draw(&mut self) {
        let seconds = self.started.elapsed().as_secs();
        let line = format!("  {}:{:02}  {}", seconds / 60, seconds % 60, safe::line(&self.activity));
        if self.is_live && line != self.drawn {
            // Wrapping is off while it is drawn, so that it stays one line in a narrow window.
            to_stderr(&format!("{CLEAR}\x1b[?7l{line}\x1b[?7h"));
            self.drawn = line;
        }
    }
}

impl Console for Terminal {
    fn start(&mut self, title: &str) {
        output::say(&format!("Running {}", safe::line(title)));
        (self.started, self.activity) = (Instant::now(), "starting".to_owned());
    }

    fn tool(&mut self, call: &str) {
        call.clone_into(&mut self.activity);
        self.draw();
    }

    fn tick(&mut self, is_thinking: bool) {
        if is_thinking {
            "thinking".clone_into(&mut self.activity);
        }
        self.draw();
    }

    fn stop(&mut self) {
        if !std::mem::take(&mut self.drawn).is_empty() {
            to_stderr(CLEAR);
        }
    }

    /// A reader that has gone does not stop the work, whose outcome is in the log.
    fn result(&mut self, text: &str) {
        let _ = output::print(&*format!("{text}\n"));
    }

    fn note(&mut self, text: &str) {
        output::say(text);
    }

    fn warn(&mut self, text: &str) {
        output::warning(text);
    }

    fn ask(&mut self, prompt: &str) -> Option<String> {
        if !io::stdin().is_terminal() || !io::stderr().is_terminal() {
            return None;
        }
        to_stderr(&format!("{prompt}: "));
        let mut line = String::new();
        io::stdin().read_line(&mut line).ok()?;
        Some(line.trim().to_owned()).filter(|line| !line.is_empty())
    }
}

fn to_stderr(text: &str) {
    let _ = anstream::AutoStream::always(io::stderr()).write_all(text.as_bytes());
}
