//! Where the runner's words go.

use super::redact::Redactor;
use crate::text::words;

/// Texts hold no keys, but may hold anything else that an agent or a file does.
pub trait Console {
    /// An agent starts on what `title` names.
    fn start(&mut self, title: &str);
    /// The agent calls a tool.
    fn tool(&mut self, call: &str);
    /// Time has passed. Called often.
    fn tick(&mut self, is_thinking: bool);
    /// The agent has ended.
    fn stop(&mut self);
    /// An outcome, in one or more lines.
    fn result(&mut self, text: &str);
    /// What happens next, or what to do next.
    fn note(&mut self, text: &str);
    fn warn(&mut self, text: &str);
    /// A line from the user, if there is one to ask and the line is not blank.
    fn ask(&mut self, prompt: &str) -> Option<String>;
}

/// The only console that the runner holds, so that nothing it says can carry a key.
pub struct Redacted<'a>(pub &'a mut dyn Console, pub Redactor);

impl Console for Redacted<'_> {
    fn start(&mut self, title: &str) {
        self.0.start(&words::excerpt(&self.1.hide(title), 170));
    }

    fn tool(&mut self, call: &str) {
        self.0.tool(&words::excerpt(&self.1.hide(call), 120));
    }

    fn tick(&mut self, is_thinking: bool) {
        self.0.tick(is_thinking);
    }

    fn stop(&mut self) {
        self.0.stop();
    }

    fn result(&mut self, text: &str) {
        self.0.result(&self.1.hide(text));
    }

    fn note(&mut self, text: &str) {
        self.0.note(&self.1.hide(text));
    }

    fn warn(&mut self, text: &str) {
        self.0.warn(&self.1.hide(text));
    }

    fn ask(&mut self, prompt: &str) -> Option<String> {
        self.0.ask(prompt)
    }
}
