//! The tasks that can be queued from a position in a file.

use super::goals;
use crate::snapshot::{Content, Role};
use crate::tasks::{self, briefing};
use crate::text::{Span, path, secrets, words};
use crate::workspace::{Document, Workspace};

/// Each diagnostic adds an action for every expert, so only this many are used to keep the menu short.
const MAX_PROBLEMS: usize = 3;

/// A task that is offered for one expert.
#[derive(Clone, Debug)]
pub struct Offer {
    pub expert: String,
    /// Whether the expert is defined here. If not, it may still be a global mode that the server cannot see.
    pub is_defined: bool,
    /// The goal, which is empty only for a draft briefing.
    pub goal: String,
    pub title: String,
    pub origin: Origin,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// A `TODO` or a checklist item, with the lines to link to.
    Note(Span),
    /// The [`Diagnostic`] at this index.
    Diagnostic(usize),
    /// The current file, which is a briefing.
    Briefing,
}

/// A diagnostic of any language server.
pub struct Diagnostic<'a> {
    pub span: Span,
    pub message: &'a str,
    pub source: Option<&'a str>,
}

/// Whether the workspace uses the queue, or has a mode that could.
pub fn has_team(workspace: &Workspace) -> bool {
    let is_declared = |expert: &String| workspace.modes().is_declared(expert);
    workspace.snapshot.is_folder(tasks::FOLDER) || workspace.settings().experts.iter().any(is_declared)
}

/// Lists the experts that can be given a task, because they are defined or listed in `known-modes`.
pub fn experts(workspace: &Workspace) -> Vec<&String> {
    workspace.settings().experts.iter().filter(|expert| workspace.knows_mode(expert)).collect()
}

/// Whether a task may link to `path`, which requires that an expert can read it.
pub fn can_link(workspace: &Workspace, path: &str) -> bool {
    let is_blocked = workspace.blocked(path, false).is_some();
    has_team(workspace) && !path.is_empty() && !path::leaves_root(path) && !is_blocked
}

/// Whether `span` has more than one character. In Helix the cursor always selects one.
pub fn is_selection(text: &str, span: Span) -> bool {
    span.text(text).replace("\r\n", "\n").chars().nth(1).is_some()
}

/// Offers the tasks whose goal is known, either from the note at `span` or from the diagnostics there.
pub fn offers(workspace: &Workspace, path: &str, content: &Content, span: Span, problems: &[Diagnostic]) -> Vec<Offer> {
    let text = &content.text;
    let note = goals::note_at(text, without_line_end(text, span)).filter(|note| !note.goal.is_empty()).map(|note| {
        let lines = if is_selection(text, span) { span.to(note.span) } else { note.span };
        (note.goal.clone(), note.goal, Origin::Note(lines))
    });
    let is_first =
        |(index, problem): &(usize, &Diagnostic)| problems[..*index].iter().all(|at| at.message != problem.message);
    let distinct =
        problems.iter().enumerate().filter(|(_, problem)| !problem.message.trim().is_empty()).filter(is_first);
    let of_problems = distinct.take(MAX_PROBLEMS).map(|(index, problem)| {
        let reporter = problem.source.map(|source| format!(" that {source} reports")).unwrap_or_default();
        let line = content.line_number(problem.span.start);
        let goal =
            format!("Fix the problem{reporter} in {path}, line {line}: {}", words::excerpt(problem.message, 1000));
        (goal, format!("fix “{}”", words::excerpt(problem.message, 50)), Origin::Diagnostic(index))
    });
    note.into_iter()
        .chain(of_problems)
        .flat_map(|(goal, topic, origin)| for_each_expert(workspace, &goal, &topic, origin))
        .collect()
}

/// Returns the lines to link to if the user has to type the goal. They are the selection, or a `TODO` without text.
pub fn open_goal(text: &str, span: Span) -> Option<Span> {
    let bare_note = || goals::note_at(text, Span::at(span.start)).filter(|note| note.goal.is_empty());
    if is_selection(text, span) { Some(span) } else { bare_note().map(|note| note.span) }
}

/// Offers to enqueue `document` if it is a briefing that is not queued.
pub fn of_briefing(workspace: &Workspace, document: &Document) -> Vec<Offer> {
    let (queue, id) = (workspace.queue(), tasks::task_of_briefing(&document.path));
    let is_queued =
        || queue.tasks.iter().any(|task| task.id() == id || task.briefing().as_ref() == Some(&document.path));
    if !matches!(document.role, Role::Briefing | Role::History) || is_queued() {
        return Vec::new();
    }
    let goal = briefing::goal_of(document.text()).unwrap_or_default();
    for_each_expert(workspace, &goal, "this briefing", Origin::Briefing)
}

fn for_each_expert(workspace: &Workspace, goal: &str, topic: &str, origin: Origin) -> Vec<Offer> {
    let (goal, topic) = (secrets::mask(goal), words::excerpt(topic, 60));
    let offer = |expert: &String| {
        let is_defined = workspace.knows_mode(expert);
        let caveat = if is_defined { "" } else { " (not defined here)" };
        let title = format!("Enqueue for {}{caveat}: {topic}", words::excerpt(expert, 60));
        Offer { expert: expert.clone(), is_defined, goal: goal.to_string(), title, origin }
    };
    workspace.settings().experts.iter().map(offer).collect()
}

/// Trims the final line break, because a selection of whole lines ends at the start of the next line.
fn without_line_end(text: &str, span: Span) -> Span {
    Span::new(span.start, span.start + span.text(text).trim_end_matches(['\r', '\n']).len())
}
