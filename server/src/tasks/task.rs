//! One entry of the queue.

use super::{briefing_path, workspace_path};
use crate::syntax::{Entry, Node, Value};
use crate::text::{Span, words};

/// What the Planner writes in place of a mode when it cannot choose.
const AMBIGUOUS_EXPERT: &str = "AMBIGUOUS_EXPERT_CHOICE";
/// The `status` of a task that waits for an answer.
pub const WAITING: &str = "NeedsClarificationInQueue";

/// A documented key of a queue line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Key {
    Id,
    Mode,
    Briefing,
    Goal,
    Parent,
    Plan,
    AutoProceed,
    Status,
    Sequence,
    ExpertOptions,
    AmbiguityNote,
    DependsOn,
}

impl Key {
    pub const ALL: [Self; 12] = [
        Self::Id,
        Self::Mode,
        Self::Briefing,
        Self::Goal,
        Self::Parent,
        Self::Plan,
        Self::AutoProceed,
        Self::Status,
        Self::Sequence,
        Self::ExpertOptions,
        Self::AmbiguityNote,
        Self::DependsOn,
    ];

    /// The documented spelling.
    pub fn name(self) -> &'static str {
        match self {
            Self::Id => "taskId",
            Self::Mode => "suggested_mode",
            Self::Briefing => "context_file_path",
            Self::Goal => "goal_for_expert",
            Self::Parent => "parentTaskId",
            Self::Plan => "plan_id",
            Self::AutoProceed => "auto_proceed_plan",
            Self::Status => "status",
            Self::Sequence => "sequence_number",
            Self::ExpertOptions => "expert_options",
            Self::AmbiguityNote => "ambiguity_note",
            Self::DependsOn => "depends_on",
        }
    }

    /// The key that `name` spells, in the documented way or another.
    pub fn spelled(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|key| key.is_spelled(name))
    }

    fn is_spelled(self, name: &str) -> bool {
        let letters = |text| str::bytes(text).filter(|b| !matches!(b, b'_' | b'-')).map(|b| b.to_ascii_lowercase());
        let others: &[&str] = if self == Self::Briefing { &["context_file", "context_path"] } else { &[] };
        std::iter::once(&self.name()).chain(others).any(|known| letters(known).eq(letters(name)))
    }
}

/// An object in the queue. Any of its fields may be absent or of the wrong type.
#[derive(Clone, Debug)]
pub struct Task {
    /// The object, with spans into the queue file.
    pub node: Node,
    /// The line on which its row starts, counted from 1.
    pub line: usize,
}

impl Task {
    /// The entry for `key`. The documented spelling wins over the others.
    pub fn entry(&self, key: Key) -> Option<&Entry> {
        self.node.entry(key.name()).or_else(|| self.node.entries().iter().rfind(|entry| key.is_spelled(&entry.name)))
    }

    pub fn value(&self, key: Key) -> Option<&Node> {
        self.entry(key).map(|entry| &entry.value)
    }

    /// The value of `key`, if it is text that is not blank.
    pub fn text(&self, key: Key) -> Option<&str> {
        self.value(key)?.as_str().filter(|text| !text.trim().is_empty())
    }

    pub fn id(&self) -> Option<&str> {
        self.text(Key::Id)
    }

    pub fn mode(&self) -> Option<&str> {
        self.text(Key::Mode)
    }

    pub fn goal(&self) -> Option<&str> {
        self.text(Key::Goal)
    }

    /// The task in a message: by its id, if it has one.
    pub fn title(&self) -> String {
        self.id().map_or_else(|| "this task".to_owned(), |id| format!("task `{}`", words::excerpt(id, 80)))
    }

    /// Where to mark something about the task as a whole: its id, or else its opening brace.
    pub fn anchor(&self) -> Span {
        self.value(Key::Id).map_or(Span::new(self.node.span.start, self.node.span.start + 1), |id| id.span)
    }

    /// The briefing's path from the root: the one that is written, or else the default for the id. `None` if that
    /// leaves the workspace, or if the task has neither.
    pub fn briefing(&self) -> Option<String> {
        match self.text(Key::Briefing) {
            Some(written) => workspace_path(written),
            None => workspace_path(&briefing_path(self.id()?)),
        }
    }

    /// The plan that the task belongs to.
    pub fn plan(&self) -> Option<&str> {
        self.text(Key::Plan).or_else(|| self.text(Key::Parent))
    }

    /// The ids in `depends_on`, each with its place. `None` if the task does not say; an empty list says "nothing".
    pub fn dependencies(&self) -> Option<impl Iterator<Item = (&str, Span)>> {
        let value = self.value(Key::DependsOn).filter(|value| !value.is_null())?;
        Some(value.items().iter().chain([value]).filter_map(|item| Some((item.as_str()?, item.span))))
    }

    /// Whether `next` follows without asking once this task is done.
    pub fn leads_to(&self, next: &Self) -> bool {
        let proceeds = self.value(Key::AutoProceed).is_some_and(|flag| matches!(flag.value, Value::Bool(true)));
        proceeds && self.plan().is_some() && self.plan() == next.plan()
    }

    /// Whether the later steps of the task's plan wait for a person once it is done.
    pub fn is_checkpoint(&self) -> bool {
        let pauses = self.value(Key::AutoProceed).is_some_and(|flag| matches!(flag.value, Value::Bool(false)));
        pauses && self.plan().is_some()
    }

    /// Whether `other` asks for the same work. Models use an id twice, so that alone does not tell.
    pub fn is_same_work(&self, other: &Self) -> bool {
        (self.goal(), self.mode()) == (other.goal(), other.mode()) && self.briefing() == other.briefing()
    }

    pub fn is_waiting(&self) -> bool {
        self.text(Key::Status) == Some(WAITING)
    }

    pub fn is_ambiguous(&self) -> bool {
        self.mode() == Some(AMBIGUOUS_EXPERT)
    }

    /// The experts between which the Planner could not choose.
    pub fn expert_options(&self) -> impl Iterator<Item = &str> {
        self.value(Key::ExpertOptions).into_iter().flat_map(Node::items).filter_map(Node::as_str)
    }
}

#[cfg(test)]
mod tests {
    use crate::tasks::{Queue, Task};

    fn task(fields: &str) -> Task {
        Queue::parse(&format!("{{{fields}}}")).tasks.remove(0)
    }

    #[test]
    fn finds_the_briefing_under_any_spelling() {
        for key in ["context_file_path", "context_file", "context_path", "contextFilePath", "contextPath"] {
            assert_eq!(task(&format!(r#""{key}": "{{{{workspace}}}}/./a\\b.md""#)).briefing().unwrap(), "a/b.md");
        }
        assert_eq!(task(r#""context_file_path": "a.md", "context_file": "b.md""#).briefing().unwrap(), "a.md");
        assert_eq!(task(r#""taskId": "ROO#A""#).briefing().unwrap(), ".rooroo/tasks/ROO#A/context.md");
    }

    #[test]
    fn a_briefing_is_never_outside() {
        assert_eq!(task(r#""taskId": "ROO#A", "context_file": "../a.md""#).briefing(), None);
        assert_eq!(task(r#""taskId": "../../../a""#).briefing(), None);
    }

    #[test]
    fn a_plan_proceeds_only_within_itself() {
        let step = task(r#""parent_task_id": "P", "auto_proceed_plan": true"#);
        assert!(step.leads_to(&task(r#""plan_id": "P""#)));
        assert!(!step.leads_to(&task(r#""plan_id": "Q", "parentTaskId": "P""#)));
        assert!(!task(r#""auto_proceed_plan": true"#).leads_to(&task("")));
    }
}
