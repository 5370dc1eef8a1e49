//! Inlay hints show the tokens of a mode or a rule, and the state of a task. Helix has them, but no code lenses.

use super::vocabulary::{about_tokens, queued_state, task_state};
use super::{mentions, preview};
use crate::snapshot::Role;
use crate::tasks::Key;
use crate::text::{line_around, words};
use crate::workspace::{Document, Workspace};

pub struct Hint {
    pub offset: usize,
    pub label: String,
}

pub fn hints(workspace: &Workspace, document: &Document) -> Vec<Hint> {
    let on_first_line = |label: Option<String>| {
        // The dot keeps the hint from looking like part of a heading.
        let offset = line_around(document.text(), 0).end;
        label.map(|label| Hint { offset, label: format!("· {label}") }).into_iter().collect()
    };
    match document.role {
        Role::Modes => of_modes(workspace, document),
        Role::Rule => on_first_line(of_rule(workspace, document)),
        Role::Queue => {
            let tasks = workspace.queue().tasks.iter().enumerate();
            let placed = tasks.filter_map(|(index, task)| Some((task.value(Key::Id)?.span.end, task, index)));
            placed.map(|(offset, task, index)| Hint { offset, label: queued_state(workspace, task, index) }).collect()
        }
        _ => on_first_line(mentions::task_of(workspace, document).map(|id| task_state(workspace, &id))),
    }
}

fn of_modes(workspace: &Workspace, document: &Document) -> Vec<Hint> {
    let file = document.modes();
    let hints = file.modes.iter().filter_map(|written| {
        let mode = workspace.modes().get(&written.slug)?;
        let label = match &mode.site.as_ref()?.path {
            winner if *winner != document.path => format!("replaced by {}", words::excerpt(winner, 60)),
            _ => {
                let own = workspace.rules().by_mode.get(&*mode.slug).map_or(0, |set| set.files.len());
                format!("{}, {}", about_tokens(workspace.prompt(mode).tokens()), words::count(own, "own rule file"))
            }
        };
        Some(Hint { offset: written.site.as_ref()?.node.get("slug")?.span.end, label })
    });
    hints.collect()
}

fn of_rule(workspace: &Workspace, document: &Document) -> Option<String> {
    let slug = document.mode.as_deref().unwrap_or(preview::DEFAULT_MODE);
    let prompt = workspace.prompt(workspace.modes().get(slug)?);
    if let Some(skipped) = prompt.skipped().find(|skipped| skipped.path == document.path) {
        return Some(format!("not sent: {}", words::excerpt(&skipped.reason.to_string(), 120)));
    }
    let (_, section) = prompt.sources().find(|(path, _)| *path == document.path)?;
    let readers = if document.mode.is_some() { slug } else { "every mode" };
    Some(format!("{}, sent to {readers}", about_tokens(section.tokens())))
}
