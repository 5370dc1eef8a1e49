//! What can be wrong with a task by itself. The lints report it, and a plan with such a fault is not queued.

use super::{Key, Task, briefing_path};
use crate::syntax::{Entry, Node, Value};
use crate::text::{Span, words};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// A needed field is absent or blank.
    Missing(Key),
    WrongType(Key),
    BriefingOutside,
}

impl Fault {
    pub fn key(self) -> Key {
        match self {
            Self::Missing(key) | Self::WrongType(key) => key,
            Self::BriefingOutside => Key::Briefing,
        }
    }

    pub fn span(self, task: &Task) -> Span {
        let is_implied = self == Self::BriefingOutside && task.text(Key::Briefing).is_none();
        task.value(self.key()).filter(|_| !is_implied).map_or(task.anchor(), |value| value.span)
    }

    pub fn describe(self, task: &Task) -> String {
        let name = self.key().name();
        match self {
            Self::Missing(Key::Id) => format!("{} has no `{name}`, so it cannot be dispatched", task.title()),
            Self::Missing(Key::Mode) => format!("{} has no `{name}`, so the Navigator deletes it", task.title()),
            Self::Missing(_) => format!("{} has no `{name}`, so the expert is not told what to do", task.title()),
            Self::WrongType(Key::DependsOn) => format!("`{name}` must be {}, each in quotes", self.key().expected()),
            Self::WrongType(key) => {
                format!("`{name}` must be {}, and is {}", key.expected(), task.value(key).map_or("", Node::kind))
            }
            Self::BriefingOutside => {
                let implied = briefing_path(task.id().unwrap_or_default());
                let path = words::excerpt(task.text(Key::Briefing).unwrap_or(&implied), 120);
                format!("the briefing `{path}` is not a path inside the workspace; write it from the root")
            }
        }
    }
}

impl Task {
    pub fn faults(&self) -> impl Iterator<Item = Fault> {
        Key::ALL.into_iter().filter_map(|key| match key {
            _ if self.value(key).is_some_and(|value| !value.is_null() && !key.accepts(value)) => {
                Some(Fault::WrongType(key))
            }
            Key::Id | Key::Mode | Key::Goal => self.text(key).is_none().then_some(Fault::Missing(key)),
            Key::Briefing => {
                (self.briefing().is_none() && self.text(key).or(self.id()).is_some()).then_some(Fault::BriefingOutside)
            }
            _ => None,
        })
    }

    /// The entries that spell a documented key in another way.
    pub fn misspelled(&self) -> impl Iterator<Item = (&Entry, Key)> {
        let spelled = self.node.entries().iter().filter_map(|entry| Some((entry, Key::spelled(&entry.name)?)));
        spelled.filter(|(entry, key)| &*entry.name != key.name())
    }

    /// Whether `entry` is the one that counts for `key`.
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
            (Self::DependsOn, Value::List(ids)) => ids.iter().all(|id| id.as_str().is_some()),
            (_, value) => matches!(value, Value::String(_)),
        }
    }

    fn expected(self) -> &'static str {
        match self {
            Self::AutoProceed => "`true` or `false`",
            Self::Sequence => "a whole number",
            Self::ExpertOptions => "a list of modes",
            Self::DependsOn => "a list of task ids",
            _ => "text",
        }
    }
}
