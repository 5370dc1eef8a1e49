//! What can be wrong with a task by itself. The lints report it, and a plan with such a fault is not queued.

use super::{Key, Task, briefing_path};
use crate::syntax::{Entry, Node, Value};
use crate::text::{Span, words};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    pub key: Key,
    pub span: Span,
    pub message: String,
}

impl Task {
    /// The task in a message: by its id, if it has one.
    pub fn title(&self) -> String {
        self.id().map_or_else(|| "this task".to_owned(), |id| format!("task `{}`", words::excerpt(id, 80)))
    }

    /// Where to mark something about the task as a whole: its id, or else its opening brace.
    pub fn anchor(&self) -> Span {
        self.value(Key::Id).map_or(Span::new(self.node.span.start, self.node.span.start + 1), |id| id.span)
    }

    /// Needed fields that are missing or blank, values of the wrong type, and a briefing outside the workspace.
    pub fn faults(&self) -> impl Iterator<Item = Fault> {
        Key::ALL.into_iter().filter_map(|key| {
            let (span, message) = self.fault_of(key)?;
            Some(Fault { key, span, message })
        })
    }

    fn fault_of(&self, key: Key) -> Option<(Span, String)> {
        let name = key.name();
        let consequence = match key {
            Key::Id => Some("so it cannot be dispatched"),
            Key::Mode => Some("so the Navigator deletes it"),
            Key::Goal => Some("so the expert is not told what to do"),
            _ => None,
        };
        match (self.value(key), consequence) {
            (Some(value), _) if !value.is_null() && !key.accepts(value) => {
                Some((value.span, format!("`{name}` must be {}, and is {}", key.expected(), value.kind())))
            }
            (value, Some(consequence)) if self.text(key).is_none() => {
                let span = value.map_or(self.anchor(), |value| value.span);
                Some((span, format!("{} has no `{name}`, {consequence}", self.title())))
            }
            _ if key == Key::Briefing && self.briefing().is_none() => {
                let (span, path) = match self.text(key) {
                    Some(path) => (self.value(key)?.span, path.to_owned()),
                    None => (self.anchor(), briefing_path(self.id()?)),
                };
                let path = words::excerpt(&path, 120);
                Some((
                    span,
                    format!("the briefing `{path}` is not a path inside the workspace; write it from the root"),
                ))
            }
            _ => None,
        }
    }

    /// The entries that spell a documented key in another way.
    pub fn misspelled(&self) -> impl Iterator<Item = (&Entry, Key)> {
        let spelled = self.node.entries().iter().filter_map(|entry| Some((entry, Key::spelled(&entry.name)?)));
        spelled.filter(|(entry, key)| &*entry.name != key.name())
    }

    /// Whether `entry` is the one that is read for `key`.
    pub fn reads(&self, key: Key, entry: &Entry) -> bool {
        self.entry(key).is_some_and(|read| read.key.span == entry.key.span)
    }

    /// The default briefing, if the task relies on it because it names none.
    pub fn implied_briefing(&self) -> Option<String> {
        let is_left_out = self.value(Key::Briefing).is_none_or(|value| value.is_null() || value.as_str().is_some());
        self.briefing().filter(|_| is_left_out && self.text(Key::Briefing).is_none())
    }
}

impl Key {
    fn accepts(self, value: &Node) -> bool {
        match (self, &value.value) {
            (Self::AutoProceed, value) => matches!(value, Value::Bool(_)),
            (Self::Sequence, value) => matches!(value, Value::Number(number) if number.fract() == 0.0),
            (Self::ExpertOptions, value) => matches!(value, Value::List(_)),
            (_, value) => matches!(value, Value::String(_)),
        }
    }

    fn expected(self) -> &'static str {
        match self {
            Self::AutoProceed => "`true` or `false`",
            Self::Sequence => "a whole number",
            Self::ExpertOptions => "a list of modes",
            _ => "text",
        }
    }
}

/// The expert that `mode` is probably meant to be: a near miss, or the one whose slug ends with it.
pub fn nearest_expert<'a>(experts: &'a [String], mode: &str) -> Option<&'a str> {
    let experts = || experts.iter().map(String::as_str);
    let ending = format!("-{}", mode.to_lowercase());
    experts().find(|expert| expert.ends_with(&ending)).or_else(|| words::nearest(mode, experts()))
}

/// What to tell someone who gave a task to a mode that is not an expert.
pub fn explain_non_expert(experts: &[String], mode: &str) -> String {
    let hint = match nearest_expert(experts, mode) {
        None if experts.is_empty() => "; add it to `experts` in .roo/roo-ls.yaml".to_owned(),
        None => format!("; use {}, or add it to `experts` in .roo/roo-ls.yaml", words::list(experts, "or")),
        meant => words::did_you_mean(meant),
    };
    format!("mode `{}` is not one of the experts{hint}", words::excerpt(mode, 80))
}
